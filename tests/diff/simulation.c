#include "diff/simulation.h"

#include <math.h>

#include "analysis/diff/comparison.h"

enum {
	FUNCTIONS = 100,
	ROWS = FIRST_NAMED_ROW + FUNCTIONS,
	SAMPLES_OF_COSTLIEST = 770, /* the Nth has 1/N of them, which makes 4,000 in a run */
	PERIOD = 250000
};

const struct conditions simulated_conditions[] = {
	{ "quiet", { 0.01, 0.01 }, 0.01 },
	{ "busy", { 0.1, 0.1 }, 0.03 },
	{ "very busy", { 0.3, 0.3 }, 0.1 },
	{ "spikes", { 0.02, 0.02 }, 0.03, 0.25, 0.3 },
	{ "busier before", { 0.1, 0.02 }, 0.01 },
	{ "busier after", { 0.02, 0.1 }, 0.01 },
	{ "fickle rows", { 0.02, 0.02 }, 0.03, .has_fickle_rows = true },
	{ 0 },
};

static double uniform(u64 *state)
{
	return ((double)(hash_mix(hash_mix(++*state, 1), 2) >> 11) + 0.5) / 0x1p53;
}

static double normal(u64 *state)
{
	double radius = sqrt(-2 * log(uniform(state)));

	return radius * cos(2 * M_PI * uniform(state));
}

/* A log-normal factor whose mean is 1. */
static double jitter(u64 *state, double deviation)
{
	return exp(deviation * normal(state) - deviation * deviation / 2);
}

/* Poisson's distribution, which for a large mean is close to the normal one. */
static u64 count_samples(u64 *state, double mean)
{
	if (mean > 100)
		return llround(mean + sqrt(mean) * normal(state));

	double chance = exp(-mean), left = uniform(state);
	u64 count = 0;
	while (left > chance && chance > 0) {
		left -= chance;
		chance *= mean / (double)++count;
	}
	return count;
}

static void add_run(struct comparison *comparison, const struct experiment *experiment, size_t side,
		    u64 *state)
{
	const struct conditions *conditions = experiment->conditions;
	double slowness = jitter(state, conditions->jitter[side]);
	struct expense rows[ROWS] = { 0 };

	if (uniform(state) < conditions->spike_chance)
		slowness *= 1 - conditions->spike_size * log(uniform(state));
	if (side)
		slowness *= 1 + experiment->overall_growth;
	for (int rank = 1; rank <= FUNCTIONS; rank++) {
		double mean = slowness * jitter(state, conditions->row_jitter) *
			      SAMPLES_OF_COSTLIEST / rank;

		if (side && rank == 1)
			mean *= 1 + experiment->growth;
		if (conditions->has_fickle_rows && rank % 10 == 2)
			mean *= uniform(state) < 0.3 ? jitter(state, 0.3) : 0;

		u64 samples = count_samples(state, mean);
		struct expense *row = &rows[FIRST_NAMED_ROW + rank - 1];
		*row = (struct expense){ samples, samples * PERIOD,
					 (double)samples * PERIOD * PERIOD };
		expense_add(&rows[ROW_SELECTED], row);
	}
	rows[ROW_TOTAL] = rows[ROW_SELECTED];
	comparison_add_run(comparison, side, rows);
}

static bool fails_gate(const struct experiment *experiment, u64 *state)
{
	const struct comparison_options options = { .failing_percent = 0 };
	struct comparison comparison = { .side_count = 2, .options = &options, .row_count = ROWS };

	vector_extend(&comparison.run_counts, comparison.side_count);
	vector_extend(&comparison.expenses, comparison.side_count * ROWS);
	for (size_t side = 0; side < comparison.side_count; side++) {
		for (unsigned run = 0; run < experiment->runs[side]; run++)
			add_run(&comparison, experiment, side, state);
	}
	comparison_find_noise(&comparison, 1);

	bool fails = comparison_worst_failure(&comparison, 1) != NO_ID;
	comparison_deinit(&comparison);
	return fails;
}

double simulate_gate(struct experiment experiment, unsigned trials)
{
	u64 state = 0, failures = 0;

	for (unsigned trial = 0; trial < trials; trial++)
		failures += fails_gate(&experiment, &state);
	return percent_of(failures, trials);
}
