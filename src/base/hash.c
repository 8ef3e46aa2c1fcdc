#include "base/hash.h"

#include "base/memory.h"

void hash_index_grow(struct hash_index *index)
{
	size_t old_size = index->slots ? (size_t)index->mask + 1 : 0;
	size_t size = MAX(old_size * 2, 16);
	struct hash_slot *slots = NEW_ARRAY(struct hash_slot, size);

	for (size_t i = 0; i < old_size; i++) {
		size_t at = index->slots[i].hash;

		if (!index->slots[i].occupant)
			continue;
		while (slots[at & (size - 1)].occupant)
			at++;
		slots[at & (size - 1)] = index->slots[i];
	}
	free(index->slots);
	*index = (struct hash_index){ .slots = slots, .mask = size - 1 };
}

void hash_index_deinit(struct hash_index *index)
{
	free(index->slots);
	*index = (struct hash_index){ 0 };
}
