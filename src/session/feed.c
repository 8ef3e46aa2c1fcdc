#include "session/feed.h"

#include "base/file.h"
#include "base/sort.h"
#include "perfdata/sample.h"
#include "perfdata/sample_run.h"
#include "perfdata/thread_count.h"

enum {
	DELIVERY_PER_WORKER = 2 << 20,
	MOST_IN_MEMORY = 48 << 20, /* past this, waiting batches are evicted */
};

static const struct stamp end_of_time = { UINT64_MAX, UINT64_MAX };

void feed_init(struct feed *feed, struct session *session)
{
	*feed = (struct feed){
		.session = session,
		.spool.fd = -1,
		.position = 1,
		.horizon = { 0, UINT64_MAX }, /* records without a time need not wait */
	};
	/* A live session goes on where it stopped, and its history cannot be rewritten. */
	if (session->machine.stamps.count) {
		feed->horizon.time = vector_last(&session->machine.stamps)->time;
		feed->position = vector_last(&session->machine.stamps)->position + 1;
	}
	progress_begin(session->progress, "reading samples", session->reader.total_size);
}

void feed_deinit(struct feed *feed)
{
	pool_finish(feed->session->pool, &feed->consuming);
	error_destroy(feed->failure);
	vector_each (queued, &feed->side_band)
		free(queued->bytes);
	vector_deinit(&feed->side_band);
	vector_deinit(&feed->jit.loads);
	batches_release(&feed->waiting);
	vector_deinit(&feed->waiting);
	file_close_at(&feed->spool.fd);
}

static bool defers_chains(const struct events *events)
{
	vector_each (event, &events->all) {
		if (event->attr.flags & ATTR_DEFER_CALLCHAIN)
			return true;
	}
	return false;
}

static struct error *skim_tool_record(struct feed *feed, const struct record *record,
				      bool *ends_round)
{
	struct session *session = feed->session;

	/*
	 * Deferred call chains disable rounds, because a thread may stay in the kernel for any
	 * number of rounds before its user frames are written.
	 */
	*ends_round = record->type == RECORD_FINISHED_ROUND && session->reader.has_rounds &&
		      !defers_chains(session_events(session));
	if (!header_wants(record->type))
		return NULL;
	pool_finish(session->pool, &feed->consuming);
	TRY(error_within(header_add_record(&session->reader.header, record, session->notices), "%s",
			 session->reader.name));
	if (record->type == RECORD_ATTR)
		session_catch_up(session);
	return NULL;
}

static void count_losses(struct census *census, const struct record *record, u32 event)
{
	struct side_band loss;

	if (!side_band_read(&loss, record)) {
		census->unreadable++;
	} else if (record->type == RECORD_LOST) {
		census->lost_records += loss.lost;
	} else if (!(record->misc & MISC_LOST_BY_FILTER)) {
		census->lost_samples += loss.lost;
		census->events.items[event].lost += loss.lost;
	}
}

static void add_thread_count(struct session *session, const struct record *record, u32 event,
			     u64 time)
{
	struct thread_count count;

	if (!thread_count_read(&count, session_events(session), event, record)) {
		session->census.unreadable++;
		return;
	}

	struct thread_total *total =
		dict_add(&session->census.thread_totals, { count.pid, count.tid, event });
	total->value += count.value;
	total->time = total->time ? MIN(total->time, time) : time;
}

/* The times of some of a batch's records. */
struct time_span {
	u64 earliest, latest;
	u64 late; /* how many came after their round */
};

static inline void time_span_add(struct time_span *span, const struct batch *batch, u64 time)
{
	u64 ordered = batch_stamp(batch, 0, time).time;

	span->earliest = MIN(span->earliest, ordered);
	span->latest = MAX(span->latest, ordered);
	span->late += time && time < ordered;
}

static void skim_side_band(struct feed *feed, const struct batch *batch, size_t at,
			   const struct record *record, struct time_span *times)
{
	const struct events *events = session_events(feed->session);
	struct census *census = &feed->session->census;
	u32 event = events_owner_or_first(events, record);
	u64 time = record_time(&events->all.items[event], record);
	struct stamp stamp = batch_stamp(batch, at, time);

	time_span_add(times, batch, time);
	if (record->type == RECORD_LOST || record->type == RECORD_LOST_SAMPLES)
		count_losses(census, record, event);
	else if (record->type == RECORD_READ)
		add_thread_count(feed->session, record, event, time);
	else if (record->type == RECORD_CALLCHAIN_DEFERRED && defers_chains(events))
		census->unreadable += !deferred_chains_add(
			&feed->session->deferred, record,
			origin_read(&events->all.items[event].attr, record).tid);
	else if (machine_wants(record->type))
		vector_push(&feed->side_band, { stamp, memcpy(memory_resize(NULL, record->size, 1),
							      batch->bytes + at, record->size) });
}

/* Skims the run of samples that starts at `at`, and returns how many there are. */
static size_t skim_samples(struct session *session, const struct batch *batch, size_t at,
			   struct time_span *times)
{
	const struct events *events = session_events(session);
	struct record record = record_at(batch->bytes + at, batch->big_endian);
	u32 owner = events_owner(events, &record);
	size_t count = 1;

	if (owner == NO_ID)
		return count;

	const struct event *event = &events->all.items[owner];
	u64 time = sample_peek_time(event, &record);
	time_span_add(times, batch, time);
	/* The times of a run rise, so only the last one matters. */
	if (event_can_have_runs(event, batch->big_endian) &&
	    !(event->attr.sample_type & SAMPLE_CALLCHAIN) &&
	    record.body.left >= event->start_size && time >= batch->earliest_time)
		count += sample_run_measure(batch_from(batch, at), event, time, UINT64_MAX);
	if (count > 1) {
		record = record_at(batch->bytes + at + (count - 1) * record.size, false);
		time_span_add(times, batch, sample_peek_time(event, &record));
	}
	session->census.events.items[owner].samples += count;
	return count;
}

static struct error *skim(struct feed *feed, struct batch *batch, bool *ends_round)
{
	struct census *census = &feed->session->census;
	struct time_span times = { .earliest = UINT64_MAX };
	struct record record;

	for (size_t at = 0; batch_record_at(batch, at, &record);) {
		size_t count = 1;

		if (record.type == RECORD_SAMPLE)
			count = skim_samples(feed->session, batch, at, &times);
		else if (record.type < RECORD_FIRST_OF_TOOL)
			skim_side_band(feed, batch, at, &record, &times);
		else
			TRY(skim_tool_record(feed, &record, ends_round));
		if (record.type >= RECORD_FIRST_OF_TOOL && feed->stamps_tool_records)
			time_span_add(&times, batch, 0);
		census->records[MIN(record.type, RECORD_TYPES - 1)] += count;
		batch->is_one_run = count * record.size == batch->size;
		at += count * record.size;
	}
	census->late += times.late;
	if (times.earliest <= times.latest) {
		batch->first = (struct stamp){ times.earliest, batch->position };
		batch->last = (struct stamp){ times.latest, batch->position + batch->size - 1 };
	}
	if (stamp_before(feed->latest, batch->last))
		feed->latest = batch->last;
	return NULL;
}

/*
 * The recorder drains every ring buffer once in each round. So when a round ends, no record can
 * still arrive that is older than the newest record of the previous round.
 */
static void end_round(struct feed *feed)
{
	if (stamp_before(feed->horizon, feed->latest_before_round))
		feed->horizon = feed->latest_before_round;
	while (feed->ready_count < feed->before_round_count)
		feed->ready_size += feed->waiting.items[feed->ready_count++].size;
	feed->latest_before_round = feed->latest;
	feed->before_round_count = feed->waiting.count;
}

/*
 * Copies of records that can be read again from a file are not kept: reading them straight into the
 * cache of the worker that counts them is faster than fetching them from fresh memory.
 */
static struct error *set_aside(struct feed *feed, struct batch *batch, struct run *run)
{
	if ((batch->offset != NOT_IN_FILE && !run->is_mapped) ||
	    feed->size_in_memory + batch->size > MOST_IN_MEMORY)
		return batch_evict(batch, &feed->spool);
	batch->memory = stream_keep(&feed->session->reader.stream, run);
	batch->bytes = (u8 *)run->records.bytes;
	feed->size_in_memory += batch->size;
	return NULL;
}

static struct error *add_batch(struct feed *feed, struct run *run)
{
	struct reader *reader = &feed->session->reader;
	struct batch *batch = vector_extend(&feed->waiting, 1);
	bool ends_round = false;

	*batch = (struct batch){
		.bytes = (u8 *)run->records.bytes,
		.size = run->records.size,
		.fd = reader_fd(reader),
		.offset = run->offset,
		.file = reader->current,
		.is_inflated = run->is_inflated,
		.place = run->place,
		.position = feed->position,
		.earliest_time = feed->horizon.time,
		.first = end_of_time,
		.has_times = reader->header.events.all.items[0].attr.flags & ATTR_SAMPLE_ID_ALL,
		.big_endian = reader->header.big_endian,
	};
	feed->position += batch->size;
	feed->session->progress->done = reader_progress(reader);
	TRY(skim(feed, batch, &ends_round));
	TRY(set_aside(feed, batch, run));
	if (ends_round)
		end_round(feed);
	return NULL;
}

static struct error *read_ahead(struct feed *feed)
{
	struct reader *reader = &feed->session->reader;
	/* What comes through a pipe may be live, so it is passed on as soon as possible. */
	size_t enough = reader->stream.seekable ? (size_t)DELIVERY_PER_WORKER *
							  MIN(pool_workers(feed->session->pool), 16)
						: 1;

	for (enough += feed->ready_size; feed->ready_size < enough;) {
		struct run run;

		TRY(reader_next(reader, &run));
		if (!run.records.size) {
			feed->ended = true;
			feed->horizon = end_of_time;
			feed->ready_count = feed->before_round_count = feed->waiting.count;
			break;
		}
		TRY(add_batch(feed, &run));
		/*
		 * The first records map the kernel. Apply them at once, so that its symbols start
		 * to load.
		 */
		if (feed->side_band.count && !feed->session->machine.stamps.count &&
		    !feed->side_band.items[0].stamp.time)
			break;
	}
	return NULL;
}

static void apply_side_band(struct feed *feed)
{
	struct session *session = feed->session;
	size_t applied = 0;

	vector_sort_by(&feed->side_band, stamp.time);
	vector_each (queued, &feed->side_band) {
		if (stamp_before(feed->horizon, queued->stamp))
			break;

		struct record record =
			record_at(queued->bytes, session_header(session)->big_endian);
		struct side_band side_band;
		jit_feed_advance(&feed->jit, &session->machine, queued->stamp);
		if (side_band_read(&side_band, &record))
			machine_apply(&session->machine, &side_band, queued->stamp);
		else
			session->census.unreadable++;
		jit_feed_open_dumps(&feed->jit, session, queued->stamp);
		free(queued->bytes);
		applied++;
	}
	jit_feed_advance(&feed->jit, &session->machine, feed->horizon);
	vector_drop_front(&feed->side_band, applied);
}

/*
 * Only one thread can skim and apply records, so the best time for that is when no other could take
 * samples. While the kernel's symbols load, none can if the samples need those symbols, or if the
 * only other worker is the one that loads them. Batches that hold memory must not pile up, though.
 */
static bool has_time_to_spare(const struct feed *feed)
{
	struct session *session = feed->session;

	return (session->names_while_reading || pool_workers(session->pool) == 2) && !feed->ended &&
	       session->reader.stream.seekable && !feed->size_in_memory &&
	       !pool_is_finished(session->pool, &session->kernel_loading);
}

struct error *feed_next(struct feed *feed, batch_vector *ready)
{
	struct error *failure = feed->failure;

	do {
		feed->failure = failure ? NULL : read_ahead(feed);
		pool_finish(feed->session->pool, &feed->consuming);
		batches_release(ready);
		if (failure)
			return failure;
		session_catch_up(feed->session); /* for the build ids that the mappings may need */
		apply_side_band(feed);
		session_catch_up(feed->session);
	} while (!feed->failure && has_time_to_spare(feed));

	for (size_t i = 0; i < feed->ready_count; i++) {
		const struct batch *batch = &feed->waiting.items[i];

		feed->size_in_memory -= batch->bytes ? batch->size : 0;
		vector_push(ready, *batch);
	}
	vector_drop_front(&feed->waiting, feed->ready_count);
	feed->before_round_count -= feed->ready_count;
	feed->ready_count = feed->ready_size = 0;
	return NULL;
}

struct stamp feed_handed_until(const struct feed *feed)
{
	struct stamp until = feed->horizon;

	vector_each (batch, &feed->waiting) {
		if (stamp_before(batch->first, until))
			until = batch->first;
	}
	return until;
}

struct error *feed_skip_all(struct session *session)
{
	struct error *error = NULL;
	batch_vector ready = { 0 };
	struct feed feed;

	feed_init(&feed, session);
	while (!error && !feed.ended)
		error = feed_next(&feed, &ready);
	feed_deinit(&feed);
	batches_release(&ready);
	vector_deinit(&ready);
	return error;
}

struct error *feed_reload_error(const struct feed *feed)
{
	return error_create("%s: it changed while it was being read", feed->session->reader.name);
}
