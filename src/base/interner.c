#include "base/interner.h"

static struct hash_slot *find_slot(const struct interner *interner, const void *bytes, size_t size,
				   u32 hash)
{
	for (u32 position = hash;;) {
		struct hash_slot *slot = hash_index_probe(&interner->index, hash, &position);

		if (!slot->occupant)
			return slot;

		struct span value = interner->values.items[slot->occupant - 1];
		if (value.size == size && (!size || memcmp(value.bytes, bytes, size) == 0))
			return slot;
	}
}

u32 interner_add(struct interner *interner, const void *bytes, size_t size)
{
	u32 hash = hash_bytes(bytes, size);

	hash_index_reserve(&interner->index, interner->values.count);
	struct hash_slot *slot = find_slot(interner, bytes, size, hash);
	if (!slot->occupant) {
		vector_push(&interner->values, { arena_copy(&interner->arena, bytes, size), size });
		*slot = (struct hash_slot){ hash, interner->values.count };
	}
	return slot->occupant - 1;
}

u32 interner_find(const struct interner *interner, const void *bytes, size_t size)
{
	if (!interner->values.count)
		return NO_ID;

	u32 occupant = find_slot(interner, bytes, size, hash_bytes(bytes, size))->occupant;
	return occupant ? occupant - 1 : NO_ID;
}

const char *interner_string(struct interner *interner, const char *string)
{
	return interner_value(interner, interner_add(interner, string, strlen(string)));
}

void interner_deinit(struct interner *interner)
{
	vector_deinit(&interner->values);
	hash_index_deinit(&interner->index);
	arena_deinit(&interner->arena);
}
