/*
 * The side-band records that a recording needs if it begins in the middle of a capture. They are
 * followed as they come, rather than read from /proc again, because a sampled process may be gone
 * by then. Records first go to a log. Once no sample from before a record is wanted any more, the
 * record is folded into the state, which holds only living processes. A zeroed struct is empty.
 */
#pragma once

#include "base/interner.h"
#include "perfdata/writer.h"

enum {
	THREAD_NAME_SIZE = 16
};

struct living_thread {
	s32 tid;
	char name[THREAD_NAME_SIZE];
};

/* The exec that began a process's program. The time is 0 if that was before the capture. */
struct exec_id {
	u64 time;
	s64 pid;
};

struct living_process {
	s32 key; /* the pid, which is -1 for the kernel */
	struct exec_id exec;
	VECTOR(struct living_thread) threads;
	VECTOR(struct mmap_record) mappings; /* from the oldest */
	size_t pruned_count;		     /* how many of them the last pruning left */
};

/* The record of a cgroup or of a function that the kernel has made. */
struct lasting_record {
	struct {
		u64 type, id;
	} key;
	u8 *bytes; /* NULL once the function is gone */
};

typedef DICT(struct living_process) living_process_dict;

struct prologue {
	u64 time;	 /* the state is that of this time */
	struct text log; /* whole records, in the order of their coming */

	living_process_dict processes; /* one that has ended has neither threads nor mappings */
	size_t ended_count;
	DICT(struct lasting_record) lasting;
	struct interner paths;
};

/* Takes any record. One without a time goes straight into the state. */
void prologue_note(struct prologue *prologue, const struct record *record, u64 time);

/* Folds in the records up to this time, all of which must have been noted. */
void prologue_advance(struct prologue *prologue, const struct events *events, u64 time);

/* Returns the time up to which about half of the log would be folded in. */
u64 prologue_middle(const struct prologue *prologue, const struct events *events);

/* Writes the state as records without times. */
struct error *prologue_write_state(struct prologue *prologue, struct writer *writer);

void prologue_deinit(struct prologue *prologue);
