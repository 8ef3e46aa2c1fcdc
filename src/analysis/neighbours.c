/* The callers and callees of one function, read off the tree of all stacks. */
#include "analysis/flame.h"

/* Whether the call that leads to the node is also made further up its stack. */
static bool repeats_call(const struct flame *flame, u32 node)
{
	const struct flame_node *nodes = flame->nodes.items;
	u32 callee = nodes[node].key.name, caller = nodes[nodes[node].key.parent].key.name;

	for (u32 up = nodes[node].key.parent; up != FLAME_ROOT; up = nodes[up].key.parent) {
		if (nodes[up].key.name == callee && nodes[nodes[up].key.parent].key.name == caller)
			return true;
	}
	return false;
}

static int compare_largest_first(const void *left, const void *right, void *data)
{
	const struct neighbour *a = left, *b = right;
	const struct flame *flame = data;

	return a->period != b->period
		       ? COMPARE(b->period, a->period)
		       : strcmp(flame->names.items[a->key].text, flame->names.items[b->key].text);
}

void neighbours_init(struct neighbours *neighbours, const struct flame *flame, u32 name)
{
	AUTO_FREE bool *is_within = NEW_ARRAY(bool, flame->nodes.count);

	*neighbours = (struct neighbours){ 0 };
	for (u32 node = 1; node < flame->nodes.count; node++) {
		u32 parent = flame->nodes.items[node].key.parent;
		u32 callee = flame->nodes.items[node].key.name;
		u32 caller = flame->nodes.items[parent].key.name;
		const struct flame_cost *cost = &flame_costs(flame, node)[flame->section->lead];

		is_within[node] = is_within[parent] || callee == name;
		if (callee == name) {
			neighbours->period += is_within[parent] ? 0 : cost->period;
			neighbours->own_period += cost->own_period;
		}
		if ((callee != name && caller != name) || !cost->period ||
		    repeats_call(flame, node))
			continue;
		if (callee == name)
			dict_add(&neighbours->callers, caller)->period += cost->period;
		if (caller == name)
			dict_add(&neighbours->callees, callee)->period += cost->period;
	}
	vector_sort(&neighbours->callers, compare_largest_first, flame);
	vector_sort(&neighbours->callees, compare_largest_first, flame);
}

void neighbours_deinit(struct neighbours *neighbours)
{
	dict_deinit(&neighbours->callers);
	dict_deinit(&neighbours->callees);
}
