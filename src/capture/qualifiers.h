/* The options that apply to the events named before them: --filter, --exclude-perf and -G. */
#pragma once

#include "capture/plan.h"

/* Set the first three members, and leave the others zero. */
struct qualifying {
	struct plan *plan;
	const struct capture_options *options;
	const char *cgroupfs;

	size_t filtered; /* how many of the plan's events came from earlier lists */
	u32 next_word;	 /* that no -G has reached */
};

/*
 * Applies the options that came after this many lists of events. Call it after parsing each list,
 * and finally with 0, for the options that came before any list.
 */
struct error *qualifiers_apply(struct qualifying *qualifying, size_t lists);
