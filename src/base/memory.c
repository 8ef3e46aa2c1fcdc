#include "base/memory.h"

#include <stdio.h>
#include <sys/mman.h>

static void *checked(void *block)
{
	if (!block) {
		fputs("perch: out of memory\n", stderr);
		abort();
	}
	return block;
}

/* Large blocks are hash tables and the like, read at random: huge pages save faults and TLB misses.
 */
static void *in_huge_pages(void *block, size_t size)
{
	enum {
		PAGE = 4096,
		WORTHWHILE = 2 << 20
	};
	size_t into_page = (uintptr_t)block % PAGE;

	if (size >= WORTHWHILE)
		madvise((char *)block - into_page, size + into_page, MADV_HUGEPAGE);
	return block;
}

void *memory_resize(void *block, size_t count, size_t size)
{
	return in_huge_pages(checked(reallocarray(block, MAX(count, 1), size)), count * size);
}

void *memory_zeroed(size_t count, size_t size)
{
	return in_huge_pages(checked(calloc(MAX(count, 1), size)), count * size);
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
