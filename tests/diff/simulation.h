/*
 * Simulated runs of a program, judged by the code behind `perch diff --fail-above 0`. The tests
 * take a few trials, and bench/diff_noise.c takes many.
 */
#pragma once

#include "base/types.h"

/* Sizes of noise are relative to the cost. */
struct conditions {
	const char *name;
	double jitter[2];  /* the deviation of whole runs, before and after; it is log-normal */
	double row_jitter; /* the same for each row on its own */
	double spike_chance, spike_size; /* of a slowdown of a whole run, which is exponential */
	bool has_fickle_rows;		 /* every tenth row occurs in only some of the runs */
};

extern const struct conditions simulated_conditions[]; /* ends with a NULL name */

struct experiment {
	const struct conditions *conditions;
	unsigned runs[2];      /* before and after */
	double growth;	       /* of the costliest row, which has about a fifth of the samples */
	double overall_growth; /* of all rows */
};

/* Returns the percentage of trials that fail the gate. Equal arguments give equal results. */
double simulate_gate(struct experiment experiment, unsigned trials);
