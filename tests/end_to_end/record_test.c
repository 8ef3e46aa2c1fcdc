/* These record real programs, and are skipped where the kernel forbids that. */
#include "support/test.h"

static void need_recording(void)
{
	if (strstr(run("perch record -e cpu-clock -o probe.data true").err,
		   "the kernel forbids recording")) {
		print_message("skipped: %s", last_result().err);
		skip();
	}
}

TEST(record_finds_the_busy_function_and_its_callers)
{
	need_recording();
	assert_int_equal(run("perch record -g -F 1000 -- sh -c 'spin 300; true'").status, 0);
	assert_notice("samples to perf.data");
	assert_rows("perch report -q --no-children -g none -F overhead,comm,sym --percent-limit 50 "
		    "| cut -d% -f2",
		    "spin [.] burn\n");
	assert_contains(run("perch report --no-children -s comm -g folded,30,caller").rows,
			";main;relay;burn\n");
	assert_contains(run("perch report --header-only").out,
			"{ sample_period, sample_freq } = 1000");
	assert_int_equal(run("perch report --time 10%%-90%% -s comm").status, 0);
}

TEST(record_takes_several_events_and_keeps_the_earlier_file)
{
	need_recording();
	write_text("out.data", "earlier");
	assert_int_equal(
		run("perch record -q -o out.data -e cpu-clock:u,page-faults:u spin 50").status, 0);
	assert_string_equal(last_result().err, "");
	assert_rows("perch script -i out.data -F event | sort -u; cat out.data.old",
		    "cpu-clock:u:\npage-faults:u:\nearlier\n");
	assert_notice("only user space was recorded");
}

TEST(record_passes_on_the_fate_of_the_command)
{
	need_recording();
	assert_int_equal(run("perch record sh -c 'exit 3'").status, 3);
	assert_refused("perch record ./missing", "cannot run ./missing: No such file");
	assert_refused("perch record -o nowhere/perf.data touch ran",
		       "cannot create nowhere/perf.data");
	assert_int_equal(run("test -e ran").status, 1);
}

TEST(record_leaves_a_whole_file_when_it_is_told_to_stop)
{
	need_recording();
	run("perch record sh -c 'spin 50; kill $PPID; exec sleep 60'");
	assert_contains(run("perch report -s comm").rows, "spin");
	assert_lacks(last_result().err, "incomplete");
}

TEST(record_refuses_bad_command_lines)
{
	assert_refused("perch record", "name a command");
	assert_refused("perch record -e cylces true", "did you mean 'cycles'?");
	assert_refused("perch record -e cycles:x true", "the modifiers are");
	assert_refused("perch record -F 0 true", "'0' is neither");
}
