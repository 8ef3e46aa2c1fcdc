/* What the halves of the flame graph share: the one that shows it, and its keys. */
#pragma once

#include "view/tui/views.h"
#include "view/tui/views/flame_boxes.h"

struct flame_graph {
	bool is_inverted;
	char *sought;
	VECTOR(u64) trail; /* marks of the names that lead to the selected and the zoomed node */
	u32 selected_depth, zoom_depth;

	const struct flame *flame;
	struct flame_boxes boxes;
	u32 selected, zoomed;
	bool *is_found; /* by name */
	u64 found_period;
};

extern const struct action flame_graph_actions[];

/* Zooms in or out as far as it takes to show the node. */
void flame_graph_select(struct view *view, u32 node);
void flame_graph_zoom(struct view *view, u32 node);
