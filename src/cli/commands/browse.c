#include "cli/commands/browse.h"

#include <locale.h>

#include "view/tui/keys.h"
#include "view/tui/terminal.h"

enum {
	POLL_MS = 25,
	IDLE_MS = 500,
	USUAL_WIDTH = 80,
	USUAL_HEIGHT = 24,
	LARGEST_SIZE = 1000
};

struct error *option_off(void *target, const struct option_value *value)
{
	*(bool *)target = value->negated;
	return NULL;
}

struct error *option_stdio(void *target, const struct option_value *value)
{
	((struct browse_options *)target)->tui = value->negated ? SWITCH_UNSET : SWITCH_OFF;
	return NULL;
}

#define AT(member) offsetof(struct browse_options, member)

const struct option browse_option_rows[] = {
	{ 0, "tui", SWITCH(option_switch, AT(tui)), "use the terminal UI (on a terminal)" },
	{ 0, "keys", VALUE("KEYS", option_string, AT(keys)),
	  "print the UI's screen after these keys, such as '<Down>a', at the size of $COLUMNS and "
	  "$LINES" },
	{ 0 },
};

struct error *browse_choose(const struct browse_options *options,
			    const struct invocation *invocation, bool can_browse, bool *is_chosen)
{
	bool has_terminal = command_has_terminal(invocation);

	*is_chosen = options->keys || options->tui == SWITCH_ON;
	if (*is_chosen && !can_browse)
		return error_create(
			"--tui and --keys do not go with options that only print or write");
	if (*is_chosen && !options->keys && !has_terminal)
		return error_create("--tui needs a terminal; --stdio prints text");
	*is_chosen |= can_browse && has_terminal && !options->tui && !options->is_configured_off;
	return NULL;
}

static int size_from(const char *variable, int usual)
{
	u64 size = 0;

	return getenv(variable) && parse_unsigned(getenv(variable), LARGEST_SIZE, &size) && size
		       ? (int)size
		       : usual;
}

static struct error *replay(const struct browsing *browsing, struct ui *ui, struct screen *screen)
{
	ui_resize(ui, size_from("COLUMNS", USUAL_WIDTH), size_from("LINES", USUAL_HEIGHT));
	TRY(ui_start(ui));
	for (const char *keys = browsing->keys; !ui->is_done; ui_press(ui, keys_take(&keys))) {
		bool has_changed = false;

		if (browsing->poll)
			TRY(browsing->poll(browsing->data, ui, &has_changed));
		ui_draw(ui, screen);
		if (!*keys) {
			screen_print(screen, &browsing->invocation->output.text);
			break;
		}
	}
	return NULL;
}

/* Returns once there is a key, another size, or more to show. */
static struct error *wait_for_news(const struct browsing *browsing, struct ui *ui,
				   struct terminal *terminal, int *key)
{
	for (bool has_changed = false; !has_changed;) {
		int width, height;

		*key = terminal_read_key(terminal, browsing->poll ? POLL_MS : IDLE_MS);
		terminal_measure(terminal, &width, &height);
		has_changed = *key || width != ui->width || height != ui->height;
		ui_resize(ui, width, height);
		if (browsing->poll && !*key)
			TRY(browsing->poll(browsing->data, ui, &has_changed));
	}
	return NULL;
}

/* While a key takes its time, the progress line has the last row. */
static struct error *converse(const struct browsing *browsing, struct ui *ui, struct screen *screen,
			      struct terminal *terminal)
{
	struct progress_line *progress = &browsing->input->progress;

	for (int key = PRESSED_NOTHING;;) {
		progress_line_start(progress);
		if (key)
			ui_press(ui, key);
		if (!ui->is_done)
			ui_draw(ui, screen);
		progress_line_stop(progress);
		if (ui->is_done)
			return NULL;
		terminal_show(terminal, screen);
		TRY(wait_for_news(browsing, ui, terminal, &key));
	}
}

static struct error *use_terminal(const struct browsing *browsing, struct ui *ui,
				  struct screen *screen)
{
	struct terminal *terminal = NULL;
	int width, height;

	ui_resize(ui, USUAL_WIDTH, USUAL_HEIGHT);
	TRY(ui_start(ui));
	progress_line_stop(&browsing->input->progress);
	TRY(error_within(
		terminal_open(&terminal, command_uses_color(browsing->invocation, SWITCH_UNSET)),
		"the terminal UI cannot start (--stdio prints text)"));
	ui->has_color = terminal_has_color(terminal);
	terminal_measure(terminal, &width, &height);
	ui_resize(ui, width, height);

	struct error *error = converse(browsing, ui, screen, terminal);
	terminal_close(terminal);
	return error;
}

struct error *browse(struct browsing *browsing)
{
	struct workspace *workspace = &browsing->input->workspace;
	struct screen screen = { 0 };
	struct ui ui;

	if (!workspace->event_sets.all.count)
		return NULL;
	setlocale(LC_CTYPE, "");
	memory_keep_freed(); /* each zoom frees a table and builds the next */
	ui_init(&ui, workspace, &browsing->ui, browsing->live);

	struct error *error = (browsing->keys ? replay : use_terminal)(browsing, &ui, &screen);
	error = error_first(error, ui.failure);
	ui_deinit(&ui);
	screen_deinit(&screen);
	return error;
}
