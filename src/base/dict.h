/*
 * A typed hash map that is also a vector: items stay in insertion order, so an item's index is its
 * id. An item's first member must be called `key`. Keys are compared as bytes and so must have no
 * padding. A zeroed struct is an empty dict. Any number of threads may look up keys as long as no
 * thread adds one.
 */
#pragma once

#include "base/hash.h"
#include "base/vector.h"

#define DICT(type)                                                                                 \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
		struct hash_index index;                                                           \
	}

/* The slot that holds the key, or the free one where it belongs. */
static inline __attribute__((always_inline)) struct hash_slot *
dict_slot(const struct hash_index *index, const void *items, size_t item_size, const void *key,
	  size_t key_size, u32 hash)
{
	for (u32 position = hash;;) {
		struct hash_slot *slot = hash_index_probe(index, hash, &position);

		if (!slot->occupant || memcmp((const u8 *)items + (slot->occupant - 1) * item_size,
					      key, key_size) == 0)
			return slot;
	}
}

/* The item with this key, or NULL. */
#define dict_find(d, ...)                                                                          \
	({                                                                                         \
		typeof((d)->items->key) key_ = __VA_ARGS__;                                        \
		u32 found_ =                                                                       \
			!(d)->index.used                                                           \
				? 0                                                                \
				: dict_slot(&(d)->index, (d)->items, sizeof(*(d)->items), &key_,   \
					    sizeof(key_), hash_bytes(&key_, sizeof(key_)))         \
					  ->occupant;                                              \
		found_ ? &(d)->items[found_ - 1] : NULL;                                           \
	})

/* Returns the id of the item with this key. If there is none, adds a zeroed item with the key. */
#define dict_intern(d, ...)                                                                        \
	({                                                                                         \
		typeof((d)->items->key) key_ = __VA_ARGS__;                                        \
		u32 hash_ = hash_bytes(&key_, sizeof(key_));                                       \
		hash_index_reserve(&(d)->index, 1);                                                \
		vector_reserve(d, 1);                                                              \
		struct hash_slot *slot_ = dict_slot(&(d)->index, (d)->items, sizeof(*(d)->items),  \
						    &key_, sizeof(key_), hash_);                   \
		if (!slot_->occupant) {                                                            \
			vector_extend(d, 1)->key = key_;                                           \
			hash_index_occupy(&(d)->index, slot_, hash_, (d)->count - 1);              \
		}                                                                                  \
		slot_->occupant - 1;                                                               \
	})

/* Lets lookups find an item that was pushed as onto a vector. Its key must be new. */
#define dict_index_item(d, id)                                                                     \
	do {                                                                                       \
		u32 id_ = (id);                                                                    \
		u32 hash_ = hash_bytes(&(d)->items[id_].key, sizeof((d)->items->key));             \
		hash_index_reserve(&(d)->index, 1);                                                \
		hash_index_occupy(&(d)->index,                                                     \
				  dict_slot(&(d)->index, (d)->items, sizeof(*(d)->items),          \
					    &(d)->items[id_].key, sizeof((d)->items->key), hash_), \
				  hash_, id_);                                                     \
	} while (0)

/* Like dict_intern(), but returns a pointer to the item, valid until the next addition. */
#define dict_add(d, ...)                                                                           \
	({                                                                                         \
		u32 id_ = dict_intern(d, __VA_ARGS__);                                             \
		&(d)->items[id_];                                                                  \
	})

/*
 * Sets ids[i] to the id of keys[i], for up to HASH_BATCH keys. Much faster than one at a time once
 * the dict has outgrown the cache: all the slots are fetched together, and then all the items.
 */
#define dict_intern_many(d, keys, n, ids)                                                          \
	do {                                                                                       \
		u32 hashes_[HASH_BATCH];                                                           \
		size_t n_ = (n);                                                                   \
		hash_index_reserve(&(d)->index, 1);                                                \
		for (size_t i_ = 0; i_ < n_; i_++) {                                               \
			hashes_[i_] = hash_bytes(&(keys)[i_], sizeof((d)->items->key));            \
			hash_index_prefetch(&(d)->index, hashes_[i_]);                             \
		}                                                                                  \
		for (size_t i_ = 0; i_ < n_; i_++) {                                               \
			(ids)[i_] = hash_index_guess(&(d)->index, hashes_[i_]);                    \
			if ((ids)[i_] != NO_ID)                                                    \
				prefetch_object(&(d)->items[(ids)[i_]]);                           \
		}                                                                                  \
		for (size_t i_ = 0; i_ < n_; i_++) {                                               \
			if ((ids)[i_] == NO_ID || memcmp(&(d)->items[(ids)[i_]].key, &(keys)[i_],  \
							 sizeof((keys)[i_])) != 0)                 \
				(ids)[i_] = dict_intern(d, (keys)[i_]);                            \
		}                                                                                  \
	} while (0)

/* Makes room for `extra` more items, so that the dict does not have to grow repeatedly. */
#define dict_reserve(d, extra) (hash_index_reserve(&(d)->index, extra), vector_reserve(d, extra))

#define dict_deinit(d) (hash_index_deinit(&(d)->index), vector_deinit(d))
