#include "analysis/code/costs.h"

#include "base/sort.h"

struct cost *costs_allocate(const struct costs *costs, size_t count, struct arena *arena)
{
	size_t size = count * costs_series_count(costs) * sizeof(struct cost);

	return memset(arena_alloc(arena, size), 0, size);
}

struct series_sum {
	const struct costs *costs;
	size_t series;
};

static void add_samples(void *data, const struct selected *samples)
{
	const struct series_sum *sum = data;

	costs_add(&costs_at(sum->costs, samples->location)[sum->series],
		  &(struct cost){ samples->samples, samples->period }, 1);
}

static void add_up_locations(struct costs *costs, const struct selection *selection)
{
	for (size_t series = 0; series < costs_series_count(costs); series++) {
		struct series_sum sum = { costs, series };

		vector_each (event, &costs->event_set->series.items[series].events) {
			struct totals totals =
				selection_visit(selection, *event, false, add_samples, &sum);

			costs_add(&costs->totals[series],
				  &(struct cost){ totals.samples, totals.period }, 1);
		}
	}
}

bool costs_has_samples(const struct costs *costs, u32 location)
{
	u64 samples = 0;

	for (size_t series = 0; series < costs_series_count(costs); series++)
		samples += costs_at(costs, location)[series].samples;
	return samples;
}

static void move_to_real_functions(const struct costs *costs)
{
	size_t series_count = costs_series_count(costs);

	for (u32 location = 0; location < profile_location_count(costs->profile); location++) {
		u32 real = costs_has_samples(costs, location)
				   ? profile_in_real_function(costs->profile, location)
				   : location;

		if (real == location)
			continue;
		costs_add(costs_at(costs, real), costs_at(costs, location), series_count);
		memset(costs_at(costs, location), 0, series_count * sizeof(struct cost));
	}
}

static void add_up_functions(struct costs *costs)
{
	for (size_t i = 0; i < costs->places.count; i++) {
		const struct sampled_place *place = &costs->places.items[i];
		struct site start = site_function_start(&costs->profile->sites[place->location]);

		if (!i || place[-1].function != place->function)
			vector_push(&costs->functions,
				    { start, { i, i }, costs_allocate(costs, 1, &costs->arena) });

		struct hot_function *function = vector_last(&costs->functions);
		function->places.end++;
		costs_add(function->costs, costs_at(costs, place->location),
			  costs_series_count(costs));
		/*
		 * Copies of a binary share symbols. Choose the copy to show independently of
		 * location ids.
		 */
		if (location_compare(&start.location, &function->start.location) < 0)
			function->start = start;
	}
}

static int compare_hottest_first(const void *left, const void *right, void *event_set)
{
	const struct hot_function *a = left, *b = right;
	size_t lead = ((const struct event_set *)event_set)->lead;
	int order = COMPARE(b->costs[lead].period, a->costs[lead].period);

	if (!order)
		order = strcmp(symbol_name(a->start.symbol), symbol_name(b->start.symbol));
	return order ? order : location_compare(&a->start.location, &b->start.location);
}

void costs_init(struct costs *costs, const struct selection *selection,
		const struct event_set *event_set)
{
	const struct profile *profile = selection->profile;

	*costs = (struct costs){ profile, event_set };
	costs->totals = costs_allocate(costs, 1, &costs->arena);
	costs->by_location = costs_allocate(costs, profile->tally.locations.count, &costs->arena);
	add_up_locations(costs, selection);
	move_to_real_functions(costs);
	for (u32 location = 0; location < profile->tally.locations.count; location++) {
		const struct site *site = &profile->sites[location];

		if (costs_has_samples(costs, location) && site->symbol)
			vector_push(&costs->places, { (uintptr_t)site->symbol, location });
	}
	vector_sort_by(&costs->places, function);
	add_up_functions(costs);
	vector_sort(&costs->functions, compare_hottest_first, event_set);
}

void costs_deinit(struct costs *costs)
{
	vector_deinit(&costs->places);
	vector_deinit(&costs->functions);
	arena_deinit(&costs->arena);
}

void costs_add_members(const struct costs *costs, struct cost *sum, const struct cost *by_series)
{
	for (size_t series = 0; series < costs_series_count(costs); series++)
		costs_add(sum, &by_series[series], !costs->event_set->series.items[series].is_part);
}

bool costs_reach(const struct costs *costs, const struct cost *by_series, double percent_limit)
{
	size_t lead = costs->event_set->lead;

	return percent_reaches(percent_of(by_series[lead].period, costs->totals[lead].period),
			       percent_limit);
}

double cost_percent(struct cost part, struct cost whole, struct percent_type type)
{
	return type.by_samples ? percent_of(part.samples, whole.samples)
			       : percent_of(part.period, whole.period);
}
