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

u32 interner_append(struct interner *interner, const void *bytes, size_t size)
{
	vector_push(&interner->values, { arena_copy(&interner->arena, bytes, size), size });
	return interner->values.count - 1;
}

static u32 add_hashed(struct interner *interner, struct span value, u32 hash)
{
	hash_index_reserve(&interner->index, 1);

	struct hash_slot *slot = find_slot(interner, value.bytes, value.size, hash);
	if (!slot->occupant)
		hash_index_occupy(&interner->index, slot, hash,
				  interner_append(interner, value.bytes, value.size));
	return slot->occupant - 1;
}

u32 interner_add(struct interner *interner, const void *bytes, size_t size)
{
	return add_hashed(interner, (struct span){ bytes, size }, hash_bytes(bytes, size));
}

/*
 * A lookup can miss the cache three times: at the slot, the span and the bytes. Each of the three
 * is prefetched for the whole batch before the next, so that the misses overlap.
 */
static void add_batch(struct interner *interner, const struct span *values, size_t count, u32 *ids)
{
	u32 hashes[HASH_BATCH];

	hash_index_reserve(&interner->index, 1);
	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_bytes(values[i].bytes, values[i].size);
		hash_index_prefetch(&interner->index, hashes[i]);
	}
	for (size_t i = 0; i < count; i++) {
		ids[i] = hash_index_guess(&interner->index, hashes[i]);
		if (ids[i] != NO_ID)
			prefetch_line(&interner->values.items[ids[i]]);
	}
	for (size_t i = 0; i < count; i++) {
		if (ids[i] != NO_ID)
			prefetch_bytes(interner_value(interner, ids[i]),
				       interner_size(interner, ids[i]));
	}
	for (size_t i = 0; i < count; i++)
		ids[i] = add_hashed(interner, values[i], hashes[i]);
}

void interner_add_many(struct interner *interner, const struct span *values, size_t count, u32 *ids)
{
	for (size_t done = 0; done < count; done += HASH_BATCH)
		add_batch(interner, values + done, MIN(HASH_BATCH, count - done), ids + done);
}

u32 interner_find(const struct interner *interner, const void *bytes, size_t size)
{
	if (!interner->index.used)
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
