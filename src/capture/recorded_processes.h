/*
 * What the recorder has learned about the processes that it records, and about the clock of its
 * records. A zeroed struct is ready for use.
 */
#pragma once

#include "base/dict.h"
#include "perfdata/side_band.h"

struct recorded_process {
	s32 key;    /* the pid */
	s32 parent; /* 0 if it was not forked during the recording */
	bool has_lost_main_thread;
	u64 last_exit_time; /* of any of its threads */
};

struct recorded_processes {
	DICT(struct recorded_process) all;
	u64 newest_time; /* of any record so far; the caller updates it */
	s64 clock_start; /* an upper bound on the date at which the records' clock showed 0 */
	s64 clock_read;	 /* the date at which that bound was last updated */
};

/* Takes a FORK or an EXIT record. */
void recorded_processes_note(struct recorded_processes *processes, const struct side_band *record,
			     u64 time);

/* Call this right after reading records from the kernel. */
void recorded_processes_read_clock(struct recorded_processes *processes);

/* Returns an upper bound on the date (see base/date.h) of a record's time, or 0 if it has none. */
s64 recorded_processes_date(const struct recorded_processes *processes, u64 time);

/* Returns 0 if the parent is not known. */
s32 recorded_processes_parent(const struct recorded_processes *processes, s32 pid);

/* Returns an upper bound on the date at which a process ended, or 0 if it may still run. */
s64 recorded_processes_end_date(const struct recorded_processes *processes, s32 pid);

/* Frees all that is known of processes. What is known of the clock stays. */
void recorded_processes_forget(struct recorded_processes *processes);
