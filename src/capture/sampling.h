/* How often the events take samples, and what goes into each. See perf_event_open(2). */
#pragma once

#include "capture/plan.h"
#include "capture/scope.h"

/* Completes the attributes, and may add an event that brings the names and mappings. */
struct error *sampling_complete(struct plan *plan, const struct capture_options *options,
				const struct scope *scope, struct notices *notices);

/* Whether mappings of data are wanted, beside those of code. */
static inline bool sampling_maps_data(const struct capture_options *options)
{
	return options->with_addresses || options->stacks == STACKS_BY_DWARF;
}
