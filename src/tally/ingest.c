#include "tally/ingest.h"

#include "session/event_window.h"
#include "session/feed.h"
#include "tally/line_tally.h"
#include "tally/parallelism.h"
#include "tally/thread_time.h"

enum {
	RECORDS_PER_SLICE = 512,
	PREFETCHED_HEAD = 256 /* of the next record, which may be far away in a mapped file */
};

struct counting {
	struct session *session;
	const struct ingest_options *options;
	struct shard **shards;	      /* one for each worker */
	struct stack_reader *readers; /* one for each shard */
	struct tally *tally;
	struct shared_tally *shared; /* or NULL */
	batch_vector batches;
	const struct ordered_record *records;
	size_t record_count;
	struct parallelism parallelism;
	struct thread_time *thread_time; /* NULL unless the recording has waits */
	struct line_counter *lines;	 /* NULL unless cache lines are counted */
	bool needs_whole_samples;
	atomic_bool reload_failed;
};

bool ingest_follows_switches(const struct events *events, const struct tally_options *keep,
			     const struct filter *filter)
{
	bool is_wanted = keep->time_use || keep->log_step ||
			 keep->facets & (FACET_STATE | FACET_WAKER) ||
			 events_with_role(events, ROLE_INGREDIENT) != NO_ID;

	return is_wanted && !keep->ignores_switches && !keep->branches &&
	       !event_window_is_wanted(filter) && events->all.count + 2 <= MOST_EVENTS &&
	       schedule_tracking_event(events) != NO_ID;
}

/* Reads no further into a sample than the query needs. */
static inline __attribute__((always_inline)) bool
take_sample(const struct counting *counting, const struct record *record, struct sample *sample)
{
	return sample_take(sample, counting->session, counting->options->filter, record,
			   counting->needs_whole_samples);
}

/*
 * In a recording with waits, says whether the record is left to be counted as an ordinary sample.
 * A wait that perf has recorded may begin within the filter's times though it ends outside them.
 */
static bool sort_out_waits(const struct counting *counting, unsigned worker,
			   const struct record *record, struct stamp stamp)
{
	const struct events *events = session_events(counting->session);
	u32 event = events_owner(events, record);
	enum event_role role = event == NO_ID ? ROLE_SAMPLES : events->all.items[event].role;
	struct sample sample;

	if (role == ROLE_OFF_CPU && !counting->options->keep.branches &&
	    sample_take(&sample, counting->session, &(struct filter){ 0 }, record, true))
		thread_time_count_recorded(counting->thread_time, worker, &sample, stamp);
	return role == ROLE_SAMPLES && !counting->options->keep.time_use;
}

/* As in perf, filters of code choose among the samples, and not among their branches. */
static bool is_hidden(const struct counting *counting, struct shard *shard,
		      const struct sample *sample, struct stamp stamp)
{
	const struct filter *filter = counting->options->filter;

	if (filter_detail(filter) == DETAIL_NONE)
		return false;

	struct site site = site_of(counting->session, shard_locate(shard, sample, stamp),
				   filter_detail(filter));
	return !filter_admits_site(filter, &site);
}

/* The members of a group that is read as a whole each get the sample, but its branches ran once. */
static inline void count_sample(const struct counting *counting, struct shard *shard,
				const struct sample *sample, struct stamp stamp,
				bool is_first_member)
{
	const struct tally_options *keep = &counting->options->keep;

	if (sample->misc & MISC_EXACT_IP && !counting->tally->has_exact_samples)
		counting->tally->has_exact_samples = true;
	if (keep->branches == BRANCHES_AS_SAMPLES && is_first_member)
		shard_count_branches(shard, sample, stamp,
				     is_hidden(counting, shard, sample, stamp));
	if (keep->branches == BRANCHES_AS_SAMPLES)
		return;
	shard_count(shard, sample, stamp);
	if (keep->facets & FACET_BRANCHES && is_first_member)
		shard_count_branches(shard, sample, stamp, false);
}

static void count_batch(void *data, size_t item, unsigned worker)
{
	struct counting *counting = data;
	const struct filter *filter = counting->options->filter;
	bool is_plain = !counting->needs_whole_samples && filter_counts_all(filter);
	const struct event *events = session_events(counting->session)->all.items;
	struct shard *shard = counting->shards[worker];
	struct batch *batch = &counting->batches.items[item];
	struct record record;
	struct sample sample;
	size_t at = 0;

	shard_begin_batch(shard);
	for (bool is_loaded = batch_load(batch);
	     is_loaded && batch_record_at(batch, at, &record);) {
		prefetch_bytes(batch->bytes + at + record.size, PREFETCHED_HEAD);

		bool is_counted =
			record.type == RECORD_SAMPLE && take_sample(counting, &record, &sample);

		if (is_counted)
			count_sample(counting, shard, &sample,
				     batch_stamp(batch, at, sample.origin.time), true);
		at = is_counted && is_plain
			     ? shard_count_run(shard, &events[sample.event], batch, at)
			     : at + record.size;
	}
	if (at < batch->size)
		counting->reload_failed = true;
	batch_release(batch);
}

/* The binaries of the first stacks are usually the main ones. No worker may be counting. */
static void start_early_dwarf(const struct counting *counting)
{
	struct session *session = counting->session;

	for (unsigned i = 0; i < pool_workers(session->pool); i++) {
		vector_each (known, shard_locations(counting->shards[i])) {
			if (known->key.object != NO_ID &&
			    session_object(session, known->key.object)->kind == OBJECT_FILE)
				early_dwarf_add(&session->early_dwarf,
						session_image(session, known->key.object));
		}
	}
	early_dwarf_start(&session->early_dwarf, session->pool);
}

/* The workers count one set of batches while this thread reads the next. */
static struct error *count_in_any_order(struct counting *counting)
{
	struct error *error = NULL;
	struct feed feed;

	feed_init(&feed, counting->session);
	while (!error && !feed.ended) {
		error = feed_next(&feed, &counting->batches);
		if (counting->session->early_dwarf.takes_images)
			start_early_dwarf(counting);
		pool_start(counting->session->pool, &feed.consuming, counting->batches.count,
			   count_batch, counting);
	}
	feed_deinit(&feed);
	batches_release(&counting->batches);
	vector_deinit(&counting->batches);
	return !error && counting->reload_failed ? feed_reload_error(&feed) : error;
}

static void count_records(const struct counting *counting, unsigned worker, struct slice slice)
{
	struct shard *shard = counting->shards[worker];
	const struct header *header = session_header(counting->session);
	struct sample sample;

	for (size_t i = slice.start; i < slice.end; i++) {
		struct record record = record_at(counting->records[i].bytes, header->big_endian);

		if (record.type != RECORD_SAMPLE ||
		    (counting->thread_time &&
		     !sort_out_waits(counting, worker, &record, counting->records[i].stamp)) ||
		    !take_sample(counting, &record, &sample))
			continue;

		const struct attr *attr = &header->events.all.items[sample.event].attr;
		for (size_t member = 0, counted = 0;
		     sample_next_member(&sample, &header->events, attr, &member);)
			count_sample(counting, shard, &sample, counting->records[i].stamp,
				     !counted++);
	}
}

static void count_slice(void *data, size_t item, unsigned worker)
{
	const struct counting *counting = data;
	const u32 *levels = counting->parallelism.levels.items;
	struct slice slice = slice_at(item, counting->record_count, RECORDS_PER_SLICE);
	struct shard *shard = counting->shards[worker];

	shard_begin_batch(shard);
	if (!levels)
		count_records(counting, worker, slice);
	for (size_t i = slice.start; levels && i < slice.end; i++) {
		shard_circumstances(shard)->parallelism = levels[i];
		count_records(counting, worker, (struct slice){ i, i + 1 });
	}
	shard_circumstances(shard)->parallelism = 0;
}

static bool count_ordered(void *data, const struct ordered_record *records, size_t count,
			  struct job *aside)
{
	struct counting *counting = data;

	if (thread_time_follows_switches(counting->thread_time) &&
	    !thread_time_follow(counting->thread_time, records, count, aside))
		return false;
	if (counting->options->keep.facets & FACET_PARALLELISM) {
		parallelism_follow(&counting->parallelism, session_header(counting->session),
				   counting->options->filter, records, count);
		records = counting->parallelism.samples.items;
		count = counting->parallelism.samples.count;
	}
	if (counting->lines)
		line_counter_add(counting->lines, records, count, aside);
	counting->records = records;
	counting->record_count = count;
	pool_run(counting->session->pool, slice_count(count, RECORDS_PER_SLICE), count_slice,
		 counting);
	return true;
}

static void create_shard(void *data, size_t item, unsigned worker)
{
	const struct counting *counting = data;

	counting->shards[item] =
		shard_create(&counting->readers[item], &counting->options->keep, counting->shared);
}

static void finish_shard(void *data, size_t item, unsigned worker)
{
	const struct counting *counting = data;

	shard_finish(counting->shards[item], &counting->tally->parts.items[item]);
}

static struct error *count_all(struct counting *counting)
{
	struct session *session = counting->session;
	const struct filter *filter = counting->options->filter;
	const struct tally_options *keep = &counting->options->keep;
	bool needs_switches = keep->facets & FACET_PARALLELISM || counting->thread_time;
	bool needs_order = sequence_is_needed(session_events(session)) || needs_switches ||
			   counting->lines || event_window_is_wanted(filter);

	if (keep->time_use &&
	    !(keep->time_use == TIME_WALL ? thread_time_follows_switches(counting->thread_time)
					  : !!counting->thread_time))
		return error_create(
			"%s has no context switches; record with `perch record --off-cpu`",
			session->reader.name);
	counting->needs_whole_samples =
		needs_order || keep->branches || keep->facets || keep->most_frames;
	if (keep->facets & FACET_PARALLELISM && !switch_records_of(session_events(session)))
		notices_add(session->notices,
			    (struct notice){ NOTICE_NOT_RECORDED, .cure = "record with --latency",
					     .names_source = true },
			    "%s has no context switches, so its samples count as serial",
			    session->reader.name);
	return needs_order ? sequence_run(session, filter,
					  needs_switches ? SEQUENCE_SIDE_BAND : SEQUENCE_SAMPLES,
					  count_ordered, counting)
			   : count_in_any_order(counting);
}

struct error *ingest(struct session *session, const struct ingest_options *options,
		     struct tally *tally)
{
	unsigned workers = pool_workers(session->pool);
	AUTO_FREE struct shard **shards = NEW_ARRAY(struct shard *, workers);
	AUTO_FREE struct stack_reader *readers = NEW_ARRAY(struct stack_reader, workers);
	struct counting counting = {
		session, options, shards,
		readers, tally,	  shared_tally_create(workers, &options->keep)
	};

	for (unsigned i = 0; i < workers; i++)
		readers[i] = (struct stack_reader){ session, options->links,
						    options->keep.gathers_links };
	pool_run(session->pool, workers, create_shard, &counting);
	counting.thread_time = thread_time_create(session, options, shards, readers);
	if (options->keep.line_size)
		counting.lines =
			line_counter_create(session, options->filter, options->keep.line_size);

	struct error *error = count_all(&counting);
	if (counting.lines)
		tally->lines = line_counter_finish(counting.lines);
	if (counting.thread_time)
		error = error_first(error, thread_time_finish(counting.thread_time, &tally->runs));
	if (switch_records_of(session_events(session)))
		tally->wall_time = parallelism_wall_time(&counting.parallelism);
	parallelism_deinit(&counting.parallelism);
	vector_extend(&tally->parts, workers);
	pool_run(session->pool, workers, finish_shard, &counting);
	shared_tally_finish(counting.shared, tally, session->pool);
	for (unsigned i = 0; i < workers; i++)
		stack_reader_finish(&readers[i], &tally->health, &tally->links);
	if (!options->keep.most_frames) /* Waits have been unwound, but no stack is shown. */
		stack_health_deinit(&tally->health);
	return error;
}
