/*
 * When things happened. Time is kept beside the tally's entries and not in their keys, so that only
 * the questions about time pay for it.
 *
 * A log has a step. Whatever lies within one step is moved to its start, where it may be added to
 * others of its kind. A wait or a run that fills a step, or reaches into the next, keeps its own
 * start and length. So with a step of 1, everything is exact.
 */
#pragma once

#include "session/schedule.h"

struct log_steps {
	u64 length;
	u64 origin; /* a time at which one begins */
};

/* A time of 0 means that none is known, so the first step begins at 1. */
u64 start_of_step(u64 time, struct log_steps steps);

/* Some samples of one entry. A wait lasts from `time` for its period. */
struct timed {
	u64 time; /* 0 if the recording does not say */
	u64 period;
	u32 samples;
	s32 cpu; /* -1 if the recording does not say */
};

struct logged {
	struct timed timed;
	u32 entry;
};

/* The times of a tally part's entries. A zeroed struct is empty. */
struct time_log {
	VECTOR(struct logged *) blocks; /* of the items in the order in which they came */
	size_t count;
	VECTOR(size_t) latest; /* by entry: 1 more than the index of its latest short item, or 0 */

	/* After time_log_finish(), the times of entry N are those from starts[N] to starts[N + 1].
	 */
	struct timed *all;
	size_t *starts;
};

/* `lasts` says whether the period is a length of time that begins at the sample. */
void time_log_add(struct time_log *log, struct log_steps steps, u32 entry, struct timed timed,
		  bool lasts);
void time_log_finish(struct time_log *log, size_t entry_count);

/* Adds the times of an entry in a finished log, if that has any, to an entry in an unfinished one.
 */
void time_log_copy(struct time_log *log, u32 entry, const struct time_log *from, u32 from_entry);
void time_log_deinit(struct time_log *log);

static inline bool timed_has_time(const struct timed *timed)
{
	return timed->time && timed->time < FIRST_FAKE_TIME;
}

/* Whether a wait or a run is a single one that fills a step or reaches into the next. */
bool timed_outlasts_step(const struct timed *timed, struct log_steps steps);

/* Whether a wait is a single one, and so long that all as long as it have kept their starts. */
static inline bool timed_is_exact(const struct timed *timed, u64 step)
{
	return timed->time && timed->samples == 1 && timed->period >= step;
}

/* When a thread was on a CPU. The period is the length, and the samples count the runs. */
struct logged_run {
	struct timed timed;
	s32 pid, tid;
	u32 moment; /* a moment when the thread had the name that it ended the run with */
};

struct run_place {
	struct {
		s32 tid, cpu;
	} key;
	u32 latest; /* as in struct time_log */
};

/* A zeroed struct is empty. */
struct run_log {
	VECTOR(struct logged_run) all;
	DICT(struct run_place) places;
};

void run_log_add(struct run_log *log, struct log_steps steps, struct logged_run run);
void run_log_deinit(struct run_log *log);
