/* An order of a struct's members, with their places, and the cache lines that code touches in it.
 */
#pragma once

#include "analysis/advice/usage.h"

enum {
	MALLOC_ALIGNMENT = 16
};

struct arranged_member {
	u32 id; /* its index in the declaration; NO_ID for padding that keeps two members apart */
	struct declared_member member; /* with its new position, and any attribute that it needs */
};

struct arrangement {
	VECTOR(struct arranged_member) members;
	u64 *positions; /* in bits, by the index in the declaration */
	u64 size, alignment;
	u64 stated_alignment; /* one to give the whole struct, or 0 to keep its own */
};

/* Starts as the declaration has it. */
void arrangement_init(struct arrangement *arrangement, const struct type_syntax *whole);
void arrangement_deinit(struct arrangement *arrangement);

/*
 * In C++, lists the members that now come before one that they followed, and so are initialised
 * earlier. With `only_classes`, only the members with constructors and destructors are compared.
 */
void arrangement_list_overtakers(const struct arrangement *arrangement,
				 const struct declaration *declaration, bool only_classes,
				 id_vector *members);

struct line_count {
	double aligned;	 /* in an object that starts where a cache line does */
	double anywhere; /* the mean over the starts that its alignment and malloc's allow */
};

/* The cache lines that the code usually touches. */
struct line_count arrangement_lines(const struct arrangement *arrangement,
				    const struct type_usage *usage, const struct joint_use *use);

/* Those, and the others by how likely the code is to touch them, as the mean of both counts. */
double arrangement_expected_lines(const struct arrangement *arrangement,
				  const struct type_usage *usage, const struct joint_use *use);

/* The share of all starts that its alignment allows at which the two members meet in a line. */
double arrangement_closeness(const struct arrangement *arrangement, const struct type_usage *usage,
			     const struct thread_conflict *conflict);
