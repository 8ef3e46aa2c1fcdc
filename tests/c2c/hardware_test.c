/* `c2c report` on the samples of memory-sampling hardware. */
#include <linux/perf_event.h>

#include "support/threads.h"

#define LOAD(level, snoop)                                                                         \
	(PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level) |                    \
	 PERF_MEM_S(SNOOP, snoop))
#define STORE(outcome) (PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, outcome))
#define FAR(number, snoop)                                                                         \
	(LOAD(HIT, snoop) | PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(LVLNUM, number))
#define PEER PERF_MEM_S(SNOOPX, PEER)

struct memory_sample {
	s32 tid;
	u32 cpu;
	enum action action;
	u64 address, source, latency;
	s32 pid;
	u32 pmu; /* of a hybrid CPU */
};

/* Two nodes have two CPUs each. The first has the first 5 MB of memory, and the second the next
 * one. */
static void describe_nodes(struct recording *r)
{
	struct bytes *cpus = feature(r, FEATURE_NUMA_TOPOLOGY),
		     *memory = feature(r, FEATURE_MEM_TOPOLOGY);

	put(feature(r, FEATURE_NRCPUS), 4, 4);
	put(feature(r, FEATURE_NRCPUS), 4, 4);
	put(cpus, 2, 4);
	put(memory, 1, 8);
	put(memory, 1 << 20, 8);
	put(memory, 2, 8);
	for (u32 node = 0; node < 2; node++) {
		put(cpus, node, 4);
		put(cpus, 0, 8);
		put(cpus, 0, 8);
		put_string(cpus, node ? "2-3" : "0-1");
		put(memory, node, 8);
		put(memory, 64, 8);
		put(memory, 64, 8);
		put(memory, node ? 0x20 : 0x1f, 8);
	}
}

/* NULL ends the names. With several, loads have the even events and stores the odd ones. */
static void start_hardware(struct recording *r, u32 type, const char *const *names)
{
	recording_deinit(r);
	for (; *names; names++)
		add_event(r, (struct event_spec){ *names, type, r->events.count + 1,
						  type == TYPE_RAW ? 2 << ATTR_PRECISE_SHIFT : 0,
						  SAMPLE_ADDR | SAMPLE_WEIGHT | SAMPLE_DATA_SRC |
							  SAMPLE_PHYS_ADDR });
	describe_nodes(r);
	start_threads(r);
}

static void start_intel(struct recording *r)
{
	start_hardware(r, TYPE_RAW,
		       (const char *[]){ "cpu/mem-loads,ldlat=30/P", "cpu/mem-stores/P", NULL });
}

static void add_accesses(struct recording *r, unsigned count, struct memory_sample sample)
{
	struct bytes rest = new_bytes(r);
	bool is_second = r->events.count > 1 && sample.source & PERF_MEM_OP_STORE;

	put(&rest, sample.latency, 8);
	put(&rest, sample.source, 8);
	put(&rest, sample.address, 8);
	while (count--)
		add_sample(r,
			   (struct sample_spec){ 2 * sample.pmu + is_second, sample.pid, sample.tid,
						 sample.cpu, .ip = code_of(sample.action),
						 .address = sample.address, .after_chain = &rest });
	text_deinit(&rest.text);
}

#define add(count, ...) add_accesses(r, count, (struct memory_sample){ __VA_ARGS__ })

static void record_two_lines(struct recording *r)
{
	start_intel(r);
	add(30, FIRST, 0, PRODUCE, HEAP, LOAD(L3, HITM), 200);
	add(5, FIRST, 1, PRODUCE, HEAP, LOAD(L1, NONE), 7);
	add(20, FIRST, 0, PRODUCE, HEAP, STORE(HIT));
	add(10, SECOND, 2, CONSUME, HEAP + 8, LOAD(REM_CCE1, HITM), 400);
	add(4, SECOND, 3, CONSUME, HEAP + 8, STORE(MISS));
	add(10, FIRST, 0, COUNT_SLOT, HEAP + 64, LOAD(L2, HITM), 100);
	add(6, THIRD, 1, COUNT_SLOT, HEAP + 64, LOAD(L2, HITM) | PEER | PERF_MEM_S(LOCK, LOCKED),
	    50);
	add(2, FIRST, 0, COUNT_SLOT, HEAP + 128, STORE(HIT));
	add(3, FIRST, 0, READ_LIMIT, HEAP + 208, LOAD(LOC_RAM, HIT) | PERF_MEM_S(BLK, DATA), 300);
	add(1, FIRST, 0, READ_LIMIT, 0, LOAD(L1, NONE));
	add(1, FIRST, 0, IDLE, 0, PERF_MEM_S(OP, NA));
	save(r);
}

#define NONZERO " | grep -vE '^=|: +0([.]0%)?$'"
#define LINES " | sed -n '/Line Table/,/Pareto/p' | grep '^ *[0-9]'"
#define ROWS " | sed -n '/Pareto/,$p' | grep '^ *[0-9]'"

TEST(the_statistics_count_every_sample_once)
{
	record_two_lines(r);
	assert_rows("perch c2c report --stats" NONZERO,
		    "Trace Event Information\n"
		    "Total records : 92\n"
		    "Locked Load/Store Operations : 6\n"
		    "Load Operations : 65\n"
		    "Loads - no mapping : 1\n"
		    "Load L1D hit : 5\n"
		    "Load LLC hit : 46\n"
		    "Load Local HITM : 46\n"
		    "Load Remote HITM : 10\n"
		    "Load Local DRAM : 3\n"
		    "Load MESI State Shared : 3\n"
		    "Load LLC Misses : 13\n"
		    "Load access blocked by data : 3\n"
		    "Load HIT Local Peer : 6\n"
		    "LLC Misses to Local DRAM : 23.1%\n"
		    "LLC Misses to Remote cache (HITM) : 76.9%\n"
		    "Store Operations : 26\n"
		    "Store L1D Hit : 22\n"
		    "Store L1D Miss : 4\n"
		    "Unable to parse data source : 1\n"
		    "Global Shared Cache Line Event Information\n"
		    "Total Shared Cache Lines : 2\n"
		    "Load HITs on shared lines : 61\n"
		    "L1D hits on shared lines : 5\n"
		    "LLC hits on shared lines : 46\n"
		    "Load hits on peer cache or nodes : 6\n"
		    "Locked Access on shared lines : 6\n"
		    "Store HITs on shared lines : 24\n"
		    "Store L1D hits on shared lines : 20\n"
		    "Total Merged records : 80\n"
		    "c2c details\n"
		    "Events : cpu/mem-loads,ldlat=30/P\n"
		    ": cpu/mem-stores/P\n"
		    "Cachelines sort on : Total HITMs\n"
		    "Cacheline data grouping : offset,iaddr\n");
}

TEST(lines_are_ranked_by_the_chosen_metric)
{
	record_two_lines(r);
	assert_rows("perch c2c report --stdio" LINES,
		    "0 0x500000 1 2 71.43% 40 30 10 69 45 24 20 4 0 0 5 0 0 30 0 10 0 0\n"
		    "1 0x500040 1 1 28.57% 16 16 0 16 16 0 0 0 0 0 0 0 0 16 0 0 0 0\n");
	assert_rows("perch c2c report -d lcl" LINES " | cut -c 8-50",
		    "0x500000 1 2 65.22%\n0x500040 1 1 34.78%\n");
	assert_rows("perch c2c report -d rmt" LINES " | cut -c 8-50", "0x500000 1 2 100.00%\n");
	assert_rows("perch c2c report -d peer" LINES " | cut -c 8-77",
		    "0x500040 1 1 100.00% 6 6 0\n");
	assert_rows("perch c2c report --double-cl" LINES " | cut -c 8-59",
		    "0x500000 1 3 100.00% 56\n");
	assert_rows("perch c2c report --show-all" LINES " | cut -c 8-27",
		    "0x500000\n0x500040\n0x500080\n0x5000c0\n");
}

TEST(a_line_is_shown_from_a_thousandth_of_the_hitms_on)
{
	start_intel(r);
	add(1997, FIRST, 0, PRODUCE, HEAP, LOAD(L3, HITM));
	add(2, FIRST, 0, PRODUCE, HEAP + 64, LOAD(L3, HITM));
	add(1, FIRST, 0, PRODUCE, HEAP + 128, LOAD(L3, HITM));
	save(r);
	assert_rows("perch c2c report" LINES " | cut -c 8-27", "0x500000\n0x500040\n");
	assert_contains(run("perch c2c report").rows, "Total Shared Cache Lines : 3\n");
	assert_contains(last_result().rows, "LLC Misses to Local DRAM : 0.0%\n");
	assert_contains(last_result().out, "The samples do not show whether");
}

TEST(the_rows_of_a_line_are_grouped_as_asked)
{
	record_two_lines(r);
	assert_rows("perch c2c report -d rmt" ROWS,
		    "0 10 30 20 4 0 0x500000\n"
		    "0.00% 100.00% 100.00% 0.00% 0.00% 0x0 1 1 0x401004 0 200 7 55 2 [.] produce "
		    "app app.c:6 0\n"
		    "100.00% 0.00% 0.00% 100.00% 0.00% 0x8 1 1 0x401009 400 0 0 14 2 [.] consume "
		    "app app.c:7 1\n");
	assert_rows("perch c2c report -c pid,tid -NN" ROWS " | tail -2",
		    "0.00% 62.50% 0.00% 0.00% 0.00% 0x0 1 1 100 101:first 0 100 0 10 1 0{0}\n"
		    "0.00% 37.50% 0.00% 0.00% 0.00% 0x0 1 1 100 103:third 0 50 0 6 1 0{1}\n");
	assert_rows("perch c2c report -c dso -N" ROWS " | tail -1",
		    "0.00% 100.00% 0.00% 0.00% 0.00% 0x0 1 1 0 81 0 16 2 app 0{ 2 100.0% n/a}\n");
	assert_lacks(run("perch c2c report --no-source").out, "app.c");
	assert_rows("perch c2c report --jobs 1 >one; perch c2c report --jobs 7 | cmp - one", "");
}

TEST(comments_give_the_verdict_and_the_members)
{
	record_two_lines(r);
	assert_rows("perch c2c report | sed -n 's/^#   \\([a-z]\\)/\\1/p'",
		    "false sharing\n"
		    "type struct counters (24 bytes)\n"
		    "first (101) 0 8 counters.produced 35 20 false produce+0x0 app.c:6\n"
		    "second (102) 8 8 counters.consumed 10 4 false consume+0x0 app.c:7\n"
		    "true sharing\n"
		    "type struct slot (8 bytes)\n"
		    "first (101) 0 8 slot.count 10 0 true count_slot+0x0 app.c:10\n"
		    "third (103) 0 8 slot.count 6 6 true count_slot+0x0 app.c:10 (atomic)\n");
	assert_lacks(run("perch c2c report").rows, "sharing");
	assert_contains(run("perch annotate --stdio --data-type=counters").out,
			"false sharing with consumed");
}

TEST(the_plain_readers_of_a_line_have_rows)
{
	start_intel(r);
	add(4, FIRST, 0, PRODUCE, HEAP, LOAD(L3, HITM), 100);
	add(3, SECOND, 1, READ_LIMIT, HEAP + 16, LOAD(L1, NONE), 9);
	save(r);
	assert_rows("perch c2c report -c tid" ROWS " | tail -1",
		    "0.00% 0.00% 0.00% 0.00% 0.00% 0x10 1 1 102:second 0 0 9 3 1 0\n");
}

TEST(a_remote_load_counts_once_as_what_it_is)
{
	start_intel(r);
	add(1, FIRST, 0, PRODUCE, HEAP, FAR(ANY_CACHE, HITM));
	add(2, FIRST, 0, PRODUCE, HEAP, FAR(ANY_CACHE, HITM) | PERF_MEM_S(HOPS, 2));
	add(4, FIRST, 0, PRODUCE, HEAP, FAR(L4, HIT));
	add(8, FIRST, 0, PRODUCE, HEAP, FAR(RAM, HIT));
	save(r);
	assert_rows("perch c2c report" LINES,
		    "0 0x500000 1 1 100.00% 3 0 3 15 15 0 0 0 0 0 0 0 0 0 4 3 0 8\n");
}

TEST(ibs_has_one_event_and_may_name_two_levels_for_one_load)
{
	start_hardware(r, 11, (const char *[]){ "ibs_op//", NULL });
	add(5, FIRST, 0, PRODUCE, HEAP, LOAD(L3, HITM) | PERF_MEM_S(LVL, REM_CCE1), 100);
	add(2, FIRST, 0, PRODUCE, HEAP,
	    LOAD(REM_CCE2, HITM) | PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(HOPS, 2));
	add(3, SECOND, 2, CONSUME, HEAP + 8, STORE(HIT));
	add(9, SECOND, 2, IDLE, 0, PERF_MEM_S(OP, NA));
	save(r);
	assert_rows("perch c2c report" LINES,
		    "0 0x500000 1 2 100.00% 7 5 2 10 7 3 3 0 0 0 0 0 0 5 0 2 0 0\n");
	assert_contains(run("perch c2c report").out, "#   false sharing\n");
}

TEST(the_events_of_a_hybrid_cpu_are_pooled)
{
	start_hardware(r, TYPE_RAW,
		       (const char *[]){ "cpu_core/mem-loads,ldlat=30/", "cpu_core/mem-stores/P",
					 "cpu_atom/mem-loads,ldlat=30/P", "cpu_atom/mem-stores/P",
					 NULL });
	set_core_pmus(r, (const char *[]){ "cpu_core", "cpu_atom", NULL });
	add(5, FIRST, 0, PRODUCE, HEAP, LOAD(L3, HITM));
	add(2, SECOND, 1, CONSUME, HEAP + 8, LOAD(L2, HITM), .pmu = 1);
	add(3, SECOND, 1, CONSUME, HEAP + 8, STORE(HIT), .pmu = 1);
	save(r);
	assert_rows("perch c2c report" LINES,
		    "0 0x500000 1 2 100.00% 7 7 0 10 7 3 3 0 0 0 0 0 0 7 0 0 0 0\n");
}

TEST(lines_have_the_size_and_the_owner_that_the_recording_says)
{
	start_intel(r);
	put(feature(r, FEATURE_CLN_SIZE), 128, 4);
	add_task(r, RECORD_FORK, 200, 200, TEST_PID);
	add(3, FIRST, 0, PRODUCE, HEAP, LOAD(L3, HITM));
	add(3, FIRST, 0, PRODUCE, HEAP + 64, LOAD(L3, HITM));
	add(2, 200, 1, PRODUCE, HEAP, LOAD(L3, HITM), .pid = 200);
	save(r);
	assert_rows("perch c2c report" LINES " | cut -c 8-50",
		    "0x500000 1 2 75.00%\n0x500000 1 1 25.00%\n");
}

TEST(a_recording_without_a_topology_has_no_nodes)
{
	start_intel(r);
	feature(r, FEATURE_NUMA_TOPOLOGY)->text.count =
		feature(r, FEATURE_MEM_TOPOLOGY)->text.count = 0;
	add(3, FIRST, 0, PRODUCE, HEAP, LOAD(L3, HITM));
	save(r);
	assert_rows("perch c2c report -c pid" ROWS " | tail -1",
		    "0.00% 100.00% 0.00% 0.00% 0.00% 0x0 N/A 1 100 0 0 0 3 1 N/A\n");
}

TEST(json_has_the_counters_of_lines_and_offsets)
{
	record_two_lines(r);
	assert_rows("perch c2c report --format json -c tid | python3 -c '"
		    "import json, sys\n"
		    "table, = json.load(sys.stdin)[\"tables\"]; line = table[\"rows\"][0]\n"
		    "print(table[\"source\"], table[\"counters\"][\"records\"], "
		    "line[\"counters\"][\"local_hitms\"], *line[\"sharing\"])\n"
		    "for row in line[\"offsets\"]: print(row[\"offset\"], row[\"tid\"], "
		    "row[\"cycles\"][\"remote_hitm\"])'",
		    "hardware 92 30 false sharing\n0 101 None\n8 102 400.0\n");
}

TEST(the_options_that_perch_lacks_are_refused_by_name)
{
	record_two_lines(r);
	assert_refused("perch c2c report --stitch-lbr", "--stitch-lbr");
	assert_refused("perch c2c report -M intel", "--disassembler-style");
	assert_refused("perch c2c report -g", "no call graphs");
	assert_refused("perch c2c report -c cpu", "'cpu' is not pid");
	assert_refused("perch c2c report -d all", "tot, lcl, rmt and peer");
	run("perch c2c report -g none -f --full-symbols -v");
}
