/*
 * Whether threads use some memory at the same time, or take turns with it. Threads that use it at
 * once leave samples that interleave as chance has it. Memory that is handed from thread to thread
 * has long stretches of one thread's samples instead. Samples must be followed in time order.
 */
#pragma once

#include "base/dict.h"

/* What the latest samples say about whether a thread is running. */
struct runner {
	struct {
		s32 tid;
		u32 event;
	} key;
	u64 time, time_before; /* of its last two samples */
	u64 interval;	       /* between the samples of a thread that runs without a break */
	s32 cpu;	       /* -1 if the recording does not say */
};

/* `interval` is 0 if the event does not say. */
void runner_advance(struct runner *runner, u64 time, s32 cpu, u64 interval);

/* Whether another thread was running on another CPU when the first had its latest sample. */
bool run_at_once(const struct runner *sampled, const struct runner *other);

struct turn {
	u64 time; /* 0 if there has been none */
	u32 runner;
};

/*
 * The samples in one region of memory. A sample has company if another thread is running at that
 * instant and has lately been in the region. Only such samples are counted.
 */
struct region {
	struct turn last, rival; /* the latest sample, and the latest of any other thread */
	u64 samples;
	u64 switches;	  /* samples that follow one of another thread */
	u64 sandwiches;	  /* another thread came between two consecutive samples of one thread */
	double intervals; /* the time that the samples span */

	/* turns_finish() works out what threads that ignore each other would give. */
	double expected_switches, expected_sandwiches;
};

struct region_share {
	struct {
		u32 region, runner;
	} key;
	u64 samples;
	u64 repeats; /* samples whose thread had its previous sample in the region too */
};

/* A zeroed struct is ready for use. The caller numbers the regions from 0. */
struct turns {
	VECTOR(struct region) regions;
	DICT(struct region_share) shares;
	id_vector latest; /* by runner: 1 more than the region of its last sample, or 0 */
};

/*
 * Follows the sample that a runner has just advanced to. `region` is NO_ID for a sample without an
 * address. Returns whether the sample has company and follows one of that other thread.
 */
bool turns_follow(struct turns *turns, const struct runner *runners, u32 runner, u32 region);
void turns_finish(struct turns *turns);
void turns_deinit(struct turns *turns);

enum simultaneity {
	USED_IN_TURNS,
	USED_AT_ONCE_PROBABLY, /* the samples are too sparse to show short turns */
	USED_AT_ONCE
};

enum simultaneity region_simultaneity(const struct region *region);

/*
 * Whether the region has more samples than one thread at a time could have left in it. That rules
 * out turns, however short. `events` is the number of events that sample each thread.
 */
bool region_is_crowded(const struct region *region, unsigned events);
