/*
 * Tells memory that is freed and reused from memory that is shared. Slow reuse shows in the order
 * of the samples (tally/turns.h). Rapid reuse does not, but then the allocator itself has samples
 * on that memory, or the threads take it for different types. This header is private to its folder.
 */
#pragma once

#include "analysis/data/sharing.h"

/* A sign that malloc(), free() or their kind have worked on some memory in one thread. */
struct allocator_trace {
	struct memory_place place;
	s32 tid;
	u64 first, last; /* times */
	bool is_header;	 /* of a block that was in a register; otherwise the place was accessed */
	bool is_handed_over; /* several threads have left a trace at that very place */
};

struct reuse {
	const struct session *session;
	bool *is_of_allocator;		    /* by access of the tally */
	VECTOR(struct allocator_trace) all; /* by place */
};

/* It looks at all accesses, since memory is reused whatever a selection shows. */
void reuse_init(struct reuse *reuse, const struct session *session, const struct line_tally *tally);
void reuse_deinit(struct reuse *reuse);

/* Whether another thread has allocated or freed the use's memory while the use went on. */
bool reuse_covers(const struct reuse *reuse, const struct cache_line *line,
		  const struct line_use *use);

/* Whether the uses take the same memory for objects that cannot be there together. */
bool uses_exclude_each_other(const struct line_use *a, const struct line_use *b);
