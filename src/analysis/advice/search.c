/*
 * The search for the best plan. It starts from a few sensible ones, and then changes one thing at a
 * time for as long as that lowers the cost.
 */
#include <math.h>

#include "analysis/advice/plan.h"

enum {
	MOST_WORK = 4 << 20 /* of one planner; steps are counted so that results never vary */
};

/* Costs are in units of the cache lines that the code touches now. */
#define COST_OF_SIZE 0.25 /* of as many bytes as the struct has now */
#define COST_OF_GROWTH 0.1
#define COST_OF_CONFLICT 4.0
#define COST_OF_MOVING_ENDS 0.02
#define COST_OF_OVERTAKING 0.02
#define COST_OF_DISORDER 2e-4	     /* of a member that comes before the one that it follows now */
#define COST_OF_DISORDER_IN_CXX 0.01 /* where an initialiser may read the members before it */
#define LEAST_IMPROVEMENT 1e-4

struct plan_search {
	struct planner planner;
	const struct type_usage *usage;
	double *factors;	  /* by use */
	enum approach approaches; /* how many may be used */
	struct plan plan;
	double cost;
	double disorder_cost; /* 0 until the best plan is tidied */
	id_vector overtakers;
};

/*
 * Samples grow with the lines that are touched. So a use's weight divided by its present lines says
 * how often it runs.
 */
static void weigh_uses(struct plan_search *search, const struct advice *advice)
{
	double total = 0;

	vector_each (use, &search->usage->uses)
		total += use->weight;
	for (size_t i = 0; i < search->usage->uses.count; i++) {
		const struct joint_use *use = &search->usage->uses.items[i];

		search->factors[i] =
			use->weight / total /
			MAX(arrangement_expected_lines(&advice->present, search->usage, use), 1);
	}
}

static double cost_of(struct plan_search *search, const struct plan *plan)
{
	const struct arrangement *present = &search->planner.advice->present;
	const struct arrangement *tried = &search->planner.arrangement;
	const struct type_usage *usage = search->usage;

	planner_carry_out(&search->planner, plan);

	double growth = (double)tried->size / present->size;
	double cost =
		COST_OF_SIZE * MIN(growth, 2 + growth / 64) + (growth > 1 ? COST_OF_GROWTH : 0);
	for (size_t i = 0; i < usage->uses.count; i++) {
		cost += search->factors[i] *
			arrangement_expected_lines(tried, usage, &usage->uses.items[i]);
		search->planner.work += usage->uses.items[i].touches.count;
	}
	vector_each (conflict, &usage->conflicts) {
		double allowed =
			conflict->is_proven ? 0 : arrangement_closeness(present, usage, conflict);
		double excess = arrangement_closeness(tried, usage, conflict) - allowed;

		cost += excess > 0 ? COST_OF_CONFLICT * (1 + excess) : 0;
	}
	search->planner.work += usage->conflicts.count;
	for (size_t i = 1; search->disorder_cost && i < present->members.count; i++)
		cost += tried->positions[i] < tried->positions[i - 1] ? search->disorder_cost : 0;
	arrangement_list_overtakers(tried, &search->planner.advice->declaration, true,
				    &search->overtakers);
	return cost + COST_OF_OVERTAKING * search->overtakers.count;
}

static void copy_plan(struct plan *to, const struct plan *from)
{
	to->steps.count = 0;
	vector_reserve(&to->steps, from->steps.count);
	vector_each (step, &from->steps)
		vector_push(&to->steps, *step);
	to->sorts_cold = from->sorts_cold;
	to->starts_cold = from->starts_cold;
}

/* Takes the plan if it is better. */
static bool offer(struct plan_search *search, const struct plan *plan)
{
	double cost = cost_of(search, plan);

	if (cost > search->cost - LEAST_IMPROVEMENT)
		return false;
	search->cost = cost;
	copy_plan(&search->plan, plan);
	return true;
}

static bool offer_with_any_cold_order(struct plan_search *search, struct plan *plan)
{
	bool is_better = false;

	for (int way = 0; way < 4; way++) {
		plan->sorts_cold = way & 1;
		plan->starts_cold = way & 2;
		is_better |= offer(search, plan);
	}
	return is_better;
}

static bool has_step(const struct plan *plan, u32 piece)
{
	vector_each (step, &plan->steps) {
		if (step->piece == piece)
			return true;
	}
	return false;
}

static void add_step(const struct planner *planner, struct plan *plan, u32 id)
{
	const struct piece *piece = id == NO_ID ? NULL : &planner->pieces.items[id];

	if (piece && piece->is_hot && !piece->is_fixed && !has_step(plan, id))
		vector_push(&plan->steps, { id });
}

static int compare_alignments(const void *left, const void *right, void *pieces)
{
	u32 a = ((const struct plan_step *)left)->piece,
	    b = ((const struct plan_step *)right)->piece;

	return COMPARE(((struct piece *)pieces)[b].alignment, ((struct piece *)pieces)[a].alignment)
		       ?: COMPARE(a, b);
}

/* Makes a group of the steps from `start` on, in an order that leaves no holes. */
static void close_group(const struct planner *planner, struct plan *plan, size_t start,
			enum approach approach)
{
	if (start == plan->steps.count)
		return;
	qsort_r(plan->steps.items + start, plan->steps.count - start, sizeof(*plan->steps.items),
		compare_alignments, planner->pieces.items);
	plan->steps.items[start].approach = approach;
}

static void add_other_steps(const struct planner *planner, struct plan *plan)
{
	for (u32 id = 0; id < planner->pieces.count; id++)
		add_step(planner, plan, id);
}

/* Each use adds the pieces that it usually touches, the heaviest use first. */
static void group_by_use(const struct plan_search *search, struct plan *plan,
			 enum approach approach)
{
	const struct planner *planner = &search->planner;

	vector_each (use, &search->usage->uses) {
		size_t start = plan->steps.count;

		vector_each (touch, &use->touches) {
			if (touch_is_usual(touch) || use == vector_last(&search->usage->uses))
				add_step(planner, plan, planner->piece_of[touch->member]);
		}
		close_group(planner, plan, start, approach);
	}
}

/* Whether the piece is in conflict with one that is marked. */
static bool conflicts_with(const struct plan_search *search, u32 piece, const bool *is_marked)
{
	vector_each (conflict, &search->usage->conflicts) {
		u32 a = search->planner.piece_of[conflict->members[0]];
		u32 b = search->planner.piece_of[conflict->members[1]];

		if ((a == piece && b != NO_ID && is_marked[b]) ||
		    (b == piece && a != NO_ID && is_marked[a]))
			return true;
	}
	return false;
}

/* Each group takes all the pieces that agree with those that it has. Fixed ones are in the first.
 */
static void group_by_thread(struct plan_search *search, struct plan *plan, enum approach approach)
{
	struct planner *planner = &search->planner;
	AUTO_FREE bool *is_in_group = NEW_ARRAY(bool, planner->pieces.count);
	struct plan by_use = { 0 };

	group_by_use(search, &by_use, APPROACH_DIRECT);
	add_other_steps(planner, &by_use);
	for (u32 id = 0; id < planner->pieces.count; id++)
		is_in_group[id] = planner->pieces.items[id].is_fixed;
	for (bool is_first = true;
	     plan->steps.count < by_use.steps.count && planner->work < MOST_WORK;
	     is_first = false) {
		size_t start = plan->steps.count;

		vector_each (step, &by_use.steps) {
			if (has_step(plan, step->piece) ||
			    conflicts_with(search, step->piece, is_in_group))
				continue;
			add_step(planner, plan, step->piece);
			is_in_group[step->piece] = true;
		}
		close_group(planner, plan, start, is_first ? APPROACH_DIRECT : approach);
		memset(is_in_group, 0, planner->pieces.count * sizeof(*is_in_group));
		planner->work += by_use.steps.count * search->usage->conflicts.count;
	}
	vector_deinit(&by_use.steps);
}

static void offer_start(struct plan_search *search, struct plan *plan)
{
	add_other_steps(&search->planner, plan);
	offer_with_any_cold_order(search, plan);
	plan->steps.count = 0;
}

/* Of equal plans the first wins, which is the one closest to the present order. */
static void offer_starts(struct plan_search *search)
{
	struct plan plan = { 0 };

	offer_start(search, &plan);
	add_other_steps(&search->planner, &plan);
	close_group(&search->planner, &plan, 0, APPROACH_DIRECT);
	offer_start(search, &plan);
	for (enum approach approach = 0; approach <= APPROACH_NEXT_LINE; approach++) {
		group_by_use(search, &plan, approach);
		offer_start(search, &plan);
	}
	for (enum approach approach = 0;
	     search->usage->conflicts.count && approach < search->approaches; approach++) {
		group_by_thread(search, &plan, approach);
		offer_start(search, &plan);
	}
	vector_deinit(&plan.steps);
}

/* The approaches stay in their places, since they divide the steps into groups. */
static void swap_pieces(struct plan *plan, size_t a, size_t b)
{
	u32 piece = plan->steps.items[a].piece;

	plan->steps.items[a].piece = plan->steps.items[b].piece;
	plan->steps.items[b].piece = piece;
}

static void move_step(struct plan *plan, size_t from, size_t to)
{
	struct plan_step moved = plan->steps.items[from];

	for (; from != to; from += from < to ? 1 : -1)
		plan->steps.items[from] = plan->steps.items[from < to ? from + 1 : from - 1];
	plan->steps.items[to] = moved;
}

static bool improve_step(struct plan_search *search, size_t at, struct plan *tried)
{
	bool is_better = false;

	for (size_t other = 0; other < search->plan.steps.count && search->planner.work < MOST_WORK;
	     other++) {
		copy_plan(tried, &search->plan);
		move_step(tried, at, other);
		is_better |= other != at && offer(search, tried);
		copy_plan(tried, &search->plan);
		swap_pieces(tried, at, other);
		is_better |= other > at && offer(search, tried);
	}
	for (enum approach approach = 0; approach < search->approaches; approach++) {
		copy_plan(tried, &search->plan);
		tried->steps.items[at].approach = approach;
		is_better |= offer(search, tried);
	}
	return is_better;
}

static void improve(struct plan_search *search)
{
	struct plan tried = { 0 };

	for (bool is_better = true; is_better && search->planner.work < MOST_WORK;) {
		is_better = false;
		for (size_t at = 0;
		     at < search->plan.steps.count && search->planner.work < MOST_WORK; at++)
			is_better |= improve_step(search, at, &tried);
		copy_plan(&tried, &search->plan);
		is_better |= offer_with_any_cold_order(search, &tried);
	}
	vector_deinit(&tried.steps);
}

/* Of plans that are about as good, finds one that keeps more of the present order. */
static void tidy(struct plan_search *search)
{
	search->disorder_cost = search->planner.advice->declaration.language == LANGUAGE_CXX
					? COST_OF_DISORDER_IN_CXX
					: COST_OF_DISORDER;
	search->cost = cost_of(search, &search->plan);
	improve(search);
}

/* Only proven conflicts are worth an alignment, which #pragma pack would override in any case. */
static enum approach approaches_for(const struct advice *advice)
{
	vector_each (conflict, &advice->usage.conflicts) {
		if (conflict->is_proven && advice->declaration.whole->packing <= 1)
			return APPROACHES;
	}
	return advice->usage.conflicts.count ? APPROACH_APART : APPROACH_AFTER_GAP;
}

/* Puts the result in `proposed` if its cost is below `to_beat`, and returns the cost. */
static double run_search(struct advice *advice, bool keeps_ends, double to_beat)
{
	AUTO_FREE double *factors = NEW_ARRAY(double, advice->usage.uses.count);
	struct plan_search search = { .usage = &advice->usage,
				      .factors = factors,
				      .approaches = approaches_for(advice),
				      .cost = INFINITY };

	planner_init(&search.planner, advice, keeps_ends);
	weigh_uses(&search, advice);
	offer_starts(&search);
	improve(&search);
	tidy(&search);
	if (search.cost < to_beat) {
		struct arrangement replaced = advice->proposed;

		planner_carry_out(&search.planner, &search.plan);
		advice->proposed = search.planner.arrangement;
		search.planner.arrangement = replaced;
	}
	vector_deinit(&search.plan.steps);
	vector_deinit(&search.overtakers);
	planner_deinit(&search.planner);
	return search.cost;
}

/* Code may rely on the first member and on a last array in ways that nothing shows. */
void search_arrangement(struct advice *advice)
{
	enum source_language language = advice->declaration.language;
	bool may_rely = language == LANGUAGE_C || language == LANGUAGE_CXX;
	double cost =
		may_rely && has_free_end(advice) ? run_search(advice, true, INFINITY) : INFINITY;

	run_search(advice, false, cost - COST_OF_MOVING_ENDS);
}
