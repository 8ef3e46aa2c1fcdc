/*
 * Chooses the rows to show and puts them in order. Each row's criteria are packed into a few words,
 * usually one. The rows are sorted by their first word, and each run of equal ones by the next.
 */
#include "analysis/table/table.h"

#include "base/radix.h"

enum {
	ROWS_PER_SLICE = 16 << 10
};

/* Rows with lower values come first. */
struct criterion {
	u64 (*value)(const struct table *table, u32 row, const struct criterion *criterion);
	const struct field *field;
	size_t series;
};

struct sorter {
	const struct table *table;
	struct pool *pool;
	id_vector rows;	     /* in id order; the arrays of values and words are parallel to this */
	VECTOR(u64 *) words; /* the more important criteria are in earlier words and higher bits */
	unsigned free_bits;  /* of the last word */

	/* The criterion that is being added. */
	struct criterion criterion;
	u64 *values;
	_Atomic u64 varying;
};

static u64 by_parent(const struct table *table, u32 row, const struct criterion *criterion)
{
	return (u32)(table->rows.items[row].parent + 1);
}

static u64 by_key(const struct table *table, u32 row, const struct criterion *criterion)
{
	return criterion->field->level <= table->rows.items[row].key.level
		       ? table_key_value(table, row, criterion->field)->label.rank
		       : 0;
}

static u64 by_metric(const struct table *table, u32 row, const struct criterion *criterion)
{
	const struct field *field = criterion->field;
	u64 bits = table_sums(table, row, criterion->series)[field->index];

	if (field->metric->style == METRIC_AVERAGE) {
		double average = table_value(table, row, field, criterion->series);

		memcpy(&bits, &average, sizeof(bits)); /* positive doubles sort as their bits do */
	}
	return ~bits;
}

static u64 by_distance_from_root(const struct table *table, u32 row,
				 const struct criterion *criterion)
{
	u16 depth = table->rows.items[row].depth;

	return table->query->options.graph.order == ORDER_CALLER ? (u16)~depth : depth;
}

static void find_values(void *data, size_t item, unsigned worker)
{
	struct sorter *sorter = data;
	const struct criterion *criterion = &sorter->criterion;
	struct slice slice = slice_at(item, sorter->rows.count, ROWS_PER_SLICE);
	u64 first = criterion->value(sorter->table, sorter->rows.items[0], criterion), varying = 0;

	for (size_t i = slice.start; i < slice.end; i++) {
		sorter->values[i] =
			criterion->value(sorter->table, sorter->rows.items[i], criterion);
		varying |= sorter->values[i] ^ first;
	}
	sorter->varying |= varying;
}

static void pack_values(void *data, size_t item, unsigned worker)
{
	const struct sorter *sorter = data;
	struct slice slice = slice_at(item, sorter->rows.count, ROWS_PER_SLICE);
	u64 varying = sorter->varying, *words = *vector_last(&sorter->words);
	unsigned lowest = __builtin_ctzll(varying);

	for (size_t i = slice.start; i < slice.end; i++)
		words[i] |= (sorter->values[i] & varying) >> lowest << sorter->free_bits;
}

/* Adds the next less important criterion. Only the bits in which rows differ are kept. */
static void add_criterion(struct sorter *sorter, struct criterion criterion)
{
	size_t slices = slice_count(sorter->rows.count, ROWS_PER_SLICE);

	sorter->criterion = criterion;
	sorter->varying = 0;
	pool_run(sorter->pool, slices, find_values, sorter);
	if (!sorter->varying)
		return;

	unsigned bits = bit_length(sorter->varying) - __builtin_ctzll(sorter->varying);
	if (bits > sorter->free_bits) {
		vector_push(&sorter->words, NEW_ARRAY(u64, sorter->rows.count));
		sorter->free_bits = 64;
	}
	sorter->free_bits -= bits;
	pool_run(sorter->pool, slices, pack_values, sorter);
}

static void add_metric(struct sorter *sorter, const struct field *field)
{
	const struct event_set *event_set = sorter->table->event_set;

	add_criterion(sorter, (struct criterion){ by_metric, field, event_set->lead });
	for (size_t series = 0; series < event_set->series.count; series++) {
		if (series != event_set->lead)
			add_criterion(sorter, (struct criterion){ by_metric, field, series });
	}
	if (field->metric->common_sum == SUM_CHILDREN &&
	    sorter->table->query->options.graph.style != GRAPH_NONE)
		add_criterion(sorter, (struct criterion){ by_distance_from_root });
}

static void add_criteria(struct sorter *sorter)
{
	const struct query *query = sorter->table->query;

	sorter->values = memory_resize(NULL, sorter->rows.count, sizeof(u64));
	if (query->levels > 1)
		add_criterion(sorter, (struct criterion){ by_parent });
	vector_each (id, &query->order) {
		const struct field *field = &query->fields.items[*id];

		if (field->metric)
			add_metric(sorter, field);
		else if (query->levels > 1 ||
			 sorter->table->paths.dimensions[field->index].values.count > 1)
			add_criterion(sorter, (struct criterion){ by_key, field });
	}
	free(sorter->values);
}

/*
 * Rows can look identical, as same-named static functions do. Such ties are broken by something
 * other than row ids, which depend on the workers.
 */
static u64 tie_breaker(const struct table *table, u32 row)
{
	const struct path_origin *origin = &table->rows.items[row].origin;

	return hash_mix(origin->first, table->profile->sites[origin->location].location.offset) >>
	       40;
}

/* Sorts rows that agree in all the words before `word`. An item is an index in sorter->rows. */
static void sort_from(const struct sorter *sorter, size_t word, struct tagged_key *keys,
		      size_t count)
{
	bool are_tied = word == sorter->words.count;

	for (struct tagged_key *key = keys; key < keys + count; key++)
		key->key = are_tied ? tie_breaker(sorter->table, sorter->rows.items[key->item])
				    : sorter->words.items[word][key->item];
	radix_sort(keys, count, sorter->pool);
	for (size_t start = 0, end = 0; !are_tied && start < count; start = end) {
		while (end < count && keys[end].key == keys[start].key)
			end++;
		if (end - start > 1)
			sort_from(sorter, word + 1, keys + start, end - start);
	}
}

static bool reaches_limit(const struct table *table, u32 row)
{
	size_t lead = table->event_set->lead;

	return percent_reaches(
		percent_of(table_row_period(table, row, lead), table->totals.items[lead].period),
		table->query->options.percent_limit);
}

/* The rows in order. An item is a row, and its key is its parent plus 1. */
typedef VECTOR(struct tagged_key) sorted_rows;

/* Appends a parent's rows to `shown`, each followed by the rows below it. */
static void show_children(struct table *table, const sorted_rows *sorted, u32 parent,
			  unsigned levels_below)
{
	u32 wanted = parent + 1;
	size_t at = vector_partition_point(sorted, row, row->key < wanted);

	for (; at < sorted->count && sorted->items[at].key == wanted; at++) {
		u32 id = sorted->items[at].item;

		vector_push(&table->shown, id);
		if (levels_below) {
			show_children(table, sorted, id, levels_below - 1);
			table->rows.items[id].lacks_children = *vector_last(&table->shown) == id;
		}
	}
}

void table_sort(struct table *table)
{
	struct sorter sorter = { table, table->profile->session->pool };
	sorted_rows sorted = { 0 };

	vector_reserve(&sorter.rows, table->rows.count);
	for (u32 row = 0; row < table->rows.count; row++) {
		if (!table->query->options.percent_limit || reaches_limit(table, row))
			vector_push(&sorter.rows, row);
	}
	add_criteria(&sorter);

	vector_reserve(&sorted, sorter.rows.count);
	for (size_t i = 0; i < sorter.rows.count; i++)
		vector_push(&sorted, { .item = i });
	sort_from(&sorter, 0, sorted.items, sorted.count);
	vector_reserve(&table->shown, sorted.count);
	vector_each (row, &sorted) {
		if (sorter.rows.count < table->rows.count)
			row->item = sorter.rows.items[row->item];
		if (table->query->levels > 1)
			row->key = by_parent(table, row->item, NULL);
		else
			vector_push(&table->shown, row->item);
	}
	if (table->query->levels > 1)
		show_children(table, &sorted, NO_ID, table->query->levels - 1);

	vector_each (words, &sorter.words)
		free(*words);
	vector_deinit(&sorter.words);
	vector_deinit(&sorter.rows);
	vector_deinit(&sorted);
}
