/* The proposal for a struct, beside its present layout. */
#include "view/format/source_text.h"
#include "view/text/advice_text.h"
#include "view/tui/screen.h"
#include "view/tui/views/layout.h"

enum {
	NARROWEST_SIDE = 24,
	WIDEST_SIDE = 60
};

/* A line for each member, each hole and each border of a cache line. */
static void list_side(const struct advice *advice, const struct arrangement *arrangement,
		      const char *title, struct text *text)
{
	u64 line = 0, filled = 0;

	text_format(text, "%s: %" PRIu64 " bytes\n", title, arrangement->size);
	vector_each (arranged, &arrangement->members) {
		u64 position = arranged->member.position, offset = position / 8;
		u64 period = advice_period_of(advice, arranged);

		if (offset > filled)
			text_format(text, "%6s %5" PRIu64 " (hole of %" PRIu64 ")\n", "", filled,
				    offset - filled);
		if (offset / advice->usage.line_size > line) {
			line = offset / advice->usage.line_size;
			text_format(text, "%12s --- cache line %" PRIu64 " ---\n", "", line);
		}
		if (period)
			text_format(text, "%5.1f%%", percent_of(period, advice->cost.period));
		text_format(text, "%*" PRIu64 " ", period ? 6 : 12, offset);
		source_print_name(&arranged->member, text);
		text_char(text, '\n');
		filled = MAX(filled, offset + declared_size_at(&arranged->member, position));
	}
	text_string(text);
}

static void add_cell(const char *line, int width, struct text *text)
{
	AUTO_FREE char *fitted = string_format("%.*s", (int)line_fitting(line, width), line);

	text_add(text, fitted);
	text_repeat(text, ' ', width - line_width(fitted));
}

static void print_sides(const struct advice *advice, int screen_width, struct text *text)
{
	int width = MAX(MIN((screen_width - 3) / 2, WIDEST_SIDE), NARROWEST_SIDE);
	AUTO_TEXT struct text present = { 0 };
	AUTO_TEXT struct text proposed = { 0 };

	list_side(advice, &advice->present, "Present", &present);
	list_side(advice, &advice->proposed, "Proposed", &proposed);
	text_char(text, '\n');
	for (char *lefts = present.items, *rights = proposed.items;;) {
		const char *left = string_next_line(&lefts), *right = string_next_line(&rights);

		if (!left && !right)
			break;
		add_cell(left ?: "", width, text);
		text_add(text, " | ");
		add_cell(right ?: "", width, text);
		text_char(text, '\n');
	}
}

/* The innermost struct that holds the selected line. */
static const struct data_type *selected_struct(const struct view *view)
{
	const struct layout_view *state = view->state;
	const struct layout_row *row =
		&state->layout.rows.items[state->lines.items[view->cursor].row];
	u32 depth = row->kind == LAYOUT_OPENING || row->kind == LAYOUT_CLOSING ? row->depth + 1
									       : row->depth;

	while (row > state->layout.rows.items &&
	       (row->kind != LAYOUT_OPENING || row->depth >= depth))
		row--;

	const struct data_type *type = row->type;
	while (type->kind == DATA_ARRAY)
		type = type->target;
	return type;
}

void layout_show_advice(struct view *view)
{
	struct ui *ui = view->ui;
	const struct advice_style style = { ui->width, .short_names = true, .is_full = true };
	const struct data_type *type = selected_struct(view);
	AUTO_TEXT struct text text = { 0 };
	struct advice_list list;

	workspace_advice(ui->workspace, ui_event_set(ui), &(struct advice_request){ .type = type },
			 &list);
	vector_each (advice, &list.all) {
		advice_print_heading(&list, advice, &style, &text);
		if (advice->verdict == VERDICT_REORDER)
			print_sides(advice, ui->width, &text);
		advice_print_details(&list, advice, &style, &text);
	}
	advice_list_deinit(&list);
	if (text.count)
		open_page(ui, "Advice", text_string(&text));
	else
		ui_say(ui, "Only a struct with samples gets advice.");
}
