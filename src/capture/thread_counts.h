/*
 * Completes the counts of `record -s`. The kernel writes the counts of a thread that has inherited
 * its events when that thread exits. It writes none for a thread that the events were opened on,
 * but what is left of a counter's total belongs to that thread. A zeroed struct is ready for use.
 */
#pragma once

#include "capture/capture.h"

struct counted_thread {
	s32 key; /* the tid */
	s32 pid;
	s32 parent;	   /* the thread that it has inherited its events from, or 0 */
	u64 born, counted; /* the times of its FORK record and its last READ record, or 0 */
};

struct written_count {
	u64 key; /* the id of a counter */
	u64 sum;
};

struct thread_counts {
	DICT(struct counted_thread) threads;
	DICT(struct written_count) written;
};

/* Takes each record once. */
void thread_counts_note(struct thread_counts *counts, const struct events *events,
			const struct record *record, u64 time);

/* Writes the counts that the kernel has not. The capture has been paused and drained at `time`. */
struct error *thread_counts_finish(struct thread_counts *counts, struct capture *capture, u64 time,
				   struct writer *writer, struct notices *notices);

void thread_counts_deinit(struct thread_counts *counts);
