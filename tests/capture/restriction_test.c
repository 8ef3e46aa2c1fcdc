/* The options that restrict what is sampled: by privilege, filter, cgroup and time. */
#include <sys/stat.h>

#include "capture/cgroups.h"
#include "cli/options/capture_options.h"
#include "support/hardware.h"
#include "support/kernel.h"

/* Opens a capture with options of `perch record`. Returns the error's message, or "". */
static const char *open_with(struct hardware *hardware, const char *line)
{
	const struct option_table tables[] = { { capture_option_rows, &hardware->options }, { 0 } };
	bool wants_help = false;

	hardware_close(hardware);
	hardware->options = (struct capture_options){ .is_never_paused = true };
	assert_null(options_parse(&(struct option_set){ tables, "" },
				  (char **)arena_split(&hardware->header.arena, line, " "),
				  &wants_help));

	struct capture_options options = hardware_options(hardware);
	struct error *error =
		capture_open(&hardware->capture, &options, &hardware->header, &hardware->notices);
	const char *message = arena_string(&hardware->header.arena, error ? error->message : "");
	error_destroy(error);
	capture_options_deinit(&hardware->options);
	return message;
}

TEST(privilege_options_override_the_modifiers_and_their_names)
{
	AUTO_HARDWARE struct hardware amd = { 0 };

	build_amd();
	assert_string_equal(open_with(&amd, "--all-user -e cycles,branches:k"), "");
	assert_string_equal(hardware_events(&amd),
			    "cycles 0 0x0 on 0 1\nbranches:u 0 0x4 on 0 1\n");
	for (u32 event = 0; event < 2; event++)
		assert_true(hardware_attr(&amd, event).exclude_kernel &&
			    !hardware_attr(&amd, event).exclude_user);
	assert_string_equal(open_with(&amd, "--all-kernel -e cycles:u"), "");
	assert_string_equal(hardware_events(&amd), "cycles:k 0 0x0 on 0 1\n");
	assert_true(hardware_attr(&amd, 0).exclude_user && !hardware_attr(&amd, 0).exclude_kernel);
	assert_contains(open_with(&amd, "--all-user --all-kernel"), "not both");
}

TEST(filters_apply_to_the_last_list_of_events)
{
	AUTO_HARDWARE struct hardware amd = { 0 };

	build_amd();
	add_scheduler_tracepoints();
	assert_string_equal(
		open_with(&amd,
			  "-e cycles -e sched:* --filter a>1 --filter b<2 -e sched:sched_waking"),
		"");
	assert_null(hardware_counter(&amd, 0)->filter);
	assert_string_equal(hardware_counter(&amd, 1)->filter, "(a>1) && (b<2)");
	assert_string_equal(hardware_counter(&amd, 2)->filter, "(a>1) && (b<2)");
	assert_null(hardware_counter(&amd, 3)->filter);
	assert_contains(open_with(&amd, "-e cycles --filter a>1"), "cycles is not a tracepoint");
	assert_refused("perch record --filter 'a > 1' -e sched:sched_switch true",
		       "must follow the -e");
}

TEST(filter_reaches_the_processes_that_a_command_starts)
{
	need_tracepoints();
	assert_rows("perch record -e sched:sched_process_exec --filter 'filename == \"/bin/true\"' "
		    "sh -c '/bin/false; /bin/true; /bin/false; exit 0'; perch script -F comm",
		    "true\n");
	assert_refused("perch record -e sched:sched_switch --filter 'none == 1' touch ran",
		       "refuses the filter 'none == 1'");
	assert_notice("events/sched/sched_switch/format");
	run_failing(1, "test -e ran");
}

TEST(filter_leaves_out_the_recorder_itself)
{
	need_tracepoints();
	write_text("self", "exec " BUILD_FOLDER "/perch record -i -e sched:sched_switch \"$@\" "
			   "-p $$ sleep 0.3\n");
	assert_rows("sh self; perch script -F comm | sort -u", "perch\n");
	assert_rows("sh self --exclude-perf; perch script -F comm", "");
	assert_rows("sh self --exclude-perf --no-exclude-perf; perch script -F comm | sort -u",
		    "perch\n");
}

static u64 cgroup_id(const char *name)
{
	AUTO_FREE char *path = string_format("sys/fs/cgroup/%s", name);
	struct stat status;

	assert_int_equal(stat(path, &status), 0);
	return status.st_ino;
}

static void build_cgroups(void)
{
	build_amd();
	run("mkdir -p sys/fs/cgroup/web/worker sys/fs/cgroup/db; touch sys/fs/cgroup/cgroup.procs");
}

TEST(cgroup_is_for_all_events_or_for_one_each)
{
	AUTO_HARDWARE struct hardware amd = { 0 };

	build_cgroups();
	assert_string_equal(open_with(&amd, "-e {cycles,branches} -G /web/worker -e faults"), "");
	assert_int_equal(hardware_counter(&amd, 0)->cgroup, cgroup_id("web/worker"));
	assert_int_equal(hardware_counter(&amd, 1)->cgroup, cgroup_id("web/worker"));
	assert_int_equal(hardware_counter(&amd, 2)->cgroup, 0);

	assert_string_equal(open_with(&amd, "-e cycles,cycles,cycles -G web,,sys/fs/cgroup/db"),
			    "");
	assert_int_equal(hardware_counter(&amd, 0)->cgroup, cgroup_id("web"));
	assert_int_equal(hardware_counter(&amd, 1)->cgroup, 0);
	assert_int_equal(hardware_counter(&amd, 2)->cgroup, cgroup_id("db"));

	assert_contains(open_with(&amd, "-G mail"), "there is no cgroup 'mail'");
	assert_contains(open_with(&amd, "-e cycles -G web,db"), "more cgroups than");
	assert_contains(open_with(&amd, "-e {cycles,branches} -G web,db"), "the same cgroup");
	assert_contains(open_with(&amd, "-p 1 -G web"), "none of -p");
}

/* A process may map its code first, and move into the cgroup later. */
TEST(cgroup_does_not_limit_the_names_and_mappings)
{
	AUTO_HARDWARE struct hardware amd = { 0 };
	struct writer writer;

	build_cgroups();
	assert_string_equal(open_with(&amd, "-G db --all-user"), "");
	assert_int_equal(hardware_counter(&amd, 0)->cgroup, cgroup_id("db"));
	assert_true(hardware_attr(&amd, 0).sample_type & PERF_SAMPLE_CGROUP);
	assert_int_equal(hardware_counter(&amd, 1)->cgroup, 0);
	assert_true(hardware_attr(&amd, 1).mmap2 && hardware_attr(&amd, 1).cgroup);

	assert_null(writer_open(&writer, "perf.data", &amd.header));
	assert_null(cgroups_synthesize(&writer, "sys/fs/cgroup"));
	assert_null(writer_close(&writer));
	assert_rows("perch script --show-cgroup-events | sed 's/.*cgroup: //' | sort >said; cd "
		    "sys/fs/cgroup; find . -type d -printf '%i /%P\\n' | sort | diff - ~/said",
		    "");
}

TEST(cgroup_of_each_sample_is_left_out_on_an_older_kernel)
{
	AUTO_HARDWARE struct hardware amd = { .version = LINUX(5, 4) };

	build_cgroups();
	assert_string_equal(open_with(&amd, "-G db"), "");
	assert_int_equal(hardware_counter(&amd, 0)->cgroup, cgroup_id("db"));
	assert_contains(hardware_notices(&amd), "cannot record the cgroup of each sample");
}

TEST(cgroup_key_names_the_cgroup_that_holds_the_command)
{
	need_recording();
	run("(findmnt -nt cgroup -O perf_event -o TARGET; findmnt -nt cgroup2 -o TARGET) | head -1 "
	    ">mount");
	if (try_run("test -s mount").status) {
		assert_refused("perch record --all-cgroups true", "no cgroup file system");
		return;
	}
	run("perch record --all-cgroups spin 50; "
	    "grep -x $$ \"$(cat mount)$(perch report -q -F cgroup | xargs)/cgroup.procs\"");
}

TEST(delay_holds_back_samples_and_switches_but_not_names)
{
	AUTO_HARDWARE struct hardware amd = { { .starts_paused = true, .with_switches = true } };

	build_amd();
	assert_events(&amd, "cycles",
		      "cycles 0 0x0 on 0 1\ndummy:u 1 0x9 on 0 1\ndummy:u 1 0x9 on 0 1\n");
	assert_true(hardware_attr(&amd, 1).context_switch && hardware_attr(&amd, 2).mmap2);
	assert_false(hardware_attr(&amd, 2).context_switch);
	assert_false(hardware_counter(&amd, 0)->is_on || hardware_counter(&amd, 1)->is_on);
	assert_true(hardware_counter(&amd, 2)->is_on);
	assert_null(capture_pause(amd.capture, false));
	assert_true(hardware_counter(&amd, 0)->is_on && hardware_counter(&amd, 1)->is_on);
}

TEST(delay_keeps_the_names_of_what_started_during_it)
{
	need_recording();
	assert_rows("perch record -F 500 -D 200 sh -c 'spin 1200; true'; "
		    "perch report -q -F comm,sym --percent-limit 50",
		    "spin [.] burn\n");
	run("perch record -D 600000 spin 20");
	assert_notice("wrote 0 samples");
	assert_notice("ended before the delay");
}

TEST(delay_ends_sampling_after_its_last_range)
{
	need_recording();
	run("cp $(which spin) late; perch record -D 0-100 sh -c 'sleep 2; ./late 50'");
	assert_lacks(run("perch script -F comm").out, "late");
	assert_refused("perch record -D 5-1 true", "rising ranges");
	assert_refused("perch record -D 1-5,4-8 true", "rising ranges");
	assert_refused("perch record -D 1,2 true", "rising ranges");
	assert_refused("perch record -D -1 true", "--control");
	assert_refused("perch record -D 1-5 --off-cpu true", "takes only a delay");
}

TEST(abbreviations_keep_their_meanings_beside_longer_options)
{
	need_recording();
	run("perch record --e cpu-clock:u --f 77 --d --switch --time true; perch evlist -v");
	assert_contains(last_result().out, "sample_freq }: 77");
	assert_contains(last_result().out, "|ADDR|");
	assert_contains(last_result().out, "context_switch: 1");
	assert_refused("perch record --all --latency true", "neither -a nor -C");
	assert_refused("perch record --all-u --all-k true", "not both");
}
