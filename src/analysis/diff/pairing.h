/* Which event set of each run goes with each event set of the baseline. */
#pragma once

#include "analysis/diff/run_table.h"

/* Both arrays are by run. */
struct pairing {
	const struct event_set *
		*event_sets; /* NULL if the run lacks the event, or has been closed */
	struct run_table *tables;
};

/* A zeroed struct may be passed to pairings_deinit(). */
struct pairings {
	VECTOR(struct pairing) all;
	size_t run_count;
	struct interner texts; /* of the tables */
};

/* Makes a pairing for each event set of the first run. Event sets must have one series each. */
void pairings_init(struct pairings *pairings, const struct diff_run *runs, size_t run_count);
void pairings_deinit(struct pairings *pairings);

/* Finds the event sets of one run, which may be the first, and builds their tables. */
void pairings_add_run(struct pairings *pairings, const struct diff_run *runs, size_t run,
		      struct notices *notices);

/* Call it before a run's workspace is closed. Its tables stay. */
void pairings_forget_run(struct pairings *pairings, size_t run);

/* Once all runs are added, removes the events of which none has samples. */
void pairings_drop_empty(struct pairings *pairings);
