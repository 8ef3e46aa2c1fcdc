/*
 * What one instruction does with addresses. A step (steps.h) is a sketch from which types can be
 * told. An effect is exact, so that an address can be computed from it, and what cannot be said
 * exactly is left unsaid. Registers go by their DWARF numbers.
 */
#pragma once

#include "binary/arch/steps.h"

enum {
	MOST_TERMS = 4,
	LOAD_BIAS = NO_REGISTER - 1, /* in a term: how far the code is from where it was linked */
	ALWAYS = 0		     /* as a condition; the others are the architecture's own */
};

struct term {
	s32 factor;
	u8 number;
	u8 extension; /* enum index_extension */
};

/* A constant plus some multiples of registers, modulo 2^64. */
struct register_sum {
	u64 constant;
	struct term terms[MOST_TERMS]; /* unused ones have the factor 0 */
};

/* Returns false if the sum is full. Ignores a term of NO_REGISTER. */
static inline bool register_sum_add(struct register_sum *sum, struct term term)
{
	if (term.number == NO_REGISTER)
		return true;
	array_each (slot, sum->terms) {
		if (!slot->factor) {
			*slot = term;
			return true;
		}
	}
	return false;
}

static inline struct register_sum register_plus(u8 number, u64 constant)
{
	return (struct register_sum){ constant, { { 1, number } } };
}

struct access_kind {
	u16 size;
	bool is_load, is_store, is_locked;
};

/* All sums are of the values that the registers have before the instruction runs. */
struct effect {
	/* The size is 0 if it accesses no memory. Of two accesses, this is the one it names first.
	 */
	struct access_kind access;
	bool has_address;
	struct register_sum address;
	u8 counter; /* the register that counts its repetitions, or NO_REGISTER */

	u8 defined; /* a register that gets the value of `definition`, or NO_REGISTER */
	struct register_sum definition;
	u8 premise; /* the condition on the flags under which the definition is right */

	u8 taken_if, untaken_if; /* what the flags must be, for each way out of a branch */
};

static inline struct effect effect_of_nothing(void)
{
	return (struct effect){ .counter = NO_REGISTER, .defined = NO_REGISTER };
}
