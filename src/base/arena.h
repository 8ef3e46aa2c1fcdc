/* Many small allocations that are freed together. All zeroes is an empty arena. One thread only. */
#pragma once

#include "base/types.h"

struct arena {
	struct arena_block *blocks;
	u8 *next;
	size_t room;
};

/* Uninitialised memory, aligned to 8 bytes, that never moves. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* A copy of the bytes with a NUL after them, so a copy of a string is a string. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size);

char *arena_string(struct arena *arena, const char *string);
PRINTF_LIKE(2, 3) char *arena_format(struct arena *arena, const char *format, ...);

/* The items of a list such as "a, b,c", without blanks around them; NULL ends the array. */
const char **arena_split(struct arena *arena, const char *list, const char *separators);

void arena_deinit(struct arena *arena);

#define AUTO_ARENA __attribute__((cleanup(arena_deinit)))
