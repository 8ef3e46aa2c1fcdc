/* The ways into each view. A site that does not lend itself to the view gets a message instead. */
#pragma once

#include "view/tui/view.h"

void open_first_view(struct ui *ui);
void open_event_menu(struct ui *ui);
void open_histogram(struct ui *ui);
void open_blocks(struct ui *ui);
void open_callers(struct ui *ui, const struct site *site);

/* With the site's widest box selected. It may be NULL. */
void open_flame_graph(struct ui *ui, const struct site *site);

enum landing {
	AT_HOTTEST,
	AT_SITE
};

/* An inlined function is shown where it lies in the real one. */
static inline enum landing landing_for(const struct site *site)
{
	return site->symbol && site->symbol->is_inlined ? AT_SITE : AT_HOTTEST;
}

/* With NULL, the function that the UI is to start from. */
void open_code(struct ui *ui, const struct site *site, enum landing landing);
void open_source(struct ui *ui, const struct site *site, enum landing landing);

/* At the member that is accessed. */
void open_layout(struct ui *ui, const struct access *access, const struct object *object);

/* The hottest type that the site's function touches; with NULL, the first of all. */
void open_hottest_layout(struct ui *ui, const struct site *site);

/* Lines of text, which are wrapped. */
void open_page(struct ui *ui, const char *title, const char *lines);
void open_help(struct view *view);
void open_menu(struct view *view, const char *subject);
void open_whole_name(struct ui *ui, const struct site *site);
