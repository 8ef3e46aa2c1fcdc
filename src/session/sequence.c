#include "session/sequence.h"

#include "base/sort.h"
#include "session/event_window.h"
#include "session/feed.h"

enum {
	MOST_AT_ONCE = 16 << 10,
	MOST_SPENT = 32
};

/* A batch whose records have been sorted, and are being merged with those of others. */
struct sorted_batch {
	struct run_memory memory;
	struct arena copies; /* for SEQUENCE_RAW */
	VECTOR(struct ordered_record) records;
	size_t next;
};

struct counter_key {
	u64 id;
	s64 tid; /* an inherited event counts each thread apart */
};

struct last_count {
	struct counter_key key;
	u64 value;
};

/* Records that are passed on together. */
struct portion {
	VECTOR(struct ordered_record) records;
	VECTOR(struct sorted_batch) spent; /* the batches whose last records are among them */
};

struct sequence {
	struct feed feed;
	struct event_window window;
	enum sequence_scope scope;
	bool stopped;
	sequence_function *function;
	void *data;

	batch_vector unopened;		  /* the earliest last */
	VECTOR(struct sorted_batch) heap; /* by the stamp of each one's next record */
	struct portion merged, outgoing;  /* one is filled while the other is passed on */
	struct stamp end;		  /* the records before it may be merged */
	bool has_reached_end;
	struct error *error; /* of the merging */
	DICT(struct last_count) counts;
};

static struct stamp next_stamp(const struct sorted_batch *batch)
{
	return batch->records.items[batch->next].stamp;
}

static bool swap_if_earlier(struct sorted_batch *child, struct sorted_batch *parent)
{
	if (!stamp_before(next_stamp(child), next_stamp(parent)))
		return false;

	struct sorted_batch earlier = *child;
	*child = *parent;
	*parent = earlier;
	return true;
}

static void heap_push(struct sequence *sequence, struct sorted_batch batch)
{
	vector_push(&sequence->heap, batch);

	struct sorted_batch *heap = sequence->heap.items;
	for (size_t at = sequence->heap.count - 1;
	     at && swap_if_earlier(&heap[at], &heap[(at - 1) / 2]);)
		at = (at - 1) / 2;
}

static struct ordered_record heap_take(struct sequence *sequence)
{
	struct sorted_batch *heap = sequence->heap.items;
	struct ordered_record record = heap[0].records.items[heap[0].next++];

	if (heap[0].next == heap[0].records.count) {
		vector_push(&sequence->merged.spent, heap[0]);
		heap[0] = heap[--sequence->heap.count];
	}
	for (size_t at = 0, child; (child = 2 * at + 1) < sequence->heap.count; at = child) {
		if (child + 1 < sequence->heap.count &&
		    stamp_before(next_stamp(&heap[child + 1]), next_stamp(&heap[child])))
			child++;
		if (!swap_if_earlier(&heap[child], &heap[at]))
			break;
	}
	return record;
}

static void sorted_batch_deinit(struct sorted_batch *batch)
{
	run_memory_release(&batch->memory);
	arena_deinit(&batch->copies);
	vector_deinit(&batch->records);
}

static enum sequence_scope scope_of(u32 type)
{
	return type == RECORD_SAMPLE	     ? SEQUENCE_SAMPLES
	       : type < RECORD_FIRST_OF_TOOL ? SEQUENCE_SIDE_BAND
					     : SEQUENCE_RAW;
}

/* Returns a copy of the record that may be changed, with its raw_record before it. */
static u8 *copy_after_raw(struct arena *copies, const struct batch *batch, size_t at, size_t size)
{
	struct raw_record *raw = arena_alloc(copies, sizeof(*raw) + size);

	*raw = (struct raw_record){ batch->bytes + at, batch->place + (batch->is_inflated ? 0 : at),
				    batch->file };
	return memcpy(raw + 1, raw->bytes, size);
}

static struct error *open_batch(struct sequence *sequence)
{
	const struct events *events = session_events(sequence->feed.session);
	struct batch *batch = vector_last(&sequence->unopened);

	if (!batch_load(batch))
		return feed_reload_error(&sequence->feed);

	struct sorted_batch sorted = { .memory = batch->memory };
	size_t at = 0, size = batch->size;
	for (struct record record; batch_record_at(batch, at, &record); at += record.size) {
		enum sequence_scope scope = scope_of(record.type);
		u8 *bytes = batch->bytes + at;
		u64 time = 0;

		if (scope > sequence->scope)
			continue;
		if (scope != SEQUENCE_RAW)
			time = record_time(
				&events->all.items[events_owner_or_first(events, &record)],
				&record);
		if (sequence->scope == SEQUENCE_RAW)
			bytes = copy_after_raw(&sorted.copies, batch, at, record.size);
		vector_push(&sorted.records, { batch_stamp(batch, at, time), bytes });
	}
	sequence->unopened.count--;
	vector_sort_by(&sorted.records, stamp.time);
	if (sorted.records.count)
		heap_push(sequence, sorted);
	else
		sorted_batch_deinit(&sorted);
	return at == size ? NULL : feed_reload_error(&sequence->feed);
}

/* Overwrites each running count in a sample with how far it has moved since the sample before. */
static void subtract_counts(struct sequence *sequence, u8 *bytes)
{
	const struct header *header = session_header(sequence->feed.session);
	struct record record = record_at(bytes, header->big_endian);
	u32 event = record.type == RECORD_SAMPLE ? events_owner(&header->events, &record) : NO_ID;
	struct sample sample;

	if (event == NO_ID || !sample_read(&sample, &header->events, event, &record))
		return;

	const struct attr *attr = &header->events.all.items[event].attr;
	size_t count = sample_counter_count(&sample, attr);
	for (size_t i = 0; i < count; i++) {
		struct counter counter = sample_counter(&sample, attr, i);
		struct last_count *last = dict_add(
			&sequence->counts,
			{ counter.id, attr->flags & ATTR_INHERIT ? sample.origin.tid : 0 });
		/* A count that went down was started anew, as when a thread id is used again. */
		u64 moved =
			counter.value >= last->value ? counter.value - last->value : counter.value;

		last->value = counter.value;
		moved = header->big_endian ? htobe64(moved) : htole64(moved);
		memcpy(bytes + (sample.extras.counters.bytes - bytes) +
			       i * (sample.extras.counters.size / count),
		       &moved, sizeof(moved));
	}
}

bool sample_next_counter(struct sample *sample, const struct events *events,
			 const struct attr *attr, size_t *position)
{
	while (*position < sample_counter_count(sample, attr)) {
		struct counter counter = sample_counter(sample, attr, (*position)++);

		sample->event = events_find(events, counter.id);
		sample->period = counter.value;
		if (sample->event != NO_ID && sample->period)
			return true;
	}
	return false;
}

static void portion_clear(struct portion *portion)
{
	vector_each (batch, &portion->spent)
		sorted_batch_deinit(batch);
	portion->records.count = portion->spent.count = 0;
}

static void portion_deinit(struct portion *portion)
{
	portion_clear(portion);
	vector_deinit(&portion->records);
	vector_deinit(&portion->spent);
}

static void send(struct sequence *sequence)
{
	const struct ordered_record *records = sequence->outgoing.records.items;
	size_t count = sequence->stopped ? 0 : sequence->outgoing.records.count;

	if (sequence_is_needed(session_events(sequence->feed.session))) {
		for (size_t i = 0; i < count; i++)
			subtract_counts(sequence, records[i].bytes);
	}
	event_window_sift(&sequence->window, &records, &count);
	if (count && !sequence->function(sequence->data, records, count, &sequence->feed.consuming))
		sequence->stopped = true;
	portion_clear(&sequence->outgoing);
}

/*
 * A batch is opened only when its turn comes, so few are in memory even if the input has no rounds.
 */
static void merge_portion(void *data, size_t item, unsigned worker)
{
	struct sequence *sequence = data;
	struct portion *portion = &sequence->merged;

	while (!sequence->error && !sequence->has_reached_end &&
	       portion->records.count < MOST_AT_ONCE && portion->spent.count < MOST_SPENT) {
		struct stamp next =
			sequence->heap.count ? next_stamp(&sequence->heap.items[0]) : sequence->end;

		if (sequence->unopened.count &&
		    !stamp_before(next, vector_last(&sequence->unopened)->first))
			sequence->error = open_batch(sequence);
		else if (stamp_before(next, sequence->end))
			vector_push(&portion->records, heap_take(sequence));
		else
			sequence->has_reached_end = true;
	}
}

/*
 * Each portion is sent while a worker merges the next. The last one waits for that too, unless it
 * comes from a pipe, which may be live.
 */
static struct error *send_until(struct sequence *sequence, struct stamp end)
{
	struct session *session = sequence->feed.session;

	sequence->end = end;
	sequence->has_reached_end = false;
	while (!sequence->stopped && !sequence->error && !sequence->has_reached_end) {
		struct job merging;

		pool_start(session->pool, &merging, 1, merge_portion, sequence);
		send(sequence);
		pool_finish(session->pool, &merging);

		struct portion emptied = sequence->outgoing;
		sequence->outgoing = sequence->merged;
		sequence->merged = emptied;
	}
	if (session_header(session)->is_pipe)
		send(sequence);
	return sequence->error;
}

static int compare_latest_first(const void *a, const void *b, void *context)
{
	const struct batch *left = a, *right = b;

	return stamp_before(left->first, right->first) - stamp_before(right->first, left->first);
}

static struct error *run(struct sequence *sequence, batch_vector *ready)
{
	while (!sequence->feed.ended && !sequence->stopped) {
		TRY(feed_next(&sequence->feed, ready));
		vector_each (batch, ready) {
			if (batch->last.position) /* the batch has a record with a stamp */
				vector_push(&sequence->unopened, *batch);
			else
				batch_release(batch);
		}
		ready->count = 0;
		vector_sort(&sequence->unopened, compare_latest_first, NULL);
		TRY(send_until(sequence, feed_handed_until(&sequence->feed)));
	}
	return NULL;
}

struct error *sequence_run(struct session *session, const struct filter *filter,
			   enum sequence_scope scope, sequence_function *function, void *data)
{
	struct sequence sequence = { .scope = scope, .function = function, .data = data };
	batch_vector ready = { 0 };

	TRY(event_window_init(&sequence.window, filter, session_header(session)));
	feed_init(&sequence.feed, session);
	sequence.feed.stamps_tool_records = session->reader.hands_out_compressed =
		scope == SEQUENCE_RAW;
	struct error *error = run(&sequence, &ready);
	send(&sequence);
	feed_deinit(&sequence.feed);

	vector_each (batch, &sequence.heap)
		sorted_batch_deinit(batch);
	batches_release(&sequence.unopened);
	vector_deinit(&ready);
	vector_deinit(&sequence.unopened);
	vector_deinit(&sequence.heap);
	portion_deinit(&sequence.merged);
	portion_deinit(&sequence.outgoing);
	dict_deinit(&sequence.counts);
	event_window_deinit(&sequence.window);
	return error;
}
