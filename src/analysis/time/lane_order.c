/* The names, the groups and the order of a timeline's lanes. */
#include "analysis/time/stretch.h"

static void hide_small_lanes(struct timeline *timeline)
{
	enum lane_order order = timeline->options.order;
	size_t kept = 0;
	u64 whole = 0;

	vector_each (lane, &timeline->lanes)
		whole += lane_times_sorted_by(&lane->total, order);
	vector_each (lane, &timeline->lanes) {
		if (percent_reaches(percent_of(lane_times_sorted_by(&lane->total, order), whole),
				    timeline->options.percent_limit))
			timeline->lanes.items[kept++] = *lane;
		else
			vector_deinit(&lane->stretches);
	}
	timeline->hidden_lanes = timeline->lanes.count - kept;
	timeline->lanes.count = kept;
}

static int compare_by_order(const struct timeline *timeline, const struct lane_times *a,
			    u64 a_first, const struct lane_times *b, u64 b_first)
{
	enum lane_order order = timeline->options.order;
	struct log_steps steps = timeline_log_steps(timeline); /* only some starts are more exact */

	if (timeline->options.kind == LANES_OF_CPUS)
		return 0;
	return order == LANES_BY_START
		       ? COMPARE(start_of_step(a_first, steps), start_of_step(b_first, steps))
		       : COMPARE(lane_times_sorted_by(b, order), lane_times_sorted_by(a, order));
}

static int compare_lanes(const void *left, const void *right, void *timeline)
{
	const struct lane *a = left, *b = right;
	int order = COMPARE(a->key.group, b->key.group);

	order = order ? order
		      : compare_by_order(timeline, &a->total, a->first, &b->total, b->first);
	return order ? order : COMPARE(a->key.id, b->key.id);
}

static int compare_groups(const void *left, const void *right, void *timeline)
{
	const struct lane_group *a = left, *b = right;
	int order = compare_by_order(timeline, &a->total, a->first, &b->total, b->first);

	return order ? order : COMPARE(a->id, b->id);
}

static const char *name_thread(struct timeline *timeline, s32 pid, s32 tid, u32 moment)
{
	const struct context context = { { 0, pid, tid, moment } };

	return profile_thread(timeline->profile, &context).name
		       ?: arena_format(&timeline->arena, ":%d", tid);
}

static void name_group(struct timeline *timeline, struct lane_group *group)
{
	const struct topology *topology = &session_header(timeline->profile->session)->topology;
	bool is_of_cpus = timeline->options.kind == LANES_OF_CPUS;
	u32 latest = 0;

	for (size_t i = group->lanes.start; i < group->lanes.end; i++) {
		struct lane *lane = &timeline->lanes.items[i];

		lane->name = is_of_cpus
				     ? arena_format(&timeline->arena, "CPU %d", lane->key.id)
				     : name_thread(timeline, group->id, lane->key.id, lane->moment);
		latest = MAX(latest, lane->moment);
	}
	group->name = !is_of_cpus     ? name_thread(timeline, group->id, group->id, latest)
		      : group->id < 0 ? "CPUs"
				      : topology->core_pmus.items[group->id].name;
}

static void find_groups(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->lanes.count; i++) {
		const struct lane *lane = &timeline->lanes.items[i];

		if (!i || lane[-1].key.group != lane->key.group)
			vector_push(&timeline->groups,
				    { lane->key.group, .first = lane->first, .lanes = { i, i } });

		struct lane_group *group = vector_last(&timeline->groups);
		group->lanes.end++;
		group->first = MIN(group->first, lane->first);
		lane_times_add(&group->total, &lane->total);
	}
}

void timeline_arrange(struct timeline *timeline)
{
	hash_index_deinit(&timeline->lanes.index);
	hide_small_lanes(timeline);
	vector_sort(&timeline->lanes, compare_lanes, timeline);
	find_groups(timeline);
	vector_sort(&timeline->groups, compare_groups, timeline);
	vector_each (group, &timeline->groups)
		name_group(timeline, group);
}
