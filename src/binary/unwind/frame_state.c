#include "binary/unwind/frame_state.h"

/* `frame` is NULL while it is the frame's address that is sought. */
static inline bool recover(struct frame_state *state, const struct recovery *recovery,
			   const u64 *frame, u64 *value)
{
	switch (recovery->kind) {
	case RECOVER_AT_OFFSET:
		return frame && frame_state_read(state, *frame + recovery->offset, value);
	case RECOVER_AS_OFFSET:
		*value = frame ? *frame + recovery->offset : 0;
		return frame;
	case RECOVER_AS_REGISTER:
		if (!frame_state_register(state, recovery->source, value))
			return false;
		*value += recovery->offset;
		return true;
	case RECOVER_AT_EXPRESSION:
		return frame_state_evaluate(state, recovery, frame, value) &&
		       frame_state_read(state, *value, value);
	case RECOVER_AS_EXPRESSION:
		return frame_state_evaluate(state, recovery, frame, value);
	default:
		return false;
	}
}

void frame_step_find_pushes(struct frame_step *step, const struct arch *arch)
{
	u64 pushed = 0;

	for (size_t i = 0; i < step->count; i++) {
		const struct recovery *recovery = &step->registers[i];

		if (recovery->kind != RECOVER_AT_OFFSET || recovery->offset > -(s32)sizeof(u64))
			return;
		pushed |= BIT(recovery->target);
		step->depth = MAX(step->depth, -(u32)recovery->offset);
	}
	step->pushed = arch->word_size == sizeof(u64) ? pushed : 0;
}

/* `top` is the frame's address, in the copy of the stack. */
static void pop_registers(struct frame_state *state, const struct frame_step *step, u64 frame,
			  const u8 *top)
{
	const bool big_endian = state->big_endian;

	state->registers[state->arch->stack_pointer] = frame;
	for (const struct recovery *saved = step->registers, *end = saved + step->count;
	     saved < end; saved++)
		state->registers[saved->target] = load_u64(top + saved->offset, big_endian);
	state->known |= step->pushed | BIT(state->arch->stack_pointer);
}

static void recover_registers(struct frame_state *state, const struct frame_step *step, u64 frame)
{
	const struct arch *arch = state->arch;
	u64 known = state->known | BIT(arch->stack_pointer), values[FRAME_REGISTERS];

	for (size_t i = 0; i < step->count; i++) {
		const struct recovery *recovery = &step->registers[i];

		/* A register that an epilogue has popped lies below the stack, and has its value.
		 */
		if (recovery->kind == RECOVER_AT_OFFSET &&
		    frame + recovery->offset < state->stack_address) {
			values[i] = state->registers[recovery->target];
			if (recovery->target == arch->program_counter)
				known &= ~BIT(recovery->target);
		} else if (recover(state, recovery, &frame, &values[i])) {
			known |= BIT(recovery->target);
		} else {
			values[i] = 0;
			known &= ~BIT(recovery->target);
		}
	}
	state->registers[arch->stack_pointer] = frame;
	for (size_t i = 0; i < step->count; i++)
		state->registers[step->registers[i].target] = values[i];
	state->known = known;
}

bool frame_state_step(struct frame_state *state, const struct frame_step *step)
{
	u64 frame;

	state->ran_off_stack = state->lacks_register = false;
	if (!recover(state, &step->frame, NULL, &frame))
		return false;

	u64 height = frame - state->stack_address;
	if (step->pushed && height >= step->depth && height <= state->stack.size)
		pop_registers(state, step, frame, state->stack.bytes + height);
	else
		recover_registers(state, step, frame);
	state->registers[state->arch->program_counter] =
		state->registers[step->return_register] & state->address_mask;
	return state->known & BIT(step->return_register);
}
