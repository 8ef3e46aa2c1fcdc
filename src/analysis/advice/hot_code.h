/*
 * Sampled functions, divided into loops, with the members that each loop uses. A loop has only the
 * blocks that are in none of its inner loops, and the code outside all loops counts as one more.
 * This header is private to its folder.
 */
#pragma once

#include "analysis/code/costs.h"
#include "datatype/flow/outline.h"
#include "profile/typing.h"

/* How often a block runs, beside the rest of its loop. */
enum frequency {
	RUNS_NEVER,
	RUNS_SOMETIMES, /* the samples cannot tell */
	RUNS_OFTEN
};

struct hot_loop {
	u64 period;
	u64 threads; /* a bit for each thread of a process that has samples in it */
};

struct outlined_function {
	const struct hot_function *function;
	struct function_outline outline; /* borrowed from the typing or from `storage` */
	struct function_outline storage;
	enum frequency *frequencies; /* by block */
	struct hot_loop *loops;	     /* by the block at the head, and then the code outside them */
};

struct hot_code {
	const struct typing *typing;
	const struct costs *costs;
	VECTOR(struct outlined_function) functions; /* hottest first */
	u32 *function_of, *block_of;		    /* by location; NO_ID if it has none */
};

/* `is_wanted` has an entry for each of the costs' functions. Uses all workers. */
void hot_code_init(struct hot_code *code, const struct selection *selection,
		   const struct typing *typing, const struct costs *costs, const bool *is_wanted);
void hot_code_deinit(struct hot_code *code);

/* Returns an index into the function's loops. */
static inline u32 outlined_loop_of(const struct outlined_function *function, u32 block)
{
	u32 head = function->outline.blocks.items[block].loop;

	return head == NO_ID ? function->outline.blocks.count : head;
}

static inline struct cost lead_cost_at(const struct costs *costs, u32 location)
{
	return costs_at(costs, location)[costs->event_set->lead];
}
