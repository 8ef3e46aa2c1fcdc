#include "analysis/select/sample_stream.h"

#include "profile/notices.h"

enum {
	CACHED_SITES = 1 << 15,
	MOST_FETCHED = 1280
};

/* Most addresses are sampled again and again, so each is looked up and filtered only once. */
struct cached_site {
	u64 address;
	u32 space;
	u8 mode;
	bool is_used, is_admitted;
	u64 samples; /* admitted ones that the cursor's coverage does not have yet */
	struct site site;
};

static unsigned cursor_count(const struct sample_stream *stream)
{
	return pool_workers(stream->session->pool);
}

void sample_stream_init(struct sample_stream *stream, struct session *session,
			const struct filter *filter, const struct stack_links *links,
			u64 side_band_types)
{
	*stream =
		(struct sample_stream){ session, *filter, side_band_types, filter_detail(filter) };
	stream->filters_sites = stream->detail != DETAIL_NONE;
	stream->cursors = NEW_ARRAY(struct sample_cursor, cursor_count(stream));
	for (unsigned i = 0; i < cursor_count(stream); i++) {
		stream->cursors[i].stream = stream;
		stream->cursors[i].stacks = (struct stack_reader){ session, links };
	}
}

static void add_to_coverage(struct sample_cursor *cursor, const struct cached_site *cached)
{
	if (cached->samples)
		coverage_add(&cursor->coverage, &cached->site, cached->samples);
}

static void drop_sites(struct sample_cursor *cursor)
{
	for (size_t i = 0; cursor->sites && i < CACHED_SITES; i++)
		add_to_coverage(cursor, &cursor->sites[i]);
	free(cursor->sites);
	cursor->sites = NULL;
}

void sample_stream_deinit(struct sample_stream *stream)
{
	struct coverage coverage = { 0 };
	struct stack_health health = { 0 };

	for (unsigned i = 0; stream->cursors && i < cursor_count(stream); i++) {
		drop_sites(&stream->cursors[i]);
		access_reader_destroy(stream->cursors[i].accesses);
		coverage_merge(&coverage, &stream->cursors[i].coverage);
		stack_reader_finish(&stream->cursors[i].stacks, &health, NULL);
	}
	if (stream->has_run) {
		if (stream->detail == DETAIL_SYMBOL)
			notices_of_coverage(stream->session, &coverage);
		notices_of_stacks(stream->session, &health);
		notices_of_dwarf(stream->session);
		notices_of_records(stream->session);
	}
	stack_health_deinit(&health);
	coverage_deinit(&coverage);
	free(stream->cursors);
}

void sample_stream_require(struct sample_stream *stream, enum detail detail)
{
	if (detail <= stream->detail)
		return;
	stream->detail = detail;
	for (unsigned i = 0; i < cursor_count(stream); i++)
		drop_sites(&stream->cursors[i]);
}

static struct record record_in(const struct sample_stream *stream,
			       const struct ordered_record *record)
{
	return record_at(record->bytes, session_header(stream->session)->big_endian);
}

static bool admits_thread(const struct sample_stream *stream, const struct origin *origin,
			  const struct locator *locator)
{
	return filter_admits_thread(&stream->filter, origin->pid, origin->tid,
				    locator->thread.name);
}

/*
 * Loads the symbols of the programs that the first portion samples, while those of the kernel are
 * still loading. Otherwise the workers would wait for the kernel's first, and only then begin.
 */
static void load_programs(const struct sample_stream *stream, size_t count)
{
	const struct session *session = stream->session;
	const struct events *events = session_events(session);
	struct locator locator = locator_for(&session->machine);
	struct sample sample;

	for (size_t i = 0; i < count; i++) {
		struct record record = record_in(stream, &stream->records[i]);
		u32 event = record.type == RECORD_SAMPLE ? events_owner(events, &record) : NO_ID;

		if (event == NO_ID || !sample_read_start(&sample, events, event, &record) ||
		    sample_mode(&sample) != MODE_USER ||
		    !filter_counts(&stream->filter, &sample.origin))
			continue;
		locator_seek(&locator, &sample.origin, stream->records[i].stamp);
		if (admits_thread(stream, &sample.origin, &locator))
			site_of(session, locator_locate(&locator, MODE_USER, sample.ip),
				stream->detail);
	}
}

struct delivery {
	struct sample_stream *stream;
	portion_function *function;
	void *data;
};

static bool deliver(void *data, const struct ordered_record *records, size_t count,
		    struct job *aside)
{
	const struct delivery *delivery = data;
	struct sample_stream *stream = delivery->stream;
	bool is_first = !stream->records;

	stream->records = records;
	if (is_first && stream->detail == DETAIL_SYMBOL)
		load_programs(stream, count);
	return delivery->function(delivery->data, count);
}

struct error *sample_stream_run(struct sample_stream *stream, portion_function *function,
				void *data)
{
	enum sequence_scope scope = stream->is_raw	      ? SEQUENCE_RAW
				    : stream->side_band_types ? SEQUENCE_SIDE_BAND
							      : SEQUENCE_SAMPLES;

	assert(!stream->has_run);
	stream->has_run = true;
	stream->session->detail = stream->detail;
	stream->session->names_while_reading = true;
	return sequence_run(stream->session, &stream->filter, scope, deliver,
			    &(struct delivery){ stream, function, data });
}

struct sample_cursor *sample_stream_seek(struct sample_stream *stream, unsigned worker,
					 struct slice slice)
{
	struct sample_cursor *cursor = &stream->cursors[worker];

	assert(!cursor->is_uncounted);
	cursor->left = slice;
	cursor->leader = NULL;
	cursor->locator = locator_for(&stream->session->machine);
	return cursor;
}

static struct cached_site *slot_of(const struct sample_cursor *cursor)
{
	u32 space = locator_space(&cursor->locator, sample_mode(&cursor->sample));

	return &cursor->sites[hash_mix(cursor->sample.ip, space) % CACHED_SITES];
}

/* Fills in the current sample's slot if it holds another site, and counts the sample there. */
static void settle_site(struct sample_cursor *cursor)
{
	const struct sample_stream *stream = cursor->stream;
	enum cpu_mode mode = sample_mode(&cursor->sample);
	u64 address = cursor->sample.ip;
	u32 space = locator_space(&cursor->locator, mode);

	if (!cursor->is_site_pending)
		return;
	cursor->is_site_pending = false;
	if (!cursor->sites)
		cursor->sites = NEW_ARRAY(struct cached_site, CACHED_SITES);

	struct cached_site *cached = cursor->slot = slot_of(cursor);
	if (!cached->is_used || cached->address != address || cached->space != space ||
	    cached->mode != mode) {
		struct site site =
			site_of(stream->session, locator_locate(&cursor->locator, mode, address),
				stream->detail);

		add_to_coverage(cursor, cached);
		*cached = (struct cached_site){ address,
						space,
						mode,
						.is_used = true,
						.is_admitted =
							filter_admits_site(&stream->filter, &site),
						.site = site };
	}
	cached->samples += cached->is_admitted && cursor->is_uncounted;
	cursor->is_uncounted = false;
}

const struct site *sample_cursor_site(struct sample_cursor *cursor)
{
	assert(cursor->record_type == RECORD_SAMPLE);
	settle_site(cursor);
	return &cursor->slot->site;
}

void sample_cursor_tell_site(struct sample_cursor *cursor, u32 object, bool has_symbol)
{
	if (!cursor->is_uncounted)
		return;
	cursor->is_uncounted = false;
	coverage_add_at(&cursor->coverage, object, sample_mode(&cursor->sample), has_symbol, 1);
}

/* Unless the filter needs the site at once, its cache miss overlaps with the caller's work. */
static bool admits_site(struct sample_cursor *cursor)
{
	cursor->is_site_pending = cursor->is_uncounted = true;
	if (cursor->stream->filters_sites || mode_is_guest(sample_mode(&cursor->sample))) {
		settle_site(cursor);
		return cursor->slot->is_admitted;
	}
	if (cursor->sites)
		prefetch_line(slot_of(cursor));
	return true;
}

static bool take_sample(struct sample_cursor *cursor, const struct record *record,
			struct stamp stamp)
{
	const struct sample_stream *stream = cursor->stream;
	struct sample *sample = &cursor->sample;

	if (!sample_take(sample, stream->session, &stream->filter, record, true))
		return false;
	locator_seek(&cursor->locator, &sample->origin, stamp);
	return admits_thread(stream, &sample->origin, &cursor->locator) && admits_site(cursor);
}

static bool take_side_band(struct sample_cursor *cursor, const struct record *record,
			   struct stamp stamp)
{
	const struct sample_stream *stream = cursor->stream;
	const struct events *events = session_events(stream->session);
	const struct side_band *side_band = &cursor->side_band;
	struct sample *sample = &cursor->sample;

	if (record->type >= RECORD_FIRST_OF_TOOL ||
	    !(stream->side_band_types & BIT(record->type)) ||
	    !side_band_read(&cursor->side_band, record))
		return false;
	sample->event = events_owner_or_first(events, record);
	sample->misc = record->misc;
	sample->origin = origin_read(&events->all.items[sample->event].attr, record);

	/*
	 * The locator shows the thread that the record is about, which need not be the one that
	 * wrote it. It shows that thread after the change, unless the change is the thread's exit.
	 */
	bool names_thread = machine_wants(record->type) && record->type != RECORD_CGROUP;
	struct origin subject =
		names_thread ? (struct origin){ side_band->pid, side_band->tid } : sample->origin;
	if (subject.pid == -1)
		subject.pid = subject.tid = 0;
	stamp.position += record->type != RECORD_EXIT;
	locator_seek(&cursor->locator, &subject, stamp);
	return filter_counts(&stream->filter, &sample->origin) &&
	       admits_thread(stream, &sample->origin, &cursor->locator);
}

/* Another thread has read the records. A header is fetched first, to learn the record's size. */
static void fetch_later_records(const struct sample_cursor *cursor)
{
	const struct ordered_record *records = cursor->stream->records;
	const size_t next = cursor->left.start, last = cursor->left.end - 1;
	const struct ordered_record *soon = &records[MIN(next + 1, last)];

	prefetch_line(records[MIN(next + 3, last)].bytes);
	prefetch_bytes(soon->bytes + CACHE_LINE_SIZE,
		       MIN(record_in(cursor->stream, soon).size, MOST_FETCHED));
}

bool sample_cursor_next(struct sample_cursor *cursor)
{
	const struct sample_stream *stream = cursor->stream;
	const struct events *events = session_events(stream->session);

	while (!cursor->leader ||
	       !sample_next_member(&cursor->sample, events, cursor->leader, &cursor->next_member)) {
		cursor->leader = NULL;
		if (cursor->is_uncounted)
			settle_site(cursor);
		if (cursor->left.start == cursor->left.end)
			return false;

		const struct ordered_record *next = &stream->records[cursor->left.start++];
		struct record record = record_in(stream, next);

		fetch_later_records(cursor);
		cursor->record_type = record.type;
		if (record.type != RECORD_SAMPLE) {
			if (take_side_band(cursor, &record, next->stamp))
				return true;
		} else if (take_sample(cursor, &record, next->stamp)) {
			cursor->leader = &events->all.items[cursor->sample.event].attr;
			cursor->next_member = 0;
		}
	}
	return true;
}

struct sample_data sample_cursor_data(struct sample_cursor *cursor)
{
	if (!cursor->accesses)
		cursor->accesses = access_reader_create(cursor->stream->session);
	return data_of_sample(cursor->accesses, &cursor->sample, &cursor->locator);
}
