/* Chooses what `perch mem record` and `perch c2c record` sample on the machine at hand. */
#pragma once

#include "capture/capture.h"

enum memory_operations {
	MEMORY_LOADS = 1,
	MEMORY_STORES = 2
};

struct memory_request {
	unsigned operations; /* 0 for all */
	u64 least_latency;   /* of a sampled load, in cycles */
	bool has_least_latency;
	bool for_sharing; /* the samples need their CPUs and physical addresses */
};

/*
 * Replaces perf's names of memory events in the options, such as "ldlat-loads", by the machine's
 * events, which are also the default. Without memory-sampling hardware, that is a timer whose
 * samples have the user registers, and a notice says so. The new names are in the arena.
 */
struct error *memory_events_choose(struct capture_options *options,
				   const struct memory_request *request, struct arena *arena,
				   struct notices *notices);

/* Adds a line for each of perf's names that the machine has an event for. */
void memory_events_list(const struct capture_options *options, struct text *text);
