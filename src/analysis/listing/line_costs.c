/* The cost of a function by source line. */
#include "analysis/listing/listing.h"

static struct source_line calling_line(const struct listing *listing, const struct listing_row *row)
{
	const struct inlined_call *call =
		image_find_inlined(listing->image, listing->function->start.location.offset +
							   listing_offset(listing, row));

	while (call && call->outer)
		call = call->outer;
	return call ? call->call : row->line;
}

/* The function's own file comes first, and code without a line last. */
static int compare_lines(const void *left, const void *right, void *first_line)
{
	const struct source_line *a = left, *b = right;
	int order = COMPARE(source_lines_share_file(b, first_line),
			    source_lines_share_file(a, first_line));

	if (!a->path || !b->path)
		return COMPARE(!a->path, !b->path);
	if (!order)
		order = strcmp(a->path, b->path);
	return order ? order : COMPARE(a->number, b->number);
}

void listing_add_up_lines(struct listing *listing, bool at_calls, line_cost_vector *lines)
{
	const struct costs *costs = listing->annotator->costs;
	struct source_line first = inlines_function_line(image_debug_info(listing->image),
							 listing->function->start.symbol->start);
	line_cost_vector parts = { 0 };

	if (at_calls && first.path && first.number > 0)
		vector_push(&parts, { first, costs_allocate(costs, 1, &listing->arena) });
	vector_each (row, &listing->rows) {
		struct source_line line = at_calls ? calling_line(listing, row) : row->line;

		vector_push(&parts,
			    { line.number > 0 ? line : (struct source_line){ 0 }, row->costs });
	}
	vector_sort(&parts, compare_lines, &first);
	vector_each (part, &parts) {
		if (part == parts.items || compare_lines(&part[-1], part, &first) != 0)
			vector_push(lines,
				    { part->line, costs_allocate(costs, 1, &listing->arena) });
		costs_add(vector_last(lines)->costs, part->costs, costs_series_count(costs));
	}
	vector_deinit(&parts);
}
