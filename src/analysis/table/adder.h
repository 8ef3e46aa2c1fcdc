/*
 * One worker's share in adding paths up into the rows of one level. The adders of a level form a
 * grid. Each column of the grid is a part of the rows, chosen by the values of their code keys, and
 * each adder of a column walks another slice of the paths. This header is private to its folder.
 */
#pragma once

#include "analysis/table/table.h"

enum {
	NO_PART = UINT16_MAX
};

/* What the adders of one level share. */
struct level {
	struct table *table;
	const id_vector *series_of; /* for each event, the series that it counts in */
	u32 *prefix_of;		    /* for each tuple, an id for its values down to this level */
	u32 *code_of;		    /* for each frame, the prefix id of its values */
	u16 *part_of;		    /* for each frame, the part that has its rows, or NO_PART */
	u32 number;
	bool has_graphs;
	size_t row_size; /* the number of sums in a row */
};

/* A row that a path passes through: its own, or that of a caller. */
struct row_step {
	u32 path, frame;
	u32 context, code;	/* as in the row's key */
	u16 start, frames_left; /* the row's part of the stack */
	bool is_own, is_graphed;
	bool extends; /* it adds its path to the occurrence that has the path before it */
};

/*
 * What is known of each combination of values of the code keys. Most have only one row, which is
 * then found through the memo alone, and is left out of the adder's index.
 */
struct code_memo {
	u32 last_path;	  /* the last path that passed through it, plus 1 */
	u32 context, row; /* the last context seen, and the row for that context plus 1 */
	bool was_own;	  /* the last path was sampled there */
	bool is_indexed;  /* all its rows are */
};

/*
 * How far an adder has listed the occurrences of a row. Those of other adders lie next to them, so
 * the end of the last one is stored only when it is final.
 */
struct row_progress {
	u32 next; /* where the next occurrence goes, or NO_ID if the row gets none */
	u32 end;  /* of the last one; 0 before the first */
};

struct adder {
	const struct level *level;
	u16 part;
	struct slice paths;
	struct code_memo *memos; /* by prefix; shared by the adders that walk the same paths */

	DICT(struct row) rows;
	VECTOR(u64) sums;

	struct row_progress *progress; /* by row; only the second walk has this */
	struct occurrence *occurrences;

	/* Steps whose row is not in `memos` are queued here, so that their cache misses overlap. */
	size_t queued;
	struct row_step steps[HASH_BATCH];
	struct row_key keys[HASH_BATCH];
	GAP_TO_NEIGHBOUR;
};

static inline u64 *adder_sums(const struct adder *adder, u32 row)
{
	return &adder->sums.items[row * adder->level->row_size];
}

/*
 * The first walk makes the rows, and counts their occurrences. Once `progress` is set, a
 * second walk lists those.
 */
void adder_walk(struct adder *adder);

/* Returns the id of a row. A new row is zero except for its key, and has no sums yet. */
u32 adder_intern_row(struct adder *adder, struct row_key key);

/* Adds a row of another adder of the same part to `into`. */
void adder_take_row(struct adder *into, const struct adder *from, u32 row);
