/*
 * The open counters of one run, and what they measure between two instants.
 *
 * The kernel says for how long a counter was enabled, and for how much of that it was running. It
 * falls short when more events want the PMU than that has counters, and its count is then scaled
 * up. But a thread's counter also stands still while the thread is on another type of core, where
 * there is nothing for it to count. To tell the two apart, a thread on a hybrid CPU gets a
 * "residence clock" on each CPU: a software event that is never multiplexed, and so runs for just
 * as long as the thread is there.
 */
#pragma once

#include "counting/count_plan.h"

#define ANY_CPU UINT32_MAX

/* As the kernel lays it out. */
struct reading {
	u64 value, enabled, running;
};

struct meter {
	u32 event, thread, cpu;
	int fd; /* -1 if the event is unsupported, or the thread has exited */
	bool leads;
	struct reading latest;
};

/* The meters of one event and thread are neighbours, as are the clocks of one thread. */
struct meters {
	const struct count_plan *plan;
	const struct scope *scope;
	VECTOR(struct meter) all;
	size_t first_clock;
};

/* A reading for each meter. An empty snapshot stands for the start. */
typedef VECTOR(struct reading) snapshot;

/* What one event counted for one thread, or on one CPU. */
struct measurement {
	u32 event, thread, cpu;
	u64 value;
	u64 available; /* the nanoseconds in which the event could have occurred */
	u64 running;   /* those in which it was counted; equal unless it was multiplexed */
};

typedef VECTOR(struct measurement) measurement_vector;

/*
 * The plan has been fitted to the scope, and both outlive the meters. They start stopped, but start
 * by themselves at the next exec if `waits_for_exec`. Call meters_close() even after a failure.
 */
struct error *meters_open(struct meters *meters, const struct count_plan *plan,
			  const struct scope *scope, bool waits_for_exec);
void meters_close(struct meters *meters);

struct error *meters_switch(const struct meters *meters, bool is_on);

/* Takes new readings. A notice tells of pinned events that have lost their counters. */
void meters_read(struct meters *meters, struct notices *notices);

/* Replaces the snapshot with the latest readings. */
void meters_remember(const struct meters *meters, snapshot *readings);

/* Adds the measurements from a snapshot to the latest readings. */
void meters_measure(const struct meters *meters, const snapshot *since,
		    measurement_vector *measurements);
