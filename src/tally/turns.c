#include "tally/turns.h"

enum {
	RECENT_INTERVALS = 40, /* 10 ms at the usual frequency */
	SANDWICHES_TO_JUDGE_BY = 4,
	SURE_DEVIATIONS = 3
};

/* Of what chance would give. Turns that last a few samples stay below both. */
#define LEAST_SHARE_OF_SANDWICHES 0.25
#define LEAST_SHARE_OF_SWITCHES 0.7

void runner_advance(struct runner *runner, u64 time, s32 cpu, u64 interval)
{
	runner->time_before = runner->time;
	runner->time = time;
	runner->cpu = cpu;
	if (interval)
		runner->interval = interval;
	else if (runner->time_before && time > runner->time_before)
		runner->interval = MIN(runner->interval ?: UINT64_MAX, time - runner->time_before);
}

/* Whether it has run for two thirds of the time between its last two samples, or more. */
static bool is_steady(const struct runner *runner)
{
	return runner->time_before && runner->interval &&
	       (runner->time - runner->time_before) / 3 <= runner->interval / 2;
}

/* Two steady threads do not fit on one CPU, so this holds even where CPUs are not recorded. */
bool run_at_once(const struct runner *sampled, const struct runner *other)
{
	return sampled->key.tid != other->key.tid && is_steady(sampled) && is_steady(other) &&
	       other->time >= sampled->time_before &&
	       (sampled->cpu != other->cpu || sampled->cpu == -1);
}

static void count_in_company(struct turns *turns, u32 id, u32 runner, double intervals)
{
	struct region *region = &turns->regions.items[id];
	struct region_share *share = dict_add(&turns->shares, { id, runner });
	bool is_switch = region->last.runner != runner;
	bool is_repeat = turns->latest.items[runner] == id + 1;

	region->samples++;
	region->switches += is_switch;
	region->sandwiches += is_switch && is_repeat;
	region->intervals += intervals;
	share->samples++;
	share->repeats += is_repeat;
}

static bool visit(struct turns *turns, const struct runner *runners, u32 runner, u32 id)
{
	struct region *region = &turns->regions.items[id];
	const struct runner *sampled = &runners[runner];
	bool is_switch = region->last.runner != runner;

	if (is_switch)
		region->rival = region->last;

	bool has_company =
		region->rival.time && run_at_once(sampled, &runners[region->rival.runner]) &&
		(sampled->time - region->rival.time) / RECENT_INTERVALS <= sampled->interval;
	if (has_company)
		count_in_company(turns, id, runner,
				 (double)(sampled->time - region->last.time) /
					 (double)sampled->interval);
	region->last = (struct turn){ sampled->time, runner };
	return has_company && is_switch;
}

bool turns_follow(struct turns *turns, const struct runner *runners, u32 runner, u32 region)
{
	if (runner >= turns->latest.count)
		vector_extend(&turns->latest, runner + 1 - turns->latest.count);
	if (region != NO_ID && region >= turns->regions.count)
		vector_extend(&turns->regions, region + 1 - turns->regions.count);

	bool has_met = region != NO_ID && visit(turns, runners, runner, region);
	turns->latest.items[runner] = region + 1;
	return has_met;
}

void turns_finish(struct turns *turns)
{
	vector_each (share, &turns->shares) {
		struct region *region = &turns->regions.items[share->key.region];
		double others = (double)(region->samples - share->samples);

		region->expected_switches +=
			(double)share->samples * others / (double)region->samples;
		if (others)
			region->expected_sandwiches +=
				(double)share->repeats * others / MAX(region->intervals, others);
	}
	dict_deinit(&turns->shares);
	vector_deinit(&turns->latest);
}

void turns_deinit(struct turns *turns)
{
	vector_deinit(&turns->regions);
	dict_deinit(&turns->shares);
	vector_deinit(&turns->latest);
}

enum simultaneity region_simultaneity(const struct region *region)
{
	double sandwiches = (double)region->sandwiches, switches = (double)region->switches;

	if (region->expected_sandwiches >= SANDWICHES_TO_JUDGE_BY)
		return sandwiches >= LEAST_SHARE_OF_SANDWICHES * region->expected_sandwiches
			       ? USED_AT_ONCE
			       : USED_IN_TURNS;
	return switches && switches >= LEAST_SHARE_OF_SWITCHES * region->expected_switches
		       ? USED_AT_ONCE_PROBABLY
		       : USED_IN_TURNS;
}

bool region_is_crowded(const struct region *region, unsigned events)
{
	double most = region->intervals * events, excess = (double)region->samples - most;

	/* A count of samples has a variance of at most its mean. */
	return excess > 0 && excess * excess > SURE_DEVIATIONS * SURE_DEVIATIONS * MAX(most, 1);
}
