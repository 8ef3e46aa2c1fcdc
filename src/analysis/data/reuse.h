/*
 * Tells memory that is freed and reused from memory that is shared. Slow reuse shows in the order
 * of the samples (tally/turns.h). Rapid reuse does not, but then the allocator itself has samples
 * on that memory, or the threads take it for different types. This header is private to its folder.
 */
#pragma once

#include "analysis/data/sharing.h"

/* An access by malloc(), free() or their kind to the memory that they manage. */
struct allocator_access {
	struct memory_place place;
	const struct line_access *access;
	bool is_handed_over; /* the allocator has touched that very address in several threads */
};

struct reuse {
	bool *is_of_allocator;		     /* by access of the tally */
	VECTOR(struct allocator_access) all; /* by place */
};

/* It looks at all accesses, since memory is reused whatever a selection shows. */
void reuse_init(struct reuse *reuse, const struct session *session, const struct line_tally *tally);
void reuse_deinit(struct reuse *reuse);

/* Whether another thread has allocated or freed the use's memory while the use went on. */
bool reuse_covers(const struct reuse *reuse, const struct cache_line *line,
		  const struct line_use *use);

/* Whether the uses take the same memory for objects that cannot be there together. */
bool uses_exclude_each_other(const struct line_use *a, const struct line_use *b);
