#include "capture/system_files.h"

#include <dirent.h>

#include "base/file.h"

/* The path that a function's format and arguments spell, to be freed. */
#define PATH_FROM(format)                                                                          \
	({                                                                                         \
		va_list arguments_;                                                                \
		va_start(arguments_, format);                                                      \
		char *path_ = string_vformat(format, arguments_);                                  \
		va_end(arguments_);                                                                \
		path_;                                                                             \
	})

const char *system_read(struct arena *arena, const char *format, ...)
{
	AUTO_FREE char *path = PATH_FROM(format);
	AUTO_TEXT struct text text = { 0 };

	if (!file_read_path(path, LARGEST_SYSTEM_FILE, &text))
		return NULL;
	if (text.count && *vector_last(&text) == '\n')
		text.count--;
	return arena_string(arena, text_string(&text));
}

s64 system_number(s64 otherwise, const char *format, ...)
{
	AUTO_FREE char *path = PATH_FROM(format);
	AUTO_TEXT struct text text = { 0 };

	if (!file_read_path(path, LARGEST_SYSTEM_FILE, &text) || !text.count)
		return otherwise;
	return strtoll(text_string(&text), NULL, 10);
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

const char **system_list(struct arena *arena, const char *format, ...)
{
	AUTO_FREE char *path = PATH_FROM(format);
	AUTO_FREE struct dirent **entries = NULL;
	int count = MAX(scandir(path, &entries, is_visible, versionsort), 0);
	const char **names = arena_alloc(arena, (count + 1) * sizeof(*names));

	for (int i = 0; i < count; i++) {
		names[i] = arena_string(arena, entries[i]->d_name);
		free(entries[i]);
	}
	names[count] = NULL;
	return names;
}
