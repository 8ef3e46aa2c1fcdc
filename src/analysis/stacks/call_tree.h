/*
 * The call graph of one row of a table. It is built on demand, and only as far as its branches pass
 * the threshold. Any number of threads may build trees from one table.
 */
#pragma once

#include "analysis/table/table.h"

/* A run of frames through which the same samples pass. */
struct branch {
	const u32 *frames; /* ids in the table's paths */
	u32 length;
	u32 first_history; /* with --branch-history, the first frame's index in `histories` */
	u32 parent;
	u32 first_child, child_count; /* the children lie side by side, largest first */
	u64 period, samples;	      /* of all the stacks that pass through */
	u64 own_period, own_samples;  /* of the stacks that end here */
};

enum {
	ROOT_BRANCH = 0
}; /* it has no frames */

/* A zeroed tree is ready for call_tree_build(), which may be called again to reuse the memory. */
struct call_tree {
	const struct table *table;
	u32 row;
	VECTOR(struct branch) branches;
	VECTOR(struct history_sums) histories;

	VECTOR(struct walker) walkers, spare_walkers;
	VECTOR(struct party) parties; /* by branch */
	id_vector positions;
	VECTOR(struct fork_slot) slots; /* a hash table of the nodes at one fork */
	u32 slot_mask;
	id_vector slots_met;
};

void call_tree_build(struct call_tree *tree, const struct table *table, u32 row);
void call_tree_deinit(struct call_tree *tree);

/* Whether all of the row's period passes through one branch, which then needs no percentage. */
bool call_tree_has_trunk(const struct call_tree *tree);

/* Whether the trunk's first frame can be omitted, because the row already begins with its name. */
bool call_tree_repeats_row(const struct call_tree *tree, const struct branch *trunk);

/* Returns the period that counts as 100% for the children of a branch. */
u64 call_tree_base(const struct call_tree *tree, u32 branch);

struct call_tree_rest {
	u64 period, samples;
};

/* In a fractal graph, the part of the base that the first `shown` children leave unexplained. */
struct call_tree_rest call_tree_rest(const struct call_tree *tree, u32 branch, size_t shown);

/*
 * Replaces `ends` with the branches whose own period passes the threshold, largest first. Flat and
 * folded graphs print these.
 */
void call_tree_list_ends(const struct call_tree *tree, id_vector *ends);

/* Appends the label of the frame at `index` in a branch. */
void call_tree_format_frame(const struct call_tree *tree, const struct branch *branch, u32 index,
			    struct text *text);

static inline const struct site *call_tree_site(const struct call_tree *tree, u32 node)
{
	return &tree->table->profile->sites[tree->table->paths.node_locations.items[node]];
}
