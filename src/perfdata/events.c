#include "perfdata/events.h"

static u8 place_of(u64 sample_type, u64 field)
{
	static const u64 order[] = { SAMPLE_IDENTIFIER, SAMPLE_IP,   SAMPLE_TID,
				     SAMPLE_TIME,	SAMPLE_ADDR, SAMPLE_ID,
				     SAMPLE_STREAM_ID,	SAMPLE_CPU,  SAMPLE_PERIOD };
	u64 before = 0;

	for (const u64 *other = order; *other != field; other++)
		before |= *other;
	return sample_type & field ? RECORD_HEADER_SIZE + size_of_fields(sample_type & before) : 0;
}

static struct sample_places places_of(u64 type)
{
	return (struct sample_places){
		place_of(type, type & SAMPLE_IDENTIFIER ? SAMPLE_IDENTIFIER : SAMPLE_ID),
		place_of(type, SAMPLE_IP),
		place_of(type, SAMPLE_TID),
		place_of(type, SAMPLE_TIME),
		place_of(type, SAMPLE_CPU),
		place_of(type, SAMPLE_PERIOD),
	};
}

struct error *events_add(struct events *events, const struct attr *attr)
{
	if (events->all.count == MOST_EVENTS)
		return error_create("there are more than %d events", MOST_EVENTS);
	vector_push(&events->all,
		    {
			    .attr = *attr,
			    .name = "",
			    .leader = events->all.count,
			    .group_size = 1,
			    .start_size = size_of_fields(attr->sample_type & SAMPLE_START),
			    .places = places_of(attr->sample_type),
			    .has_branch_counters = attr->branch_sample_type & BRANCH_COUNTERS,
		    });
	return NULL;
}

void events_add_ids(struct events *events, u32 event, struct cursor ids)
{
	while (ids.left >= sizeof(u64)) {
		u64 id = cursor_u64(&ids);

		if (!dict_find(&events->by_id, id)) {
			dict_add(&events->by_id, id)->event = event;
			vector_push(&events->all.items[event].ids, id);
		}
	}
}

bool events_group(struct events *events, u32 leader, u32 size, const char *name)
{
	if (!size || (u64)leader + size > events->all.count)
		return false;

	struct event *members = &events->all.items[leader];
	bool has_branch_counters = false;

	for (u32 i = 0; i < size; i++) {
		if (members[i].group_size > 1)
			return false;
		has_branch_counters |= members[i].has_branch_counters;
	}
	/* If one member asks for branch counters, the samples of every member contain them. */
	for (u32 i = 0; i < size; i++) {
		members[i].leader = leader;
		members[i].group_size = size;
		members[i].has_branch_counters = has_branch_counters;
	}
	members[0].group_name = name;
	return true;
}

u32 events_find(const struct events *events, u64 id)
{
	const struct event_id *found = dict_find(&events->by_id, id);

	return found ? found->event : NO_ID;
}

/*
 * Returns the offset of the event id in a record's body. All events must keep the id in the same
 * place, so any event's sample_type gives the answer.
 */
static size_t id_offset(const struct event *event, u32 type, size_t size)
{
	u64 sample_type = event->attr.sample_type;

	if (type == RECORD_SAMPLE)
		return event->places.id - RECORD_HEADER_SIZE;

	u64 after =
		sample_type & SAMPLE_IDENTIFIER ? 0 : sample_type & (SAMPLE_STREAM_ID | SAMPLE_CPU);
	return size - sizeof(u64) - size_of_fields(after);
}

u32 events_find_owner(const struct events *events, u32 type, struct span body, bool big_endian)
{
	if (!events->all.count)
		return NO_ID;

	const struct attr *first = &events->all.items[0].attr;
	if (!(first->sample_type & (SAMPLE_ID | SAMPLE_IDENTIFIER)))
		return 0;
	if (type != RECORD_SAMPLE && !(first->flags & ATTR_SAMPLE_ID_ALL))
		return 0;

	struct cursor cursor = cursor_over(body, big_endian);
	cursor_take(&cursor, id_offset(events->all.items, type, body.size));
	u64 id = cursor_u64(&cursor);
	return id ? events_find(events, id) : 0; /* the recorder's own records have id 0 */
}

u64 events_sample_types(const struct events *events)
{
	u64 types = 0;

	vector_each (event, &events->all)
		types |= event_sample_type(event);
	return types;
}

u32 events_with_role(const struct events *events, enum event_role role)
{
	vector_each (event, &events->all) {
		if (event->role == role)
			return event - events->all.items;
	}
	return NO_ID;
}

bool events_include_kernel(const struct events *events)
{
	vector_each (event, &events->all) {
		if (!event_is_dummy(event) && !(event->attr.flags & ATTR_EXCLUDE_KERNEL))
			return true;
	}
	return false;
}

void events_deinit(struct events *events)
{
	vector_each (event, &events->all)
		vector_deinit(&event->ids);
	vector_deinit(&events->all);
	dict_deinit(&events->by_id);
}
