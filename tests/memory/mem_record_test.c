/* What `mem record` and `c2c record` open, on simulated PMUs and on this machine. */
#include <unistd.h>

#include "capture/memory_events.h"
#include "capture/user_registers.h"
#include "support/hardware.h"
#include "support/kernel.h"

/* Opens what the request leads to, with `events` for -e. Returns the error's message, or "". */
static const char *open_memory(struct hardware *hardware, struct memory_request request,
			       const char *events)
{
	hardware_close(hardware);

	struct capture_options options = hardware_options(hardware);
	struct arena *arena = &hardware->header.arena;
	if (events)
		vector_push(&options.event_lists, events);

	struct error *error = memory_events_choose(&options, &request, arena, &hardware->notices);
	if (!error)
		error = capture_open(&hardware->capture, &options, &hardware->header,
				     &hardware->notices);

	const char *message = arena_string(arena, error ? error->message : "");
	error_destroy(error);
	vector_deinit(&options.event_lists);
	return message;
}

#define REQUEST(...) ((struct memory_request){ __VA_ARGS__ })
#define assert_opens(hardware, request, list, expected)                                            \
	do {                                                                                       \
		assert_string_equal(open_memory(hardware, request, list), "");                     \
		assert_string_equal(hardware_events(hardware), expected);                          \
	} while (0)

#define DUMMY "dummy:u 1 0x9 on 0 1 2 3\n"

static void build_alder_lake(void)
{
	build_intel_hybrid();
	add_intel_group_events();
	run("cd sys/bus/event_source/devices && echo event=0xcd,umask=0x2 > "
	    "cpu_core/events/mem-stores && echo event=0xd0,umask=0x6 > cpu_atom/events/mem-stores");
}

TEST(mem_record_opens_loads_and_stores_on_each_kind_of_core)
{
	AUTO_HARDWARE struct hardware intel = { .driver = DRIVER_INTEL, .most_precision = 3 };

	build_alder_lake();
	/* The simulated kernel refuses cpu_core's loads unless mem-loads-aux leads them. */
	assert_opens(&intel, REQUEST(0), NULL,
		     "cpu_atom/mem-loads,ldlat=30/P 10 0x5d0 on 2 3\n"
		     "cpu_atom/mem-stores/P 10 0x6d0 on 2 3\n"
		     "cpu_core/mem-loads,ldlat=30/P 4 0x1cd on 0 1\n"
		     "cpu_core/mem-stores/P 4 0x2cd on 0 1\n" DUMMY);
	assert_string_equal(hardware_notices(&intel), "");

	struct perf_event_attr loads = hardware_attr(&intel, 2);
	const u64 wanted = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT;
	assert_int_equal(loads.sample_type & wanted, wanted);
	assert_false(loads.sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_PHYS_ADDR));
	assert_int_equal(loads.config1, 30);
	assert_int_equal(loads.precise_ip, 3);
	assert_true(hardware_attr(&intel, 4).mmap_data);

	assert_opens(&intel, REQUEST(MEMORY_LOADS, 70, true), NULL,
		     "cpu_atom/mem-loads,ldlat=70/P 10 0x5d0 on 2 3\n"
		     "cpu_core/mem-loads,ldlat=70/P 4 0x1cd on 0 1\n" DUMMY);
	assert_opens(&intel, REQUEST(0), "Stores",
		     "cpu_atom/mem-stores/P 10 0x6d0 on 2 3\n"
		     "cpu_core/mem-stores/P 4 0x2cd on 0 1\n" DUMMY);
	assert_false(hardware_attr(&intel, 0).sample_type & PERF_SAMPLE_WEIGHT_STRUCT);

	run("rm sys/bus/event_source/devices/cpu_atom/events/mem-*");
	assert_string_equal(open_memory(&intel, REQUEST(0), "ldlat-loads,ldlat-stores"), "");
	assert_contains(hardware_notices(&intel), "CPUs 2-3 cannot sample memory accesses");
}

TEST(c2c_record_adds_cpus_and_physical_addresses_where_it_may)
{
	AUTO_HARDWARE struct hardware intel = { .options.target.command = getpid(),
						.driver = DRIVER_INTEL,
						.most_precision = 3 };
	const u64 wanted = PERF_SAMPLE_CPU | PERF_SAMPLE_PHYS_ADDR;

	build_alder_lake();
	assert_string_equal(open_memory(&intel, REQUEST(.for_sharing = true), NULL), "");
	assert_int_equal(hardware_attr(&intel, 2).sample_type & wanted, wanted);

	intel.is_unprivileged = true;
	assert_string_equal(open_memory(&intel, REQUEST(.for_sharing = true), NULL), "");
	assert_int_equal(hardware_attr(&intel, 2).sample_type & wanted, PERF_SAMPLE_CPU);
	assert_contains(hardware_notices(&intel), "physical addresses were left out");
}

TEST(mem_record_opens_ibs_on_amd)
{
	AUTO_HARDWARE struct hardware amd = { .driver = DRIVER_AMD };

	build_amd();
	run("d=sys/bus/event_source/devices/ibs_op; mkdir -p $d/format && echo 11 > $d/type");
	assert_string_equal(open_memory(&amd, REQUEST(0), NULL), "");
	assert_contains(hardware_events(&amd), "ibs_op// 11 0x0 on 0 1\n");
	assert_true(hardware_attr(&amd, 0).sample_type & PERF_SAMPLE_WEIGHT_STRUCT);
	assert_string_equal(hardware_notices(&amd), "");
	assert_string_equal(open_memory(&amd, REQUEST(MEMORY_STORES, 200, true), NULL), "");
	assert_contains(hardware_notices(&amd), "--ldlat was ignored");
	assert_contains(hardware_notices(&amd), "both are recorded");

	run("cd sys/bus/event_source/devices/ibs_op/format && echo config1:0-11 > ldlat && "
	    "echo config2:0 > swfilt");
	assert_string_equal(open_memory(&amd, REQUEST(0, 256, true), "mem-ldst"), "");
	assert_contains(hardware_events(&amd), "ibs_op/ldlat=256,swfilt=1/ 11 0x0 on 0 1\n");
	assert_int_equal(hardware_attr(&amd, 0).config1, 256);
	assert_int_equal(hardware_attr(&amd, 0).config2, 1);
	assert_contains(open_memory(&amd, REQUEST(0, 30, true), NULL), "from 128 to 2048");
}

TEST(mem_record_falls_back_to_a_timer_with_registers)
{
	AUTO_HARDWARE struct hardware arm = { .driver = DRIVER_ARM };
	const u64 wanted = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_CPU;

	build_arm_hybrid();
	assert_opens(&arm, REQUEST(.for_sharing = true), NULL,
		     "cpu-clock 1 0x0 on 0 1 2 3\n" DUMMY);
	assert_contains(hardware_notices(&arm), "timer samples with the user registers");
	assert_int_equal(hardware_attr(&arm, 0).sample_type & wanted, wanted);
	assert_false(hardware_attr(&arm, 0).sample_type & PERF_SAMPLE_PHYS_ADDR);
	assert_int_equal(hardware_attr(&arm, 0).sample_regs_user, BIT(33) - 1);
	assert_true(hardware_attr(&arm, 1).mmap_data);
}

TEST(mem_record_says_what_a_timer_cannot_give)
{
	AUTO_HARDWARE struct hardware arm = { .driver = DRIVER_ARM,
					      .options.with_physical_addresses = true };

	build_arm_hybrid();
	assert_string_equal(open_memory(&arm, REQUEST(0), NULL), "");
	assert_contains(hardware_notices(&arm), "neither physical addresses nor page sizes");
	assert_false(hardware_attr(&arm, 0).sample_type & PERF_SAMPLE_PHYS_ADDR);

	arm.options.only_kernel = true;
	assert_contains(open_memory(&arm, REQUEST(0), NULL), "no data addresses in the kernel");
}

TEST(mem_record_lists_the_events_of_the_machine)
{
	AUTO_TEXT struct text text = { 0 };

	build_intel_hybrid();
	memory_events_list(&(struct capture_options){ .sysfs = "sys" }, &text);
	assert_string_equal(text_string(&text),
			    "ldlat-loads   cpu_atom/mem-loads,ldlat=30/P\n"
			    "ldlat-loads   cpu_core/mem-loads,ldlat=30/P\n"
			    "cpu-clock     timer samples with the user registers\n");
	assert_contains(run("perch c2c record -e list").out, "cpu-clock");
}

TEST(user_registers_go_by_the_names_of_perf)
{
	u64 mask;

	assert_null(user_registers_parse("x86_64", NULL, &mask));
	assert_int_equal(mask, 0xff0fff);
	assert_null(user_registers_parse("x86_64", "AX, sp,r8,flags", &mask));
	assert_int_equal(mask, 0x10281);
	assert_null(user_registers_parse("aarch64", "x1,lr,pc,vg", &mask));
	assert_int_equal(mask, BIT(1) | BIT(30) | BIT(32) | BIT(46));
	assert_refused("perch record --user-regs=nope true", "'nope' is none of the registers");
	assert_refused("perch record '--user-regs=?' true", " sp ");
}

TEST(mem_record_takes_the_options_of_record)
{
	need_recording();
	run("perch mem -t load,store rec -e cpu-clock -UN -o one.data -- -F 77 -g true");
	assert_contains(run("perch evlist -v -i one.data").out, "}: 77,");
	assert_contains(last_result().out, "CALLCHAIN");
	assert_contains(last_result().out, "exclude_kernel: 1");
	run_failing(3, "perch c2c record -uN -e cpu-clock --user-regs=sp -- sh -c 'exit 3'");
	assert_contains(run("perch evlist -v").out, "|CPU|");

	assert_refused("perch mem record -p 1234", "give --pid 1234");
	assert_refused("perch mem record -t fetch true", "neither load nor store");
	assert_refused("perch c2c record -l soon true", "not a number of cycles");
}

TEST(subcommands_have_help_and_suggestions)
{
	assert_contains(run("perch mem").rows, "\nreport show which data");
	assert_contains(run("perch help c2c").rows, "\nrecord ");
	assert_contains(run("perch help mem report").out, "--dump-raw-samples");
	assert_contains(run("perch c2c record -h").out, "-l, --ldlat");
	assert_rows("for c in 'mem record' 'mem report' 'c2c record'; do perch $c -h; done | "
		    "awk 'length > 80'",
		    "");
	assert_contains(run("perch --generate perch-mem.1").out, "perch\\-mem\\-report (1)");
	assert_contains(run("perch --generate perch-mem-record.1").out, "ldlat");
	assert_refused("perch mem reprot", "did you mean 'report'?");
	assert_refused("perch mem -t load", "name a subcommand");
}
