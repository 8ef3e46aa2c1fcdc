/* How a program uses the members of one struct, which is all that a layout is judged by. */
#pragma once

#include "datatype/model/declaration.h"
#include "profile/profile.h"

/* Some bytes of a member that a piece of code touches. */
struct member_touch {
	u32 member; /* its index in the declaration */
	u64 offset, size;
	double likelihood; /* that a pass through the code touches them; 1 if it is usual */
	bool is_scattered; /* one place somewhere in them, as in a large array */
	bool is_written;
};

/* The members that one loop uses together, or one function outside its loops. */
struct joint_use {
	VECTOR(struct member_touch) touches; /* likeliest first */
	double weight;
	u64 period; /* of its samples in the struct */
	u64 threads;
	struct site function;
	struct source_line line; /* of its costliest access */
	bool is_loop;
};

/* Two members that should not share a cache line, as one thread writes what another is near. */
struct thread_conflict {
	u32 members[2];
	bool is_proven; /* the threads were seen in the same object; otherwise they may be */
};

struct member_usage {
	u64 period;
	double heat;	/* the share of the uses, by weight, that touch it */
	u64 start, end; /* of the bytes in it that are touched */
};

struct type_usage {
	/*
	 * During the search, the heaviest comes first and the last stands for all together. In
	 * finished advice they are in the order of their samples.
	 */
	VECTOR(struct joint_use) uses;
	struct member_usage *members;
	VECTOR(struct thread_conflict) conflicts;
	id_vector split; /* members in which threads were seen to use different bytes of one line */
	bool meets_neighbours; /* and whether they did so in different objects */
	u32 line_size;
};

static inline bool touch_is_usual(const struct member_touch *touch)
{
	return touch->likelihood == 1;
}

/* Whether a pass through the code usually touches the member. */
bool joint_use_needs(const struct joint_use *use, u32 member);

void type_usage_deinit(struct type_usage *usage);
