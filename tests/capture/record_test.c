/* These record real programs, and are skipped where the kernel forbids that. */
#include <signal.h>

#include <unistd.h>

#include "support/kernel.h"

#define BUSIEST                                                                                    \
	"perch report -q --no-children -g none -F overhead,comm,sym --percent-limit 50 | cut -d% " \
	"-f2"

/* Starts spin, and waits until it is in its loop, so that no record tells of its start. */
#define WITH_SPIN_RUNNING                                                                          \
	"spin 20000 & pid=$!; until [ $(cut -d' ' -f14 /proc/$pid/stat) -gt 2 ]; do sleep 0.01; "  \
	"done; "

TEST(record_finds_the_busy_function_and_its_callers)
{
	need_recording();
	run("perch record -g -F 1000 -- sh -c 'spin 300; true'");
	assert_notice("samples to perf.data");
	assert_rows(BUSIEST, "spin [.] burn\n");
	assert_contains(run("perch report --no-children -s comm -g folded,30,caller").rows,
			";main;relay;burn\n");
	assert_contains(run("perch report --header-only").out,
			"{ sample_period, sample_freq } = 1000");
	run("perch report --time 10%%-90%% -s comm");
}

TEST(record_takes_thousands_of_hertz_and_the_highest_precision)
{
	need_recording();
	run("perch record -B -F 1k -e cpu-clock:uP true");
	assert_rows("perch evlist -F", "cpu-clock:uP: sample_freq=1000\n");
	assert_contains(run("perch evlist -v").out, "precise_ip: 3");
}

TEST(record_for_latency_notes_context_switches)
{
	need_recording();
	run("perch record --latency -- sh -c 'spin 50; sleep 0.01'");
	assert_contains(run("perch script --show-switch-events").out, "PERF_RECORD_SWITCH OUT");
	assert_contains(run("perch report --latency").out, "Latency  Overhead");
}

TEST(record_takes_several_events_and_keeps_the_earlier_file)
{
	need_recording();
	write_text("out.data", "earlier");
	run("perch record -q -o out.data -e cpu-clock:u,page-faults:u spin 50");
	assert_string_equal(last_result().err, "");
	assert_rows("perch script -i out.data -F event | sort -u; cat out.data.old",
		    "cpu-clock:u:\npage-faults:u:\nearlier\n");
	assert_notice("only user space was recorded");
}

TEST(record_passes_on_the_fate_of_the_command)
{
	need_recording();
	run_failing(3, "perch record sh -c 'exit 3'");
	assert_refused("perch record ./missing", "cannot run ./missing: No such file");
	assert_refused("perch record -o nowhere/perf.data touch ran",
		       "cannot create nowhere/perf.data");
	run_failing(1, "test -e ran");
}

TEST(record_leaves_a_whole_file_when_it_is_told_to_stop)
{
	need_recording();
	run_failing(128 + SIGTERM, "perch record sh -c 'spin 50; kill $PPID; exec sleep 60'");
	assert_contains(run("perch report -s comm").rows, "spin");
	assert_lacks(last_result().err, "incomplete");
}

TEST(record_neither_moves_nor_overwrites_a_standard_output_with_data)
{
	need_recording();
	assert_refused(
		"echo kept >log && ln -s /proc/self/fd/1 out && perch record -o out true >>log",
		"out is standard output and is not empty");
	assert_rows("test -L out && cat log", "kept\n");
}

TEST(record_attaches_to_a_running_process_or_thread)
{
	need_recording();
	for (const char *option = "pt"; *option; option++) {
		run(WITH_SPIN_RUNNING "perch record -%c $pid sleep 0.1; kill $pid", *option);
		assert_rows(BUSIEST, "spin [.] burn\n");
	}
}

TEST(record_ends_when_the_process_that_it_follows_does)
{
	need_recording();
	run("spin 400 & timeout -s KILL 20 perch record -p $!");
	assert_rows(BUSIEST, "spin [.] burn\n");
	run("perch script --show-mmap-events | grep -m 1 MMAP");
	assert_lacks(last_result().out, "[kernel");
}

TEST(record_attaches_to_a_process_whose_main_thread_has_exited)
{
	need_recording();
	write_text("orphan.c", "#include <pthread.h>\n"
			       "void *work(void *none) { for (;;); }\n"
			       "int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); "
			       "pthread_exit(0); }\n");
	run("cc -pthread orphan.c -o orphan");
	run("timeout 60 sh -c 'echo $$ >pid; exec ./orphan' & "
	    "until [ -s pid ] && grep -q zombie /proc/$(cat pid)/status; do sleep 0.01; done; "
	    "perch record -p $(cat pid) sleep 0.3; kill $(cat pid)");
	assert_rows(BUSIEST, "orphan [.] work\n");
}

/* The recorder is stopped while the program runs, so no later record can tell of the losses. */
TEST(record_counts_the_samples_that_are_lost_at_the_end)
{
	need_recording();
	if (strtol(run("uname -r").out, NULL, 10) < 6)
		skip_because("Linux counts the losses of each event from version 6.0 on");
	run("sh -c 'until [ -s pid ]; do sleep 0.01; done; "
	    "until grep -q zombie /proc/$(cut -d\" \" -f1 pid)/status; do sleep 0.01; done; "
	    "kill -CONT $(cut -d\" \" -f2 pid)' & "
	    "perch record -m 1 -e page-faults:u -c 1 sh -c 'kill -STOP $PPID; echo $$ $PPID >pid; "
	    "exec dd if=/dev/zero of=/dev/null bs=1M count=1 conv=swab status=none'");
	assert_notice("were lost");
	assert_lacks(run("perch report -s comm").out, "Total Lost Samples: 0\n");
	assert_contains(run("perch report --stats").rows, "LOST_SAMPLES events");
}

TEST(record_of_an_older_kernel_has_its_losses_in_the_total)
{
	struct bytes body = new_bytes(r);

	start_app(r);
	add_app_sample(r, "leaf", 1);
	put(&body, 0, 8); /* the event's id */
	put(&body, 14, 8);
	add_kernel_record(r, RECORD_LOST, 0, TEST_PID, &body);
	save(r);
	assert_contains(run("perch report").out, "# Total Lost Samples: 14\n");
}

TEST(record_works_or_refuses_under_any_limit_on_open_files)
{
	const long cpus = sysconf(_SC_NPROCESSORS_ONLN);

	need_recording();
	assert_rows("prlimit --nofile=8: perch record -B -e cpu-clock,faults,cs sh -c 'ulimit -n'",
		    "8\n");
	for (long limit = cpus + 6;
	     try_run("prlimit --nofile=%ld perch record spin 50", limit).status; limit++) {
		assert_notice("limit on open files");
		assert_true(limit < cpus + 32);
	}
	assert_rows(BUSIEST, "spin [.] burn\n");
	run("ls .debug/.build-id/*");
}

TEST(record_samples_whole_cpus)
{
	need_cpu_recording();
	run(WITH_SPIN_RUNNING "perch record -N -e cpu-clock -a sleep 0.2; kill $pid");
	assert_contains(run("perch report -q --comms spin -F comm,sym").rows, "burn\n");
	run("perch record -N -e cpu-clock -C 0 sleep 0.05");
	assert_rows("perch script -F cpu | sort -u", "[000]\n");
}

TEST(record_compresses_stacks_for_dwarf)
{
	need_recording();
	run("perch record -z --call-graph dwarf,4096 -F 1k -k mono spin 200");
	assert_contains(run("perch report --no-children -s comm -g folded,30,caller").rows,
			";main;relay;burn\n");
	assert_contains(run("perch report --header-only").out, "Zstd, level = 1");
	assert_contains(last_result().out, "clockid: monotonic");
}

TEST(record_samples_a_group_by_its_leader_at_a_fixed_period)
{
	need_recording();
	run("perch record -e '{cpu-clock,task-clock}:uS' -c 2000000 -m 8 spin 100");
	assert_contains(run("perch report -s sym").out, "{ cpu-clock, task-clock }");
	assert_rows("perch report -q -F overhead,sym --percent-limit 50 | tr -d 0-9.",
		    "% % [] burn\n");
}

TEST(record_notes_data_addresses)
{
	need_recording();
	run("perch record -d --sample-cpu -e page-faults:u -c 1 spin 1");
	assert_contains(run("perch report -q --mem-mode -F dso_daddr").rows, "libc");
}

TEST(record_keeps_the_formats_of_tracepoints)
{
	need_tracepoints();
	run("perch record -e 'sched:sched_process_ex*' /bin/sh -c true");
	assert_rows(
		"perch script -F event,trace | cut -d= -f1,2 | sed 's/ pid$//'",
		"sched:sched_process_exec: filename=/bin/sh\nsched:sched_process_exit: comm=sh\n");
}

TEST(record_copies_sampled_binaries_to_the_cache)
{
	need_recording();
	run("cp $(command -v spin) mine; perch record -N ./mine 20; perch record --no-buildid "
	    "./mine 20");
	run_failing(1, "test -e .debug");

	run("perch --buildid-dir other record ./mine 20");
	run("PERF_BUILDID_DIR=exported perch record ./mine 20");
	write_text(".perfconfig", "[buildid]\ndir = configured\n");
	run("perch record ./mine 20; rm .perfconfig; perch record ./mine 100");
	assert_rows("for d in other exported configured .debug; do "
		    "cmp mine $d$PWD/mine/*/elf && echo same; done",
		    "same\nsame\nsame\nsame\n");
	write_text("mine", "rewritten in place");
	assert_rows(BUSIEST, "mine [.] burn\n");
}

TEST(record_leaves_a_readable_file_when_it_is_killed)
{
	need_recording();
	run_failing(128 + SIGKILL, "perch record -z -m 1 sh -c 'spin 300; kill -KILL $PPID'");
	assert_rows(BUSIEST, "spin [.] burn\n");
	assert_contains(run("perch report").err, "incomplete");
}

TEST(record_says_when_there_is_no_more_room)
{
	need_recording();
	assert_refused("perch record -o /dev/full true", "cannot write /dev/full: No space left");
	assert_refused("ulimit -f 64; perch record -g -m 1 spin 20000",
		       "cannot write perf.data: File too large");
	assert_rows(BUSIEST, "spin [.] burn\n");
	assert_contains(run("perch report").err, "incomplete");
}

TEST(record_refuses_bad_command_lines)
{
	assert_refused("perch record", "name a command");
	assert_refused("perch record -e cylces true", "did you mean 'cycles'?");
	assert_refused("perch record -e cycles:x true", "the modifiers are");
	assert_refused("perch record -F 0 true", "'0' is neither");
	assert_refused("perch record -c 5 -F 5 true", "either -c or -F");
	assert_refused("perch record -m 3x true", "neither a number of pages");
	assert_refused("perch record -j any_cal true", "did you mean 'any_call'?");
	assert_refused("perch record -k sundial true", "unknown clock");
	assert_refused("perch record -z99 true", "not a level");
	assert_refused("perch record --call-graph dwarf,70000 true", "from 1 to 65528");
	assert_refused("perch record -b --call-graph lbr true", "needs the branch records");
	assert_refused("perch record -C 99999 true", "CPU 99999 is not online");
	assert_refused("perch record -p 99999999", "there is no process 99999999");
	assert_refused("perch record -u no-such-user", "there is no user");
	assert_refused("perch record --threads true", "not supported");
	assert_refused("perch record --no-buffering true", "--no-buffering is not supported");
	assert_refused("perch record --no-timestamp true", "--no-timestamp: this option of perf's");
}

TEST(record_keeps_command_lines_only_on_request)
{
	need_recording();
	write_text("job", "sh -c 'sleep 1; true' secret-word $(seq 2000); true\n");
	run("perch record -B -e cpu-clock sh job");
	run_failing(1, "grep -q secret-word perf.data");

	run("perch record -B -z --command-lines -e cpu-clock sh job");
	assert_contains(run("perch report --tasks -v").out, "|sh job\n");
	assert_contains(last_result().out, "| sh -c sleep 1; true secret-word 1 2 3 ");
	assert_contains(last_result().out, "...\n");
	assert_contains(last_result().out, "|  sleep 1\n");
}

TEST(record_keeps_the_command_line_of_a_running_process)
{
	need_recording();
	run(WITH_SPIN_RUNNING "perch record -B --command-lines -p $pid sleep 0.1; kill $pid");
	assert_contains(run("perch report --tasks -v").out, "|spin 20000\n");
}
