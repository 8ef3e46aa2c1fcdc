#include "analysis/table/table.h"

#include <limits.h>

double table_value(const struct table *table, u32 row, const struct field *field, size_t series)
{
	const u64 *sums = table_sums(table, row, series);
	const struct totals *base =
		&table->totals.items[event_set_base_of(table->event_set, series)];

	if (field->metric->is_latency)
		return percent_of(sums[field->index], base->latency);
	if (field->metric->style == METRIC_SHARE)
		return percent_of(sums[field->index], base->period);
	if (field->metric->style == METRIC_AVERAGE)
		return sums[SUM_SAMPLES] ? (double)sums[field->index] / (double)sums[SUM_SAMPLES]
					 : 0;
	return (double)sums[field->index];
}

const struct dimension_value *table_key_value(const struct table *table, u32 row,
					      const struct field *field)
{
	const struct row *found = &table->rows.items[row];
	const u32 *tuple =
		interner_value(&table->paths.tuples,
			       field->key->of_code ? found->code_values : found->context_values);

	return &table->paths.dimensions[field->index].values.items[tuple[field->index]];
}

u64 table_least_branch(const struct table *table)
{
	double share = table->query->options.graph.threshold / 100;

	return (u64)MIN((double)table->totals.items[0].period_with_stack * share, 0x1p63);
}

void table_warm_rows(const struct table *table, const u32 *rows, size_t count)
{
	const struct interner *tuples = &table->paths.tuples;

	for (size_t i = 0; i < count; i++)
		prefetch_object(&table->rows.items[rows[i]]);
	for (size_t i = 0; i < count; i++) {
		prefetch_line(&tuples->values.items[table->rows.items[rows[i]].code_values]);
		prefetch_line(table_sums(table, rows[i], 0));
		prefetch_line(table_sums(table, rows[i] + 1, 0) - 1);
	}
	for (size_t i = 0; i < count; i++)
		prefetch_line(interner_value(tuples, table->rows.items[rows[i]].code_values));
	for (size_t key = 0; key < table->query->keys.count; key++) {
		for (size_t i = 0; i < count; i++)
			prefetch_line(table_key_value(table, rows[i], query_key(table->query, key))
					      ->label.text);
	}
}

static bool is_formatted_by_row(const struct table *table, const struct field *field)
{
	return field->key->format_row &&
	       (table->query->options.style.verbose || !field->key->format_row_is_verbose);
}

struct label table_label(const struct table *table, u32 row, const struct field *field,
			 struct text *scratch)
{
	const struct path_origin *origin = &table->rows.items[row].origin;

	if (!is_formatted_by_row(table, field))
		return table_key_value(table, row, field)->label;

	struct subject subject = {
		.profile = table->profile,
		.style = &table->query->options.style,
		.site = &table->profile->sites[origin->location],
		.context = tally_context(&table->profile->tally, origin->context),
		.samples = table_sums(table, row, 0)[SUM_SAMPLES],
		.history = (const void *)&table_sums(table, row, 0)[table->query->history_sum],
	};
	scratch->count = 0;
	field->key->format_row(&subject, scratch);
	return (struct label){ text_string(scratch), scratch->count };
}

bool table_labels_are_shared(const struct table *table, u32 a, u32 b, const struct field *field)
{
	return !is_formatted_by_row(table, field) &&
	       table_key_value(table, a, field) == table_key_value(table, b, field);
}

static void add_totals(struct totals *sum, const struct paths *paths, const id_vector *events)
{
	vector_each (event, events)
		totals_add(sum, &paths->totals.items[*event]);
}

static bool has_event_of(const struct table *table, const struct trace_field *trace)
{
	vector_each (event, &table->event_set->events) {
		const struct attr *attr =
			&session_events(table->profile->session)->all.items[*event].attr;

		if (attr->type == TYPE_TRACEPOINT && attr->config == trace->event_config)
			return true;
	}
	return false;
}

static bool has_any(const struct table *table, const struct field *field)
{
	for (size_t i = field->index; i < table->paths.sums.count; i += table->query->sums) {
		if (table->paths.sums.items[i])
			return true;
	}
	return false;
}

static bool applies(const struct table *table, const struct field *field)
{
	if (field->only_if_parallel)
		return !table->profile->latency.is_serial;
	if (field->metric)
		return !field->metric->breakdown || has_any(table, field);
	return !field->only_value && (!field->trace.name || has_event_of(table, &field->trace));
}

/* No row can need more than this. */
static int width_limit(const struct table *table, const struct field *field)
{
	int widest = 0;

	if (is_formatted_by_row(table, field))
		return INT_MAX;
	vector_each (value, &table->paths.dimensions[field->index].values)
		widest = MAX(widest, value->width);
	return widest;
}

static void measure_key(void *data, size_t key, unsigned worker)
{
	const struct table *table = data;
	const struct field *field = query_key(table->query, key);
	int width = MAX(field->key->least_width, (int)field->trace.width);
	int limit = width_limit(table, field);
	AUTO_TEXT struct text scratch = { 0 };

	for (u32 row = 0; row < table->rows.count && width < limit; row++) {
		if (table->rows.items[row].key.level != field->level)
			continue;

		int needed = is_formatted_by_row(table, field)
				     ? (int)table_label(table, row, field, &scratch).length
				     : table_key_value(table, row, field)->width;
		width = MAX(width, needed);
	}
	table->key_widths.items[key] = width;
}

void table_init(struct table *table, const struct table_source *source, const struct query *query,
		const struct event_set *event_set)
{
	const struct profile *profile = source->selection->profile;
	struct pool *pool = profile->session->pool;

	*table = (struct table){ .profile = profile, .query = query, .event_set = event_set };
	paths_init(&table->paths, source, query, event_set);
	add_totals(&table->grand_total, &table->paths, &event_set->events);
	vector_each (series, &event_set->series)
		add_totals(vector_extend(&table->totals, 1), &table->paths, &series->events);
	table_add_up(table);

	struct job measuring;
	vector_extend(&table->key_widths, query->keys.count);
	pool_start(pool, &measuring, query->keys.count, measure_key, table);
	table_sort(table);
	pool_finish(pool, &measuring);
	for (u32 field = 0; field < query->fields.count; field++) {
		if (applies(table, &query->fields.items[field]))
			vector_push(&table->columns, field);
	}
}

void table_deinit(struct table *table)
{
	vector_deinit(&table->occurrences);
	vector_deinit(&table->rows);
	vector_deinit(&table->sums);
	vector_deinit(&table->totals);
	vector_deinit(&table->shown);
	vector_deinit(&table->columns);
	vector_deinit(&table->key_widths);
	paths_deinit(&table->paths);
}
