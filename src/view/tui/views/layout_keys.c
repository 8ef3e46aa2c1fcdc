#include "view/tui/views/layout.h"

static struct layout_line selected_line(const struct view *view)
{
	return ((struct layout_view *)view->state)->lines.items[view->cursor];
}

/* Returns the selected line's code. For a member, that is its costliest access. */
static const struct site *selected_site(const struct view *view)
{
	const struct layout *layout = &((struct layout_view *)view->state)->layout;
	struct layout_line line = selected_line(view);
	struct slice touchers = layout->rows.items[line.row].touchers;

	if (touchers.start < touchers.end)
		return &layout->touchers
				.items[line.toucher == NO_ID ? touchers.start : line.toucher]
				.site;
	ui_say(view->ui, "No sampled code touches this line's own bytes.");
	return NULL;
}

static void show_code(struct view *view)
{
	const struct site *site = selected_site(view);

	view->ui->options.shows_types = true;
	if (site)
		(view->ui->key == 'l' ? open_source : open_code)(view->ui, site, AT_SITE);
}

static void show_whole_name(struct view *view)
{
	const struct layout *layout = &((struct layout_view *)view->state)->layout;
	const struct data_type *type = layout->rows.items[selected_line(view).row].type;

	if (selected_line(view).toucher != NO_ID)
		open_whole_name(view->ui, selected_site(view));
	else
		open_page(view->ui, "Whole name", (type ? type : layout->hot->type)->name);
}

static void show_threads(struct view *view)
{
	open_member_threads(view->ui, &((struct layout_view *)view->state)->sharing,
			    selected_line(view).row);
}

static void fold(struct view *view)
{
	struct layout_view *state = view->state;
	const struct layout_row *rows = state->layout.rows.items;
	u32 first = selected_line(view).row, row = first;
	bool is_folded = !layout_view_is_folded(state, first);

	while (selected_line(view).toucher != NO_ID)
		view->cursor--;
	do
		dict_add(&state->folds, row)->is_folded = is_folded;
	while (view->ui->key == 'E' && ++row < state->layout.rows.count &&
	       rows[row].depth > rows[first].depth);
	view_clear(view);
}

static void step(struct view *view)
{
	struct layout_view *state = view->state;
	const struct hot_types *types = state->layout.types;
	size_t next = state->layout.hot - types->all.items + (view->ui->key == '<' ? -1 : 1);

	if (next >= types->all.count || !costs_reach(types->costs, types->all.items[next].costs,
						     view->ui->query.options.percent_limit)) {
		ui_say(view->ui, "There is no %s type.",
		       view->ui->key == '<' ? "hotter" : "cooler");
		return;
	}
	layout_view_aim(state, &types->all.items[next]);
	view_clear(view);
	view->cursor = 0;
}

const struct action layout_actions[] = {
	{ "<Enter>a", show_code, "go to the instruction that touches it", NEEDS_LINE },
	{ "l", show_code, "go to the source line that touches it", NEEDS_LINE },
	{ "A", layout_show_advice, "propose a better order for this struct", NEEDS_LINE },
	{ "w", show_whole_name, "show the whole name", NEEDS_LINE },
	{ "T", show_threads, "list the threads that read and write it", NEEDS_LINE },
	{ "e+", fold, "fold or unfold this member", NEEDS_LINE },
	{ "E", fold, "fold or unfold it with all that is nested in it", NEEDS_LINE },
	{ "<>", step, "go to the next hotter or cooler type", NEEDS_LINE },
	{ 0 },
};
