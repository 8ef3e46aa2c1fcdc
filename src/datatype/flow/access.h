/*
 * The interface to type tracking, which finds the data type and the member that each instruction of
 * a function accesses. Any thread may call these functions.
 */
#pragma once

#include "base/interner.h"
#include "base/text.h"
#include "binary/arch/steps.h"
#include "datatype/model/member_search.h"

struct function_outline;
struct program_index;

/* The outcomes from ACCESS_NO_INSTRUCTION on are the reasons for showing "(unknown)". */
enum access_outcome {
	ACCESS_NO_DEBUG_INFO,
	ACCESS_TYPED,
	ACCESS_NO_MEMORY,
	ACCESS_STACK,
	ACCESS_CANARY,
	ACCESS_IN_CALLEE, /* the sample was moved to a call from the code that touched the data */
	ACCESS_NO_INSTRUCTION,
	ACCESS_NO_VARIABLE,
	ACCESS_NO_LAYOUT, /* its struct is declared, but nowhere defined */
	ACCESS_BAD_OFFSET,
	ACCESS_NO_PREDECESSOR,
	ACCESS_OUTCOMES
};

/* How the name of some data follows from that of a variable or of a pointer. */
struct naming {
	const char *name; /* printable; NULL if the data is known only by its type */
	enum {
		NAMED_VARIABLE = 1, /* name */
		NAMED_ELEMENT,	    /* name[] */
		NAMED_POINTEE	    /* *name */
	} kind;
};

struct access {
	enum access_outcome outcome;
	u64 address; /* of the instruction */
	bool is_read, is_written;
	u16 size;

	/* These are set only for ACCESS_TYPED. The type is expanded, and is never an array. */
	const struct data_type *type;
	u64 offset;
	struct member_path path;
	struct naming naming; /* the name lasts as long as the function's accesses */
};

struct instruction_access {
	u64 address;
	u32 own; /* an index into the function's `details` */

	/* The index of the instruction that causes imprecise samples here, or NO_ID if unsure. */
	u32 before;
};

/* See string_calls.h. */
struct string_call {
	u64 start, end; /* of the instruction */
	u8 function;	/* enum string_function */
	struct access arguments[2];
};

struct function_accesses {
	VECTOR(struct instruction_access) all; /* by address */
	VECTOR(struct access) details; /* without addresses, since instructions share them */
	VECTOR(struct string_call) string_calls;
	struct interner names;
};

struct address_count {
	u64 address, samples;
};

typedef VECTOR(struct address_count) address_count_vector;

/* A later call of function_accesses_at(), or with any address within a call, of
 * string_call_access(). */
struct question {
	u64 address;
	bool skids;
};

typedef VECTOR(struct question) question_vector;

/*
 * What a worker saves from the analysis of one function for that of others. It never changes a
 * result. Set `worker`, and zero the rest.
 */
struct tracking_cache {
	unsigned worker; /* chooses the DWARF reader, which keeps the types */
	struct step_templates templates;
	DICT(struct callee_verdict) callees;
	GAP_TO_NEIGHBOUR;
};

void tracking_cache_deinit(struct tracking_cache *cache);

/* What is wanted of one function. */
struct tracking {
	const struct program_index *index;
	u64 address; /* of any of its code */

	/* The binary's imprecise samples by address, which tell what paths were taken. */
	const address_count_vector *skidded;
	struct function_outline *outline; /* an empty one to fill in as well, or NULL */

	/* Only these get the right answers, unless this is NULL, as it must be for an outline. */
	const question_vector *questions;
	struct tracking_cache *cache; /* may be NULL */
};

/* Whether several workers can analyse functions of the binary without waiting for each other. */
bool tracking_is_parallel(const struct program_index *index);

/* Analyses the whole function, with its cold parts. */
void function_accesses_init(struct function_accesses *accesses, const struct tracking *tracking);
void function_accesses_deinit(struct function_accesses *accesses);

/* Returns the access of the instruction with this index, without its address. */
static inline const struct access *function_access(const struct function_accesses *accesses,
						   size_t instruction)
{
	return &accesses->details.items[accesses->all.items[instruction].own];
}

/*
 * Returns the access of the instruction at `address`. With `skids`, returns the access of the
 * earlier instruction that an imprecise sample there belongs to.
 */
struct access function_accesses_at(const struct function_accesses *accesses, u64 address,
				   bool skids);

/* Whether they have the same outcome, and if that is a type, the same member of it. */
bool accesses_are_of_one_member(const struct access *a, const struct access *b);

/* Appends the member's path, such as "removed.nr", "flags:3" or "left or right", if the access has
 * a member. */
void access_format_member(const struct access *access, struct text *text);

/*
 * Appends the data's name, such as "g_total", "table.buckets[]", "*count" or "node.key". Returns
 * false for a scalar of which nothing but the type is known, and for an access without a type.
 */
bool access_format_variable(const struct access *access, struct text *text);
