/* What to count, and how to add it up. */
#pragma once

#include "capture/capture.h"
#include "capture/event_calls.h"

/* What each row of counts is about. Those from BY_CPU on need whole CPUs as their target. */
enum aggregation {
	BY_TARGET,
	BY_THREAD,
	BY_CPU,
	BY_CORE,
	BY_CLUSTER,
	BY_DIE,
	BY_SOCKET,
	BY_NODE
};

struct count_options {
	/* Only what chooses events and their target is used. `sysfs` and `calls` must be set. */
	struct capture_options capture;

	string_vector metric_lists; /* as for -M; with no events either, the defaults are counted */
	unsigned detail;	    /* the number of -d */
	bool counts_nothing;
	const char *core_type; /* such as "atom" or a PMU's name; NULL for all */

	enum aggregation aggregation;
	bool scales, merges_hybrid;

	u64 delay, interval, timeout; /* in milliseconds; 0 for none */
	u64 most_intervals;	      /* 0 for no limit */
};
