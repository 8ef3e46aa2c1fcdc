#include "analysis/advice/arrangement.h"

enum {
	NEAR_LINES = 64, /* which are all that most structs have */
	MOST_LINES = 256 /* beyond those, that are told apart */
};

void arrangement_init(struct arrangement *arrangement, const struct type_syntax *whole)
{
	*arrangement = (struct arrangement){ .positions = NEW_ARRAY(u64, whole->member_count + 1),
					     .size = whole->size,
					     .alignment = MAX(whole->alignment, 1) };
	for (u32 i = 0; i < whole->member_count; i++) {
		vector_push(&arrangement->members, { i, whole->members[i] });
		arrangement->positions[i] = whole->members[i].position;
	}
}

void arrangement_deinit(struct arrangement *arrangement)
{
	vector_deinit(&arrangement->members);
	free(arrangement->positions);
}

void arrangement_list_overtakers(const struct arrangement *arrangement,
				 const struct declaration *declaration, bool only_classes,
				 id_vector *members)
{
	const struct type_syntax *whole = declaration->whole;
	u64 farthest = 0;

	members->count = 0;
	if (declaration->language != LANGUAGE_CXX)
		return;
	for (u32 i = 0; i < whole->member_count; i++) {
		const struct type_syntax *type = syntax_meaning(whole->members[i].type);
		bool is_class =
			type->word && type->form != SYNTAX_POINTER && type->form != SYNTAX_ENUM;

		if (whole->members[i].role != ROLE_DATA || (only_classes && !is_class))
			continue;
		if (arrangement->positions[i] < farthest)
			vector_push(members, i);
		farthest = MAX(farthest, arrangement->positions[i]);
	}
}

/* How far apart the places in a cache line are at which an object may start. */
static u64 start_step(const struct arrangement *arrangement, const struct type_usage *usage)
{
	return MIN(MAX(arrangement->alignment, MALLOC_ALIGNMENT), usage->line_size);
}

struct line_set {
	u64 near; /* a bit for each line */
	u64 lines[MOST_LINES];
	size_t count;
};

/* Returns whether the line is new. */
static bool line_set_add(struct line_set *set, u64 line)
{
	if (line < NEAR_LINES) {
		bool is_new = !(set->near & BIT(line));

		set->near |= BIT(line);
		return is_new;
	}
	for (size_t i = set->count; i-- > 0;) {
		if (set->lines[i] == line)
			return false;
	}
	if (set->count < MOST_LINES)
		set->lines[set->count++] = line;
	return true;
}

/* A line counts as much as its likeliest touch, which comes first. */
static double count_lines(const struct arrangement *arrangement, const struct joint_use *use,
			  u64 start, unsigned line_shift, double least_likelihood)
{
	struct line_set seen;
	double count = 0;

	seen.near = seen.count = 0;
	vector_each (touch, &use->touches) {
		u64 first = start + arrangement->positions[touch->member] / 8 + touch->offset;
		u64 last = first + touch->size - 1;

		if (touch->likelihood < least_likelihood)
			break;
		count += touch->is_scattered ? touch->likelihood : 0;
		for (u64 line = first >> line_shift;
		     !touch->is_scattered && line <= last >> line_shift; line++)
			count += line_set_add(&seen, line) * touch->likelihood;
	}
	return count;
}

static struct line_count count_at_all_starts(const struct arrangement *arrangement,
					     const struct type_usage *usage,
					     const struct joint_use *use, double least_likelihood)
{
	u64 step = start_step(arrangement, usage);
	struct line_count count = { 0 };

	for (u64 start = 0; start < usage->line_size; start += step) {
		double lines = count_lines(arrangement, use, start, __builtin_ctz(usage->line_size),
					   least_likelihood);

		count.aligned += start ? 0 : lines;
		count.anywhere += lines * step / usage->line_size;
	}
	return count;
}

struct line_count arrangement_lines(const struct arrangement *arrangement,
				    const struct type_usage *usage, const struct joint_use *use)
{
	return count_at_all_starts(arrangement, usage, use, 1);
}

double arrangement_expected_lines(const struct arrangement *arrangement,
				  const struct type_usage *usage, const struct joint_use *use)
{
	struct line_count count = count_at_all_starts(arrangement, usage, use, 0);

	return (count.aligned + count.anywhere) / 2;
}

double arrangement_closeness(const struct arrangement *arrangement, const struct type_usage *usage,
			     const struct thread_conflict *conflict)
{
	u64 line = usage->line_size, step = MIN(arrangement->alignment, line), firsts[2], lasts[2];
	double share = 0;

	for (int i = 0; i < 2; i++) {
		const struct member_usage *member = &usage->members[conflict->members[i]];
		u64 offset = arrangement->positions[conflict->members[i]] / 8;

		firsts[i] = offset + member->start;
		lasts[i] = offset + MAX(member->end, 1) - 1;
	}
	if (MAX(firsts[0], firsts[1]) >= MIN(lasts[0], lasts[1]) + line)
		return 0;
	for (u64 start = 0; start < line; start += step) {
		if ((start + MAX(firsts[0], firsts[1])) / line <=
		    (start + MIN(lasts[0], lasts[1])) / line)
			share += (double)step / line;
	}
	return share;
}
