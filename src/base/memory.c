#include "base/memory.h"

#include <stdio.h>

static void *checked(void *block)
{
	if (!block) {
		fputs("perch: out of memory\n", stderr);
		abort();
	}
	return block;
}

void *memory_resize(void *block, size_t count, size_t size)
{
	return checked(reallocarray(block, MAX(count, 1), size));
}

void *memory_zeroed(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), size));
}

char *string_copy(const char *string)
{
	return checked(strdup(string));
}

char *string_vformat(const char *format, va_list arguments)
{
	char *string;

	return checked(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *string_format(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *string = string_vformat(format, arguments);
	va_end(arguments);
	return string;
}
