#include "view/tui/views/histogram.h"

#include "view/format/short_name.h"
#include "view/text/table_text.h"

enum {
	GRAPH_MARGIN = 3,
	INDENT_PER_BRANCH = 2,
	LEAST_NAME_WIDTH = 30,
	LINES_PER_SLICE = 64
};

void histogram_refold(struct view *view)
{
	struct histogram *histogram = view->state;
	const struct outline *outline = &histogram->outline;
	u32 row = view->count ? histogram_line(view)->row : NO_ID;

	outline_lay_out(&histogram->outline, &histogram->folds);
	view->count = outline->lines.count;
	if (row == NO_ID || (view->cursor < view->count && histogram_line(view)->row == row))
		return;
	for (; row != NO_ID; row = histogram->table.rows.items[row].parent) {
		vector_each (line, &outline->lines) {
			if (line->row == row) {
				view_go_to(view, line - outline->lines.items);
				return;
			}
		}
	}
}

struct row_search {
	const struct outline *outline;
	u64 name;
	bool by_last_key;
	_Atomic size_t found; /* the first line so far that has the name, or SIZE_MAX */
};

static void search_lines(void *data, size_t item, unsigned worker)
{
	struct row_search *search = data;
	const struct outline *outline = search->outline;
	struct slice slice = slice_at(item, outline->lines.count, LINES_PER_SLICE);
	size_t found = search->found;
	u32 rows[LINES_PER_SLICE] = { 0 };

	if (found < slice.start)
		return;
	for (size_t i = slice.start; i < slice.end; i++)
		rows[i - slice.start] = outline->lines.items[i].row;
	table_warm_rows(outline->table, rows, slice.end - slice.start);
	for (size_t i = slice.start; i < slice.end; i++) {
		const struct outline_line *line = &outline->lines.items[i];

		if (line->kind != LINE_ROW || outline_name_row(outline->table, line->row,
							       search->by_last_key) != search->name)
			continue;
		while (i < found && !atomic_compare_exchange_weak(&search->found, &found, i))
			continue;
		return;
	}
}

/* A row that is gone takes a look at every line, so all workers search. */
static size_t find_row(const struct histogram *histogram, u64 name, bool by_last_key)
{
	struct row_search search = { &histogram->outline, name, by_last_key, SIZE_MAX };

	pool_run(histogram->table.profile->session->pool,
		 slice_count(histogram->outline.lines.count, LINES_PER_SLICE), search_lines,
		 &search);
	return search.found;
}

/* Moves the cursor back to its row or, if that is gone, to a row with the same last key value. */
static void return_to_selected(struct view *view)
{
	const struct histogram *histogram = view->state;
	size_t same = find_row(histogram, histogram->selected, false);
	size_t line =
		same != SIZE_MAX ? same : find_row(histogram, histogram->selected_last_key, true);

	view->has_lost_place = same == SIZE_MAX;
	line = line != SIZE_MAX ? line : 0;
	for (size_t i = 0; i < histogram->lines_below_selected && line + 1 < view->count &&
			   histogram->outline.lines.items[line + 1].kind != LINE_ROW;
	     i++)
		line++;
	view_go_to(view, line);
}

static struct error *fill(struct view *view)
{
	struct histogram *histogram = view->state;
	struct ui *ui = view->ui;
	struct query_options options = ui_query_zoomed(&ui->query);

	if (options.graph.style == GRAPH_FLAT || options.graph.style == GRAPH_FOLDED)
		options.graph.style = GRAPH_ABSOLUTE;
	TRY(query_compile(&histogram->query, &options, workspace_header(ui->workspace)));
	workspace_table(ui->workspace, &histogram->query, ui_event_set(ui), &histogram->table);
	histogram->outline.table = &histogram->table;
	view->has_lost_place = false;
	histogram_refold(view);
	if (histogram->selected)
		return_to_selected(view);
	return NULL;
}

static void remember_selected(const struct view *view)
{
	struct histogram *histogram = view->state;
	const struct outline_line *line = histogram_line(view);
	/* In a live view, a cursor on the first line stays there instead of following its row. */
	bool stays_first = !view->cursor && view == ui_top(view->ui);

	histogram->selected =
		stays_first ? 0 : outline_name_row(&histogram->table, line->row, false);
	histogram->selected_last_key = outline_name_row(&histogram->table, line->row, true);
	for (histogram->lines_below_selected = 0; line->kind != LINE_ROW; line--)
		histogram->lines_below_selected++;
}

static void clear(struct view *view)
{
	struct histogram *histogram = view->state;

	if (view->count)
		remember_selected(view);
	outline_deinit(&histogram->outline);
	table_layout_deinit(&histogram->layout);
	if (!view->failure)
		table_deinit(&histogram->table);
	query_deinit(&histogram->query);
	histogram->fitted_width = 0;
}

static void close_histogram(struct view *view)
{
	dict_deinit(&((struct histogram *)view->state)->folds.all);
}

static const struct table_layout *fitted_layout(struct view *view)
{
	struct histogram *histogram = view->state;

	if (histogram->fitted_width != view->ui->width) {
		table_layout_deinit(&histogram->layout);
		table_layout_init(&histogram->layout, &histogram->table, &view->ui->options.table);
		table_layout_fit(&histogram->layout, view->ui->width);
		histogram->fitted_width = view->ui->width;
	}
	return &histogram->layout;
}

static void format_headings(struct view *view, struct text *text)
{
	const struct totals *total = &((struct histogram *)view->state)->table.grand_total;

	format_event_title(view->ui, (struct cost){ total->samples, total->period }, text);
	if (view->ui->options.table.headings)
		table_layout_print_names(fitted_layout(view), text);
}

static void format_frame(struct view *view, const struct outline_line *line, struct text *text)
{
	const struct histogram *histogram = view->state;
	const struct call_tree *tree = &histogram->outline.trees.items[line->tree].tree;
	const struct branch *branch = &tree->branches.items[line->branch];
	enum graph_value value = histogram->query.options.graph.value;
	AUTO_TEXT struct text name = { 0 };
	AUTO_TEXT struct text lead = { 0 };

	text_repeat(&lead, ' ',
		    GRAPH_MARGIN + INDENT_PER_LEVEL * (histogram->query.levels - 1L) +
			    INDENT_PER_BRANCH * (line->depth - 1L));
	text_format(&lead, "%c ", line->mark);
	if (value == GRAPH_PERCENT)
		format_share(percent_of(branch->period, call_tree_base(tree, branch->parent)), 0,
			     &lead);
	else
		text_unsigned(&lead, value == GRAPH_PERIOD ? branch->period : branch->samples, 0);
	text_char(&lead, ' ');

	int width = line_width(text_string(&lead));
	if (line->index)
		text_repeat(text, ' ', width);
	else
		text_add(text, text_string(&lead));
	call_tree_format_frame(tree, branch, line->index, &name);
	name_fit(text_string(&name), MAX(view->ui->width - width, LEAST_NAME_WIDTH), text);
}

static void format_line(struct view *view, size_t number, struct text *text)
{
	const struct histogram *histogram = view->state;
	const struct outline_line *line = &histogram->outline.lines.items[number];
	size_t indent = (size_t)INDENT_PER_LEVEL * histogram->table.rows.items[line->row].key.level;
	size_t start = text->count;
	AUTO_TEXT struct text scratch = { 0 };

	if (line->kind == LINE_FRAME) {
		format_frame(view, line, text);
	} else if (line->kind == LINE_NO_ENTRY) {
		table_print_no_entry(fitted_layout(view), line->row, text);
	} else {
		table_print_row(fitted_layout(view), line->row, &scratch, text);
		text->items[start + indent] = line->mark;
	}
}

static const struct view_class histogram_class = {
	.name = "Histogram",
	.hint = "h: help  +: unfold  a: annotate  c: callers  g: flame graph  o: sort",
	.actions = histogram_actions,
	.more_actions = histogram_query_actions,
	.state_size = sizeof(struct histogram),
	.fill = fill,
	.clear = clear,
	.close = close_histogram,
	.format_headings = format_headings,
	.format_line = format_line,
	.function_at_cursor = histogram_site,
	.pick_pattern = histogram_pick_pattern,
	.is_table = true,
};

void open_histogram(struct ui *ui)
{
	view_open(ui, &histogram_class, NULL);
}
