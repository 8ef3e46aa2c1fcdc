/* Options, help, configuration and the terminal. */
#include "support/test.h"

TEST(command_line_mistakes_get_suggestions)
{
	save_one_sample(r);
	assert_refused("perch reprot", "unknown command 'reprot'; did you mean 'report'?");
	assert_refused("perch report --hybird-merge", "did you mean '--hybrid-merge'?");
	assert_refused("perch report --no-childern", "did you mean '--no-children'?");
	assert_refused("perch report -s comm,symbl",
		       "unknown sort key 'symbl'; did you mean 'symbol'?");
	assert_refused("perch report --sort", "--sort: it needs a value");
	assert_refused("perch report --sho", "--sho could be");
	assert_refused("perch report --jobs 0", "'0' is not a number from 1");
}

TEST(command_line_refuses_by_name_what_only_perf_has)
{
	save_one_sample(r);
	assert_refused("perch report --pretty raw", "--pretty is not supported");
	assert_refused("perch report --samples 1", "--samples is not supported");
	assert_refused("perch report -s simd", "'simd' is not supported");
	assert_refused("perch script -s x.py", "--script is not supported");
	assert_refused("perch top -f 5", "--count-filter is not supported");
	assert_lacks(run("perch top --help").out, "-f, --force");
	assert_refused("perch kmem", "'kmem' is not supported");
}

TEST(command_line_takes_bundles_and_abbreviations)
{
	save_one_sample(r);
	assert_rows("perch report -qnsSYM --show-total --no-inl --input=perf.data",
		    "100.00% 1 1 [.] leaf\n");
	assert_rows("perch report -s sym --showcpuutilization", "100.00% 0.00% 100.00% [.] leaf\n");
}

TEST(command_line_help_lists_options_and_keys)
{
	assert_contains(run("perch --help").out, "  script        print every sample");
	assert_contains(run("perch report -h").out, "--hybrid-merge[=total]");
	assert_contains(last_result().out, "[report.percent-limit]");
	assert_contains(last_result().out, " srcfile");
	assert_contains(run("perch help record").out, "-F, --freq HZ");
	assert_rows(
		"for c in $(perch --help | grep -o '^  [a-z][a-z0-9-]*'); do perch $c --help; done "
		"| awk 'length > 80'",
		"");
}

TEST(command_line_config_is_found_as_perf_finds_it)
{
	save_one_sample(r);
	write_text(".perfconfig",
		   "[report]\nsort_order = sym\nchildern = no\n[annotate]\nhide_src_code = true\n");
	write_text("other", "[report]\nsort_order = dso\n");
	assert_rows("perch report", "100.00% [.] leaf\n");
	assert_notice(".perfconfig:3: report.childern was ignored; did you mean report.children?");
	assert_lacks(last_result().err, "hide_src_code");
	write_text("bad", "[report]\nchildren = maybe\n");
	assert_rows("PERF_CONFIG=bad perch report", "100.00% app app [.] leaf\n");
	assert_notice("bad:2: report.children: 'maybe' is neither true nor false; it was ignored");
	assert_rows("PERF_CONFIG=other perch report", "100.00% app\n");
	assert_rows("PERF_CONFIG_NOGLOBAL=1 perch report", "100.00% app app [.] leaf\n");
}

TEST(command_line_ignored_setting_leaves_the_earlier_one_in_force)
{
	start_app(r);
	add_app_sample(r, "leaf", 1);
	add_app_sample(r, "idle", 1);
	save(r);
	write_text(".perfconfig", "[hist]\npercentage = relative\npercentage = relativ3\n");
	assert_rows("perch report -F overhead -S leaf", "100.00%\n");
	assert_notice("it is one of absolute and relative; it was ignored");
}

TEST(command_line_header_describes_the_recording)
{
	set_core_pmus(r, (const char *const[]){ "big", "little", NULL });
	save_one_sample(r);
	assert_rows("perch report --header-only -I", "");
	assert_contains(last_result().out, "# event : name = cpu-clock, , id = { 1 }, type = 1 "
					   "(PERF_TYPE_SOFTWARE), size = 128");
	assert_contains(last_result().out, "# time of first sample : 1.000002\n");
	assert_contains(last_result().out, "# little cpu list : 1\n");
}

TEST(command_line_failed_write_is_an_error_and_a_closed_pipe_is_not)
{
	start_app(r);
	for (int i = 0; i < 20000; i++)
		add_app_sample(r, "leaf", 1);
	save(r);
	assert_refused("perch script > /dev/full", "cannot write the output: No space left");
	assert_rows("{ perch script; echo $? > status; } | true; cat status", "0\n");
	assert_string_equal(last_result().err, "");
}

/* script(1) gives the command a terminal. */
#define ON_TERMINAL(command) "script -qec '" command "' /dev/null"

TEST(command_line_terminal_gets_colour_and_a_pager)
{
	save_one_sample(r);
	assert_contains(run(ON_TERMINAL("PAGER=\"sed s/leaf/paged/\" perch report --stdio")).out,
			"\033[31m 100.00%\033[m  app      app            [.] paged");
	assert_lacks(run(ON_TERMINAL("NO_COLOR=1 PAGER=false perch --no-pager report --stdio")).out,
		     "\033");
	assert_contains(last_result().out, "[.] leaf");
	assert_contains(run_failing(1, ON_TERMINAL("PAGER=./missing perch report --stdio")).out,
			"the pager could not be run");
	write_text(".perfconfig", "[pager]\nscript = off\n");
	assert_contains(run(ON_TERMINAL("PAGER=false perch script")).out, "leaf+0x10");
}

/* The writer holds back the rest of the pipe until the progress line has appeared. */
TEST(command_line_slow_load_shows_progress)
{
	r->is_pipe = true;
	save_one_sample(r);
	run("script -qfec '{ cat perf.data; for i in $(seq 200); do grep -q \"reading sample[s]\" "
	    "screen && break; sleep 0.1; done; } | perch report > table' screen");
	assert_contains(last_result().out, "perch: reading samples");
	assert_contains(run("cat table").rows, "[.] leaf");
}

TEST(command_line_ends_quietly_when_a_named_pipe_closes)
{
	save_one_sample(r);
	assert_rows("mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && perch export --format folded >&4",
		    "");
	assert_string_equal(last_result().err, "");
	assert_rows(
		"(perch report --html /dev/stdout; echo $? >status) | head -c 1 >first; cat status",
		"0\n");
	assert_lacks(last_result().err, "error");
}

TEST(command_line_says_which_of_several_recordings_is_read)
{
	save_one_sample(r);
	assert_rows("perch evlist -i other.data -i perf.data", "cpu-clock\n");
	assert_notice("only the last recording, perf.data, was read");
}

TEST(command_line_names_of_recordings_are_printable_in_json)
{
	save_one_sample(r);
	assert_contains(run("mv perf.data 'a\177\r'; perch report --format json -i a*[!p]").out,
			"\"a??\"");
}
