/*
 * Builds a row's call tree by moving all its stacks, the walkers, down from the root together.
 * Comparing them frame by frame would touch every stack at every fork. Instead one stack is chosen
 * as the guide, each stack is compared with it once, and the stacks are sorted by the length of the
 * prefix that they share with it. Each fork along the guide then handles only the walkers that
 * leave the guide there. A bundle of paths is a single walker for as long as its paths keep
 * together.
 */
#include "analysis/stacks/call_tree.h"

#include <math.h>

/* A bundle of paths being followed down the tree. They all have the frame at `at`. */
struct walker {
	const u32 *at; /* in the first path */
	u32 first, end;
	u16 passed, left; /* the frames of the first path before `at`, and from it on */
	union {
		u32 agreed; /* how many frames it shares with the guide */
		u32 slot;   /* of the node that it goes to after leaving the guide */
	};
	u64 period, samples;
};

/* The walkers of one branch. */
struct party {
	u32 start, count;
	u32 followed; /* guide frames above the branch; 0 if there is no guide yet */
};

/* How many walkers ahead stacks are prefetched. */
enum {
	LOOK_AHEAD = 16
};

/* The walkers that go on to one node at a fork. */
struct fork_slot {
	u64 period, samples;
	u32 node, position;
	u32 count; /* 0 in a free slot */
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

static inline void walker_init(struct walker *walker, const struct paths *paths,
			       struct occurrence bundle)
{
	const struct path_link *first = &paths->links[bundle.first],
			       *end = &paths->links[bundle.end];

	walker->at = paths_at(paths, bundle.first)->frames + bundle.start;
	walker->first = bundle.first;
	walker->end = bundle.end;
	walker->passed = bundle.start;
	walker->left = paths_depth(paths, bundle.first) - bundle.start;
	walker->agreed = 0;
	walker->period = end->period_before - first->period_before;
	walker->samples = end->samples_before - first->samples_before;
}

/* The walkers are known to agree in their first `length` frames. */
static u32 agreement(const struct call_tree *tree, const struct walker *a, const struct walker *b,
		     u32 length)
{
	u32 most = MIN(a->left, b->left);

	while (length < most && (a->at[length] == b->at[length] ||
				 node_of(tree, a->at[length]) == node_of(tree, b->at[length])))
		length++;
	return length;
}

/*
 * Adds the walker to `spare_walkers`, with its agreement. The paths that part from its first one
 * before that has left the guide become walkers of their own.
 */
static void follow_guide(struct call_tree *tree, const struct walker *guide,
			 const struct walker *walker, u32 known)
{
	const struct paths *paths = &tree->table->paths;
	u32 agreed = agreement(tree, guide, walker, known), end = walker->end;
	u32 fork = walker->first + 1;

	while (fork < end && paths->links[fork].shared > walker->passed + agreed)
		fork = paths->links[fork].bundle_end;

	struct walker *added = vector_add(&tree->spare_walkers);
	if (fork < end)
		walker_init(added, paths,
			    (struct occurrence){ walker->first, fork, walker->passed });
	else
		*added = *walker;
	added->agreed = agreed;
	for (; fork < end; fork = paths->links[fork].bundle_end) {
		struct walker rest;

		walker_init(&rest, paths,
			    (struct occurrence){ fork, MIN(paths->links[fork].bundle_end, end),
						 walker->passed });
		follow_guide(tree, guide, &rest, paths->links[fork].shared - walker->passed);
	}
}

/*
 * Picks a guide among a party whose walkers have the same first frame. Moves the party to the end
 * of `walkers`, sorted by the length of the prefix that each shares with the guide.
 */
static void choose_guide(struct call_tree *tree, struct party *party)
{
	const struct walker *walkers = tree->walkers.items + party->start;
	const struct walker *middle = &walkers[party->count / 2];
	u32 path = middle->first + (middle->end - middle->first) / 2;
	struct walker guide;

	walker_init(&guide, &tree->table->paths,
		    (struct occurrence){ path, path + 1, middle->passed });
	tree->spare_walkers.count = tree->positions.count = 0;
	for (size_t i = 0; i < party->count; i++) {
		prefetch_line(walkers[MIN(i + LOOK_AHEAD, party->count - 1)].at);
		follow_guide(tree, &guide, &walkers[i], 1);
	}
	*party = (struct party){ tree->walkers.count, tree->spare_walkers.count };
	vector_reserve(&tree->walkers, party->count);
	tree->walkers.count += party->count;

	u32 *positions = vector_extend(&tree->positions, guide.left + 2);
	vector_each (walker, &tree->spare_walkers)
		positions[walker->agreed + 1]++;
	for (u32 agreed = 1; agreed <= guide.left; agreed++)
		positions[agreed] += positions[agreed - 1];
	vector_each (walker, &tree->spare_walkers)
		tree->walkers.items[party->start + positions[walker->agreed]++] = *walker;
}

static int compare_slots(const void *left, const void *right, void *data)
{
	const struct call_tree *tree = data;
	const struct fork_slot *one = &tree->slots.items[*(const u32 *)left],
			       *other = &tree->slots.items[*(const u32 *)right];
	u32 a = one->node, b = other->node;
	const struct symbol *first = call_tree_site(tree, a)->symbol,
			    *second = call_tree_site(tree, b)->symbol;
	const u32 *locations = tree->table->paths.node_locations.items;
	int order = COMPARE(other->period, one->period);

	if (!order)
		order = first && second ? strcmp(symbol_name(first), symbol_name(second))
					: !first - !second;
	if (!order)
		order = location_precedes(tree->table->profile, locations[a], locations[b]) ? -1
											    : 1;
	return order;
}

/* A fork uses only as many slots as it may need, so a worker's memory follows its own rows. */
static void clear_fork(struct call_tree *tree, size_t most_nodes)
{
	size_t size = BIT(bit_length(most_nodes + most_nodes / 2));

	vector_each (slot, &tree->slots_met)
		tree->slots.items[*slot].count = 0;
	tree->slots_met.count = 0;
	if (tree->slots.count < size)
		vector_extend(&tree->slots, size - tree->slots.count);
	tree->slot_mask = size - 1;
}

/* Returns the node's slot. */
static u32 send_to_node(struct call_tree *tree, u32 node, u32 count, u64 period, u64 samples)
{
	u32 at = hash_mix(node, 0) & tree->slot_mask;

	while (tree->slots.items[at].count && tree->slots.items[at].node != node)
		at = (at + 1) & tree->slot_mask;

	struct fork_slot *slot = &tree->slots.items[at];
	if (!slot->count) {
		*slot = (struct fork_slot){ .node = node };
		vector_push(&tree->slots_met, at);
	}
	slot->count += count;
	slot->period += period;
	slot->samples += samples;
	return at;
}

/* Sums the walkers by the node that follows the branch. Returns how many leave the guide there. */
static u32 weigh_fork(struct call_tree *tree, struct branch *branch, struct walker *walkers,
		      u32 count)
{
	u32 depth = walkers[0].agreed, leaving = 0;
	u64 period = branch->period, samples = branch->samples;

	clear_fork(tree, MIN(count, tree->table->paths.node_locations.count));
	for (; leaving < count && walkers[leaving].agreed == depth; leaving++) {
		struct walker *walker = &walkers[leaving];

		prefetch_line(walkers[MIN(leaving + LOOK_AHEAD, count - 1)].at + depth);
		walker->at += depth;
		walker->passed += depth;
		walker->left -= depth;
		period -= walker->period;
		samples -= walker->samples;
		if (walker->left) {
			walker->slot = send_to_node(tree, node_of(tree, *walker->at), 1,
						    walker->period, walker->samples);
		} else {
			branch->own_period += walker->period;
			branch->own_samples += walker->samples;
		}
	}
	if (leaving < count)
		send_to_node(tree, node_of(tree, walkers[leaving].at[depth]), count - leaving,
			     period, samples);
	return leaving;
}

/* Keeps only those of `slots_met` that pass the threshold, and sorts them largest first. */
static void prune_fork(struct call_tree *tree, u64 least)
{
	size_t kept = 0;

	vector_each (slot, &tree->slots_met) {
		if (tree->slots.items[*slot].period >= least)
			tree->slots_met.items[kept++] = *slot;
		else
			tree->slots.items[*slot].count = 0;
	}
	tree->slots_met.count = kept;
	vector_sort(&tree->slots_met, compare_slots, tree);
}

/* Groups the walkers that left the guide by node, and drops those whose node was pruned. */
static void regroup(struct call_tree *tree, struct walker *walkers, size_t leaving, size_t kept)
{
	struct walker *spare = tree->spare_walkers.items;

	for (size_t i = 0; kept && i < leaving; i++) {
		if (walkers[i].left && tree->slots.items[walkers[i].slot].count)
			spare[tree->slots.items[walkers[i].slot].position++] = walkers[i];
	}
	memcpy(walkers, spare, kept * sizeof(*walkers));
}

static void fork_branch(struct call_tree *tree, u32 id)
{
	struct party party = tree->parties.items[id];
	struct walker *walkers = tree->walkers.items + party.start;
	struct branch *branch = &tree->branches.items[id];
	u32 depth = walkers[0].agreed, leaving = weigh_fork(tree, branch, walkers, party.count),
	    kept = 0;
	u32 guides_node = leaving < party.count ? node_of(tree, walkers[leaving].at[depth]) : NO_ID;

	prune_fork(tree, least_period_below(tree, branch));
	branch->first_child = tree->branches.count;
	branch->child_count = tree->slots_met.count;
	vector_each (met, &tree->slots_met) {
		struct fork_slot *slot = &tree->slots.items[*met];

		vector_push(&tree->branches,
			    { .parent = id, .period = slot->period, .samples = slot->samples });
		if (slot->node == guides_node) {
			vector_push(&tree->parties, { party.start + leaving, slot->count, depth });
		} else {
			vector_push(&tree->parties, { party.start + kept, slot->count });
			slot->position = kept;
			kept += slot->count;
		}
	}
	regroup(tree, walkers, leaving, kept);
}

static void add_up_histories(struct call_tree *tree, struct branch *branch,
			     const struct party *party)
{
	const struct table *table = tree->table;

	branch->first_history = tree->histories.count;
	for (u32 i = 0; i < branch->length; i++) {
		struct history_sums *sums = vector_extend(&tree->histories, 1);

		for (u32 member = 0; member < party->count; member++) {
			const struct walker *walker = &tree->walkers.items[party->start + member];
			u32 location =
				table->paths.frames.items[walker->at[party->followed + i]].location;
			const struct branch_note *note =
				tally_note(&table->profile->tally, location);

			if (note)
				history_sums_add(sums, note, walker->samples);
		}
	}
}

static void grow(struct call_tree *tree, u32 id)
{
	struct party *party = &tree->parties.items[id];
	size_t walkers_before = tree->walkers.count;

	if (id != ROOT_BRANCH && !party->followed)
		choose_guide(tree, party);

	const struct walker *first = &tree->walkers.items[party->start];
	tree->branches.items[id].frames = first->at + party->followed;
	tree->branches.items[id].length = first->agreed - party->followed;
	if (tree->table->query->history_sum)
		add_up_histories(tree, &tree->branches.items[id], party);
	fork_branch(tree, id);
	for (u32 i = 0; i < tree->branches.items[id].child_count; i++)
		grow(tree, tree->branches.items[id].first_child + i);
	tree->walkers.count = walkers_before;
}

void call_tree_build(struct call_tree *tree, const struct table *table, u32 row)
{
	const struct paths *paths = &table->paths;
	u32 first = table->rows.items[row].first_occurrence,
	    count = table->rows.items[row].occurrence_count;
	struct branch root = { 0 };

	tree->table = table;
	tree->row = row;
	tree->branches.count = tree->histories.count = tree->parties.count = tree->walkers.count =
		0;
	for (u32 i = 0; i < count; i++) {
		const struct occurrence *occurrences = table->occurrences.items + first;
		u32 later = occurrences[MIN(i + LOOK_AHEAD, count - 1)].first;

		prefetch_line(&paths->all.items[later]);
		prefetch_line(&paths->links[later]);
		walker_init(vector_add(&tree->walkers), paths, occurrences[i]);
		root.period += vector_last(&tree->walkers)->period;
		root.samples += vector_last(&tree->walkers)->samples;
	}
	tree->spare_walkers.count = 0;
	vector_reserve(&tree->spare_walkers, tree->walkers.count);
	vector_push(&tree->branches, root);
	vector_push(&tree->parties, { .count = tree->walkers.count });
	if (tree->walkers.count)
		grow(tree, ROOT_BRANCH);
}

void call_tree_deinit(struct call_tree *tree)
{
	vector_deinit(&tree->branches);
	vector_deinit(&tree->histories);
	vector_deinit(&tree->walkers);
	vector_deinit(&tree->spare_walkers);
	vector_deinit(&tree->parties);
	vector_deinit(&tree->positions);
	vector_deinit(&tree->slots);
	vector_deinit(&tree->slots_met);
}

bool call_tree_has_trunk(const struct call_tree *tree)
{
	const struct branch *root = &tree->branches.items[ROOT_BRANCH];

	return root->child_count == 1 && tree->branches.items[root->first_child].period ==
						 table_row_period(tree->table, tree->row, 0);
}

bool call_tree_repeats_row(const struct call_tree *tree, const struct branch *trunk)
{
	const struct table *table = tree->table;
	const struct symbol *first = call_tree_site(tree, node_of(tree, trunk->frames[0]))->symbol;

	return table->query->starts_with_symbol &&
	       (!first || !first->is_inlined ||
		first ==
			table->profile->sites[table->rows.items[tree->row].origin.location].symbol);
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
	if (rest.period < parent->period) /* the base excludes the stacks that end here */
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
