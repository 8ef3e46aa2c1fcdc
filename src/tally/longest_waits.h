/*
 * The longest waits of each entry. A selection takes or leaves an entry as a whole, so the longest
 * waits of any selection are among them. This header is private to its folder.
 */
#pragma once

#include "tally/time_log.h"

struct entry_waits {
	VECTOR(struct timed) all;
	u64 least_length; /* nothing shorter can be among the longest any more */
};

/* A zeroed struct with `most` set is empty. */
struct longest_waits {
	u32 most; /* for each entry */
	VECTOR(struct entry_waits) by_entry;
};

void longest_waits_add(struct longest_waits *longest, u32 entry, struct timed wait);

/* Moves the waits to the log, where each stays exact, and frees the rest. */
void longest_waits_finish(struct longest_waits *longest, struct time_log *log);
