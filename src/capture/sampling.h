/* How often the events take samples, and what goes into each. See perf_event_open(2). */
#pragma once

#include "capture/plan.h"
#include "capture/scope.h"

/* Completes the attributes from the options, and adds the events that others cannot do without. */
struct error *sampling_complete(struct plan *plan, const struct capture_options *options,
				const struct scope *scope, struct notices *notices);

/*
 * Completes an event that perch adds for its own purposes. It has a period already, and its samples
 * get neither branches, addresses nor weights.
 */
struct error *sampling_complete_plainly(struct planned_event *event,
					const struct capture_options *options,
					const struct scope *scope);

/* Whether switch records must pause or be overwritten with the samples, unlike names and mappings.
 */
static inline bool sampling_keeps_switches_apart(const struct capture_options *options)
{
	return options->with_switches && (options->starts_paused || options->overwrites);
}

/* Adds the event that brings them in that case, and returns it. */
struct planned_event *sampling_add_switch_event(struct plan *plan,
						const struct capture_options *options,
						const struct scope *scope);

/*
 * Adds an event that is not inherited, and returns it. When the kernel switches between threads
 * whose events are all alike, it lets them trade their counters, and mixes up their counts. This
 * event makes the target's threads differ from those that they start.
 */
struct planned_event *sampling_add_anchor(struct plan *plan, const struct capture_options *options,
					  const struct scope *scope);

/*
 * Makes one event bring the names and mappings, and returns it. That is the first if it is fit for
 * the job, and otherwise a dummy that is added. No event may be removed afterwards.
 */
struct planned_event *sampling_choose_tracker(struct plan *plan,
					      const struct capture_options *options,
					      const struct scope *scope);

/* The sample_type bits that at least one event has. */
u64 sampling_types(const struct plan *plan);

/* Whether mappings of data are wanted, beside those of code. */
static inline bool sampling_maps_data(const struct plan *plan)
{
	return sampling_types(plan) & (SAMPLE_ADDR | SAMPLE_STACK_USER);
}
