/* What `perch record` does to the files that are there already, and who may read its own. */
#include "support/kernel.h"

TEST(record_that_cannot_begin_leaves_the_earlier_files_alone)
{
	need_recording();
	run("mkdir work; cd work; echo new >perf.data; echo old >perf.data.old; touch plain empty; "
	    "touch target; ln -s target link");
	assert_refused("cd work; perch record ./typo", "cannot run ./typo");
	assert_refused("cd work; perch record ./plain", "Permission denied");
	assert_refused("cd work; perch record -p 99999999", "there is no process");
	assert_refused("cd work; perch record -o empty ./typo", "cannot run");
	assert_refused("cd work; perch record -o link ./typo", "cannot run");
	assert_refused("cd work; perch record -o fresh ./typo", "cannot run");
	assert_rows("cd work; ls -A; cat perf.data perf.data.old empty link",
		    "empty\nlink\nperf.data\nperf.data.old\nplain\ntarget\nnew\nold\n");

	assert_rows("cd work; perch record true; ls -d perf*; cat perf.data.old",
		    "perf.data\nperf.data.old\nnew\n");
}

TEST(record_does_not_run_the_command_if_the_earlier_file_cannot_be_kept)
{
	need_recording();
	run("echo new >perf.data; mkdir perf.data.old");
	assert_refused("perch record touch ran", "cannot rename perf.data to perf.data.old");
	assert_rows("ls -d perf* ran* 2>/dev/null; cat perf.data",
		    "perf.data\nperf.data.old\nnew\n");
}

TEST(record_is_private_whatever_was_there_before)
{
	need_recording();
	run("umask 0; touch empty target; echo earlier >full; ln empty twin; ln -s target link; "
	    "ln -s unborn dangling");
	assert_rows("umask 0; for f in fresh empty full link dangling; do "
		    "perch record -q -B -o $f true; perch evlist -i $f >/dev/null; "
		    "stat -L -c %a $f; done; wc -c <twin",
		    "600\n600\n600\n600\n600\n0\n");
}

/* The binary is large, so that the signal comes while it is being copied. SIGUSR1 is not caught. */
TEST(record_leaves_no_draft_in_the_cache_when_a_signal_ends_it)
{
	need_recording();
	run("cp $(command -v spin) large; truncate -s 64M large");
	try_run("perch record sh -c 'echo $PPID >pid; exec ./large 50' & "
		"until set -- .debug$PWD/large/*/elf*; [ -e $1 ] || ! kill -0 $!; do :; done; "
		"kill -USR1 $(cat pid); wait");
	assert_rows("ls .debug$PWD/large/*", "elf\n");
}
