/*
 * Counts for the sampled addresses of a flat profile. An address has one cache line, with two
 * slots, in which it can be counted. So adding a sample takes no search and hardly a branch. An
 * address that finds its line full must be counted elsewhere, and all its counts are added up
 * later. This header is private to its folder.
 */
#pragma once

#include "base/types.h"

struct hot_spot {
	u64 address;
	u32 view;
	u32 samples; /* 0 in a free slot */
	u64 period, first;
};

struct hot_pair {
	_Alignas(CACHE_LINE_SIZE) struct hot_spot spots[2];
};

struct hot_spots {
	struct hot_pair *pairs; /* NULL until hot_spots_init() */
	void *block;
	unsigned bits, most_bits; /* of an index into `pairs` */
	size_t count;		  /* of the slots in use */
};

/* The table grows as it fills, up to a size that is smaller if many workers have one each. */
void hot_spots_init(struct hot_spots *hot, unsigned workers);
void hot_spots_deinit(struct hot_spots *hot);

/* Whether the table is so full that it should be emptied, to make room for newer addresses. */
static inline bool hot_spots_are_crowded(const struct hot_spots *hot)
{
	return hot->count > BIT(hot->most_bits) * 3 / 2;
}

/* The end of the slots, which begin at `pairs->spots`. */
static inline struct hot_spot *hot_spots_end(const struct hot_spots *hot)
{
	return hot->pairs[BIT(hot->bits)].spots;
}

static inline struct hot_spot *hot_spots_pair(const struct hot_spots *hot, u64 address, u32 view)
{
	u64 hash = (address + ((u64)view << 32)) * UINT64_C(0x9e3779b97f4a7c15);

	return hot->pairs[hash >> (64 - hot->bits)].spots;
}

/* Gives a slot to a sample's address. Returns false if there is none. */
bool hot_spots_insert(struct hot_spots *hot, const struct hot_spot *sample);

/* Counts one sample. Returns false if it has to be counted elsewhere. */
static inline bool hot_spots_add(struct hot_spots *hot, struct hot_spot sample)
{
	struct hot_spot *spot = hot_spots_pair(hot, sample.address, sample.view);

	spot += !((spot[1].address ^ sample.address) | (spot[1].view ^ sample.view));
	if (spot->address != sample.address || spot->view != sample.view || !spot->samples ||
	    spot->samples == UINT32_MAX)
		return hot_spots_insert(hot, &(struct hot_spot){ sample.address, sample.view, 1,
								 sample.period, sample.first });
	spot->samples++;
	spot->period += sample.period;
	spot->first = MIN(spot->first, sample.first);
	return true;
}
