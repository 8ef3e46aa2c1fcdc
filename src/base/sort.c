#include "base/sort.h"

#include "base/memory.h"
#include "base/radix.h"

enum {
	LOOK_AHEAD = 16
};

static u64 key_at(const u8 *first_key, size_t item, size_t item_size)
{
	u64 key;

	memcpy(&key, first_key + item * item_size, sizeof(key));
	return key;
}

/* Sorts the items from index `sorted` on, and merges them backwards into the sorted prefix. */
static void merge_tail(u8 *bytes, size_t sorted, size_t count, size_t item_size, size_t key_offset)
{
	size_t left = count - sorted;
	AUTO_FREE u8 *tail = memcpy(memory_resize(NULL, left, item_size),
				    bytes + sorted * item_size, left * item_size);

	sort_by_u64(tail, left, item_size, key_offset);
	for (; left; left--) {
		u64 key = key_at(tail + key_offset, left - 1, item_size);
		size_t end = sorted;

		while (sorted && key_at(bytes + key_offset, sorted - 1, item_size) > key)
			sorted--;
		memmove(bytes + (sorted + left) * item_size, bytes + sorted * item_size,
			(end - sorted) * item_size);
		memcpy(bytes + (sorted + left - 1) * item_size, tail + (left - 1) * item_size,
		       item_size);
	}
}

static void sort_all(u8 *bytes, size_t count, size_t item_size, size_t key_offset)
{
	AUTO_FREE struct tagged_key *keys = memory_resize(NULL, count, sizeof(*keys));

	for (size_t i = 0; i < count; i++)
		keys[i] = (struct tagged_key){ key_at(bytes + key_offset, i, item_size), i };
	radix_sort(keys, count, NULL);

	AUTO_FREE u8 *unsorted =
		memcpy(memory_resize(NULL, count, item_size), bytes, count * item_size);
	for (size_t i = 0; i < count; i++) {
		prefetch_line(unsorted + keys[MIN(i + LOOK_AHEAD, count - 1)].item * item_size);
		memcpy(bytes + i * item_size, unsorted + keys[i].item * item_size, item_size);
	}
}

void sort_by_u64(void *items, size_t count, size_t item_size, size_t key_offset)
{
	u8 *bytes = items;
	size_t sorted = 1;

	while (sorted < count && key_at(bytes + key_offset, sorted - 1, item_size) <=
					 key_at(bytes + key_offset, sorted, item_size))
		sorted++;
	if (sorted >= count)
		return;
	if (sorted >= count / 2)
		merge_tail(bytes, sorted, count, item_size, key_offset);
	else
		sort_all(bytes, count, item_size, key_offset);
}
