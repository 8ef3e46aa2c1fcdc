/* Decoding of READ records, in which `record -s` keeps each thread's counts of the events. */
#pragma once

#include "perfdata/attr.h"
#include "perfdata/events.h"

/* What one counter counted for one thread. An event has a counter for each CPU. */
struct thread_count {
	s32 pid, tid;
	u64 value;
	u64 id; /* 0 if the event does not record it */
};

/* Reads the count of `event`, which owns the record. Returns false if the record lacks it. */
bool thread_count_read(struct thread_count *count, const struct events *events, u32 event,
		       const struct record *record);
