#include "support/hardware.h"
#include "support/kernel.h"
#include "view/text/catalog_text.h"

/* What `perch list WORDS` prints on simulated hardware. It lasts until the next call. */
static const char *list_of(struct hardware *hardware, const char *words, struct catalog_style style)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_TEXT struct text text = { 0 };

	hardware_close(hardware);

	struct catalog catalog = { "sys", hardware_options(hardware).calls, &hardware->notices };
	struct error *error = catalog_fill(&catalog, (char **)arena_split(&arena, words, " "));
	if (error)
		text_add(&text, error->message);
	else
		catalog_print(&catalog, &style, &text);
	error_destroy(error);
	catalog_deinit(&catalog);
	return arena_string(&hardware->header.arena, text_string(&text));
}

static const struct catalog_style names = { .only_names = true },
				  described = { .descriptions = true };

TEST(list_has_what_each_type_of_core_can_count)
{
	AUTO_HARDWARE struct hardware intel = { .missing_event = { 0xc,
								   PERF_COUNT_HW_BUS_CYCLES } };

	build_intel_hybrid();
	assert_string_equal(
		list_of(&intel, "bus-cycles", described),
		"\nhardware:\n  bus-cycles\n       [Cycles of the bus. Unit: cpu_core]\n");
	assert_contains(list_of(&intel, "hw", described), "[Instructions retired. Unit: cpu_atom]");
	assert_lacks(list_of(&intel, "hw", names), "LLC");
	assert_contains(list_of(&intel, "CACHE", names), " LLC-load-misses LLC-loads ");
	assert_contains(list_of(&intel, "metric", names), " insn_per_cycle ");
	assert_string_equal(list_of(&intel, "cpu_*mem-lo?ds", names),
			    "cpu_atom/mem-loads/ cpu_core/mem-loads/\n");
	assert_contains(list_of(&intel, "clockticks", (struct catalog_style){ .encodings = true }),
			"  uncore_clock/clockticks/                           [Kernel PMU event]\n"
			"        uncore_clock/event=0xff/\n");
}

TEST(list_of_tracepoints_needs_tracefs)
{
	AUTO_HARDWARE struct hardware amd = { 0 };

	build_amd();
	assert_contains(list_of(&amd, "sched:*", names), "tracefs must be mounted");
	assert_contains(list_of(&amd, "faults", names), "minor-faults");
	assert_contains(hardware_notices(&amd), "tracefs must be mounted");
	add_scheduler_tracepoints();
	assert_string_equal(list_of(&amd, "sched:*", names),
			    "sched:sched_switch sched:sched_waking\n");
	assert_string_equal(list_of(&amd, "*:*king tool", names),
			    "duration_time system_time user_time sched:sched_waking\n");
}

TEST(list_names_software_events_that_stat_takes)
{
	need_recording();
	assert_contains(run("perch list sw").out, "\n  context-switches\n       [");
	assert_lacks(run("perch list --no-desc sw").out, "[");
	run("perch stat -e \"$(perch list sw --raw-dump | tr ' ' ,)\" true");
	assert_lacks(last_result().err, "<not supported>");
	assert_rows(
		"perch list -j -o list.json --unit software task-cl && python3 -c 'import json; "
		"print(*(e[\"EventName\"] for e in json.load(open(\"list.json\"))))'",
		"task-clock\n");
	assert_contains(run("perch list no-such-thing").err, "no such events");
	assert_refused("perch list sdt", "perf's category 'sdt' is not supported");
}

#ifdef __x86_64__
TEST(list_has_the_vendors_names_of_the_model)
{
	run("LIBPFM_FORCE_PMU=skl perch list --details inst_retired");
	assert_contains(last_result().out, "\n  inst_retired.any\n");
	assert_contains(last_result().out, "\n  br_inst_retired.near_call\n");
	assert_contains(last_result().out, "type=4,config=0x2c4\n");
	assert_lacks(run("LIBPFM_FORCE_PMU=amd64_fam19h_zen3 perch list pfm").out,
		     "inst_retired.any");
	assert_contains(last_result().out, "\n  retired_instructions\n");
}
#endif
