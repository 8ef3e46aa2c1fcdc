/* The call stack of a sample, as run-time addresses. */
#pragma once

#include "perfdata/sample.h"

/* No record is large enough to hold more. */
enum {
	MOST_FRAMES = 8192
};

struct stack_frame {
	u64 address;
	enum cpu_mode mode;
};

/* Fills `frames` with at most `most` of the innermost frames, innermost first, and counts them. */
size_t stack_of(const struct sample *sample, struct stack_frame *frames, size_t most);
