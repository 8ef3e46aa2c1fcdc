/* The data flow solver: runs a function's blocks until their entry states reach a fixed point. */
#include "datatype/flow/tracker.h"

enum {
	MOST_RUNS = 200 /* of a block on average; a safeguard, far above what convergence needs */
};

/* The blocks that have to run, by their ranks. */
struct agenda {
	bool *is_due;
	u32 first; /* none before this is due */
};

static void arrive(struct tracker *tracker, struct agenda *agenda, u32 block,
		   const struct state *state)
{
	u32 rank = tracker->graph.blocks.items[block].rank;

	if (tracker_arrive(tracker, block, state)) {
		agenda->is_due[rank] = true;
		agenda->first = MIN(agenda->first, rank);
	}
}

static void leave_block(struct tracker *tracker, struct agenda *agenda,
			const struct flow_block *block, const struct state *state)
{
	bool ends_in_call = block->end && tracker->steps.items[block->end - 1].flow == FLOW_CALL;
	struct state proven;

	for (u32 edge = block->first_edge; edge < block->end_edge; edge++) {
		u32 id = tracker->graph.edges.items[edge].to;
		const struct flow_block *next = &tracker->graph.blocks.items[id];

		if (next->is_settled || next->continues)
			continue;
		/* A call cannot return here if the code after it has another stack depth. */
		if (ends_in_call && tracker->states[id] &&
		    tracker_has_other_depth(tracker, id, state))
			continue;
		if (tracker->proven) {
			memcpy(&proven, state,
			       offsetof(struct state, slots) +
				       state->slot_count * sizeof(struct slot));
			tracker_forget_unproven(tracker, &proven, id);
		}
		arrive(tracker, agenda, id, tracker->proven ? &proven : state);
	}
}

/* Runs a block and those that continue it, and returns how many they are. */
static u32 run_blocks(struct tracker *tracker, struct agenda *agenda, u32 first)
{
	struct flow_block *blocks = tracker->graph.blocks.items;
	struct state state;
	u32 id = first;

	do {
		tracker_enter(tracker, id, &state);
		for (u32 step = blocks[id].first; step < blocks[id].end; step++) {
			tracker_apply_hints(tracker, &state, step);
			if (!tracker->inferences && !blocks[first].has_lead)
				blocks[first].has_lead = tracker_has_lead(tracker, &state, step);
			tracker_execute(tracker, &state, step);
		}
		leave_block(tracker, agenda, &blocks[id], &state);
	} while (++id < tracker->graph.blocks.count && blocks[id].continues);
	return id - first;
}

/* Returns false if the states do not settle. */
static bool run_agenda(struct tracker *tracker, struct agenda *agenda)
{
	size_t count = tracker->graph.blocks.count;

	for (size_t runs = 0; runs < MOST_RUNS * count;) {
		bool *due = memchr(agenda->is_due + agenda->first, true, count - agenda->first);

		if (!due)
			return true;
		*due = false;
		agenda->first = due - agenda->is_due;
		runs += run_blocks(tracker, agenda, tracker->graph.order[agenda->first]);
	}
	return false;
}

static struct state unknown_state(void)
{
	struct state state = { .lowest_escaped = INT64_MAX };

	for (int number = 0; number < REGISTERS; number++)
		state.registers[number] = value_unknown();
	return state;
}

void tracker_solve(struct tracker *tracker)
{
	const struct arch *arch = tracker->arch;
	size_t count = tracker->graph.blocks.count;
	AUTO_FREE bool *is_due = NEW_ARRAY(bool, count);
	struct agenda agenda = { is_due };
	struct state state = unknown_state();

	free(tracker->states);
	arena_deinit(&tracker->arena);
	tracker->states = NEW_ARRAY(struct block_state *, count);
	for (size_t i = 0; i < MIN(arch->data->arguments.count, MOST_ARGUMENTS); i++)
		state.registers[arch->data->arguments.numbers[i]] =
			value_pointer(tracker->variables.arguments.targets[i],
				      i ? 0 : tracker->variables.arguments.first_offset);
	for (int number = 0; number < REGISTERS; number++)
		state.registers[number] =
			tracker_originate(tracker, state.registers[number], 1 + number);
	state.registers[arch->stack_pointer] =
		(struct value){ .kind = VALUE_FRAME,
				.offset = arch_has_link_register(arch) ? 0 : -arch->word_size };
	vector_each (block, &tracker->graph.blocks)
		block->is_settled = false;
	arrive(tracker, &agenda, tracker->graph.block_of[tracker->entry], &state);

	/*
	 * The kernel's orphans are entered by patched jumps, traps and faults, with the registers
	 * of the code that they return to. So they must not take from what is known there.
	 */
	if (tracker->index->is_kernel && run_agenda(tracker, &agenda)) {
		for (u32 block = 0; block < count; block++)
			tracker->graph.blocks.items[block].is_settled = tracker->states[block];
	}

	/*
	 * An orphan block's stack pointer starts as unreached, so that it does not disturb the
	 * stack pointer of the code that the block joins.
	 */
	state = unknown_state();
	state.registers[arch->stack_pointer] = (struct value){ 0 };
	for (u32 block = 0; block < count; block++) {
		if (tracker->graph.blocks.items[block].is_orphan)
			arrive(tracker, &agenda, block, &state);
	}
	if (!run_agenda(tracker, &agenda))
		memset(tracker->states, 0, count * sizeof(struct block_state *));
}
