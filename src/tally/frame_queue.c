#include "tally/frame_queue.h"

#define RETURN_MARK (UINT32_C(1) << 31)

void frame_queue_add(struct frame_queue *queue, const struct locator *locator,
		     const struct stack_frame *frames, size_t depth)
{
	const u32 mark = queue->marks_returns ? RETURN_MARK : 0;

	for (const struct stack_frame *frame = frames; frame < frames + depth; frame++) {
		struct waiting_frame *waiting = &queue->waiting[queue->waiting_count];
		u32 space = locator_space(locator, frame->mode) | (frame->is_return ? mark : 0);
		u16 slot = hash_mix(frame->address, space) % CACHED_ADDRESSES;

		prefetch_line(&queue->cache[slot]);
		waiting->address = frame->address;
		waiting->space = space;
		waiting->mode = frame->mode;
		waiting->slot = slot;
		if (++queue->waiting_count == MOST_WAITING_FRAMES)
			frame_queue_settle(queue);
	}
}

/* `missed` has the indexes of some waiting frames, and `ids` is parallel to all of them. */
static void look_up(struct frame_queue *queue, const u32 *missed, size_t count, u32 *ids)
{
	struct location locations[HASH_BATCH];
	u32 found[HASH_BATCH] = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct waiting_frame *frame = &queue->waiting[missed[i]];

		locations[i] = range_cache_locate(
			&queue->reader->ranges, &queue->reader->session->machine,
			frame->space & ~RETURN_MARK, frame->mode, frame->address);
		locations[i].is_return = frame->space & RETURN_MARK;
	}
	dict_intern_many(queue->locations, locations, count, found);
	for (size_t i = 0; i < count; i++) {
		const struct waiting_frame *frame = &queue->waiting[missed[i]];

		ids[missed[i]] = found[i];
		queue->cache[frame->slot] =
			(struct cached_address){ frame->address, frame->space, found[i] };
	}
}

void frame_queue_settle(struct frame_queue *queue)
{
	u32 *ids = vector_extend(&queue->ids, queue->waiting_count);
	u32 missed[MOST_WAITING_FRAMES] = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < queue->waiting_count; i++) {
		const struct waiting_frame *frame = &queue->waiting[i];
		const struct cached_address *cached = &queue->cache[frame->slot];

		ids[i] = cached->location;
		missed[count] = i;
		count += (cached->address != frame->address) | (cached->space != frame->space) |
			 ((frame->space & ~RETURN_MARK) == EMPTY_SPACE);
	}
	for (size_t done = 0; done < count; done += HASH_BATCH)
		look_up(queue, missed + done, MIN(HASH_BATCH, count - done), ids);
	queue->waiting_count = 0;
}
