/* Resolves an access through a typed pointer, whose offset may lie outside the pointed-to type. */
#include "datatype/flow/kernel_idioms.h"
#include "datatype/flow/tracker.h"

enum {
	FARTHEST_ELEMENT = 64,
	LARGEST_HEADER = 32,
	LARGEST_BOUNDED =
		64, /* of the structs that a pointer with a twin is taken to step through */
	MOST_CONTAINERS = 96, /* that are tried for one access */
};

#define FARTHEST_OFFSET BIT(40)

static const struct finding nothing = { FIT_NONE };

static bool is_embedded(const struct tracker *tracker, const struct data_type *type)
{
	struct slice embeddings = program_index_embeddings(tracker->index, type->tag);

	return embeddings.start < embeddings.end;
}

/* Whether the type looks like the link of an intrusive list or tree, which is always embedded. */
static bool is_hook(const struct data_type *type)
{
	bool links_to_itself = false;

	for (u32 i = 0; i < type->member_count; i++)
		links_to_itself |= type->members[i].type->kind == DATA_POINTER &&
				   data_types_match(type->members[i].type->target, type);
	return links_to_itself && type->size <= LARGEST_HEADER;
}

/*
 * Guesses whether a constant offset outside a struct means an array element, as in p[3].x or
 * top[-1].x. It could instead follow a cast that DWARF does not show, to an enclosing struct or to
 * a payload after a header. A payload starts just after its header, and headers are small.
 */
static bool is_in_array(const struct tracker *tracker, struct value pointer,
			const struct touch *touch)
{
	const struct data_type *type = pointer.type;
	s64 index = touch->offset / (s64)type->size;

	if (touch->stride || llabs(index) > FARTHEST_ELEMENT)
		return false;
	if (pointer.is_bound && touch->offset < 0 && type->size <= LARGEST_BOUNDED &&
	    !is_hook(type))
		return true;
	return !is_embedded(tracker, type) &&
	       (dict_find(&tracker->index->elements, type->tag) || touch->is_float ||
		(index >= 2 && type->size > LARGEST_HEADER));
}

/* Searches the element of an array of the type that the access falls into. */
static struct finding search_element(struct data_type *type, struct touch touch)
{
	s64 size = (s64)type->size;

	if (!size)
		return nothing;
	touch.offset = (touch.offset % size + size) % size;
	touch.stride = 0;
	return member_search(type, &touch);
}

static struct finding search_elements(const struct tracker *tracker, struct value pointer,
				      struct touch touch)
{
	struct data_type *type = pointer.type;
	bool is_sure = type->kind != DATA_STRUCT ||
		       (type->size && touch.stride && touch.stride % type->size == 0);

	if (!type->size || type->is_open || (!is_sure && !is_in_array(tracker, pointer, &touch)))
		return nothing;

	struct finding found = search_element(type, touch);
	return is_sure || found.fit >= FIT_EXACT ? found : nothing;
}

/* The enclosing structs in which a member fits an access. */
struct containers {
	const struct tracker *tracker;
	int tries_left;
	struct data_type *type;
	struct finding finding;
	int wide_enough; /* the structs that reach as far as the access, whether it fits or not */
	bool is_in_tail; /* the member is a flexible array, which fits at almost any distance */
	bool is_disputed;
	bool is_certain; /* the inner struct is always a part of another */
};

static bool is_base_of(const struct data_type *outer, const struct data_type *type)
{
	for (u32 i = 0; i < outer->member_count; i++) {
		if (outer->members[i].is_base && data_types_match(outer->members[i].type, type))
			return true;
	}
	return false;
}

static void search_containers(struct containers *found, const struct data_type *inner,
			      struct touch touch)
{
	const struct tracker *tracker = found->tracker;
	struct slice slice = program_index_embeddings(tracker->index, inner->tag);

	found->tries_left -= (int)MIN(slice.end - slice.start, MOST_CONTAINERS + 1);
	for (size_t i = slice.start; i < slice.end && found->tries_left >= 0 && !found->is_disputed;
	     i++) {
		const struct embedding *embedding = &tracker->index->embeddings.items[i];
		struct data_type *outer = tracker->source->struct_of(tracker, embedding->entry);
		struct touch within = touch;

		if (!outer || !type_holds_at(outer, (s64)embedding->offset, 0, inner))
			continue;
		data_type_expand(outer);
		within.offset += (s64)embedding->offset;
		found->is_certain |= is_base_of(outer, inner);
		if (within.offset < 0 || ((u64)within.offset >= outer->size && !outer->is_open)) {
			search_containers(found, outer, within);
			continue;
		}

		struct finding finding = member_search(outer, &within);
		found->wide_enough++;
		if (finding.fit < FIT_EXACT)
			continue;
		found->is_disputed |= found->type && !(data_types_match(found->type, outer) &&
						       finding.offset == found->finding.offset);
		found->type = outer;
		found->finding = finding;
		found->is_in_tail = (u64)within.offset >= outer->size;
	}
}

/*
 * Resolves a container_of() or a downcast, if a member fits exactly in just one of the structs that
 * embed the type. A plain struct may be in an array instead, so that reading must not fit too.
 */
static struct finding search_container(const struct tracker *tracker, struct data_type **type,
				       struct touch touch, bool is_bound)
{
	struct containers found = { tracker, MOST_CONTAINERS, .is_certain = is_hook(*type) };

	search_containers(&found, *type, touch);
	if (!found.type || found.is_disputed || found.tries_left < 0 ||
	    (found.is_in_tail && found.wide_enough > 1))
		return nothing;
	if (!found.is_certain && search_element(*type, touch).fit >= FIT_EXACT &&
	    (dict_find(&tracker->index->elements, (*type)->tag) || touch.is_float ||
	     (is_bound && (*type)->size <= LARGEST_BOUNDED)))
		return nothing;
	*type = found.type;
	return found.finding;
}

static bool have_same_steps(const struct member_path *a, const struct member_path *b, u8 depth)
{
	return a->depth == b->depth && memcmp(a->steps, b->steps, depth * sizeof(*a->steps)) == 0;
}

/* Resolves a choice between two members of one struct, as in `less ? n->left : n->right`. */
static struct finding search_pair(struct value pointer, struct touch touch)
{
	touch.stride = 0;
	touch.offset += MIN(pointer.stride, 0);

	struct finding first = member_search(pointer.type, &touch);
	touch.offset += llabs(pointer.stride);

	struct finding second = member_search(pointer.type, &touch);
	u8 depth = first.path.depth;
	if (first.fit < FIT_EXACT || second.fit < FIT_EXACT || !depth ||
	    !have_same_steps(&first.path, &second.path, depth - 1) ||
	    have_same_steps(&first.path, &second.path, depth))
		return nothing;
	first.path.is_choice = true;
	first.path.choices[0] = first.path.steps[depth - 1];
	first.path.choices[1] = second.path.steps[depth - 1];
	first.path.depth--;
	first.name = NULL;
	first.leaf = data_types_match(first.leaf, second.leaf) ? first.leaf : NULL;
	return first;
}

/* `type` is the one that the member was found in, which may enclose the pointer's own. */
static struct naming name_access(struct value pointer, const struct data_type *type)
{
	const struct route *route = pointer.route;
	bool is_indexed =
		(pointer.stride && type->size && llabs(pointer.stride) % type->size == 0) ||
		(!type->is_open && pointer.offset && (u64)pointer.offset >= type->size);

	if (!route || type != pointer.type ||
	    (route->variable_type && route->variable_type != type))
		return (struct naming){ 0 };
	if (route->variable_type)
		return (struct naming){ route->name,
					type->kind == DATA_ARRAY ? NAMED_ELEMENT : NAMED_VARIABLE };
	if (is_indexed || type->kind == DATA_ARRAY)
		return (struct naming){ route->name, NAMED_ELEMENT };
	return type->kind == DATA_STRUCT ? (struct naming){ 0 }
					 : (struct naming){ route->name, NAMED_POINTEE };
}

/* Searches the struct that the kernel's code has cast the pointer to, if there is one. */
static struct finding search_kernel_cast(const struct tracker *tracker, struct data_type **type,
					 struct touch touch, struct finding plain)
{
	u64 offset = 0;
	struct data_type *cast = plain.fit ? kernel_overlay_of(tracker, *type, &plain, &offset)
					   : kernel_container_of(tracker, *type, &offset);

	touch.offset += plain.fit ? -(s64)offset : (s64)offset;

	struct finding found = cast && touch.offset >= 0 ? member_search(cast, &touch) : nothing;
	if (found.fit < FIT_PART)
		return plain;
	*type = cast;
	return found;
}

static struct finding search_pointee(const struct tracker *tracker, struct value pointer,
				     struct touch touch, bool is_whole, struct data_type **type)
{
	bool is_inside =
		touch.offset >= 0 && ((u64)touch.offset < (*type)->size || (*type)->is_open);
	bool is_struct = (*type)->kind == DATA_STRUCT;
	struct finding found = pointer.is_pair && is_struct ? search_pair(pointer, touch) : nothing;

	if (!found.fit && (is_inside || data_type_is_aggregate(*type)))
		found = member_search(*type, &touch);
	if (!is_whole && is_struct && (found.fit || !is_inside))
		found = search_kernel_cast(tracker, type, touch, found);
	if (!is_whole && (!found.fit || found.is_before_array) && (!is_inside || touch.stride)) {
		struct finding element = search_elements(tracker, pointer, touch);

		found = element.fit ? element : found;
	}
	if (!is_whole && !found.fit && !is_inside && !touch.stride && is_struct)
		found = search_container(tracker, type, touch, pointer.is_bound);
	return pointer.is_guess && found.fit < FIT_START ? nothing : found;
}

bool tracker_try_pointer(const struct tracker *tracker, struct value pointer, struct touch touch,
			 bool is_whole, struct reference *reference)
{
	struct data_type *type = pointer.type;

	if (pointer.kind != VALUE_POINTER || pointer.offset + FARTHEST_OFFSET > 2 * FARTHEST_OFFSET)
		return false;
	touch.offset = pointer.offset;
	touch.stride = llabs(pointer.stride);
	data_type_expand(type);

	bool is_only_declared = type->kind == DATA_STRUCT && !type->size && !type->is_open;
	reference->outcome = is_only_declared ? ACCESS_NO_LAYOUT : ACCESS_BAD_OFFSET;
	if ((is_only_declared && !touch.is_vtable) || kernel_touches_payload(tracker, type, touch))
		return false;

	struct finding found = search_pointee(tracker, pointer, touch, is_whole, &type);
	if (!found.fit)
		return false;

	struct naming naming = name_access(pointer, type);
	for (; type->kind == DATA_ARRAY; type = type->target)
		found.offset %= (s64)type->target->size;
	*reference = (struct reference){ reference->address, ACCESS_TYPED, type, found,
					 .naming = naming };
	return true;
}
