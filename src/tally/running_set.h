/*
 * Which threads are on a CPU, followed through a recording's records in time order. A thread that
 * was already running when the recording began has no record of that. It shows only when the thread
 * stops, or at the end if the thread has samples and was never switched. The idle task is left out.
 */
#pragma once

#include "perfdata/header.h"

enum presence {
	PRESENCE_UNKNOWN, /* the thread exists, and has not been switched yet */
	PRESENCE_SAMPLED, /* the same, but it has a sample */
	PRESENCE_ON_CPU,
	PRESENCE_OFF_CPU,
	PRESENCE_EXITED
};

struct thread_run {
	s32 key; /* the thread's id */
	s32 pid;
	enum presence state;
	bool is_listed; /* among the living */
};

/* A zeroed struct is the state at the start of a recording. Set `start` if that is known. */
struct running_set {
	DICT(struct thread_run) threads;
	id_vector living; /* indexes of those; the ones that have exited go at the next search */
	u64 start, now;	  /* the times of the first and the latest record that have one, or 0 */
};

enum run_change {
	RUN_GOES_ON,
	RUN_STARTS,
	RUN_STOPS,
	RUN_STOPS_FIRST /* the thread stops, and has run since the recording began */
};

/* What one record has changed. */
struct run_step {
	u64 from, until; /* the time since the record before, during which nothing changed */
	enum run_change change;
	s32 pid; /* of the thread that starts or stops */
};

/* Takes the next of the kernel's records. */
struct run_step running_set_follow(struct running_set *set, const struct events *events,
				   const struct record *record);

void running_set_deinit(struct running_set *set);

/* Once all records have been followed, whether the thread ran from the start to the end. */
static inline bool thread_ran_throughout(const struct thread_run *thread)
{
	return thread->state == PRESENCE_SAMPLED;
}
