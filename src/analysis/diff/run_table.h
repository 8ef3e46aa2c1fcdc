/*
 * All that a comparison needs of one event set of one run. It outlasts the run's workspace, so that
 * only a few of many recordings are in memory at a time.
 */
#pragma once

#include "analysis/diff/noise.h"
#include "analysis/diff/run.h"

struct run_row {
	/* Ids of texts that have a string for each key, one after the other. */
	u32 names;  /* with the baseline's names of binaries and threads, but the run's own lines */
	u32 labels; /* as -v shows them, or NO_ID without it */
	struct expense expense;
};

/* A zeroed struct stands for a run that lacks the event. */
struct run_table {
	bool has_event, has_samples;
	struct expense total, selected;
	VECTOR(struct run_row) rows; /* in an order that does not depend on the workers */
};

/* All the runs of a diff share `texts`. */
void run_table_init(struct run_table *table, const struct diff_run *run,
		    const struct event_set *event_set, struct interner *texts);
void run_table_deinit(struct run_table *table);
