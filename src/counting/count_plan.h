/* The events that are to be counted: those that the user named, and those that metrics need. */
#pragma once

#include "capture/plan.h"
#include "capture/scope.h"
#include "counting/metrics.h"
#include "counting/options.h"

enum event_fate {
	FATE_COUNTED,
	FATE_UNSUPPORTED, /* its row says so */
	FATE_OMITTED	  /* it has no row */
};

/* What holds for all the events that one name or pattern stands for. */
struct counted_word {
	const char *input; /* the event's name in the table of metrics; NULL if the user named it */
	bool is_optional;  /* nobody asked for it by name, so it is omitted if it is unsupported */
	bool was_refused;  /* the kernel refused at least one of its events */
};

struct count_plan {
	struct plan plan;
	metric_vector metrics;
	VECTOR(struct counted_word) words; /* by planned_event.word */
	VECTOR(enum event_fate) fates;	   /* by event */
	VECTOR(int) held_fds;
	const struct count_options *options;
	bool needs_whole_cpus; /* all the events are of PMUs that cannot follow a thread */
};

/* The options must outlive the plan. Call count_plan_deinit() even after a failure. */
struct error *count_plan_init(struct count_plan *plan, const struct count_options *options,
			      bool is_for_cpus);
void count_plan_deinit(struct count_plan *plan);

/*
 * Tries each event, leaves in its attribute what the kernel accepts, and settles its fate. Fails if
 * the kernel forbids an event, or supports none.
 */
struct error *count_plan_fit(struct count_plan *plan, const struct scope *scope,
			     struct notices *notices);
