/*
 * The answer to a query for one event set: rows, their sums and their order. It is plain data for
 * views to draw. Any number of threads may read a finished table.
 */
#pragma once

#include "analysis/table/paths.h"

/* A bundle of paths whose frames from `start` on go into a row's call graph. */
struct occurrence {
	u32 first, end, start;
};

/* Identifies a row by the keys' values down to its level: one id for context keys, one for code. */
struct row_key {
	u32 level, of_context, of_code;
};

struct row {
	struct row_key key;
	struct path_origin origin;
	u32 context_values, code_values;	/* the full tuples of one of the row's samples */
	u32 parent;				/* the parent row in a hierarchy, or NO_ID */
	u32 first_occurrence, occurrence_count; /* none if its call graph would be empty */
	/* The length of the longest stack in its call graph. */
	u16 depth;
	bool lacks_children; /* the percent limit has hidden all the rows below it */
};

struct table {
	const struct profile *profile;
	const struct query *query;
	const struct event_set *event_set;
	struct paths paths;

	VECTOR(struct row) rows;
	VECTOR(u64) sums;		       /* by row, then series, then sum */
	VECTOR(struct totals) totals;	       /* by series */
	struct totals grand_total;	       /* summed over all events of the event set */
	VECTOR(struct occurrence) occurrences; /* grouped by row */
	id_vector shown;		       /* the rows from top to bottom */
	id_vector columns;	/* the fields that apply to this table, from left to right */
	VECTOR(int) key_widths; /* by key: the widest value of any row, shown or not */
};

/* The query, the event set and the source's profile must outlive the table. */
void table_init(struct table *table, const struct table_source *source, const struct query *query,
		const struct event_set *event_set);
void table_deinit(struct table *table);

static inline u64 *table_sums(const struct table *table, u32 row, size_t series)
{
	return &table->sums.items[(row * table->event_set->series.count + series) *
				  table->query->sums];
}

/* Returns a row's period, which includes its children if the query shows Children. */
static inline u64 table_row_period(const struct table *table, u32 row, size_t series)
{
	return table_sums(table, row,
			  series)[table->query->options.children ? SUM_CHILDREN : SUM_PERIOD];
}

/* The period below which a branch of a call graph is left out, except in a fractal graph. */
u64 table_least_branch(const struct table *table);

/* Prefetches the data that is needed to show these rows, so that the cache misses overlap. */
void table_warm_rows(const struct table *table, const u32 *rows, size_t count);

/* The number in a metric's cell: a percentage or an average. For a count, use table_sums(). */
double table_value(const struct table *table, u32 row, const struct field *field, size_t series);

const struct dimension_value *table_key_value(const struct table *table, u32 row,
					      const struct field *field);

/* Returns the text of a key's cell, which may point into `scratch`. */
struct label table_label(const struct table *table, u32 row, const struct field *field,
			 struct text *scratch);

/* Whether two rows show one and the same label for a key. */
bool table_labels_are_shared(const struct table *table, u32 a, u32 b, const struct field *field);

/* The steps of table_init(). */
void table_add_up(struct table *table);
void table_sort(struct table *table);
