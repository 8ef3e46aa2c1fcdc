/*
 * The outline of a function: its loops, which blocks run whenever others do, and the members that
 * each block uses. It is what tells which members are used together. It is made by
 * function_accesses_init(), and stays empty if the function cannot be analysed.
 */
#pragma once

#include "datatype/flow/access.h"

/* An access to a member of a struct, or a call that is given the member's address. */
struct member_use {
	struct access access; /* without its naming */
	u64 stride;	      /* its offset may be off by any multiple of this */
	u32 block;
};

/* Blocks refer to each other by index, with NO_ID for none. */
struct outline_block {
	u64 start, end;
	u32 loop;	    /* the block at the head of the innermost loop that holds it */
	u32 dominator;	    /* the last block that must have run before it */
	u32 post_dominator; /* the first block that must run after it */
	bool may_return;    /* as opposed to ending in a call such as abort() */
};

struct function_outline {
	VECTOR(struct outline_block) blocks; /* by address */
	VECTOR(struct member_use) uses;
};

void function_outline_deinit(struct function_outline *outline);

/* Returns the block with the code at an address, or NO_ID. */
u32 function_outline_block_at(const struct function_outline *outline, u64 address);
