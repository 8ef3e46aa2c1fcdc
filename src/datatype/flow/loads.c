/* Finds the value that an instruction loads, from the type of what it reads and from the frame. */
#include "datatype/flow/kernel_idioms.h"
#include "datatype/flow/tracker.h"

/* What a load gives, apart from what has been stored in the frame. */
struct loaded {
	struct value value;
	s64 place; /* the offset of its address */
	bool is_in_frame;
	bool is_from_slot; /* `value` is only what is declared, and refines what is stored there */
};

/* Every pass over the function repeats its loads, mostly from the same address as before. */
struct known_load {
	struct value base, index;
	struct loaded loaded;

	/* The rest that the variable at a place in the frame depends on. */
	s64 stack_pointer, frame_pointer;
	u32 shared_places;
	u8 base_holder, index_holder;
};

static struct value in_got(const struct tracker *tracker, const struct got_slot *slot)
{
	if (slot->kind == SLOT_ADDRESS || slot->kind == SLOT_THREAD_OFFSET)
		return (struct value){ .kind = slot->kind == SLOT_ADDRESS ? VALUE_STATIC
									  : VALUE_NUMBER,
				       .offset = (s64)slot->value };
	if (slot->kind != SLOT_IMPORT)
		return value_unknown();
	if (string_equals(slot->name, CANARY_VARIABLE))
		return (struct value){ .kind = VALUE_CANARY_ADDRESS };

	const void *declaration = program_index_declaration(tracker->index, slot->name);
	return value_pointer(tracker->source->variable_of(tracker, declaration).type, 0);
}

const struct got_slot *tracker_got_slot_at(const struct tracker *tracker, struct value address)
{
	return address.kind == VALUE_STATIC && !address.stride
		       ? dict_find(&tracker->index->slots, (u64)address.offset)
		       : NULL;
}

/* The ends of a std::vector, in libstdc++ and libc++, point into an array. */
static bool bounds_elements(const char *member)
{
	static const char *const names[] = { "_M_start", "_M_finish", "__begin_", "__end_" };

	array_each (name, names) {
		if (member && member[0] == '_' && string_equals(member, *name))
			return true;
	}
	return false;
}

/* Whether the pointer member has a sibling of its type, as the start and the end of a range have.
 */
static bool has_twin(const struct reference *reference)
{
	const struct member_path *path = &reference->finding.path;
	const struct member *outer =
		path->depth ? member_path_follow(reference->type, path, path->depth - 1) : NULL;
	const struct data_type *holder = outer ? outer->type : reference->type;
	u32 count = 0;

	for (u32 i = 0; path->depth && i < holder->member_count; i++)
		count += data_types_match(holder->members[i].type, reference->finding.leaf);
	return count > 1;
}

static const struct route *route_of_load(const struct tracker *tracker,
					 const struct reference *reference)
{
	const struct data_type *leaf = reference->finding.leaf;
	const struct access load = { .type = reference->type,
				     .path = reference->finding.path,
				     .naming = reference->naming };

	if (reference->outcome != ACCESS_TYPED || !leaf || leaf->kind != DATA_POINTER)
		return NULL;
	if (reference->address.kind == VALUE_FRAME && reference->type == leaf &&
	    load.naming.kind == NAMED_VARIABLE)
		return route_by_local(tracker->routes, load.naming.name);
	return route_by_load(tracker->routes, &load);
}

static struct value declared_by(const struct tracker *tracker, const struct reference *reference)
{
	struct value declared =
		value_of_type(reference->outcome == ACCESS_TYPED ? reference->finding.leaf : NULL);

	if (!declared.type) {
		declared = value_pointer(kernel_private_data_of(tracker, reference), 0);
		declared.is_guess = declared.type != NULL;
	}
	if (declared.type && declared.type->size <= INT32_MAX &&
	    bounds_elements(reference->finding.name))
		declared.stride = (s32)declared.type->size;
	declared.is_bound = declared.type && has_twin(reference);
	declared.route = route_of_load(tracker, reference);
	return declared;
}

static struct value combine(struct value stored, struct value declared)
{
	stored.route = stored.route ?: declared.route;
	return declared.type ? value_refine(stored, declared) : stored;
}

static struct loaded find_loaded(const struct tracker *tracker, const struct state *state,
				 u32 index, const struct step *step)
{
	struct reference reference = tracker_resolve_as(tracker, state, index, step);
	struct value address = reference.address;
	const struct got_slot *slot = tracker_got_slot_at(tracker, address);
	struct loaded loaded = { .place = address.offset,
				 .is_in_frame = address.kind == VALUE_FRAME };

	if (slot) {
		loaded.value = in_got(tracker, slot);
	} else if (reference.is_cpu_base || reference.outcome == ACCESS_CANARY) {
		loaded.value.kind = reference.is_cpu_base ? VALUE_CPU : VALUE_CANARY;
	} else if (address.kind == VALUE_THREAD && !address.offset && !address.stride &&
		   tracker->arch->data->thread_points_to_itself) {
		loaded.value = address;
	} else if (!address.kind ||
		   (value_is_constant(address) && step->memory.base != NO_REGISTER)) {
		/*
		 * A load through a null pointer cannot happen at run time, but the first pass
		 * through a loop may see one.
		 */
		loaded.value.kind = VALUE_UNREACHED;
	} else if (value_is_exact_in_frame(address)) {
		loaded.value = declared_by(tracker, &reference);
		loaded.is_from_slot = true;
	} else {
		loaded.value = combine(value_unknown(), declared_by(tracker, &reference));
	}
	return loaded;
}

static struct value value_loaded(const struct loaded *loaded, const struct state *state)
{
	const struct value address = { .kind = VALUE_FRAME, .offset = loaded->place };

	return loaded->is_from_slot ? combine(state_slot_at(state, address), loaded->value)
				    : loaded->value;
}

static const struct value *held_by(const struct state *state, u8 holder)
{
	static const struct value nothing;

	return holder == NO_REGISTER ? &nothing : &state->registers[holder];
}

static s64 place_held_by(const struct state *state, u8 holder)
{
	const struct value *value = &state->registers[holder];

	return value_is_exact_in_frame(*value) ? value->offset : INT64_MIN;
}

static bool still_holds(const struct known_load *known, const struct tracker *tracker,
			const struct state *state)
{
	if (!values_are_equal(&known->base, held_by(state, known->base_holder)) ||
	    !values_are_equal(&known->index, held_by(state, known->index_holder)))
		return false;
	return !known->loaded.is_in_frame ||
	       (known->stack_pointer == place_held_by(state, tracker->arch->stack_pointer) &&
		known->frame_pointer == place_held_by(state, tracker->arch->frame_pointer) &&
		known->shared_places == tracker->variables.shared_places);
}

struct value tracker_load(const struct tracker *tracker, const struct state *state, u32 index,
			  const struct step *step)
{
	struct known_load **known = &tracker->memo->by_step[index];

	if (step->memory.size != sizeof(u64))
		return value_unknown();
	if (step != &tracker->steps.items[index]) {
		struct loaded loaded = find_loaded(tracker, state, index, step);

		return value_loaded(&loaded, state);
	}
	if (!*known || !still_holds(*known, tracker, state)) {
		struct memory_operand operand = tracker_operand(tracker, index, step);

		*known = *known ?: arena_alloc(&tracker->memo->arena, sizeof(**known));
		**known = (struct known_load){ *held_by(state, operand.base),
					       *held_by(state, operand.index),
					       find_loaded(tracker, state, index, step),
					       place_held_by(state, tracker->arch->stack_pointer),
					       place_held_by(state, tracker->arch->frame_pointer),
					       tracker->variables.shared_places,
					       operand.base,
					       operand.index };
	}
	return value_loaded(&(*known)->loaded, state);
}
