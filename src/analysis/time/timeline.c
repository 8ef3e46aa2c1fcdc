#include "analysis/time/stretch.h"

/* A log has at least this many steps, and its step is a power of ten between these two. */
enum {
	LEAST_STEPS = 4096,
	FINEST_STEP = 1000,
	COARSEST_STEP = NS_PER_SECOND / 100, /* which the rows of a heat map are multiples of */
	STEP_FOR_UNKNOWN_LENGTH = NS_PER_SECOND / 1000
};

struct error *timeline_check(const struct session *session,
			     const struct selection_options *selected, enum lane_kind kind)
{
	u64 sample_types = events_sample_types(session_events(session));

	if (session->options.further_count || session->options.is_live)
		return error_create("a timeline shows one finished recording");
	if (selected->branches || selected->memory_mode)
		return error_create("a timeline shows samples; leave out --mem-mode, or add "
				    "--no-branch-stack");
	if (!(sample_types & SAMPLE_TIME))
		return error_create("the samples have no times; record with -T");
	if (kind == LANES_OF_CPUS && !(sample_types & SAMPLE_CPU))
		return error_create("the samples do not say which CPU took them; record with "
				    "--sample-cpu, --off-cpu or -a");
	return NULL;
}

/* From the earliest to the latest time that the ranges allow. They may be in any order. */
static struct time_piece allowed_span(const time_range_vector *times)
{
	struct time_piece span = { times->count ? UINT64_MAX : 0, times->count ? 0 : UINT64_MAX };

	vector_each (range, times)
		span = (struct time_piece){ MIN(span.start, range->first),
					    MAX(span.end, range->last) };
	return span;
}

/* The times that the header and the filter allow. The end is 0 if the header does not say. */
static struct time_piece recorded_span(const struct header *header, const time_range_vector *times)
{
	struct time_piece span = { header->first_sample_time, header->last_sample_time };

	if (span.end >= FIRST_FAKE_TIME)
		return (struct time_piece){ 0 };
	span.start = MAX(span.start, allowed_span(times).start);
	span.end = MIN(span.end, allowed_span(times).end);
	return span.start && span.start < span.end ? span : (struct time_piece){ 0 };
}

void timeline_add_needs(struct profile_needs *needs, const struct header *header,
			const time_range_vector *times)
{
	struct time_piece span = recorded_span(header, times);
	u64 step = FINEST_STEP, coarsest = span.end ? COARSEST_STEP : STEP_FOR_UNKNOWN_LENGTH;

	span = span.end ? span : allowed_span(times);
	while (step < coarsest && 10 * step <= (span.end - span.start) / LEAST_STEPS)
		step *= 10;
	needs->keep.log_step = step;
	needs->keep.merges_threads = false;
	if (schedule_tracking_event(&header->events) != NO_ID)
		needs->keep.facets |= FACET_STATE;
}

/* The least of 1, 2, 5, 10, 20 and so on that is no less than the length. */
static u64 round_length(u64 length)
{
	u64 unit = 1;

	while (unit <= length / 10)
		unit *= 10;
	return length <= unit	    ? unit
	       : length <= 2 * unit ? 2 * unit
	       : length <= 5 * unit ? 5 * unit
				    : 10 * unit;
}

/* Lanes may outlast the header's times, but half of a round length divides every longer one too. */
void timeline_fit_needs(struct profile_needs *needs, const struct header *header,
			const time_range_vector *times, u32 most_buckets)
{
	struct time_piece span = recorded_span(header, times);
	u64 step = round_length((span.end - span.start) / MAX(most_buckets, 2)) / 2;

	if (header->first_sample_time && step >= FINEST_STEP) {
		needs->keep.log_step = step;
		needs->keep.log_origin = header->first_sample_time;
	}
}

/*
 * The edges of buckets are round offsets from the origin. What lies less than a bucket before the
 * origin, such as the start of a command before its first sample, goes into the first bucket.
 */
static void lay_out_buckets(struct timeline *timeline, struct time_piece span, u64 length)
{
	u64 origin = timeline->origin;

	timeline->bucket_length = length;
	timeline->start = span.start < origin ? origin - (origin - span.start) / length * length
					      : origin + (span.start - origin) / length * length;
	timeline->bucket_count =
		(MAX(span.end, timeline->start + 1) - timeline->start - 1) / length + 1;
}

static void choose_buckets(struct timeline *timeline, const struct selection *selection)
{
	const struct header *header = session_header(timeline->profile->session);
	struct time_piece span = recorded_span(header, &selection->options->filter.times);
	struct time_piece allowed = allowed_span(&selection->options->filter.times);
	u32 most = MAX(timeline->options.most_buckets, 2);

	vector_each (lane, &timeline->lanes) {
		span.start = MIN(span.start ?: UINT64_MAX, lane->first);
		span.end = MAX(span.end, lane->last);
	}
	/* The log may have moved a sample to before the range that it lies in. */
	span.start = MAX(span.start, allowed.start);
	/* A range includes its last nanosecond, which is not worth a bucket of its own. */
	span.end = MIN(span.end, MAX(allowed.end, 1));
	span.end = span.end ? MAX(span.end, span.start) : 0;
	span.end = MIN(span.end, saturating_add(span.start, INT64_MAX / 16));
	timeline->origin = header->first_sample_time ?: timeline->options.origin ?: span.start;
	timeline->bucket_length = 1;
	for (u64 least = MAX((span.end - span.start) / most, timeline->profile->log_step); span.end;
	     least = timeline->bucket_length + 1) {
		lay_out_buckets(timeline, span, round_length(least));
		if (timeline->bucket_count <= most)
			break;
	}
}

static void spread(const struct timeline *timeline, const struct stretch *stretch,
		   struct lane_times *cells)
{
	u32 bucket = timeline_bucket_of(timeline, stretch->time);
	u32 last = timeline_bucket_of(timeline, stretch_end(stretch) - 1);
	u64 done = 0;

	for (; bucket < last; bucket++) {
		u64 part = timeline_bucket_start(timeline, bucket + 1) - stretch->time - done;

		stretch_add(stretch, part, &cells[bucket]);
		done += part;
	}
	stretch_add(stretch, stretch->amount - done, &cells[last]);
}

void timeline_fill(const struct timeline *timeline, struct slice lanes, struct lane_times *cells)
{
	memset(cells, 0, timeline->bucket_count * sizeof(*cells));
	for (size_t lane = lanes.start; lane < lanes.end; lane++) {
		vector_each (stretch, &timeline->lanes.items[lane].stretches)
			spread(timeline, stretch, cells);
	}
}

struct slice timeline_fill_lane(const struct timeline *timeline, const struct lane *lane,
				struct lane_times *cells)
{
	if (!timeline->bucket_count)
		return (struct slice){ 0 };

	struct slice life = { timeline_bucket_of(timeline, lane->first),
			      timeline_bucket_of(timeline, lane->last) + 1 };

	memset(cells + life.start, 0, (life.end - life.start) * sizeof(*cells));
	vector_each (stretch, &lane->stretches)
		spread(timeline, stretch, cells);
	return life;
}

enum cell_state timeline_cell_state(const struct timeline *timeline, const struct lane_times *cell)
{
	if (cell->runnable > cell->running && cell->runnable >= MAX(cell->blocked / 4, 1))
		return CELL_RUNNABLE;
	if (cell->running)
		return CELL_RUNNING;
	return cell->blocked ? CELL_BLOCKED : CELL_EMPTY;
}

/* Without a measure of time, the fullest cell stands for a busy one. */
static u64 fullest_cell(const struct timeline *timeline)
{
	AUTO_FREE struct lane_times *cells = NEW_ARRAY(struct lane_times, timeline->bucket_count);
	u64 fullest = 1;

	vector_each (lane, &timeline->lanes) {
		struct slice life = timeline_fill_lane(timeline, lane, cells);

		for (size_t bucket = life.start; bucket < life.end; bucket++)
			fullest = MAX(fullest, cells[bucket].running);
	}
	return fullest;
}

void timeline_init(struct timeline *timeline, const struct selection *selection,
		   const struct event_set *event_set, const struct timeline_options *options)
{
	assert(selection->profile->log_step);
	*timeline = (struct timeline){ selection->profile, *options };
	timeline_gather(timeline, selection, event_set);
	choose_buckets(timeline, selection);
	timeline_arrange(timeline);
	timeline->full = timeline->knows_running ? timeline->bucket_length : fullest_cell(timeline);
}

void timeline_align_buckets(struct timeline *timeline, struct time_piece span, u64 least_length)
{
	u64 step = timeline->profile->log_step, length = round_length(MAX(least_length, step));
	u64 origin = session_header(timeline->profile->session)->first_sample_time ?: span.start;

	timeline->origin = origin - origin % step;

	/* Buckets cannot begin before the clock does. */
	u64 phase = timeline->origin % length <= span.start ? timeline->origin % length : 0;
	timeline->start = span.start - (span.start - phase) % length;
	timeline->bucket_length = length;
	timeline->bucket_count = (span.end - 1 - timeline->start) / length + 1;
	timeline->full = timeline->knows_running ? length : fullest_cell(timeline);
}

void timeline_deinit(struct timeline *timeline)
{
	vector_each (lane, &timeline->lanes)
		vector_deinit(&lane->stretches);
	dict_deinit(&timeline->lanes);
	vector_deinit(&timeline->groups);
	arena_deinit(&timeline->arena);
}
