/*
 * A session's records in time order, for the few things that need order: listing them, and turning
 * the running counts of leader sampling into periods. Counting and listing share the steps here
 * that lead from a record to its samples, so that both see the same ones.
 */
#pragma once

#include "perfdata/sample.h"
#include "session/filter.h"

struct ordered_record {
	struct stamp stamp;
	u8 *bytes;
};

/* Each includes those before it. */
enum sequence_scope {
	SEQUENCE_SAMPLES,
	SEQUENCE_SIDE_BAND, /* the kernel's other records */
	SEQUENCE_RAW, /* the recorder's own, and a raw_record for each; it takes no event window */
};

/* A record as it lies in its file. The counts of a sample have not been subtracted here. */
struct raw_record {
	const u8 *bytes;
	u64 place; /* as in struct run */
	u32 file;  /* among the reader's */
};

/* Only for SEQUENCE_RAW, which keeps it right before the record's bytes. */
static inline const struct raw_record *raw_record_of(const struct ordered_record *record)
{
	return (const struct raw_record *)record->bytes - 1;
}

/*
 * Gets the records a few thousand at a time, and may use the pool but not add events. Returns false
 * to stop early. Work that does not need the records may be left running in `aside`, which is
 * finished before the session changes.
 */
typedef bool sequence_function(void *data, const struct ordered_record *records, size_t count,
			       struct job *aside);

/*
 * Passes on the samples within the filter's event window, and the other records of the scope. Fails
 * if the recording lacks an event that the window names.
 */
struct error *sequence_run(struct session *session, const struct filter *filter,
			   enum sequence_scope scope, sequence_function *function, void *data);

/* Whether samples have counts that only sequence_run() makes usable. */
static inline bool sequence_is_needed(const struct events *events)
{
	return events_sample_types(events) & SAMPLE_READ;
}

/*
 * Reads a sample record, and returns whether the filter's times and CPUs admit it. Unless
 * `is_whole` is set, it reads only what sample_read_start() does. An unreadable record counts in
 * the census.
 */
static inline __attribute__((always_inline)) bool
sample_take(struct sample *sample, struct session *session, const struct filter *filter,
	    const struct record *record, bool is_whole)
{
	const struct events *events = session_events(session);
	u32 event = events_owner(events, record);

	if (event != NO_ID && (is_whole ? sample_read(sample, events, event, record)
					: sample_read_start(sample, events, event, record)))
		return filter_counts(filter, &sample->origin);
	session->census.unreadable++;
	return false;
}

/* The slow path of sample_next_member(). */
bool sample_next_counter(struct sample *sample, const struct events *events,
			 const struct attr *attr, size_t *position);

/*
 * A sample with counters stands for one sample of each event whose count has moved. This turns
 * `sample` into the next such sample, or returns false. `attr` is that of the event that took the
 * sample, and *position starts at 0. An ordinary sample stands for itself, once.
 */
static inline bool sample_next_member(struct sample *sample, const struct events *events,
				      const struct attr *attr, size_t *position)
{
	if (attr->sample_type & SAMPLE_READ && attr->read_format & READ_ID)
		return sample_next_counter(sample, events, attr, position);
	return (*position)++ == 0;
}
