/* `perch mem report` on samples of memory-sampling hardware. */
#include <linux/perf_event.h>

#include "support/compiled.h"
#include "support/test.h"

enum {
	COUNTER = 0x402000,
	HEAP = 0x900000
};

struct access_spec {
	u64 ip, address, source;
	u32 weight, cpu;
};

static void add_access(struct recording *r, u32 event, struct access_spec access)
{
	struct bytes tail = new_bytes(r);

	put(&tail, access.weight, 4);
	put(&tail, access.weight / 2, 2);
	put(&tail, 0, 2);
	put(&tail, access.source, 8);
	put(&tail, access.address + 0x1000000, 8);
	put(&tail, 4096, 8);
	add_sample(r,
		   (struct sample_spec){ event, .cpu = access.cpu, .period = 1000, .ip = access.ip,
					 .address = access.address, .after_chain = &tail });
	text_deinit(&tail.text);
}

#define HIT(level) (PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVLNUM, level) | PERF_MEM_S(TLB, HIT))

/* Two loads of a variable from L1, one of the heap from RAM, and a store. */
static void save_accesses(struct recording *r)
{
	const struct access_spec near = { HELPER_START, COUNTER,
					  PERF_MEM_S(OP, LOAD) | HIT(L1) | PERF_MEM_S(TLB, L1) |
						  PERF_MEM_S(SNOOP, NONE),
					  10 };
	struct event_spec event = { "cpu/mem-loads,ldlat=30/P", TYPE_RAW, 0x1cd,
				    UINT64_C(2) << ATTR_PRECISE_SHIFT,
				    SAMPLE_ADDR | SAMPLE_WEIGHT_STRUCT | SAMPLE_DATA_SRC |
					    SAMPLE_PHYS_ADDR | SAMPLE_DATA_PAGE_SIZE };

	assemble_loop();
	put_string(feature(r, FEATURE_ARCH), "x86_64");
	add_event(r, event);
	event.name = "cpu/mem-stores/P";
	event.config = 0x2cd;
	add_event(r, event);
	start_binary(r, "loop");
	add_access(r, 0, near);
	add_access(r, 0, near);
	add_access(r, 0,
		   (struct access_spec){ LOOP_ADD, HEAP + 8,
					 PERF_MEM_S(OP, LOAD) | HIT(RAM) | PERF_MEM_S(TLB, L2) |
						 PERF_MEM_S(SNOOP, HITM) | PERF_MEM_S(LOCK, LOCKED),
					 180, .cpu = 1 });
	add_access(r, 1,
		   (struct access_spec){ 0x1234, COUNTER,
					 PERF_MEM_S(OP, STORE) | HIT(L1) | PERF_MEM_S(TLB, L1) });
	save(r);
}

TEST(mem_report_weighs_loads_by_their_latency)
{
	save_accesses(r);
	assert_rows(
		"perch mem report",
		"90.00% 1 180 RAM hit [.] work loop [.] 0x0000000000900008 [unknown] HitM L2 hit "
		"Yes N/A 90 0\n"
		"10.00% 2 10 L1 hit [.] helper loop [.] counter+0x0 loop None L1 hit No N/A 5 0\n"
		"100.00% 1 0 L1 hit [.] 0x0000000000001234 [unknown] [.] counter+0x0 loop N/A L1 "
		"hit No N/A 0 0\n");
	assert_contains(last_result().out, "# Total weight : 200\n");
	assert_contains(last_result().out, "# Total weight : 1\n");
	assert_rows("perch mem report -s mem -x ';'",
		    "90.00% ; 1 ;RAM hit\n10.00% ; 2 ;L1 hit\n100.00%; 1 ;L1 hit\n");
	assert_rows("perch mem report -s mem -C 1", "100.00% 1 RAM hit\n");
	assert_rows("perch mem report -F op,cache,memory,snoop,dtlb,sym",
		    "90.0% 0.0% 90.0% 90.0% 0.0% 90.0% 0.0% 0.0% 90.0% [.] work\n"
		    "10.0% 10.0% 0.0% 0.0% 10.0% 0.0% 10.0% 10.0% 0.0% [.] helper\n"
		    "100.0% 100.0% 100.0% 100.0% 100.0% [.] 0x0000000000001234\n");
}

static void assert_keys(const char *arguments, const char *keys)
{
	AUTO_FREE char *line = string_format("# Sort order   : %s\n", keys);

	assert_contains(run("perch mem %s", arguments).out, line);
}

TEST(mem_report_chooses_keys_by_its_options)
{
	save_accesses(r);
	write_text(".perfconfig", "[report]\nsort_order = comm\n");
	assert_keys("-t store report", "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked,ipc_null");
	assert_keys("report -T", "mem,snoop,tlb,type");
	assert_keys("rep -p --data-page-size",
		    "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,"
		    "phys_daddr,data_page_size,ipc_null");
	assert_contains(last_result().rows, " [.] 0x0000000001900008 4K");
	assert_keys("report -s mem -p", "mem,phys_daddr");
	assert_contains(run("perch mem report").out, "local_ins_lat");
}

TEST(mem_report_lists_samples)
{
	save_accesses(r);
	run("perch mem -D report | sed \"s|$PWD/||\"");
	assert_string_equal(
		last_result().out,
		"# PID, TID, IP, ADDR, LOCAL WEIGHT, DSRC, SYMBOL\n"
		"  100   100 0x000000000040100f 0x0000000000402000    10 0x228100042 loop:helper\n"
		"  100   100 0x000000000040100f 0x0000000000402000    10 0x228100042 loop:helper\n"
		"  100   100 0x0000000000401002 0x0000000000900008   180 0x1a4a800042 loop:work\n"
		"  100   100 0x0000000000001234 0x0000000000402000     0 0x228000044 ???:???\n");
	run("perch mem report -DpU --data-page-size -x , -C 1 | sed \"s|$PWD/||\"");
	assert_string_equal(
		last_result().out,
		"# PID, TID, IP, ADDR, PHYS ADDR, DATA PAGE SIZE, LOCAL WEIGHT, DSRC, SYMBOL\n"
		"100,100,0x401002,0x900008,0x0000000001900008,4K,180,0x1a4a800042,loop:work\n");
	assert_rows("perch mem report -DU | wc -l", "4\n");
	assert_refused("perch mem report -D --format json", "as text");
}
