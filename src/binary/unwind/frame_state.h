/* A thread's registers and a copy of its stack, and the step from one frame to its caller's. */
#pragma once

#include "binary/arch/arch.h"
#include "binary/unwind/frame_table.h"

struct frame_state {
	const struct arch *arch;
	u64 registers[FRAME_REGISTERS];
	u64 known, sampled; /* a bit for each register that has a value now, and had at first */
	u64 address_mask;   /* removes the signature that a return address may carry */

	struct span stack;
	u64 stack_address;
	bool big_endian;

	/* Why a step has failed. */
	bool ran_off_stack;  /* it needed something that lies beyond the copy */
	bool lacks_register; /* it needed a register that was not sampled */
};

/* A frame's rule without the registers that it leaves alone. */
struct frame_step {
	struct recovery frame;
	const struct recovery *registers;
	u8 count, return_register;

	/*
	 * Most rules only load registers that were pushed just below the frame's address. Then
	 * `pushed` has a bit for each, and they lie within `depth` bytes. Otherwise it is 0.
	 */
	u32 depth;
	u64 pushed;
};

/* Fills in `pushed` and `depth`. */
void frame_step_find_pushes(struct frame_step *step, const struct arch *arch);

/* Makes the state that of the caller. Returns false if the caller's address cannot be found. */
bool frame_state_step(struct frame_state *state, const struct frame_step *step);

/* The address of the instruction that will run next. */
static inline u64 frame_state_address(const struct frame_state *state)
{
	return state->registers[state->arch->program_counter];
}

/* Reads one word of the stack. */
static inline bool frame_state_read(struct frame_state *state, u64 address, u64 *value)
{
	u64 offset = address - state->stack_address, size = state->arch->word_size;

	if (state->stack.size < size || offset > state->stack.size - size) {
		state->ran_off_stack |= address >= state->stack_address;
		return false;
	}
	*value = size == sizeof(u64) ? load_u64(state->stack.bytes + offset, state->big_endian)
				     : load_u32(state->stack.bytes + offset, state->big_endian);
	return true;
}

static inline bool frame_state_register(struct frame_state *state, u64 number, u64 *value)
{
	if (number >= FRAME_REGISTERS)
		return false;
	*value = state->registers[number];
	if (state->known & BIT(number))
		return true;
	state->lacks_register |= !(state->sampled & BIT(number));
	return false;
}

/* Evaluates a DWARF expression that starts with `frame` on its stack, if that is not NULL. */
bool frame_state_evaluate(struct frame_state *state, const struct recovery *recovery,
			  const u64 *frame, u64 *value);
