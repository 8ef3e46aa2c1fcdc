#include "datatype/model/member_search.h"

enum {
	MOST_SUBTRACTED = 128, /* the largest k recognised in a[i - k] */
	MOST_VISITS = 4096     /* unions within unions could otherwise take for ever */
};

struct member_search {
	const struct touch *touch;
	int visits_left;
};

/* Where in a type the search stands. */
struct position {
	s64 offset;
	u64 stride;
	bool may_run_on; /* nothing follows, so a flexible array may extend */
};

static struct finding search_type(struct member_search *search, struct data_type *type,
				  struct position at);

static s64 modulo(s64 value, u64 unit)
{
	return (value % (s64)unit + (s64)unit) % (s64)unit;
}

static struct finding fit_scalar(const struct touch *touch, struct data_type *type,
				 struct position at)
{
	bool is_of_kind = touch->is_float	   ? type->kind == DATA_FLOAT
			  : touch->is_dereferenced ? type->kind == DATA_POINTER
						   : touch->is_copy || type->kind != DATA_FLOAT;

	if (at.stride || (at.offset && (u64)at.offset + touch->size > type->size))
		return (struct finding){ FIT_NONE };
	if (at.offset || touch->size != type->size)
		return (struct finding){ at.offset ? FIT_PART : FIT_START, .offset = at.offset };
	return (struct finding){ is_of_kind ? FIT_EXACT_KIND : FIT_EXACT, .leaf = type };
}

/* `offset` is that of the access from the field's first byte, and may be negative. */
static struct finding fit_bit_field(const struct touch *touch, const struct member *field,
				    s64 offset)
{
	unsigned __int128 all = (((unsigned __int128)1 << field->bits) - 1) << field->first_bit;
	u64 own = offset < 0 ? all << -8 * offset : all >> 8 * offset;

	return (struct finding){ own & touch->bits ? FIT_EXACT : FIT_NONE };
}

static struct finding search_array(struct member_search *search, struct data_type *array,
				   struct position at)
{
	u64 size = array->target->size;

	/* A stride that steps over the whole array is no index into it. */
	if (!size || (at.stride >= array->size && array->length > 1))
		return (struct finding){ FIT_NONE };

	struct position inner = { modulo(at.offset, size), at.stride % size ? at.stride : 0 };
	struct finding found = search_type(search, array->target, inner);

	/*
	 * If the scaling of an index was not seen, as when the scaled index is loaded from memory,
	 * the stride looks too small. Retry as if it stepped by whole elements.
	 */
	if (!found.fit && inner.stride && size % inner.stride == 0) {
		found = search_type(search, array->target, (struct position){ inner.offset });
		found.fit = found.fit >= FIT_START ? found.fit : FIT_NONE;
	}
	found.offset += at.stride ? 0 : at.offset - inner.offset;
	found.is_before_array |= at.offset < 0;
	found.is_far |= at.stride && (at.offset < -(s64)size || at.offset >= 2 * (s64)size);
	return found;
}

static bool may_touch(const struct member_search *search, const struct member *member,
		      struct position at)
{
	const struct data_type *type = member->type;
	s64 offset = at.offset - (s64)member->offset;
	s64 earliest = member->bits ? 1 - (s64)MIN(search->touch->size, sizeof(u64))
		       : at.stride && type->kind == DATA_ARRAY && at.stride == type->target->size
			       ? -MOST_SUBTRACTED * (s64)at.stride
			       : 0;

	return offset >= earliest &&
	       (offset < (s64)member->size || (at.may_run_on && type->is_open));
}

static struct finding search_member(struct member_search *search, const struct member *member,
				    struct position at)
{
	s64 offset = at.offset - (s64)member->offset;
	struct finding found =
		!member->bits ? search_type(search, member->type,
					    (struct position){ offset, at.stride, at.may_run_on })
		: at.stride   ? (struct finding){ FIT_NONE }
			      : fit_bit_field(search->touch, member, offset);
	found.offset += (s64)member->offset;
	found.name = found.name ? found.name : member->name;
	found.fit = member->is_tag ? MIN(found.fit, FIT_TAG) : found.fit;
	/*
	 * A wide access that starts at an ordinary member belongs to it, not to a later bit-field.
	 */
	if (member->bits && offset < 0 && found.fit)
		found.fit = search->touch->bits & 1 ? FIT_PART : FIT_EXACT;
	return found;
}

static int rank_of(const struct finding *finding)
{
	return finding->fit ? 2 * (int)finding->fit - finding->is_far : 0;
}

static void prepend_step(struct member_path *path, u16 step)
{
	path->depth = MIN(path->depth, DEEPEST_MEMBER - 1);
	memmove(path->steps + 1, path->steps, path->depth++ * sizeof(*path->steps));
	path->steps[0] = step;
}

/*
 * Whether a finding is only another path to an earlier one, which the source reaches through an
 * unnamed member. The kernel's struct_group() declares its members twice in that way.
 */
static bool repeats(const struct data_type *type, const struct finding *earlier,
		    const struct finding *found)
{
	return earlier->path.depth && !type->members[earlier->path.steps[0]].name &&
	       earlier->name && found->name && string_equals(earlier->name, found->name);
}

/* Unions, bit-fields and empty bases all put several members at one offset. The best fit wins. */
static struct finding search_struct(struct member_search *search, struct data_type *type,
				    struct position at)
{
	struct finding best = { FIT_NONE };
	s64 farthest = at.stride ? INT64_MAX : at.offset + (s64)sizeof(u64); /* for a bit-field */

	for (u32 i = 0; i < type->member_count && (s64)type->members[i].offset <= farthest; i++) {
		const struct member *member = &type->members[i];
		struct position inner = at;

		inner.may_run_on &= type->members[type->member_count - 1].offset <= member->offset;
		if (!may_touch(search, member, inner))
			continue;

		struct finding found = search_member(search, member, inner);
		if (rank_of(&found) > rank_of(&best)) {
			best = found;
			prepend_step(&best.path, i);
		} else if (found.fit && rank_of(&found) == rank_of(&best) &&
			   !repeats(type, &best, &found)) {
			best.path = (struct member_path){ 0 };
			best.leaf = data_types_match(best.leaf, found.leaf) ? best.leaf : NULL;
			best.offset = MAX(at.offset, 0);
			best.name = NULL;
		}
	}
	return best;
}

static struct finding search_type(struct member_search *search, struct data_type *type,
				  struct position at)
{
	if (search->visits_left-- <= 0 || type->kind == DATA_FUNCTION)
		return (struct finding){ FIT_NONE };
	if (type->kind == DATA_ARRAY)
		return search_array(search, type, at);
	if (type->kind == DATA_STRUCT)
		return search_struct(search, type, at);
	return fit_scalar(search->touch, type, at);
}

struct finding member_search(struct data_type *type, const struct touch *touch)
{
	struct member_search search = { touch, MOST_VISITS };

	data_type_expand(type);

	struct finding found =
		search_type(&search, type, (struct position){ touch->offset, touch->stride, true });
	return search.visits_left > 0 ? found : (struct finding){ FIT_NONE };
}

/* Whether the member exists and begins by the offset. Members are sorted by their offsets. */
static bool has_member_by(const struct data_type *type, u32 index, s64 offset)
{
	return index < type->member_count && (s64)type->members[index].offset <= offset;
}

/* Bit-fields and empty bases cover nothing, and a flexible array covers all that follows. */
static bool member_covers(const struct data_type *type, u32 index, s64 offset)
{
	const struct member *member = &type->members[index];
	bool runs_on = index + 1 == type->member_count && member->type->is_open;

	return !member->bits && offset >= (s64)member->offset &&
	       (offset < (s64)(member->offset + member->size) || runs_on) &&
	       (member->type->kind != DATA_STRUCT || member->type->member_count);
}

struct data_type *type_part_at(struct data_type *whole, s64 *offset, u64 *stride)
{
	const struct member *found = NULL;

	data_type_expand(whole);
	if (whole->kind == DATA_ARRAY && whole->target->size) {
		*offset = modulo(*offset, whole->target->size);
		*stride = *stride % whole->target->size ? *stride : 0;
		return whole->target;
	}
	for (u32 i = 0; has_member_by(whole, i, *offset); i++) {
		if (!member_covers(whole, i, *offset))
			continue;
		if (found)
			return NULL;
		found = &whole->members[i];
	}
	if (!found)
		return NULL;
	*offset -= (s64)found->offset;
	return found->type;
}

/* In a union, any of the members may be the one. */
static bool holds_at(struct data_type *whole, struct position at, const struct data_type *part,
		     int *visits_left)
{
	if (data_types_match(whole, part))
		return part->size && at.offset % (s64)part->size == 0 &&
		       at.stride % part->size == 0;
	data_type_expand(whole);
	if (whole->kind == DATA_ARRAY)
		return type_part_at(whole, &at.offset, &at.stride) &&
		       holds_at(whole->target, at, part, visits_left);
	for (u32 i = 0; *visits_left > 0 && has_member_by(whole, i, at.offset); i++) {
		const struct member *member = &whole->members[i];

		if (member_covers(whole, i, at.offset) && --*visits_left &&
		    holds_at(member->type,
			     (struct position){ at.offset - (s64)member->offset, at.stride }, part,
			     visits_left))
			return true;
	}
	return false;
}

bool type_holds_at(struct data_type *whole, s64 offset, u64 stride, const struct data_type *part)
{
	return holds_at(whole, (struct position){ offset, stride }, part, &(int){ MOST_VISITS });
}

/* Returns the start of the outermost array that contains `offset`, or -1. */
static s64 array_around(struct data_type *type, s64 offset)
{
	s64 within = offset;
	u64 stride = 0;

	while (type && type->kind != DATA_ARRAY)
		type = type_part_at(type, &within, &stride);
	return type ? offset - within : -1;
}

bool type_has_arrays_apart(struct data_type *type, s64 a, s64 b)
{
	s64 first = array_around(type, a), second = array_around(type, b);

	return first >= 0 && second >= 0 && first != second;
}

const struct member *member_path_follow(const struct data_type *type,
					const struct member_path *path, u8 depth)
{
	const struct member *member = NULL;

	for (u8 i = 0; i < depth; i++, type = member->type) {
		while (type->kind == DATA_ARRAY)
			type = type->target;
		member = &type->members[path->steps[i]];
	}
	return member;
}
