/* The tree is a treap. A node's priority is a hash of its start address, so it is not stored. */
#include "machine/address_space.h"

#include "base/hash.h"

/* One change to a space. Nodes from `first_new` on belong to no other space yet. */
struct edit {
	struct address_spaces *spaces;
	u32 first_new;
};

struct halves {
	u32 below, above;
};

static struct space_node *node_at(const struct edit *edit, u32 id)
{
	return &edit->spaces->nodes.items[id];
}

static u32 add_node(const struct edit *edit, struct space_node node)
{
	vector_push(&edit->spaces->nodes, node);
	return edit->spaces->nodes.count - 1;
}

static u32 with_children(const struct edit *edit, u32 id, u32 left, u32 right)
{
	struct space_node *node = node_at(edit, id);

	if (id < edit->first_new && (node->left != left || node->right != right))
		return add_node(edit, (struct space_node){ node->mapping, left, right });
	node->left = left;
	node->right = right;
	return id;
}

static u32 priority(const struct space_node *node)
{
	return hash_bytes(&node->mapping.start, sizeof(node->mapping.start));
}

/* Everything in `below` must lie below everything in `above`. */
static u32 join(const struct edit *edit, u32 below, u32 above)
{
	if (!below || !above)
		return below ? below : above;

	struct space_node low = *node_at(edit, below), high = *node_at(edit, above);
	if (priority(&low) > priority(&high))
		return with_children(edit, below, low.left, join(edit, low.right, above));
	return with_children(edit, above, join(edit, below, high.left), high.right);
}

/* Splits a tree into the mappings that start below the address and all the others. */
static struct halves split(const struct edit *edit, u32 tree, u64 address)
{
	if (!tree)
		return (struct halves){ 0 };

	struct space_node node = *node_at(edit, tree);
	if (node.mapping.start < address) {
		struct halves halves = split(edit, node.right, address);

		return (struct halves){ with_children(edit, tree, node.left, halves.below),
					halves.above };
	}

	struct halves halves = split(edit, node.left, address);
	return (struct halves){ halves.below, with_children(edit, tree, halves.above, node.right) };
}

static u32 append(const struct edit *edit, u32 tree, struct mapping mapping)
{
	if (mapping.start >= mapping.end || mapping.object == NO_ID)
		return tree;
	return join(edit, tree, add_node(edit, (struct space_node){ .mapping = mapping }));
}

u32 address_space_map(struct address_spaces *spaces, u32 space, const struct mapping *mapping)
{
	if (mapping->start >= mapping->end)
		return space;
	if (!spaces->nodes.count)
		vector_extend(&spaces->nodes,
			      1); /* so that no node has the id of the empty space */

	/* What is left of the older mappings that stick out at either end. */
	const struct mapping *first = address_space_find(spaces, space, mapping->start);
	const struct mapping *last = address_space_find(spaces, space, mapping->end - 1);
	if (first && first == last && first->object == mapping->object &&
	    first->bias == mapping->bias && first->protection == mapping->protection)
		return space; /* nothing changes, as when a JIT repeats an mprotect() */

	struct mapping head = first ? *first : *mapping, tail = last ? *last : *mapping;
	head.end = mapping->start;
	tail.start = mapping->end;

	const struct edit edit = { spaces, spaces->nodes.count };
	struct halves outer = split(&edit, space, head.start);
	u32 above = split(&edit, outer.above, mapping->end).above;
	u32 middle = append(&edit, append(&edit, append(&edit, EMPTY_SPACE, head), *mapping), tail);
	return join(&edit, join(&edit, outer.below, middle), above);
}

const struct mapping *address_space_find(const struct address_spaces *spaces, u32 space,
					 u64 address)
{
	while (space) {
		const struct space_node *node = &spaces->nodes.items[space];

		if (address >= node->mapping.start && address < node->mapping.end)
			return &node->mapping;
		space = address < node->mapping.start ? node->left : node->right;
	}
	return NULL;
}

struct mapping address_space_range(const struct address_spaces *spaces, u32 space, u64 address)
{
	u64 start = 0, end = UINT64_MAX;

	while (space) {
		const struct space_node *node = &spaces->nodes.items[space];
		bool is_below = address < node->mapping.start;

		if (address - node->mapping.start < node->mapping.end - node->mapping.start)
			return node->mapping;
		start = is_below ? start : node->mapping.end;
		end = is_below ? node->mapping.start : end;
		space = is_below ? node->left : node->right;
	}
	return (struct mapping){ start, end, .object = NO_ID };
}

const struct mapping *address_space_find_from(const struct address_spaces *spaces, u32 space,
					      u64 address)
{
	const struct mapping *lowest = NULL;

	while (space) {
		const struct space_node *node = &spaces->nodes.items[space];

		if (address < node->mapping.end)
			lowest = &node->mapping;
		space = address < node->mapping.end ? node->left : node->right;
	}
	return lowest;
}

const struct mapping *address_space_find_before(const struct address_spaces *spaces, u32 space,
						u64 address)
{
	const struct mapping *found = NULL;

	while (space != EMPTY_SPACE) {
		const struct space_node *node = &spaces->nodes.items[space];
		bool is_before = node->mapping.start < address;

		found = is_before ? &node->mapping : found;
		space = is_before ? node->right : node->left;
	}
	return found;
}

u64 address_space_end(const struct address_spaces *spaces, u32 space)
{
	u64 end = 0;

	for (; space; space = spaces->nodes.items[space].right)
		end = spaces->nodes.items[space].mapping.end;
	return end;
}

void address_spaces_deinit(struct address_spaces *spaces)
{
	vector_deinit(&spaces->nodes);
}
