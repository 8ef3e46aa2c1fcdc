/*
 * How one query sees the selected samples: their parent frames, their paths, and whether they make
 * a row. Any thread may query a projection. This header is private to its folder.
 */
#pragma once

#include "analysis/table/paths.h"

struct projection {
	const struct table_source *source;
	const struct selection *selection;
	const struct profile *profile;
	const struct query *query;

	/*
	 * These arrays are indexed by location. The first two are NULL if the query does not need
	 * them.
	 */
	bool *is_parent, *makes_no_row;
	atomic_bool *is_in_use; /* set if a shown sample uses the location */
};

void projection_init(struct projection *projection, const struct table_source *source,
		     const struct query *query);
void projection_deinit(struct projection *projection);

/* The frame that the key `parent` shows, or NO_ID. */
u32 projection_find_parent(const struct projection *projection, const struct selected *samples);

static inline u32 projection_parent(const struct projection *projection,
				    const struct selected *samples)
{
	return projection->is_parent ? projection_find_parent(projection, samples) : NO_ID;
}

static inline bool projection_hides(const struct projection *projection, u32 location)
{
	return projection->makes_no_row && projection->makes_no_row[location];
}

static inline bool projection_keeps_stacks(const struct projection *projection)
{
	const struct query_options *options = &projection->query->options;

	return options->children || options->graph.style != GRAPH_NONE;
}

/* Whether shown samples add to at least one row. */
bool projection_makes_row(const struct projection *projection, const struct selected *samples);

/*
 * Lists the locations of the samples' path: first the location that they are charged to, and then
 * their stack in call graph order. Returns the number of locations.
 */
size_t projection_list_path(const struct projection *projection, const struct selected *samples,
			    u32 *locations);

static inline void projection_mark_in_use(const struct projection *projection, u32 location)
{
	/* Most are marked already, and a store would take the cache line from the other workers. */
	if (!atomic_load_explicit(&projection->is_in_use[location], memory_order_relaxed))
		atomic_store_explicit(&projection->is_in_use[location], true, memory_order_relaxed);
}
