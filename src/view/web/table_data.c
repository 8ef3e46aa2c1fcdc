/*
 * The report's table, column by column, and what the page needs to add it up again under
 * transforms. Each distinct text of a column is in the page once.
 */
#include <float.h>

#include "view/format/table_layout.h"
#include "view/web/parts.h"

/* The cells of a column so far. It shows a key, or else a metric of one series. */
struct packed_column {
	const struct column *column;
	size_t series;
	struct text cells;
};

struct table_writer {
	struct web_models *models;
	struct table table;
	VECTOR(struct packed_column) columns;
	struct text levels, scratch;
	id_vector *row_locations;
};

void web_add_percent_limit(json_t *event_set, double limit)
{
	json_put(event_set, "percentLimit", json_of_real(limit));
	if (limit)
		web_add_limit(event_set, "table", "--percent-limit hides the rows under %g%%.",
			      limit);
}

static json_t *describe_metric(const struct table *table, const struct column *column,
			       size_t series)
{
	static const char *const styles[] = {
		[METRIC_SHARE] = "share", [METRIC_COUNT] = "count", [METRIC_AVERAGE] = "average"
	};
	const struct metric *metric = column->field->metric;
	const struct event_set *event_set = table->event_set;
	const struct totals *totals = &table->totals.items[event_set_base_of(event_set, series)];
	const char *banner = !event_set->is_merged && event_set->series.count > 1
				     ? event_set->series.items[series].name
				     : column->banner;

	return json_pack("{so so* ss so si si}", "heading", web_string(column->heading), "banner",
			 web_string(banner), "style", styles[metric->style], "whole",
			 json_of_count(metric->is_latency ? totals->latency : totals->period),
			 "sum", (int)column->field->index, "series", (int)series);
}

/* The page divides the sum of an average by the row's samples. */
static void pack_metric(const struct table *table, struct packed_column *packed, const u32 *rows,
			size_t count)
{
	const struct field *field = packed->column->field;

	for (size_t i = 0; i < count; i++) {
		const u64 *sums = table_sums(table, rows[i], packed->series);

		web_pack(&packed->cells, sums[field->index]);
		if (field->metric->style == METRIC_AVERAGE)
			web_pack(&packed->cells, sums[SUM_SAMPLES]);
	}
}

static void pack_key(struct table_writer *writer, struct packed_column *packed, const u32 *rows,
		     size_t count)
{
	const struct table *table = &writer->table;
	const struct field *field = packed->column->field;
	AUTO_TEXT struct text all = {
		0
	}; /* the labels back to back, as each may be in `scratch` */
	struct span labels[HASH_BATCH];
	u32 ids[HASH_BATCH];

	for (size_t i = 0; i < count; i++) {
		struct label label = table->rows.items[rows[i]].key.level == field->level
					     ? table_label(table, rows[i], field, &writer->scratch)
					     : (struct label){ "" };

		text_bytes(&all, label.text, label.length);
		labels[i].size = label.length;
	}
	for (size_t i = 0, start = 0; i < count; start += labels[i++].size)
		labels[i].bytes = (const u8 *)all.items + start;
	interner_add_many(&writer->models->keys.items[field->index].texts, labels, count, ids);
	for (size_t i = 0; i < count; i++)
		web_pack(&packed->cells, ids[i]);
}

/* Rows are packed in batches, so that each is fetched into the cache once for all its columns. */
static void pack_rows(struct table_writer *writer, const u32 *rows, size_t count)
{
	const struct table *table = &writer->table;

	table_warm_rows(table, rows, count);
	vector_each (packed, &writer->columns) {
		if (packed->column->field->key)
			pack_key(writer, packed, rows, count);
		else
			pack_metric(table, packed, rows, count);
	}
	for (size_t i = 0; i < count; i++) {
		const struct row *row = &table->rows.items[rows[i]];

		vector_push(writer->row_locations, row->origin.location);
		web_pack(&writer->levels, row->key.level);
	}
}

static json_t *describe_column(const struct table *table, struct packed_column *packed)
{
	const struct field *field = packed->column->field;
	json_t *data = field->key ? json_pack("{so ss si}", "heading", web_string(field->heading),
					      "style", "text", "key", (int)field->index)
				  : describe_metric(table, packed->column, packed->series);

	json_put(data, "cells", web_packed(&packed->cells));
	text_deinit(&packed->cells);
	return data;
}

static json_t *describe_table(struct table_writer *writer, size_t row_count)
{
	const struct table_style style = { 0 };
	const struct table *table = &writer->table;
	json_t *data = json_pack("{s[]}", "columns");
	struct table_layout layout;

	table_layout_init(&layout, table, &style);
	vector_each (column, &layout.columns) {
		if (column->field->key)
			vector_push(&writer->columns, { column });
		for (size_t i = 0; i < column->series_count; i++)
			vector_push(&writer->columns, { column, column->first_series + i });
	}
	for (size_t done = 0; done < row_count; done += HASH_BATCH)
		pack_rows(writer, table->shown.items + done, MIN(HASH_BATCH, row_count - done));
	vector_each (packed, &writer->columns)
		web_append(data, "columns", describe_column(table, packed));
	json_put(data, "levels", web_packed(&writer->levels));
	vector_deinit(&writer->columns);
	text_deinit(&writer->levels);
	text_deinit(&writer->scratch);
	table_layout_deinit(&layout);
	return data;
}

void web_add_table(struct web_models *models, id_vector *row_locations, json_t *event_set)
{
	struct table_writer writer = { models, .row_locations = row_locations };
	const struct table *table = &writer.table;
	struct query query = *models->query;

	/* The depths of call graphs break ties between rows, but no row needs its graph. */
	query.options.graph.threshold = DBL_MAX;
	if (query.options.graph.style != GRAPH_NONE)
		query.options.graph.style = GRAPH_ABSOLUTE;
	workspace_table(models->workspace, &query, models->event_set, &writer.table);
	json_put(event_set, "table",
		 describe_table(&writer, MIN(table->shown.count, MOST_WEB_ROWS)));
	json_put(event_set, "samples", json_of_count(table->grand_total.samples));
	web_add_percent_limit(event_set, models->query->options.percent_limit);
	if (table->shown.count > MOST_WEB_ROWS)
		web_add_limit(event_set, "table", "Only the first %d of %zu rows are here.",
			      MOST_WEB_ROWS, table->shown.count);
	table_deinit(&writer.table);
}

/* A row leads to other views through the frame of one of its samples. */
void web_add_row_frames(struct web_models *models, const id_vector *row_locations,
			json_t *event_set)
{
	AUTO_TEXT struct text frames = { 0 };

	vector_each (location, row_locations)
		web_pack(&frames, web_frame_of(models, *location));
	json_put(json_object_get(event_set, "table"), "frames", web_packed(&frames));
}

static json_t *describe_query(const struct query *query)
{
	json_t *data = json_pack("{sb sb si si s[] s[]}", "hasChildren", query->options.children,
				 "startsAtCallers", query->options.graph.order == ORDER_CALLER,
				 "levelCount", (int)query->levels, "latencySum",
				 (int)query->latency_sum, "order", "keys");

	vector_each (index, &query->order) {
		const struct field *field = &query->fields.items[*index];

		web_append(data, "order",
			   json_pack("{si sb}", field->key ? "key" : "sum", (int)field->index,
				     "isAverage",
				     field->metric && field->metric->style == METRIC_AVERAGE));
	}
	return data;
}

static void pack_labels(struct web_key *key, const struct label **labels, size_t count,
			struct text *packed)
{
	struct span texts[HASH_BATCH] = { 0 };
	u32 ids[HASH_BATCH];

	for (size_t i = 0; i < count; i++)
		texts[i] = (struct span){ (const u8 *)labels[i]->text, labels[i]->length };
	interner_add_many(&key->texts, texts, count, ids);
	for (size_t i = 0; i < count; i++) {
		web_pack(packed, ids[i]);
		web_pack(packed, labels[i]->rank);
	}
}

/* The page knows a value of a frame by its id, and a value of a context by its rank. */
static json_t *pack_values(struct web_key *key)
{
	static const struct label none = { "" };
	struct dimension *dimension = &key->dimension;
	size_t count = dimension->values.count;
	AUTO_FREE const struct label **labels = NEW_ARRAY(const struct label *, count + 1);
	AUTO_TEXT struct text packed = { 0 };

	if (web_key_is_of_frame(dimension->field->key))
		dimension_rank(dimension);
	for (size_t id = 0; id < count; id++) {
		const struct label *label = &dimension->values.items[id].label;

		labels[web_key_is_of_frame(dimension->field->key) ? id : label->rank] = label;
	}
	for (size_t i = 0; i <= count; i++)
		labels[i] = labels[i] ?: &none;
	for (size_t done = 0; done <= count; done += HASH_BATCH)
		pack_labels(key, labels + done, MIN(HASH_BATCH, count + 1 - done), &packed);
	return web_packed(&packed);
}

/* The short names of a key's texts, in an object that goes by their indexes. */
static json_t *shorten_texts(const struct web_key *key)
{
	const struct table_style style = { .short_names = true };
	json_t *short_texts = json_object();

	if (!table_style_shortens(&style, key->dimension.field->key))
		return short_texts;
	for (u32 id = 0; id < interner_count(&key->texts); id++) {
		json_t *name = web_short_name(interner_value(&key->texts, id));
		AUTO_FREE char *index = name ? string_format("%u", id) : NULL;

		if (name)
			json_put(short_texts, index, name);
	}
	return short_texts;
}

void web_add_query(struct web_models *models, json_t *event_set)
{
	json_put(event_set, "query", describe_query(models->query));
	vector_each (key, &models->keys) {
		const struct field *field = key->dimension.field;
		const struct key *kind = field->key;
		const char *source = kind->of_code		 ? "code"
				     : web_key_is_of_frame(kind) ? "parent"
								 : "context";
		/* A total, such as that of weights, is one sample's value times their number. */
		bool is_total = kind->format_row && !kind->format_row_is_verbose &&
				kind->needs != NEEDS_BRANCH_HISTORY;
		json_t *values = pack_values(key);

		web_append(json_object_get(event_set, "query"), "keys",
			   json_pack("{so ss si sb so so so}", "name", web_string(kind->name),
				     "source", source, "level", (int)field->level, "isTotal",
				     is_total, "values", values, "texts", web_strings(&key->texts),
				     "shortTexts", web_seal(shorten_texts(key))));
	}
}
