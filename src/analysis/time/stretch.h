/* What a timeline's lanes are made of. This header is private to its folder. */
#pragma once

#include "analysis/time/timeline.h"

enum stretch_kind {
	STRETCH_SAMPLES,
	STRETCH_RUNNING,
	STRETCH_RUNNABLE,
	STRETCH_BLOCKED
};

struct stretch {
	u64 time;
	u64 amount; /* of running, runnable or blocked time; for samples, an estimate of the first
		     */
	u32 samples;
	u8 kind;
	bool lasts; /* from `time` for its amount; otherwise all of it lies at `time` */
	bool is_marked;
};

static inline struct log_steps timeline_log_steps(const struct timeline *timeline)
{
	return (struct log_steps){ timeline->profile->log_step, timeline->profile->log_origin };
}

static inline u64 stretch_end(const struct stretch *stretch)
{
	return saturating_add(stretch->time, stretch->lasts ? stretch->amount : 1);
}

/* Adds a part of the stretch, or all of it, to the sums. */
static inline void stretch_add(const struct stretch *stretch, u64 amount, struct lane_times *sums)
{
	*(stretch->kind == STRETCH_BLOCKED    ? &sums->blocked
	  : stretch->kind == STRETCH_RUNNABLE ? &sums->runnable
					      : &sums->running) += amount;
	sums->samples += stretch->kind == STRETCH_SAMPLES ? stretch->samples : 0;
	sums->marked += stretch->is_marked ? stretch->samples : 0;
}

/* Makes the timeline's lanes from the selection, in no order. */
void timeline_gather(struct timeline *timeline, const struct selection *selection,
		     const struct event_set *event_set);

/* Hides the lanes under the limit, and names, groups and sorts the others. */
void timeline_arrange(struct timeline *timeline);
