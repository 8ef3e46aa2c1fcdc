/* Resolves the address of a memory operand to a type and a member. */
#include "datatype/flow/kernel_idioms.h"
#include "datatype/flow/operand_use.h"
#include "datatype/flow/tracker.h"

enum {
	LOWEST_FIXED_ADDRESS = 0x10000,
	MOST_SUBTRACTED = 8 /* the largest k recognised in a[i - k] */
};

static struct variable describe(const struct tracker *tracker, const void *entry, u64 address)
{
	struct variable variable = tracker->source->variable_of(tracker, entry);

	variable.address = address;
	return variable;
}

/* Returns the last variable that starts at or before the address, or with `later` the next one. */
static struct variable variable_near(const struct tracker *tracker, enum storage storage,
				     u64 address, bool later)
{
	const typeof(tracker->index->variables[0]) *all = &tracker->index->variables[storage];
	size_t at = vector_partition_point(all, one, one->address <= address) - 1 + later;

	return at < all->count ? describe(tracker, all->items[at].entry, all->items[at].address)
			       : (struct variable){ 0 };
}

/*
 * A variable without a DWARF location, such as one that a copy relocation took from a library, may
 * still have a declaration that gives its type.
 */
static struct variable variable_at(const struct tracker *tracker, enum storage storage, u64 address)
{
	struct variable found = variable_near(tracker, storage, address, false);

	if (found.type && address - found.address < found.type->size)
		return found;

	const struct symbol *symbol =
		storage == STORAGE_STATIC
			? symbols_find(image_symbols(tracker->index->image), address)
			: NULL;
	if (!symbol || !symbol->is_data)
		return (struct variable){ 0 };
	if (found.type && found.address == symbol->start)
		return found;
	return describe(tracker, program_index_declaration(tracker->index, symbol->raw_name),
			symbol->start);
}

static enum storage storage_of(struct value address)
{
	return address.kind == VALUE_THREAD ? STORAGE_THREAD : STORAGE_STATIC;
}

static struct value pointer_into(const struct tracker *tracker, const struct variable *variable,
				 struct value address)
{
	address.type = variable->type;
	address.route = route_to_variable(tracker->routes, variable->name, variable->type);
	address.offset = (s64)(address.offset - variable->address);
	address.kind = VALUE_POINTER;
	return address;
}

struct value tracker_as_pointer(const struct tracker *tracker, struct value address)
{
	if (address.kind != VALUE_STATIC && address.kind != VALUE_THREAD)
		return address;

	struct variable variable = variable_at(tracker, storage_of(address), address.offset);
	return variable.type ? pointer_into(tracker, &variable, address) : value_unknown();
}

static struct value as_array(const struct tracker *tracker, struct value address)
{
	struct value pointer = tracker_as_pointer(tracker, address);

	return pointer.type && pointer.type->kind == DATA_ARRAY && !pointer.offset ? pointer
										   : address;
}

/*
 * A section anchor must stay an address, since a later constant may lead from it to another
 * variable. But a constant that is part of an index only selects an element.
 */
static struct value add_to_anchor(const struct tracker *tracker, struct value anchor,
				  struct value index)
{
	const struct data_type *array =
		index.stride && !anchor.type ? as_array(tracker, anchor).type : NULL;
	s64 unit = abs(index.stride);

	if (array && (u64)index.offset >= array->size)
		index.offset = (index.offset % unit + unit) % unit;
	return value_add(anchor, index);
}

struct value tracker_add(const struct tracker *tracker, struct value a, struct value b)
{
	if (!tracker->arch->data->has_anchors)
		return value_add(as_array(tracker, a), as_array(tracker, b));
	return a.kind == VALUE_NUMBER ? add_to_anchor(tracker, b, a) : add_to_anchor(tracker, a, b);
}

struct value tracker_constant(const struct tracker *tracker, s64 constant)
{
	struct value value = value_constant(constant);

	if (tracker->index->has_fixed_addresses && (u64)constant >= LOWEST_FIXED_ADDRESS &&
	    (constant > 0 || constant < -LOWEST_FIXED_ADDRESS) &&
	    elf_file_loads(image_binary(tracker->index->image), constant))
		value.kind = VALUE_STATIC;
	if (constant < -LOWEST_FIXED_ADDRESS && kernel_has_variable_at(tracker, constant))
		value.kind = VALUE_STATIC;
	return value;
}

struct value tracker_address(const struct tracker *tracker, const struct state *state,
			     const struct memory_operand *memory)
{
	struct value sum = value_constant(0), displacement = value_constant(memory->displacement);

	if (memory->is_code_relative)
		return (struct value){ .kind = VALUE_STATIC, .offset = memory->displacement };
	if (memory->base != NO_REGISTER)
		sum = state->registers[memory->base];
	if (memory->index != NO_REGISTER && memory->index == memory->base)
		sum = value_multiply(sum, 1 + memory->scale);
	else if (memory->index != NO_REGISTER)
		sum = tracker_add(tracker, sum,
				  value_multiply(state->registers[memory->index], memory->scale));
	else if (memory->scale) /* a gather, whose indices are in a vector */
		sum = value_add(sum, value_multiply(value_unknown(), memory->scale));

	/*
	 * A constant that was added to the index selects an element, so it must not move the
	 * address into another variable.
	 */
	if (sum.kind == VALUE_NUMBER && !memory->segment) {
		displacement = tracker_constant(tracker, memory->displacement);
		sum.offset = displacement.kind == VALUE_STATIC && sum.stride
				     ? sum.offset % abs(sum.stride)
				     : sum.offset;
	}
	sum = value_add(sum, displacement);
	if (memory->segment)
		sum = value_add((struct value){ .kind = memory->segment == SEGMENT_THREAD
								? VALUE_THREAD
								: VALUE_CPU },
				sum);
	return sum;
}

static bool try_variable(const struct tracker *tracker, struct variable variable,
			 struct touch touch, struct reference *reference)
{
	if (!variable.type ||
	    !tracker_try_pointer(tracker, pointer_into(tracker, &variable, reference->address),
				 touch, true, reference))
		return false;
	reference->is_cpu_base =
		variable.name && (string_equals(variable.name, "this_cpu_off") ||
				  string_equals(variable.name, "__per_cpu_offset"));
	return true;
}

/* A compiler folds the constant of a[i - 1] into the address, which then precedes the array. */
static void resolve_static(const struct tracker *tracker, struct touch touch,
			   struct reference *reference)
{
	struct value address = reference->address;
	struct variable next =
		address.stride ? variable_near(tracker, storage_of(address), address.offset, true)
			       : (struct variable){ 0 };
	struct variable own = variable_at(tracker, storage_of(address), address.offset);
	u64 element = next.type && next.type->kind == DATA_ARRAY ? next.type->target->size : 0;
	u64 before_next = next.address - address.offset;
	bool starts_own = own.type && address.offset - own.address < (u64)abs(address.stride);

	if (starts_own || !element || element != (u64)abs(address.stride) ||
	    before_next > MOST_SUBTRACTED * element)
		try_variable(tracker, own, touch, reference);
	else if (before_next <= element || !own.type || own.type->kind != DATA_ARRAY)
		try_variable(tracker, next, touch, reference);
	/* BTF seldom describes that table. */
	reference->is_cpu_base |= kernel_has_cpu_offset_at(tracker, address.offset);
}

static void resolve_frame(const struct tracker *tracker, const struct state *state,
			  const struct step *step, struct touch touch, struct reference *reference)
{
	const u8 bases[] = { FROM_CFA, tracker->arch->stack_pointer, tracker->arch->frame_pointer };
	struct value address = reference->address;

	array_each (base, bases) {
		struct value start = *base == FROM_CFA ? (struct value){ .kind = VALUE_FRAME }
						       : state->registers[*base];
		s64 offset;

		if (start.kind != VALUE_FRAME || start.stride)
			continue;

		const struct frame_variable *variable = variables_in_frame(
			&tracker->variables, *base, (s64)((u64)address.offset - start.offset),
			step->address, &offset);
		if (variable &&
		    try_variable(tracker,
				 (struct variable){ variable->type, (u64)address.offset - offset,
						    variable->name },
				 touch, reference))
			return;
	}
	reference->outcome = address.stride ? ACCESS_NO_VARIABLE : ACCESS_STACK;
}

static bool name_same_member(const struct reference *a, const struct reference *b)
{
	return a->finding.name && b->finding.name &&
	       string_equals(a->finding.name, b->finding.name);
}

/*
 * Whether two readings of one access name unrelated structs. A pointer to raw bytes contradicts
 * nothing, and a member's type does not contradict the struct that contains the member.
 */
static bool contradicts(const struct reference *other, const struct reference *chosen)
{
	return other->type->kind == DATA_STRUCT && chosen->type->kind == DATA_STRUCT &&
	       !data_types_match(other->type, chosen->type) && !name_same_member(other, chosen) &&
	       !type_holds_at(chosen->type, chosen->finding.offset - other->finding.offset, 0,
			      other->type) &&
	       !type_holds_at(other->type, other->finding.offset - chosen->finding.offset, 0,
			      chosen->type);
}

/* Whether an access through a pointer to bytes is wider than a byte. */
static bool is_cast(const struct reference *reference, struct touch touch)
{
	return value_is_untyped(reference->address) && touch.size > 1;
}

/*
 * Of two values for one address, whether the first is relative to a struct that the second's struct
 * embeds at just that place. It then adds nothing, and other structs that embed it are no rivals.
 */
static bool points_into(struct value inner, struct value outer)
{
	return inner.kind == VALUE_POINTER && outer.kind == VALUE_POINTER &&
	       inner.stride == outer.stride && inner.type->kind == DATA_STRUCT &&
	       (u64)outer.offset < outer.type->size &&
	       type_holds_at(outer.type, (s64)((u64)outer.offset - inner.offset), 0, inner.type);
}

/*
 * Several variables may share a register, and the data flow follows only one. Switches to another
 * if it fits the access better, and gives up if a contradicting one fits equally well.
 */
static void weigh_hints(const struct tracker *tracker, const struct state *state, u32 step,
			const struct memory_operand *memory, u8 holder, struct touch touch,
			struct reference *reference)
{
	const struct hint *hints = tracker->variables.hints.items;
	u32 first =
		holder == NO_REGISTER ? 0 : variables_hints_of(&tracker->variables, step, holder);
	struct state imagined;

	if (!first || (!hints[first].next && reference->outcome == ACCESS_TYPED))
		return;
	memcpy(imagined.registers, state->registers,
	       tracker->arch->data->register_count * sizeof(struct value));
	for (u32 hint = first; hint; hint = hints[hint].next) {
		struct reference other = { reference->address };
		bool is_typed = reference->outcome == ACCESS_TYPED && !is_cast(reference, touch);

		if (is_typed && data_types_match(hints[hint].type, reference->type))
			continue;
		imagined.registers[holder] = tracker_hinted_value(tracker, hint);

		struct value address = tracker_address(tracker, &imagined, memory);
		if ((is_typed && points_into(address, reference->address)) ||
		    !tracker_try_pointer(tracker, address, touch, false, &other) ||
		    (is_typed && (other.finding.fit < reference->finding.fit ||
				  !contradicts(&other, reference))))
			continue;
		if (is_typed && other.finding.fit == reference->finding.fit) {
			*reference = (struct reference){ reference->address, ACCESS_NO_VARIABLE };
			return;
		}
		*reference = other;
	}
}

static bool is_canary(const struct tracker *tracker, struct value address)
{
	u16 offset = tracker->arch->data->canary_offset;

	if (address.stride)
		return false;
	if (offset)
		return address.kind == VALUE_THREAD && address.offset == offset;
	if (address.kind != VALUE_STATIC)
		return address.kind == VALUE_CANARY_ADDRESS;

	const struct symbol *symbol =
		symbols_find(image_symbols(tracker->index->image), address.offset);
	return symbol && string_starts(symbol->raw_name, CANARY_VARIABLE);
}

/* A kernel may keep the canary in the running task. */
static bool is_canary_of_task(const struct reference *reference)
{
	return reference->outcome == ACCESS_TYPED && reference->finding.name &&
	       string_equals(reference->finding.name, "stack_canary") &&
	       string_equals(reference->type->name, "struct task_struct");
}

/*
 * A compiler may put a variable's value into a register, and still reach the first member by adding
 * up the parts of that value again. Only the register with the sum has the variable's type.
 */
struct memory_operand tracker_operand(const struct tracker *tracker, u32 index,
				      const struct step *step)
{
	struct memory_operand memory = step->memory;
	u8 sum = steps_register_with_sum(&tracker->steps, index, &memory);

	if (sum != NO_REGISTER && variables_hints_of(&tracker->variables, index, sum)) {
		memory.base = sum;
		memory.index = NO_REGISTER;
		memory.scale = 0;
	}
	return memory;
}

static struct touch touch_of(const struct tracker *tracker, u32 index, const struct step *step)
{
	return (struct touch){ .size = step->memory.size,
			       .is_float = step->memory.is_float,
			       .is_copy = step->memory.is_written && step->operation == DO_MOVE,
			       .is_dereferenced =
				       steps_dereference_load(&tracker->steps, index, step),
			       .bits = steps_bits_used(&tracker->steps, index) };
}

struct reference tracker_resolve_as(const struct tracker *tracker, const struct state *state,
				    u32 index, const struct step *step)
{
	const struct memory_operand operand = tracker_operand(tracker, index, step),
				    *memory = &operand;
	struct reference reference = { tracker_address(tracker, state, memory),
				       ACCESS_NO_VARIABLE };
	struct value address = reference.address;
	struct touch touch = touch_of(tracker, index, step);

	touch.is_vtable = address.type && !address.type->size &&
			  steps_load_vtable(&tracker->steps, index, step);
	if (is_canary(tracker, address))
		reference.outcome = ACCESS_CANARY;
	else if (address.kind == VALUE_STATIC || address.kind == VALUE_THREAD)
		resolve_static(tracker, touch, &reference);
	else if (address.kind == VALUE_FRAME)
		resolve_frame(tracker, state, step, touch, &reference);
	else
		tracker_try_pointer(tracker, address, touch, false, &reference);
	weigh_hints(tracker, state, index, memory, memory->base, touch, &reference);
	weigh_hints(tracker, state, index, memory, memory->index, touch, &reference);
	if (!memory->is_written && is_canary_of_task(&reference))
		reference.outcome = ACCESS_CANARY;
	return reference;
}

struct reference tracker_resolve(const struct tracker *tracker, const struct state *state, u32 step)
{
	return tracker_resolve_as(tracker, state, step, &tracker->steps.items[step]);
}

struct reference tracker_resolve_bytes(const struct tracker *tracker, const struct state *state,
				       u32 step, u8 holder, u8 size)
{
	const struct touch touch = { .size = size,
				     .is_copy = size == 1,
				     .bits = size < sizeof(u64) ? BIT(8 * size) - 1 : UINT64_MAX };
	struct reference reference = { state->registers[holder], ACCESS_NO_VARIABLE };

	if (reference.address.kind == VALUE_STATIC || reference.address.kind == VALUE_THREAD)
		resolve_static(tracker, touch, &reference);
	else if (reference.address.kind == VALUE_FRAME)
		resolve_frame(tracker, state, &tracker->steps.items[step], touch, &reference);
	else
		tracker_try_pointer(tracker, reference.address, touch, false, &reference);
	return reference;
}
