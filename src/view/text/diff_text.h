/* A comparison as `perch diff` prints it. */
#pragma once

#include "analysis/diff/comparison.h"
#include "view/format/table_layout.h"

struct diff_style {
	const struct table_style *table;
	bool shows_periods, shows_formula;
};

void diff_print(const struct comparison *comparison, const struct diff_style *style,
		struct text *text);

/* Such as "12.25 ms" for a clock, in one unit for the whole comparison. */
void diff_format_period(const struct comparison *comparison, double period, struct text *text);

/* Writes a range of periods, as in "1.50 to 2.25 ms". */
void diff_format_interval(const struct comparison *comparison, double low, double high,
			  struct text *text);
