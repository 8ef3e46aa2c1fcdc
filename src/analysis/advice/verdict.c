#include "analysis/advice/verdict.h"

#include "analysis/advice/plan.h"
#include "analysis/advice/survey.h"

enum {
	SURELY_CACHED = 32 << 10, /* the size of a first-level cache */
	USUAL_LINE_SIZE = 64,
	LARGEST_LINE_SIZE = 256
};

#define WORTHWHILE 0.9 /* the most that may be left of the lines or of the size */
#define WORTHWHILE_UNALIGNED 0.75
#define NO_WORSE 1.001
#define MOST_COLD_HEAT 0.01

/* What a proposal leaves of the present cache lines, as means over the uses. */
struct remainder {
	struct line_count usual;
	double expected;
};

static struct remainder remainder_of(const struct advice *advice)
{
	const struct type_usage *usage = &advice->usage;
	struct remainder left = { 0 };
	double period = 0, weight = 0;

	vector_each (use, &usage->uses) {
		struct line_count before = arrangement_lines(&advice->present, usage, use);
		struct line_count after = arrangement_lines(&advice->proposed, usage, use);

		weight += use->weight;
		left.expected += use->weight *
				 MAX(arrangement_expected_lines(&advice->proposed, usage, use), 1) /
				 MAX(arrangement_expected_lines(&advice->present, usage, use), 1);
		if (!before.aligned)
			continue;
		period += use->period;
		left.usual.aligned += use->period * after.aligned / before.aligned;
		left.usual.anywhere += use->period * after.anywhere / before.anywhere;
	}
	if (!period)
		return (struct remainder){ { 1, 1 }, left.expected / weight };
	return (struct remainder){ { left.usual.aligned / period, left.usual.anywhere / period },
				   left.expected / weight };
}

static bool is_resolved(const struct advice *advice, const struct thread_conflict *conflict)
{
	return conflict->is_proven &&
	       arrangement_closeness(&advice->present, &advice->usage, conflict) > 0 &&
	       arrangement_closeness(&advice->proposed, &advice->usage, conflict) == 0;
}

/*
 * A gain that only unaligned objects have must be larger. It does not count if the struct fills
 * whole cache lines, as that is the sign of a program that aligns its objects itself.
 */
static bool saves_lines(const struct advice *advice, struct line_count left)
{
	return MAX(left.aligned, left.anywhere) <= WORTHWHILE ||
	       (left.anywhere <= WORTHWHILE_UNALIGNED &&
		advice->present.size % advice->usage.line_size && !advice->is_one_variable);
}

static unsigned gains_of(const struct advice *advice)
{
	struct remainder left = remainder_of(advice);
	unsigned gains = 0;

	vector_each (conflict, &advice->usage.conflicts) {
		double before = arrangement_closeness(&advice->present, &advice->usage, conflict);
		bool meet_already = conflict->is_proven && before > 0;

		if (!meet_already &&
		    arrangement_closeness(&advice->proposed, &advice->usage, conflict) > before)
			return 0;
		gains |= is_resolved(advice, conflict) ? GAIN_SHARING : 0;
	}
	if (MAX(MAX(left.usual.aligned, left.usual.anywhere), left.expected) > NO_WORSE)
		return gains;
	gains |= saves_lines(advice, left.usual) ? GAIN_LINES : 0;
	if (advice->proposed.size <= WORTHWHILE * advice->present.size &&
	    (gains || !advice->is_one_variable))
		gains |= GAIN_SIZE;
	return gains;
}

static bool has_sampled_use(const struct type_usage *usage)
{
	vector_each (use, &usage->uses) {
		if (use->period)
			return true;
	}
	return false;
}

/* Their private structs have no header under /usr/include. */
static bool is_standard_library(const struct object *object)
{
	static const char *const names[] = { "libc.so",	    "libm.so",	    "ld-linux", "ld-musl",
					     "libgcc_s.so", "libstdc++.so", "libc++.so" };

	array_each (name, names) {
		if (string_starts(object->name, *name))
			return true;
	}
	return false;
}

/* What rules out a proposal before the samples are looked at. */
static enum verdict obstacle_of(const struct advice *advice, bool was_named)
{
	const struct declaration *declaration = &advice->declaration;
	const struct type_syntax *whole = declaration->whole;
	const char *first = whole->member_count ? whole->members[0].name : NULL;

	if (declaration->is_of_system && !was_named)
		return VERDICT_OF_SYSTEM;
	if (declaration->language == LANGUAGE_OTHER)
		return VERDICT_LANGUAGE;
	if (whole->form == SYNTAX_UNION)
		return VERDICT_UNION;
	if (whole->member_count > MOST_ADVISED_MEMBERS)
		return VERDICT_TOO_LARGE;
	if (whole->form != SYNTAX_STRUCT || whole->is_irregular || !whole->size ||
	    !whole->member_count)
		return VERDICT_IRREGULAR;
	if (declaration->language == LANGUAGE_RUST && first && string_starts(first, "__"))
		return VERDICT_POSITIONAL;
	return advice->cost.samples < FEWEST_ADVISED_SAMPLES ? VERDICT_FEW_SAMPLES : VERDICT_GOOD;
}

/* Whether a proposal is shown, if the user has not named the struct. */
static enum verdict judge_unasked(const struct advice *advice, const struct costs *costs,
				  double percent_limit)
{
	u64 all = costs->totals[costs->event_set->lead].period;

	if (advice->gains & GAIN_SHARING)
		return VERDICT_REORDER;
	if (advice->is_one_variable && advice->present.size <= SURELY_CACHED)
		return VERDICT_IN_CACHE;
	return percent_reaches(percent_of(advice_period_at_stake(advice), all), percent_limit)
		       ? VERDICT_REORDER
		       : VERDICT_MINOR;
}

static void withdraw(struct advice *advice)
{
	arrangement_deinit(&advice->proposed);
	arrangement_init(&advice->proposed, advice->declaration.whole);
	advice->gains = 0;
}

/* Keeps neighbouring objects out of each other's cache lines. Go has no way to align a type. */
static bool give_own_lines(struct advice *advice)
{
	struct arrangement *proposed = &advice->proposed;
	const struct type_syntax *whole = advice->declaration.whole;
	u32 line_size = advice->usage.line_size;

	if (whole->packing || whole->is_open)
		return false;
	if (advice->declaration.language == LANGUAGE_GO) {
		const struct declared_member *last = &vector_last(&proposed->members)->member;
		u64 end = last->position + 8 * last->type->size;

		vector_push(&proposed->members,
			    { NO_ID, { .type = advice->padding, .position = end } });
		proposed->size = round_up(end / 8 + line_size, proposed->alignment);
	} else if (advice->present.alignment < line_size) {
		proposed->alignment = proposed->stated_alignment = line_size;
		proposed->size = round_up(proposed->size, line_size);
	} else {
		return false;
	}
	advice->gains = (advice->gains & ~GAIN_SIZE) | GAIN_SHARING;
	return true;
}

static bool members_stay_shared(const struct advice *advice)
{
	vector_each (conflict, &advice->usage.conflicts) {
		if (conflict->is_proven &&
		    arrangement_closeness(&advice->proposed, &advice->usage, conflict) > 0)
			return true;
	}
	return advice->usage.split.count > 0;
}

static void propose(struct advice *advice, const struct costs *costs,
		    const struct advice_request *request)
{
	const struct type_syntax *whole = advice->declaration.whole;

	if (whole->members[whole->member_count - 1].role == ROLE_DATA)
		search_arrangement(advice);
	advice->gains = gains_of(advice);
	if (!advice->gains)
		withdraw(advice);
	advice->keeps_sharing = advice->usage.meets_neighbours && !give_own_lines(advice);
	if (advice->gains)
		advice->verdict = advice_request_is_named(request)
					  ? VERDICT_REORDER
					  : judge_unasked(advice, costs, request->percent_limit);
	if (advice->verdict != VERDICT_REORDER)
		withdraw(advice);
	advice->keeps_sharing |= members_stay_shared(advice);
	if (advice->verdict != VERDICT_REORDER && advice->keeps_sharing)
		advice->verdict = VERDICT_SHARED;
}

static bool is_padding(const struct declared_member *member)
{
	return member->name && string_starts(member->name + strspn(member->name, "_"), "pad");
}

/* Moving them away is worth a pointer if that at least halves a struct of several lines. */
static void find_cold_bulk(struct advice *advice)
{
	const struct type_syntax *whole = advice->declaration.whole;
	const struct type_usage *usage = &advice->usage;
	u64 size = 0;

	for (u32 i = 0; i < whole->member_count; i++) {
		const struct declared_member *member = &whole->members[i];

		if (advice->anchors[i] || is_padding(member) ||
		    member->type->size < usage->line_size / 4 ||
		    usage->members[i].heat >= MOST_COLD_HEAT ||
		    usage->members[i].period >= MOST_COLD_HEAT * advice->cost.period)
			continue;
		vector_push(&advice->cold, i);
		size += member->type->size;
	}
	if (advice->is_one_variable || usage->conflicts.count ||
	    size < MAX(whole->size / 2, 2 * usage->line_size))
		advice->cold.count = 0;
}

static void set_line_size(struct advice *advice, u32 recorded)
{
	static const struct type_syntax rust_byte = { SYNTAX_NAME, "u8", .size = 1,
						      .alignment = 1 };
	static const struct type_syntax go_byte = { SYNTAX_NAME, "byte", .size = 1,
						    .alignment = 1 };
	bool is_real = is_alignment(recorded) && recorded >= MALLOC_ALIGNMENT &&
		       recorded <= LARGEST_LINE_SIZE;
	u32 size = is_real ? recorded : USUAL_LINE_SIZE;
	const struct type_syntax padding = {
		SYNTAX_ARRAY,
		.target = advice->declaration.language == LANGUAGE_GO ? &go_byte : &rust_byte,
		.size = size,
		.alignment = 1,
		.length = size,
		.has_length = true
	};

	advice->usage.line_size = size;
	advice->padding = arena_copy(&advice->declaration.arena, &padding, sizeof(padding));
}

static int compare_most_sampled_first(const void *left, const void *right, void *context)
{
	const struct joint_use *a = left, *b = right;

	return COMPARE(b->period, a->period) ?: COMPARE(b->weight, a->weight) ?:
	       location_compare(&a->function.location, &b->function.location) ?: COMPARE(a->line.number, b->line.number);
}

void advice_complete(struct advice *advice, const struct hot_code *code, const id_vector *locations,
		     const struct sharing *sharing, const struct advice_request *request)
{
	declaration_init(&advice->declaration, advice->type);
	advice->declaration.is_of_system |= is_standard_library(advice->object);
	set_line_size(advice, typing_line_size(code->typing));
	arrangement_init(&advice->present, advice->declaration.whole);
	arrangement_init(&advice->proposed, advice->declaration.whole);
	advice->verdict = obstacle_of(advice, advice_request_is_named(request));
	if (advice->verdict != VERDICT_GOOD)
		return;
	find_anchors(advice);
	survey_uses(advice, code, locations);
	if (!has_sampled_use(&advice->usage)) {
		advice->verdict = VERDICT_FEW_SAMPLES;
		return;
	}
	survey_threads(advice, sharing);
	propose(advice, code->costs, request);
	find_cold_bulk(advice);
	vector_sort(&advice->usage.uses, compare_most_sampled_first, NULL);
}

void advice_deinit(struct advice *advice)
{
	declaration_deinit(&advice->declaration);
	type_usage_deinit(&advice->usage);
	arrangement_deinit(&advice->present);
	arrangement_deinit(&advice->proposed);
	vector_deinit(&advice->cold);
	free(advice->anchors);
}

static bool gains_from(const struct advice *advice, const struct joint_use *use)
{
	vector_each (conflict, &advice->usage.conflicts) {
		if (is_resolved(advice, conflict) && (joint_use_needs(use, conflict->members[0]) ||
						      joint_use_needs(use, conflict->members[1])))
			return true;
	}
	return arrangement_lines(&advice->proposed, &advice->usage, use).anywhere <
	       arrangement_lines(&advice->present, &advice->usage, use).anywhere;
}

u64 advice_period_at_stake(const struct advice *advice)
{
	u64 period = 0;

	vector_each (use, &advice->usage.uses)
		period += gains_from(advice, use) ? use->period : 0;
	return advice->gains & GAIN_SIZE || (advice->gains && advice->usage.meets_neighbours)
		       ? advice->cost.period
		       : period;
}

/* glibc adds a word and rounds up. The kernel's classes are the powers of two, 96 and 192. */
u64 advice_allocated_size(const struct advice *advice, u64 size)
{
	u64 class = sizeof(u64);

	if (advice->declaration.language == LANGUAGE_GO || advice->declaration.whole->is_open)
		return 0;
	if (!object_is_in_kernel(advice->object))
		return MAX(round_up(size + sizeof(u64), MALLOC_ALIGNMENT), 2 * MALLOC_ALIGNMENT);
	while (class < size)
		class *= 2;
	return (class == 128 || class == 256) && size <= class / 4 * 3 ? class / 4 * 3 : class;
}
