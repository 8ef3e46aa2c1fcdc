/*
 * A shard is what one worker counts samples into, without any lock. Samples wait in a short queue,
 * so that the cache misses of a whole queue overlap. This header is private to its folder.
 */
#pragma once

#include "session/batch.h"
#include "stack/stack.h"
#include "tally/shared_tally.h"

/* `shared` may be NULL. */
struct shard *shard_create(struct stack_reader *stacks, const struct tally_options *options,
			   struct shared_tally *shared);

/*
 * Call this before each batch of samples. The machine may have changed since the last one. If the
 * shard has grown too large, its counts go to the shared tally.
 */
void shard_begin_batch(struct shard *shard);

/* The caller may change these, for the samples that follow. */
struct circumstances *shard_circumstances(struct shard *shard);

void shard_count(struct shard *shard, const struct sample *sample, struct stamp stamp);

/* Counts a sample at the first of some frames that the caller has found. There must be one. */
void shard_count_at_frames(struct shard *shard, const struct sample *sample, struct stamp stamp,
			   const struct stack_frame *frames, size_t depth);

/* Counts a sample at a placeholder, without a stack. */
void shard_count_at_object(struct shard *shard, const struct sample *sample, struct stamp stamp,
			   u32 placeholder);

/* Returns the location where the sample was taken. */
struct location shard_locate(struct shard *shard, const struct sample *sample, struct stamp stamp);

/* Counts the sample's branches. `is_hidden` sets their BRANCH_HIDDEN flag. */
void shard_count_branches(struct shard *shard, const struct sample *sample, struct stamp stamp,
			  bool is_hidden);

/*
 * Counts the rest of the run whose first sample, at offset `at`, has just been counted. Stops where
 * the machine's state changes, and returns the offset reached. Only for a shard without stacks or
 * facets.
 */
size_t shard_count_run(struct shard *shard, const struct event *event, const struct batch *batch,
		       size_t at);

/* The locations in the stacks counted so far, except those of the samples still queued. */
const location_dict *shard_locations(const struct shard *shard);

/* Moves the counts to `part`, and destroys the shard. */
void shard_finish(struct shard *shard, struct tally_part *part);
