/*
 * Chooses the rows to show and puts them in order. The sort is a stable one, run once for each
 * criterion from the least important to the most.
 */
#include "analysis/table/table.h"

#include "base/sort.h"

struct candidate {
	u64 criterion;
	u32 row;
};

typedef VECTOR(struct candidate) candidate_vector;

/* `value` is an expression over `row`, the id of a row. */
#define SORT_BY(candidates, value)                                                                 \
	do {                                                                                       \
		vector_each (candidate, candidates) {                                              \
			u32 row = candidate->row;                                                  \
			candidate->criterion = (value);                                            \
		}                                                                                  \
		vector_sort_by(candidates, criterion);                                             \
	} while (0)

/* perf compares in single precision, which decides the rows that lie just on the limit. */
static bool reaches_limit(const struct table *table, u32 row)
{
	size_t lead = table->section->lead;

	return (float)percent_of(table_row_period(table, row, lead),
				 table->totals.items[lead].period) >=
	       (float)table->query->options.percent_limit;
}

/* Lowest for the largest. */
static u64 metric_rank(const struct table *table, u32 row, const struct field *field, size_t series)
{
	double average =
		field->metric->style == METRIC_AVERAGE ? table_value(table, row, field, series) : 0;
	u64 bits = table_sums(table, row, series)[field->index];

	if (field->metric->style == METRIC_AVERAGE)
		memcpy(&bits, &average, sizeof(bits)); /* positive doubles sort as their bits do */
	return ~bits;
}

static void sort_by_metric(const struct table *table, candidate_vector *candidates,
			   const struct field *field)
{
	const struct graph_options *graph = &table->query->options.graph;
	const struct row *rows = table->rows.items;
	size_t lead = table->section->lead;

	/* Of two functions that are always on the stack together, the one that a graph starts from.
	 */
	if (field->index == SUM_CHILDREN && graph->style != GRAPH_NONE)
		SORT_BY(candidates,
			graph->order == ORDER_CALLER ? ~rows[row].depth : rows[row].depth);
	for (size_t series = table->section->series.count; series-- > 0;) {
		if (series != lead)
			SORT_BY(candidates, metric_rank(table, row, field, series));
	}
	SORT_BY(candidates, metric_rank(table, row, field, lead));
}

static void sort_rows(const struct table *table, candidate_vector *candidates)
{
	const struct query *query = table->query;
	const struct row *rows = table->rows.items;
	const struct site *sites = table->profile->sites;

	/* Rows can look the same, as static functions do. Their ids must not decide. */
	SORT_BY(candidates, hash_mix(rows[row].origin.first,
				     sites[rows[row].origin.location].location.offset) >>
				    40);
	for (size_t i = query->order.count; i-- > 0;) {
		const struct field *field = &query->fields.items[query->order.items[i]];

		if (field->metric)
			sort_by_metric(table, candidates, field);
		else
			SORT_BY(candidates, field->level <= rows[row].key.level
						    ? table_key_value(table, row, field)->label.rank
						    : 0);
	}
}

/* `candidates` are in order of their parents, with the top level first. */
static void show_children(struct table *table, const candidate_vector *candidates, u32 parent)
{
	u32 wanted = parent + 1;
	size_t at = vector_partition_point(candidates, candidate, candidate->criterion < wanted);

	for (; at < candidates->count && candidates->items[at].criterion == wanted; at++) {
		u32 id = candidates->items[at].row;
		struct row *row = &table->rows.items[id];

		vector_push(&table->shown, id);
		if (row->key.level + 1 < table->query->levels) {
			show_children(table, candidates, id);
			row->lacks_children = *vector_last(&table->shown) == id;
		}
	}
}

void table_sort(struct table *table)
{
	candidate_vector candidates = { 0 };

	for (size_t key = 0; key < table->query->keys.count; key++)
		dimension_rank(&table->paths.dimensions[key]);
	for (u32 row = 0; row < table->rows.count; row++) {
		if (reaches_limit(table, row))
			vector_push(&candidates, { .row = row });
	}
	sort_rows(table, &candidates);
	SORT_BY(&candidates, (u32)(table->rows.items[row].parent + 1));
	show_children(table, &candidates, NO_ID);
	vector_deinit(&candidates);
}
