/* Recordings of a small program whose threads touch whatever addresses a test chooses. */
#pragma once

#include "support/compiled.h"
#include "support/test.h"

/* Each is a function with one access, through its first argument unless it names a variable. */
enum action {
	IDLE,	       /* touches nothing */
	PRODUCE,       /* counters.produced++, at the offset 0 */
	CONSUME,       /* counters.consumed++, at 8 */
	READ_PRODUCED, /* at 0 */
	READ_LIMIT,    /* at 16 */
	COUNT_SLOT,    /* slot.count++, in a struct of 8 bytes */
	SET_WEIGHT,    /* edge.weight, at 8 in another struct */
	COUNT_LONG,    /* through a plain pointer */
	FREE,	       /* reads the size before a block, in a function called free */
	START_FREE,    /* touches nothing, in the function that glibc's symbols give for free() */
	START_CHUNK,   /* touches nothing, in _int_free */
	COUNT_HITS,    /* totals.hits++, in a static variable */
	COUNT_MISSES,
	COUNT_INLINE, /* like COUNT_LONG, by a function from a system header */
	COUNT_HEAD,   /* queue.head.count++ */
	COUNT_TAIL,
	LOAD_TO_UPDATE, /* loads `consumed`, and stores it two instructions later */
	LOAD_TO_FOLLOW, /* loads `consumed`, and stores to that of another object */
	LOAD_TO_SWEEP,	/* loads at 8, advances the pointer, and stores to the same place */
	LOAD_TO_SHIFT,	/* the same, but stores to the next element */
	ACTIONS
};

enum {
	FIRST = 101,  /* the thread "first" */
	SECOND = 102, /* "second" */
	THIRD = 103,  /* "third" */
	HEAP = 0x500000,
	INTERVAL = 250000
};

/* Builds the program, and starts its threads. The events must have been added. */
void start_threads(struct recording *r);

/* Does that with the event cpu-clock, whose samples have registers. Any earlier recording is lost.
 */
void start_timer(struct recording *r);

/* The address of an action's accessing instruction. */
u64 code_of(enum action action);

struct data_mapping {
	s32 pid;
	u64 start, offset, inode;
	const char *path;
	bool is_shared;
};

/* Maps 32 MB of data. */
void map_data(struct recording *r, struct data_mapping mapping);

struct step {
	s32 tid;
	enum action action;
	u64 pointer;
	u32 cpu; /* 0 means one for each thread */
	s32 pid;
};

/* Takes one sample of each of the steps within an interval, for so many intervals. */
void run_steps(struct recording *r, unsigned intervals, const struct step *steps);

#define run_together(r, intervals, ...)                                                            \
	run_steps(r, intervals, (const struct step[]){ __VA_ARGS__, { 0 } })
