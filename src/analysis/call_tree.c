#include "analysis/call_tree.h"

#include <math.h>

/* A path being followed down the tree. */
struct walker {
	const u32 *at;
	u32 left; /* frames */
	u32 node; /* of the frame at hand, once a fork is weighed */
	u64 period, samples;
};

/* How many walkers ahead their stacks are fetched. */
enum {
	LOOK_AHEAD = 16
};

/* The walkers that go on to one node at a fork. */
struct fork_slot {
	u64 period, samples;
	u32 count, position;
};

static const struct graph_options *graph_of(const struct table *table)
{
	return &table->query->options.graph;
}

static inline u32 node_of(const struct call_tree *tree, u32 frame)
{
	return tree->table->paths.frames.items[frame].node;
}

static u64 least_period_below(const struct call_tree *tree, const struct branch *parent)
{
	const struct graph_options *graph = graph_of(tree->table);

	if (graph->style != GRAPH_FRACTAL)
		return table_least_branch(tree->table);
	return (u64)MIN(
		ceil((double)(parent->period - parent->own_period) * (graph->threshold / 100)),
		0x1p63);
}

/* How many frames all the walkers have in common from where they stand. */
static u32 shared_length(const struct call_tree *tree, const struct walker *walkers, size_t count)
{
	u32 length = walkers[0].left;

	for (size_t i = 1; i < count && length > 1; i++) {
		const u32 *first = walkers[0].at, *other = walkers[i].at;
		u32 most = MIN(length, walkers[i].left);

		if (i + LOOK_AHEAD < count)
			__builtin_prefetch(walkers[i + LOOK_AHEAD].at);
		length = 1;
		while (length < most &&
		       (first[length] == other[length] ||
			node_of(tree, first[length]) == node_of(tree, other[length])))
			length++;
	}
	return length;
}

static const struct site *site_of_node(const struct call_tree *tree, u32 node)
{
	return &tree->table->profile->sites[tree->table->paths.node_locations.items[node]];
}

static int compare_nodes(const void *left, const void *right, void *data)
{
	const struct call_tree *tree = data;
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	const struct symbol *first = site_of_node(tree, a)->symbol,
			    *second = site_of_node(tree, b)->symbol;
	const u32 *locations = tree->table->paths.node_locations.items;
	int order = COMPARE(tree->slots.items[b].period, tree->slots.items[a].period);

	if (!order)
		order = first && second ? strcmp(symbol_name(first), symbol_name(second))
					: !first - !second;
	if (!order)
		order = location_precedes(tree->table->profile, locations[a], locations[b]) ? -1
											    : 1;
	return order;
}

/* Moves the walkers past the branch, and adds up where they go next. */
static void weigh_fork(struct call_tree *tree, struct branch *branch, struct walker *walkers,
		       size_t count)
{
	u32 length = branch->length;

	tree->nodes_met.count = 0;
	for (struct walker *walker = walkers; walker < walkers + count; walker++) {
		if (walker + LOOK_AHEAD < walkers + count)
			__builtin_prefetch(walker[LOOK_AHEAD].at + length);
		walker->at += length;
		walker->left -= length;
		if (!walker->left) {
			branch->own_period += walker->period;
			branch->own_samples += walker->samples;
			continue;
		}
		walker->node = node_of(tree, *walker->at);

		struct fork_slot *slot = &tree->slots.items[walker->node];
		if (!slot->count++)
			vector_push(&tree->nodes_met, walker->node);
		slot->period += walker->period;
		slot->samples += walker->samples;
	}
}

/* Leaves in nodes_met those that pass the threshold, largest first. */
static void prune_fork(struct call_tree *tree, u64 least)
{
	size_t kept = 0;

	vector_each (node, &tree->nodes_met) {
		if (tree->slots.items[*node].period >= least)
			tree->nodes_met.items[kept++] = *node;
		else
			tree->slots.items[*node] = (struct fork_slot){ 0 };
	}
	tree->nodes_met.count = kept;
	vector_sort(&tree->nodes_met, compare_nodes, tree);
}

/* The first child usually takes most of the walkers, so those are moved only once. */
static void regroup(struct call_tree *tree, struct walker *walkers, size_t count, size_t kept)
{
	struct walker *spare = tree->spare_walkers.items;
	u32 first_node = tree->nodes_met.items[0];
	size_t in_first = 0;

	for (size_t i = 0; i < count; i++) {
		struct walker walker = walkers[i];

		if (walker.left && walker.node == first_node)
			walkers[in_first++] = walker;
		else if (walker.left && tree->slots.items[walker.node].count)
			spare[tree->slots.items[walker.node].position++] = walker;
	}
	memcpy(walkers + in_first, spare + in_first, (kept - in_first) * sizeof(*walkers));
}

/*
 * Gives the branch its children, and regroups the walkers so that each child's lie together. Until
 * a child's own turn comes, `first_child` and `child_count` say where its walkers are.
 */
static void fork_branch(struct call_tree *tree, u32 id, size_t start, size_t count)
{
	struct walker *walkers = tree->walkers.items + start;
	struct branch *branch = &tree->branches.items[id];
	u32 position = 0;

	weigh_fork(tree, branch, walkers, count);
	prune_fork(tree, least_period_below(tree, branch));
	branch->first_child = tree->branches.count;
	branch->child_count = tree->nodes_met.count;
	vector_each (node, &tree->nodes_met) {
		struct fork_slot *slot = &tree->slots.items[*node];

		vector_push(&tree->branches, { .parent = id,
					       .first_child = start + position,
					       .child_count = slot->count,
					       .period = slot->period,
					       .samples = slot->samples });
		slot->position = position;
		position += slot->count;
	}
	if (position)
		regroup(tree, walkers, count, position);
	vector_each (node, &tree->nodes_met)
		tree->slots.items[*node] = (struct fork_slot){ 0 };
}

/* Depth first, so that the walkers of a subtree stay in the cache. */
static void grow(struct call_tree *tree, u32 id)
{
	struct branch *branch = &tree->branches.items[id];
	size_t start = branch->first_child, count = branch->child_count;

	if (id != ROOT_BRANCH) {
		branch->frames = tree->walkers.items[start].at;
		branch->length = shared_length(tree, tree->walkers.items + start, count);
	}
	fork_branch(tree, id, start, count);
	for (u32 i = 0; i < tree->branches.items[id].child_count; i++)
		grow(tree, tree->branches.items[id].first_child + i);
}

void call_tree_build(struct call_tree *tree, const struct table *table, u32 row)
{
	const struct paths *paths = &table->paths;
	struct branch root = { 0 };

	tree->table = table;
	tree->row = row;
	tree->branches.count = tree->walkers.count = 0;
	if (tree->slots.count < paths->node_locations.count)
		vector_extend(&tree->slots, paths->node_locations.count - tree->slots.count);
	for (u32 i = 0; i < table->rows.items[row].occurrence_count; i++) {
		struct occurrence occurrence =
			table->occurrences.items[table->rows.items[row].first_occurrence + i];
		const u64 *sums = &paths->sums.items[(size_t)occurrence.path * table->query->sums];

		vector_push(
			&tree->walkers,
			{
				.at = paths_at(paths, occurrence.path)->frames + occurrence.start,
				.left = paths_depth(paths, occurrence.path) - occurrence.start,
				.period = sums[SUM_PERIOD],
				.samples = sums[SUM_SAMPLES],
			});
		root.period += sums[SUM_PERIOD];
		root.samples += sums[SUM_SAMPLES];
	}
	vector_reserve(&tree->walkers, 0);
	vector_reserve(&tree->spare_walkers, tree->walkers.count);
	root.child_count = tree->walkers.count;
	vector_push(&tree->branches, root);
	grow(tree, ROOT_BRANCH);
}

void call_tree_deinit(struct call_tree *tree)
{
	vector_deinit(&tree->branches);
	vector_deinit(&tree->walkers);
	vector_deinit(&tree->spare_walkers);
	vector_deinit(&tree->slots);
	vector_deinit(&tree->nodes_met);
}

bool call_tree_has_trunk(const struct call_tree *tree)
{
	const struct branch *root = &tree->branches.items[ROOT_BRANCH];

	return root->child_count == 1 && tree->branches.items[root->first_child].period ==
						 table_row_period(tree->table, tree->row, 0);
}

u64 call_tree_base(const struct call_tree *tree, u32 branch)
{
	const struct branch *parent = &tree->branches.items[branch];

	if (graph_of(tree->table)->style != GRAPH_FRACTAL)
		return tree->table->totals.items[0].period;
	if (branch == ROOT_BRANCH || (parent->parent == ROOT_BRANCH && call_tree_has_trunk(tree)))
		return table_row_period(tree->table, tree->row, 0);
	return parent->period - parent->own_period;
}

struct call_tree_rest call_tree_rest(const struct call_tree *tree, u32 branch, size_t shown)
{
	const struct branch *parent = &tree->branches.items[branch];
	struct call_tree_rest rest = { call_tree_base(tree, branch), parent->samples };

	if (graph_of(tree->table)->style != GRAPH_FRACTAL || !shown)
		return (struct call_tree_rest){ 0 };
	if (rest.period < parent->period) /* the base leaves out what ends here */
		rest.samples -= parent->own_samples;
	for (u32 i = 0; i < shown; i++) {
		rest.period -= tree->branches.items[parent->first_child + i].period;
		rest.samples -= tree->branches.items[parent->first_child + i].samples;
	}
	return rest;
}

static int compare_ends(const void *left, const void *right, void *data)
{
	const struct branch *branches = data;
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	return branches[a].own_period == branches[b].own_period
		       ? COMPARE(a, b)
		       : COMPARE(branches[b].own_period, branches[a].own_period);
}

void call_tree_list_ends(const struct call_tree *tree, id_vector *ends)
{
	u64 least = MAX(table_least_branch(tree->table), 1);

	ends->count = 0;
	for (u32 id = ROOT_BRANCH + 1; id < tree->branches.count; id++) {
		if (tree->branches.items[id].own_period >= least)
			vector_push(ends, id);
	}
	vector_sort(ends, compare_ends, tree->branches.items);
}

void call_tree_format_frame(const struct call_tree *tree, u32 frame, struct text *text)
{
	const struct query_options *options = &tree->table->query->options;
	const struct site *site = site_of_node(tree, node_of(tree, frame));

	if (!site->symbol) {
		text_add(text, site->location.offset ? "0x" : "");
		text_hex(text, site->location.offset, 0);
		return;
	}
	text_add(text, symbol_name(site->symbol));
	if (options->graph.key == GRAPH_BY_FUNCTION)
		return;
	text_char(text, ' ');
	if (!site_format_line(tree->table->profile->session, site, options->style.full_source_path,
			      text))
		text_format(text, "+%" PRIu64, site->symbol_offset);
}
