/* The numeric columns of a diff. */
#pragma once

#include "view/text/diff_text.h"

/* What a cell is about. */
struct diff_cell {
	const struct comparison *comparison;
	const struct diff_style *style;
	u32 row;
	size_t side;
};

struct diff_column_kind {
	const char *heading;
	int width;						  /* at least */
	void (*format)(struct diff_cell cell, struct text *text); /* may add nothing */
	double (*heat)(struct diff_cell cell); /* a percentage to colour by, or NULL */
};

enum {
	MOST_COLUMNS_PER_SIDE = 6
};

/* Lists the columns that a side has, and returns how many. */
size_t diff_columns_of(const struct comparison *comparison, const struct diff_style *style,
		       size_t side, const struct diff_column_kind **kinds);
