#include "view/text/script/frame_cache.h"

enum {
	LARGEST_CACHE = 24 << 20
};

struct frame_cache *frame_cache_create(unsigned workers)
{
	struct frame_cache *cache = NEW(struct frame_cache);

	vector_extend(&cache->stores, workers);
	return cache;
}

static void free_frames(struct frame_cache *cache)
{
	vector_each (store, &cache->stores)
		arena_deinit(&store->arena);
	cache->size = 0;
}

void frame_cache_destroy(struct frame_cache *cache)
{
	free_frames(cache);
	vector_deinit(&cache->stores);
	free(cache);
}

void frame_cache_add(struct frame_cache *cache, unsigned worker, const struct cached_frame *frame)
{
	struct frame_store *store = &cache->stores.items[worker];
	size_t size = sizeof(*frame) + frame->length;

	if (store->added > LARGEST_CACHE / cache->stores.count)
		return;
	store->added += size;
	atomic_store_explicit(frame_cache_slot(cache, frame->key),
			      arena_copy(&store->arena, frame, size), memory_order_release);
}

void frame_cache_make_room(struct frame_cache *cache)
{
	vector_each (store, &cache->stores) {
		cache->size += store->added;
		store->added = 0;
	}
	if (cache->size <= LARGEST_CACHE)
		return;
	free_frames(cache);
	memset((void *)cache->slots, 0, sizeof(cache->slots));
}
