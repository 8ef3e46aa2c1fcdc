/*
 * Finds the type of a pointer that begins without one, such as the result of malloc(), a `void *`
 * argument or a place in a buffer of bytes. Data flows forwards, so the first solution knows only
 * what comes before each access. This looks at what comes after: the pointer gets a variable, or is
 * stored, passed or returned as a pointer to some struct. The second solution then starts from
 * that.
 */
#include "datatype/flow/tracker.h"

/* The routes of the pointers to bytes through which something wider than a byte is accessed. */
struct cast_route {
	const void *key; /* the route */
};

/* A pointer to bytes that an inlined function has loaded. */
struct loaded_bytes {
	u32 step;
	const struct route *route;
};

/* A place where an untyped pointer is used as a pointer to some struct. */
struct evidence {
	u32 origin, step;
	const struct data_type *type;
};

struct inquiry {
	const struct tracker *tracker;
	struct variables *variables;  /* the tracker's, to be changed */
	struct inference *inferences; /* by origin; NULL until a type is needed */
	VECTOR(struct evidence) evidence;
	DICT(struct cast_route) cast_routes;
	VECTOR(struct loaded_bytes) loads;
};

/* Of two types at one address, the larger is kept if it contains the other. */
static void conclude(struct inference *known, struct inference found)
{
	if (known->type && type_holds_at(known->type, known->shift - found.shift, 0, found.type))
		return;
	known->is_disputed |= known->type && !type_holds_at(found.type, found.shift - known->shift,
							    0, known->type);
	known->type = found.type;
	known->shift = found.shift;
}

/* At the step, `value` has been seen to be `use`. */
static void learn(struct inquiry *inquiry, u32 step, struct value value, struct value use)
{
	if (!value.origin || !value_is_untyped(value) || use.kind != VALUE_POINTER ||
	    use.type->kind != DATA_STRUCT || !use.type->size || llabs(value.offset / 2) > INT32_MAX)
		return;
	conclude(&inquiry->inferences[value.origin],
		 (struct inference){ use.type, use.offset - value.offset });
	vector_push(&inquiry->evidence, { value.origin, step, use.type });
}

/* A struct that is passed or returned by value may take any number of registers. */
struct arguments tracker_arguments_of(const struct tracker *tracker, const void *function,
				      const struct data_type *returned)
{
	size_t count = MIN(tracker->arch->data->arguments.count, MOST_ARGUMENTS);
	struct arguments arguments = { 0 };

	if (returned && data_type_is_aggregate(returned))
		return arguments;
	for (size_t position = 0, used = 0; used < count; position++) {
		const struct data_type *type =
			tracker->source->parameter_of(tracker, function, position);

		if (!type || data_type_is_aggregate(type) || type->size > sizeof(u64))
			break;
		if (type->kind != DATA_FLOAT)
			arguments.targets[used++] = value_of_type(type).type;
	}
	return arguments;
}

bool tracker_is_clone(const struct tracker *tracker, u64 address)
{
	const struct symbol *symbol = symbols_find(image_symbols(tracker->index->image), address);

	return symbol && strchr(symbol->raw_name, '.');
}

static struct arguments expected_by_call(const struct tracker *tracker, u32 step)
{
	const struct step_facts *facts = &tracker->variables.facts[step];
	const struct step *call = &tracker->steps.items[step];

	if (!facts->callee || (call->is_direct && tracker_is_clone(tracker, call->immediate)))
		return (struct arguments){ 0 };
	return tracker_arguments_of(tracker, facts->callee, facts->returned);
}

static void learn_from_call(struct inquiry *inquiry, const struct state *state, u32 step)
{
	const struct tracker *tracker = inquiry->tracker;
	struct register_list arguments = tracker->arch->data->arguments;
	bool has_candidate = false;

	for (size_t i = 0; i < arguments.count; i++) {
		struct value argument = state->registers[arguments.numbers[i]];

		has_candidate |= argument.origin && inquiry->inferences[argument.origin].is_needed;
	}
	if (!has_candidate)
		return;

	struct arguments expected = expected_by_call(tracker, step);
	for (size_t i = 0; i < MIN(arguments.count, MOST_ARGUMENTS); i++)
		learn(inquiry, step, state->registers[arguments.numbers[i]],
		      value_pointer(expected.targets[i], 0));
}

static void learn_from_hints(struct inquiry *inquiry, const struct state *state, u32 step)
{
	const struct variables *variables = &inquiry->tracker->variables;

	for (u32 left = variables->facts[step].hinted; left; left &= left - 1) {
		u8 holder = __builtin_ctz(left);

		if (!value_is_untyped(state->registers[holder]))
			continue;
		for (u32 id = variables_hints_of(variables, step, holder); id;
		     id = variables->hints.items[id].next)
			learn(inquiry, step, state->registers[holder],
			      value_pointer(variables->hints.items[id].type,
					    variables->hints.items[id].offset));
	}
}

static void learn_from_store(struct inquiry *inquiry, const struct state *state, u32 index,
			     const struct step *step)
{
	struct value stored = state->registers[step->from.number % REGISTERS];

	if (step->operation == DO_MOVE && step->to.kind == OPERAND_MEMORY &&
	    step->from.kind == OPERAND_REGISTER && stored.origin &&
	    inquiry->inferences[stored.origin].is_needed)
		learn(inquiry, index, stored,
		      value_of_type(tracker_resolve_as(inquiry->tracker, state, index, step)
					    .finding.leaf));
}

static void learn_from_step(struct inquiry *inquiry, const struct state *state, u32 index)
{
	const struct tracker *tracker = inquiry->tracker;
	const struct step *step = &tracker->steps.items[index];

	if (step->flow == FLOW_CALL)
		learn_from_call(inquiry, state, index);
	else if (step->flow == FLOW_RETURN)
		learn(inquiry, index, state->registers[tracker->arch->data->results.numbers[0]],
		      value_of_type(tracker->variables.returned));
	else
		learn_from_store(inquiry, state, index, step);
	if (step->is_pair) {
		struct step half = step_second_half(step);

		learn_from_store(inquiry, state, index, &half);
	}
}

/* Notes that a struct begins `offset` bytes before an address in the frame. */
static void note_struct(struct inquiry *inquiry, const struct state *state, struct value address,
			struct data_type *type, s64 offset)
{
	const struct arch *arch = inquiry->tracker->arch;
	const u8 bases[] = { FROM_CFA, arch->stack_pointer, arch->frame_pointer };

	if (!type || type->kind != DATA_STRUCT)
		return;
	array_each (base, bases) {
		struct value start = *base == FROM_CFA ? (struct value){ .kind = VALUE_FRAME }
						       : state->registers[*base];

		if (value_is_exact_in_frame(start))
			variables_note_struct(inquiry->variables, *base,
					      (s64)((u64)address.offset - offset - start.offset),
					      type);
	}
}

/* The only trace of a temporary may be a pointer in a register, or the parameter that it is passed
 * as. */
static void note_structs_in_frame(struct inquiry *inquiry, const struct state *state, u32 step)
{
	const struct tracker *tracker = inquiry->tracker;
	const struct register_list *arguments = &tracker->arch->data->arguments;
	const struct step_facts *facts = &tracker->variables.facts[step];
	const struct hint *hints = tracker->variables.hints.items;

	for (u32 left = facts->hinted; left; left &= left - 1) {
		u8 holder = __builtin_ctz(left);
		const u32 *list = &tracker->variables.hint_lists[holder][step];

		if (!value_is_exact_in_frame(state->registers[holder]) ||
		    (step && list[-1] == *list))
			continue;
		for (u32 id = *list; id; id = hints[id].next)
			note_struct(inquiry, state, state->registers[holder], hints[id].type,
				    hints[id].offset);
	}
	if (tracker->steps.items[step].flow != FLOW_CALL)
		return;
	for (size_t i = 0; i < MIN(arguments->count, MOST_ARGUMENTS); i++) {
		struct value argument = state->registers[arguments->numbers[i]];

		if (value_is_exact_in_frame(argument))
			note_struct(inquiry, state, argument,
				    expected_by_call(tracker, step).targets[i], 0);
	}
}

static bool reaches_through_untyped(const struct state *state, const struct step *step)
{
	if (!step_accesses_memory(step) || step->memory.base == NO_REGISTER)
		return false;

	struct value base = state->registers[step->memory.base];
	return value_is_untyped(base) &&
	       (base.kind == VALUE_POINTER ? step->memory.size != 1 : base.origin != 0);
}

/* Notes the untyped pointers through which the step reaches more than a byte. */
static void note_need(struct inquiry *inquiry, const struct state *state, u32 index)
{
	const struct step *step = &inquiry->tracker->steps.items[index];

	if (!reaches_through_untyped(state, step))
		return;

	struct value base = state->registers[step->memory.base];
	if (!inquiry->inferences)
		inquiry->inferences =
			NEW_ARRAY(struct inference, origin_of_step(inquiry->tracker->steps.count));
	inquiry->inferences[base.origin].is_needed = true;
	if (base.kind == VALUE_POINTER && base.route)
		dict_intern(&inquiry->cast_routes, base.route);
}

bool tracker_has_lead(const struct tracker *tracker, const struct state *state, u32 index)
{
	const struct register_list *arguments = &tracker->arch->data->arguments;
	const struct step *step = &tracker->steps.items[index];
	u32 holders = tracker->hints_due[index];

	if (reaches_through_untyped(state, step))
		return true;
	if (!tracker->variables.large.count && !tracker->variables.temporaries.count)
		return false;
	for (size_t i = 0; step->flow == FLOW_CALL && i < arguments->count; i++)
		holders |= BIT(arguments->numbers[i]);
	for (; holders; holders &= holders - 1) {
		if (value_is_exact_in_frame(state->registers[__builtin_ctz(holders)]))
			return true;
	}
	return false;
}

static void note_result(struct inquiry *inquiry, const struct state *state, u32 index)
{
	const struct step *step = &inquiry->tracker->steps.items[index];
	struct value result = state->registers[step->to.number % REGISTERS];

	if (inquiry->tracker->variables.facts[index].inlined_result &&
	    step->to.kind == OPERAND_REGISTER && step->from.kind == OPERAND_MEMORY &&
	    result.origin == origin_of_step(index) && result.kind == VALUE_POINTER &&
	    value_is_untyped(result))
		vector_push(&inquiry->loads, { index, result.route });
}

typedef void step_visitor(struct inquiry *inquiry, const struct state *state, u32 step);

/*
 * Runs a chain from the state at its start. The three look at the state before the step's hints,
 * before the step, and after it.
 */
static void walk(struct inquiry *inquiry, u32 head, struct state *state, step_visitor *unhinted,
		 step_visitor *before, step_visitor *after)
{
	const struct tracker *tracker = inquiry->tracker;

	for (u32 id = head, end = flow_graph_chain_end(&tracker->graph, head); id < end; id++) {
		const struct flow_block *block = &tracker->graph.blocks.items[id];

		if (id > head)
			tracker_enter(tracker, id, state);
		for (u32 step = block->first; step < block->end; step++) {
			unhinted(inquiry, state, step);
			tracker_apply_hints(tracker, state, step);
			before(inquiry, state, step);
			tracker_execute(tracker, state, step);
			if (after)
				after(inquiry, state, step);
		}
	}
}

/* Once a place is found to be shared, a chain may run otherwise than the solver saw it. */
static void find_needs(struct inquiry *inquiry)
{
	const struct tracker *tracker = inquiry->tracker;
	const struct flow_graph *graph = &tracker->graph;
	struct state state;

	for (u32 head = 0; head < graph->blocks.count; head = flow_graph_chain_end(graph, head)) {
		if ((graph->blocks.items[head].has_lead || tracker->variables.shared_places) &&
		    tracker_enter(tracker, head, &state))
			walk(inquiry, head, &state, note_structs_in_frame, note_need, NULL);
	}
}

static bool is_needed(const struct inquiry *inquiry, u32 origin)
{
	return origin && inquiry->inferences[origin].is_needed;
}

/* Whether the chain starts with a pointer whose type is needed, or makes one. */
static bool meets_need(const struct inquiry *inquiry, u32 head, const struct state *state)
{
	const struct flow_graph *graph = &inquiry->tracker->graph;
	u32 end = graph->blocks.items[flow_graph_chain_end(graph, head) - 1].end;
	bool meets = false;

	for (u8 number = 0; number < inquiry->tracker->arch->data->register_count; number++)
		meets |= is_needed(inquiry, state->registers[number].origin);
	for (u32 i = 0; i < state->slot_count; i++)
		meets |= is_needed(inquiry, state->slots[i].value.origin);
	for (u32 origin = origin_of_step(graph->blocks.items[head].first);
	     origin < origin_of_step(end); origin++)
		meets |= is_needed(inquiry, origin);
	return meets;
}

/* Any load of a pointer to bytes may matter if its route is cast somewhere. */
static void find_evidence(struct inquiry *inquiry)
{
	const struct flow_graph *graph = &inquiry->tracker->graph;
	bool has_casts = inquiry->cast_routes.count;
	struct state state;

	for (u32 head = 0; head < graph->blocks.count; head = flow_graph_chain_end(graph, head)) {
		if (tracker_enter(inquiry->tracker, head, &state) &&
		    (has_casts || meets_need(inquiry, head, &state)))
			walk(inquiry, head, &state, learn_from_hints, learn_from_step,
			     has_casts ? note_result : NULL);
	}
}

/*
 * An inlined function such as `T *top()` may do no more than cast a pointer to bytes, and its
 * result has no variable. The bytes that it loads a pointer to are then taken for an array of T.
 */
static void infer_casts(struct inquiry *inquiry)
{
	vector_each (load, &inquiry->loads) {
		struct inference *known = &inquiry->inferences[origin_of_step(load->step)];
		struct data_type *type =
			inquiry->tracker->variables.facts[load->step].inlined_result;

		if (dict_find(&inquiry->cast_routes, load->route) && type->size &&
		    type->size <= INT32_MAX &&
		    (!known->type || data_types_match(known->type, type)))
			*known = (struct inference){ type, .is_of_elements = true,
						     .is_needed = true };
	}
}

/*
 * A `void *` may be one struct on one branch and another on the next. So an inference holds only in
 * the blocks that come before or after its evidence, while the pointer is still the same one.
 */
static u64 *find_proven(const struct inquiry *inquiry)
{
	const struct tracker *tracker = inquiry->tracker;
	const struct flow_graph *graph = &tracker->graph;
	AUTO_FREE u64 *made = NEW_ARRAY(u64, graph->blocks.count);
	AUTO_FREE u64 *before = NEW_ARRAY(u64, graph->blocks.count);
	u64 *proven = NEW_ARRAY(u64, graph->blocks.count), next_bit = 1;

	vector_each (evidence, &inquiry->evidence) {
		struct inference *inferred = &inquiry->inferences[evidence->origin];

		if (!inferred->type || inferred->is_of_elements ||
		    !data_types_match(inferred->type, evidence->type))
			continue;
		if (!inferred->bit) {
			inferred->bit = next_bit;
			inferred->type = next_bit ? inferred->type : NULL; /* no bit is left */
			next_bit <<= 1;
		}
		if (evidence->origin >= origin_of_step(0))
			made[graph->block_of[step_of_origin(evidence->origin)]] |= inferred->bit;
		before[graph->block_of[evidence->step]] |= inferred->bit;
		proven[graph->block_of[evidence->step]] |= inferred->bit;
	}
	flow_graph_spread(graph, before, made, true);
	flow_graph_spread(graph, proven, made, false);
	for (u32 block = 0; block < graph->blocks.count; block++)
		proven[block] |= before[block];
	return proven;
}

/* Returns whether any pointer is left with a type. */
static bool settle(struct inquiry *inquiry)
{
	size_t count = origin_of_step(inquiry->tracker->steps.count);
	bool is_found = false;

	infer_casts(inquiry);
	for (struct inference *one = inquiry->inferences; one < inquiry->inferences + count;
	     one++) {
		one->type = one->is_needed && !one->is_disputed ? one->type : NULL;
		is_found |= one->type != NULL;
	}
	return is_found;
}

bool tracker_infer(struct tracker *tracker)
{
	struct inquiry inquiry = { tracker, &tracker->variables };

	find_needs(&inquiry);
	if (inquiry.inferences)
		find_evidence(&inquiry);
	if (inquiry.inferences && settle(&inquiry)) {
		tracker->proven = find_proven(&inquiry);
		tracker->inferences = inquiry.inferences;
	} else {
		free(inquiry.inferences);
	}
	vector_deinit(&inquiry.evidence);
	dict_deinit(&inquiry.cast_routes);
	vector_deinit(&inquiry.loads);
	return tracker->inferences || tracker->variables.shared_places;
}

static void forget_if_unproven(const struct tracker *tracker, struct value *value, u32 block)
{
	if (value->is_guess && tracker->inferences[value->origin].bit & ~tracker->proven[block])
		*value = value_unknown();
}

void tracker_forget_unproven(const struct tracker *tracker, struct state *state, u32 block)
{
	for (u8 number = 0; number < tracker->arch->data->register_count; number++)
		forget_if_unproven(tracker, &state->registers[number], block);
	for (u32 i = 0; i < state->slot_count; i++)
		forget_if_unproven(tracker, &state->slots[i].value, block);
}

struct value tracker_originate(const struct tracker *tracker, struct value value, u32 origin)
{
	const struct inference *inferred =
		tracker->inferences ? &tracker->inferences[origin] : NULL;

	value.origin = origin;
	if (!inferred || !inferred->type || !value_is_untyped(value))
		return value;
	return (struct value){ inferred->type,
			       value.route,
			       (s64)((u64)value.offset + inferred->shift),
			       inferred->is_of_elements ? (s32)inferred->type->size : 0,
			       VALUE_POINTER,
			       .is_guess = true,
			       .origin = origin };
}
