#include "support/compiled.h"
#include "support/test.h"
#include "web/browser.h"

#define DIFF "perch diff old new -s sym "
#define ABSOLUTE DIFF "-c absolute "

enum {
	MILLISECOND = 1000000
};

static const struct event_spec cpu_clock = { "cpu-clock", TYPE_SOFTWARE };
static const struct event_spec cycles_by_frequency = { "cycles", .flags = ATTR_FREQ };

static void add_many(struct recording *r, const struct program *program, const char *stack,
		     unsigned count, struct sample_spec sample)
{
	while (count--)
		add_stack(r, program, stack, sample);
}

static void add_time(struct recording *r, const char *stack, unsigned milliseconds)
{
	add_many(r, &app, stack, milliseconds, (struct sample_spec){ .period = MILLISECOND });
}

static void add_periods(struct recording *r, const char *stack, unsigned count, u64 period)
{
	add_many(r, &app, stack, count, (struct sample_spec){ .period = period });
}

static void start_with(struct recording *r, struct event_spec event)
{
	r->has_stacks = true;
	add_event(r, event);
	start_program(r, &app);
}

static void save_as(struct recording *r, const char *path)
{
	write_recording(r, path);
	recording_deinit(r);
}

/* leaf gets three times faster, walk hardly changes, idle goes and middle comes. */
static void save_speedup(struct recording *r)
{
	start_with(r, cpu_clock);
	add_time(r, "main;outer;leaf", 360);
	add_time(r, "main;walk", 100);
	add_time(r, "main;idle", 40);
	save_as(r, "old");
	start_with(r, cpu_clock);
	add_time(r, "main;outer;leaf", 120);
	add_time(r, "main;walk", 105);
	add_time(r, "main;outer;middle", 25);
	save_as(r, "new");
}

TEST(diff_shows_shares_with_both_totals)
{
	save_speedup(r);
	assert_string_equal(run("perch diff old new").out,
			    "# Event 'cpu-clock'\n#\n"
			    "# Total of old: 500.00 ms in 500 samples\n"
			    "# Total of new: 250.00 ms in 250 samples (-50.00%)\n#\n"
			    "# Baseline  Delta Abs  Shared Object  Symbol    \n"
			    "# ........  .........  .............  ..........\n#\n"
			    "    72.00%    -24.00%  app            [.] leaf\n"
			    "    20.00%    +22.00%  app            [.] walk\n"
			    "              +10.00%  app            [.] middle\n"
			    "     8.00%             app            [.] idle\n");
	assert_notice("-c absolute compares the costs");
	assert_string_equal(run("perch diff old old").err, "");
	assert_rows(
		"cp old perf.data.old; cp new perf.data; perch diff -s dso; perch diff -s dso old",
		"100.00% +0.00% app\n100.00% +0.00% app\n");
	assert_rows("cat new | perch diff old - -s sym -S leaf", "72.00% -24.00% [.] leaf\n");
}

TEST(diff_computes_as_perf_does)
{
	save_speedup(r);
	assert_rows(DIFF "-c delta", "20.00% +22.00% [.] walk\n+10.00% [.] middle\n"
				     "72.00% -24.00% [.] leaf\n8.00% [.] idle\n");
	assert_rows(DIFF "-c ratio", "20.00% 1.050000 [.] walk\n72.00% 0.333333 [.] leaf\n"
				     "N/A [.] middle\n8.00% [.] idle\n");
	assert_rows(DIFF "-c wdiff:1,2 -F -S leaf",
		    "72.00% -120000000 (120000000 * 2) - (360000000 * 1) [.] leaf\n");
	assert_rows(DIFF "-p -F -S walk",
		    "20.00% 100000000 +22.00% (105000000 * 100 / 250000000) - (100000000 * 100 / "
		    "500000000) 105000000 [.] walk\n");
	assert_rows(DIFF "-b", "78.26% -24.00% [.] leaf\n21.74% +22.00% [.] walk\n");
	assert_rows(DIFF "-o 0 -S idle,middle", "8.00% [.] idle\n+10.00% [.] middle\n");
	assert_string_equal(run(DIFF "-q -t , -S leaf").out, "72.00   ,-24.00%  ,[.] leaf\n");
}

TEST(diff_takes_several_recordings)
{
	save_speedup(r);
	assert_rows("perch diff old old new -s sym -o 2 -S leaf,middle,idle",
		    "72.00% +0.00% -24.00% [.] leaf\n+10.00% [.] middle\n8.00% +0.00% [.] idle\n");
	assert_contains(last_result().out, "#  [0] old (Baseline)\n#  [1] old \n#  [2] new \n");
	assert_contains(last_result().out, "# Baseline/0  Delta Abs/1  Delta Abs/2  Symbol");
}

TEST(diff_absolute_shows_time_saved)
{
	save_speedup(r);
	assert_rows(ABSOLUTE, "360.00 ms 120.00 ms 240.00 ms -66.67% [.] leaf\n"
			      "40.00 ms 0.00 ms 40.00 ms gone [.] idle\n"
			      "0.00 ms 25.00 ms -25.00 ms new [.] middle\n"
			      "100.00 ms 105.00 ms -5.00 ms noise [.] walk\n");
	assert_string_equal(last_result().err, "");
	assert_rows(ABSOLUTE "--children --percent-limit 50",
		    "500.00 ms 250.00 ms 250.00 ms -50.00% [.] main\n"
		    "360.00 ms 120.00 ms 240.00 ms -66.67% [.] leaf\n"
		    "360.00 ms 145.00 ms 215.00 ms -59.72% [.] outer\n");
}

TEST(diff_limits_and_filters_rows)
{
	save_speedup(r);
	assert_rows(DIFF "--percent-limit 30",
		    "72.00% -24.00% [.] leaf\n20.00% +22.00% [.] walk\n");
	assert_rows(DIFF "-S leaf,idle --percentage relative",
		    "90.00% +10.00% [.] leaf\n10.00% [.] idle\n");
	assert_contains(run(DIFF "-S walk").out,
			"# Selected part of new: 105.00 ms in 105 samples (+5.00%, noise)\n");
	assert_rows(DIFF "-C other", "");
	assert_notice("the filters leave no row of 'cpu-clock' to compare");
	assert_rows("perch diff old old -s sym --time 0%-50%: -S leaf",
		    "100.00% -28.00% [.] leaf\n");
}

/* Three standard deviations of 100 + N samples are 47.05 and 47.24 for N = 146 and 148. */
TEST(diff_noise_is_three_deviations)
{
	start_with(r, cpu_clock);
	add_time(r, "leaf", 100);
	add_time(r, "walk", 100);
	save_as(r, "old");
	start_with(r, cpu_clock);
	add_time(r, "leaf", 146);
	add_time(r, "walk", 148);
	add_time(r, "idle", 9);
	add_time(r, "main", 10);
	save_as(r, "new");
	assert_rows(ABSOLUTE "| awk '!/#/ { print $7, $9 }'",
		    "+48.00% walk\nnoise leaf\nnew main\nnoise idle\n");
}

TEST(diff_noise_allows_for_different_rates)
{
	start_with(r, cpu_clock);
	add_periods(r, "leaf", 100, 10 * (u64)MILLISECOND);
	add_periods(r, "idle", 1, 10 * (u64)MILLISECOND);
	save_as(r, "old");
	start_with(r, cpu_clock);
	add_time(r, "leaf", 1400);
	add_time(r, "walk", 20); /* the old recording would often miss this much */
	save_as(r, "new");
	assert_rows(ABSOLUTE "| awk '!/#/ { print $7, $9 }'",
		    "+40.00% leaf\nnoise walk\nnoise idle\n");
}

/* Both functions gain 20,000 cycles, but leaf does so in a single sample. */
TEST(diff_noise_weighs_each_period)
{
	start_with(r, cycles_by_frequency);
	add_periods(r, "outer;leaf", 200, 100);
	add_periods(r, "middle;walk", 200, 100);
	save_as(r, "old");
	start_with(r, cycles_by_frequency);
	add_periods(r, "outer;leaf", 200, 100);
	add_periods(r, "outer;leaf", 1, 20000);
	add_periods(r, "middle;walk", 400, 100);
	save_as(r, "new");
	assert_rows(ABSOLUTE "--children | sort -k 6",
		    "20000 40000 -20000 noise [.] leaf\n20000 40000 -20000 +100.00% [.] middle\n"
		    "20000 40000 -20000 noise [.] outer\n20000 40000 -20000 +100.00% [.] walk\n");
}

/* Each of 500 threads costs the same on average in both recordings. */
TEST(diff_seldom_takes_chance_for_change)
{
	u64 state = 1;

	for (int file = 0; file < 2; file++) {
		start_with(r, cycles_by_frequency);
		for (int i = 0; i < 20000; i++)
			add_stack(
				r, &app, "leaf",
				(struct sample_spec){ .tid = 1000 + (s32)random_below(&state, 500),
						      .period = 10 << random_below(&state, 12) });
		save_as(r, file ? "new" : "old");
	}
	assert_in_range(strtol(run("perch diff old new -s pid -c absolute -q | grep -c noise").out,
			       NULL, 10),
			495, 500);
	assert_rows("for n in 1 4; do perch diff old new -s pid --format json --jobs $n >$n; done; "
		    "cmp 1 4",
		    "");
}

TEST(diff_fails_on_a_regression)
{
	save_speedup(r);
	/* middle costs 5% of the old total. */
	run(DIFF "--fail-above 5");
	run_failing(2, DIFF "--fail-above 4.9 --percent-limit 50 -b");
	assert_notice("new: regression in 'cpu-clock': [.] middle grew by 25.00 ms");
	run(DIFF "--fail-above 0 -S walk");
	run_failing(2, "perch diff new old --fail-above 97");
	assert_notice("the sum of all rows grew by 250.00 ms");
	start_with(r, cpu_clock);
	save_as(r, "empty");
	assert_refused("perch diff old empty --fail-above 5",
		       "no event has samples in both old and empty");
}

/* One build of a program, in which the Nth function has N samples. */
static void save_build(struct recording *r, const char *file, const char *binary, u8 build,
		       const char *const *functions)
{
	struct symbol_spec symbols[8] = { 0 };

	for (u64 i = 0; functions[i]; i++)
		symbols[i] = (struct symbol_spec){ functions[i], i * FUNCTION_SIZE, FUNCTION_SIZE,
						   STB_LOCAL, STT_FUNC };
	write_elf(binary, (struct elf_spec){ build, .symbols = symbols });

	AUTO_FREE char *path = realpath(binary, NULL);
	add_event(r, (struct event_spec){ "cycles" });
	add_comm(r, TEST_PID, TEST_PID, path_base(binary));
	add_mmap(r, TEST_PID, LOAD_ADDRESS, CODE_SIZE, FILE_OFFSET, path, build);
	for (u64 i = 0; functions[i]; i++) {
		for (u64 n = 0; n <= i; n++)
			add_sample(r,
				   (struct sample_spec){ .ip = LOAD_ADDRESS + i * FUNCTION_SIZE });
	}
	save_as(r, file);
}

#define FUNCTIONS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define COSTS "perch diff old new -c absolute -o 0 "

TEST(diff_matches_a_renamed_program)
{
	save_build(r, "old", "shop-1", 1, FUNCTIONS("parse", "sum"));
	save_build(r, "new", "shop-2", 2, FUNCTIONS("sum", "index", "parse"));
	assert_rows(COSTS "-s comm,dso,sym", "2 1 1 noise shop-1 shop-1 [.] sum\n"
					     "1 3 -2 noise shop-1 shop-1 [.] parse\n"
					     "0 2 -2 noise shop-1 shop-1 [.] index\n");
	assert_notice("new: shop-2 is taken for shop-1 of old");
	assert_rows(COSTS "-s dso -d shop-2 -C shop-1", "3 6 -3 noise shop-1\n");
	assert_rows(COSTS "-s dso --focus '^shop-1$'", "3 6 -3 noise shop-1\n");
	assert_lacks(last_result().err, "matches no");
	assert_rows(COSTS "-s dso --focus '^shop-2$'", "3 6 -3 noise shop-1\n");
	run_failing(1, COSTS "--exact-names --focus '^shop-1$' --fail-above 5");
	assert_notice("the stack transforms leave a recording nothing to judge");
	assert_rows(COSTS "-s dso --exact-names", "3 0 3 noise shop-1\n0 6 -6 noise shop-2\n");

	save_build(r, "new", "mail", 3, FUNCTIONS("parse", "send", "receive"));
	assert_rows(COSTS "-s dso", "3 0 3 noise shop-1\n0 6 -6 noise mail\n");
	save_build(r, "new", "copy", 1, FUNCTIONS("send"));
	assert_rows(COSTS "-s dso", "3 1 2 noise shop-1\n");
}

TEST(diff_of_runs_matches_names_in_every_run)
{
	save_build(r, "old", "shop-1", 1, FUNCTIONS("parse", "sum.isra.0", "index"));
	save_build(r, "new", "shop-2", 2, FUNCTIONS("index", "parse", "sum"));
	run("cp old old2; cp new new2; cp new new3");
	assert_rows("perch diff --before old old2 --after new new2 new3 -d shop-2 -S sum,parse | "
		    "awk '!/#/ { print $1, $2, $NF }' | sort",
		    "1.0 2.0 parse\n2.0 3.0 sum.isra.0\n");
	assert_rows("perch diff --before old old2 --after new new2 new3 --focus '^shop-1$' 2>&1 | "
		    "grep -e 'taken for' -e matches",
		    "perch: new and 2 more: shop-2 is taken for shop-1 of old; --exact-names keeps "
		    "them apart\n");
}

TEST(diff_matches_functions_by_name)
{
	run("mkdir a b");
	save_build(r, "old", "a/shop", 1, FUNCTIONS("twin", "twin", "x", "sum.isra.0"));
	save_build(r, "new", "b/shop", 2, FUNCTIONS("sum.isra.3", "twin", "x.isra.0", "x.isra.1"));
	assert_rows(COSTS "-s sym", "4 1 3 noise [.] sum.isra.0\n3 2 1 noise [.] twin\n"
				    "3 0 3 noise [.] x\n0 4 -4 noise [.] x.isra.1\n"
				    "0 3 -3 noise [.] x.isra.0\n");
	assert_rows(COSTS "-v -s dso | grep -c a/shop", "1\n");
	assert_rows("rm b/shop; " COSTS "-s sym | tail -1", "0 10 -10 new [.] [unknown]\n");
	assert_notice("perch: new: 100.0% of the samples have no symbol");
	assert_lacks(last_result().err, "old:");
}

static void save_compiled(struct recording *r, const char *name, const char *members,
			  unsigned samples)
{
	AUTO_FREE char *binary = string_format("shop-%s", name);
	AUTO_FREE char *source = string_format(
		"struct order { %s };\nlong sum(struct order *o) { return o->amount; }\n", members);

	write_text("shop.c", source);
	run("gcc -O1 -g -fcf-protection=none -nostdlib -static -e sum -o %s shop.c", binary);
	add_event(r, (struct event_spec){ "cycles:pp", .flags = 2 << ATTR_PRECISE_SHIFT });
	start_binary(r, binary);

	u64 load = symbol_extent(binary, "sum").start;
	while (samples--)
		add_sample(r, (struct sample_spec){ .ip = load });
	save_as(r, name);
}

TEST(diff_matches_lines_and_moved_members)
{
	save_compiled(r, "old", "char name[64]; long amount;", 40);
	save_compiled(r, "new", "long amount; char name[64];", 10);
	assert_rows(COSTS "-s srcline", "40 10 30 -75.00% shop.c:2\n");
	assert_rows(COSTS "-s typeoff", "40 10 30 -75.00% struct order +64 (amount)\n");
	assert_rows(
		COSTS "-s typeoff --exact-names",
		"40 0 40 gone struct order +64 (amount)\n0 10 -10 new struct order +0 (amount)\n");
}

static void save_hybrid(struct recording *r, const char *file, u64 on_atom, u64 on_core)
{
	set_core_pmus(r, (const char *const[]){ "cpu_atom", "cpu_core", NULL });
	add_event(r, (struct event_spec){ "cpu_atom/cycles/" });
	start_with(r, (struct event_spec){ "cpu_core/cycles/" });
	add_stack(r, &app, "leaf", (struct sample_spec){ 0, .period = on_atom });
	add_stack(r, &app, "leaf", (struct sample_spec){ 1, .period = on_core });
	save_as(r, file);
}

TEST(diff_merges_hybrid_events)
{
	save_hybrid(r, "old", 10, 90);
	save_hybrid(r, "new", 40, 10);
	assert_rows(DIFF "-c ratio", "100.00% 4.000000 [.] leaf\n100.00% 0.111111 [.] leaf\n");
	assert_notice("--hybrid-merge shows them as one");
	assert_rows(DIFF "-c ratio --hybrid-merge", "100.00% 0.500000 [.] leaf\n");

	start_with(r, (struct event_spec){ "cycles" });
	add_periods(r, "leaf", 1, 300);
	save_as(r, "new");
	assert_rows(DIFF "-c ratio --hybrid-merge", "100.00% 3.000000 [.] leaf\n");
}

TEST(diff_pairs_events_by_what_they_count)
{
	add_event(r, (struct event_spec){ "instructions", .config = 1 });
	start_with(r, (struct event_spec){ "cycles:u" });
	add_stack(r, &app, "walk", (struct sample_spec){ 0, .period = 7 });
	add_stack(r, &app, "leaf", (struct sample_spec){ 1, .period = 10 });
	save_as(r, "old");
	start_with(r, (struct event_spec){ "cycles" });
	add_periods(r, "leaf", 1, 30);
	save_as(r, "new");
	assert_rows(ABSOLUTE, "7 [.] walk\n10 30 -20 noise [.] leaf\n");
	assert_contains(last_result().out, "# Total of new: not recorded\n");
	assert_notice("new lacks the event 'instructions' of old");
	assert_notice("'cycles' of new is compared with 'cycles:u' of old");
	assert_rows("perch diff new old -s sym -c ratio", "100.00% 0.333333 [.] leaf\n");
	assert_notice("new lacks the event 'instructions' of old");
}

TEST(diff_reads_its_configuration)
{
	save_speedup(r);
	write_text(".perfconfig",
		   "[diff]\ncompute = ratio\norder = 0\n[report]\nchildren = true\n");
	assert_rows(DIFF "-S leaf,walk", "72.00% 0.333333 [.] leaf\n20.00% 1.050000 [.] walk\n");
	assert_rows(DIFF "-S leaf,walk -c delta -o 1",
		    "20.00% +22.00% [.] walk\n72.00% -24.00% [.] leaf\n");
}

TEST(diff_refuses_what_it_cannot_do)
{
	save_speedup(r);
	assert_refused("perch diff old absent", "error: absent: No such file");
	assert_refused("perch diff - -", "only one recording can come from standard input");
	assert_refused(DIFF "-c wdiff", "wdiff needs two whole weights");
	assert_refused(DIFF "-c sum", "'sum' is none of");
	assert_refused(DIFF "-c cycles", "'cycles' is not supported");
	assert_refused(DIFF "--stream", "--stream is not supported");
	assert_refused(DIFF "-o 2", "numbered from 0 to 1");
	assert_refused(DIFF "--time 1,:2,:3,", "ranges for 3 recordings, not for 2");
	assert_refused(DIFF "--time :soon", "new: --time: 'soon' is not a time range");
	assert_refused(DIFF "-s sym,period", "'period' is a number");
	assert_refused(DIFF "-s type --children", "a data type has no callers");
	save_one_sample(r);
	assert_refused("perch diff old perf.data --children",
		       "perf.data: --children needs call stacks");
}

static void save_work(struct recording *r, const char *path, const char *callee,
		      unsigned milliseconds, struct event_spec event)
{
	const struct program build = { callee,
				       (const char *const[]){ "main", "request", callee, NULL } };
	AUTO_FREE char *stack = string_format("main;request;%s", callee);

	r->has_stacks = true;
	add_event(r, event);
	start_program(r, &build);
	add_many(r, &build, stack, milliseconds, (struct sample_spec){ .period = MILLISECOND });
	save_as(r, path);
}

static void save_with_losses(struct recording *r, const char *path, u64 lost)
{
	struct bytes body = new_bytes(r);

	add_event(r, cpu_clock);
	start_app(r);
	for (int i = 0; i < 99; i++)
		add_app_sample(r, "leaf", MILLISECOND);
	put(&body, lost, 8);
	add_kernel_record(r, RECORD_LOST_SAMPLES, 0, TEST_PID, &body);
	save_as(r, path);
}

TEST(diff_gate_does_not_judge_partial_recordings)
{
	save_with_losses(r, "old", 0);
	save_with_losses(r, "slight", 1);
	save_with_losses(r, "lossy", 2);
	run("head -c $(($(wc -c <old) / 2)) old >cut");
	run("perch diff old slight --fail-above 5");
	run("perch diff old lossy && perch diff old cut");
	assert_contains(run_failing(1, "perch diff -q old lossy --fail-above 5").err,
			"lossy is too partial to judge, as too many of its samples were lost");
	assert_contains(last_result().out, "leaf");
	assert_contains(run_failing(1, "perch diff old cut --fail-above 5").err,
			"cut is too partial to judge, as it is damaged or cut short");
	assert_contains(run_failing(1, "perch diff cut old --fail-above 5 --html page").err,
			"cut is too partial to judge");
}

TEST(diff_gate_never_passes_for_want_of_something_to_judge)
{
	save_work(r, "old", "sum.isra.0", 100, cpu_clock);
	save_work(r, "new", "sum", 300,
		  (struct event_spec){ "task-clock", TYPE_SOFTWARE, SOFTWARE_TASK_CLOCK });
	save_work(r, "other", "sum", 300, cycles_by_frequency);
	run_failing(2, DIFF "-q --fail-above 150 -S sum");
	assert_notice("grew by 200.00 ms");
	run(DIFF "--fail-above 250 -S sum");
	run_failing(2, DIFF "--fail-above 150 --children -S request");
	assert_notice("[.] request grew");
	assert_refused(DIFF "--fail-above 5 -S summ", "nothing to judge");
	assert_refused("perch diff old other --fail-above 5", "other lacks the event 'cpu-clock'");
	assert_refused("perch diff old other --html page", "no event in common");
	assert_rows("perch diff old new --html p.html && " BROWSE
		    "'p.html#q=/^sum$/' print '#found'",
		    "Matching frames: 100.00 ms → 300.00 ms (+200.00%)\n");
	assert_lacks(run("cat p.html").out, "\"name\":\"sum.isra");
	assert_rows("perch report -i old -i new -F period,dso -g none",
		    "300000000 sum\n100000000 sum.isra.0\n");
	assert_notice("new: its 'task-clock' is added to 'cpu-clock'");
}
