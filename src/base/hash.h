/*
 * Hash functions, and the open-addressed index from hashes to ids that dict.h and interner.h are
 * built on.
 */
#pragma once

#include "base/types.h"

static inline u64 hash_mix(u64 a, u64 b)
{
	unsigned __int128 product =
		(unsigned __int128)(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd6e8feb86659fd93);

	return (u64)product ^ (u64)(product >> 64);
}

static inline u32 hash_bytes(const void *bytes, size_t size)
{
	const u8 *at = bytes;
	u64 hash = size, words[2];

	for (; size > sizeof(words); size -= sizeof(words), at += sizeof(words)) {
		memcpy(words, at, sizeof(words));
		hash = hash_mix(words[0], words[1] ^ hash);
	}
	/* The rest is read in two parts that may overlap, which spares a call of memcpy(). */
	words[0] = words[1] = 0;
	if (size >= sizeof(u64)) {
		memcpy(&words[0], at, sizeof(u64));
		memcpy(&words[1], at + size - sizeof(u64), sizeof(u64));
	} else if (size >= sizeof(u32)) {
		memcpy(&words[0], at, sizeof(u32));
		memcpy(&words[1], at + size - sizeof(u32), sizeof(u32));
	} else if (size) {
		memcpy(words, at, size);
	}
	return (u32)(hash_mix(words[0], words[1] ^ hash) * 0x9e3779b97f4a7c15 >> 32);
}

struct hash_slot {
	u32 hash;
	u32 occupant; /* id + 1, or 0 in a free slot */
};

struct hash_index {
	struct hash_slot *slots;
	u32 mask;
	u32 used; /* how many slots are occupied; the owner may have further ids */
};

/* Makes room for `count` ids in all. */
void hash_index_grow(struct hash_index *index, size_t count);

/* The owner keeps its items, but lookups no longer find them. */
void hash_index_deinit(struct hash_index *index);

/* Makes sure that the index can take `extra` more ids. */
static inline void hash_index_reserve(struct hash_index *index, size_t extra)
{
	size_t count = index->used + extra;

	if (count + count / 2 >= index->mask)
		hash_index_grow(index, count);
}

/* Puts an id into the free slot that hash_index_probe() has returned for its hash. */
static inline void hash_index_occupy(struct hash_index *index, struct hash_slot *slot, u32 hash,
				     u32 id)
{
	*slot = (struct hash_slot){ hash, id + 1 };
	index->used++;
}

/*
 * The next slot from *position on that is free or holds `hash`. Start with *position = hash, and
 * call again for as long as the occupant turns out to be another key.
 */
static inline struct hash_slot *hash_index_probe(const struct hash_index *index, u32 hash,
						 u32 *position)
{
	for (;;) {
		struct hash_slot *slot = &index->slots[(*position)++ & index->mask];

		if (!slot->occupant || slot->hash == hash)
			return slot;
	}
}

/* The number of lookups whose cache misses are worth overlapping. */
enum {
	HASH_BATCH = 64
};

static inline void hash_index_prefetch(const struct hash_index *index, u32 hash)
{
	prefetch_line(&index->slots[hash & index->mask]);
}

/* Returns the first id with this hash, without comparing keys, or NO_ID. */
static inline u32 hash_index_guess(const struct hash_index *index, u32 hash)
{
	u32 position = hash;

	return hash_index_probe(index, hash, &position)->occupant - 1;
}

/*
 * A 64-bit hash, wide enough for equal hashes to be taken as equal strings. To hash a
 * concatenation, pass the hash of the first string as the seed for the second.
 */
static inline u64 hash_string(u64 seed, const char *string)
{
	const u64 basis = UINT64_C(0xcbf29ce484222325),
		  prime = UINT64_C(0x100000001b3); /* FNV-1a */
	u64 hash = seed ^ basis;

	for (; *string; string++)
		hash = (hash ^ (u8)*string) * prime;
	return hash ^ basis;
}
