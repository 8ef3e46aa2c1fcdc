/* `perch record -o -`. */
#include <linux/perf_event.h>

#include "base/file.h"
#include "capture/destination.h"
#include "support/kernel.h"

#define BUSIEST "perch report -q --no-children -g none -F comm,sym --percent-limit 50"

TEST(pipe_carries_the_recording_and_not_the_output_of_the_command)
{
	static const char *const outputs[] = { "-o -", "-o /dev/stdout", "-z -g -o -" };

	need_recording();
	array_each (output, outputs) {
		run("perch record %s sh -c 'echo noise; spin 100' | " BUSIEST " -i -", *output);
		assert_string_equal(last_result().rows, "spin [.] burn\n");
		assert_notice("noise\n");
		assert_lacks(last_result().err, "incomplete");
		run_failing(1, "test -e perf.data");
	}
}

TEST(pipe_is_chosen_only_on_request)
{
	need_recording();
	assert_rows("perch record echo words | cat; ls", "words\nperf.data\n");
	assert_refused("perch record -o - --switch-output true", "--switch-output needs a file");
	assert_refused("perch record -o - --command-lines true", "--command-lines needs a file");
	assert_refused("perch record -o - --off-cpu true", "--off-cpu needs a file");
}

TEST(pipe_that_was_not_requested_gets_advice_from_its_reader)
{
	static const char *const commands[] = { "true", "echo short", "seq 100" };

	need_recording();
	array_each (command, commands) {
		run_failing(1, "perch record -q %s | perch report -i -", *command);
		assert_notice("writes to a pipe only with -o -");
	}
}

TEST(file_that_is_standard_output_does_not_get_the_output_of_the_command)
{
	need_recording();
	run("ln -s /proc/self/fd/1 link; "
	    "perch record -o link sh -c 'spin 100; yes noise | head -200' >perf.data");
	assert_notice("noise\n");
	assert_rows(BUSIEST, "spin [.] burn\n");
}

TEST(pipe_that_awaits_its_reader_can_be_interrupted)
{
	const sig_atomic_t interrupted = true;
	AUTO_CLOSE int fd = -1;

	run("mkfifo fifo");

	struct error *error = destination_open_pipe("fifo", &interrupted, &fd);
	assert_non_null(error);
	assert_string_equal(error->message, "interrupted before fifo had a reader");
	error_destroy(error);
}

TEST(pipe_may_be_a_fifo)
{
	need_recording();
	assert_rows("mkfifo fifo; perch record -o fifo spin 100 & " BUSIEST " -i fifo; wait $!",
		    "spin [.] burn\n");
	run("test -p fifo");
}

TEST(pipe_has_the_names_groups_and_features_of_a_file)
{
	need_recording();
	run("perch record -o - -z3 -e '{cpu-clock/name=tick/u,page-faults:u}' spin 50 >perf.data");
	assert_rows("perch evlist -g", "{tick,page-faults:u}\n");
	run("perch report --header-only");
	assert_contains(last_result().out, "cmdline : ");
	assert_contains(last_result().out, "level = 3");
}

/* Current versions of perf stop at a record of build ids whose size is not a multiple of 8. */
TEST(pipe_ends_with_aligned_build_ids)
{
	AUTO_TEXT struct text stream = { 0 };
	size_t builds = 0;

	need_recording();
	run("perch record -o - spin 50 >perf.data");
	assert_true(file_read_path("perf.data", SIZE_MAX, &stream));
	for (size_t at = PIPE_HEADER_SIZE; at < stream.count;) {
		struct perf_event_header header;

		memcpy(&header, stream.items + at, sizeof(header));
		assert_true(header.size && (header.type == RECORD_FEATURE || header.size % 8 == 0));
		builds += header.type == RECORD_BUILD_ID;
		at += header.size;
	}
	assert_true(builds > 0);
}

TEST(pipe_has_the_formats_of_tracepoints)
{
	need_tracepoints();
	run("perch record -z -o - -e sched:sched_process_exec /bin/sh -c true | perch script");
	assert_contains(last_result().rows, "sched:sched_process_exec: filename=/bin/sh");
}

TEST(pipe_without_a_reader_ends_the_recording)
{
	need_recording();
	try_run("perch record -o - spin 60000 | true");
	assert_notice("cannot write standard output: Broken pipe");
}

TEST(pipe_keeps_only_the_binaries_that_its_reader_can_find)
{
	need_recording();
	run("cp $(which spin) kept; objcopy -R .note.gnu.build-id kept bare; "
	    "perch record -o - sh -c './kept 50; ./bare 50' >perf.data; rm kept");
	assert_contains(run("perch report -F comm,sym").rows, "kept [.] burn\n");
	run_failing(1, "test -e .debug/.recordings");
}
