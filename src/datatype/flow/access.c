#include "base/sort.h"
#include "datatype/flow/kernel_idioms.h"
#include "datatype/flow/tracker.h"

/* The details that many instructions share. */
enum {
	DETAIL_OF_NO_MEMORY,
	DETAIL_OF_STACK,
	DETAIL_OF_UNASKED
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
		tracker->arch->data->decode(&tracker->steps, &code, &tracker->cache->templates);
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

static struct access access_of(const struct state *state, const struct step *step,
			       struct reference reference)
{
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

static void list_instructions(const struct tracker *tracker, struct function_accesses *accesses)
{
	vector_push(&accesses->details, { ACCESS_NO_MEMORY });
	vector_push(&accesses->details, { ACCESS_STACK });
	vector_push(&accesses->details, { ACCESS_NO_VARIABLE });
	vector_reserve(&accesses->all, tracker->steps.count);
	vector_each (step, &tracker->steps)
		vector_push(&accesses->all,
			    { step->address, step_accesses_memory(step) ? DETAIL_OF_UNASKED
					     : step->uses_stack		? DETAIL_OF_STACK
									: DETAIL_OF_NO_MEMORY });
}

/* `state` is NULL for code that no known path reaches. */
static void answer(const struct tracker *tracker, const struct state *state, u32 index,
		   struct function_accesses *accesses)
{
	const struct step *step = &tracker->steps.items[index];
	struct reference reference = { .outcome = ACCESS_NO_VARIABLE };

	if (step_accesses_memory(step)) {
		reference = state ? tracker_resolve(tracker, state, index) : reference;
		accesses->all.items[index].own = accesses->details.count;
		vector_push(&accesses->details, access_of(state, step, reference));
	}
	if (state && step->flow == FLOW_CALL)
		tracker_note_string_call(tracker, state, index, accesses);
	if (state && tracker->outline)
		tracker_note_uses(tracker, state, index, &reference);
}

/* Runs each chain of blocks only as far as its last step that is asked about. */
static void answer_all(const struct tracker *tracker, const bool *is_asked,
		       struct function_accesses *accesses)
{
	const struct flow_block *blocks = tracker->graph.blocks.items;
	struct state state;

	for (u32 head = 0, end; head < tracker->graph.blocks.count; head = end) {
		end = flow_graph_chain_end(&tracker->graph, head);

		u32 first = blocks[head].first;
		const bool *last =
			memrchr(is_asked + first, true, MAX(blocks[end - 1].end, first) - first);
		bool is_reached = false;
		for (u32 step = first; last && is_asked + step <= last; step++) {
			if (tracker->steps.items[step].starts_block)
				is_reached = tracker_enter(tracker, tracker->graph.block_of[step],
							   &state);
			if (is_reached)
				tracker_apply_hints(tracker, &state, step);
			if (is_asked[step])
				answer(tracker, is_reached ? &state : NULL, step, accesses);
			if (is_reached)
				tracker_execute(tracker, &state, step);
		}
	}
}

/* Returns whether any step is left. Only accesses and calls have something to find out. */
static bool choose_steps(const struct tracker *tracker, const question_vector *questions,
			 bool *is_asked)
{
	if (questions)
		tracker_find_asked(tracker, questions, is_asked);
	else
		memset(is_asked, true, tracker->steps.count);
	for (u32 i = 0; i < tracker->steps.count; i++) {
		const struct step *step = &tracker->steps.items[i];

		is_asked[i] =
			is_asked[i] && (step_accesses_memory(step) || step->flow == FLOW_CALL);
	}
	return memchr(is_asked, true, tracker->steps.count);
}

static void find_accesses(struct tracker *tracker, const question_vector *questions,
			  struct function_accesses *accesses)
{
	AUTO_FREE bool *is_asked = NEW_ARRAY(bool, tracker->steps.count);

	list_instructions(tracker, accesses);
	if (!choose_steps(tracker, questions, is_asked))
		return;
	tracker->memo->by_step = NEW_ARRAY(struct known_load *, tracker->steps.count);
	tracker->memo->by_hint = NEW_ARRAY(struct refinement, tracker->variables.hints.count);
	tracker_find_due_hints(tracker);
	tracker_solve(tracker);
	if (tracker_infer(tracker))
		tracker_solve(tracker);
	answer_all(tracker, is_asked, accesses);
}

static void tracker_deinit(struct tracker *tracker)
{
	free(tracker->states);
	free(tracker->hints_due);
	free(tracker->inferences);
	free(tracker->proven);
	free(tracker->memo->by_step);
	free(tracker->memo->by_hint);
	arena_deinit(&tracker->memo->arena);
	routes_deinit(tracker->routes);
	arena_deinit(&tracker->arena);
	variables_deinit(&tracker->variables);
	flow_graph_deinit(&tracker->graph);
	vector_deinit(&tracker->steps);
}

bool tracking_is_parallel(const struct program_index *index)
{
	return index->info && debug_info_reader_count(index->info) > 1;
}

void function_accesses_init(struct function_accesses *accesses, const struct tracking *tracking)
{
	const struct program_index *index = tracking->index;
	struct tracking_cache own_cache = { debug_info_reader_of(index->info, tracking->address) };
	struct tracker tracker = { { .index = index },
				   index,
				   index->arch,
				   index->btf ? &btf_source : &dwarf_source,
				   tracking->address,
				   .routes = &(struct routes){ &accesses->names },
				   .memo = &(struct memo){ 0 },
				   .cache = tracking->cache ?: &own_cache,
				   .outline = tracking->outline };

	assert(!tracking->outline || !tracking->questions);
	*accesses = (struct function_accesses){ 0 };
	tracker.source->lock(&tracker);
	if (decode_function(&tracker)) {
		tracker.source->read_variables(&tracker);
		kernel_simplify_steps(&tracker);
		describe_callees(&tracker);
		tracker_find_dead_ends(&tracker);
		flow_graph_init(&tracker.graph, &tracker.steps, tracker.entry, index->arch,
				index->image);
		find_accesses(&tracker, tracking->questions, accesses);
		tracker_find_causes(&tracker, accesses, tracking->skidded);
		if (tracker.outline)
			tracker_note_blocks(&tracker);
	}
	tracker.source->unlock(&tracker);
	tracker_deinit(&tracker);
	tracking_cache_deinit(&own_cache);
}

void tracking_cache_deinit(struct tracking_cache *cache)
{
	dict_deinit(&cache->templates.all);
	dict_deinit(&cache->callees);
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
