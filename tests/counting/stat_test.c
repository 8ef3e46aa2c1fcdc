/* `perch stat` on the real kernel, with events that every machine has. */
#include "support/kernel.h"

/* "toucher N" faults in N fresh pages, and writes to its variable `written` N times. */
static void build_toucher(void)
{
	write_text("toucher.c",
		   "#include <stdlib.h>\n#include <sys/mman.h>\n#include <unistd.h>\n"
		   "volatile long written;\n"
		   "int main(int argc, char **argv) {\n"
		   "  for (int n = atoi(argv[1]); n; n--) {\n"
		   "    char *page = mmap(0, 1, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
		   "    written = *page = 1;\n"
		   "    munmap(page, 1);\n"
		   "  }\n"
		   "}\n");
	run("cc -no-pie -o toucher toucher.c");
}

/* The first field that `perch stat -x,` prints. */
static long count_of(const char *arguments)
{
	return strtol(run("perch stat -x, %s", arguments).err, NULL, 10);
}

/* What a command prints on standard error, with 9 for each run of digits and no modifier :u. */
#define assert_shape(command, expected)                                                            \
	assert_rows(command " 2>shown; sed -E 's/[0-9]+/9/g; s/:u//; /^perch: /d' shown", expected)

TEST(stat_counts_a_command_and_its_children)
{
	need_recording();
	build_toucher();
	assert_in_range(count_of("-e faults ./toucher 5000"), 5000, 5999);
	assert_in_range(count_of("-e software/page-faults/ ./toucher 5000"), 5000, 5999);
	assert_in_range(count_of("-e faults sh -c './toucher 3000; ./toucher 3000; :'"), 6000,
			6999);
	assert_in_range(count_of("-i -e faults sh -c './toucher 3000; :'"), 1, 999);
	assert_in_range(count_of("-e faults --pre './toucher 3000' --post './toucher 3000' true"),
			1, 999);
}

TEST(stat_works_with_or_without_hardware_counters)
{
	need_recording();
	run("perch stat -ddd echo hello");
	assert_string_equal(last_result().out, "hello\n");
	assert_notice("\n Performance counter stats for 'echo hello':\n\n");
	assert_notice(" CPUs  CPUs_utilized");
	assert_notice(" faults/sec  page_faults_per_second");
	assert_notice("cpu-cycles");
	assert_lacks(last_result().err, "nan");
}

TEST(stat_prints_the_three_forms_of_perf)
{
	need_recording();
	assert_shape("perch stat -e task-clock,faults true",
		     "Performance counter stats for 'true':\n9.9 msec task-clock\n9 faults\n"
		     "9.9 seconds time elapsed\n9.9 seconds user\n9.9 seconds sys\n");
	assert_shape("perch stat -x';' -e task-clock -M page_faults_per_second true",
		     "9.9;msec;task-clock;9;9.9;;\n"
		     "9;;page-faults;9;9.9;9.9;faults/sec page_faults_per_second\n"
		     "9.9;msec;task-clock;9;9.9;;\n");
	assert_shape("perch stat -j -r 2 -e faults true",
		     "{\"counter-value\" : \"9.9\", \"unit\" : \"\", \"event\" : \"faults\", "
		     "\"variance\" : 9.9, \"event-runtime\" : 9, \"pcnt-running\" : 9.9}\n");
	assert_contains(run("perch stat -j -e 'faults/name=a\"b/' true").err, "\"a\\\"b\"");
}

TEST(stat_exits_as_its_command_does)
{
	need_recording();
	run_failing(7, "perch stat -e faults sh -c 'exit 7'");
	assert_notice("faults");
	run_failing(128 + 15, "perch stat -e faults --timeout 20 sleep 600");
	assert_notice("seconds time elapsed");
	assert_lacks(last_result().err, "killed");
	run_failing(128 + 9, "perch stat -e faults sh -c 'kill -KILL $$'");
	assert_notice("sh was killed by a signal: Killed");
	run_failing(7, "perch stat -e faults -I 600000 --interval-count 1 sh -c 'exit 7'");
	run("perch stat -e faults -I 10 --interval-count 1 sleep 600");
	run("perch stat -n -r 3 sh -c 'echo >>runs; [ $(wc -l <runs) = 3 ]'");
	assert_notice("the command failed in 2 of the 3 runs");
	assert_refused("perch stat ./missing", "cannot run ./missing");
	assert_lacks(last_result().err, "elapsed");
	assert_refused("perch stat --pre 'exit 3' touch ran",
		       "--pre: 'exit 3' ended with status 3");
	assert_refused("perch stat -e no-such-event touch ran", "unknown event");
	run("test ! -e ran");
}

TEST(stat_averages_runs)
{
	need_recording();
	build_toucher();
	/* Runs of 10,000, 20,000 and 30,000 faults have a standard error of 5,774. */
	assert_in_range(count_of("-r 3 -e faults --pre 'echo >>runs' "
				 "sh -c './toucher $(wc -l <runs)0000'"),
			20000, 21500);

	const char *spread = strchr(strstr(last_result().err, "faults"), ',') + 1;
	assert_in_range(strtol(spread, NULL, 10), 26, 28);
	run("perch stat -n -r 3 --table true");
	assert_notice("for 'true' (3 runs):");
	assert_rows("perch stat -n -r 3 --table true 2>&1 | grep -c ') #'", "3\n");
}

TEST(stat_intervals_add_up_to_the_summary)
{
	need_recording();
	build_toucher();
	assert_rows("perch stat -x, -I 10 --summary -e faults "
		    "sh -c './toucher 900; sleep 0.05; ./toucher 900' 2>&1 | awk -F, "
		    "'$1 == \"summary\" { print (sum == $2 && sum > 1800) } { sum += $2 }'",
		    "1\n");
	assert_rows("perch stat -x, -I 10 --interval-count 3 -e cs sleep 600 2>&1 | wc -l", "3\n");
	assert_contains(run("perch stat -I 10 -e cs true").err,
			"#           time             counts unit events\n");
	assert_rows("perch stat -x, -I 10 -e cs sleep 600 2>&1 | head -2 | wc -l", "2\n");
}

TEST(stat_leaves_out_what_happens_during_a_delay)
{
	need_recording();
	assert_contains(run("perch stat -x, -D 600000 -e faults true").err,
			"<not counted>,,faults");
	build_toucher();
	/* The first interval is printed only once counting has begun. */
	assert_rows("perch stat -x, -D 5 -I 10 --summary -o counts -e faults sh -c "
		    "'until grep -q faults counts; do sleep 0.01; done; ./toucher 5000' && "
		    "awk -F, '$1 == \"summary\" { print ($2 >= 5000) }' counts",
		    "1\n");
}

TEST(stat_follows_a_process_until_it_exits)
{
	need_recording();
	build_toucher();
	assert_rows("mkfifo go; sh -c 'read x <go; exec ./toucher 5000' & pid=$!; "
		    "perch stat -x, -I 10 --summary --per-thread -o counts -e faults -p $pid & "
		    "until grep -qs faults counts; do sleep 0.01; done; echo >go; wait; "
		    "awk -F, -v pid=$pid '$1 == \"summary\" { print ($2 ~ \"-\" pid \"$\"), "
		    "($3 >= 5000) }' counts",
		    "1 1\n");
	assert_contains(run("perch stat -e faults -t $$ true").err, "stats for thread id '");
	assert_refused("perch stat -p 2000000000", "there is no process");
}

TEST(stat_prints_its_counts_when_it_is_interrupted)
{
	need_recording();
	run_failing(128 + 15, "perch stat -r 9 -e faults sh -c 'kill -INT $PPID; exec sleep 600'");
	assert_notice("seconds time elapsed");
	/* The third run is cut short, and so is not part of the mean. */
	try_run("perch stat -r 9 -e faults sh -c "
		"'echo >>runs; [ $(wc -l <runs) != 3 ] || { kill -INT $PPID; exec sleep 600; }'");
	assert_notice("(2 runs)");
	run_failing(128 + 2, "perch stat -r 9 -e faults --post 'kill -INT $PPID' true");
}

TEST(stat_lets_its_command_deal_with_ctrl_c)
{
	need_recording();
	write_text("press.py", "import os, pty, sys\n"
			       "pid, terminal = pty.fork()\n"
			       "if not pid:\n"
			       "    os.execvp(sys.argv[1], sys.argv[1:])\n"
			       "os.read(terminal, 1)\n"
			       "os.write(terminal, b'\\3')\n"
			       "sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))\n");
	run_failing(9, "python3 press.py perch stat -o counts -e faults sh -c "
		       "'trap \"sleep 0.05; exit 9\" INT; echo; while :; do sleep 0.01; done'");
	assert_rows("grep -c 'time elapsed' counts", "1\n");
	/* If the command dies of it, the script around perch ends too. */
	try_run("python3 press.py bash -c 'perch stat -o second -e faults "
		"sh -c \"echo; while :; do :; done\"; touch went-on'");
	assert_rows("test ! -e went-on && grep -c 'time elapsed' second", "1\n");
}

TEST(stat_writes_where_it_is_told)
{
	need_recording();
	assert_rows("perch stat -o counts -e faults true && perch stat -o counts -e cs true && "
		    "perch stat -o counts --append -e cs true && grep -c '^# started on' counts && "
		    "! grep faults counts",
		    "2\n");
	assert_rows("perch stat -x, --log-fd 3 -e cs true 3>&1 | grep -c ,cs", "1\n");
	assert_string_equal(run("perch stat --quiet true").err, "");
	assert_refused("perch stat --log-fd 77 true", "cannot write to descriptor 77");
	assert_refused("perch stat -o /dev/full true", "cannot write the counts");
	save_one_sample(r);
	assert_refused("perch stat -o perf.data true", "is a recording");
}

TEST(stat_has_times_as_events)
{
	need_recording();
	assert_true(count_of("-e duration_time,faults sleep 0.02") >= 20000000);
	assert_rows("perch stat -e user_time,system_time ls / 2>&1 >/dev/null | tr -d ., | awk "
		    "'/_time/ { events += $1 } / seconds (user|sys)/ { footer += $1 } "
		    "END { print (events > 0 && events == footer) }'",
		    "1\n");
}

TEST(stat_counts_tracepoints_exactly)
{
	need_tracepoints();
	assert_int_equal(count_of("-e '{syscalls:sys_enter_write,cs}' dd if=/dev/zero of=/dev/null "
				  "count=321 status=none"),
			 321);
	assert_int_equal(count_of("-e syscalls:sys_enter_write --filter 'count == 3' "
				  "sh -c 'echo ab; echo abc; echo cd'"),
			 2);
	assert_refused("perch stat -e syscalls:sys_enter_write --filter 'size > 1' true",
		       "refuses the filter");
}

TEST(breakpoints_count_and_sample_each_write)
{
	need_breakpoints();
	build_toucher();
	assert_int_equal(count_of("-e mem:0x$(nm toucher | awk '/ written/ { print $1 }')/8:w:u "
				  "./toucher 77"),
			 77);
	assert_rows("perch record -e mem:0x$(nm toucher | awk '/ written/ { print $1 }'):w:u "
		    "./toucher 77 && perch report -F sample,sym",
		    "77 [.] main\n");
	assert_refused("perch stat -e mem:0x1000/9:w true", "the CPU cannot watch");
}

TEST(stat_refuses_what_it_cannot_do)
{
	assert_refused("perch stat --topdown true", "perf's option --topdown is not supported");
	assert_refused("perch stat record true", "'stat record' is not supported");
	assert_refused("perch stat -M insn_per_cycl true", "did you mean 'insn_per_cycle'?");
	assert_refused("perch stat -A true", "need -a or -C");
	assert_refused("perch stat --per-thread true", "needs -p or -t");
	assert_refused("perch stat -p 1 -t 1 true", "either -p or -t");
	assert_refused("perch stat -B -x, true", "not with -x");
	assert_refused("perch stat --table true", "needs several runs");
}
