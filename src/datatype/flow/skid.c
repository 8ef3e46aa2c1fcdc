/*
 * An interrupt is taken once the instruction that the CPU was waiting for has finished, so its
 * sample points to the next one. This finds the instruction that such a sample belongs to.
 */
#include "datatype/flow/skid.h"

#include "datatype/flow/tracker.h"

enum {
	/* A block without samples is taken not to run if a rival has at least this many. */
	CONVINCING_SAMPLES = 16
};

/* The instructions that may have run just before a block. */
struct rivals {
	bool is_met;
	u32 chosen;	  /* NO_ID if it cannot be told */
	u64 most_samples; /* of any of their blocks */
};

struct cause_search {
	const struct tracker *tracker;
	const struct function_accesses *accesses;
	u64 *samples; /* by block, without those of its first instruction */
	struct rivals *rivals;
};

static bool accesses_agree(const struct access *a, const struct access *b)
{
	return accesses_are_of_one_member(a, b) && a->naming.name == b->naming.name;
}

/* Whether the step compares memory with an integer, or adds it to one, and so sets the flags. */
static bool reads_memory_for_flags(const struct step *step)
{
	const struct operand *other = step->to.kind == OPERAND_MEMORY ? &step->from : &step->to;
	bool is_arithmetic = step->operation == DO_ADD || step->operation == DO_SUBTRACT ||
			     step->operation == DO_AND;

	return step_accesses_memory(step) && !step->memory.is_written && step->flow == FLOW_ON &&
	       (other->kind == OPERAND_REGISTER || other->kind == OPERAND_IMMEDIATE) &&
	       (is_arithmetic || !step->written);
}

u32 cause_of_finishing(const step_vector *steps, u32 index)
{
	const struct step *step = &steps->items[index];

	if (step->flow == FLOW_CALL)
		return NO_ID;
	return step->flow == FLOW_CONDITIONAL && !step->starts_block &&
			       reads_memory_for_flags(step - 1)
		       ? index - 1
		       : index;
}

static bool is_quick(const struct cause_search *search, u32 step)
{
	return function_access(search->accesses, step)->outcome == ACCESS_NO_MEMORY &&
	       !search->tracker->steps.items[step].is_slow;
}

/* An access to memory is the cause rather than a quick instruction. Two others must agree. */
static u32 likelier(const struct cause_search *search, u32 a, u32 b)
{
	if (a == NO_ID || b == NO_ID)
		return NO_ID;
	if (is_quick(search, a) || is_quick(search, b))
		return is_quick(search, a) ? b : a;
	return accesses_agree(function_access(search->accesses, a),
			      function_access(search->accesses, b))
		       ? a
		       : NO_ID;
}

static bool is_on_stack(const struct cause_search *search, u32 step)
{
	return function_access(search->accesses, step)->outcome == ACCESS_STACK;
}

static bool is_load_of_data(const struct cause_search *search, u32 step)
{
	return function_access(search->accesses, step)->is_read && !is_on_stack(search, step);
}

static void count_samples(struct cause_search *search, const address_count_vector *samples)
{
	const struct tracker *tracker = search->tracker;
	size_t at = 0;

	for (u32 i = 0; i < tracker->steps.count; i++) {
		const struct step *step = &tracker->steps.items[i];

		if (at < samples->count && samples->items[at].address < step->address)
			at = vector_partition_point(samples, one, one->address < step->address);
		for (; at < samples->count && samples->items[at].address == step->address; at++) {
			if (!step->starts_block)
				search->samples[tracker->graph.block_of[i]] +=
					samples->items[at].samples;
		}
	}
}

/* A block of a fused pair alone has no place where its own samples could fall. */
static bool seems_not_to_run(const struct cause_search *search, const struct flow_edge *edge,
			     u32 cause)
{
	const struct flow_block *block = &search->tracker->graph.blocks.items[edge->from];

	return block->end && cause != block->first && block->end - block->first > 1 &&
	       !search->samples[edge->from] &&
	       search->rivals[edge->to].most_samples >= CONVINCING_SAMPLES;
}

/*
 * Edges are sorted by source block and hubs come last, so a hub's cause is known before the edges
 * that leave the hub are reached.
 */
static void choose_among_rivals(struct cause_search *search)
{
	const struct flow_graph *graph = &search->tracker->graph;
	struct rivals *rivals = search->rivals;

	vector_each (edge, &graph->edges)
		rivals[edge->to].most_samples =
			MAX(rivals[edge->to].most_samples, search->samples[edge->from]);
	vector_each (edge, &graph->edges) {
		u32 end = graph->blocks.items[edge->from].end;
		u32 cause = end ? cause_of_finishing(&search->tracker->steps, end - 1)
			    : rivals[edge->from].is_met ? rivals[edge->from].chosen
							: NO_ID;
		struct rivals *own = &rivals[edge->to];

		if (seems_not_to_run(search, edge, cause))
			continue;
		own->chosen = own->is_met ? likelier(search, own->chosen, cause) : cause;
		own->is_met = true;
	}
}

void tracker_find_causes(const struct tracker *tracker, struct function_accesses *accesses,
			 const address_count_vector *samples)
{
	AUTO_FREE u64 *by_block = NEW_ARRAY(u64, tracker->graph.blocks.count);
	AUTO_FREE struct rivals *rivals = NEW_ARRAY(struct rivals, tracker->graph.blocks.count);
	struct cause_search search = { tracker, accesses, by_block, rivals };

	count_samples(&search, samples);
	choose_among_rivals(&search);
	for (u32 i = 0; i < tracker->steps.count; i++) {
		const struct step *step = &tracker->steps.items[i];
		const struct rivals *own = &rivals[tracker->graph.block_of[i]];
		u32 *cause = &accesses->all.items[i].before;

		if (step->repeats) /* a `rep` is interrupted between its own iterations */
			*cause = i;
		else if (!step->starts_block)
			*cause = cause_of_finishing(&tracker->steps, i - 1);
		else
			*cause = own->is_met && i != tracker->entry ? own->chosen : NO_ID;
		if (tracker->arch->data->interrupts_loads && is_load_of_data(&search, i))
			*cause = *cause != NO_ID && is_on_stack(&search, *cause)
					 ? i
					 : likelier(&search, i, *cause);
	}
}

/* Follows the edges against the order in which choose_among_rivals() does. */
static void ask_for_rivals(const struct tracker *tracker, bool *is_entered, bool *is_asked)
{
	const struct flow_graph *graph = &tracker->graph;

	for (size_t i = graph->edges.count; i-- > 0;) {
		const struct flow_edge *edge = &graph->edges.items[i];
		u32 end = graph->blocks.items[edge->from].end;

		if (!is_entered[edge->to])
			continue;
		if (!end)
			is_entered[edge->from] = true;
		else if (cause_of_finishing(&tracker->steps, end - 1) != NO_ID)
			is_asked[cause_of_finishing(&tracker->steps, end - 1)] = true;
	}
}

void tracker_find_asked(const struct tracker *tracker, const question_vector *questions,
			bool *is_asked)
{
	const step_vector *steps = &tracker->steps;
	AUTO_FREE bool *is_entered = NEW_ARRAY(bool, tracker->graph.blocks.count);

	vector_each (question, questions) {
		size_t after =
			vector_partition_point(steps, one, one->address <= question->address);

		if (!after)
			continue;

		u32 index = after - 1;
		const struct step *step = &steps->items[index];
		is_asked[index] |=
			!question->skids || step->repeats || tracker->arch->data->interrupts_loads;
		if (question->skids && step->starts_block)
			is_entered[tracker->graph.block_of[index]] = true;
		else if (question->skids && cause_of_finishing(steps, index - 1) != NO_ID)
			is_asked[cause_of_finishing(steps, index - 1)] = true;
	}
	ask_for_rivals(tracker, is_entered, is_asked);
}
