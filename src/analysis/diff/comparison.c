#include "analysis/diff/comparison.h"

#include <math.h>

static u64 period_of(const struct comparison *comparison, u32 row, size_t side)
{
	return comparison_expense(comparison, row, side)->period;
}

double comparison_share(const struct comparison *comparison, u32 row, size_t side)
{
	return percent_of(period_of(comparison, row, side), period_of(comparison, ROW_TOTAL, side));
}

double comparison_baseline_share(const struct comparison *comparison, u32 row)
{
	return percent_of(period_of(comparison, row, 0), comparison->shown_baseline);
}

struct estimate comparison_estimate(const struct comparison *comparison, u32 row, size_t side)
{
	return estimate_of(comparison_expense(comparison, row, side),
			   comparison->run_counts.items[side],
			   expense_grain(comparison_expense(comparison, ROW_TOTAL, side), 0));
}

double comparison_cost(const struct comparison *comparison, u32 row, size_t side)
{
	return (double)period_of(comparison, row, side) /
	       MAX(comparison->run_counts.items[side], 1);
}

u64 comparison_period(const struct comparison *comparison, u32 row, size_t side)
{
	u64 runs = MAX(comparison->run_counts.items[side], 1);

	return (period_of(comparison, row, side) + runs / 2) / runs;
}

struct difference comparison_difference(const struct comparison *comparison, u32 row, size_t side)
{
	if (comparison_has_several_runs(comparison))
		return comparison->differences.items[row];
	return difference_of_samples(comparison_estimate(comparison, row, 0),
				     comparison_estimate(comparison, row, side));
}

double comparison_delta(const struct comparison *comparison, u32 row, size_t side)
{
	return comparison_share(comparison, row, side) - comparison_share(comparison, row, 0);
}

double comparison_weighted(const struct comparison *comparison, u32 row, size_t side)
{
	return comparison_cost(comparison, row, side) * (double)comparison->options->weight_after -
	       comparison_cost(comparison, row, 0) * (double)comparison->options->weight_before;
}

double comparison_ratio(const struct comparison *comparison, u32 row, size_t side)
{
	double before = comparison_cost(comparison, row, 0);

	return before > 0 ? comparison_cost(comparison, row, side) / before : NAN;
}

double comparison_growth_percent(const struct comparison *comparison, u32 row, size_t side)
{
	return 100 * (comparison_ratio(comparison, row, side) - 1);
}

typedef bool row_test(const struct comparison *comparison, u32 row, size_t side);

static bool exceeds_limit(const struct comparison *comparison, u32 row, size_t side)
{
	double percent = comparison->options->failing_percent;

	return percent >= 0 && 100 * comparison_difference(comparison, row, side).growth >
				       percent * comparison_cost(comparison, ROW_TOTAL, 0);
}

bool comparison_fails(const struct comparison *comparison, u32 row, size_t side)
{
	return exceeds_limit(comparison, row, side) &&
	       !difference_is_noise(comparison_difference(comparison, row, side));
}

static u32 find_worst(const struct comparison *comparison, size_t side, row_test *is_bad)
{
	u32 worst = is_bad(comparison, ROW_SELECTED, side) ? ROW_SELECTED : NO_ID;
	double most = 0;

	for (u32 row = FIRST_NAMED_ROW; row < comparison->row_count; row++) {
		double growth = comparison_difference(comparison, row, side).growth;

		if (growth > most && is_bad(comparison, row, side)) {
			most = growth;
			worst = row;
		}
	}
	return worst;
}

u32 comparison_worst_failure(const struct comparison *comparison, size_t side)
{
	return find_worst(comparison, side, comparison_fails);
}

u32 comparison_worst_suspect(const struct comparison *comparison, size_t side)
{
	return find_worst(comparison, side, exceeds_limit);
}

void comparison_add_run(struct comparison *comparison, size_t side, const struct expense *by_row)
{
	comparison->run_counts.items[side]++;
	for (u32 row = 0; row < comparison->row_count; row++) {
		struct expense expense = by_row[row];

		expense.run_squares = (double)expense.period * (double)expense.period;
		expense_add(comparison_expense(comparison, row, side), &expense);
	}
}

static double cost_on_both_sides(const struct comparison *comparison, u32 row)
{
	return comparison_cost(comparison, row, 0) + comparison_cost(comparison, row, 1);
}

/*
 * The risks of all the intervals add up to the allowed one, which holds however the rows depend on
 * each other (Bonferroni). A third goes to the sum of the rows, a third to the rows in equal parts,
 * and a third to the rows by their cost, so that many tiny rows cannot hide a change in a large
 * one.
 */
void comparison_find_noise(struct comparison *comparison, size_t table_count)
{
	const u32 *runs = comparison->run_counts.items;
	double third = (1 - CONFIDENCE_PERCENT / 100.0) / (double)table_count / 3, all_costs = 0;

	if (!runs[1] || runs[0] + runs[1] == 2)
		return;
	for (u32 row = FIRST_NAMED_ROW; row < comparison->row_count; row++) {
		all_costs += cost_on_both_sides(comparison, row);
		comparison->tested_rows += cost_on_both_sides(comparison, row) > 0;
	}
	for (u32 row = 0; row < comparison->row_count; row++) {
		double cost = cost_on_both_sides(comparison, row), risk = third;

		if (row >= FIRST_NAMED_ROW && cost > 0)
			risk *= 1.0 / comparison->tested_rows + cost / all_costs;
		vector_push(&comparison->differences,
			    difference_of_runs(comparison_estimate(comparison, row, 0),
					       comparison_estimate(comparison, row, 1), risk));
	}
}

void comparison_init(struct comparison *comparison, const struct diff_run *runs,
		     const struct side *sides, size_t side_count, const struct pairings *pairings,
		     const struct pairing *pairing, const struct comparison_options *options)
{
	*comparison = (struct comparison){
		runs, sides, side_count, runs->keys.count, pairing->event_sets[0], options
	};
	vector_extend(&comparison->run_counts, side_count);
	comparison_match(comparison, pairings, pairing);
	comparison_find_noise(comparison, pairings->all.count);
	comparison_sort(comparison);
}

void comparison_deinit(struct comparison *comparison)
{
	vector_deinit(&comparison->expenses);
	vector_deinit(&comparison->run_counts);
	vector_deinit(&comparison->names);
	vector_deinit(&comparison->differences);
	vector_deinit(&comparison->shown);
	interner_deinit(&comparison->texts);
}
