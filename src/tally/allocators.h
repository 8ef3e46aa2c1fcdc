/*
 * Recognises the code of malloc(), free() and their kind, and the blocks that it is working on when
 * it is sampled. Any thread may call these functions.
 */
#pragma once

#include "session/site.h"

enum allocator_role {
	NOT_ALLOCATOR,
	ALLOCATOR_OTHER,
	ALLOCATOR_TAKES_BLOCK, /* as its first argument */
	ALLOCATOR_HOLDS_CHUNKS /* the inner functions of glibc, which point to before a block */
};

enum allocator_role allocator_role_at(const struct session *session, struct location code);

/* The user registers of a sample. */
struct register_sample {
	struct span values;
	u64 mask;
	bool big_endian;
};

typedef VECTOR(u64) address_vector;

/* Adds the addresses of blocks that the registers may point to. Not every one need be a block. */
void allocator_list_blocks(const struct header *header, enum allocator_role role,
			   const struct register_sample *registers, address_vector *blocks);
