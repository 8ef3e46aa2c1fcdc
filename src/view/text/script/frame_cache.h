/*
 * Most addresses come again and again, so each is looked up and put into words once, by whichever
 * worker meets it first. The workers share the cache without a lock: a frame never changes once it
 * is in a slot, and stays in memory until the cache is emptied. This header is private to its
 * folder.
 */
#pragma once

#include "base/hash.h"
#include "binary/symbols/symbols.h"

enum {
	FRAME_CACHE_SLOTS = 1 << 17
};

struct frame_name {
	u64 address;
	u32 space;
	u32 variant; /* the mode, and what the text shows */
};

struct cached_frame {
	struct frame_name key;
	const struct symbol *symbol; /* or NULL */
	u32 object;		     /* or NO_ID */
	u32 length;
	char text[];
};

typedef _Atomic(const struct cached_frame *) frame_slot;

/* The frames that one worker has added. */
struct frame_store {
	struct arena arena;
	size_t added; /* bytes, since the last frame_cache_make_room() */
	GAP_TO_NEIGHBOUR;
};

struct frame_cache {
	VECTOR(struct frame_store) stores;
	size_t size; /* of all frames, as of the last frame_cache_make_room() */
	frame_slot slots[FRAME_CACHE_SLOTS];
};

struct frame_cache *frame_cache_create(unsigned workers);
void frame_cache_destroy(struct frame_cache *cache);

static inline frame_slot *frame_cache_slot(struct frame_cache *cache, struct frame_name name)
{
	return &cache->slots[hash_mix(name.address, (u64)name.variant << 32 | name.space) %
			     FRAME_CACHE_SLOTS];
}

/* NULL if the slot has no frame, or another. */
static inline const struct cached_frame *frame_slot_find(frame_slot *slot, struct frame_name name)
{
	const struct cached_frame *frame = atomic_load_explicit(slot, memory_order_acquire);
	bool is_there = frame && frame->key.address == name.address &&
			frame->key.space == name.space && frame->key.variant == name.variant;

	return is_there ? frame : NULL;
}

/* Starts to fetch the slot's frame, with as much text as most frames have. */
static inline void frame_slot_prefetch(frame_slot *slot)
{
	uintptr_t frame = (uintptr_t)atomic_load_explicit(slot, memory_order_relaxed);

	for (int line = 0; line < 4; line++)
		prefetch_line((const void *)(frame + line * CACHE_LINE_SIZE));
}

/* Keeps a copy of the frame, unless the worker has used up its share of the cache. */
void frame_cache_add(struct frame_cache *cache, unsigned worker, const struct cached_frame *frame);

/* Empties the cache if it is full, and gives each worker a new share. No worker may be using it. */
void frame_cache_make_room(struct frame_cache *cache);
