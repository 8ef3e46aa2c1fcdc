#include "base/arena.h"

#include <ctype.h>

#include "base/memory.h"

enum {
	FIRST_BLOCK_SIZE = 4 << 10,
	LARGEST_BLOCK_SIZE = 512 << 10
};

struct arena_block {
	struct arena_block *older;
	size_t size;
	u8 bytes[];
};

static void add_block(struct arena *arena, size_t needed)
{
	size_t size =
		arena->blocks ? MIN(arena->blocks->size * 2, LARGEST_BLOCK_SIZE) : FIRST_BLOCK_SIZE;

	size = MAX(size, needed);
	struct arena_block *block = memory_resize(NULL, sizeof(*block) + size, 1);
	*block = (struct arena_block){ .older = arena->blocks, .size = size };
	*arena = (struct arena){ .blocks = block, .next = block->bytes, .room = size };
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size = round_up(size, 8);
	if (!arena->next || size > arena->room)
		add_block(arena, size);

	void *memory = arena->next;
	arena->next += size;
	arena->room -= size;
	return memory;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	char *copy = arena_alloc(arena, size + 1);

	if (size)
		memcpy(copy, bytes, size);
	copy[size] = '\0';
	return copy;
}

char *arena_string(struct arena *arena, const char *string)
{
	return arena_copy(arena, string, strlen(string));
}

char *arena_format(struct arena *arena, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *string = string_vformat(format, arguments);
	va_end(arguments);
	return arena_string(arena, string);
}

const char **arena_split(struct arena *arena, const char *list, const char *separators)
{
	size_t most = 2, count = 0;

	for (const char *at = list; *at; at++)
		most += strchr(separators, *at) != NULL;

	const char **items = arena_alloc(arena, most * sizeof(*items));
	while (*list) {
		size_t length = strcspn(list, separators);
		const char *start = list, *end = list + length;

		list = *end ? end + 1 : end;
		while (start < end && isspace((u8)*start))
			start++;
		while (start < end && isspace((u8)end[-1]))
			end--;
		if (start < end)
			items[count++] = arena_copy(arena, start, end - start);
	}
	items[count] = NULL;
	return items;
}

void arena_deinit(struct arena *arena)
{
	for (struct arena_block *block = arena->blocks, *older; block; block = older) {
		older = block->older;
		free(block);
	}
	*arena = (struct arena){ 0 };
}
