#include "view/text/diff_cells.h"

#include <math.h>

static const struct expense *expense_of(struct diff_cell cell, size_t side)
{
	return comparison_expense(cell.comparison, cell.row, side);
}

static u64 period_of(struct diff_cell cell, size_t side)
{
	return comparison_period(cell.comparison, cell.row, side);
}

static u64 total_of(const struct comparison *comparison, size_t side)
{
	return comparison_period(comparison, ROW_TOTAL, side);
}

struct time_unit {
	double least_total, size;
	const char *suffix;
};

/* Milliseconds go far, as a sample is seldom more than a few of them. */
static const struct time_unit *unit_of_time(const struct comparison *comparison)
{
	static const struct time_unit units[] = {
		{ 1e12, 1e9, " s" }, { 1e6, 1e6, " ms" }, { 1e3, 1e3, " us" }, { 0, 1, " ns" }
	};
	const struct time_unit *unit = units;
	u64 largest = 0;

	for (size_t side = 0; side < comparison->side_count; side++)
		largest = MAX(largest, total_of(comparison, side));
	while ((double)largest < unit->least_total)
		unit++;
	return unit;
}

static void format_amount(const struct comparison *comparison, double period, struct text *text)
{
	if (comparison_is_of_time(comparison))
		text_format(text, "%.2f", period / unit_of_time(comparison)->size);
	else
		text_format(text, "%.*f", comparison_has_several_runs(comparison), period);
}

void diff_format_period(const struct comparison *comparison, double period, struct text *text)
{
	format_amount(comparison, period, text);
	if (comparison_is_of_time(comparison))
		text_add(text, unit_of_time(comparison)->suffix);
}

void diff_format_interval(const struct comparison *comparison, double low, double high,
			  struct text *text)
{
	format_amount(comparison, low, text);
	text_add(text, " to ");
	diff_format_period(comparison, high, text);
}

static double baseline_heat(struct diff_cell cell)
{
	return comparison_baseline_share(cell.comparison, cell.row);
}

static void format_baseline(struct diff_cell cell, struct text *text)
{
	if (!expense_of(cell, 0)->is_present)
		return;
	text_hundredths(text, baseline_heat(cell), 0);
	text_add(text, cell.style->table->separator ? "" : "%");
}

static void format_period(struct diff_cell cell, struct text *text)
{
	if (!cell.side || expense_of(cell, cell.side)->is_present)
		text_unsigned(text, period_of(cell, cell.side), 0);
}

static double delta_heat(struct diff_cell cell)
{
	return fabs(comparison_delta(cell.comparison, cell.row, cell.side));
}

static void format_delta(struct diff_cell cell, struct text *text)
{
	if (expense_of(cell, cell.side)->is_present)
		text_format(text, "%+.2f%%",
			    comparison_delta(cell.comparison, cell.row, cell.side));
}

static void format_of_both(struct diff_cell cell, double value, int decimals, struct text *text)
{
	if (!expense_of(cell, cell.side)->is_present)
		return;
	if (expense_of(cell, 0)->period)
		text_format(text, "%.*f", decimals, value);
	else
		text_add(text, "N/A");
}

static void format_ratio(struct diff_cell cell, struct text *text)
{
	format_of_both(cell, comparison_ratio(cell.comparison, cell.row, cell.side), 6, text);
}

static void format_weighted(struct diff_cell cell, struct text *text)
{
	format_of_both(cell, comparison_weighted(cell.comparison, cell.row, cell.side), 0, text);
}

static void format_formula(struct diff_cell cell, struct text *text)
{
	const struct comparison_options *options = cell.comparison->options;
	u64 before = period_of(cell, 0), after = period_of(cell, cell.side);

	if (!expense_of(cell, cell.side)->is_present && options->computation != COMPUTE_ABSOLUTE)
		return;
	if (options->computation == COMPUTE_ABSOLUTE)
		text_format(text, "%" PRIu64 " - %" PRIu64, before, after);
	else if (options->computation == COMPUTE_RATIO)
		text_format(text, "%" PRIu64 " / %" PRIu64, after, before);
	else if (options->computation == COMPUTE_WEIGHTED)
		text_format(text, "(%" PRIu64 " * %" PRIu64 ") - (%" PRIu64 " * %" PRIu64 ")",
			    after, options->weight_after, before, options->weight_before);
	else
		text_format(text,
			    "(%" PRIu64 " * 100 / %" PRIu64 ") - (%" PRIu64 " * 100 / %" PRIu64 ")",
			    after, total_of(cell.comparison, cell.side), before,
			    total_of(cell.comparison, 0));
}

static void format_cost(struct diff_cell cell, struct text *text)
{
	diff_format_period(cell.comparison, comparison_cost(cell.comparison, cell.row, cell.side),
			   text);
}

static void format_saved(struct diff_cell cell, struct text *text)
{
	diff_format_period(cell.comparison,
			   comparison_cost(cell.comparison, cell.row, 0) -
				   comparison_cost(cell.comparison, cell.row, cell.side),
			   text);
}

static void format_interval(struct diff_cell cell, struct text *text)
{
	struct difference change = comparison_difference(cell.comparison, cell.row, cell.side);

	/* Subtracting from zero avoids a negative zero. */
	diff_format_interval(cell.comparison, 0 - change.high, 0 - change.low, text);
}

static double change_heat(struct diff_cell cell)
{
	struct difference change = comparison_difference(cell.comparison, cell.row, cell.side);

	return difference_is_noise(change)
		       ? 0
		       : 100 * fabs(change.growth) / (double)MAX(total_of(cell.comparison, 0), 1);
}

static void format_change(struct diff_cell cell, struct text *text)
{
	if (difference_is_noise(comparison_difference(cell.comparison, cell.row, cell.side)))
		text_add(text, "noise");
	else if (!expense_of(cell, 0)->period)
		text_add(text, "new");
	else if (!expense_of(cell, cell.side)->period)
		text_add(text, "gone");
	else
		text_format(text, "%+.2f%%",
			    comparison_growth_percent(cell.comparison, cell.row, cell.side));
}

static const struct diff_column_kind baseline = { "Baseline", 8, format_baseline, baseline_heat },
				     base_period = { "Base period", 14, format_period },
				     period = { "Period", 14, format_period },
				     formula = { "Formula", 70, format_formula },
				     before = { "Before", 0, format_cost },
				     after = { "After", 0, format_cost },
				     saved = { "Saved", 0, format_saved },
				     interval = { "99% CI", 0, format_interval };

static const struct diff_column_kind computed[] = {
	[COMPUTE_DELTA] = { "Delta", 7, format_delta, delta_heat },
	[COMPUTE_DELTA_ABS] = { "Delta Abs", 7, format_delta, delta_heat },
	[COMPUTE_RATIO] = { "Ratio", 14, format_ratio },
	[COMPUTE_WEIGHTED] = { "Weighted diff", 14, format_weighted },
	[COMPUTE_ABSOLUTE] = { "Change", 0, format_change, change_heat },
};

size_t diff_columns_of(const struct comparison *comparison, const struct diff_style *style,
		       size_t side, const struct diff_column_kind **kinds)
{
	enum computation computation = comparison->options->computation;
	bool is_absolute = computation == COMPUTE_ABSOLUTE;
	size_t count = 0;

	if (side && is_absolute) {
		kinds[count++] = &after;
		kinds[count++] = &saved;
		if (comparison_has_several_runs(comparison))
			kinds[count++] = &interval;
	}
	kinds[count++] = side ? &computed[computation] : is_absolute ? &before : &baseline;
	if (side && style->shows_formula)
		kinds[count++] = &formula;
	if (style->shows_periods)
		kinds[count++] = side ? &period : &base_period;
	return count;
}
