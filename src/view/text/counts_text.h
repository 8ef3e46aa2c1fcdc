/* The output of `perch stat`, in perf's three forms: a table, separated fields, and JSON. */
#pragma once

#include "counting/counting.h"

struct counts_style {
	const char *separator; /* for fields; NULL for the other forms */
	bool as_json;
	bool groups_digits; /* in the table, as the user's locale does */
	bool shows_spread;  /* of several runs */
	bool lists_runs;
	bool labels_summary; /* the fields of the totals after intervals begin with "summary" */
};

/* The headings above a table of intervals. The other forms have none. */
void counts_print_headings(const struct sheet *sheet, const struct counts_style *style,
			   struct text *text);

/* `time` is the end of the interval, in nanoseconds. */
void counts_print_interval(const struct sheet *sheet, u64 time, const struct counts_style *style,
			   struct text *text);

/* The counts of all the runs. A table has a title above them, and the times below. */
void counts_print(const struct counting *counting, const struct counts_style *style,
		  struct text *text);
