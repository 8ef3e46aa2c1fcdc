/*
 * The events of a recording, and the ids by which records say which event they belong to. An event
 * is known by its index. Any number of threads may read while none adds.
 */
#pragma once

#include "base/dict.h"
#include "base/error.h"
#include "perfdata/attr.h"
#include "perfdata/record.h"

/* The events that `perch record --off-cpu` adds. */
#define OFF_CPU_SWITCHES_NAME "off-cpu:switches"
#define OFF_CPU_WAKEUPS_NAME "off-cpu:wakeups"

#define OFF_CPU_TIME_NAME "offcpu-time"

enum {
	MOST_EVENTS = 1 << 16,
	LARGEST_STACK_COPY = 65528 /* the size of a record has 16 bits */
};

/*
 * The byte offsets of fields in a sample record. A missing field has the offset 0, which is that of
 * the record header.
 */
struct sample_places {
	u8 id, ip, thread, time, cpu, period;
};

enum event_role {
	ROLE_SAMPLES,
	ROLE_INGREDIENT, /* perch recorded it only to work out the waits */
	ROLE_OFF_CPU,	 /* each sample is a wait, and its period is in nanoseconds */
	ROLE_ON_CPU, /* each sample weighs the nanoseconds that its thread has run since the last */
};

struct event {
	struct attr attr;
	const char *name;	/* printable; "" until header_name_events() */
	u32 leader;		/* index of the group's leader; its own index outside a group */
	u32 group_size;		/* 1 outside a group */
	const char *group_name; /* set in the leader only; NULL for an anonymous group */
	u32 start_size;		/* bytes taken by the SAMPLE_START fields of a sample */
	struct sample_places places;
	enum event_role role;
	bool has_branch_counters;
	VECTOR(u64) ids;
};

struct event_id {
	u64 key;
	u32 event;
};

struct events {
	VECTOR(struct event) all;
	DICT(struct event_id) by_id;
	u32 derived_count; /* how many of them a reader has worked out, and own no records */
};

struct error *events_add(struct events *events, const struct attr *attr);

/* `ids` is an array of u64. */
void events_add_ids(struct events *events, u32 event, struct cursor ids);

/* Groups `size` events from `leader` on. Fails if any is missing or already in a group. */
bool events_group(struct events *events, u32 leader, u32 size, const char *name);

/* NO_ID for an id that no event has. */
u32 events_find(const struct events *events, u64 id);

u32 events_find_owner(const struct events *events, u32 type, struct span body, bool big_endian);

/* The event that a kernel record belongs to, or NO_ID. */
static inline u32 events_owner(const struct events *events, const struct record *record)
{
	if (events->all.count - events->derived_count == 1)
		return 0;
	return events_find_owner(events, record->type,
				 (struct span){ record->body.at, record->body.left },
				 record->body.big_endian);
}

/*
 * Like events_owner(), but falls back to the first event. This suits side-band records, which are
 * useful even if their event is unknown.
 */
static inline u32 events_owner_or_first(const struct events *events, const struct record *record)
{
	u32 event = events_owner(events, record);

	return event == NO_ID ? 0 : event;
}

/* The event's sample_type bits, with those of the fields that perf packs into a wait's payload. */
static inline u64 event_sample_type(const struct event *event)
{
	return event->attr.sample_type | (event->role == ROLE_OFF_CPU ? SAMPLE_CALLCHAIN : 0);
}

/* The bits of event_sample_type() that at least one event has. */
u64 events_sample_types(const struct events *events);

/* A dummy event carries side-band records and never has samples. */
static inline bool event_is_dummy(const struct event *event)
{
	return event->attr.type == TYPE_SOFTWARE && event->attr.config == SOFTWARE_DUMMY;
}

static inline bool event_counts_nanoseconds(const struct event *event)
{
	return attr_is_clock(&event->attr) || event->role == ROLE_OFF_CPU ||
	       event->role == ROLE_ON_CPU;
}

/* The first event with the role, or NO_ID. */
u32 events_with_role(const struct events *events, enum event_role role);

/* Whether any event may take samples in the kernel. */
bool events_include_kernel(const struct events *events);

void events_deinit(struct events *events);
