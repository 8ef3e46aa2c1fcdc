/* Chooses the rows of a comparison to show, and puts them in order. */
#include <float.h>
#include <math.h>

#include "analysis/diff/comparison.h"

struct candidate {
	u32 row;
	double rank; /* highest first */
};

/* Rows without a value to sort by come last: first the new ones, then those that disappeared. */
static double rank_of(const struct comparison *comparison, u32 row)
{
	const double unmatched = -DBL_MAX, missing = -INFINITY;
	size_t side = comparison->options->order;
	enum computation computation = comparison->options->computation;
	const struct expense *before = comparison_expense(comparison, row, 0);

	if (!side)
		return (double)before->period;
	if (computation == COMPUTE_ABSOLUTE)
		return fabs(comparison_difference(comparison, row, side).growth);
	if (!comparison_expense(comparison, row, side)->is_present)
		return missing;
	if (computation == COMPUTE_DELTA)
		return comparison_delta(comparison, row, side);
	if (computation == COMPUTE_DELTA_ABS)
		return fabs(comparison_delta(comparison, row, side));
	if (!before->period)
		return unmatched;
	return computation == COMPUTE_RATIO ? comparison_ratio(comparison, row, side)
					    : comparison_weighted(comparison, row, side);
}

static int compare_candidates(const void *left, const void *right, void *data)
{
	const struct comparison *comparison = data;
	const struct candidate *a = left, *b = right;
	int order = COMPARE(b->rank, a->rank);

	for (size_t side = 0; !order && side < comparison->side_count; side++)
		order = COMPARE(comparison_expense(comparison, b->row, side)->period,
				comparison_expense(comparison, a->row, side)->period);
	/* Rows were numbered in table order, in which equal periods are sorted by their keys. */
	return order ? order : COMPARE(a->row, b->row);
}

static size_t sides_with(const struct comparison *comparison, u32 row)
{
	size_t count = 0;

	for (size_t side = 0; side < comparison->side_count; side++)
		count += comparison_expense(comparison, row, side)->is_present;
	return count;
}

static bool reaches_limit(const struct comparison *comparison, u32 row)
{
	for (size_t side = 0; side < comparison->side_count; side++) {
		if (comparison_expense(comparison, row, side)->is_present &&
		    percent_reaches(comparison_share(comparison, row, side),
				    comparison->options->percent_limit))
			return true;
	}
	return false;
}

void comparison_sort(struct comparison *comparison)
{
	bool periods_overlap = comparison->runs->query.options.children;
	VECTOR(struct candidate) candidates = { 0 };

	comparison->shown_baseline = comparison_expense(comparison, ROW_TOTAL, 0)->period;
	for (u32 row = FIRST_NAMED_ROW; row < comparison->row_count; row++) {
		const struct expense *before = comparison_expense(comparison, row, 0);

		if (comparison->options->only_in_baseline &&
		    (!before->is_present || sides_with(comparison, row) == 1))
			comparison->shown_baseline -= periods_overlap ? 0 : before->period;
		else if (reaches_limit(comparison, row))
			vector_push(&candidates, { row, rank_of(comparison, row) });
	}
	vector_sort(&candidates, compare_candidates, comparison);
	vector_each (candidate, &candidates)
		vector_push(&comparison->shown, candidate->row);
	vector_deinit(&candidates);
}
