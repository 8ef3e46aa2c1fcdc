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
	id_vector named_nodes; /* by name */
	u32 *tuple;
	struct text scratch;
};

void reducer_init(struct reducer *reducer, struct paths *paths, const struct profile *profile,
		  const struct query *query);
void reducer_deinit(struct reducer *reducer);

/* The tuple of a context whose stack has the location `parent`, or NO_ID if a filter hides it. */
u32 reducer_context_values(struct reducer *reducer, u32 context, u32 parent);

u32 reducer_make_frame(struct reducer *reducer, u32 location);
u8 reducer_find_traits(const struct reducer *reducer, u32 location);

static inline u32 reducer_frame(struct reducer *reducer, u32 location)
{
	if (!reducer->frame_of[location])
		reducer->frame_of[location] = reducer_make_frame(reducer, location) + 1;
	return reducer->frame_of[location] - 1;
}

static inline bool reducer_has_trait(struct reducer *reducer, u32 location,
				     enum location_trait trait)
{
	if (!reducer->traits[location])
		reducer->traits[location] = reducer_find_traits(reducer, location);
	return reducer->traits[location] & trait;
}
