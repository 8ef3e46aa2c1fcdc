/*
 * The control flow graph of a function, including the edges through jump tables. This header is
 * private to its folder.
 */
#pragma once

#include "binary/arch/arch.h"
#include "binary/image/image.h"

/*
 * A basic block. A block without steps is a hub: it stands for a jump table, and has an edge to
 * each of the table's targets.
 */
struct flow_block {
	u32 first, end;
	u32 first_edge, end_edge;
	u32 rank;	 /* its place in the graph's `order` */
	bool is_orphan;	 /* no known edge leads to it, as with an exception handler */
	bool is_join;	 /* there is more than one way into it */
	bool continues;	 /* the only way into it is from the block before it */
	bool is_settled; /* the solver no longer changes its state */
	bool has_lead; /* the solver has seen something to infer from in the chain that it begins */
};

struct flow_edge {
	u64 from; /* `from` and `to` are block indices */
	u32 to;
};

struct flow_graph {
	VECTOR(struct flow_block) blocks;
	VECTOR(struct flow_edge) edges;
	u32 *block_of; /* the block of each step */
	u32 *order;    /* all blocks in reverse postorder, in which only loops lead backwards */
};

/* Builds the graph, and sets `starts_block` in the steps that begin a basic block. */
void flow_graph_init(struct flow_graph *graph, step_vector *steps, u32 entry,
		     const struct arch *arch, struct image *image);
void flow_graph_deinit(struct flow_graph *graph);

/*
 * A chain is a block and those that continue it, which can only be run together. Returns the block
 * after the chain that `head` begins. A hub continues no block.
 */
static inline u32 flow_graph_chain_end(const struct flow_graph *graph, u32 head)
{
	do
		head++;
	while (head < graph->blocks.count && graph->blocks.items[head].continues);
	return head;
}

/*
 * Spreads each block's bits in `marks` to the blocks that follow it, or with `backwards` to those
 * that lead to it. A bit never crosses an edge into a block that has the bit in `barriers`. In a
 * very tangled graph the bits may stop short.
 */
void flow_graph_spread(const struct flow_graph *graph, u64 *marks, const u64 *barriers,
		       bool backwards);
