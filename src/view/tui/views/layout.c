#include "view/tui/views/layout.h"

#include "view/format/sharing_names.h"
#include "view/format/short_name.h"
#include "view/text/annotate/parts.h"
#include "view/text/annotate/types.h"
#include "view/tui/bookmark.h"

enum {
	NUMBER_WIDTH = 7,
	INDENT = 2
};

bool layout_view_is_folded(const struct layout_view *state, u32 row)
{
	__auto_type fold = dict_find(&state->folds, row);

	return fold && fold->is_folded;
}

void layout_view_aim(struct layout_view *state, const struct hot_type *type)
{
	free(state->object);
	dict_deinit(&state->folds);
	state->type = type->type->layout;
	state->object = string_copy(type->object->long_name);
}

static void add_lines(struct layout_view *state)
{
	const struct layout *layout = &state->layout;

	for (u32 id = 0; id < layout->rows.count; id++) {
		const struct layout_row *row = &layout->rows.items[id];
		bool is_folded = layout_view_is_folded(state, id);

		vector_push(&state->lines, { id, NO_ID });
		for (u32 i = row->touchers.start; !is_folded && i < row->touchers.end; i++)
			vector_push(&state->lines, { id, i });
		while (is_folded && row->kind == LAYOUT_OPENING && id + 1 < layout->rows.count &&
		       (layout->rows.items[id].kind != LAYOUT_CLOSING ||
			layout->rows.items[id].depth != row->depth))
			id++;
	}
}

static struct error *fill(struct view *view)
{
	struct layout_view *state = view->state;
	const struct hot_types *types = ui_hot_types(view->ui);

	view->ui->options.listing.periods_are_times = ui_shows_thread_time(view->ui);
	vector_each (hot, &types->all) {
		if (hot->type->layout == state->type &&
		    string_equals(hot->object->long_name, state->object)) {
			layout_init(&state->layout, types, hot);
			layout_sharing_init(&state->sharing, &state->layout,
					    workspace_thread_costs(view->ui->workspace,
								   ui_event_set(view->ui)));
			add_lines(state);
			view->count = state->lines.count;
			return NULL;
		}
	}
	return error_create("This type has no samples now.");
}

static void clear(struct view *view)
{
	struct layout_view *state = view->state;

	layout_sharing_deinit(&state->sharing);
	state->sharing = (struct layout_sharing){ 0 };
	layout_deinit(&state->layout);
	vector_deinit(&state->lines);
}

static void close_layout(struct view *view)
{
	struct layout_view *state = view->state;

	free(state->object);
	dict_deinit(&state->folds);
}

static int costs_width(const struct view *view)
{
	return cost_cells_width(&view->ui->options.listing, ui_event_set(view->ui));
}

static void format_headings(struct view *view, struct text *text)
{
	const struct layout *layout = &((struct layout_view *)view->state)->layout;
	const struct costs *costs = layout->types->costs;
	const struct listing_style *style = &view->ui->options.listing;
	size_t lead = costs->event_set->lead;
	struct cost all = { 0 };

	costs_add_members(costs, &all, layout->hot->costs);
	text_add(text, "Annotate type: '");
	name_fit(layout->hot->type->name, view->ui->width / 3, text);
	text_format(text, "' (%" PRIu64 " samples, %.2f%% of '%s') in %s\n", all.samples,
		    percent_of(layout->hot->costs[lead].period, costs->totals[lead].period),
		    costs->event_set->title, layout->hot->object->name);
	print_series_names(costs->event_set, "", text);
	text_format(text, "  %*s%*s%*s  Field [Percent: %s]\n", costs_width(view),
		    cost_heading(style->unit), NUMBER_WIDTH, "Offset", NUMBER_WIDTH, "Size",
		    percent_type_name(style->percent));
}

static void format_place(const struct layout *layout, const struct layout_row *row,
			 struct text *text)
{
	bool in_hex = layout->types->typing->options.hex_offsets;

	format_type_offset(row->offset, in_hex, NUMBER_WIDTH, text);
	format_type_offset(row->size, in_hex, NUMBER_WIDTH, text);
	text_repeat(text, ' ', 2 + INDENT * (long)row->depth);
}

static void format_sharing(const struct layout_sharing *sharing, u32 id, struct text *text)
{
	if (sharing->rows[id].kinds) {
		text_add(text, "  ");
		text_ink(text, INK_HOT);
		member_format_conflicts(sharing, id, text);
	}
	if (member_has_threads_to_show(sharing, id)) {
		text_add(text, "  ");
		text_ink(text, INK_FAINT);
		member_format_threads(sharing, id, USUAL_THREADS, text);
	}
}

void open_member_threads(struct ui *ui, const struct layout_sharing *sharing, u32 row)
{
	struct slice threads = sharing->rows[row].threads;
	AUTO_TEXT struct text text = { 0 };

	if (threads.start == threads.end) {
		ui_say(ui, "No thread has a sample on this line.");
		return;
	}
	member_format_conflicts(sharing, row, &text);
	if (!sharing->has_addresses)
		text_add(&text,
			 "Each thread may have an object of its own; `perch c2c record` tells.");
	text_format(&text, "%s%10s%10s  Thread\n", text.count ? "\n\n" : "", "Reads", "Writes");
	for (size_t i = threads.start; i < threads.end; i++) {
		const struct member_thread *thread = &sharing->threads.items[i];

		text_format(&text, "%10" PRIu64 "%10" PRIu64 "  ", thread->reads, thread->writes);
		format_thread(thread->name, thread->tid, &text);
		text_char(&text, '\n');
	}
	open_page(ui, "Threads of the member", text_string(&text));
}

static void format_member(const struct view *view, u32 id, struct text *text)
{
	const struct layout_view *state = view->state;
	const struct layout_row *row = &state->layout.rows.items[id];
	bool is_folded = layout_view_is_folded(state, id);
	bool can_fold = row->kind == LAYOUT_OPENING || row->touchers.start < row->touchers.end;
	AUTO_TEXT struct text type = { 0 };

	text_add(text, !can_fold ? "  " : is_folded ? "+ " : "- ");
	layout_print_costs(&state->layout, row, &view->ui->options.listing, text);
	format_place(&state->layout, row, text);
	type_format_with_lengths(row->type, &type);
	name_fit(text_string(&type), view->ui->width / 3, text);
	text_add(text, row->member ? " " : "");
	layout_print_declarator(row, text);
	text_add(text, is_folded && row->kind == LAYOUT_OPENING ? " ... };" : "");
	format_sharing(&state->sharing, id, text);
}

static void format_line(struct view *view, size_t number, struct text *text)
{
	const struct layout_view *state = view->state;
	const struct layout *layout = &state->layout;
	struct layout_line line = state->lines.items[number];
	const struct layout_row *row = &layout->rows.items[line.row];
	int margin = 4 + costs_width(view) + 2 * NUMBER_WIDTH + INDENT * (int)row->depth;

	if (line.toucher != NO_ID) {
		text_repeat(text, ' ', margin + INDENT);
		text_ink(text, INK_FAINT);
		layout_print_toucher(layout, &layout->touchers.items[line.toucher],
				     &view->ui->options.listing, view->ui->width / 3, text);
	} else if (row->kind == LAYOUT_CLOSING) {
		text_format(text, "%*s};", margin, "");
	} else if (row->kind == LAYOUT_HOLE || row->kind == LAYOUT_CACHE_LINE) {
		text_ink(text, INK_FAINT);
		text_repeat(text, ' ', 2 + costs_width(view));
		format_place(layout, row, text);
		layout_print_gap(row, text);
	} else {
		format_member(view, line.row, text);
	}
}

static u64 period_of(const struct view *view, size_t number)
{
	const struct layout_view *state = view->state;
	struct layout_line line = state->lines.items[number];
	const struct layout_row *row = &state->layout.rows.items[line.row];

	return line.toucher == NO_ID && row->kind == LAYOUT_MEMBER
		       ? row->costs[ui_event_set(view->ui)->lead].period
		       : 0;
}

static const struct view_class layout_class = {
	.name = "Data type",
	.hint = "h: help  Enter: code  A: advice  Tab: next hottest  <, >: other types  q: back",
	.actions = layout_actions,
	.more_actions = cost_actions,
	.state_size = sizeof(struct layout_view),
	.fill = fill,
	.clear = clear,
	.close = close_layout,
	.format_headings = format_headings,
	.format_line = format_line,
	.period_of = period_of,
};

/* Opens the type's layout, and selects the innermost member that contains the offset. */
static void open_type(struct ui *ui, const struct hot_type *type, u64 offset)
{
	struct layout_view aimed = { 0 };

	layout_view_aim(&aimed, type);

	struct view *view = view_open(ui, &layout_class, &aimed);
	for (size_t i = view ? view->count : 0; i-- > 0;) {
		const struct layout_view *state = view->state;
		const struct layout_row *row = &state->layout.rows.items[state->lines.items[i].row];

		if (row->kind == LAYOUT_MEMBER && state->lines.items[i].toucher == NO_ID &&
		    offset - row->offset < row->size &&
		    (!view->cursor || period_of(view, i) >= period_of(view, view->cursor)))
			view_go_to(view, i);
	}
}

/* Opens the hottest type in which one with the name is embedded, at a member of the latter. */
static bool open_enclosing_type(struct ui *ui, const char *name)
{
	const struct hot_types *types = ui_hot_types(ui);

	vector_each (hot, &types->all) {
		u64 offset = UINT64_MAX;

		vector_each (location, &hot->locations) {
			const struct access *access = typing_access(types->typing, *location);

			offset = accessed_type_called(access, name) ? MIN(offset, access->offset)
								    : offset;
		}
		if (offset != UINT64_MAX) {
			open_type(ui, hot, offset);
			return true;
		}
	}
	return false;
}

void open_layout(struct ui *ui, const struct access *access, const struct object *object)
{
	if (!access->type) {
		ui_say(ui, "There is no type to show: %s.", access_type_name(access));
		return;
	}
	vector_each (hot, &ui_hot_types(ui)->all) {
		if (hot->type->layout == access->type->layout &&
		    hot->object->long_name == object->long_name) {
			open_type(ui, hot, access->offset);
			return;
		}
	}
	ui_say(ui, "It touches %s, which has no samples.", access->type->name);
}

static void open_hottest_of_function(struct ui *ui, const struct site *site)
{
	const struct hot_types *types = ui_hot_types(ui);
	const struct costs *costs = types->costs;
	struct bookmark bookmark = bookmark_of(site);
	const struct symbol *function = bookmark_find(&bookmark, ui_session(ui)).symbol;
	u64 most = 0;
	u32 hottest = NO_ID;

	bookmark_deinit(&bookmark);
	vector_each (one, &costs->places) {
		u64 period = costs_at(costs, one->location)[costs->event_set->lead].period;

		if (costs->profile->sites[one->location].symbol == function &&
		    typing_access(types->typing, one->location)->type && period > most) {
			most = period;
			hottest = one->location;
		}
	}
	if (hottest == NO_ID)
		ui_say(ui, "None of the samples in this function has a type.");
	else
		open_layout(ui, typing_access(types->typing, hottest),
			    costs->profile->sites[hottest].object);
}

void open_hottest_layout(struct ui *ui, const struct site *site)
{
	const char *name = ui->options.first_type;

	if (site) {
		open_hottest_of_function(ui, site);
		return;
	}
	vector_each (hot, &ui_hot_types(ui)->all) {
		if (!name || type_is_called(hot->type, name)) {
			open_type(ui, hot, UINT64_MAX);
			return;
		}
	}
	if (name && open_enclosing_type(ui, name))
		return;
	if (name)
		ui_say(ui,
		       "No type called '%s' has samples; "
		       "`perch report -s type` lists those that do.",
		       name);
	else
		ui_say(ui, "No sample has a type.");
}
