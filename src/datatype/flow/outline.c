#include "datatype/flow/outline.h"

#include "datatype/flow/dominators.h"
#include "datatype/flow/tracker.h"

static void add_use(const struct tracker *tracker, u32 index, struct reference reference,
		    struct memory_operand memory)
{
	if (reference.outcome != ACCESS_TYPED || reference.type->kind != DATA_STRUCT)
		return;
	vector_push(&tracker->outline->uses,
		    { { ACCESS_TYPED, tracker->steps.items[index].address, memory.is_read,
			memory.is_written, memory.size, reference.type, reference.finding.offset,
			reference.finding.path },
		      llabs(reference.address.stride),
		      tracker->graph.block_of[index] });
}

/* The registers that the call's block has written since any earlier call. */
static u32 registers_set_for(const struct step *call)
{
	u32 written = 0;

	for (const struct step *step = call; !step->starts_block && step[-1].flow != FLOW_CALL;
	     step--)
		written |= step[-1].written;
	return written;
}

/*
 * A callee such as pthread_mutex_lock() touches a member under another type. A pointer to the start
 * of a struct stands for all of it, and so says nothing.
 */
static void add_arguments(const struct tracker *tracker, const struct state *state, u32 index)
{
	struct register_list arguments = tracker->arch->data->arguments;
	u32 written = registers_set_for(&tracker->steps.items[index]);

	for (size_t i = 0; i < arguments.count; i++) {
		u8 holder = arguments.numbers[i];

		if (!(written & BIT(holder)))
			continue;

		struct reference reference =
			tracker_resolve_bytes(tracker, state, index, holder, 1);
		if (reference.finding.offset)
			add_use(tracker, index, reference,
				(struct memory_operand){ .size = 1, .is_read = true });
	}
}

void tracker_note_uses(const struct tracker *tracker, const struct state *state, u32 index,
		       const struct reference *own)
{
	const struct step *step = &tracker->steps.items[index];

	if (step->flow == FLOW_CALL)
		add_arguments(tracker, state, index);
	if (!step_accesses_memory(step))
		return;
	add_use(tracker, index, *own, step->memory);
	if (step->is_pair) {
		struct step half = step_second_half(step);

		add_use(tracker, index, tracker_resolve_as(tracker, state, index, &half),
			half.memory);
	}
}

/* A jump that leads to no block of the function is a tail call. */
static bool leaves_function(const struct tracker *tracker, const struct flow_block *block)
{
	const struct step *last = block->end ? &tracker->steps.items[block->end - 1] : NULL;

	return last && (last->flow == FLOW_RETURN ||
			(last->flow == FLOW_JUMP && block->first_edge == block->end_edge));
}

/* The graph that is followed backwards has one more node, which leads to all the exits. */
void tracker_note_blocks(const struct tracker *tracker)
{
	const struct flow_graph *graph = &tracker->graph;
	u32 count = graph->blocks.count, exit = count;
	arc_vector forwards = { 0 }, backwards = { 0 };
	struct dominators before, after;

	vector_each (edge, &graph->edges) {
		vector_push(&forwards, { edge->from, edge->to });
		vector_push(&backwards, { edge->to, edge->from });
	}
	for (u32 id = 0; id < count; id++) {
		if (leaves_function(tracker, &graph->blocks.items[id]))
			vector_push(&backwards, { exit, id });
	}
	dominators_init(&before, &forwards, count, graph->block_of[tracker->entry]);
	dominators_init(&after, &backwards, count + 1, exit);

	AUTO_FREE u32 *loops = dominators_find_loops(&before);
	for (u32 id = 0; id < count; id++) {
		const struct flow_block *block = &graph->blocks.items[id];
		const struct step *steps = tracker->steps.items;
		u32 next = after.immediate[id];

		/* Hubs come last and have no code. */
		vector_push(&tracker->outline->blocks,
			    { block->end ? steps[block->first].address : UINT64_MAX,
			      block->end
				      ? steps[block->end - 1].address + steps[block->end - 1].size
				      : UINT64_MAX,
			      loops[id], before.immediate[id], next == exit ? NO_ID : next,
			      next != NO_ID });
	}
	dominators_deinit(&before);
	dominators_deinit(&after);
	vector_deinit(&forwards);
	vector_deinit(&backwards);
}

void function_outline_deinit(struct function_outline *outline)
{
	vector_deinit(&outline->blocks);
	vector_deinit(&outline->uses);
}

u32 function_outline_block_at(const struct function_outline *outline, u64 address)
{
	size_t at = vector_partition_point(&outline->blocks, block, block->end <= address);

	return at < outline->blocks.count && outline->blocks.items[at].start <= address ? at
											: NO_ID;
}
