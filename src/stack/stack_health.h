/* Counts the stacks that are not whole, by where and why they end. All zeroes is ready for use. */
#pragma once

#include "session/session.h"

enum {
	MOST_FRAMES = 8192
};

enum stack_end {
	STACK_WHOLE,
	STACK_TRUNCATED,     /* the copy of the stack was too small */
	STACK_GAP,	     /* the copy stops at a page that was not in memory */
	STACK_ALTERNATE,     /* a signal handler ran on another stack than the interrupted code */
	STACK_BROKEN,	     /* unwinding came to code without a table, or without its binary */
	STACK_MISLED,	     /* a rule from a table gave a caller that cannot be */
	STACK_NO_REGISTER,   /* a rule needs a register that was not sampled */
	STACK_RETURNED,	     /* a precise sample of a return came after the frame had gone */
	STACK_JUNK,	     /* the kernel followed a frame pointer that was none */
	STACK_CUT_BY_KERNEL, /* at kernel.perf_event_max_stack */
	STACK_CUT_BY_EVENT,  /* at the max-stack that the event was opened with */
	STACK_CUT_BY_CPU,    /* its record of calls was full */
	STACK_TOO_DEEP,	     /* it has more than MOST_FRAMES frames */
	STACK_TOO_DEEP_INLINED, /* it has that many only with its inlined functions */
	STACK_UNSUPPORTED,	/* its architecture cannot be unwound */
	STACK_ENDS
};

struct stack_fault {
	struct {
		u32 object; /* of the frame that is to blame */
		u32 end;
	} key;
	u64 samples; /* may be 0 */
};

struct stack_health {
	u64 stacks;
	DICT(struct stack_fault) faults;
	DICT(struct stack_fault)
	if_not_cut;	      /* the faults of those chains that the kernel seems to have cut */
	size_t longest_chain; /* of the events that leave the limit to the kernel */
	bool was_completed; /* truncated stacks were continued from other samples, where possible */
};

static inline void stack_health_add(struct stack_health *health, u32 object, enum stack_end end,
				    u64 samples)
{
	dict_add(&health->faults, { object, end })->samples += samples;
}

/* A longer chain proves that the kernel cut none of the shorter ones, so those are judged anew. */
void stack_health_set_longest_chain(struct stack_health *health, size_t length);

/* Adds the counts of `more` to `health`, and frees `more`. */
void stack_health_take(struct stack_health *health, struct stack_health *more);
void stack_health_deinit(struct stack_health *health);

/* The rest of a sentence about such stacks, such as "are truncated". */
const char *stack_end_description(enum stack_end end);

/* Says why stacks end that way in the object, which may be NO_ID, and the cure. The caller frees
 * it. */
char *cure_for_stacks(const struct session *session, const struct stack_health *health, u32 object,
		      enum stack_end end);
