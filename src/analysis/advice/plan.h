/*
 * A plan is a short recipe for an arrangement: the order of the members that code touches. The
 * others fill the holes, and follow in their own order. Every plan keeps the struct's constraints,
 * so a search is free to try any. This header is private to its folder.
 */
#pragma once

#include "analysis/advice/advice.h"
#include "datatype/model/placement.h"

/*
 * What moves as one: a data member, or a run of bit-fields. A fixed piece starts a section, which
 * lasts up to the next fixed one, and no piece leaves its section.
 */
struct piece {
	u32 first, count; /* of its members */
	u32 section;
	u64 alignment;
	bool is_fixed, is_hot;
};

/* What comes before a hot piece. */
enum approach {
	APPROACH_DIRECT,
	APPROACH_NEXT_LINE, /* cold pieces up to the next cache line, as far as they fit */
	APPROACH_AFTER_GAP, /* at least a cache line of cold pieces */
	APPROACH_APART,	    /* an alignment to a cache line, or padding where there is none */
	APPROACHES
};

struct plan_step {
	u32 piece;
	enum approach approach;
};

struct plan {
	VECTOR(struct plan_step) steps; /* one for each hot piece that is not fixed */
	bool sorts_cold;		/* by alignment, which leaves the fewest holes */
	bool starts_cold;
};

struct planner {
	const struct advice *advice;
	VECTOR(struct piece) pieces;
	u32 *piece_of; /* by member; NO_ID for a base or the vtable pointer */
	u64 work;      /* a count of steps, by which a search limits itself */

	/* Of the plan that was last carried out. */
	struct arrangement arrangement;
	struct placement placement;
	bool *is_placed; /* by piece */
};

/* `keeps_ends` fixes the first member, and an array at the end, even without a known reason. */
void planner_init(struct planner *planner, const struct advice *advice, bool keeps_ends);
void planner_deinit(struct planner *planner);

/* Whether `keeps_ends` fixes any member that is not anchored already. */
bool has_free_end(const struct advice *advice);

void planner_carry_out(struct planner *planner, const struct plan *plan);

/* Sets the advice's `anchors`. */
void find_anchors(struct advice *advice);

/* Sets the advice's `proposed` to the best arrangement that is found, which may be no better. */
void search_arrangement(struct advice *advice);
