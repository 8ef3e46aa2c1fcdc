/*
 * Heap allocation that cannot fail: running out of memory ends the program with an error. Sizes
 * that come from a file must therefore be checked before they get here.
 */
#pragma once

#include <stdarg.h>
#include <stdlib.h>

#include "base/types.h"

/* Tunes malloc for large, short-lived tables. Call it at the start of the program. */
void memory_tune(void);

/* Call this at the start of each further thread that allocates much. */
void memory_tune_thread(void);

/*
 * For a program that builds large models again and again. From now on, freed memory is kept however
 * large it is, so the program stays at its peak size and has few page faults.
 */
void memory_keep_freed(void);

/*
 * Exits with an out-of-memory error. `path` is the printable name of the file being read, or NULL.
 */
_Noreturn void memory_exhausted(const char *path);

void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));

/* These return strings that the caller frees. */
char *string_copy(const char *string) __attribute__((returns_nonnull));
PRINTF_LIKE(1, 2) char *string_format(const char *format, ...);
PRINTF_LIKE(1, 0) char *string_vformat(const char *format, va_list arguments);

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)memory_zeroed((count), sizeof(type)))

static inline void memory_free_at(void *pointer)
{
	free(*(void **)pointer);
}

/* Frees a pointer variable when it goes out of scope. */
#define AUTO_FREE __attribute__((cleanup(memory_free_at)))
