/*
 * An abstract value, which is what is known of a register's contents: a base, plus an offset, plus
 * an unknown multiple of a stride. A number with a stride of 1 is completely unknown. This header
 * is private to its folder.
 */
#pragma once

#include "datatype/model/data_type.h"

enum value_kind {
	VALUE_UNREACHED, /* no path has led here yet */
	VALUE_NUMBER,
	VALUE_POINTER, /* points into a `type` */
	VALUE_FRAME,   /* relative to the canonical frame address (CFA) */
	VALUE_STATIC,  /* a link-time address */
	VALUE_THREAD,  /* relative to the thread pointer */
	VALUE_CPU,     /* relative to the base of the kernel's per-CPU data */
	VALUE_PAGE,    /* the upper part of a link-time address, which still lacks the rest */
	VALUE_CANARY,
	VALUE_CANARY_ADDRESS,
};

/* How a pointer was come by, which gives a name to the data that it leads to. */
struct route {
	const char *name; /* of a variable, or of a member as in "table.buckets" */

	/* The variable's type, if this is its address. Otherwise it is the value that `name` holds.
	 */
	const struct data_type *variable_type;
	bool is_local; /* a local pointer's name says less than any other */
};

enum {
	ORIGIN_BITS = 24
};

struct value {
	struct data_type *type;
	const struct route *route; /* NULL if there is none, or more than one */
	s64 offset;
	s32 stride;
	u32 kind : 4;
	u32 is_pair : 1;  /* the multiple of the stride is 0 or 1 */
	u32 is_guess : 1; /* its type was inferred, so only a member that fits well is believed */
	u32 is_bound : 1; /* it is one of several pointers into an array, perhaps to its end */
	u32 is_gap : 1;	  /* it is the distance between two pointers of different routes */
	/*
	 * Values with the same origin, other than 0, are multiples of the same unknown, or copies
	 * of the same pointer.
	 */
	u32 origin : ORIGIN_BITS;
};

static inline struct value value_unknown(void)
{
	return (struct value){ .kind = VALUE_NUMBER, .stride = 1 };
}

static inline struct value value_constant(s64 number)
{
	return (struct value){ .kind = VALUE_NUMBER, .offset = number };
}

/* Nothing is known of a pointer to void, which has no type. */
static inline struct value value_pointer(struct data_type *type, s64 offset)
{
	return type ? (struct value){ type, .offset = offset, .kind = VALUE_POINTER }
		    : value_unknown();
}

static inline bool value_is_constant(struct value value)
{
	return value.kind == VALUE_NUMBER && !value.stride;
}

static inline bool value_is_exact_in_frame(struct value value)
{
	return value.kind == VALUE_FRAME && !value.stride;
}

/* Returns what is known of a variable or a result of the type, which may be NULL. */
static inline struct value value_of_type(const struct data_type *type)
{
	return value_pointer(type && type->kind == DATA_POINTER ? type->target : NULL, 0);
}

/* 0 or 1. */
static inline struct value value_flag(void)
{
	return (struct value){ .kind = VALUE_NUMBER, .stride = 1, .is_pair = true };
}

/* Whether the value may be a pointer of any type: it is unknown, or points to mere bytes. */
static inline bool value_is_untyped(struct value value)
{
	return value.kind == VALUE_POINTER
		       ? value.type->kind == DATA_INTEGER && value.type->size == 1
		       : value.kind == VALUE_NUMBER && value.stride == 1 && !value.is_pair;
}

/* Whether the value is value_unknown(), apart from its origin. */
static inline bool value_says_nothing(const struct value *value)
{
	return value->kind == VALUE_NUMBER && value->stride == 1 && !value->offset &&
	       !value->route && !value->is_pair && !value->is_gap;
}

static inline bool values_are_equal(const struct value *a, const struct value *b)
{
	static_assert(sizeof(*a) == 4 * sizeof(u64), "a value has no padding");
	return memcmp(a, b, sizeof(*a)) == 0;
}

struct value value_add(struct value a, struct value b);
struct value value_subtract(struct value a, struct value b);
struct value value_multiply(struct value value, s64 factor);
struct value value_and(struct value value, s64 mask);

/* Joins two paths: returns what holds for both values, which is `old` if `other` adds nothing. */
struct value value_meet(struct value old, struct value other);

/* Combines a computed value with the pointer type that DWARF declares for its location. */
struct value value_refine(struct value value, struct value declared);
