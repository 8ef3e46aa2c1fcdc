/*
 * Reduces locations and contexts to what a query tells apart, working each out only once. It fills
 * the dimensions, tuples, frames and nodes of a struct paths. One thread only.
 */
#pragma once

#include "analysis/table/paths.h"

enum location_trait {
	TRAITS_KNOWN = 1,
	IS_PARENT = 2,
	HAS_IGNORED_CALLEES = 4,
	IS_ADMITTED = 8,
	MAKES_NO_ROW = 16,
};

struct frame_key {
	u32 values, node, is_hidden;
};

struct shared_frame {
	struct frame_key key;
	u32 frame; /* counted from 1 */
};

struct context_key {
	u32 context, parent;
};

struct reduced_context {
	struct context_key key;
	u32 values;
};

struct reducer {
	struct paths *paths;
	const struct profile *profile;
	const struct query *query;
	u32 *frame_of; /* by location, counted from 1 */
	u8 *traits;    /* by location */

	DICT(struct shared_frame) shared_frames;
	DICT(struct reduced_context) contexts;
	struct interner node_names;
	size_t missing_count;
	u32 missing[HASH_BATCH]; /* locations whose frames are about to be made */
	id_vector named_nodes;	 /* by name */
	u32 *tuples;		 /* room for a batch of them */
	struct text scratch;
};

void reducer_init(struct reducer *reducer, struct paths *paths, const struct profile *profile,
		  const struct query *query);
void reducer_deinit(struct reducer *reducer);

/* The tuple of a context whose stack has the location `parent`, or NO_ID if a filter hides it. */
u32 reducer_context_values(struct reducer *reducer, u32 context, u32 parent);

/* Replaces each location id with the id of its frame. */
void reducer_translate(struct reducer *reducer, u32 *ids, size_t count);

u8 reducer_find_traits(const struct reducer *reducer, u32 location);

static inline bool reducer_has_trait(struct reducer *reducer, u32 location,
				     enum location_trait trait)
{
	if (!reducer->traits[location])
		reducer->traits[location] = reducer_find_traits(reducer, location);
	return reducer->traits[location] & trait;
}
