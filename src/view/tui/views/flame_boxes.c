#include "view/tui/views/flame_boxes.h"

#include <math.h>

#include "base/sort.h"

struct placer {
	struct flame_boxes *boxes;
	const struct flame *flame;
	double cells_per_period, percent_limit;
};

struct ranked_child {
	u64 rank;
	u32 node;
};

static void add_box(const struct placer *placer, struct box box)
{
	u32 depth = placer->flame->nodes.items[box.node].depth;

	if (depth >= placer->boxes->lines.count)
		vector_extend(&placer->boxes->lines, depth + 1 - placer->boxes->lines.count);
	vector_push(&placer->boxes->lines.items[depth], box);
}

/* No box reaches past its parent, even where the sum of damaged periods has overflowed. */
static void place(const struct placer *placer, u32 node, double left, double edge)
{
	const struct flame *flame = placer->flame;
	struct slice children = flame->nodes.items[node].children;
	double right =
		fmin(left + (double)flame_period(flame, node) * placer->cells_per_period, edge);
	VECTOR(struct ranked_child) ranked = { 0 };

	add_box(placer,
		(struct box){ node, (int)lround(left), (int)(lround(right) - lround(left)) });
	for (size_t i = children.start; i < children.end; i++) {
		u64 period = flame_period(flame, flame->order.items[i]);

		if ((double)period * placer->cells_per_period >= 1 &&
		    percent_reaches(percent_of(period, flame_total(flame)), placer->percent_limit))
			vector_push(&ranked, { ~period, flame->order.items[i] });
	}
	vector_sort_by(&ranked, rank);
	vector_each (child, &ranked) {
		place(placer, child->node, left, right);
		left = fmin(left + (double)~child->rank * placer->cells_per_period, right);
	}
	vector_deinit(&ranked);
}

void flame_boxes_init(struct flame_boxes *boxes, const struct flame *flame, u32 zoomed, int width,
		      double percent_limit)
{
	const struct placer placer = { boxes, flame,
				       width / (double)MAX(flame_period(flame, zoomed), 1),
				       percent_limit };

	*boxes = (struct flame_boxes){ 0 };
	for (u32 node = zoomed; node != FLAME_ROOT;) {
		node = flame->nodes.items[node].key.parent;
		add_box(&placer, (struct box){ node, 0, width });
	}
	place(&placer, zoomed, 0, width);
}

void flame_boxes_deinit(struct flame_boxes *boxes)
{
	vector_each (line, &boxes->lines)
		vector_deinit(line);
	vector_deinit(&boxes->lines);
}

const struct box *flame_boxes_find(const struct flame_boxes *boxes, const struct flame *flame,
				   u32 node)
{
	u32 depth = flame->nodes.items[node].depth;

	if (depth >= boxes->lines.count)
		return NULL;
	vector_each (box, &boxes->lines.items[depth]) {
		if (box->node == node)
			return box;
	}
	return NULL;
}
