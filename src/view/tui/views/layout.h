/*
 * The state of the data type view, shared by its drawing code and its key actions. This header is
 * private to its folder.
 */
#pragma once

#include "view/tui/views.h"

struct layout_line {
	u32 row;
	u32 toucher; /* NO_ID for the line of the row itself */
};

struct layout_view {
	u64 type; /* the type's `layout` hash */
	char *object;
	DICT(struct {
		u32 key;
		bool is_folded;
	}) folds; /* by row */

	struct layout layout;
	struct layout_sharing sharing;
	VECTOR(struct layout_line) lines;
};

extern const struct action layout_actions[];

/* Opens a page with the threads that touch a row's member. */
void open_member_threads(struct ui *ui, const struct layout_sharing *sharing, u32 row);

bool layout_view_is_folded(const struct layout_view *state, u32 row);
void layout_view_aim(struct layout_view *state, const struct hot_type *type);

/* Opens the advice on the struct that holds the selected line. */
void layout_show_advice(struct view *view);
