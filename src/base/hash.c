#include "base/hash.h"

#include "base/memory.h"

void hash_index_grow(struct hash_index *index, size_t count)
{
	size_t old_size = index->slots ? (size_t)index->mask + 1 : 0;
	size_t size = MAX(BIT(bit_length(count + count / 2 + 1)), MAX(old_size * 2, 16));
	struct hash_slot *slots = memory_resize(NULL, size, sizeof(*slots));

	/* Not calloc(): a fresh page that is read before it is written faults twice. */
	memset(slots, 0, size * sizeof(*slots));
	for (size_t i = 0; i < old_size; i++) {
		size_t at = index->slots[i].hash;

		if (!index->slots[i].occupant)
			continue;
		while (slots[at & (size - 1)].occupant)
			at++;
		slots[at & (size - 1)] = index->slots[i];
	}
	free(index->slots);
	*index = (struct hash_index){ .slots = slots, .mask = size - 1, .used = index->used };
}

void hash_index_deinit(struct hash_index *index)
{
	free(index->slots);
	*index = (struct hash_index){ 0 };
}
