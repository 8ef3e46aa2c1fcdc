#include "analysis/advice/plan.h"

static const struct type_syntax *whole_of(const struct planner *planner)
{
	return planner->advice->declaration.whole;
}

static bool is_fixed(const struct advice *advice, u32 member, bool keeps_ends)
{
	const struct type_syntax *whole = advice->declaration.whole;
	bool is_last_array = member + 1 == whole->member_count &&
			     syntax_meaning(whole->members[member].type)->form == SYNTAX_ARRAY;

	return advice->anchors[member] || (keeps_ends && (!member || is_last_array));
}

bool has_free_end(const struct advice *advice)
{
	u32 last = advice->declaration.whole->member_count - 1;

	return !is_fixed(advice, 0, false) ||
	       is_fixed(advice, last, true) != is_fixed(advice, last, false);
}

static void cut_pieces(struct planner *planner, bool keeps_ends)
{
	const struct type_syntax *whole = whole_of(planner);

	for (u32 i = 0; i < whole->member_count; i++) {
		const struct declared_member *member = &whole->members[i];

		planner->piece_of[i] = NO_ID;
		if (member->role != ROLE_DATA)
			continue;
		if (!planner->pieces.count || !member->bits || !member[-1].bits)
			vector_push(&planner->pieces, { i });

		struct piece *piece = vector_last(&planner->pieces);
		piece->count++;
		piece->is_fixed |= is_fixed(planner->advice, i, keeps_ends);
		piece->alignment = MAX(piece->alignment, placement_alignment(whole, member));
		planner->piece_of[i] = planner->pieces.count - 1;
	}
	for (u32 id = 1; id < planner->pieces.count; id++) {
		struct piece *piece = &planner->pieces.items[id];

		piece->section = piece[-1].section + piece->is_fixed;
	}
}

static void mark_hot(struct planner *planner, u32 member)
{
	if (planner->piece_of[member] != NO_ID)
		planner->pieces.items[planner->piece_of[member]].is_hot = true;
}

void planner_init(struct planner *planner, const struct advice *advice, bool keeps_ends)
{
	u32 count = advice->declaration.whole->member_count;

	*planner = (struct planner){ advice, .piece_of = NEW_ARRAY(u32, count),
				     .is_placed = NEW_ARRAY(bool, count) };
	arrangement_init(&planner->arrangement, whole_of(planner));
	cut_pieces(planner, keeps_ends);
	vector_each (use, &advice->usage.uses) {
		vector_each (touch, &use->touches) {
			if (!touch->is_scattered)
				mark_hot(planner, touch->member);
		}
	}
	vector_each (conflict, &advice->usage.conflicts) {
		array_each (member, conflict->members)
			mark_hot(planner, *member);
	}
}

void planner_deinit(struct planner *planner)
{
	vector_deinit(&planner->pieces);
	arrangement_deinit(&planner->arrangement);
	free(planner->piece_of);
	free(planner->is_placed);
}

/*
 * A run of bit-fields is one memory location, which two threads may not write at once. So two runs
 * that become neighbours get a zero-width bit-field between them.
 */
static struct declared_member member_to_add(const struct planner *planner,
					    const struct piece *piece, u32 index)
{
	struct declared_member member = whole_of(planner)->members[piece->first + index];
	const struct arrangement *arrangement = &planner->arrangement;

	if (!index && member.bits && !member.boundary && arrangement->members.count &&
	    vector_last(&arrangement->members)->member.bits)
		member.boundary = 1;
	return member;
}

struct extent {
	u64 start, end; /* in bits */
};

/* Where the piece would lie if it came next. */
static struct extent try_piece(struct planner *planner, const struct piece *piece)
{
	struct placement placement = planner->placement;
	struct extent extent = { 0 };

	planner->work += piece->count;
	for (u32 i = 0; i < piece->count; i++) {
		struct declared_member member = member_to_add(planner, piece, i);
		u64 position = placement_add(&placement, &member);

		extent.start = i ? extent.start : position;
	}
	extent.end = placement.end;
	return extent;
}

/* `alignment` is one to state for the piece, or 0. */
static void place(struct planner *planner, const struct piece *piece, u64 alignment)
{
	planner->is_placed[piece - planner->pieces.items] = true;
	for (u32 i = 0; i < piece->count; i++) {
		struct declared_member member = member_to_add(planner, piece, i);

		member.stated_alignment = MAX(member.stated_alignment, i ? 0 : alignment);
		member.position = placement_add(&planner->placement, &member);
		planner->arrangement.positions[piece->first + i] = member.position;
		vector_push(&planner->arrangement.members, { piece->first + i, member });
	}
}

static bool is_spare(const struct planner *planner, const struct piece *piece)
{
	return !piece->is_hot && !planner->is_placed[piece - planner->pieces.items];
}

/* The cold piece that ends by the limit and leaves the least gap; of several, the largest. */
static const struct piece *best_filler(struct planner *planner, struct slice section, u64 limit)
{
	const struct piece *best = NULL;
	struct extent of_best = { 0 };

	for (size_t id = section.start; id < section.end; id++) {
		const struct piece *piece = &planner->pieces.items[id];

		if (!is_spare(planner, piece))
			continue;

		struct extent extent = try_piece(planner, piece);
		if (extent.end <= limit &&
		    (!best || extent.start < of_best.start ||
		     (extent.start == of_best.start && extent.end > of_best.end))) {
			best = piece;
			of_best = extent;
		}
	}
	return best;
}

static void fill(struct planner *planner, struct slice section, u64 limit)
{
	for (const struct piece *filler; planner->placement.end + 8 <= limit &&
					 (filler = best_filler(planner, section, limit));)
		place(planner, filler, 0);
}

static void place_after_filling(struct planner *planner, struct slice section,
				const struct piece *piece)
{
	planner->is_placed[piece - planner->pieces.items] = true;
	fill(planner, section, try_piece(planner, piece).start);
	place(planner, piece, 0);
}

/* Places cold pieces in their order until the end reaches the limit. */
static void place_cold_until(struct planner *planner, struct slice section, u64 limit,
			     u64 alignment)
{
	for (size_t id = section.start; id < section.end && planner->placement.end < limit; id++) {
		const struct piece *piece = &planner->pieces.items[id];

		if (is_spare(planner, piece) && piece->alignment >= alignment)
			place_after_filling(planner, section, piece);
	}
}

static void place_cold(struct planner *planner, struct slice section, bool sorts)
{
	for (u64 alignment = sorts ? planner->advice->present.alignment : 1; alignment;
	     alignment /= 2)
		place_cold_until(planner, section, UINT64_MAX, alignment);
}

/* Rust and Go cannot align a single member. */
static void place_apart(struct planner *planner, struct slice section, const struct piece *piece)
{
	const struct advice *advice = planner->advice;
	u64 line = 8 * advice->usage.line_size;

	if (advice->declaration.language == LANGUAGE_C ||
	    advice->declaration.language == LANGUAGE_CXX) {
		fill(planner, section, round_up(planner->placement.end, line));
		place(planner, piece, advice->usage.line_size);
		return;
	}

	struct declared_member padding = { .type = advice->padding };
	padding.position = placement_add(&planner->placement, &padding);
	vector_push(&planner->arrangement.members, { NO_ID, padding });
	place_after_filling(planner, section, piece);
}

static void take_step(struct planner *planner, struct slice section, const struct plan_step *step)
{
	const struct piece *piece = &planner->pieces.items[step->piece];
	u64 line = 8 * planner->advice->usage.line_size, end = planner->placement.end;

	if (step->approach == APPROACH_NEXT_LINE)
		fill(planner, section, round_up(end, line));
	if (step->approach == APPROACH_AFTER_GAP)
		place_cold_until(planner, section, end + line, 1);
	(step->approach == APPROACH_APART ? place_apart : place_after_filling)(planner, section,
									       piece);
}

static void arrange_section(struct planner *planner, const struct plan *plan, struct slice section)
{
	const struct piece *first = &planner->pieces.items[section.start];

	if (first->is_fixed)
		place(planner, first, 0);
	if (plan->starts_cold)
		place_cold(planner, section, plan->sorts_cold);
	vector_each (step, &plan->steps) {
		if (planner->pieces.items[step->piece].section == first->section)
			take_step(planner, section, step);
	}
	place_cold(planner, section, plan->sorts_cold);
	planner->work += plan->steps.count + 4 * (section.end - section.start);
}

void planner_carry_out(struct planner *planner, const struct plan *plan)
{
	const struct piece *pieces = planner->pieces.items;
	size_t count = planner->pieces.count;

	planner->placement = placement_start(whole_of(planner));
	planner->arrangement.members.count = pieces[0].first;
	memset(planner->is_placed, 0, count * sizeof(*planner->is_placed));
	for (struct slice section = { 0 }; section.end < count; section.start = section.end) {
		while (section.end < count &&
		       pieces[section.end].section == pieces[section.start].section)
			section.end++;
		arrange_section(planner, plan, section);
	}
	planner->arrangement.size = placement_size(&planner->placement);
	planner->arrangement.alignment = planner->placement.alignment;
}
