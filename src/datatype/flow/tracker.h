/*
 * The state that the stages of one function's data flow analysis share. The caller of each function
 * here holds the source's lock. This header is private to its folder.
 */
#pragma once

#include "datatype/flow/access.h"
#include "datatype/flow/flow_graph.h"
#include "datatype/flow/routes.h"
#include "datatype/flow/source.h"
#include "datatype/flow/value.h"
#include "datatype/flow/variables.h"
#include "datatype/model/program_index.h"

#define CANARY_VARIABLE "__stack_chk_guard"

enum {
	MOST_SLOTS = 48
};

/* Eight bytes of the frame whose contents are known. */
struct slot {
	s64 offset;
	struct value value;
};

/* What is known at one point of the code. */
struct state {
	s64 lowest_escaped; /* frame addresses from this offset up may be known to callees */
	u32 slot_count;
	bool is_reached;		   /* if false, the other members mean nothing */
	struct value registers[REGISTERS]; /* only those that the architecture has are set */
	struct slot slots[MOST_SLOTS];
};

static inline struct value state_slot_at(const struct state *state, struct value address)
{
	for (u32 i = 0; value_is_exact_in_frame(address) && i < state->slot_count; i++) {
		if (state->slots[i].offset == address.offset)
			return state->slots[i].value;
	}
	return value_unknown();
}

/* What the later uses of a value say that it points to. */
struct inference {
	struct data_type *type; /* NULL if nothing does */
	s64 shift;		/* from the value's own offset to that in the type */
	bool is_of_elements;	/* it points to some element of an array of the type */
	bool is_disputed, is_needed;
	u64 bit; /* its own in the tracker's `proven`; 0 if it holds in every block */
};

/* What a list of hints made of a value. */
struct refinement {
	struct value from, to;
	const struct route *route; /* of the list's first hint; NULL until it is needed */
};

/* Every pass over the function asks the same questions again, so the last answers are kept. */
struct memo {
	struct known_load **by_step;
	struct refinement *by_hint;
	struct arena arena;
};

struct tracker {
	struct type_reader types;
	const struct program_index *index;
	const struct arch *arch;
	const struct source *source;
	u64 address; /* of some code of the function */
	step_vector steps;
	u32 entry;
	struct flow_graph graph;
	struct variables variables;
	struct block_state **states; /* by block; NULL until a path leads there */
	u32 *hints_due;		     /* by step, the registers whose hints may tell something new */
	struct inference *inferences; /* by origin; NULL while there are none */
	u64 *proven; /* by block, the inferences that hold there; NULL while there are none */
	struct routes *routes;
	struct memo *memo;
	struct tracking_cache *cache;
	struct arena arena;
	struct function_outline *outline; /* NULL unless one is wanted */
};

/* Whether the callee returns its first argument, as memcpy() does. Compilers rely on that. */
bool tracker_call_returns_argument(const struct tracker *tracker, const struct step *call);

/* Marks the calls of functions whose code has no way back. */
void tracker_find_dead_ends(struct tracker *tracker);

/*
 * Merges `state` into the state at the start of a block that does not continue another. Returns
 * whether that has changed, so that the block has to run again.
 */
bool tracker_arrive(struct tracker *tracker, u32 block, const struct state *state);

/*
 * Sets `state` to that at the start of the block, and returns whether any path leads there. If the
 * block continues another, `state` must be that at the end of the other.
 */
bool tracker_enter(const struct tracker *tracker, u32 block, struct state *state);

/* Whether the stack pointer is known to differ from that at the start of a block that is reached.
 */
bool tracker_has_other_depth(const struct tracker *tracker, u32 block, const struct state *state);

/* Fills in the states, running to a fixed point. */
void tracker_solve(struct tracker *tracker);

/* Whether tracker_infer() has to look at a step whose hints have been applied to the state. */
bool tracker_has_lead(const struct tracker *tracker, const struct state *state, u32 index);

/*
 * Types the untyped pointers of a solved function by what is later done with them, and finds the
 * places in its frame that serve several structs. Returns whether it should be solved again.
 */
bool tracker_infer(struct tracker *tracker);

/* Forgets the inferred types that do not hold in the block which the state is about to enter. */
void tracker_forget_unproven(const struct tracker *tracker, struct state *state, u32 block);

/* Lists what a function expects in the registers for arguments. `function` is its source's entry.
 */
struct arguments tracker_arguments_of(const struct tracker *tracker, const void *function,
				      const struct data_type *returned);

/* Whether the function at the address is a clone, such as "f.isra.0", with a prototype of its own.
 */
bool tracker_is_clone(const struct tracker *tracker, u64 address);

/* Gives a new value its origin, and any type that has been inferred for that origin. */
struct value tracker_originate(const struct tracker *tracker, struct value value, u32 origin);

/* The lower origins belong to the registers at the function's entry. A step has two, for a pair. */
static inline u32 origin_of_step(u32 step)
{
	return REGISTERS + 1 + 2 * step;
}

static inline u32 step_of_origin(u32 origin)
{
	return (origin - origin_of_step(0)) / 2;
}

/* Returns a pointer as the hint describes it. */
struct value tracker_hinted_value(const struct tracker *tracker, u32 hint);

/* Fills in `hints_due`, once the graph is built. */
void tracker_find_due_hints(struct tracker *tracker);

/* Refines the registers' values with DWARF's hints for the point just before a step. */
void tracker_apply_hints(const struct tracker *tracker, struct state *state, u32 step);

/* Returns what a step loads from its memory operand. `step` may be a changed copy of that at
 * `index`. */
struct value tracker_load(const struct tracker *tracker, const struct state *state, u32 index,
			  const struct step *step);

/* Returns NULL unless the address is that of a slot of the global offset table. */
const struct got_slot *tracker_got_slot_at(const struct tracker *tracker, struct value address);

/* Advances `state` over one step. The step's hints must have been applied already. */
void tracker_execute(const struct tracker *tracker, struct state *state, u32 step);

/* What a step's memory operand refers to. */
struct reference {
	struct value address;
	enum access_outcome outcome;
	struct data_type *type;
	struct finding finding;
	bool is_cpu_base;
	struct naming naming;
};

struct value tracker_address(const struct tracker *tracker, const struct state *state,
			     const struct memory_operand *memory);

/* Returns the step's memory operand, or one for the same address that the hints say more of. */
struct memory_operand tracker_operand(const struct tracker *tracker, u32 index,
				      const struct step *step);

struct reference tracker_resolve(const struct tracker *tracker, const struct state *state,
				 u32 step);

/* Resolves a changed copy of the step at `index`, such as the second half of a pair. */
struct reference tracker_resolve_as(const struct tracker *tracker, const struct state *state,
				    u32 index, const struct step *step);

/*
 * Converts a static or thread-local address to a typed pointer into its variable, or to an unknown
 * value if no variable is there. Other values are returned unchanged.
 */
struct value tracker_as_pointer(const struct tracker *tracker, struct value address);

/* Adds two values. A sum with the start of a static array stays tied to that array. */
struct value tracker_add(const struct tracker *tracker, struct value a, struct value b);

/* Returns the value of an immediate, which in a non-PIE binary may be a variable's address. */
struct value tracker_constant(const struct tracker *tracker, s64 constant);

/*
 * Resolves an access through a typed pointer into `reference`, and returns whether a member fits.
 * `is_whole` means that the type is that of a whole variable, so that no other array elements and
 * no enclosing struct are searched.
 */
bool tracker_try_pointer(const struct tracker *tracker, struct value pointer, struct touch touch,
			 bool is_whole, struct reference *reference);

/* Marks the steps whose accesses the answers to the questions depend on. */
void tracker_find_asked(const struct tracker *tracker, const question_vector *questions,
			bool *is_asked);

/* Sets `before` in the accesses, which are those of the tracker's steps. */
void tracker_find_causes(const struct tracker *tracker, struct function_accesses *accesses,
			 const address_count_vector *samples);

/* Resolves the first byte that a register points to, just before a step. */
struct reference tracker_resolve_bytes(const struct tracker *tracker, const struct state *state,
				       u32 step, u8 holder, u8 size);

/* Adds the step to the `string_calls` if it is one. */
void tracker_note_string_call(const struct tracker *tracker, const struct state *state, u32 step,
			      struct function_accesses *accesses);

/* These add to the tracker's outline. `own` is what the step's memory operand refers to. */
void tracker_note_uses(const struct tracker *tracker, const struct state *state, u32 index,
		       const struct reference *own);
void tracker_note_blocks(const struct tracker *tracker);
