/*
 * Remembers the mappings and holes that addresses were last found in. An address space never
 * changes, so nothing here goes stale. Each thread needs its own, and all zeroes is an empty cache.
 */
#pragma once

#include "base/hash.h"
#include "session/locator.h"

enum {
	CACHED_RANGES = 256,
	RANGE_BITS = 21 /* addresses that differ only in so many low bits share a slot */
};

struct range_cache {
	struct cached_range {
		struct mapping mapping;
		u32 space;
	} slots[CACHED_RANGES];
};

/* Gives the same as location_in(). */
static inline struct location range_cache_locate(struct range_cache *cache,
						 const struct machine *machine, u32 space,
						 enum cpu_mode mode, u64 address)
{
	struct cached_range *slot =
		&cache->slots[hash_mix(address >> RANGE_BITS, space) % CACHED_RANGES];

	if (slot->space != space ||
	    address - slot->mapping.start >= slot->mapping.end - slot->mapping.start) {
		slot->mapping = address_space_range(&machine->spaces, space, address);
		slot->space = space;
	}
	return location_by(&slot->mapping, mode, address);
}
