#include "analysis/stacks/stack_trie.h"

#include "base/radix.h"

void stack_trie_init(struct stack_trie *trie)
{
	*trie = (struct stack_trie){ 0 };
	dict_intern(&trie->nodes, { NO_ID, NO_ID });
}

void stack_trie_deinit(struct stack_trie *trie)
{
	dict_deinit(&trie->nodes);
}

/* Stacks that go down the trie together, a level at a time, so that their cache misses overlap. */
struct descent {
	struct trie_stack *stacks[HASH_BATCH]; /* those that have frames left */
	size_t count;
};

/* Neighbouring stacks mostly share their outer frames, and then share a lookup too. */
static void descend(struct stack_trie *trie, struct descent *descent, u32 level,
		    const u32 *frame_of)
{
	struct trie_edge edges[HASH_BATCH];
	u32 nodes[HASH_BATCH] = { 0 }, edge_of[HASH_BATCH];
	size_t count = descent->count, distinct = 0;
	u64 last = UINT64_MAX;

	for (size_t i = 0; i < count; i++) {
		const struct trie_stack *stack = descent->stacks[i];
		u32 location = stack->locations[stack->depth - 1 - level];
		u64 step = (u64)stack->node << 32 | location;

		edges[distinct] = (struct trie_edge){ stack->node, frame_of[location] };
		distinct += step != last;
		edge_of[i] = distinct - 1;
		last = step;
	}
	dict_intern_many(&trie->nodes, edges, distinct, nodes);
	descent->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct trie_stack *stack = descent->stacks[descent->count] = descent->stacks[i];

		stack->node = nodes[edge_of[i]];
		descent->count += stack->depth > level + 1;
	}
}

void stack_trie_add(struct stack_trie *trie, struct trie_stack *stacks, size_t count,
		    const u32 *frame_of)
{
	struct descent descent = { 0 };

	assert(count <= HASH_BATCH);
	for (struct trie_stack *stack = stacks; stack < stacks + count; stack++) {
		stack->node = TRIE_ROOT;
		if (stack->depth)
			descent.stacks[descent.count++] = stack;
	}
	for (u32 level = 0; descent.count; level++)
		descend(trie, &descent, level, frame_of);
}

u32 *stack_trie_number_depth_first(const struct stack_trie *trie, struct pool *pool)
{
	const struct trie_node *nodes = trie->nodes.items;
	size_t count = trie->nodes.count;
	u32 *positions = NEW_ARRAY(u32, count);
	AUTO_FREE u32 *descendants = NEW_ARRAY(u32, count);
	AUTO_FREE struct tagged_key *children = NEW_ARRAY(struct tagged_key, count);

	for (size_t id = count; --id > TRIE_ROOT;) {
		descendants[nodes[id].key.parent] += 1 + descendants[id];
		children[id - 1] =
			(struct tagged_key){ (u64)nodes[id].key.parent << 32 | nodes[id].key.frame,
					     id };
	}
	radix_sort(children, count - 1, pool);
	for (size_t i = 0, next = 0; i < count - 1; i++) {
		u32 parent = children[i].key >> 32;

		if (!i || parent != children[i - 1].key >> 32)
			next = positions[parent] + 1;
		positions[children[i].item] = next;
		next += 1 + descendants[children[i].item];
	}
	return positions;
}
