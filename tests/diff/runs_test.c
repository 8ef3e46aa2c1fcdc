/* Several runs on each side: --before and --after. */
#include <math.h>

#include "analysis/diff/quantiles.h"
#include "diff/simulation.h"
#include "support/test.h"
#include "web/browser.h"

#define RUNS "perch diff -s sym --before a? --after b? "

enum {
	MILLISECOND = 1000000
};

struct run_spec {
	unsigned leaf, walk, idle; /* milliseconds, with a sample for each */
};

static void add_time(struct recording *r, const char *stack, unsigned milliseconds)
{
	while (milliseconds--)
		add_stack(r, &app, stack, (struct sample_spec){ .period = MILLISECOND });
}

/* Saves the runs as a1, a2 and so on, up to one without samples in leaf. */
static void save_runs(struct recording *r, char side, const struct run_spec *runs)
{
	for (char path[] = { side, '1', '\0' }; runs->leaf; runs++, path[1]++) {
		r->has_stacks = true;
		add_event(r, (struct event_spec){ "cpu-clock", TYPE_SOFTWARE });
		start_program(r, &app);
		add_time(r, "main;leaf", runs->leaf);
		add_time(r, "main;walk", runs->walk);
		add_time(r, "main;idle", runs->idle);
		write_recording(r, path);
		recording_deinit(r);
	}
}

#define SAVE_RUNS(r, side, ...) save_runs(r, side, (const struct run_spec[]){ __VA_ARGS__, { 0 } })

/*
 * Both sides have a deviation of 100 ms in leaf, so its standard error is 100 √(2/3) = 81.65 ms
 * with 4 degrees of freedom. It is one of two rows, and has 3000 of their 3200 ms, so its risk is
 * (1/2 + 15/16) / 300, and t is 5.6637. walk has no spread. Its risk is (1/2 + 1/16) / 300, so z is
 * 3.1094, and sampling gives it a standard error of √(200/3) = 8.165 ms.
 */
static void save_regression(struct recording *r)
{
	SAVE_RUNS(r, 'a', { 900, 100 }, { 1000, 100 }, { 1100, 100 });
	SAVE_RUNS(r, 'b', { 2100, 100 }, { 1900, 100 }, { 2000, 100 });
}

TEST(diff_of_runs_shows_means_and_intervals)
{
	save_regression(r);
	assert_rows(RUNS,
		    "1000.00 ms 2000.00 ms -1000.00 ms -1462.44 to -537.56 ms +100.00% [.] leaf\n"
		    "100.00 ms 100.00 ms 0.00 ms -25.39 to 25.39 ms noise [.] walk\n");
	assert_contains(last_result().out, "# Total of b1 and 2 more: 2100.00 ms a run (3 runs, "
					   "standard deviation 100.00 ms), "
					   "in 6300 samples (+90.91%, CI +44.49% to +137.33%)\n"
					   "# Costs are means. The intervals allow for 2 rows, and "
					   "all hold with 99% confidence.\n");
	assert_string_equal(last_result().err, "");
	assert_rows(RUNS "-c ratio -p -S leaf", "90.91% 1000000000 2.000000 2000000000 [.] leaf\n");
	assert_rows("perch diff --after=b1 b2 -s sym --before a1 --after b3 --before a2 a3 -S leaf "
		    "-c delta",
		    "90.91% +4.33% [.] leaf\n");
	run_failing(2, RUNS "--fail-above 90");
	assert_notice("b1 and 2 more: regression in 'cpu-clock': [.] leaf grew by 1000.00 ms "
		      "(CI 537.56 to 1462.44 ms)");
	run(RUNS "--fail-above 91");
}

TEST(diff_of_runs_as_data)
{
	save_regression(r);
	assert_rows(
		RUNS
		"--format json | jq -c '.recordings, (.tables[0] | .confidence_percent, "
		".tested_rows, "
		"(.rows[0].changes[0] | [.before, .growth, .growth_low, .growth_high, "
		".deviation_after "
		"| . / 1e6 | round], [.runs_before, .runs_after, .samples_before, .is_noise]))'",
		"[\"a1\",\"a2\",\"a3\",\"b1\",\"b2\",\"b3\"]\n99\n2\n[1000,1000,538,1462,100]\n[3,"
		"3,3000,false]\n");
	assert_contains(run(RUNS "--format csv").out,
			",total_after,growth_low,growth_high,runs_before,runs_after,deviation_"
			"before,deviation_after");
	assert_lacks(run("perch diff a1 b1 --format csv").out, "growth_low");
}

TEST(diff_of_runs_on_the_page_agrees_with_the_text)
{
	save_regression(r);
	assert_rows(RUNS "--html p.html && " BROWSE
			 "'p.html#view=table' print '#total' print '#table-0'",
		    "1.10 s → 2.10 s (+90.91%, CI +44.49% to +137.33%)\n"
		    "1.00 s 2.00 s +1.00 s +537.56 ms to +1.46 s +100.00% 1.00 s 2.00 s +1.00 s "
		    "+458.04 ms to +1.54 s "
		    "+100.00% leaf\n");
}

TEST(diff_of_runs_takes_their_spread_for_noise)
{
	SAVE_RUNS(r, 'a', { 2000 }, { 2600 }, { 2300 });
	SAVE_RUNS(r, 'b', { 2900 }, { 2200 }, { 2500 }, { 2600 });
	run(RUNS "--fail-above 2");
	assert_notice("[.] leaf grew by 250.00 ms (CI -");
	assert_notice("but within the noise; more runs on each side narrow the interval");
	assert_lacks(last_result().err, "one run on each side");
	run("perch diff --before a? --after b1 --fail-above 2");
	run_failing(2, "perch diff a1 b1 --fail-above 2");
	assert_notice("with one run on each side, --fail-above cannot see the noise between runs");
	run_failing(2, "perch diff --before a1 --after b1 --fail-above 2");
	assert_notice("give --before FILE... --after FILE...");
}

/*
 * The only row has a risk of 2/300. The spread gives t = 11.747 with 2.04 degrees of freedom, and a
 * margin of 2044.81 ms, which is more than the growth. But the logarithms have a standard error of
 * 0.3 √(2/3) with 4 degrees of freedom, so t is 5.1668, and the ratio is at least 2.8207.
 */
TEST(diff_of_runs_sees_a_manifold_change_on_a_busy_machine)
{
	SAVE_RUNS(r, 'a', { 70 }, { 100 }, { 130 });
	SAVE_RUNS(r, 'b', { 700 }, { 1000 }, { 1300 });
	run_failing(2, RUNS "--fail-above 2");
	assert_notice("[.] leaf grew by 900.00 ms (CI 182.07 to 2944.81 ms)");
	assert_rows("perch diff -s sym --before b? --after a? --fail-above 0",
		    "1000.00 ms 100.00 ms 900.00 ms 182.07 to 2944.81 ms -90.00% [.] leaf\n");
	assert_rows(RUNS "--format json | jq -c '.tables[0].rows[0].changes[0] | "
			 "[(.growth_low, .growth_high, .noise | . / 1e6 | round), .is_noise]'",
		    "[182,2945,718,false]\n");
	assert_contains(
		run(RUNS "--html p.html && " BROWSE "'p.html#view=table' print '#table-0'").out,
		"+182.07 ms to +2.94 s");
}

TEST(diff_of_runs_counts_a_missing_row_as_zero)
{
	SAVE_RUNS(r, 'a', { 500 }, { 500 }, { 500 });
	SAVE_RUNS(r, 'b', { 500, 300, 100 }, { 500, 0, 100 }, { 500, 0, 100 });
	assert_rows(RUNS "| awk '!/#/ { print $1, $3, $11, $13 }' | sort -k 4",
		    "0.00 100.00 new idle\n500.00 500.00 noise leaf\n0.00 100.00 noise walk\n");
}

/* A function that runs only now and then may well do so twice in a row, with as many samples. */
TEST(diff_of_runs_does_not_trust_a_tie)
{
	SAVE_RUNS(r, 'a', { 500 }, { 500 });
	SAVE_RUNS(r, 'b', { 500, 40 }, { 500, 40 });
	run(RUNS "--fail-above 0");
	assert_notice("[.] walk grew by 40.00 ms");
}

TEST(diff_of_runs_takes_a_range_of_time_for_each_side)
{
	SAVE_RUNS(r, 'a', { 100, 100 }, { 100, 100 });
	SAVE_RUNS(r, 'b', { 100, 100 }, { 100, 100 });
	assert_rows(RUNS "--time 0%-40%: -S walk | awk '!/#/ { print $1, $3 }'", "0.00 100.00\n");
}

TEST(diff_of_runs_refuses_what_would_mislead)
{
	save_regression(r);
	assert_refused("perch diff --before a1 a2", "--before and --after go together");
	assert_refused(RUNS "-q a1", "unexpected 'a1'");
	assert_refused("perch diff --before a1 ./a1 --after b?",
		       "--before: ./a1 is given twice, the first time as a1");
	assert_refused("perch diff --before ?? --after b?", "--after: b1 is given twice");
	assert_refused(RUNS "-o 2", "the sides are numbered from 0 to 1");
	run("head -c $(($(wc -c <b1) / 2)) b1 >b4");
	assert_contains(run_failing(1, RUNS "--fail-above 5").err, "b4 is too partial to judge");

	add_event(r, (struct event_spec){ "cycles" });
	start_program(r, &app);
	add_time(r, "leaf", 1);
	write_recording(r, "b4");
	assert_refused(RUNS "--fail-above 5", "b4 lacks the event 'cpu-clock'");
	assert_contains(run(RUNS).out, "2100.00 ms a run (3 runs");
	assert_rows("perch diff --b a1 b1 -s sym -S walk", "10.00% -5.45% [.] walk\n");
}

/* The expected values are those of any printed table. */
TEST(diff_quantiles_match_the_tables)
{
	static const struct {
		double tail, freedom, t;
	} table[] = { { 0.005, 1, 63.657 },  { 0.0005, 1, 636.619 }, { 0.001, 2, 22.327 },
		      { 0.0005, 4, 8.610 },  { 0.005, 10, 3.169 },   { 0.001, 30, 3.385 },
		      { 0.0005, 120, 3.373 } };

	array_each (row, table)
		assert_true(fabs(student_quantile(row->tail, row->freedom) - row->t) < 0.001);
	assert_true(fabs(normal_quantile(0.005) - 2.5758) < 0.0005);
	assert_true(fabs(normal_quantile(1e-9) - 5.9978) < 0.0005);
}

TEST(diff_gate_seldom_fails_an_unchanged_program)
{
	static const unsigned run_counts[][2] = { { 2, 2 }, { 5, 5 }, { 3, 10 }, { 10, 2 } };
	const size_t shapes = ARRAY_SIZE(run_counts);

	for (const struct conditions *conditions = simulated_conditions; conditions->name;
	     conditions++) {
		double sum = 0;

		array_each (runs, run_counts)
			sum += simulate_gate(
				(struct experiment){ conditions, { (*runs)[0], (*runs)[1] } }, 150);
		assert_true(sum / (double)shapes <= 1);
	}
}

TEST(diff_gate_finds_simulated_regressions)
{
	const struct conditions *quiet = &simulated_conditions[0], *busy = &simulated_conditions[1];

	assert_true(simulate_gate((struct experiment){ quiet, { 5, 5 }, .overall_growth = 0.2 },
				  100) >= 95);
	assert_true(simulate_gate((struct experiment){ busy, { 10, 10 }, .growth = 1 }, 100) >= 95);
	assert_true(simulate_gate((struct experiment){ busy, { 3, 3 }, .overall_growth = 9 },
				  100) >= 95);
}

/* Each run has 100 samples, of which some are in a library that is missing. */
static void save_partial_run(struct recording *r, const char *path, const char *library,
			     unsigned unnamed)
{
	const u64 start = 0x7f0000000000;

	add_event(r,
		  (struct event_spec){ "cpu-clock", TYPE_SOFTWARE, .flags = ATTR_EXCLUDE_KERNEL });
	start_program(r, &app);
	add_mmap(r, TEST_PID, start, 0x1000, 0, library, 0);
	add_time(r, "leaf", 100 - unnamed);
	while (unnamed--)
		add_sample(r, (struct sample_spec){ .ip = start, .period = MILLISECOND });
	write_recording(r, path);
	recording_deinit(r);
}

TEST(diff_of_runs_gives_a_notice_once_for_all_that_share_it)
{
	save_partial_run(r, "a1", "/gone/one.so", 10);
	save_partial_run(r, "a2", "/gone/one.so", 30);
	save_partial_run(r, "b1", "/gone/one.so", 20);
	save_partial_run(r, "b2", "/gone/two.so", 40);
	assert_rows(RUNS "--exact-names 2>&1 >/dev/null | grep '^perch' | cut -c 1-60",
		    "perch: a2 (the worst; also a1, b1): 30.0% of the samples hav\n"
		    "perch: a1, b1, a2, b2: only user space was recorded; for tim\n"
		    "perch: b2: 40.0% of the samples have no symbol:\n");
	assert_rows(RUNS "-q --format json | grep -o 'only user space'", "only user space\n");
	run("perch diff a1 a2");
	assert_notice("a1: 10.0% of the samples");
	assert_notice("a2: 30.0% of the samples");
}
