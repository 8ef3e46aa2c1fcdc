#include "datatype/flow/dominators.h"

enum {
	MOST_SWEEPS = 16 /* code without jumps into loops needs two */
};

static u32 *new_ids(u32 count)
{
	return memset(NEW_ARRAY(u32, count + 1), 0xff, count * sizeof(u32));
}

static struct neighbour_lists list_neighbours(const arc_vector *arcs, u32 count, bool backwards)
{
	struct neighbour_lists lists = { NEW_ARRAY(u32, count + 1),
					 NEW_ARRAY(u32, arcs->count + 1) };

	vector_each (arc, arcs)
		lists.starts[backwards ? arc->to : arc->from]++;
	for (u32 node = 0; node < count; node++)
		lists.starts[node + 1] += lists.starts[node];
	vector_each (arc, arcs)
		lists.nodes[--lists.starts[backwards ? arc->to : arc->from]] =
			backwards ? arc->from : arc->to;
	return lists;
}

static void search_depth_first(struct dominators *dominators, const arc_vector *arcs, u32 root)
{
	struct neighbour_lists successors = list_neighbours(arcs, dominators->count, false);
	AUTO_FREE u32 *followed = NEW_ARRAY(u32, dominators->count);
	id_vector path = { 0 };

	dominators->first_rank[root] = 0;
	vector_push(&path, root);
	while (path.count) {
		u32 node = *vector_last(&path), arc = successors.starts[node] + followed[node]++;

		if (arc == successors.starts[node + 1]) {
			dominators->rank[node] = dominators->finished.count;
			vector_push(&dominators->finished, node);
			path.count--;
		} else if (dominators->first_rank[successors.nodes[arc]] == NO_ID) {
			dominators->first_rank[successors.nodes[arc]] = dominators->finished.count;
			vector_push(&path, successors.nodes[arc]);
		}
	}
	vector_deinit(&path);
	free(successors.starts);
	free(successors.nodes);
}

static u32 common_dominator(const struct dominators *dominators, u32 a, u32 b)
{
	while (a != b) {
		if (dominators->rank[a] < dominators->rank[b])
			a = dominators->immediate[a];
		else
			b = dominators->immediate[b];
	}
	return a;
}

/* One pass of the algorithm of Cooper, Harvey and Kennedy. Returns whether anything changed. */
static bool sweep(struct dominators *dominators)
{
	const struct neighbour_lists *before = &dominators->predecessors;
	bool has_changed = false;

	for (size_t rank = dominators->finished.count - 1; rank-- > 0;) {
		u32 node = dominators->finished.items[rank], found = NO_ID;

		for (u32 i = before->starts[node]; i < before->starts[node + 1]; i++) {
			u32 other = before->nodes[i];

			if (dominators->immediate[other] != NO_ID)
				found = found == NO_ID ? other
						       : common_dominator(dominators, found, other);
		}
		has_changed |= found != dominators->immediate[node];
		dominators->immediate[node] = found;
	}
	return has_changed;
}

void dominators_init(struct dominators *dominators, const arc_vector *arcs, u32 count, u32 root)
{
	*dominators =
		(struct dominators){ count, new_ids(count), list_neighbours(arcs, count, true),
				     .rank = new_ids(count), .first_rank = new_ids(count) };
	search_depth_first(dominators, arcs, root);
	dominators->immediate[root] = root;
	for (int sweeps = 0; sweeps < MOST_SWEEPS && sweep(dominators);)
		sweeps++;
	dominators->immediate[root] = NO_ID;
}

void dominators_deinit(struct dominators *dominators)
{
	free(dominators->immediate);
	free(dominators->predecessors.starts);
	free(dominators->predecessors.nodes);
	vector_deinit(&dominators->finished);
	free(dominators->rank);
	free(dominators->first_rank);
}

/* Adds the predecessors of a node that the search reached by way of the head. */
static void push_predecessors(const struct dominators *dominators, u32 node, u32 head,
			      id_vector *pending)
{
	const struct neighbour_lists *before = &dominators->predecessors;

	for (u32 i = before->starts[node]; i < before->starts[node + 1]; i++) {
		u32 rank = dominators->rank[before->nodes[i]];

		if (rank >= dominators->first_rank[head] && rank <= dominators->rank[head])
			vector_push(pending, before->nodes[i]);
	}
}

/* The head of the outermost loop so far that holds the node, or else the node itself. */
static u32 outermost(u32 *outer, u32 node)
{
	for (; outer[node] != NO_ID; node = outer[node]) {
		if (outer[outer[node]] != NO_ID)
			outer[node] = outer[outer[node]];
	}
	return node;
}

/* Inner loops are finished first, and each then stands in the outer ones as its head alone. */
u32 *dominators_find_loops(const struct dominators *dominators)
{
	u32 *loops = new_ids(dominators->count);
	AUTO_FREE u32 *outer = new_ids(dominators->count);
	id_vector pending = { 0 };

	vector_each (head, &dominators->finished) {
		push_predecessors(dominators, *head, *head, &pending);
		if (pending.count)
			loops[*head] = *head;
		while (pending.count) {
			u32 node = outermost(outer, pending.items[--pending.count]);

			if (node == *head)
				continue;
			outer[node] = *head;
			loops[node] = loops[node] == NO_ID ? *head : loops[node];
			push_predecessors(dominators, node, *head, &pending);
		}
	}
	vector_deinit(&pending);
	return loops;
}
