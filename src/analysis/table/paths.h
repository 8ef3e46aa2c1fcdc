/*
 * The selected samples of one event set as a query sees them. Samples that differ only in what the
 * query does not show, such as the offsets within functions, become one path.
 */
#pragma once

#include "analysis/select/event_set.h"
#include "analysis/table/dimension.h"

/* What a table is made from. The last two are needed only by the keys for types and for IPC. */
struct table_source {
	const struct selection *selection;
	const struct typing *typing;
	const struct blocks *blocks;
};

/* A location, reduced to what the query tells apart. */
struct frame {
	u32 values;	/* the id of the tuple of the code keys' values */
	u32 node;	/* frames with the same node are merged in a call graph */
	u32 location;	/* one of the locations that this frame stands for */
	bool is_hidden; /* a row filter hides it */
};

struct path {
	u32 event;
	u32 values;   /* the id of the tuple of the other keys' values */
	u32 sampled;  /* the frame of the sampled instruction */
	u32 frames[]; /* the call stack, in the order of the call graph */
};

/* A path's earliest sample. */
struct path_origin {
	u64 first;
	u32 context, location;
};

/*
 * How a path stands to its neighbours. A *bundle* is a run of paths with the same event, the same
 * context values and the same first frames, which a call graph can follow as one.
 */
struct path_link {
	u32 shared;	/* how many first frames it has in common with the path before it */
	u32 bundle_end; /* the first later path whose `shared` is no larger */
	u64 period_before, samples_before; /* the sums of all earlier paths */
};

struct paths {
	struct dimension *dimensions; /* for each key of the query */
	/* A value id per key; code and context keys are in separate tuples. */
	struct interner tuples;
	VECTOR(struct frame) frames;
	id_vector node_locations; /* for each node, a location that shows it */

	VECTOR(struct span) all;     /* each a struct path */
	VECTOR(struct arena) arenas; /* the memory of the paths, and of the labels of addresses */
	VECTOR(struct path_origin) origins;
	VECTOR(u64) sums;	 /* query->sums for each path */
	struct path_link *links; /* for each path and one more; NULL without call graphs */

	VECTOR(struct totals) totals; /* the base of percentages, for each event of the recording */
};

void paths_init(struct paths *paths, const struct table_source *source, const struct query *query,
		const struct event_set *event_set);
void paths_deinit(struct paths *paths);

/* The last step of paths_init(), which fills in `links`. It may reorder the paths. */
void paths_bundle(struct paths *paths, const struct query *query, struct pool *pool);

static inline const struct path *paths_at(const struct paths *paths, u32 path)
{
	return (const struct path *)paths->all.items[path].bytes;
}

static inline u32 paths_depth(const struct paths *paths, u32 path)
{
	return (paths->all.items[path].size - sizeof(struct path)) / sizeof(u32);
}

static inline bool origin_precedes(const struct profile *profile, const struct path_origin *a,
				   const struct path_origin *b)
{
	return a->first < b->first ||
	       (a->first == b->first && location_precedes(profile, a->location, b->location));
}
