/*
 * The selected samples of a recording one by one, in time order, for views that list them rather
 * than add them up. The stream arrives in portions of a few thousand records. Workers share out
 * each portion, and each reads its slices through a cursor of its own.
 */
#pragma once

#include "profile/coverage.h"
#include "session/sample_access.h"
#include "session/sequence.h"
#include "stack/stack.h"

struct sample_stream;
struct cached_site;

/* One worker's place in the stream. */
struct sample_cursor {
	/* These describe the current item. */
	u32 record_type;
	struct sample sample;	    /* a side-band record has only its event, misc and origin */
	struct side_band side_band; /* unless the item is a sample */
	struct locator locator;	    /* the machine as the item's thread saw it */

	const struct sample_stream *stream;
	struct slice left;	   /* of the portion's records */
	const struct attr *leader; /* took the current sample; NULL if there is none */
	size_t next_member;
	struct cached_site *sites, *slot; /* a cache, and the current sample's place in it */
	bool is_site_pending;		  /* the slot has not been looked at yet */
	bool is_uncounted;		  /* the sample is in neither the slot nor the coverage */
	struct stack_reader stacks;
	struct access_reader *accesses; /* NULL until it is needed */
	struct coverage coverage;
	GAP_TO_NEIGHBOUR;
};

/* It must not move. All zeroes may be passed to sample_stream_deinit(). */
struct sample_stream {
	struct session *session;
	struct filter filter; /* its lists are borrowed */
	u64 side_band_types;  /* a bit for each type of record that comes between the samples */
	enum detail detail;   /* of the sites */
	bool is_raw;	      /* set it before the run, to get portions as for SEQUENCE_RAW */
	bool filters_sites, has_run;

	const struct ordered_record *records; /* the current portion */
	struct sample_cursor *cursors;	      /* one for each worker */
};

/* `links` complete truncated stacks. They and the session must outlive the stream. */
void sample_stream_init(struct sample_stream *stream, struct session *session,
			const struct filter *filter, const struct stack_links *links,
			u64 side_band_types);

/* If the stream has run, adds the notices of missing symbols, broken stacks and lost samples. */
void sample_stream_deinit(struct sample_stream *stream);

/* Looks up at least so much about each site from now on. No worker may be reading. */
void sample_stream_require(struct sample_stream *stream, enum detail detail);

/* Takes a portion of `length` records, and may use the pool. Returns false to stop the stream. */
typedef bool portion_function(void *data, size_t length);

/* Reads the whole recording. A stream runs only once. */
struct error *sample_stream_run(struct sample_stream *stream, portion_function *function,
				void *data);

/* Returns the worker's cursor, placed before a slice of the current portion. Read the slice to its
 * end. */
struct sample_cursor *sample_stream_seek(struct sample_stream *stream, unsigned worker,
					 struct slice slice);

/*
 * Moves to the next item that the filter admits, or returns false at the end of the slice. A sample
 * that has read the counters of a group gives an item for each member whose count has moved.
 */
bool sample_cursor_next(struct sample_cursor *cursor);

/* Where the current sample was taken. It lasts until the cursor moves. */
const struct site *sample_cursor_site(struct sample_cursor *cursor);

/* Spares the cursor from looking up the current sample's site only to count what has no name. */
void sample_cursor_tell_site(struct sample_cursor *cursor, u32 object, bool has_symbol);

/* The data address and the data source of the current sample. */
struct sample_data sample_cursor_data(struct sample_cursor *cursor);

/* Fills `frames` as stack_after() does. `last` must not be from an earlier portion. */
static inline size_t sample_cursor_stack(struct sample_cursor *cursor, struct stack_frame *frames,
					 size_t most, struct last_stack *last)
{
	assert(cursor->record_type == RECORD_SAMPLE);
	return stack_after(&cursor->stacks, &cursor->sample, &cursor->locator, frames, most, last);
}
