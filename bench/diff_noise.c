/* Prints the tables of false alarms and of power in docs/diff.md. Usage: diff-noise [TRIALS] */
#include <stdio.h>
#include <stdlib.h>

#include "diff/simulation.h"

static const unsigned run_counts[][2] = { { 1, 1 },   { 2, 2 },	  { 3, 3 },  { 5, 5 },
					  { 10, 10 }, { 20, 20 }, { 2, 20 }, { 20, 2 },
					  { 5, 20 },  { 20, 5 },  { 20, 1 } };

static void print_false_alarms(unsigned trials)
{
	printf("| Runs before, after |");
	for (const struct conditions *conditions = simulated_conditions; conditions->name;
	     conditions++)
		printf(" %s |", conditions->name);
	printf("\n|---|---|---|---|---|---|---|---|\n");
	array_each (runs, run_counts) {
		printf("| %u, %u |", (*runs)[0], (*runs)[1]);
		for (const struct conditions *conditions = simulated_conditions; conditions->name;
		     conditions++)
			printf(" %.2f%% |",
			       simulate_gate((struct experiment){ conditions,
								  { (*runs)[0], (*runs)[1] } },
					     trials));
		printf("\n");
	}
}

static void print_power(unsigned trials)
{
	static const unsigned runs_a_side[] = { 2, 3, 5, 10, 20 };
	const struct conditions *quiet = &simulated_conditions[0], *busy = &simulated_conditions[1],
				*very_busy = &simulated_conditions[2],
				*spikes = &simulated_conditions[3];
	const struct experiment regressions[] = {
		{ quiet, .overall_growth = 0.05 },
		{ quiet, .overall_growth = 0.2 },
		{ quiet, .growth = 0.2 },
		{ busy, .overall_growth = 0.2 },
		{ busy, .growth = 0.5 },
		{ busy, .growth = 1 },
		{ busy, .overall_growth = 1 },
		{ very_busy, .overall_growth = 1 },
		{ very_busy, .overall_growth = 9 },
		{ spikes, .overall_growth = 0.2 },
		{ spikes, .growth = 1 },
	};

	printf("| Machine | Regression |");
	array_each (runs, runs_a_side)
		printf(" %u runs |", *runs);
	printf("\n|---|---|---|---|---|---|---|\n");
	array_each (regression, regressions) {
		struct experiment experiment = *regression;

		printf("| %s | %s +%.0f%% |", experiment.conditions->name,
		       experiment.growth > 0 ? "One function" : "Everything",
		       100 * (experiment.growth + experiment.overall_growth));
		array_each (runs, runs_a_side) {
			experiment.runs[0] = experiment.runs[1] = *runs;
			printf(" %.0f%% |", simulate_gate(experiment, trials));
		}
		printf("\n");
	}
}

int main(int argc, char **argv)
{
	unsigned trials = argc > 1 ? strtoul(argv[1], NULL, 10) : 5000;

	print_false_alarms(trials);
	printf("\n");
	print_power(trials / 5);
	return 0;
}
