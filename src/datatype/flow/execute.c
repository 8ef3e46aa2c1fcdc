/* Applies one instruction to the registers and the frame. Unmodelled results become unknown. */
#include "datatype/flow/tracker.h"

/*
 * A realigned stack pointer is at an unknown distance from the CFA, so it is given offsets far from
 * those of any real frame.
 */
#define ALIGNED_FRAME (-(s64)BIT(32))

struct execution {
	const struct tracker *tracker;
	struct state *state;
	const struct step *step;
	u32 index;
	const struct arch *arch;
	bool is_second_half; /* of a pair */
};

static void forget_slots(struct state *state, s64 start, s64 end)
{
	for (u32 i = state->slot_count; i-- > 0;) {
		if (state->slots[i].offset < end &&
		    state->slots[i].offset > start - (s64)sizeof(u64))
			state->slots[i] = state->slots[--state->slot_count];
	}
}

static void store(struct state *state, struct value address, u32 size, struct value value)
{
	if (!value_is_exact_in_frame(address) || llabs(address.offset / 4) > -ALIGNED_FRAME)
		return;
	forget_slots(state, address.offset, address.offset + size);
	if (size == sizeof(u64) && state->slot_count < MOST_SLOTS &&
	    (value.kind != VALUE_NUMBER || abs(value.stride) != 1))
		state->slots[state->slot_count++] = (struct slot){ address.offset, value };
}

/* A compiler uses a flag as a wider number only if it has cleared the other bits. */
static bool is_flag(struct value value)
{
	return value.kind == VALUE_NUMBER && value.is_pair && value.stride == 1 && !value.offset;
}

static struct value read_operand(const struct execution *run, const struct operand *operand)
{
	struct value value = run->state->registers[operand->number % REGISTERS];

	switch (operand->kind) {
	case OPERAND_IMMEDIATE:
		return tracker_constant(run->tracker, run->step->immediate);
	case OPERAND_ZERO:
		return value_constant(0);
	case OPERAND_MEMORY:
		return tracker_load(run->tracker, run->state, run->index, run->step);
	case OPERAND_REGISTER:
		if (operand->size == sizeof(u64) || is_flag(value) ||
		    (operand->size == sizeof(u32) &&
		     (value.kind == VALUE_NUMBER || value.kind == VALUE_STATIC)))
			return value;
		return value_unknown();
	default:
		return value_unknown();
	}
}

/* Whether an address in the frame goes into the register only to keep track of the frame. */
static bool makes_frame(const struct execution *run, u8 number)
{
	const struct step *step = run->step;

	return number == run->arch->stack_pointer ||
	       (number == run->arch->frame_pointer &&
		(step->operation == DO_MOVE ||
		 (step->operation == DO_ADD && step->left.number == run->arch->stack_pointer)));
}

static void set_register(const struct execution *run, u8 number, struct value value)
{
	struct state *state = run->state;

	/*
	 * A step can reuse its origin on each iteration of a loop, because the value from the
	 * previous iteration lost its origin where the paths joined.
	 */
	if (!value.origin &&
	    (value.kind == VALUE_POINTER || (value.kind == VALUE_NUMBER && value.stride)))
		value = tracker_originate(run->tracker, value,
					  origin_of_step(run->index) + run->is_second_half);
	if (value.kind == VALUE_FRAME && !makes_frame(run, number))
		state->lowest_escaped = MIN(state->lowest_escaped, value.offset);
	state->registers[number] = value;
}

static struct value and_operands(const struct execution *run, struct value value)
{
	if (run->step->from.kind != OPERAND_IMMEDIATE)
		return value_unknown();
	if (value.kind == VALUE_FRAME && run->step->to.number == run->arch->stack_pointer)
		return (struct value){ .kind = VALUE_FRAME, .offset = ALIGNED_FRAME };
	return value_and(value, run->step->immediate);
}

static bool has_one_register_twice(const struct step *step)
{
	return step->from.kind == OPERAND_REGISTER && step->left.kind == OPERAND_REGISTER &&
	       step->from.number == step->left.number;
}

static struct value factor_of(const struct execution *run)
{
	switch (run->step->factor.kind) {
	case OPERAND_OTHER:
		return value_constant(1);
	case OPERAND_IMMEDIATE:
		return value_constant(run->step->immediate);
	default:
		return read_operand(run, &run->step->factor);
	}
}

static struct value product_of(const struct execution *run)
{
	struct value value = read_operand(run, &run->step->from), factor = factor_of(run);

	if (value_is_constant(factor))
		return value_multiply(value, factor.offset);
	return value_is_constant(value) ? value_multiply(factor, value.offset) : value_unknown();
}

static struct value add_or_subtract(const struct execution *run, struct value left)
{
	const struct step *step = run->step;
	struct value factor = factor_of(run);
	u64 times = step->operation == DO_ADD ? 1 + (u64)factor.offset : 1 - (u64)factor.offset;

	if (has_one_register_twice(step) && step->from.size >= MIN(step->left.size, sizeof(u32)) &&
	    value_is_constant(factor))
		return times ? value_multiply(left, (s64)times) : value_constant(0);
	return step->operation == DO_ADD ? tracker_add(run->tracker, left, product_of(run))
					 : value_subtract(left, product_of(run));
}

static struct value current_task(const struct tracker *tracker)
{
	const struct named_entry *task =
		dict_find(&tracker->index->definitions, hash_string(0, "task_struct"));

	return value_pointer(tracker->source->struct_of(tracker, task ? task->entry : NULL), 0);
}

/* Computes the value that a step leaves in its destination operand. */
static struct value compute(const struct execution *run)
{
	const struct step *step = run->step;
	const struct tracker *tracker = run->tracker;
	if (step->operation == DO_MOVE || step->operation == DO_EXTEND)
		return read_operand(run, &step->from);
	if (step->operation == DO_ADDRESS)
		return tracker_address(tracker, run->state, &step->memory);
	if (step->operation == DO_PAGE)
		return (struct value){ .kind = VALUE_PAGE, .offset = step->memory.displacement };
	if (step->operation == DO_CURRENT_TASK)
		return current_task(tracker);

	struct value left = step->left.kind == OPERAND_MEMORY
				    ? state_slot_at(run->state, tracker_address(tracker, run->state,
										&step->memory))
				    : read_operand(run, &step->left);
	switch (step->operation) {
	case DO_MOVE_IF:
		return value_meet(tracker_as_pointer(tracker, left),
				  tracker_as_pointer(tracker, read_operand(run, &step->from)));
	case DO_ADD:
	case DO_SUBTRACT:
		return add_or_subtract(run, left);
	case DO_NEGATE:
		return value_multiply(left, -1);
	case DO_MULTIPLY:
		return product_of(run);
	case DO_SHIFT_LEFT:
		return step->from.kind == OPERAND_IMMEDIATE
			       ? value_multiply(left, (s64)BIT(step->immediate & 63))
			       : value_unknown();
	case DO_SET_FLAG:
		return value_flag();
	case DO_AND:
		return and_operands(run, left);
	case DO_XOR:
		return has_one_register_twice(step) ? value_constant(0) : value_unknown();
	default:
		return value_unknown();
	}
}

/* A 32-bit result can still be a number or a static address. A narrower result is unknown. */
static struct value narrowed(struct value value, u8 size)
{
	if (size == sizeof(u64) || !value.kind || is_flag(value))
		return value;
	if (size != sizeof(u32) || (value.kind != VALUE_NUMBER && value.kind != VALUE_STATIC))
		return value_unknown();
	return value;
}

static struct value returned_by(const struct execution *run)
{
	const struct step_facts *facts = &run->tracker->variables.facts[run->index];
	struct value first = run->state->registers[run->arch->data->arguments.numbers[0]];
	const struct got_slot *argument = tracker_got_slot_at(run->tracker, first);
	struct value callee =
		run->step->is_direct ? value_unknown() : read_operand(run, &run->step->to);
	struct data_type *type = facts->returned;

	if (facts->returns_argument)
		return first;
	if (argument && argument->kind == SLOT_THREAD_ARGUMENT)
		return (struct value){ .kind = VALUE_THREAD, .offset = (s64)argument->value };
	if (!facts->knows_callee && callee.kind == VALUE_POINTER &&
	    callee.type->kind == DATA_FUNCTION)
		type = callee.type->target;
	return value_of_type(type);
}

/*
 * Only the registers that return values are clobbered. If code reads any other register after a
 * call without setting it, the compiler knew that the callee preserves it.
 */
static void call(const struct execution *run)
{
	const struct data_model *model = run->arch->data;
	const struct got_slot *descriptor =
		tracker_got_slot_at(run->tracker, run->state->registers[model->results.numbers[0]]);
	struct value result = returned_by(run);

	if (run->tracker->variables.facts[run->index].keeps_registers)
		return;
	/* The function of a TLS descriptor changes nothing but the register that it gets. */
	if (descriptor && descriptor->kind == SLOT_THREAD_DESCRIPTOR) {
		set_register(run, model->results.numbers[0],
			     value_constant((s64)descriptor->value));
		return;
	}
	if (result.kind == VALUE_THREAD)
		run->state->registers[model->arguments.numbers[0]] = value_unknown();
	for (size_t i = 1; i < model->results.count; i++)
		run->state->registers[model->results.numbers[i]] = value_unknown();
	set_register(run, model->results.numbers[0], result);
	forget_slots(run->state, run->state->lowest_escaped, INT64_MAX);
}

static struct value *stack_pointer(const struct execution *run)
{
	return &run->state->registers[run->arch->stack_pointer];
}

static void move_stack_pointer(const struct execution *run, s64 distance)
{
	*stack_pointer(run) = value_add(*stack_pointer(run), value_constant(distance));
}

static void push(const struct execution *run, struct value value)
{
	move_stack_pointer(run, -(s64)sizeof(u64));
	store(run->state, *stack_pointer(run), sizeof(u64), value);
}

static void pop(const struct execution *run, struct operand to)
{
	struct value value = state_slot_at(run->state, *stack_pointer(run));

	move_stack_pointer(run, sizeof(u64));
	if (to.kind == OPERAND_REGISTER)
		set_register(run, to.number, value);
}

static void assign(const struct execution *run)
{
	const struct step *step = run->step;
	struct state *state = run->state;
	bool sets_register =
		step->to.kind == OPERAND_REGISTER && step->written & BIT(step->to.number);
	bool sets_memory = step_accesses_memory(step) && step->memory.is_written;
	struct value address =
		sets_memory ? tracker_address(run->tracker, state, &step->memory) : value_unknown();
	struct value result = sets_register || address.kind == VALUE_FRAME
				      ? narrowed(compute(run), step->to.size)
				      : value_unknown();

	if (sets_memory)
		store(state, address, step->repeats ? UINT16_MAX : step->memory.size, result);
	for (u32 left = step->written; left; left &= left - 1)
		state->registers[__builtin_ctz(left)] = value_unknown();
	if (sets_register)
		set_register(run, step->to.number, result);
}

static void exchange(const struct execution *run)
{
	const struct step *step = run->step;
	struct value to = read_operand(run, &step->to), from = read_operand(run, &step->from);

	assign(run);
	if (step->to.kind == OPERAND_REGISTER)
		run->state->registers[step->to.number] = narrowed(from, step->to.size);
	if (step->from.kind == OPERAND_REGISTER)
		run->state->registers[step->from.number] = narrowed(to, step->from.size);
}

/* Both halves of a pair use the registers from before the step, as does the write-back. */
static void transfer(const struct execution *run)
{
	const struct step *step = run->step, half = step_second_half(step);
	const struct execution second = { run->tracker, run->state, &half,
					  run->index,	run->arch,  true };
	struct value base = run->state->registers[step->memory.base];
	struct value value =
		step->is_pair ? narrowed(compute(&second), half.to.size) : value_unknown();

	if (step->is_pair && step->memory.is_written)
		store(run->state, tracker_address(run->tracker, run->state, &half.memory),
		      half.memory.size, value);
	assign(run);
	if (step->is_pair && half.to.kind == OPERAND_REGISTER)
		set_register(&second, half.to.number, value);
	if (step->memory.write_back)
		set_register(
			run, step->memory.base,
			tracker_add(run->tracker, base, value_constant(step->memory.write_back)));
}

void tracker_execute(const struct tracker *tracker, struct state *state, u32 step)
{
	const struct execution run = { tracker, state, &tracker->steps.items[step], step,
				       tracker->arch };

	if (run.step->flow == FLOW_CALL) {
		call(&run);
		return;
	}
	switch (run.step->operation) {
	case DO_NOTHING:
		break;
	case DO_PUSH:
		push(&run, read_operand(&run, &run.step->to));
		break;
	case DO_POP:
		pop(&run, run.step->to);
		break;
	case DO_LEAVE:
		*stack_pointer(&run) = state->registers[run.arch->frame_pointer];
		pop(&run, (struct operand){ OPERAND_REGISTER, run.arch->frame_pointer });
		break;
	case DO_EXCHANGE:
		exchange(&run);
		break;
	default:
		if (run.step->is_pair || run.step->memory.write_back)
			transfer(&run);
		else if (run.step->written || run.step->memory.is_written)
			assign(&run);
	}
}
