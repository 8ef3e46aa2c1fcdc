/*
 * The names that a CPU's vendor gives its events, such as "inst_retired.any". They come from
 * libpfm4, which has a table for each model of PMU. The library is large, so it is loaded only when
 * a name is asked for. Its state is global: only one thread may use this module.
 */
#pragma once

#include "capture/pmu.h"

struct vendor_event {
	const char *name, *description; /* only in a list */
	const struct pmu *pmu;		/* NULL for a core PMU that sysfs does not have */
	struct attr attr;		/* a generic or raw event is not yet bound to its PMU */
};

typedef VECTOR(struct vendor_event) vendor_event_vector;

/* Adds the event of that name for each PMU that has one, in the order of the PMUs. */
void vendor_events_find(struct pmus *pmus, const char *name, vendor_event_vector *found);

/*
 * Adds all the events, with their strings in `arena`. Of the numbered copies of an uncore PMU, only
 * the first is listed. Fails if the library is missing.
 */
struct error *vendor_events_list(struct pmus *pmus, struct arena *arena,
				 vendor_event_vector *events);

void vendor_library_close(struct vendor_library *library);
