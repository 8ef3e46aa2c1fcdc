/*
 * Gives an id to each stack, and to each outer part of a stack. This header is private to its
 * folder.
 */
#pragma once

#include "base/dict.h"
#include "base/pool.h"

enum {
	TRIE_ROOT = 0 /* the node of the empty stack */
};

struct trie_edge {
	u32 parent, frame; /* both are NO_ID for the root */
};

struct trie_node {
	struct trie_edge key;
};

struct stack_trie {
	DICT(struct trie_node) nodes; /* a parent comes before its children */
};

struct trie_stack {
	const u32 *locations; /* innermost first */
	u32 depth;
	u32 node; /* which stack_trie_add() sets */
};

void stack_trie_init(struct stack_trie *trie);
void stack_trie_deinit(struct stack_trie *trie);

/* Adds up to HASH_BATCH stacks. `frame_of` gives the frame of each location. */
void stack_trie_add(struct stack_trie *trie, struct trie_stack *stacks, size_t count,
		    const u32 *frame_of);

/*
 * Returns the position of each node in a depth-first walk that takes siblings in the order of their
 * frames. The caller frees the array.
 */
u32 *stack_trie_number_depth_first(const struct stack_trie *trie, struct pool *pool);
