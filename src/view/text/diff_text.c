#include "view/text/diff_text.h"

#include <math.h>

#include "view/format/color.h"
#include "view/format/selection_text.h"
#include "view/format/short_name.h"
#include "view/text/diff_cells.h"

/* Either a number of one side, or a key. */
struct diff_column {
	const struct diff_column_kind *kind;
	const struct key *key;
	size_t index; /* of the side, or of the key */
	const char *heading;
	int width;
};

struct diff_printer {
	const struct comparison *comparison;
	const struct diff_style *style;
	VECTOR(struct diff_column) columns;
	struct text cell;
	struct arena arena;
};

static struct diff_cell cell_at(const struct diff_printer *printer,
				const struct diff_column *column, u32 row)
{
	return (struct diff_cell){ printer->comparison, printer->style, row, column->index };
}

/* A recording that lacks the event has saved nothing, so its cells are empty. */
static const char *format_cell(struct diff_printer *printer, const struct diff_column *column,
			       u32 row)
{
	const struct comparison *comparison = printer->comparison;

	printer->cell.count = 0;
	if (column->key)
		name_add(comparison_text(comparison,
					 comparison_names(comparison, row)[column->index].label),
			 table_style_shortens(printer->style->table, column->key), &printer->cell);
	else if (comparison_has_event(comparison, column->index))
		column->kind->format(cell_at(printer, column, row), &printer->cell);
	return text_string(&printer->cell);
}

/* As in perf, a number that is too wide for a column of fixed width sticks out. */
static void add_column(struct diff_printer *printer, struct diff_column column)
{
	bool fits_cells = column.key || !column.width;

	column.width = MAX(column.width, (int)strlen(column.heading));
	for (size_t i = 0; fits_cells && i < printer->comparison->shown.count; i++) {
		const char *cell =
			format_cell(printer, &column, printer->comparison->shown.items[i]);

		column.width = MAX(column.width, (int)strlen(cell));
	}
	vector_push(&printer->columns, column);
}

static void add_columns_of_side(struct diff_printer *printer, size_t side)
{
	const struct diff_column_kind *kinds[MOST_COLUMNS_PER_SIDE];
	size_t count = diff_columns_of(printer->comparison, printer->style, side, kinds);

	for (size_t i = 0; i < count; i++) {
		const char *heading = kinds[i]->heading;

		if (printer->comparison->side_count > 2)
			heading = arena_format(&printer->arena, "%s/%zu", heading, side);
		add_column(printer,
			   (struct diff_column){ kinds[i], NULL, side, heading, kinds[i]->width });
	}
}

static void lay_out(struct diff_printer *printer)
{
	const struct comparison *comparison = printer->comparison;

	for (size_t side = 0; side < comparison->side_count; side++)
		add_columns_of_side(printer, side);
	for (size_t key = 0; key < comparison->key_count; key++) {
		const struct field *field = run_key(comparison->runs, key);

		if (!field->only_value)
			add_column(printer,
				   (struct diff_column){ NULL, field->key, key, field->heading,
							 field->key->least_width });
	}
}

static void print_files(const struct comparison *comparison, struct text *text)
{
	text_add(text, "# Data files:\n");
	for (size_t index = 0; index < comparison->side_count; index++) {
		const struct side *side = &comparison->sides[index];

		for (size_t run = 0; run < side->run_count; run++)
			text_format(text, "#  [%zu] %s %s\n", index,
				    comparison->runs[side->first_run + run].name,
				    index ? "" : "(Baseline)");
	}
	text_add(text, "#\n");
}

static void print_runs(const struct comparison *comparison, u32 row, size_t side, struct text *text)
{
	struct estimate cost = comparison_estimate(comparison, row, side);

	if (cost.runs < 2)
		return;
	text_format(text, " a run (%.0f runs, standard deviation ", cost.runs);
	diff_format_period(comparison, sqrt(cost.variance), text);
	text_add(text, "),");
}

static void print_growth(const struct comparison *comparison, u32 row, size_t side,
			 struct text *text)
{
	struct difference change = comparison_difference(comparison, row, side);
	double percent = comparison_cost(comparison, row, 0) / 100;

	text_format(text, " (%+.2f%%", comparison_growth_percent(comparison, row, side));
	if (comparison_has_several_runs(comparison))
		text_format(text, ", CI %+.2f%% to %+.2f%%", change.low / percent,
			    change.high / percent);
	text_add(text, difference_is_noise(change) ? ", noise)" : ")");
}

static void print_sum(const struct comparison *comparison, u32 row, size_t side, struct text *text)
{
	const struct expense *sum = comparison_expense(comparison, row, side);

	text_format(text, "# %s of %s: ", row == ROW_TOTAL ? "Total" : "Selected part",
		    comparison->sides[side].name);
	if (!sum->is_present) {
		text_add(text, "not recorded\n");
		return;
	}
	diff_format_period(comparison, comparison_cost(comparison, row, side), text);
	print_runs(comparison, row, side, text);
	text_format(text, " in %" PRIu64 " sample%s", sum->samples, sum->samples == 1 ? "" : "s");
	if (side && comparison_expense(comparison, row, 0)->period)
		print_growth(comparison, row, side, text);
	text_char(text, '\n');
}

static void print_title(const struct comparison *comparison, struct text *text)
{
	bool is_filtered = false;

	text_format(text, "# Event '%s'\n#\n", comparison->event_set->title);
	if (comparison->side_count > 2 || comparison->runs->query.options.style.verbose)
		print_files(comparison, text);
	for (size_t side = 0; side < comparison->side_count; side++) {
		print_sum(comparison, ROW_TOTAL, side, text);
		is_filtered |= comparison_expense(comparison, ROW_SELECTED, side)->period !=
			       comparison_expense(comparison, ROW_TOTAL, side)->period;
	}
	for (size_t side = 0; is_filtered && side < comparison->side_count; side++)
		print_sum(comparison, ROW_SELECTED, side, text);
	if (comparison_has_several_runs(comparison))
		text_format(
			text,
			"# Costs are means. The intervals allow for %u row%s, and all hold with "
			"%d%% confidence.\n",
			comparison->tested_rows, comparison->tested_rows == 1 ? "" : "s",
			CONFIDENCE_PERCENT);
	selection_print_transforms(&comparison->runs->query.options.selection, text);
	text_add(text, "#\n");
}

static void print_headings(const struct diff_printer *printer, struct text *text)
{
	const char *separator = printer->style->table->separator;

	vector_each (column, &printer->columns) {
		text_add(text, column == printer->columns.items ? "# "
			       : separator			? separator
								: "  ");
		text_format(text, "%*s", column->key ? -column->width : column->width,
			    column->heading);
	}
	text_char(text, '\n');
	if (separator)
		return;
	vector_each (column, &printer->columns) {
		text_add(text, column == printer->columns.items ? "# " : "  ");
		text_repeat(text, '.', column->width);
	}
	text_add(text, "\n#\n");
}

static void print_cell(struct diff_printer *printer, const struct diff_column *column, u32 row,
		       struct text *text)
{
	const struct table_style *style = printer->style->table;
	const char *cell = format_cell(printer, column, row);
	bool is_right_aligned = column->key ? column->key->is_right_aligned : !style->separator;
	bool is_unpadded =
		column->key && column->key->is_unpadded && column == vector_last(&printer->columns);
	bool colored = style->color && *cell && !column->key && column->kind->heat &&
		       color_begin_share(text, column->kind->heat(cell_at(printer, column, row)));
	size_t start = text->count;

	text_right(text, cell, is_right_aligned ? column->width : 0);
	if (column->key)
		table_style_mask_separators(style, text, start);
	text_pad(text, start, is_unpadded ? 0 : column->width);
	if (colored)
		color_end(text);
}

static void print_row(struct diff_printer *printer, u32 row, struct text *text)
{
	const char *separator = printer->style->table->separator;

	vector_each (column, &printer->columns) {
		text_add(text, !separator			  ? "  "
			       : column == printer->columns.items ? ""
								  : separator);
		print_cell(printer, column, row, text);
	}
	text_char(text, '\n');
}

void diff_print(const struct comparison *comparison, const struct diff_style *style,
		struct text *text)
{
	struct diff_printer printer = { comparison, style };

	lay_out(&printer);
	if (!style->table->quiet)
		print_title(comparison, text);
	if (!style->table->quiet && style->table->headings)
		print_headings(&printer, text);
	vector_each (row, &comparison->shown)
		print_row(&printer, *row, text);
	vector_deinit(&printer.columns);
	text_deinit(&printer.cell);
	arena_deinit(&printer.arena);
}
