#include "view/text/table_text.h"

#include "view/format/color.h"
#include "view/format/short_name.h"
#include "view/text/graph_text.h"

/* A slice is about as much work as this many rows without a call graph. */
enum {
	WORK_PER_SLICE = 2048,
	WORK_PER_GRAPH = 512 /* beside one for each occurrence */
};

enum {
	WARMED_ROWS = 16 /* at once; the CPU would drop the prefetches for more */
};

struct row_printer {
	struct graph_printer graphs;
	struct text scratch;
	size_t row_start;	    /* of the last row, in the text */
	VECTOR(size_t) column_ends; /* of that row, from its start */
	GAP_TO_NEIGHBOUR;
};

struct printing {
	struct table_layout layout;
	VECTOR(struct slice) slices;  /* of the shown rows */
	struct row_printer *printers; /* one for each worker */
};

void table_print_short_count(u64 count, struct text *text)
{
	const char *unit = " KMG";

	for (; count > 1000 && unit[1]; unit++)
		count /= 1000;
	text_format(text, "%" PRIu64 "%c", count, *unit);
}

void table_print_sample_count(u64 samples, const struct event_set *event_set, struct text *text)
{
	text_add(text, "Samples: ");
	table_print_short_count(samples, text);
	text_format(text, " of event%s '%s'", event_set->is_group ? "s" : "", event_set->title);
}

void table_print_title(const struct table *table, const struct table_style *style,
		       struct text *text)
{
	const struct query *query = table->query;

	text_add(text, "# ");
	table_print_sample_count(table->grand_total.samples, table->event_set, text);
	if (style->time_slices) {
		text_add(text, " (time slices: ");
		text_printable(text, style->time_slices);
		text_char(text, ')');
	}
	if (query->options.selection.memory_mode)
		text_format(text, "\n# Total weight : %" PRIu64 "\n# Sort order   : %s",
			    table->grand_total.period, query->sort_text);
	else
		text_format(text, "\n# Event count (approx.): %" PRIu64, table->grand_total.period);
	if (query->options.selection.filter.sockets.ranges.count)
		text_add(text, "\n# Processor Socket: ");
	number_set_format(&query->options.selection.filter.sockets, text);
	text_add(text, "\n#\n");
}

/* Returns how many of the bytes that it added take no room on the screen. */
static int print_cell(const struct table_layout *layout, u32 row, const struct column *column,
		      size_t series, struct text *text)
{
	const struct field *field = column->field;
	int width = layout->style->separator ? 0 : column->cell_width - 1;
	double value = table_value(layout->table, row, field, series);
	size_t start = text->count;
	bool colored = layout->style->color && field->metric->style == METRIC_SHARE &&
		       color_begin_share(text, value);
	size_t hidden = text->count - start;

	text_char(text, ' ');
	if (field->metric->style == METRIC_COUNT) {
		text_unsigned(text, table_sums(layout->table, row, series)[field->index], width);
	} else if (field->metric->style == METRIC_AVERAGE) {
		text_format(text, "%*.1f", width, value);
	} else if (field->metric->breakdown) {
		text_format(text, "%*.1f%%", MAX(width - 1, 0), value);
	} else {
		text_hundredths(text, value, MAX(width - 1, 0));
		text_char(text, '%');
	}
	start = text->count;
	if (colored)
		color_end(text);
	return (int)(hidden + text->count - start);
}

static void print_metric(const struct table_layout *layout, u32 row, const struct column *column,
			 struct text *text)
{
	size_t start = text->count;
	int hidden = 0;

	for (size_t i = 0; i < column->series_count; i++)
		hidden += print_cell(layout, row, column, column->first_series + i, text);
	text_pad(text, start, column->width + hidden);
}

static void print_key(const struct table_layout *layout, u32 row, const struct column *column,
		      bool is_last, struct text *scratch, struct text *text)
{
	const struct key *key = column->field->key;
	struct label label = table_layout_label(layout, row, column->field, scratch);
	bool in_hierarchy = layout->table->query->options.hierarchy;
	size_t start = text->count, length = MIN(label.length, (size_t)column->width);

	if (length < label.length)
		length = string_whole_characters(label.text, length);
	for (; in_hierarchy && length && *label.text == ' '; length--)
		label.text++;
	if (key->is_right_aligned && !in_hierarchy)
		text_repeat(text, ' ', column->width - (long)length);
	if (layout->is_fitted && label.length > (u32)column->width)
		name_fit(label.text, column->width, text);
	else
		text_bytes(text, label.text, length);
	table_style_mask_separators(layout->style, text, start);
	if (!is_last || !key->is_unpadded)
		text_pad(text, start, column->width);
}

static void print_column(const struct table_layout *layout, u32 row, const struct column *column,
			 struct text *scratch, struct text *text)
{
	const struct query *query = layout->table->query;
	const struct field *field = column->field;
	u32 level = layout->table->rows.items[row].key.level;
	bool is_aligned = !layout->style->separator, is_first = column == layout->columns.items;

	if (field->key && query->options.hierarchy && is_aligned &&
	    (is_first || column[-1].field->metric))
		text_repeat(text, ' ', (long)INDENT_PER_LEVEL * (query->levels - 1));
	if (field->key && field->level != level)
		return;
	text_add(text, is_aligned || !is_first ? column->before : "");
	if (!field->key)
		print_metric(layout, row, column, text);
	else
		print_key(layout, row, column,
			  column == vector_last(&layout->columns) ||
				  (column[1].field->key && column[1].field->level != level),
			  scratch, text);
}

void table_print_row(const struct table_layout *layout, u32 row, struct text *scratch,
		     struct text *text)
{
	text_repeat(text, ' ', (long)INDENT_PER_LEVEL * layout->table->rows.items[row].key.level);
	vector_each (column, &layout->columns)
		print_column(layout, row, column, scratch, text);
}

/* How many columns, from the left, have the same text in two rows of a table without levels. */
static size_t count_equal_columns(const struct table_layout *layout, u32 a, u32 b)
{
	const struct table *table = layout->table;
	size_t sum_count = table->event_set->series.count * table->query->sums, count = 0;

	if (memcmp(table_sums(table, a, 0), table_sums(table, b, 0), sum_count * sizeof(u64)) != 0)
		return 0;
	for (; count < layout->columns.count; count++) {
		const struct field *field = layout->columns.items[count].field;

		if (field->key && !table_labels_are_shared(table, a, b, field))
			break;
	}
	return count;
}

/* Most rows of a long table have one sample, and begin with the same text as the row above. */
static void print_row_below(const struct table_layout *layout, u32 row, u32 above,
			    struct row_printer *printer, struct text *text)
{
	size_t equal = above == NO_ID ? 0 : count_equal_columns(layout, above, row);
	size_t start = text->count;

	printer->column_ends.count = equal;
	if (equal)
		text_copy_own(text, printer->row_start, *vector_last(&printer->column_ends));
	for (size_t i = equal; i < layout->columns.count; i++) {
		print_column(layout, row, &layout->columns.items[i], &printer->scratch, text);
		vector_push(&printer->column_ends, text->count - start);
	}
	printer->row_start = start;
}

void table_print_no_entry(const struct table_layout *layout, u32 row, struct text *text)
{
	const struct query *query = layout->table->query;

	text_repeat(text, ' ',
		    table_layout_metrics_width(layout) + 4 +
			    (long)INDENT_PER_LEVEL *
				    (query->levels + layout->table->rows.items[row].key.level));
	text_format(text, "no entry >= %.2f%%", query->options.percent_limit);
}

static void print_slice(void *data, size_t item, unsigned worker, struct rope *rope)
{
	const struct printing *printing = data;
	struct text *text = &rope->text;
	const struct table_layout *layout = &printing->layout;
	struct row_printer *printer = &printing->printers[worker];
	struct slice slice = printing->slices.items[item];

	for (size_t i = slice.start; i < slice.end; i++) {
		u32 row = layout->table->shown.items[i];

		if ((i - slice.start) % WARMED_ROWS == 0)
			table_warm_rows(layout->table, &layout->table->shown.items[i],
					MIN(WARMED_ROWS, slice.end - i));
		if (layout->table->query->options.hierarchy)
			table_print_row(layout, row, &printer->scratch, text);
		else
			print_row_below(layout, row,
					i > slice.start ? layout->table->shown.items[i - 1] : NO_ID,
					printer, text);
		text_char(text, '\n');
		if (layout->table->rows.items[row].lacks_children) {
			table_print_no_entry(layout, row, text);
			text_char(text, '\n');
		}
		if (layout->table->rows.items[row].occurrence_count)
			graph_print(&printer->graphs, layout->table, row, layout->style, text);
	}
}

/* The rows with call graphs usually come first, and the later ones need not be fetched. */
static void cut_into_slices(struct printing *printing, const struct table *table)
{
	size_t start = 0, work = 0, occurrences_left = table->occurrences.count;

	for (size_t i = 0; i < table->shown.count; i++) {
		u32 occurrences =
			occurrences_left ? table->rows.items[table->shown.items[i]].occurrence_count
					 : 0;

		occurrences_left -= occurrences;
		work += occurrences ? WORK_PER_GRAPH + occurrences : 1;
		if (work >= WORK_PER_SLICE || i + 1 == table->shown.count) {
			vector_push(&printing->slices, { start, i + 1 });
			start = i + 1;
			work = 0;
		}
	}
}

void table_print(const struct table *table, const struct table_style *style, struct pool *pool,
		 struct output *output)
{
	AUTO_FREE struct row_printer *printers = NEW_ARRAY(struct row_printer, pool_workers(pool));
	struct printing printing = { .printers = printers };

	table_layout_init(&printing.layout, table, style);
	if (!style->quiet)
		table_print_title(table, style, &output->text);
	if (!style->quiet && style->headings)
		table_layout_print_headings(&printing.layout, &output->text);
	cut_into_slices(&printing, table);
	output_in_parallel(output, pool, printing.slices.count, print_slice, &printing);
	text_add(&output->text, "\n\n");

	for (unsigned i = 0; i < pool_workers(pool); i++) {
		graph_printer_deinit(&printers[i].graphs);
		text_deinit(&printers[i].scratch);
		vector_deinit(&printers[i].column_ends);
	}
	vector_deinit(&printing.slices);
	table_layout_deinit(&printing.layout);
}
