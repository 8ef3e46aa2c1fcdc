/* The call stack of a sample, from whatever the recording has for it. */
#pragma once

#include "session/range_cache.h"
#include "session/site.h"
#include "stack/stack_health.h"
#include "stack/stack_links.h"

struct stack_frame {
	u64 address;
	enum cpu_mode mode;
	bool is_return; /* so the line and inlined functions are those of the call before it */
};

/* What is known of a place at which recorded chains end. */
struct outer_frame {
	struct location key;
	bool has_symbol;
	bool begins_stacks; /* threads or fibers begin there */
};

/* Each thread needs its own. Set the first three members and zero the rest. */
struct stack_reader {
	const struct session *session;
	const struct stack_links *known_links; /* that complete truncated stacks, or NULL */
	bool gathers_links;

	struct unwinder *unwinder;
	struct stack_health health;
	struct stack_links links;
	DICT(struct outer_frame) outer_frames;
	size_t call_record_size; /* of the CPU; 0 until it is needed */
	struct range_cache ranges;
	GAP_TO_NEIGHBOUR;
};

/*
 * Fills `frames` with at most `most` of the innermost frames, innermost first, and counts them. The
 * locator must be at the sample.
 */
size_t stack_of(struct stack_reader *reader, const struct sample *sample,
		const struct locator *locator, struct stack_frame *frames, size_t most);

/* The last stack of a series. All zeroes is the state before the first. */
struct last_stack {
	const struct stack_frame *frames;
	size_t count;
	struct span chain; /* in its sample; empty unless the frames are exactly these addresses */
	size_t copied;	   /* so many of its outer frames came from the stack before it */
};

/*
 * Gives the same as stack_of(), but copies the outer frames from the last stack as far as the two
 * call chains agree. The last frames and their sample must still be in memory. Updates `last`.
 */
size_t stack_after(struct stack_reader *reader, const struct sample *sample,
		   const struct locator *locator, struct stack_frame *frames, size_t most,
		   struct last_stack *last);

/* Adds the reader's counts to `health` and any gathered links to `links`, and frees the rest. */
void stack_reader_finish(struct stack_reader *reader, struct stack_health *health,
			 struct stack_links *links);
