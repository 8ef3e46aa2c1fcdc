/*
 * A compiler finds out by itself that a function never returns, and DWARF does not say so. Such a
 * call seems to run on into an unrelated block, and would spoil what is known there.
 */
#include "base/dict.h"
#include "datatype/flow/tracker.h"

enum {
	LARGEST_DEAD_END = 1024 /* such functions report an error and leave, so they are short */
};

struct callee_verdict {
	struct {
		const struct program_index *index;
		u64 address;
	} key;
	bool is_known, is_dead;
};

static bool may_leave(const struct step *step, const struct symbol *function)
{
	if (step->flow == FLOW_ON || step->flow == FLOW_CALL)
		return false;
	return !step->is_direct || (u64)step->immediate < function->start ||
	       (u64)step->immediate >= function->end;
}

static bool is_dead_end(const struct tracker *tracker, u64 address)
{
	const struct symbol *function = symbols_find(image_symbols(tracker->index->image), address);
	step_vector steps = { 0 };

	if (!function || function->start != address || function->is_sizeless ||
	    function->end - address > LARGEST_DEAD_END)
		return false;

	struct code code = image_code(tracker->index->image, address, function->end - address);
	tracker->arch->data->decode(&steps, &code, &tracker->cache->templates);

	bool is_dead = steps.count && vector_last(&steps)->flow != FLOW_ON;
	vector_each (step, &steps)
		is_dead &= !may_leave(step, function);
	vector_deinit(&steps);
	return is_dead;
}

void tracker_find_dead_ends(struct tracker *tracker)
{
	const step_vector *steps = &tracker->steps;
	AUTO_FREE bool *is_target = NEW_ARRAY(bool, steps->count);
	bool may_have_tables = false;

	vector_each (step, steps) {
		u32 target = step->is_direct ? steps_find(steps, step->immediate) : NO_ID;

		if (target != NO_ID)
			is_target[target] = true;
		may_have_tables |= step->flow == FLOW_JUMP && !step->is_direct;
	}
	for (u32 i = 0; i + 1 < steps->count; i++) {
		struct step *call = &steps->items[i];

		/* Decoding takes time, so only calls that may be the end of their block are looked
		 * at. */
		if (call->flow != FLOW_CALL || !call->is_direct || call->ends_flow ||
		    (!may_have_tables && !is_target[i + 1] && call[1].operation != DO_NOTHING))
			continue;

		struct callee_verdict *callee =
			dict_add(&tracker->cache->callees, { tracker->index, call->immediate });
		if (!callee->is_known)
			*callee = (struct callee_verdict){ callee->key, true,
							   is_dead_end(tracker, call->immediate) };
		call->ends_flow = callee->is_dead;
	}
}
