#include "view/tui/views/code.h"

static struct listed *listed_of(const struct view *view)
{
	return &((struct code_view *)view->state)->listed;
}

static struct site selected_site(const struct view *view)
{
	return listed_site(listed_of(view), code_row(view));
}

static void go_to_offset(struct view *view, u64 offset)
{
	const struct code_view *code = view->state;

	view_go_to(view, code->line_of_row.items[listing_row_at(&code->listed.listing, offset)]);
}

/* With an imprecise event, the cost of an access shows on the instruction after it. */
static void follow_data(struct view *view)
{
	const struct typing *typing = workspace_type_indexes(view->ui->workspace);
	struct site site = selected_site(view);
	u64 address = site.symbol->start + site.symbol_offset;
	struct function_accesses storage;
	const struct function_accesses *accesses =
		typing_analyse(typing, &listed_of(view)->function.start, &storage);
	struct access access = function_accesses_at(accesses, address, false);

	if (access.outcome == ACCESS_NO_MEMORY &&
	    typing_skids(typing, ui_event_set(view->ui)->events.items[0]))
		access = function_accesses_at(accesses, address, true);
	function_accesses_deinit(&storage);
	open_layout(view->ui, &access, site.object);
}

static void follow_call(struct view *view, const struct listing_row *row)
{
	const struct site *start = &listed_of(view)->function.start;
	struct location location = start->location;

	location.offset += row->instruction->target - start->symbol->start;

	struct site target = site_with_function(ui_session(view->ui), location, DETAIL_SYMBOL);
	open_code(view->ui, &target, AT_SITE);
}

static void follow(struct view *view)
{
	struct code_view *code = view->state;
	const struct listing_row *row = &code->listed.listing.rows.items[code_row(view)];

	if (row->jumps_to != NO_ID) {
		vector_push(&code->jumps, selected_site(view).symbol_offset);
		view_go_to(view, code->line_of_row.items[row->jumps_to]);
	} else if (row->instruction->is_direct) {
		follow_call(view, row);
	} else if (row->instruction->flow == FLOW_RETURN) {
		open_callers(view->ui, &code->listed.function.start);
	} else {
		follow_data(view);
	}
}

static void return_from_jump(struct view *view)
{
	id_vector *jumps = &((struct code_view *)view->state)->jumps;

	if (jumps->count)
		go_to_offset(view, jumps->items[--jumps->count]);
	else
		ui_say(view->ui, "No jump has been followed.");
}

static void step(struct view *view)
{
	if (!listed_step(listed_of(view), view->ui, view->ui->key == '<' ? -1 : 1))
		return;
	((struct code_view *)view->state)->jumps.count = 0;
	view->count = 0; /* so that the old cursor is not remembered in the new function */
	view_clear(view);
}

static void show_source(struct view *view)
{
	struct site site = selected_site(view);

	open_source(view->ui, &site, AT_SITE);
}

static void show_callers(struct view *view)
{
	open_callers(view->ui, &listed_of(view)->function.start);
}

static void show_whole_name(struct view *view)
{
	open_whole_name(view->ui, &listed_of(view)->function.start);
}

static void name_line(struct view *view)
{
	struct site site = selected_site(view);
	AUTO_TEXT struct text line = { 0 };

	if (!site_format_line(ui_session(view->ui), &site, true, &line))
		text_add(&line, "Its source line is not known; build with -g.");
	ui_say(view->ui, "%s", text_string(&line));
}

static void toggle(struct view *view)
{
	struct ui_options *options = &view->ui->options;
	struct listing_style *style = &options->listing;
	const struct {
		int key;
		bool *flag;
	} flags[] = {
		{ 's', &style->shows_source },	{ 'k', &options->hides_line_numbers },
		{ 'o', &style->uses_offsets },	{ 'j', &options->hides_arrows },
		{ 'J', &style->counts_jumps },	{ 'c', &style->shows_cycle_range },
		{ 'T', &options->shows_types }, { 'V', &style->verbose },
	};

	array_each (one, flags)
		*one->flag ^= one->key == view->ui->key;
	view_clear(view);
}

static void toggle_source(struct view *view)
{
	if (!image_has_lines(listed_of(view)->listing.image))
		ui_say(view->ui,
		       "%s has no debug info; build it with -g, or install its debug symbols.",
		       listed_of(view)->function.start.object->name);
	toggle(view);
}

static void toggle_cycles(struct view *view)
{
	if (!listed_of(view)->listing.has_blocks)
		ui_say(view->ui, "No branches were timed in this function; record with -b.");
	toggle(view);
}

static void cycle_offsets(struct view *view)
{
	u64 *level = &view->ui->options.listing.offset_level;

	*level = *level % OFFSETS_ON_ALL + 1;
}

const struct action code_actions[] = {
	{ "<Enter>", follow, "follow the jump or call, or go to the member that it touches",
	  NEEDS_LINE },
	{ "<Backspace>", return_from_jump, "return to the jump that was followed", NEEDS_LINE },
	{ "D", follow_data, "go to the member that it touches", NEEDS_LINE },
	{ "S", show_source, "show the cost of each source line", NEEDS_LINE },
	{ "C", show_callers, "show the function's callers and callees", NEEDS_LINE },
	{ "w", show_whole_name, "show the function's whole name", NEEDS_LINE },
	{ "<>", step, "go to the next hotter or cooler function" },
	{ "s", toggle_source, "put the source among the instructions, or not", NEEDS_LINE },
	{ "k", toggle, "number the source lines, or not" },
	{ "l", name_line, "name the file and line", NEEDS_LINE },
	{ "T", toggle_source, "name the member that each instruction touches, or not", NEEDS_LINE },
	{ "o", toggle, "show the disassembler's text and addresses, or the simple form" },
	{ "O", cycle_offsets, "show offsets on jump targets, calls too, or all" },
	{ "j", toggle, "draw an arrow from the selected jump, or not" },
	{ "J", toggle, "count the jumps to each target, or not" },
	{ "c", toggle_cycles, "show the least and most cycles of each block, or not", NEEDS_LINE },
	{ "V", toggle, "show branch counters as numbers, or as letters" },
	{ "B", action_explain_counters, "say which letter is which branch counter" },
	{ 0 },
};
