/* Counting on simulated PMUs, where the true counts are known. */
#include "cli/commands/stat/stat_options.h"
#include "support/hardware.h"
#include "support/test.h"

enum {
	CPUS = 4,
	MS = 1000000
};

/*
 * In each nanosecond, the target causes 2 cycles, 3 instructions and 1 of any other event. The
 * first member lets the calls of the hardware find the rest.
 */
struct machine {
	struct hardware hardware;
	u64 time[CPUS];		  /* that the target spends on each CPU */
	double multiplexed[CPUS]; /* the fraction of it in which a hardware event has no counter */
	u64 clock_skew;		  /* added to the software events on CPU 0 */
	bool cycles_never_wait;	  /* they have a fixed counter */
	size_t most_counters, most_in_cgroups;
};

static bool can_run_on(const struct machine *machine, const struct mock_counter *counter, int cpu)
{
	const struct attr *attr = &counter->attr;
	u32 pmu = attr_is_generic_hardware(attr) ? attr->config >> 32 : attr->type;

	if (counter->cpu >= 0)
		return cpu == counter->cpu;
	if (machine->hardware.driver == DRIVER_ARM && attr->type != PERF_TYPE_SOFTWARE)
		return pmu == 9 ? cpu == 2 : pmu == 10 ? cpu == 3 : cpu < 2;
	return pmu == 4 ? cpu < 2 : pmu == 10 ? cpu >= 2 : true;
}

static int group_of(const struct mock_counter *counter)
{
	return counter->leader_fd < 0 ? counter->fd : counter->leader_fd;
}

/* A group runs only where all its members can. */
static bool is_on_cpu(const struct machine *machine, const struct mock_counter *counter, int cpu)
{
	vector_each (member, &machine->hardware.counters) {
		if (group_of(member) == group_of(counter) && !can_run_on(machine, member, cpu))
			return false;
	}
	return true;
}

static ssize_t read_simulated(void *data, int fd, void *bytes, size_t size)
{
	struct machine *machine = data;
	const struct mock_counter *counter = machine->hardware.counters.items;
	u64 enabled = 0, running = 0;

	while (counter->fd != fd)
		counter++;
	machine->most_counters = MAX(machine->most_counters, machine->hardware.counters.count);

	size_t in_cgroups = 0;
	vector_each (other, &machine->hardware.counters)
		in_cgroups += other->cgroup != 0;
	machine->most_in_cgroups = MAX(machine->most_in_cgroups, in_cgroups);

	bool is_software = counter->attr.type == PERF_TYPE_SOFTWARE;
	bool follows_thread = counter->attr.flags & ATTR_INHERIT;
	u32 config = counter->attr.type == PERF_TYPE_HARDWARE ? counter->attr.config : NO_ID;
	bool never_waits = is_software || (machine->cycles_never_wait && !config);
	for (int cpu = 0; cpu < CPUS; cpu++) {
		u64 time = machine->time[cpu] + (is_software && !cpu ? machine->clock_skew : 0);

		enabled += follows_thread || cpu == counter->cpu ? time : 0;
		if (is_on_cpu(machine, counter, cpu))
			running += (u64)((double)time *
					 (never_waits ? 1 : 1 - machine->multiplexed[cpu]));
	}

	const u64 reading[] = { running * (config < 2 ? 2 + config : 1), enabled, running };
	assert_int_equal(counter->attr.read_format,
			 PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
	assert_int_equal(size, sizeof(reading));
	memcpy(bytes, reading, size);
	return (ssize_t)size;
}

/* What `perch stat OPTIONS true` prints, or its error. It lasts until the next call. */
static const char *stat_of(struct machine *machine, const char *line)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_TEXT struct text text = { 0 };
	struct hardware *hardware = &machine->hardware;
	struct stat_options options = stat_options_defaults();
	const struct option_table tables[] = { { stat_option_rows, &options }, { 0 } };
	char **words = (char **)arena_split(&arena, arena_format(&arena, "%s true", line), " ");
	struct counting counting = { &options.counting, words, &hardware->notices };
	bool wants_help = false;

	hardware_close(hardware);
	options.counting.capture.calls = hardware_options(hardware).calls;
	options.counting.capture.sysfs = "sys";
	options.counting.capture.cgroupfs = "sys/fs/cgroup";
	options.style.groups_digits = false;
	hardware->calls.read = read_simulated;
	assert_null(options_parse(&(struct option_set){ tables, "" }, words, &wants_help));
	assert_null(stat_options_settle(&options, words));

	struct error *error = counting_start(&counting);
	for (u64 run = 0; !error && run < options.repeats; run++) {
		error = counting_run(&counting);
		if (run + 1 < options.repeats) { /* the next run is on the other cores */
			const u64 *time = machine->time;

			memcpy(machine->time, (u64[]){ time[3], time[2], time[1], time[0] },
			       sizeof(machine->time));
		}
	}
	if (error)
		text_add(&text, error->message);
	else
		counts_print(&counting, &options.style, &text);
	error_destroy(error);
	counting_deinit(&counting);
	stat_options_deinit(&options);
	return arena_string(&hardware->header.arena, text_string(&text));
}

static void machine_close(struct machine *machine)
{
	hardware_close(&machine->hardware);
}

#define AUTO_MACHINE __attribute__((cleanup(machine_close)))
#define assert_stat(machine, line, expected) assert_string_equal(stat_of(machine, line), expected)

TEST(multiplexed_counts_are_scaled_up)
{
	AUTO_MACHINE struct machine amd = { .time = { 6 * MS, 2 * MS },
					    .multiplexed = { 0.75, 0 } };

	build_amd();
	assert_stat(&amd, "-x, -e cycles,faults",
		    "16000000,,cycles,3500000,43.75,,\n8000000,,faults,8000000,100.00,,\n");
	assert_int_equal(amd.most_counters, 2);
	assert_stat(&amd, "-x, --no-scale -M cycles_frequency",
		    "7000000,,cpu-cycles,3500000,43.75,2.0,GHz  cycles_frequency\n"
		    "8.00,msec,task-clock,8000000,100.00,,\n");
	assert_contains(stat_of(&amd, "-e cycles"),
			"\n          16000000      cycles                                          "
			"                        (43.75%)\n");
	assert_stat(&amd, "-j -e cycles",
		    "{\"counter-value\" : \"16000000.000000\", \"unit\" : \"\", \"event\" : "
		    "\"cycles\", "
		    "\"event-runtime\" : 3500000, \"pcnt-running\" : 43.75}\n");
	amd.multiplexed[0] = amd.multiplexed[1] = 1;
	assert_stat(&amd, "-x, -e cycles", "<not counted>,,cycles,0,0.00,,\n");
}

TEST(a_ratio_does_not_depend_on_whether_counts_are_scaled)
{
	AUTO_MACHINE struct machine amd = { .time = { 4 * MS },
					    .multiplexed = { 0.75 },
					    .cycles_never_wait = true };

	build_amd();
	assert_contains(stat_of(&amd, "-x, -M insn_per_cycle"),
			"\n12000000,,instructions,1000000,25.00,1.5,");
	assert_contains(stat_of(&amd, "-x, --no-scale -M insn_per_cycle"),
			"\n3000000,,instructions,1000000,25.00,1.5,");
}

TEST(default_metrics_come_from_the_counts)
{
	AUTO_MACHINE struct machine amd = { .time = { MS } };

	build_amd();
	assert_contains(
		stat_of(&amd, "-x, -d"),
		"1000000,,page-faults,1000000,100.00,1000000000.0,faults/sec  "
		"page_faults_per_second\n"
		"2000000,,cpu-cycles,1000000,100.00,2.0,GHz  cycles_frequency\n"
		"3000000,,instructions,1000000,100.00,1.5,instructions  insn_per_cycle\n"
		",,,,,0.33,stalled_cycles_per_instruction\n"
		"1000000,,stalled-cycles-frontend,1000000,100.00,0.50,frontend_cycles_idle\n"
		"1000000,,stalled-cycles-backend,1000000,100.00,0.50,backend_cycles_idle\n"
		"1000000,,branches,1000000,100.00,1000.0,M/sec  branch_frequency\n"
		"1000000,,branch-misses,1000000,100.00,100.0,%  branch_miss_rate\n"
		"1000000,,L1-dcache-loads,1000000,100.00,,\n"
		"1000000,,L1-dcache-load-misses,1000000,100.00,100.0,%  l1d_miss_rate\n");
	assert_lacks(stat_of(&amd, "-x, -d"), "TLB");
	assert_contains(stat_of(&amd, "-x, -dd -e cs"), "dtlb_miss_rate");
	assert_lacks(stat_of(&amd, "-x, -dd -e cs"), "cycles");
}

TEST(unsupported_events_are_shown_only_if_they_were_named)
{
	AUTO_MACHINE struct machine amd = {
		.hardware.missing_event = { 3, PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
		.time = { MS }
	};

	build_amd();
	assert_lacks(stat_of(&amd, "-x,"), "backend");
	assert_stat(&amd, "-x, -e {stalled-cycles-backend,cycles}",
		    "<not supported>,,stalled-cycles-backend,0,100.00,,\n"
		    "2000000,,cycles,1000000,100.00,,\n");
	assert_stat(&amd, "-e stalled-cycles-backend",
		    "this machine cannot count stalled-cycles-backend");
}

TEST(time_on_the_other_type_of_core_is_not_scaled_up)
{
	AUTO_MACHINE struct machine intel = { .time = { 5 * MS, 4 * MS, MS }, .clock_skew = 9000 };

	build_intel_hybrid();
	assert_stat(
		&intel, "-x, -M insn_per_cycle,cycles_frequency",
		"2000000,,cpu_atom/cpu-cycles/,1000000,100.00,2.0,GHz  cycles_frequency\n"
		"18000000,,cpu_core/cpu-cycles/,9000000,100.00,2.0,GHz  cycles_frequency\n"
		"3000000,,cpu_atom/instructions/,1000000,100.00,1.5,instructions  insn_per_cycle\n"
		"27000000,,cpu_core/instructions/,9000000,100.00,1.5,instructions  "
		"insn_per_cycle\n"
		"10.01,msec,task-clock,10009000,100.00,,\n");
	assert_stat(&intel, "-x, --hybrid-merge -e cycles:u",
		    "20000000,,cycles:u,10000000,100.00,,\n");
	assert_stat(&intel, "-x, -e cpu_atom/cycles/",
		    "2000000,,cpu_atom/cycles/,1000000,100.00,,\n");
	assert_stat(&intel, "-x, --cputype atom -e cycles,cpu_core/instructions/",
		    "2000000,,cpu_atom/cycles/,1000000,100.00,,\n"
		    "27000000,,cpu_core/instructions/,9000000,100.00,,\n");
	assert_contains(stat_of(&intel, "--cputype tiny"), "no type of core called 'tiny'");
}

TEST(multiplexing_on_a_hybrid_cpu_is_scaled_to_the_time_on_that_type_of_core)
{
	AUTO_MACHINE struct machine intel = { .time = { 8 * MS, 0, 0, 2 * MS },
					      .multiplexed = { 0, 0, 0.75, 0.75 } };

	build_intel_hybrid();
	assert_stat(&intel, "-x, -e cycles",
		    "4000000,,cpu_atom/cycles/,500000,25.00,,\n"
		    "16000000,,cpu_core/cycles/,8000000,100.00,,\n");
	assert_stat(&intel, "-x, --hybrid-merge -M cycles_frequency",
		    "20000000,,cpu-cycles,8500000,85.00,2.0,GHz  cycles_frequency\n"
		    "10.00,msec,task-clock,10000000,100.00,,\n");
}

TEST(software_events_of_a_hybrid_group_are_counted_once)
{
	AUTO_MACHINE struct machine intel = { .time = { 3 * MS, 0, MS } };

	build_intel_hybrid();
	assert_stat(&intel, "-x, -e {cycles,faults}",
		    "2000000,,cpu_atom/cycles/,1000000,100.00,,\n"
		    "4000000,,faults,4000000,100.00,,\n"
		    "6000000,,cpu_core/cycles/,3000000,100.00,,\n");
	assert_stat(&intel, "-x, -e {faults,cycles}",
		    "4000000,,faults,4000000,100.00,,\n"
		    "2000000,,cpu_atom/cycles/,1000000,100.00,,\n"
		    "6000000,,cpu_core/cycles/,3000000,100.00,,\n");
}

TEST(runs_on_different_types_of_core_have_means_that_add_up)
{
	AUTO_MACHINE struct machine intel = { .time = { 3 * MS } };

	build_intel_hybrid();
	/* Two runs of 6 million cycles on a core, and one on an atom. */
	assert_stat(&intel, "-x, -r 3 -e cycles",
		    "2000000,,cpu_atom/cycles/,100.00%,1000000,100.00,,\n"
		    "4000000,,cpu_core/cycles/,50.00%,2000000,100.00,,\n");
}

TEST(a_merge_does_not_hide_a_type_of_core_that_lacks_the_event)
{
	AUTO_MACHINE struct machine intel = {
		.hardware.missing_event = { 0xc, PERF_COUNT_HW_BUS_CYCLES }, .time = { MS, 0, MS }
	};

	build_intel_hybrid();
	assert_stat(&intel, "-x, --hybrid-merge -e bus-cycles",
		    "<not supported>,,cpu_atom/bus-cycles/,0,100.00,,\n"
		    "1000000,,cpu_core/bus-cycles/,1000000,100.00,,\n");
	assert_contains(stat_of(&intel, "-x, -e {faults,bus-cycles}"), "2000000,,faults,");
}

TEST(each_arm_core_is_counted_whether_or_not_events_can_name_their_pmu)
{
	const unsigned versions[] = { LINUX(6, 1), LINUX(6, 12) };

	build_arm_hybrid();
	array_each (version, versions) {
		AUTO_MACHINE struct machine arm = { { .driver = DRIVER_ARM, .version = *version },
						    .time = { MS, 2 * MS, 4 * MS },
						    .multiplexed = { 0, 0, 0.5 } };

		assert_stat(&arm, "-x, -e cycles",
			    "6000000,,armv8_cortex_a55/cycles/,3000000,100.00,,\n"
			    "8000000,,armv8_cortex_a78/cycles/,2000000,50.00,,\n"
			    "<not counted>,,armv8_cortex_x1/cycles/,0,100.00,,\n");
	}
}

TEST(whole_cpus_are_scaled_one_by_one_and_added_up_by_place)
{
	AUTO_MACHINE struct machine intel = { .time = { MS, 2 * MS, 3 * MS, 4 * MS },
					      .multiplexed = { 0.5 } };

	build_intel_hybrid();
	run("cd sys/devices/system/cpu && for c in 0 1 2 3; do mkdir -p cpu$c/topology "
	    "cpu$c/node$((c / 3)) && echo $((c / 2)) >cpu$c/topology/physical_package_id && "
	    "echo $((c < 2 ? 0 : 7 - c)) >cpu$c/topology/core_id; done");
	assert_stat(&intel, "-x, -a -A -e cycles",
		    "CPU2,6000000,,cpu_atom/cycles/,3000000,100.00,,\n"
		    "CPU3,8000000,,cpu_atom/cycles/,4000000,100.00,,\n"
		    "CPU0,2000000,,cpu_core/cycles/,500000,50.00,,\n"
		    "CPU1,4000000,,cpu_core/cycles/,2000000,100.00,,\n");
	assert_stat(&intel, "-x, -C 0-1 -e cycles", "6000000,,cpu_core/cycles/,2500000,83.33,,\n");
	assert_stat(&intel, "-x, -a --per-core -e cs",
		    "S0-D0-C0,2,3000000,,cs,3000000,100.00,,\n"
		    "S1-D0-C4,1,4000000,,cs,4000000,100.00,,\n"
		    "S1-D0-C5,1,3000000,,cs,3000000,100.00,,\n");
	assert_stat(&intel, "-x, -a --per-node -e cs",
		    "N0,3,6000000,,cs,6000000,100.00,,\nN1,1,4000000,,cs,4000000,100.00,,\n");
	assert_contains(stat_of(&intel, "-j -a --per-socket -e cs"),
			"{\"socket\" : \"S1\", \"counters\" : 2, \"counter-value\" : \"7000000.0");
	assert_contains(stat_of(&intel, "-a -A -e cs"),
			"for 'system wide':\n\nCPU0              1000000      cs ");
	assert_contains(stat_of(&intel, "-C 0 -e cpu_atom/cycles/"), "on the chosen CPUs");
}

TEST(uncore_events_count_whole_cpus_in_their_own_units)
{
	AUTO_MACHINE struct machine amd = { .time = { MS, MS } };

	build_amd();
	run("for n in 0 1; do d=sys/bus/event_source/devices/imc_$n; mkdir -p $d/events && "
	    "echo 3$n >$d/type && echo 1 >$d/cpumask && echo config=4 >$d/events/reads && "
	    "echo MiB >$d/events/reads.unit && echo 6.103515625e-5 >$d/events/reads.scale; done");
	assert_stat(&amd, "-x, -e reads,imc/reads/,imc_1/reads/",
		    "122.07,MiB,reads,2000000,100.00,,\n122.07,MiB,imc/reads/,2000000,100.00,,\n"
		    "61.04,MiB,imc_1/reads/,1000000,100.00,,\n");
	assert_contains(stat_of(&amd, "-x, -e cs,imc_1/reads/"),
			"<not supported>,MiB,imc_1/reads/");
	assert_contains(hardware_notices(&amd.hardware), "so it needs -a or -C");
}

TEST(counting_falls_back_to_user_space)
{
	AUTO_MACHINE struct machine amd = { .hardware.is_unprivileged = true, .time = { MS } };

	build_amd();
	assert_stat(&amd, "-x, -e cycles", "2000000,,cycles:u,1000000,100.00,,\n");
	assert_contains(hardware_notices(&amd.hardware), "only user space may be counted");
	assert_contains(stat_of(&amd, "-e cycles:k"), "the kernel forbids counting");
	assert_contains(stat_of(&amd, "-a"), "the kernel forbids counting");
}

TEST(rows_name_their_cgroups)
{
	AUTO_MACHINE struct machine amd = { .time = { MS, MS } };

	build_amd();
	run("mkdir -p sys/fs/cgroup/web sys/fs/cgroup/db");
	assert_stat(&amd, "-x, -e cs,cs,cs -G web,db",
		    "2000000,,cs,web,2000000,100.00,,\n2000000,,cs,db,2000000,100.00,,\n"
		    "2000000,,cs,,2000000,100.00,,\n");
	assert_int_equal(amd.most_in_cgroups, 4);
	assert_contains(stat_of(&amd, "-j -G db"),
			"\"event\" : \"cpu-clock\", \"cgroup\" : \"db\", ");
}
