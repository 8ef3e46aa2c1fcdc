/* What the halves of the view of a type share: the one that shows it, and its keys. */
#pragma once

#include "view/tui/views.h"

struct layout_line {
	u32 row;
	u32 toucher; /* NO_ID for the line of the row itself */
};

struct layout_view {
	u64 type; /* the hash of its layout */
	char *object;
	DICT(struct {
		u32 key;
		bool is_folded;
	}) folds; /* by row */

	struct layout layout;
	VECTOR(struct layout_line) lines;
};

extern const struct action layout_actions[];

bool layout_view_is_folded(const struct layout_view *state, u32 row);
void layout_view_aim(struct layout_view *state, const struct hot_type *type);
