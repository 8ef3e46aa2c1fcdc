/*
 * Finds the loops in which threads take alternate elements of an array. Each line of a large array
 * has too few samples for a verdict, but over many lines it shows that every thread comes back to
 * its own bytes and never to another's. This header is private to its folder.
 */
#pragma once

#include "tally/line_tally.h"

struct code_habit {
	struct location key;
	u64 revisited_lines; /* in which a thread has several samples on the same bytes */
	u32 next_line;	     /* 1 more than the last of them */
	bool has_common_bytes;
};

/* A zeroed struct is ready for use. */
struct interleaving {
	DICT(struct code_habit) habits;
};

/* Takes the ids of all the accesses to one line that several threads use at once. */
void interleaving_add_line(struct interleaving *interleaving, const struct line_tally *tally,
			   const id_vector *accesses);
void interleaving_deinit(struct interleaving *interleaving);

bool code_interleaves(const struct interleaving *interleaving, struct location code);
