/* The timeline of an event set, in the shortest buckets that the page has room for. */
#include <math.h>

#include "view/format/time_text.h"
#include "view/web/web.h"
#include "view/web/weights.h"

enum {
	USUAL_BUCKETS = 2048,
	MOST_BUCKETS = 1 << 16,
	MOST_LANE_CELLS = 1 << 25 /* which bounds the time that it takes to fill them */
};

/* In nanoseconds. Only a damaged recording is longer, and no length of a bucket overflows. */
#define LONGEST_SPAN ((u64)INT64_MAX / 16)

/* Buckets of a lane that look the same. Its times are in percent of a bucket. */
struct lane_run {
	u32 running, runnable, blocked;
};

/* The lanes of CPUs have no `profile` if the recording cannot give them. */
struct web_lanes {
	struct timeline threads, cpus;
	struct error *no_timeline, *no_cpus;
	struct time_piece span; /* of the lanes and the weights */
};

/* Switch records of only some CPUs would fail the reading, and the other views do not need them. */
static struct error *check_timeline(const struct workspace *workspace,
				    const struct selection_options *selected)
{
	const struct header *header = workspace_header(workspace);

	if (schedule_tracking_event(&header->events) != NO_ID &&
	    events_sample_types(&header->events) & SAMPLE_CPU &&
	    !header_has_switches_of_all_cpus(header))
		return error_create("the recording may have the switches of only some CPUs; record "
				    "without -C or --per-thread");
	return timeline_check(workspace->session, selected, LANES_OF_THREADS);
}

void web_add_needs(const struct workspace *workspace, const struct selection_options *selected,
		   struct profile_needs *needs)
{
	struct error *error = check_timeline(workspace, selected);

	if (!error)
		timeline_add_needs(needs, workspace_header(workspace), &workspace->times);
	if (!error && needs->keep.facets & FACET_STATE)
		needs->keep.facets |= FACET_WAKER;
	error_destroy(error);
}

/* Rounds up, so that the shortest time still shows. */
static u32 percent_of_bucket(u64 time, u64 full)
{
	return time ? (u32)MIN(ceil(percent_of(time, full)), UINT32_MAX) : 0;
}

static struct lane_run look_of(const struct timeline *timeline, const struct lane_times *cell)
{
	return (struct lane_run){ percent_of_bucket(cell->running, timeline->full),
				  percent_of_bucket(cell->runnable, timeline->bucket_length),
				  percent_of_bucket(cell->blocked, timeline->bucket_length) };
}

static void pack_run(const struct timeline *timeline, struct lane_run run, size_t length,
		     struct text *packed)
{
	if (!length)
		return;
	web_pack(packed, length);
	web_pack(packed, run.running);
	if (timeline->has_waits) {
		web_pack(packed, run.runnable);
		web_pack(packed, run.blocked);
	}
}

/* Most threads live for a small part of the time, and the buckets outside it are empty. */
static void pack_runs(const struct timeline *timeline, const struct lane *lane,
		      struct lane_times *cells, struct text *packed)
{
	struct slice life = timeline_fill_lane(timeline, lane, cells);
	struct lane_run run = { 0 };
	size_t start = 0;

	for (size_t bucket = life.start; bucket <= life.end; bucket++) {
		struct lane_run next = bucket < life.end ? look_of(timeline, &cells[bucket])
							 : (struct lane_run){ 0 };

		if (memcmp(&run, &next, sizeof(run)) == 0)
			continue;
		pack_run(timeline, run, bucket - start, packed);
		run = next;
		start = bucket;
	}
	pack_run(timeline, run, timeline->bucket_count - start, packed);
}

static void pack_name(s32 id, const char *name, struct interner *names, struct text *packed)
{
	web_pack(packed, (u32)id);
	web_pack(packed, interner_add(names, name, strlen(name)));
}

static void pack_group(const struct timeline *timeline, const struct lane_group *group,
		       struct lane_times *cells, struct interner *names, struct text *packed)
{
	pack_name(group->id, group->name, names, packed);
	web_pack(packed, group->lanes.end - group->lanes.start);
	for (size_t i = group->lanes.start; i < group->lanes.end; i++) {
		const struct lane *lane = &timeline->lanes.items[i];

		pack_name(lane->key.id, lane->name, names, packed);
		web_pack(packed, lane->total.running);
		web_pack(packed, lane->total.runnable);
		web_pack(packed, lane->total.blocked);
		pack_runs(timeline, lane, cells, packed);
	}
}

/* Adds the lanes under `key` and takes their size from `room`, if there is that much. */
static bool add_lanes(const struct timeline *timeline, const char *key, size_t *room, json_t *data)
{
	AUTO_TEXT struct text packed = { 0 };
	struct interner names = { 0 };

	if (timeline->lanes.count * timeline->bucket_count > MOST_LANE_CELLS)
		return false;

	AUTO_FREE struct lane_times *cells = NEW_ARRAY(struct lane_times, timeline->bucket_count);
	for (size_t i = 0; i < timeline->groups.count && packed.count <= *room; i++)
		pack_group(timeline, &timeline->groups.items[i], cells, &names, &packed);

	bool fits = packed.count <= *room;
	if (fits) {
		*room -= packed.count;
		json_put(data, key,
			 json_pack("{so so sb sb sb}", "groups", web_packed(&packed), "names",
				   web_strings(&names), "hasWaits", timeline->has_waits,
				   "isEstimated", timeline->is_estimated, "knowsRunning",
				   timeline->knows_running));
	}
	interner_deinit(&names);
	return fits;
}

/* Returns NULL if buckets of at least this length take more than `room` bytes. */
static json_t *describe_buckets(const struct web_models *models, u64 least_length, size_t room)
{
	struct web_lanes *lanes = models->lanes;
	struct timeline *threads = &lanes->threads, *cpus = &lanes->cpus;

	timeline_align_buckets(threads, lanes->span, least_length);
	if (cpus->profile)
		timeline_align_buckets(cpus, lanes->span, least_length);

	json_t *data = json_pack("{so so so si}", "origin", web_clock_time(threads->origin),
				 "start", web_clock_time(threads->start), "bucketLength",
				 json_of_count(threads->bucket_length), "bucketCount",
				 (int)threads->bucket_count);
	if (add_lanes(threads, "threads", &room, data) &&
	    (!cpus->profile || add_lanes(cpus, "cpus", &room, data)) &&
	    web_weights_add(models, threads, room, data))
		return data;
	json_decref(data);
	return NULL;
}

static void say_how_coarse(const struct timeline *timeline, json_t *event_set)
{
	AUTO_TEXT struct text length = { 0 };

	duration_format(timeline->bucket_length, 0, &length);
	web_add_limit(event_set, "time",
		      "To keep this page small, its buckets of time were coarsened to %s; a page "
		      "of a shorter --time has finer ones.",
		      text_string(&length));
}

/* The buckets of a long recording are still as short as the rows of a heat map, if they fit. */
static struct error *add_finest_buckets(const struct web_models *models, size_t room,
					json_t *event_set)
{
	const struct web_lanes *lanes = models->lanes;
	u64 length = lanes->span.end - lanes->span.start;
	u64 wanted = MIN(length / USUAL_BUCKETS, NS_PER_SECOND / HEAT_MAP_ROWS);
	u64 least = MAX(wanted, length / MOST_BUCKETS);
	json_t *data;

	while (!(data = describe_buckets(models, least, room))) {
		if (lanes->threads.bucket_length > length)
			return error_create(
				"the page has no room for so many threads and stacks; choose "
				"some with --time, --pid or --comms");
		least = lanes->threads.bucket_length + 1;
	}
	json_put(event_set, "timeline", data);
	if (least > wanted)
		say_how_coarse(&lanes->threads, event_set);
	return NULL;
}

void web_gather_lanes(struct web_models *models)
{
	const struct workspace *workspace = models->workspace;
	struct web_lanes *lanes = models->lanes = NEW(struct web_lanes);

	lanes->no_timeline = check_timeline(workspace, &workspace->selected);
	if (lanes->no_timeline)
		return;
	timeline_init(&lanes->threads, &workspace->selection, models->event_set,
		      &(struct timeline_options){ 0 });
	lanes->no_cpus = timeline_check(workspace->session, &workspace->selected, LANES_OF_CPUS);
	if (!lanes->no_cpus)
		timeline_init(&lanes->cpus, &workspace->selection, models->event_set,
			      &(struct timeline_options){ LANES_OF_CPUS });
}

static struct error *add_timeline(const struct web_models *models, size_t room, json_t *event_set)
{
	struct web_lanes *lanes = models->lanes;
	struct time_piece span = web_weights_span(models);

	if (lanes->no_cpus)
		json_put(event_set, "noCpus", web_string(lanes->no_cpus->message));
	vector_each (lane, &lanes->threads.lanes)
		span = (struct time_piece){ MIN(span.start ?: UINT64_MAX, lane->first),
					    MAX(span.end, lane->last) };
	span.end = MIN(span.end, saturating_add(span.start, LONGEST_SPAN));
	lanes->span = span;
	return span.end ? add_finest_buckets(models, room, event_set)
			: error_create("no sample with a time is left");
}

void web_add_timeline(struct web_models *models, json_t *event_set)
{
	struct web_lanes *lanes = models->lanes;
	size_t room = MOST_WEB_TIME_BYTES / models->workspace->event_sets.all.count;
	struct error *error = lanes->no_timeline ?: add_timeline(models, room, event_set);

	if (error)
		json_put(event_set, "noTimeline", web_string(error->message));
	else if (models->event_set->is_wall)
		web_add_limit(
			event_set, "range",
			"Running time counts when its sample was taken, so at each end of the "
			"range a thread may differ from --time by about one sample.");
	error_destroy(error);
	error_destroy(lanes->no_cpus);
	timeline_deinit(&lanes->threads);
	timeline_deinit(&lanes->cpus);
	free(lanes);
	models->lanes = NULL;
}
