/*
 * What DWARF says about one function: where its variables are, and what its calls return. This
 * header is private to its folder.
 */
#pragma once

#include "binary/arch/arch.h"
#include "datatype/flow/value.h"
#include "datatype/model/type_reader.h"

enum {
	MOST_ARGUMENTS = 8,    /* that are passed in registers */
	FROM_CFA = NO_REGISTER /* a pseudo-register: the stack pointer before the call */
};

struct variable {
	struct data_type *type; /* NULL if there is none */
	u64 address;
	const char *name;
};

/* A hint says that a register points `offset` bytes into a `type`. */
struct hint {
	struct data_type *type;
	s64 offset;
	u32 next;	  /* the next hint for the same register and step, or 0 */
	const char *name; /* of the pointer, or NULL */
};

/* A variable, or a piece of one, in the frame. */
struct frame_variable {
	u64 place;	/* its base and offset, as one number to sort by */
	u64 start, end; /* the range of code for which the location is valid */
	struct data_type *type;
	u64 size, offset_in_type;
	const char *name; /* or NULL */
	bool is_shared;	  /* some other struct has its place at times */
};

struct step_facts {
	u32 hinted; /* a bit for each register that has hints */
	bool knows_callee, returns_argument;
	bool keeps_registers; /* the callee changes none */
	struct data_type *returned;
	const void *callee; /* its entry in the source, or NULL */

	/* The struct that is pointed to by the result of the inlined function around the step. */
	struct data_type *inlined_result;
};

/* What the registers for arguments point to, in their order; NULL where that is not known. */
struct arguments {
	struct data_type *targets[MOST_ARGUMENTS];
	s64 first_offset; /* how far the first points into its target, as `this` does in a thunk */
};

struct variables {
	struct arguments arguments; /* at the entry, if no hints give them */
	struct step_facts *facts;   /* by step */
	struct data_type *returned; /* by the function itself */
	VECTOR(struct hint) hints;

	/* By register and then by step, a list of hints, latest first, or 0. NULL for a register
	 * without. */
	u32 *hint_lists[REGISTERS];
	VECTOR(struct frame_variable) small, large; /* by place; the small ones fit a register */

	/* Structs in the frame that are known only because a pointer, such as `this`, is to them.
	 */
	VECTOR(struct frame_variable) temporaries;
	u32 shared_places; /* how many variables variables_note_struct() has changed */
};

/* Returns the first of a register's hints at a step, or 0. */
static inline u32 variables_hints_of(const struct variables *variables, u32 step, u8 holder)
{
	return variables->hint_lists[holder] ? variables->hint_lists[holder][step] : 0;
}

/* Returns the type and the name that a DIE gives a variable. The reader keeps them. */
const struct variable *variable_of_die(const struct type_reader *types, struct raw_die *die);

/* The same for the DIE with these bytes, or NULL if there is none. */
const struct variable *variable_of_entry(const struct type_reader *types, const void *entry);

/* For a function with so many steps, of which nothing is known yet. */
void variables_init(struct variables *variables, size_t steps);

/* Reads the function's variables, and marks the steps that call a noreturn function. */
void variables_read(struct variables *variables, const struct type_reader *types,
		    const struct unit *unit, struct raw_die *function, step_vector *steps);
void variables_deinit(struct variables *variables);

/*
 * Notes that a struct of the type is at an offset from a register or the CFA at some time. Other
 * variables there then count only within their scopes.
 */
void variables_note_struct(struct variables *variables, u8 base, s64 offset,
			   struct data_type *type);

/*
 * Finds the variable that covers an offset from a register or the CFA, for the code at `address`.
 * Returns NULL if there is none.
 */
const struct frame_variable *variables_in_frame(const struct variables *variables, u8 base,
						s64 offset, u64 address, s64 *offset_in_type);
