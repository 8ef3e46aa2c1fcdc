/* The threads of each member, in the layouts of the text, the terminal UI and the page. */
#include "support/screen.h"
#include "support/threads.h"

static void record_counters(struct recording *r, u64 second_object)
{
	start_timer(r);
	run_together(r, 30, { FIRST, PRODUCE, HEAP }, { SECOND, CONSUME, second_object });
	run_together(r, 20, { FIRST, PRODUCE, HEAP }, { THIRD, READ_PRODUCED, second_object });
	save(r);
}

#define COMMENTS "perch annotate --stdio --data-type | grep -E '[(]10.[)]|sharing' | tr -d '#'"

TEST(a_layout_names_the_threads_and_the_sharing_of_each_member)
{
	record_counters(r, HEAP);
	assert_rows(COMMENTS, "first (101) writes, third (103) reads\n"
			      "false sharing with consumed; true sharing\n"
			      "second (102) writes\n"
			      "false sharing with produced\n");
	assert_lacks(run("perch annotate --stdio --data-type").rows, "first");
	assert_rows("perch annotate --stdio --data-type --tid 101,103 | grep sharing | tr -d '#'",
		    "true sharing\n");
}

TEST(threads_with_an_object_each_touch_members_without_sharing_them)
{
	record_counters(r, HEAP + 64);
	assert_rows(COMMENTS, "first (101) writes, third (103) reads\nsecond (102) writes\n");
}

TEST(a_recording_without_addresses_has_threads_and_no_verdict)
{
	add_event(r, (struct event_spec){ "cycles:pp", .flags = 2 << ATTR_PRECISE_SHIFT });
	start_threads(r);
	add_sample(r, (struct sample_spec){ .tid = FIRST, .ip = code_of(PRODUCE) });
	add_sample(r, (struct sample_spec){ .tid = SECOND, .ip = code_of(READ_LIMIT) });
	save(r);
	assert_rows(COMMENTS, "first (101) writes\nsecond (102) reads\n");
	assert_contains(run("perch annotate --data-type --keys T").out,
			"Each thread may have an object of its own");
}

TEST(a_layout_tells_neighbours_from_members_of_one_object)
{
	start_timer(r);
	run_together(r, 20, { FIRST, PRODUCE, HEAP }, { SECOND, CONSUME, HEAP + 24 });
	run_together(r, 10, { FIRST, COUNT_SLOT, HEAP + 64 }, { SECOND, COUNT_LONG, HEAP + 72 });
	save(r);
	assert_rows("perch annotate --stdio --data-type | grep sharing | tr -d '#'",
		    "false sharing with a neighbour's consumed\n"
		    "false sharing with a neighbour's produced\n"
		    "false sharing with other data\n"
		    "false sharing with other data\n");
}

TEST(a_layout_tells_inner_members_of_one_name_apart)
{
	start_timer(r);
	run_together(r, 20, { FIRST, COUNT_HEAD, HEAP }, { SECOND, COUNT_TAIL, HEAP });
	save(r);
	assert_rows(COMMENTS, "first (101) writes\nfalse sharing with tail.count\n"
			      "second (102) writes\nfalse sharing with head.count\n");
}

TEST(a_thread_writes_a_member_that_it_loads_to_update)
{
	start_timer(r);
	run_together(r, 20, { FIRST, READ_PRODUCED, HEAP }, { SECOND, LOAD_TO_UPDATE, HEAP });
	save(r);
	assert_rows(COMMENTS, "first (101) reads\nfalse sharing with consumed\n"
			      "second (102) writes\nfalse sharing with produced\n");
}

TEST(the_terminal_ui_shows_the_threads_of_members)
{
	record_counters(r, HEAP);
	assert_contains(run("COLUMNS=160 perch annotate --data-type --keys ''").rows,
			"consumed; false sharing with produced second (102) writes\n");
	assert_contains(run("perch annotate --data-type --keys '<Tab>T'").rows,
			"Reads Writes Thread\n");
	assert_contains(run("perch annotate --data-type --keys '<Home>T'").rows,
			"50 50 first (101)\n30 30 second (102)\n20 0 third (103)\n");
}
