#include "datatype/model/placement.h"

#include "base/memory.h"

enum {
	/* A gap that a smaller alignment would explain is more likely an unnamed bit-field. */
	LEAST_INFERRED = 8,
	USUAL_LINE = 64,
	MOST_INFERRED = 4096
};

u64 placement_usual_alignment(const struct type_syntax *whole, const struct declared_member *member)
{
	u64 alignment = member->is_packed ? 1 : MAX(member->type->alignment, 1);

	return whole->packing ? MIN(alignment, whole->packing) : alignment;
}

u64 placement_alignment(const struct type_syntax *whole, const struct declared_member *member)
{
	return MAX(placement_usual_alignment(whole, member), member->stated_alignment);
}

struct placement placement_start(const struct type_syntax *whole)
{
	struct placement placement = { whole, 8 * whole->data_start,
				       MAX(whole->stated_alignment, 1) };

	for (u32 i = 0; i < whole->member_count && whole->members[i].role != ROLE_DATA; i++)
		placement.alignment =
			MAX(placement.alignment, placement_alignment(whole, &whole->members[i]));
	return placement;
}

static u64 next_position(const struct placement *placement, const struct declared_member *member)
{
	u64 unit = 8 * placement_alignment(placement->whole, member), at = placement->end;

	if (placement->whole->form == SYNTAX_UNION)
		return 0;
	if (!member->bits || member->stated_alignment)
		return round_up(at, unit);
	if (member->boundary)
		at = round_up(at, 8 * (u64)member->boundary);

	bool may_straddle = placement->whole->packing || member->is_packed;
	return may_straddle || at % unit + member->bits <= 8 * member->type->size
		       ? at
		       : round_up(at, unit);
}

u64 placement_add(struct placement *placement, const struct declared_member *member)
{
	u64 position = next_position(placement, member);

	placement->end = MAX(placement->end, position + (member->bits ?: 8 * member->type->size));
	placement->alignment =
		MAX(placement->alignment, placement_alignment(placement->whole, member));
	return position;
}

u64 placement_size(const struct placement *placement)
{
	return round_up(placement->end, 8 * placement->alignment) / 8;
}

/* The alignment that leads from one position to a later one, or 0. Most are to a cache line. */
static u64 alignment_between(u64 from, u64 to)
{
	if (round_up(from, 8 * USUAL_LINE) == to)
		return USUAL_LINE;
	for (u64 alignment = LEAST_INFERRED; alignment <= MOST_INFERRED; alignment *= 2) {
		if (round_up(from, 8 * alignment) == to)
			return alignment;
	}
	return 0;
}

static bool is_of_structs(const struct type_syntax *type)
{
	for (type = syntax_meaning(type); type->form == SYNTAX_ARRAY && type->target;)
		type = syntax_meaning(type->target);
	return syntax_has_members(type);
}

/* A guess at what the debug info has left out. */
struct rules {
	u8 packing;
	bool packs_structs, packs_scalars; /* singly, where they are out of line */
};

static bool explain_member(struct placement *placement, struct declared_member *member,
			   struct rules rules)
{
	if (next_position(placement, member) > member->position)
		member->is_packed =
			is_of_structs(member->type) ? rules.packs_structs : rules.packs_scalars;
	while (member->bits && member->boundary < sizeof(u64) &&
	       next_position(placement, member) < member->position)
		member->boundary = member->boundary ? 2 * member->boundary : 1;
	if (!member->bits && next_position(placement, member) < member->position &&
	    !placement->whole->packing)
		member->stated_alignment = alignment_between(placement->end, member->position);
	return placement_add(placement, member) == member->position;
}

/* Changes the type to fit, even if it then fails. */
static bool explain(struct type_syntax *whole, struct rules rules)
{
	whole->packing = rules.packing;

	struct placement placement = placement_start(whole);
	for (u32 i = 0; i < whole->member_count; i++) {
		if (whole->members[i].role == ROLE_DATA &&
		    !explain_member(&placement, &whole->members[i], rules))
			return false;
	}
	if (placement.end && placement_size(&placement) < whole->size) {
		whole->stated_alignment = alignment_between(placement.end, 8 * whole->size);
		placement.alignment = MAX(placement.alignment, whole->stated_alignment);
	}
	whole->alignment = placement.alignment;
	return !placement.end || placement_size(&placement) == whole->size;
}

static bool explain_somehow(struct type_syntax *whole)
{
	static const struct rules guesses[] = {
		{ 0 }, { 0, true }, { 1 }, { 2 }, { 4 }, { 8 }, { 0, true, true },
	};
	size_t size = whole->member_count * sizeof(*whole->members);
	AUTO_FREE struct declared_member *members =
		NEW_ARRAY(struct declared_member, whole->member_count + 1);

	array_each (rules, guesses) {
		struct type_syntax tried = *whole;

		tried.members = memcpy(members, whole->members, size);
		if (explain(&tried, *rules))
			return explain(whole, *rules);
	}
	return false;
}

u64 placement_data_size(const struct type_syntax *class)
{
	u64 end = class->data_start;

	for (u32 i = 0; i < class->member_count; i++) {
		const struct declared_member *member = &class->members[i];

		if (member->role == ROLE_DATA)
			end = MAX(end, member->position / 8 +
					       declared_size_at(member, member->position));
	}
	return class->is_irregular || !syntax_has_members(class) ? class->size : end;
}

/*
 * A derived class uses the padding at the end of its base, unless the base is plain old data. Debug
 * info can show that a class is not, but never that it is.
 */
static bool may_be_plain(const struct type_syntax *class)
{
	for (u32 i = 0; i < class->member_count; i++) {
		if (class->members[i].role != ROLE_DATA ||
		    class->members[i].visibility != VISIBLE_PUBLIC)
			return false;
	}
	return true;
}

static void find_data_starts(const struct type_syntax *whole, u64 *earliest, u64 *latest)
{
	for (u32 i = 0; i < whole->member_count && whole->members[i].role != ROLE_DATA; i++) {
		const struct type_syntax *base = syntax_meaning(whole->members[i].type);
		u64 offset = whole->members[i].position / 8, used = placement_data_size(base);

		if (!used)
			continue;
		*earliest = MAX(*earliest, offset + used);
		*latest = MAX(*latest, offset + (may_be_plain(base) ? base->size : used));
	}
}

/* Chooses between the two by the first data member, if that can tell them apart. */
static void choose_data_start(struct type_syntax *whole)
{
	u64 earliest = 0, latest = 0;
	u32 first = 0;

	find_data_starts(whole, &earliest, &latest);
	while (first < whole->member_count && whole->members[first].role != ROLE_DATA)
		first++;
	whole->data_start = earliest;
	if (first == whole->member_count || whole->members[first].position < 8 * latest)
		return;

	struct placement early = placement_start(whole);
	whole->start_is_open = earliest < latest && next_position(&early, &whole->members[first]) ==
							    whole->members[first].position;
	whole->data_start = latest;
}

void placement_infer_rules(struct type_syntax *whole)
{
	u64 alignment = 1;

	for (u32 i = 0; i < whole->member_count; i++) {
		const struct declared_member *member = &whole->members[i];
		bool is_at_end = whole->form == SYNTAX_UNION || i + 1 == whole->member_count;

		whole->is_open |= is_at_end && member->type->is_open;
		whole->is_irregular |=
			!member->type->alignment ||
			(i && member->role != ROLE_DATA && member[-1].role == ROLE_DATA);
		alignment = MAX(alignment, placement_alignment(whole, member));
	}
	choose_data_start(whole);
	whole->is_irregular = whole->is_irregular || !explain_somehow(whole);
	if (!whole->is_irregular)
		return;
	while (whole->size % alignment)
		alignment /= 2;
	whole->alignment = whole->stated_alignment ?: alignment;
}
