#include "perfdata/header.h"

#include "perfdata/features.h"
#include "perfdata/sample.h"
#include "perfdata/tracing.h"

enum {
	MOST_RINGS = 1 << 20
};

bool header_wants(u32 record_type)
{
	return record_type == RECORD_ATTR || record_type == RECORD_FEATURE ||
	       record_type == RECORD_BUILD_ID || record_type == RECORD_EVENT_UPDATE ||
	       record_type == RECORD_ID_INDEX || record_type == RECORD_THREAD_MAP;
}

/* Reads a RECORD_ATTR: an attribute that states its own size, followed by the event's ids. */
static struct error *add_event(struct header *header, struct cursor body)
{
	struct attr sized = attr_read((struct span){ body.at, body.left }, body.big_endian);
	struct span bytes = cursor_take(&body, sized.size ? sized.size : ATTR_SMALLEST_SIZE);

	if (bytes.size < ATTR_SMALLEST_SIZE)
		return error_create("the description of an event is damaged");

	struct attr attr = attr_read(bytes, body.big_endian);
	TRY(events_add(&header->events, &attr));
	events_add_ids(&header->events, header->events.all.count - 1, body);
	return NULL;
}

static void update_event(struct header *header, struct cursor body)
{
	u64 what = cursor_u64(&body);
	u32 event = events_find(&header->events, cursor_u64(&body));
	const char *name = cursor_string(&body);

	if (what == EVENT_UPDATE_NAME && event != NO_ID && *name)
		header->events.all.items[event].name =
			string_make_printable(arena_string(&header->arena, name));
}

/* Each entry has an id, the index of the ring buffer that it writes to, a CPU and a thread. */
static void count_rings(struct header *header, struct cursor body)
{
	for (u64 left = cursor_u64(&body); left && body.left; left--) {
		cursor_u64(&body);

		u64 ring = cursor_u64(&body);
		cursor_take(&body, 2 * sizeof(u64));
		if (ring < MOST_RINGS && !body.overrun)
			header->ring_count = MAX(header->ring_count, ring + 1);
	}
}

/* Each entry has a thread's id, which is -1 in a recording of whole CPUs, and its name. */
static void add_target_threads(struct header *header, struct cursor body)
{
	for (u64 left = cursor_u64(&body); left && body.left; left--) {
		u64 tid = cursor_u64(&body);

		cursor_take(&body, THREAD_MAP_NAME_SIZE);
		if (tid && tid <= INT32_MAX && !body.overrun)
			vector_push(&header->target_threads, (u32)tid);
	}
}

struct error *header_add_record(struct header *header, const struct record *record,
				struct notices *notices)
{
	struct cursor body = record->body;

	if (record->type == RECORD_ATTR)
		return add_event(header, body);
	if (record->type == RECORD_EVENT_UPDATE) {
		update_event(header, body);
	} else if (record->type == RECORD_ID_INDEX) {
		count_rings(header, body);
	} else if (record->type == RECORD_THREAD_MAP) {
		add_target_threads(header, body);
	} else if (record->type == RECORD_BUILD_ID) {
		feature_read_build_id(header, record);
	} else if (record->type == RECORD_FEATURE) {
		u64 feature = cursor_u64(&body);

		/*
		 * The list ends with an empty record, numbered after the last feature that its
		 * writer knew.
		 */
		if (body.left || feature == FEATURE_BRANCH_STACK || feature == FEATURE_AUXTRACE)
			feature_read(header, feature, body, notices);
	}
	return NULL;
}

static const char *make_name(struct header *header, const struct attr *attr)
{
	AUTO_TEXT struct text name = { 0 };

	if (!tracing_format_name(header->tracing, attr, &name))
		attr_format_name(attr, &name);
	return arena_string(&header->arena, text_string(&name));
}

void header_name_events(struct header *header)
{
	vector_each (event, &header->events.all) {
		if (!*event->name)
			event->name = make_name(header, &event->attr);
		if (string_equals(event->name, OFF_CPU_SWITCHES_NAME) ||
		    string_equals(event->name, OFF_CPU_WAKEUPS_NAME))
			event->role = ROLE_INGREDIENT;
		if (string_equals(event->name, OFF_CPU_TIME_NAME) &&
		    event->attr.type == TYPE_SOFTWARE)
			event->role = ROLE_OFF_CPU;
	}
}

void header_deinit(struct header *header)
{
	struct topology *topology = &header->topology;

	events_deinit(&header->events);
	tracing_destroy(header->tracing);
	vector_deinit(&header->command_line);
	vector_deinit(&header->process_commands);
	vector_deinit(&header->target_threads);
	vector_deinit(&topology->sockets);
	vector_deinit(&topology->dies);
	vector_deinit(&topology->cores);
	vector_deinit(&topology->places);
	vector_deinit(&topology->nodes);
	vector_deinit(&topology->memory_nodes);
	vector_deinit(&topology->caches);
	vector_deinit(&topology->core_pmus);
	vector_deinit(&header->pmus);
	vector_each (pmu, &header->capabilities)
		vector_deinit(&pmu->capabilities);
	vector_deinit(&header->capabilities);
	vector_deinit(&header->builds);
	arena_deinit(&header->arena);
}

/* An event has an id for each CPU that it was opened on. */
bool header_spans_recording(const struct header *header)
{
	return header->version && string_starts(header->version, "perch ") &&
	       header->first_sample_time && header->first_sample_time <= header->last_sample_time &&
	       header->last_sample_time < FIRST_FAKE_TIME;
}

bool header_has_switches_of_all_cpus(const struct header *header)
{
	size_t cpus = 0;

	vector_each (event, &header->events.all)
		cpus += event->attr.flags & ATTR_CONTEXT_SWITCH ? event->ids.count : 0;
	return cpus >= header->topology.cpus_online;
}

s64 header_wall_time(const struct header *header, u64 time)
{
	if (!time || !header->clock.wall_time)
		return 0;
	return (s64)((header->clock.wall_time + (time - header->clock.sample_time)) /
		     NS_PER_SECOND);
}

/* Prefers the recorded clock to the modification time, which is later in a copy of the file. */
s64 header_end_time(const struct header *header)
{
	s64 by_clock = header_wall_time(header, header->last_sample_time);

	return by_clock || header->is_pipe ? by_clock : header->modified;
}

s64 header_last_sample_date(const struct header *header)
{
	u64 by_clock =
		header->clock.wall_time + (header->last_sample_time - header->clock.sample_time);

	if (header->clock.wall_time && header->last_sample_time)
		return (s64)MIN(by_clock, INT64_MAX / 2);
	return header->is_pipe ? 0 : header->written;
}
