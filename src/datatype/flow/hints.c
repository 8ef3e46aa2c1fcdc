/* Applies what DWARF says about the registers at each step to the values that are tracked. */
#include "datatype/flow/tracker.h"

static void refine_copies(const struct tracker *tracker, struct state *state,
			  const struct refinement *refinement)
{
	for (u8 number = 0; number < tracker->arch->data->register_count; number++) {
		if (values_are_equal(&state->registers[number], &refinement->from))
			state->registers[number] = refinement->to;
	}
	for (u32 i = 0; i < state->slot_count; i++) {
		if (values_are_equal(&state->slots[i].value, &refinement->from))
			state->slots[i].value = refinement->to;
	}
}

struct value tracker_hinted_value(const struct tracker *tracker, u32 hint)
{
	const struct hint *own = &tracker->variables.hints.items[hint];
	const struct route **route = &tracker->memo->by_hint[hint].route;
	struct value value = value_pointer(own->type, own->offset);

	if (own->name && !*route)
		*route = route_by_local(tracker->routes, own->name);
	value.route = *route;
	return value;
}

/* The hint whose range starts last is applied last, and so wins among unrelated types. */
static struct value with_hints(const struct tracker *tracker, struct value value, u32 hint)
{
	const struct hint *latest = &tracker->variables.hints.items[hint];

	if (!hint)
		return value;
	return value_refine(with_hints(tracker, value, latest->next),
			    tracker_hinted_value(tracker, hint));
}

/* An address may be a section anchor too, so it stays an address unless the hints know better. */
static struct value hinted(const struct tracker *tracker, struct value value, u32 hint)
{
	struct value pointer = tracker_as_pointer(tracker, value);
	struct value refined = with_hints(tracker, pointer, hint);
	bool may_be_anchor = tracker->arch->data->has_anchors && !value.type && !value.stride;

	return may_be_anchor && pointer.type && data_types_match(pointer.type, refined.type)
		       ? value
		       : refined;
}

/* The hints of the step before need not be applied again to a register that it has left alone. */
void tracker_find_due_hints(struct tracker *tracker)
{
	u32 *const *lists = tracker->variables.hint_lists;

	tracker->hints_due = NEW_ARRAY(u32, tracker->steps.count);
	for (u32 i = 0; i < tracker->steps.count; i++) {
		const struct step_facts *facts = &tracker->variables.facts[i];
		const struct step *step = &tracker->steps.items[i];
		bool follows = !step->starts_block && step[-1].flow != FLOW_CALL;

		tracker->hints_due[i] = facts->hinted;
		for (u32 left = follows ? facts->hinted & ~step[-1].written : 0; left;
		     left &= left - 1) {
			u8 holder = __builtin_ctz(left);

			if (lists[holder][i - 1] == lists[holder][i])
				tracker->hints_due[i] &= ~BIT(holder);
		}
	}
}

void tracker_apply_hints(const struct tracker *tracker, struct state *state, u32 step)
{
	for (u32 left = tracker->hints_due[step]; left; left &= left - 1) {
		u8 holder = __builtin_ctz(left);
		u32 hint = tracker->variables.hint_lists[holder][step];
		struct refinement *last = &tracker->memo->by_hint[hint];
		struct value *value = &state->registers[holder];

		if (!last->to.kind || !values_are_equal(&last->from, value)) {
			last->from = *value;
			last->to = hinted(tracker, *value, hint);
		}
		if (value->origin && !values_are_equal(value, &last->to))
			refine_copies(tracker, state, last);
		else
			*value = last->to;
	}
}
