/*
 * A comparison is one event's table on several sides, with the rows matched by name. A side is one
 * or more runs of a build, and its costs are their means. A comparison is plain data for views to
 * draw. Any number of threads may read a finished one.
 */
#pragma once

#include "analysis/diff/line_shifts.h"
#include "analysis/diff/pairing.h"

/* The runs of one build, which follow each other. The first side is the baseline. */
struct side {
	const char *name; /* printable */
	size_t first_run, run_count;
	struct line_shifts line_shifts; /* how its source lines have moved since the baseline */
};

enum computation {
	COMPUTE_DELTA,
	COMPUTE_DELTA_ABS,
	COMPUTE_RATIO,
	COMPUTE_WEIGHTED,
	COMPUTE_ABSOLUTE
};

struct comparison_options {
	enum computation computation;
	u64 weight_before, weight_after; /* for COMPUTE_WEIGHTED */
	u64 order;			 /* the side that rows are sorted by */
	double percent_limit;		 /* a row is shown if it reaches this on any side */
	/* The growth that fails a row, in percent of the baseline's total; negative for none. */
	double failing_percent;
	bool only_in_baseline, exact_names;
	bool groups_runs; /* there are two sides, each with any number of runs */
};

/* The first rows of every comparison are summaries. They have no names and are not in `shown`. */
enum {
	ROW_TOTAL,    /* the base of percentages */
	ROW_SELECTED, /* the samples that pass the filters */
	FIRST_NAMED_ROW
};

/* A key's value in a row, as ids of texts. */
struct row_name {
	u32 name;  /* the text by which rows are matched */
	u32 label; /* the text shown; with -v, from the first side that has the row */
};

struct comparison {
	const struct diff_run *runs; /* of any but the first, only the name may be left */
	const struct side *sides;
	size_t side_count, key_count;
	const struct event_set *event_set; /* of the first run */
	const struct comparison_options *options;

	id_vector run_counts; /* by side: how many of its runs have the event */
	u32 row_count;
	VECTOR(struct expense) expenses; /* by row, then side; periods with children, if asked */
	VECTOR(struct row_name) names;	 /* by row, then key */
	VECTOR(struct difference) differences; /* by row; empty if every side has a single run */
	u32 tested_rows;		       /* the named rows that the intervals allow for */
	struct interner texts;
	id_vector shown;    /* the rows from top to bottom */
	u64 shown_baseline; /* the baseline's total, less what only_in_baseline hides */
};

/*
 * The runs, sides and options must outlive the comparison. It shares the risk of taking noise for a
 * change with those of the other pairings.
 */
void comparison_init(struct comparison *comparison, const struct diff_run *runs,
		     const struct side *sides, size_t side_count, const struct pairings *pairings,
		     const struct pairing *pairing, const struct comparison_options *options);
void comparison_deinit(struct comparison *comparison);

static inline struct expense *comparison_expense(const struct comparison *comparison, u32 row,
						 size_t side)
{
	return &comparison->expenses.items[row * comparison->side_count + side];
}

static inline struct row_name *comparison_names(const struct comparison *comparison, u32 row)
{
	return &comparison->names.items[row * comparison->key_count];
}

static inline const char *comparison_text(const struct comparison *comparison, u32 id)
{
	return interner_value(&comparison->texts, id);
}

static inline bool comparison_is_of_time(const struct comparison *comparison)
{
	return event_counts_nanoseconds(run_event(comparison->runs, comparison->event_set));
}

static inline bool comparison_has_event(const struct comparison *comparison, size_t side)
{
	return comparison->run_counts.items[side] > 0;
}

/* Whether its noise includes that between runs. It then has two sides. */
static inline bool comparison_has_several_runs(const struct comparison *comparison)
{
	return comparison->differences.count > 0;
}

struct estimate comparison_estimate(const struct comparison *comparison, u32 row, size_t side);

/* Returns a row's period, as the mean of the side's runs. */
double comparison_cost(const struct comparison *comparison, u32 row, size_t side);

/* The same as a whole number, which for a single run is exact at any size. */
u64 comparison_period(const struct comparison *comparison, u32 row, size_t side);

/* Returns a row's period in percent of the side's total. */
double comparison_share(const struct comparison *comparison, u32 row, size_t side);

/*
 * Returns the Baseline column. As in perf, its total excludes the rows that only_in_baseline hides.
 */
double comparison_baseline_share(const struct comparison *comparison, u32 row);

/* The functions below compare a side with the baseline. */
struct difference comparison_difference(const struct comparison *comparison, u32 row, size_t side);
double comparison_delta(const struct comparison *comparison, u32 row, size_t side);
double comparison_weighted(const struct comparison *comparison, u32 row, size_t side);

/* These are NAN if the baseline has no period. */
double comparison_ratio(const struct comparison *comparison, u32 row, size_t side);
double comparison_growth_percent(const struct comparison *comparison, u32 row, size_t side);

/* Whether the row has grown by more than noise, and by more than `failing_percent`. */
bool comparison_fails(const struct comparison *comparison, u32 row, size_t side);

/*
 * Returns the failing named row that has grown most, whether it is shown or not. If there is none,
 * returns ROW_SELECTED if that fails, or else NO_ID.
 */
u32 comparison_worst_failure(const struct comparison *comparison, size_t side);

/* The same among the rows that would fail if their growth were not within the noise. */
u32 comparison_worst_suspect(const struct comparison *comparison, size_t side);

/* The steps of comparison_init(). The first adds each run, with an expense for each row so far. */
void comparison_match(struct comparison *comparison, const struct pairings *pairings,
		      const struct pairing *pairing);
void comparison_add_run(struct comparison *comparison, size_t side, const struct expense *by_row);
void comparison_find_noise(struct comparison *comparison, size_t table_count);
void comparison_sort(struct comparison *comparison);
