/*
 * A piece of output in which a passage can appear again without being copied. The kernel gathers
 * the passages when the rope is written. A zeroed struct is an empty rope.
 */
#pragma once

#include "base/pool.h"
#include "base/text.h"

struct repetition {
	size_t at; /* the place in the text before which the passage is written again */
	struct slice passage;
};

struct rope {
	struct text text; /* callers append to this buffer */
	VECTOR(struct repetition) repetitions;
};

/* Adds a part of the rope's text once more. Repetitions within that part are not repeated. */
static inline void rope_repeat(struct rope *rope, struct slice passage)
{
	enum {
		LONGEST_COPIED = 256 /* the kernel would take longer to gather it */
	};
	size_t size = passage.end - passage.start;

	assert(passage.start <= passage.end && passage.end <= rope->text.count);
	if (size > LONGEST_COPIED)
		*vector_add(&rope->repetitions) = (struct repetition){ rope->text.count, passage };
	else
		text_copy_own(&rope->text, passage.start, size);
}

/* Sets errno if it fails. */
bool rope_write(const struct rope *rope, int fd);

static inline void rope_clear(struct rope *rope)
{
	rope->text.count = rope->repetitions.count = 0;
}

static inline void rope_deinit(struct rope *rope)
{
	text_deinit(&rope->text);
	vector_deinit(&rope->repetitions);
}
