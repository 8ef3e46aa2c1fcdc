#include "datatype/flow/variables.h"

#include <dwarf.h>

#include "base/sort.h"
#include "binary/dwarf/functions.h"
#include "datatype/flow/locations.h"
#include "datatype/flow/source.h"
#include "datatype/model/member_search.h"
#include "datatype/model/program_index.h"

enum {
	MOST_WORK = 1 << 24,	  /* visits to ranges, steps and variables, for one function */
	MOST_HINTS_TOGETHER = 256 /* for one register at one step */
};

struct ranged_hint {
	struct code_range range;
	struct hint hint;
	u8 holder;
};

struct reading {
	struct variables *variables;
	const struct type_reader *types;
	step_vector *steps;
	struct list_source lists;
	struct variable_place frame_base;
	size_t work_left; /* damaged ranges could otherwise cover the steps without end */
	VECTOR(struct ranged_hint) hints;
};

/* Packs a base and an offset into one number that sorts by base, and then by offset. */
static u64 frame_place(u8 base, s64 offset)
{
	return ((u64)base << 48) + BIT(47) + offset;
}

/* Returns the target type of the pointer at `offset` in a value, such as an iterator, or NULL. */
static struct data_type *pointee_at(struct data_type *type, u64 offset)
{
	if (data_type_is_aggregate(type))
		type = member_search(type, &(struct touch){ (s64)offset, .size = sizeof(u64),
							    .is_dereferenced = true })
			       .leaf;
	else if (offset)
		return NULL;
	return type && type->kind == DATA_POINTER ? type->target : NULL;
}

static void add_place(struct reading *reading, struct data_type *type, const char *name,
		      const struct variable_place *place, struct code_range range)
{
	struct variables *variables = reading->variables;
	const struct arch *arch = reading->types->index->arch;
	u64 size = place->piece_size ? place->piece_size : type->size;
	bool is_on_stack = place->base == FROM_CFA || place->base == arch->stack_pointer;
	bool is_in_frame =
		place->is_in_memory && (is_on_stack || place->base == arch->frame_pointer);
	struct frame_variable variable = { frame_place(place->base, place->offset),
					   range.start,
					   range.end,
					   type,
					   size,
					   place->piece_offset,
					   name };
	struct hint hint = { .offset = -place->offset,
			     .name = type->kind == DATA_POINTER ? name : NULL };

	if (is_in_frame && size <= sizeof(u64))
		vector_push(&variables->small, variable);
	else if (is_in_frame)
		vector_push(&variables->large, variable);

	/*
	 * A scalar's location is often the struct member that it was loaded from. The base register
	 * then points to that struct, so only aggregates in memory give a hint.
	 */
	if (!place->is_in_memory && size == sizeof(u64))
		hint.type = pointee_at(type, place->piece_offset);
	else if (place->is_in_memory && !is_in_frame && !place->piece_size &&
		 data_type_is_aggregate(type))
		hint.type = type;
	if (hint.type && !is_on_stack && place->base < arch->data->register_count)
		vector_push(&reading->hints, { range, hint, place->base });
	else if (hint.type && is_on_stack && hint.type->kind == DATA_STRUCT)
		vector_push(&variables->temporaries,
			    { variable.place, range.start, range.end, hint.type, hint.type->size });
}

static void **cached_variable(const struct type_reader *types, const void *entry)
{
	static const char kind;

	return reader_cache(types->reader, entry, &kind);
}

const struct variable *variable_of_die(const struct type_reader *types, struct raw_die *die)
{
	const struct variable *known = *cached_variable(types, die->bytes);

	if (known)
		return known;

	struct variable found = { type_of_die(types, die), .name = raw_die_name(die) };
	return *cached_variable(types, die->bytes) =
		       arena_copy(&types->reader->arena, &found, sizeof(found));
}

const struct variable *variable_of_entry(const struct type_reader *types, const void *entry)
{
	const struct variable *known = *cached_variable(types, entry);
	struct raw_die die;

	return !known && reader_raw_die_at(types->reader, entry, &die)
		       ? variable_of_die(types, &die)
		       : known;
}

/* A variable, whose type and name are read at the first of its locations that is usable. */
struct local {
	struct raw_die *die;
	const struct variable *described;
};

/* All inlined copies of a variable refer to one DIE for its type and its name. */
static const struct variable *describe(const struct reading *reading, struct raw_die *die)
{
	struct raw_die origin;
	bool is_copy = !raw_die_has(die, DW_AT_type) &&
		       raw_die_follow_own(die, DW_AT_abstract_origin, &origin);

	return variable_of_die(reading->types, is_copy ? &origin : die);
}

static void add_entry(struct reading *reading, struct local *local,
		      const struct location_entry *entry)
{
	struct place_reader places = { entry->expression, &reading->frame_base };
	struct variable_place place;

	while (entry->start < entry->end && place_next(&places, &place)) {
		local->described = local->described ?: describe(reading, local->die);
		if (local->described->type)
			add_place(reading, local->described->type, local->described->name, &place,
				  (struct code_range){ entry->start, entry->end });
	}
}

static void add_variable(struct reading *reading, struct raw_die *die, struct raw_die *scope)
{
	struct local local = { die };
	struct location_entry entry;
	Dwarf_Attribute location;
	Dwarf_Addr base;

	if (!raw_die_attribute(die, DW_AT_location, &location))
		return;
	if (location_is_single(&location, &entry.expression)) {
		Dwarf_Die handle = raw_die_handle(scope);

		for (ptrdiff_t next = 0;
		     (next = dwarf_ranges(&handle, next, &base, &entry.start, &entry.end)) > 0;)
			add_entry(reading, &local, &entry);
		return;
	}
	for (struct location_list list = location_list_open(&reading->lists, &location);
	     location_list_next(&list, &entry);)
		add_entry(reading, &local, &entry);
}

static void add_call(struct reading *reading, struct raw_die *site)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr returns_to;
	struct raw_die callee;

	if (dwarf_formaddr(raw_die_attribute(site, DW_AT_call_return_pc, &attribute),
			   &returns_to) != 0 &&
	    dwarf_formaddr(raw_die_attribute(site, DW_AT_low_pc, &attribute), &returns_to) != 0)
		return;

	size_t after = vector_partition_point(reading->steps, step, step->address < returns_to);
	if (!after || reading->steps->items[after - 1].flow != FLOW_CALL ||
	    (!raw_die_follow(site, DW_AT_call_origin, &callee) &&
	     !raw_die_follow(site, DW_AT_abstract_origin, &callee)))
		return;
	reading->steps->items[after - 1].ends_flow = raw_die_inherits(&callee, DW_AT_noreturn);
	reading->variables->facts[after - 1].knows_callee = true;
	reading->variables->facts[after - 1].callee = callee.bytes;
	reading->variables->facts[after - 1].returned = type_of_die(reading->types, &callee);
}

/* Inner calls are read later, and so win. */
static void add_inlined_call(struct reading *reading, struct raw_die *call)
{
	const struct data_type *result = type_of_die(reading->types, call);
	Dwarf_Die handle = raw_die_handle(call);
	Dwarf_Addr base, start, end;

	if (!result || result->kind != DATA_POINTER || !result->target ||
	    result->target->kind != DATA_STRUCT)
		return;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(&handle, next, &base, &start, &end)) > 0;) {
		for (size_t step =
			     vector_partition_point(reading->steps, one, one->address < start);
		     step < reading->steps->count && reading->steps->items[step].address < end &&
		     reading->work_left;
		     step++, reading->work_left--)
			reading->variables->facts[step].inlined_result = result->target;
	}
}

/* `scope` is the innermost DIE around the parent's children that has code of its own. */
static void read_scope(struct reading *reading, struct raw_die *parent, struct raw_die *scope,
		       int depth)
{
	raw_die_each_child (child, parent) {
		switch (depth < DEEPEST_DIE ? raw_die_tag(&child) : 0) {
		case DW_TAG_variable:
		case DW_TAG_formal_parameter:
			add_variable(reading, &child, scope);
			break;
		case DW_TAG_call_site:
		case DW_TAG_GNU_call_site:
			add_call(reading, &child);
			break;
		case DW_TAG_inlined_subroutine:
			add_inlined_call(reading, &child);
			__attribute__((fallthrough));
		case DW_TAG_lexical_block:
		case DW_TAG_GNU_formal_parameter_pack:
			read_scope(reading, &child,
				   raw_die_has(&child, DW_AT_low_pc) ||
						   raw_die_has(&child, DW_AT_ranges)
					   ? &child
					   : scope,
				   depth + 1);
			break;
		default:
			break;
		}
	}
}

/* A list takes no hint twice, and stays short enough to be walked by recursion. */
static bool takes_hint(const struct variables *variables, u32 list, const struct hint *hint)
{
	u32 length = 0;

	for (; list; list = variables->hints.items[list].next, length++) {
		if (variables->hints.items[list].offset == hint->offset &&
		    data_types_match(variables->hints.items[list].type, hint->type))
			return false;
	}
	return length < MOST_HINTS_TOGETHER;
}

/* Neighbouring steps mostly have the same hints, and then share their list. */
static void spread_hint(struct reading *reading, const struct ranged_hint *ranged)
{
	struct variables *variables = reading->variables;
	const step_vector *steps = reading->steps;
	size_t step = vector_partition_point(steps, one, one->address < ranged->range.start);
	u32 **lists = &variables->hint_lists[ranged->holder];
	u32 old_list = NO_ID, new_list = 0;

	*lists = *lists ?: NEW_ARRAY(u32, steps->count);
	for (; step < steps->count && steps->items[step].address < ranged->range.end &&
	       reading->work_left;
	     step++, reading->work_left--) {
		u32 *list = &(*lists)[step];

		if (*list != old_list) {
			old_list = new_list = *list;
			if (takes_hint(variables, *list, &ranged->hint)) {
				new_list = variables->hints.count;
				vector_push(&variables->hints,
					    { ranged->hint.type, ranged->hint.offset, *list,
					      ranged->hint.name });
			}
		}
		*list = new_list;
		variables->facts[step].hinted |= BIT(ranged->holder);
	}
}

/* Returns whether the variable is newly found to share its place with an unrelated struct. */
static bool note_rival(struct frame_variable *variable, u64 place, struct data_type *type)
{
	s64 distance = (s64)(place - variable->place + variable->offset_in_type);
	bool overlaps =
		place - variable->place < variable->size || variable->place - place < type->size;

	/* An empty struct, such as an allocator, may have the address of anything. */
	if (type->size <= 1 || !overlaps || variable->is_shared ||
	    type_holds_at(variable->type, distance, 0, type) ||
	    type_holds_at(type, -distance, 0, variable->type))
		return false;
	variable->is_shared = true;
	return true;
}

static void note_temporaries(struct reading *reading)
{
	struct variables *variables = reading->variables;

	vector_each (temporary, &variables->temporaries) {
		for (size_t i = 0; i < variables->large.count && reading->work_left;
		     i++, reading->work_left--)
			note_rival(&variables->large.items[i], temporary->place, temporary->type);
	}
}

void variables_init(struct variables *variables, size_t steps)
{
	*variables = (struct variables){ .facts = NEW_ARRAY(struct step_facts, steps) };
	vector_extend(&variables->hints, 1);
}

void variables_read(struct variables *variables, const struct type_reader *types,
		    const struct unit *unit, struct raw_die *function, step_vector *steps)
{
	struct reading reading = {
		variables, types, steps, list_source_of(unit), place_of_frame_base(function),
		MOST_WORK
	};

	variables_init(variables, steps->count);
	variables->returned = type_of_die(types, function);
	vector_reserve(&reading.hints, steps->count);
	read_scope(&reading, function, function, 0);
	note_temporaries(&reading);
	vector_sort_by(&variables->small, place);
	vector_sort_by(&variables->large, place);
	vector_sort_by(&reading.hints, range.start);
	vector_reserve(&variables->hints, reading.hints.count);
	vector_each (hint, &reading.hints)
		spread_hint(&reading, hint);
	vector_deinit(&reading.hints);
}

void variables_deinit(struct variables *variables)
{
	free(variables->facts);
	array_each (lists, variables->hint_lists)
		free(*lists);
	vector_deinit(&variables->hints);
	vector_deinit(&variables->small);
	vector_deinit(&variables->large);
	vector_deinit(&variables->temporaries);
}

void variables_note_struct(struct variables *variables, u8 base, s64 offset, struct data_type *type)
{
	vector_each (variable, &variables->large)
		variables->shared_places += note_rival(variable, frame_place(base, offset), type);
	vector_each (variable, &variables->temporaries)
		variables->shared_places += note_rival(variable, frame_place(base, offset), type);
}

static bool is_there_at(const struct frame_variable *variable, u64 address)
{
	return address >= variable->start && address < variable->end;
}

/*
 * The optimiser moves code out of its variables' scopes. So if all the variables at a frame offset
 * have one type, that type is used even outside their scopes.
 */
static const struct frame_variable *find_large(const struct variables *variables, u64 place,
					       u64 address)
{
	const struct frame_variable *only = NULL;
	bool is_shared = false;

	vector_each (variable, &variables->large) {
		if (place - variable->place >= variable->size)
			continue;
		if (is_there_at(variable, address))
			return variable;
		is_shared |= variable->is_shared;
		is_shared |= only && (only->place != variable->place ||
				      !data_types_match(only->type, variable->type));
		only = variable;
	}
	return is_shared || (only && only->size < only->type->size) ? NULL : only;
}

static bool encloses(const struct frame_variable *outer, const struct frame_variable *inner)
{
	return type_holds_at(outer->type, (s64)(inner->place - outer->place), 0, inner->type);
}

/*
 * A pointer lasts only for one inlined call, and its struct for longer. So the outermost struct at
 * a place is taken wherever no other one is ever seen there, and else while a pointer to it lasts.
 */
static const struct frame_variable *find_temporary(const struct variables *variables, u64 place,
						   u64 address)
{
	const struct frame_variable *only = NULL, *current = NULL;
	bool is_shared = false;

	vector_each (one, &variables->temporaries) {
		if (place - one->place >= one->size)
			continue;
		if (is_there_at(one, address) && (!current || one->size > current->size))
			current = one;
		if (!only || one->size > only->size)
			only = one;
	}
	vector_each (one, &variables->temporaries)
		is_shared |= only && place - one->place < one->size && !encloses(only, one);
	vector_each (one, &variables->large)
		is_shared |= place - one->place < one->size;
	return is_shared || (only && only->is_shared) ? current : only;
}

const struct frame_variable *variables_in_frame(const struct variables *variables, u8 base,
						s64 offset, u64 address, s64 *offset_in_type)
{
	u64 place = frame_place(base, offset);
	const struct frame_variable *found = find_large(variables, place, address);
	size_t at =
		vector_partition_point(&variables->small, one, one->place <= place - sizeof(u64));

	for (; at < variables->small.count && variables->small.items[at].place <= place; at++) {
		const struct frame_variable *variable = &variables->small.items[at];

		if (place - variable->place < variable->size && is_there_at(variable, address) &&
		    !(found && is_there_at(found, address)))
			found = variable;
	}
	if (!found || !data_type_is_aggregate(found->type)) {
		const struct frame_variable *temporary = find_temporary(variables, place, address);

		if (temporary && (!found || type_holds_at(temporary->type,
							  (s64)(found->place - temporary->place), 0,
							  found->type)))
			found = temporary;
	}
	*offset_in_type = found ? (s64)(place - found->place + found->offset_in_type) : 0;
	return found;
}
