/* The graphical browser, used with keys and clicks in headless Chromium. */
#include "browser.h"

#define MARKUP "</script><img onerror=alert(1) src=x><!--"

TEST(web_table_leads_to_calls_and_frames)
{
	save_app(r);
	assert_rows("perch report -s sym --percent-limit 2 --html p.html && " BROWSE
		    "p.html print .row print '#limits'",
		    "100.00% 0.00% [.] main\n70.00% 70.00% [.] leaf\n50.00% 0.00% [.] outer\n"
		    "49.00% 29.00% [.] walk\n--percent-limit hides the rows under 2%.\n");
	assert_rows(BROWSE "p.html click '.head > :nth-child(2)' " CHOSEN
			   "keys / type WAL print .row "
			   "keys 'Enter Enter' print .row keys 3 " STATUS "keys ArrowLeft " STATUS
			   "keys 'Backspace Backspace' print .row",
		    "70.00% 70.00% [.] leaf\n49.00% 29.00% [.] walk\n"
		    "100.00% 49.00% 490 ns app main\n40.82% 20.00% 200 ns app walk\n"
		    "40.82% 20.00% 200 ns app leaf\n40.82% 20.00% 200 ns app walk\n"
		    "49.00% (490 ns) · self 29.00% · walk\n50.00% (500 ns) · self 0.00% · outer\n"
		    "49.00% 29.00% [.] walk\n");
}

TEST(web_flame_zooms_and_searches)
{
	save_app(r);
	/* Frames are 19 pixels high. Once walk fills the width, its callee starts at the left. */
	assert_rows("perch report --html p.html && " BROWSE "'p.html#view=flame' "
		    "click canvas@0.9,65 click canvas@0.1,85 " STATUS
		    "keys 'Escape /' type '/walk|idle/' print '#found'",
		    "20.00% (200 ns) · self 0.00% · walk\nMatching frames: 50.00%\n");
}

TEST(web_hierarchy_sorts_and_folds_within_levels)
{
	save_app(r);
	assert_rows("perch report -H --no-children -s comm,sym --html p.html && " BROWSE
		    "'p.html#sort=0&reverse=1' print .row keys ArrowLeft print .row",
		    "100.00% app\n1.00% [.] idle\n29.00% [.] walk\n70.00% [.] leaf\n100.00% app\n");
}

TEST(web_names_stay_text)
{
	const struct program odd = { "odd", (const char *[]){ MARKUP, "caf\xe9 \xc3\xa9", NULL } };

	r->has_stacks = true;
	add_event(r, (struct event_spec){ MARKUP });
	start_program(r, &odd);
	add_comm(r, TEST_PID, TEST_PID, "<b>\xff");
	add_stack(r, &odd, MARKUP ";caf\xe9 \xc3\xa9", (struct sample_spec){ 0 });
	add_stack(r, &odd, MARKUP, (struct sample_spec){ .period = 3 });
	save(r);
	assert_rows("perch report --html p.html && " BROWSE "p.html print 'header a, .row' "
		    "keys 2 print 'h2:first-child:not(.pane *)' keys 3 " STATUS "keys '4 5 6 7' "
		    "eval 'document.images.length'",
		    MARKUP "\n100.00% 75.00% <b>\\xff odd [.] " MARKUP "\n"
			   "25.00% 25.00% <b>\\xff odd [.] caf\\xe9 é\n" MARKUP "\n"
			   "100.00% (4) · self 75.00% · " MARKUP "\n0\n");
	run_failing(1, BROWSE "p.html eval 'fetch(\"data:,\").catch(() => 0)'");
	assert_contains(last_result().err, "Content Security Policy");
}

TEST(web_events_have_tabs_and_cores_have_shares)
{
	set_core_pmus(r, (const char *[]){ "cpu_atom", "cpu_core", NULL });
	add_event(r, (struct event_spec){ "cpu_atom/cycles/" });
	add_event(r, (struct event_spec){ "cpu_core/cycles/" });
	start_program(r, &app);
	add_stack(r, &app, "leaf", (struct sample_spec){ 0, .period = 10 });
	add_stack(r, &app, "leaf", (struct sample_spec){ 1, .period = 30 });
	add_stack(r, &app, "walk", (struct sample_spec){ 1, .period = 10 });
	save(r);
	assert_rows("perch report -s sym --html p.html && " BROWSE
		    "p.html keys ] print .row keys '?' print '.notice:first-of-type'",
		    "75.00% [.] leaf\n25.00% [.] walk\nthis recording has a table for each type of "
		    "core; --hybrid-merge shows them as one\n");
	assert_rows("perch report -s sym --hybrid-merge --html p.html && " BROWSE "p.html " CHOSEN
		    "keys 3 " STATUS,
		    "80.00% 100.00% 75.00% [.] leaf\n"
		    "80.00% (40) · self 80.00% · 25.00% on cpu_atom · 75.00% on cpu_core · leaf\n");
}

TEST(web_code_and_members_lead_to_each_other)
{
	write_text("get.c", "struct node { char pad[64]; long key; };\n"
			    "long get(struct node *n) { return n->key; }\n");
	run(COMPILE "-e get -o get get.c");
	start_precisely(r, "get");
	add_sample(r, (struct sample_spec){ .ip = symbol_extent("get", "get").start });
	save(r);
	assert_rows("perch report --html p.html && " BROWSE
		    "p.html keys 4 print '#source .related' "
		    "keys Enter " CHOSEN "print '.cache-line:has(.chosen)' keys Enter " CHOSEN
		    "keys Enter " CHOSEN,
		    "100.00% 2 long get(struct node *n) { return n->key; }\n"
		    "100.00% 100% 0% 64 8 long int key\nline 1 key\n100.00% read get.c:2 get+0x0\n"
		    "100.00% 0 mov 0x40(%rdi),%rax struct node +64 (key)\n");
}

TEST(web_instructions_have_branch_counters)
{
	struct bytes *capabilities = feature(r, FEATURE_CPU_PMU_CAPS);

	assemble_loop();
	add_event(r, (struct event_spec){ "misses", .fields = SAMPLE_BRANCH_STACK,
					  .branch_type = BRANCH_ANY | BRANCH_COUNTERS });
	put(capabilities, 1, 4);
	put_string(capabilities, "branch_counter_width");
	put_string(capabilities, "2");
	start_binary(r, "loop");
	add_branch_sample(r, (struct sample_spec){ 0 },
			  BRANCHES({ LOOP_JNE, LOOP_ADD, 6, 3 }, { LOOP_JNE, LOOP_ADD, 6, 2 }),
			  true);
	save(r);
	run("perch report --html p.html && " BROWSE "'p.html#view=code&at=7' " CHOSEN);
	assert_contains(last_result().rows, "6 100% 2.50+ 7 ↑ jne 2\n");
}

TEST(web_draws_only_the_rows_in_sight)
{
	start_app(r);
	for (u64 i = 0; i < 120000; i++)
		add_sample(r, (struct sample_spec){ .ip = 0x10000 + i, .period = 200000 - i });
	save(r);
	assert_rows("perch report -F period,sym --html p.html && " BROWSE "p.html keys End " CHOSEN
		    "eval 'document.querySelectorAll(\".row\").length < 100'",
		    "80,001 [.] 0x000000000002d4bf\ntrue\n");
}

TEST(web_diff_matches_a_renamed_program)
{
	const struct program renamed = { "app2", app.functions };

	save_app(r);
	run("mv perf.data old.data");
	recording_deinit(r);
	r->has_stacks = true;
	add_event(r, (struct event_spec){ "cpu-clock", TYPE_SOFTWARE });
	start_program(r, &renamed);
	add_stack(r, &renamed, "main;outer;leaf", (struct sample_spec){ .period = 100 });
	add_stack(r, &renamed, "main;walk", (struct sample_spec){ .period = 290 });
	save(r);
	assert_rows(
		"perch diff --html p.html old.data perf.data && " BROWSE "p.html print '#total' "
		"keys 'j j ArrowLeft' " STATUS "keys '1 Home' " CHOSEN,
		"1.00 µs → 390 ns (−61.00%, noise)\n"
		"500 ns → 100 ns (−80.00%, noise) · self 0 → 0 (same) · outer\n"
		"700 ns 100 ns noise −600 ns −85.71% 700 ns 100 ns noise −600 ns −85.71% leaf\n");
	assert_refused("perch diff --html old.data perf.data old.data", "old.data is a recording");
}

/* The periods vary: walk has few samples, but each weighs 64 times one of leaf. */
static void save_counts(struct recording *r, int leaves, int walks)
{
	recording_deinit(r);
	r->has_stacks = true;
	add_event(r, (struct event_spec){ "cycles", .flags = ATTR_FREQ });
	start_program(r, &app);
	for (int i = 0; i < leaves + walks; i++)
		add_app_sample(r, i < leaves ? "main;leaf" : "main;walk", i < leaves ? 1 : 64);
	save(r);
}

TEST(web_diff_marks_the_noise_that_the_text_marks)
{
	save_counts(r, 100, 1);
	run("mv perf.data old.data");
	save_counts(r, 200, 4);
	assert_rows("perch diff -c absolute -s sym old.data perf.data ",
		    "64 256 -192 noise [.] walk\n100 200 -100 +100.00% [.] leaf\n");
	assert_rows("perch diff --html p.html old.data perf.data && " BROWSE
		    "'p.html#view=table' print .row",
		    "64 256 noise +192 +300.00% 64 256 noise +192 +300.00% walk\n"
		    "100 200 +100 +100.00% 100 200 +100 +100.00% leaf\n"
		    "0 0 0 164 456 noise +292 +178.05% main\n");
}

static void save_sum(struct recording *r, const char *function, int samples)
{
	const struct program build = { "app", (const char *[]){ "sum", "sum.isra.0", NULL } };

	recording_deinit(r);
	add_event(r, (struct event_spec){ "cycles" });
	start_program(r, &build);
	for (int i = 0; i < samples; i++)
		add_stack(r, &build, function, (struct sample_spec){ 0 });
	save(r);
}

TEST(web_diff_takes_a_clone_for_its_function)
{
	save_sum(r, "sum.isra.0", 100);
	run("mv perf.data old.data");
	save_sum(r, "sum", 300);
	assert_rows("perch diff old.data perf.data --html p.html && " BROWSE
		    "'p.html#view=table' print .row",
		    "100 300 +200 +200.00% 100 300 +200 +200.00% sum\n");
	assert_rows(
		"perch diff --exact-names old.data perf.data --html p.html && " BROWSE
		"'p.html#view=table' print .row",
		"0 300 +300 new 0 300 +300 new sum\n100 0 −100 gone 100 0 −100 gone sum.isra.0\n");
}

TEST(web_code_starts_from_the_hottest_unless_a_function_was_chosen)
{
	save_app(r);
	assert_rows("perch report -s sym --html p.html && " BROWSE "p.html " CHOSEN
		    "keys 4 print '#list [aria-selected=true]'",
		    "100.00% 0.00% [.] main\n70.00% leaf\n");
	assert_rows(BROWSE "p.html keys 'j j 4' print '#list [aria-selected=true]'",
		    "0.00% outer\n");
	assert_rows(BROWSE "'p.html#view=code&fn=gone' print .empty",
		    "gone is not among the functions that this page lists.\n");
}

TEST(web_page_without_samples_has_its_notes)
{
	start_app(r);
	save(r);
	assert_rows("perch report --html p.html && " BROWSE
		    "p.html keys '] 1' print 'nav a kbd, #total'",
		    "no samples\n1\n");
}

TEST(web_gtk_opens_a_private_file)
{
	save_app(r);
	write_text("xdg-open", "#!/bin/sh\nstat -c %a \"$1\" && cmp \"$1\" p.html\n");
	run("chmod +x xdg-open && mkdir 'a $b' && perch report --jobs 1 --html p.html");
	assert_rows("TMPDIR='a $b' BROWSER= PATH=$PWD:$PATH perch report --gtk", "600\n");
	assert_notice("the page is a $b/perch-");
	assert_rows("TMPDIR='a $b' BROWSER='false:./xdg-open %s' perch report --gtk", "600\n");
	assert_refused("TMPDIR=. BROWSER=false perch report --gtk", "'false' could not open");
	assert_refused("perch report --html no/p.html", "cannot create no/p.html");
	assert_refused("perch report --html p.html --stats", "--stats");
	assert_rows("perch report --html - | cmp - p.html", "");
}

static u64 return_address_in(const char *caller)
{
	run("objdump -d --no-show-raw-insn --disassemble=%s wipe | grep -A1 'call ' | tail -1",
	    caller);
	return strtoull(last_result().out, NULL, 16);
}

/* Saves a sample in the library's memset() under each of the two callers. */
static void save_memsets(struct recording *r, const char *first, const char *second)
{
	const char *const callers[] = { first, second };

	r->has_stacks = true;
	start_precisely(r, "library");
	start_binary(r, "wipe");

	u64 start = r->time; /* a sample has the same time in either order */
	array_each (caller, callers) {
		const u64 chain[] = { CHAIN_USER, symbol_extent("library", "memset").start,
				      return_address_in(*caller) };

		add_sample(r, (struct sample_spec){ .ip = chain[1],
						    .time = start + chain[2],
						    .chain = chain,
						    .chain_length = 3 });
	}
	save(r);
}

TEST(web_samples_in_memset_lead_to_its_callers_in_any_order)
{
	struct recording reversed = { 0 };

	write_text("memset.s", ".globl memset; .type memset, @function\n"
			       "memset: mov %sil, (%rdi); ret; .size memset, . - memset\n");
	write_text("wipe.c", "#include <string.h>\nstruct user { long id; char name[40]; };\n"
			     "long blank(struct user *u) { memset(u->name, 0, 9); return 1; }\n"
			     "long fill(struct user *u) { memset(u->name, 1, 9); return 1; }\n");
	run(COMPILE "-fno-builtin -e fill -o wipe wipe.c memset.s && " COMPILE
		    "-e memset -Wl,-Ttext-segment=0x800000 -o library memset.s");
	save_memsets(r, "blank", "fill");
	assert_rows("perch report --html p.html && " BROWSE
		    "'p.html#view=types' print '#touchers .row' | cut -d+ -f1",
		    "50.00% write wipe.c:3 blank\n50.00% write wipe.c:4 fill\n");
	save_memsets(&reversed, "fill", "blank");
	recording_deinit(&reversed);
	run("perch report --html q.html && sed -i 's/.*\"eventSets\"://' p.html q.html && cmp "
	    "p.html q.html");
}
