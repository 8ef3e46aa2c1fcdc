/*
 * Each worker's shard has its own copy of the stacks and addresses that it has met. Where workers
 * are many, a shard that has grown large hands its counts to the shared tally and starts again, so
 * that each stack is kept only once. The shared tally is divided into stripes with a lock each, and
 * all workers may add to it at once. This header is private to its folder.
 */
#pragma once

#include "tally/tally.h"

/* The context that stands for all the threads of one name, where threads are merged. */
struct namesake {
	struct {
		const char *name;
		u64 event;
	} key;
	u32 context;
};

typedef DICT(struct namesake) namesake_dict;

/*
 * Returns NULL where sharing is of no use: if the workers are few, or if the facets make nearly all
 * entries distinct. Branches and the longest waits rule it out too, as only a shard can hold them.
 */
struct shared_tally *shared_tally_create(unsigned workers, const struct tally_options *options);

/* The size in bytes from which a shard should hand over its counts. */
size_t shared_tally_shard_limit(const struct shared_tally *shared);

/* Adds a part that a shard has finished, and frees its memory without zeroing it. */
void shared_tally_take(struct shared_tally *shared, struct tally_part *part,
		       const namesake_dict *namesakes);

/* Moves all counts to a tally that is not united yet, and destroys `shared`, which may be NULL. */
void shared_tally_finish(struct shared_tally *shared, struct tally *tally, struct pool *pool);
