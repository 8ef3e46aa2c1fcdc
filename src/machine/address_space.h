/*
 * The memory mappings of a process. An address space is an immutable tree, identified by the id of
 * its root: mapping something gives a new space that shares most nodes with the old one. So every
 * past state stays readable, and a fork copies one integer. Any number of threads may look up
 * addresses as long as no thread adds a mapping.
 */
#pragma once

#include "base/vector.h"

enum {
	EMPTY_SPACE = 0
};

struct mapping {
	u64 start, end;
	u64 bias;      /* an address plus this is an offset in the object */
	u32 object;    /* NO_ID for a hole */
	u8 protection; /* as for mmap(2) */
	bool is_shared;
	bool is_of_file;
};

struct space_node {
	struct mapping mapping;
	u32 left, right;
};

/* The nodes of all address spaces. A zeroed struct is ready for use. */
struct address_spaces {
	VECTOR(struct space_node) nodes;
};

/* The space that results when `mapping` covers whatever `space` has in its range. */
u32 address_space_map(struct address_spaces *spaces, u32 space, const struct mapping *mapping);

/* Returns the mapping at an address, or NULL. It is valid until the next address_space_map(). */
const struct mapping *address_space_find(const struct address_spaces *spaces, u32 space,
					 u64 address);

/* As address_space_find(), but gives the whole hole around the address if nothing is there. */
struct mapping address_space_range(const struct address_spaces *spaces, u32 space, u64 address);

/* As address_space_find(), but gives the next mapping above the address if nothing is there. */
const struct mapping *address_space_find_from(const struct address_spaces *spaces, u32 space,
					      u64 address);

/* The highest mapping that starts below the address, or NULL. */
const struct mapping *address_space_find_before(const struct address_spaces *spaces, u32 space,
						u64 address);

/* The end of the highest mapping, or 0 if the space is empty. */
u64 address_space_end(const struct address_spaces *spaces, u32 space);

void address_spaces_deinit(struct address_spaces *spaces);
