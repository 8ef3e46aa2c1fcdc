/*
 * Decides how to unwind from one place in a binary. The answer comes from the binary's tables where
 * it can, and otherwise from the code itself and the architecture's conventions.
 */
#pragma once

#include "base/interner.h"
#include "binary/unwind/frame_state.h"

/* How far the instruction at a frame's address has got. */
enum frame_stage {
	FRAME_INTERRUPTED, /* it is about to run */
	FRAME_EXECUTED,	   /* it has just run, as in a precise sample */
	FRAME_CALLING,	   /* the address is that of the last byte of a call in progress */
};

struct unwind_rule {
	struct frame_step step;
	bool is_signal;	   /* the caller was interrupted, and made no call */
	bool is_outermost; /* the table says that there is no caller */
	bool is_guess;	   /* no table covers the code, so the rule follows the frame pointer */
	bool is_planted;   /* see return_is_planted() */
	bool keeps_link;   /* the link register has a caller that frame pointers pass over */

	/* Only of a guess or a planted return address. */
	bool starts_stacks; /* by its name or place, threads or fibers begin with this code */
	bool is_nameless;   /* its binary is there, but has no symbol for it */

	/* Only at FRAME_EXECUTED. */
	u8 call_size; /* if the instruction is a call, which has pushed its return address */
	bool has_returned;
};

struct image;

/*
 * The rule lives in `kept`. Most places have one of a few hundred rules, which are shared so that
 * they stay in the cache.
 */
const struct unwind_rule *unwind_rule_at(struct image *image, u64 offset, enum frame_stage stage,
					 const struct arch *arch, struct interner *kept);

/*
 * Whether no call can have left the return address at `offset`, which is in a function's code.
 * makecontext() and its like put such an address at the bottom of a fiber's new stack.
 */
bool return_is_planted(struct image *image, u64 offset, const struct arch *arch);

struct symbol;

/* Whether the function has one of the names that C libraries and Boost begin fibers with. */
bool symbol_starts_fibers(const struct symbol *symbol);
