/*
 * Turns the frames of stacks into the ids of their locations. Frames wait in a queue, so that the
 * cache misses of many lookups overlap. This header is private to its folder.
 */
#pragma once

#include "tally/tally.h"

enum {
	CACHED_ADDRESSES = 1 << 13,
	MOST_WAITING_FRAMES = 2 * HASH_BATCH
};

/* An address space is immutable, so a cached lookup never goes stale. */
struct cached_address {
	u64 address;
	u32 space; /* never EMPTY_SPACE in a used slot; its highest bit marks a return address */
	u32 location;
};

struct waiting_frame {
	u64 address;
	u32 space; /* as in a cached_address */
	u16 mode;
	u16 slot; /* in the cache */
};

/* Set the first three members and zero the rest. */
struct frame_queue {
	struct stack_reader *reader;
	location_dict *locations; /* gives the ids */
	bool marks_returns;

	id_vector ids; /* of the frames that no longer wait; the owner takes them */
	size_t waiting_count;
	struct waiting_frame waiting[MOST_WAITING_FRAMES];
	struct cached_address cache[CACHED_ADDRESSES];
};

/* The locator must be at the frames' sample. */
void frame_queue_add(struct frame_queue *queue, const struct locator *locator,
		     const struct stack_frame *frames, size_t depth);

/* Appends the ids of all waiting frames to `ids`. */
void frame_queue_settle(struct frame_queue *queue);

/* Call this when `locations` has been emptied. No frame may be waiting. */
static inline void frame_queue_forget(struct frame_queue *queue)
{
	assert(!queue->waiting_count);
	memset(queue->cache, 0, sizeof(queue->cache));
}

static inline size_t frame_queue_length(const struct frame_queue *queue)
{
	return queue->ids.count + queue->waiting_count;
}
