/*
 * The dominators and the loops of a directed graph, whose nodes are numbered from 0. This header is
 * private to its folder.
 */
#pragma once

#include "base/vector.h"

struct arc {
	u32 from, to;
};

typedef VECTOR(struct arc) arc_vector;

/* The nodes at the other end of each node's arcs: those of node n are from starts[n] on. */
struct neighbour_lists {
	u32 *starts, *nodes;
};

struct dominators {
	u32 count;
	u32 *immediate; /* by node; NO_ID for the root, and for a node that it does not reach */

	struct neighbour_lists predecessors;
	id_vector finished;	/* the nodes in the order in which a depth-first search left them */
	u32 *rank, *first_rank; /* by node: its place in `finished`, and its descendants' first */
};

void dominators_init(struct dominators *dominators, const arc_vector *arcs, u32 count, u32 root);
void dominators_deinit(struct dominators *dominators);

/* Returns the head of each node's innermost loop, or NO_ID. The caller frees the array. */
u32 *dominators_find_loops(const struct dominators *dominators);
