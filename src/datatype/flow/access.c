#include "base/sort.h"
#include "datatype/flow/kernel_idioms.h"
#include "datatype/flow/tracker.h"

/* The details that all instructions without a memory operand share. */
enum {
	DETAIL_OF_NO_MEMORY,
	DETAIL_OF_STACK
};

static bool decode_function(struct tracker *tracker)
{
	code_range_vector parts = { 0 };
	u64 room = LARGEST_FUNCTION, decoded_until = 0;

	tracker->source->find_parts(tracker, &parts);

	u64 entry = parts.count ? parts.items[0].start : 0;
	vector_sort_by(&parts, start);
	vector_each (part, &parts) {
		struct code code = image_code(tracker->index->image, part->start,
					      MIN(part->end - part->start, room));

		if (part->start < decoded_until)
			continue;
		tracker->arch->data->decode(&tracker->steps, &code);
		decoded_until = part->start + code.bytes.size;
		room -= code.bytes.size;
	}
	vector_deinit(&parts);
	tracker->entry = steps_find(&tracker->steps, entry);
	return tracker->entry != NO_ID && origin_of_step(tracker->steps.count) < BIT(ORIGIN_BITS);
}

static bool never_returns(const struct symbol *callee)
{
	static const char *const names[] = {
		"abort",	 "exit",	   "_exit",	    "__stack_chk_fail",
		"__assert_fail", "_Unwind_Resume", "__cxa_throw",   "__cxa_rethrow",
		"panic",	 "do_exit",	   "fortify_panic", "__fortify_panic",
		"usercopy_abort"
	};

	array_each (name, names) {
		if (callee && string_equals(callee->raw_name, *name))
			return true;
	}
	return false;
}

/* Unoptimised code has no call site DIEs, so take return types from the callees themselves. */
static void describe_callees(struct tracker *tracker)
{
	for (u32 i = 0; i < tracker->steps.count; i++) {
		struct step_facts *facts = &tracker->variables.facts[i];
		struct step *step = &tracker->steps.items[i];

		facts->returns_argument =
			step->flow == FLOW_CALL && tracker_call_returns_argument(tracker, step);
		if (step->flow != FLOW_CALL || !step->is_direct || facts->knows_callee)
			continue;

		struct callee callee = tracker->source->callee_at(tracker, step->immediate);
		facts->returned = callee.returned;
		facts->callee = callee.entry;
		step->ends_flow =
			callee.is_known
				? callee.never_returns
				: never_returns(symbols_find(image_symbols(tracker->index->image),
							     step->immediate));
	}
}

static bool involves_canary(const struct state *state, const struct step *step,
			    struct value address)
{
	if (step->from.kind == OPERAND_REGISTER &&
	    state->registers[step->from.number].kind == VALUE_CANARY)
		return true;
	for (u32 i = 0; i < state->slot_count; i++) {
		if (state->slots[i].offset == address.offset &&
		    state->slots[i].value.kind == VALUE_CANARY)
			return true;
	}
	return false;
}

/* `state` is NULL for code that no known path reaches. */
static struct access access_of(const struct tracker *tracker, const struct state *state, u32 index)
{
	const struct step *step = &tracker->steps.items[index];
	struct reference reference = state ? tracker_resolve(tracker, state, index)
					   : (struct reference){ .outcome = ACCESS_NO_VARIABLE };
	struct access access = { reference.outcome, .is_read = step->memory.is_read,
				 .is_written = step->memory.is_written, .size = step->memory.size };

	if (state && reference.address.kind == VALUE_FRAME &&
	    involves_canary(state, step, reference.address)) {
		access.outcome = ACCESS_CANARY;
	} else if (access.outcome == ACCESS_TYPED) {
		access.type = reference.type;
		access.offset = reference.finding.offset;
		access.path = reference.finding.path;
		access.naming = reference.naming;
	}
	return access;
}

static void add_instruction(const struct tracker *tracker, const struct state *state, u32 index,
			    struct function_accesses *accesses)
{
	const struct step *step = &tracker->steps.items[index];
	u32 own = step->uses_stack ? DETAIL_OF_STACK : DETAIL_OF_NO_MEMORY;

	if (step_accesses_memory(step)) {
		own = accesses->details.count;
		vector_push(&accesses->details, access_of(tracker, state, index));
	}
	vector_push(&accesses->all, { step->address, own });
}

static void find_accesses(const struct tracker *tracker, struct function_accesses *accesses)
{
	struct state state = { 0 };

	vector_reserve(&accesses->all, tracker->steps.count);
	vector_push(&accesses->details, { ACCESS_NO_MEMORY });
	vector_push(&accesses->details, { ACCESS_STACK });
	for (u32 id = 0; id < tracker->graph.blocks.count; id++) {
		const struct flow_block *block = &tracker->graph.blocks.items[id];
		bool is_reached = tracker_enter(tracker, id, &state);

		for (u32 step = block->first; step < block->end; step++) {
			if (is_reached)
				tracker_apply_hints(tracker, &state, step);
			add_instruction(tracker, is_reached ? &state : NULL, step, accesses);
			if (is_reached && tracker->steps.items[step].flow == FLOW_CALL)
				tracker_note_string_call(tracker, &state, step, accesses);
			if (is_reached && tracker->outline)
				tracker_note_uses(tracker, &state, step);
			if (is_reached)
				tracker_execute(tracker, &state, step);
		}
	}
}

void function_accesses_init(struct function_accesses *accesses, const struct tracking *tracking)
{
	const struct program_index *index = tracking->index;
	struct tracker tracker = { { .index = index }, index,
				   index->arch,	       index->btf ? &btf_source : &dwarf_source,
				   tracking->address,  .outline = tracking->outline };

	*accesses = (struct function_accesses){ 0 };
	tracker.routes = &(struct routes){ &accesses->names };
	tracker.memo = &(struct memo){ 0 };
	tracker.source->lock(&tracker);
	if (decode_function(&tracker)) {
		tracker.source->read_variables(&tracker);
		kernel_simplify_steps(&tracker);
		describe_callees(&tracker);
		tracker_find_dead_ends(&tracker);
		flow_graph_init(&tracker.graph, &tracker.steps, tracker.entry, index->arch,
				index->image);
		tracker.memo->by_step = NEW_ARRAY(struct resolution *, tracker.steps.count);
		tracker.memo->by_hint = NEW_ARRAY(struct refinement, tracker.variables.hints.count);
		tracker_find_due_hints(&tracker);
		tracker_solve(&tracker);
		if (tracker_infer(&tracker))
			tracker_solve(&tracker);
		find_accesses(&tracker, accesses);
		tracker_find_causes(&tracker, accesses, tracking->skidded);
		if (tracker.outline)
			tracker_note_blocks(&tracker);
	}
	tracker.source->unlock(&tracker);
	free(tracker.states);
	free(tracker.hints_due);
	free(tracker.inferences);
	free(tracker.proven);
	free(tracker.memo->by_step);
	free(tracker.memo->by_hint);
	arena_deinit(&tracker.memo->arena);
	routes_deinit(tracker.routes);
	arena_deinit(&tracker.arena);
	variables_deinit(&tracker.variables);
	flow_graph_deinit(&tracker.graph);
	vector_deinit(&tracker.steps);
}

void function_accesses_deinit(struct function_accesses *accesses)
{
	vector_deinit(&accesses->all);
	vector_deinit(&accesses->details);
	vector_deinit(&accesses->string_calls);
	interner_deinit(&accesses->names);
}

struct access function_accesses_at(const struct function_accesses *accesses, u64 address,
				   bool skids)
{
	size_t at = vector_partition_point(&accesses->all, one, one->address < address);

	if (!accesses->all.count)
		return (struct access){ ACCESS_NO_DEBUG_INFO, address };
	if (at == accesses->all.count || accesses->all.items[at].address != address)
		return (struct access){ ACCESS_NO_INSTRUCTION, address };

	if (skids && accesses->all.items[at].before == NO_ID)
		return (struct access){ ACCESS_NO_PREDECESSOR, address };

	size_t cause = skids ? accesses->all.items[at].before : at;
	struct access access = *function_access(accesses, cause);
	access.address = accesses->all.items[cause].address;
	return access;
}

bool accesses_are_of_one_member(const struct access *a, const struct access *b)
{
	return a->outcome == b->outcome && a->offset == b->offset &&
	       (a->type == b->type || (a->type && b->type && a->type->layout == b->type->layout)) &&
	       a->path.depth == b->path.depth && a->path.is_choice == b->path.is_choice &&
	       memcmp(a->path.steps, b->path.steps, a->path.depth * sizeof(*a->path.steps)) == 0;
}
