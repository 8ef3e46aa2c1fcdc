/* The events that need more than sysfs to be understood: caches, breakpoints and vendors' names. */
#include <linux/hw_breakpoint.h>

#include "support/hardware.h"
#include "support/kernel.h"

TEST(cache_events_have_several_spellings)
{
	AUTO_HARDWARE struct hardware amd = { .options.is_never_paused = true };

	build_amd();
	assert_events(
		&amd,
		"LLC-misses,l1d-write,L1-icache-loads-misses,d-tlb-speculative-read-miss,node-refs",
		"LLC-misses 3 0x10002 on 0 1\nl1d-write 3 0x100 on 0 1\n"
		"L1-icache-loads-misses 3 0x10001 on 0 1\n"
		"d-tlb-speculative-read-miss 3 0x10203 on 0 1\nnode-refs 3 0x6 on 0 1\n");
	assert_events(&amd, "branch-misses,branch-load-misses",
		      "branch-misses 0 0x5 on 0 1\nbranch-load-misses 3 0x10005 on 0 1\n");
	assert_contains(hardware_open(&amd, "LLC"), "unknown event");
	assert_contains(hardware_open(&amd, "LLC-loads-"), "unknown event");
	assert_contains(hardware_open(&amd, "LLC-loadsx"), "unknown event");
}

TEST(blanks_around_events_are_ignored)
{
	AUTO_HARDWARE struct hardware amd = { .options.is_never_paused = true };

	build_amd();
	assert_events(&amd, "cycles:u ,\n\t{ cs , mem:0x10/8 } \r\n",
		      "cycles:u 0 0x0 on 0 1\ncs 1 0x3 on 0 1\nmem:0x10/8 5 0x0 on 0 1\n");
}

TEST(an_unknown_event_says_if_there_are_no_hardware_counters)
{
	AUTO_HARDWARE struct hardware machine = { 0 };

	build_amd();
	assert_lacks(hardware_open(&machine, "cpu_core/event=0x3c/"), "no hardware counters");
	run("rm -r sys/bus/event_source/devices/*");
	assert_contains(hardware_open(&machine, "cpu/event=0x3c/"), "no hardware counters");
}

TEST(breakpoints_have_an_address_a_length_and_an_access)
{
	AUTO_HARDWARE struct hardware amd = { .options.is_never_paused = true };

	build_amd();
	assert_events(&amd,
		      "mem:0x1000/8:w:u,{mem:4096,cs},MEM:0x2000:X,mem:0x30/2/period=7,name=b/k",
		      "mem:0x1000/8:w:u 5 0x0 on 0 1\nmem:4096 5 0x0 on 0 1\ncs 1 0x3 on 0 1\n"
		      "MEM:0x2000:X 5 0x0 on 0 1\nb 5 0x0 on 0 1\n");

	struct perf_event_attr written = hardware_attr(&amd, 0), plain = hardware_attr(&amd, 1),
			       named = hardware_attr(&amd, 4);
	assert_true(written.bp_addr == 0x1000 && written.bp_len == 8 && written.exclude_kernel);
	assert_int_equal(written.bp_type, HW_BREAKPOINT_W);
	assert_true(!written.freq && written.sample_period == 1);
	assert_true(plain.bp_addr == 4096 && plain.bp_len == 4);
	assert_int_equal(plain.bp_type, HW_BREAKPOINT_RW);
	assert_int_equal(hardware_attr(&amd, 3).bp_type, HW_BREAKPOINT_X);
	assert_true(named.bp_len == 2 && named.sample_period == 7 && named.exclude_user);
}

TEST(breakpoints_that_make_no_sense_are_explained)
{
	AUTO_HARDWARE struct hardware amd = { 0 };

	build_amd();
	assert_contains(hardware_open(&amd, "mem:"), "a breakpoint is written as in");
	assert_contains(hardware_open(&amd, "mem:40ab"), "a breakpoint is written as in");
	assert_contains(hardware_open(&amd, "mem:0x10000000000000000"), "is written as in");
	assert_contains(hardware_open(&amd, "mem:0x10/0"), "length is a number of bytes above 0");
	assert_contains(hardware_open(&amd, "mem:0x10:wx"), "access is r, w, rw or x");
	assert_contains(hardware_open(&amd, "mem:0x10:wu"), "access is r, w, rw or x");
	assert_contains(hardware_open(&amd, "mem:0x10:z"), "the modifiers are");
	assert_contains(hardware_open(&amd, "duration_time"), "only `perch stat` counts it");
}

/* libpfm4 has only the tables of the architecture that it was built for. */
#ifdef __x86_64__

/* The numbers are those of the vendors' manuals. */
TEST(vendor_names_are_encoded_for_the_model)
{
	AUTO_HARDWARE struct hardware machine = { .options.is_never_paused = true };

	build_amd();
	setenv("LIBPFM_FORCE_PMU", "skl", true);
	assert_events(&machine,
		      "mem_load_retired.l3_miss:u,cpu/BR_MISP_RETIRED.ALL_BRANCHES,period=9/,"
		      "cycle_activity.stalls_total,inst_retired.any",
		      "mem_load_retired.l3_miss:u 4 0x20d1 on 0 1\n"
		      "cpu/BR_MISP_RETIRED.ALL_BRANCHES,period=9/ 4 0xc5 on 0 1\n"
		      "cycle_activity.stalls_total 4 0x40004a3 on 0 1\n"
		      "inst_retired.any 0 0x1 on 0 1\n");
	assert_true(hardware_attr(&machine, 0).exclude_kernel);
	assert_false(hardware_attr(&machine, 2).exclude_kernel);
	assert_contains(hardware_open(&machine, "mem_load_retired.l3_mis"),
			"did you mean 'mem_load_retired.l3_miss'?");

	setenv("LIBPFM_FORCE_PMU", "amd64_fam19h_zen3", true);
	assert_events(&machine, "retired_instructions", "retired_instructions 4 0xc0 on 0 1\n");
	assert_contains(hardware_open(&machine, "inst_retired.any"), "unknown event");
	unsetenv("LIBPFM_FORCE_PMU");
}

TEST(vendor_names_go_only_to_the_type_of_core_that_has_them)
{
	AUTO_HARDWARE struct hardware intel = { 0 };

	build_intel_hybrid();
	setenv("LIBPFM_FORCE_PMU", "icl", true);
	assert_events(&intel, "mem_load_retired.l3_miss,inst_retired.any:u",
		      "cpu_core/mem_load_retired.l3_miss/ 4 0x20d1 on 0 1\n"
		      "cpu_atom/inst_retired.any/u 0 0xa00000001 on 2 3\n"
		      "cpu_core/inst_retired.any/u 0 0x400000001 on 0 1\n"
		      "dummy:u 1 0x9 on 0 1 2 3\n");
	assert_contains(hardware_open(&intel, "cpu_atom/mem_load_retired.l3_miss/"),
			"cpu_atom has no event or term");
	unsetenv("LIBPFM_FORCE_PMU");
}

#endif
