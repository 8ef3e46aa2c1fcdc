/*
 * How far two costs may differ by chance. Samples are assumed to fall at random, so the variance of
 * a sum of periods is the sum of their squares. Several runs also show how much a cost varies from
 * one run to the next. docs/diff.md explains the rules, and view/web/page/noise.js repeats them.
 */
#pragma once

#include "analysis/query/keys/key.h"

enum {
	CONFIDENCE_PERCENT = 99 /* that all the intervals of a diff of several runs hold at once */
};

/* The cost of one row, added up over one or more runs. */
struct expense {
	u64 samples, period;
	double squares;	    /* the sum of the squares of the samples' periods */
	double run_squares; /* the sum of the squares of the runs' periods */
	bool is_present;
};

/* What the runs of one side say about the cost of a row. */
struct estimate {
	double runs, mean;
	double variance; /* between the runs; 0 if there is only one */
	double grain;	 /* how much one sample adds to the mean */
};

struct difference {
	double growth;	  /* in period; negative for a saving */
	double noise;	  /* how much of the growth or saving chance can explain */
	double low, high; /* the interval of the growth; the end towards zero is `noise` away */
};

static inline void expense_add(struct expense *sum, const struct expense *more)
{
	sum->samples += more->samples;
	sum->period += more->period;
	sum->squares += more->squares;
	sum->run_squares += more->run_squares;
	sum->is_present |= more->is_present;
}

/* Returns the grain: the mean sample period, weighted by period. Without any, returns `usual`. */
static inline double expense_grain(const struct expense *expense, double usual)
{
	return expense->period ? expense->squares / (double)expense->period : usual;
}

/* `usual_grain` is that of the runs as a whole. No runs give an estimate of zero. */
struct estimate estimate_of(const struct expense *expense, size_t runs, double usual_grain);

/* Compares two single runs, of whose noise only the part from sampling can be known. */
struct difference difference_of_samples(struct estimate before, struct estimate after);

/*
 * Compares the means, with a confidence interval that is wrong with a probability of `risk`. At
 * least one side must have several runs.
 */
struct difference difference_of_runs(struct estimate before, struct estimate after, double risk);

static inline bool difference_is_noise(struct difference change)
{
	return change.growth <= change.noise && -change.growth <= change.noise;
}

/* Whether the samples of one event may have different periods. */
bool events_vary_in_period(const struct events *events);

/*
 * A table keeps no sums of squares, so this key splits its rows by the approximate size of their
 * samples' periods. A row's sum of squares is then its period times the key's value, with or
 * without children.
 */
extern const struct key period_size_key;
