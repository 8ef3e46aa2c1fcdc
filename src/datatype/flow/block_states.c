/* Keeps the state at the start of each block, and merges the paths that join there. */
#include "datatype/flow/tracker.h"

/* A state with only as much room as it needs, because a large function has thousands. */
struct block_state {
	s64 lowest_escaped;
	u32 slot_count, slot_room;
	struct slot *slots;
	struct value registers[];
};

static size_t size_of_registers(const struct tracker *tracker)
{
	return tracker->arch->data->register_count * sizeof(struct value);
}

static bool meet_value(const struct tracker *tracker, struct value *old, const struct value *other)
{
	if (values_are_equal(old, other) || !other->kind)
		return false;
	if (value_says_nothing(old)) {
		bool had_origin = old->origin;

		old->origin = 0;
		return had_origin;
	}

	/* Addresses of two different variables may still share a type. */
	struct value met = value_meet(tracker_as_pointer(tracker, *old),
				      old->kind ? tracker_as_pointer(tracker, *other) : *other);
	bool changed = !values_are_equal(old, &met);
	*old = met;
	return changed;
}

static bool meet_slots(const struct tracker *tracker, struct block_state *old,
		       const struct state *other)
{
	bool changed = false;

	for (u32 i = old->slot_count; i-- > 0;) {
		struct slot *slot = &old->slots[i];
		u32 twin = 0;

		while (twin < other->slot_count && other->slots[twin].offset != slot->offset)
			twin++;
		if (twin < other->slot_count) {
			changed |= meet_value(tracker, &slot->value, &other->slots[twin].value);
		} else {
			*slot = old->slots[--old->slot_count];
			changed = true;
		}
	}
	return changed;
}

static bool meet(const struct tracker *tracker, struct block_state *old, const struct state *other)
{
	bool changed =
		meet_slots(tracker, old, other) || other->lowest_escaped < old->lowest_escaped;

	old->lowest_escaped = MIN(old->lowest_escaped, other->lowest_escaped);
	for (u8 number = 0; number < tracker->arch->data->register_count; number++)
		changed |= meet_value(tracker, &old->registers[number], &other->registers[number]);
	return changed;
}

static bool is_kept(const struct tracker *tracker, const struct block_state *kept,
		    const struct state *state)
{
	return kept->lowest_escaped == state->lowest_escaped &&
	       kept->slot_count == state->slot_count &&
	       memcmp(kept->registers, state->registers, size_of_registers(tracker)) == 0 &&
	       memcmp(kept->slots, state->slots, state->slot_count * sizeof(struct slot)) == 0;
}

static void keep(struct tracker *tracker, struct block_state *kept, const struct state *state)
{
	if (!kept->slots || kept->slot_room < state->slot_count) {
		kept->slot_room = state->slot_count;
		kept->slots = arena_alloc(&tracker->arena, kept->slot_room * sizeof(struct slot));
	}
	kept->lowest_escaped = state->lowest_escaped;
	kept->slot_count = state->slot_count;
	memcpy(kept->registers, state->registers, size_of_registers(tracker));
	memcpy(kept->slots, state->slots, state->slot_count * sizeof(struct slot));
}

bool tracker_arrive(struct tracker *tracker, u32 block, const struct state *state)
{
	struct block_state **kept = &tracker->states[block];

	if (!*kept) {
		*kept = arena_alloc(&tracker->arena, sizeof(**kept) + size_of_registers(tracker));
		(*kept)->slots = NULL;
	} else if (tracker->graph.blocks.items[block].is_join) {
		return meet(tracker, *kept, state);
	} else if (is_kept(tracker, *kept, state)) {
		return false;
	}
	keep(tracker, *kept, state);
	return true;
}

bool tracker_enter(const struct tracker *tracker, u32 block, struct state *state)
{
	const struct block_state *kept = tracker->states[block];

	if (tracker->graph.blocks.items[block].continues) {
		if (state->is_reached && tracker->proven)
			tracker_forget_unproven(tracker, state, block);
		return state->is_reached;
	}
	state->is_reached = kept;
	if (!kept)
		return false;
	state->lowest_escaped = kept->lowest_escaped;
	state->slot_count = kept->slot_count;
	memcpy(state->registers, kept->registers, size_of_registers(tracker));
	memcpy(state->slots, kept->slots, kept->slot_count * sizeof(struct slot));
	return true;
}

bool tracker_has_other_depth(const struct tracker *tracker, u32 block, const struct state *state)
{
	const struct value *own = &state->registers[tracker->arch->stack_pointer];
	const struct value *other =
		&tracker->states[block]->registers[tracker->arch->stack_pointer];

	return own->kind == VALUE_FRAME && other->kind == VALUE_FRAME && !own->stride &&
	       !other->stride && own->offset != other->offset;
}
