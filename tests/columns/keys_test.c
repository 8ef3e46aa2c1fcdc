/* Every sort key and numeric column of `report`. The values follow from recordings.c. */
#include "columns/recordings.h"
#include "columns/table.h"
#include "support/scheduled.h"

#define REPORT "perch report -q --no-children -g none "

/* Each row begins with its number of samples: the two loads, and then the store. */
#define BY_KEY "-F sample -s $column | sort -r"

/* perf's empty columns for the IPC follow any key whose name begins with "symbol". */
#define NO_IPC " - -\n"

static const struct column_group groups[] = {
	{ save_accesses,
	  REPORT BY_KEY,
	  {
		  { "pid", "2 100:loop\n1 101:worker17\n" },
		  { "tgid", "3 100:loop\n" },
		  { "comm", "2 loop\n1 worker17\n" },
		  { "comm_nodigit", "2 loop\n1 worker<N>\n" },
		  { "cpu", "2 000\n1 001\n" },
		  { "socket", "2 002\n1 003\n" },
		  { "time", "2 2.000000\n1 3.500000\n" },
		  { "cgroup", "2 /web\n1 /batch\n" },
		  { "cgroup_id", "2 0/0x0\n1 4/0xa6\n" },
		  { "transaction", "2 TX SYNC :1f\n1 EL CON NEITHER\n" },
		  { "addr", "2 0x40100f\n1 0x401002\n" },
		  { "dso", "3 loop\n" },
		  { "symbol", "2 [.] helper" NO_IPC "1 [.] work" NO_IPC },
		  { "symoff", "2 [.] helper+0x0\n1 [.] work+0x2\n" },
		  { "symbol_size", "2 7" NO_IPC "1 15" NO_IPC },
		  { "srcline", "2 loop.s:10\n1 loop.s:3\n" },
		  { "srcfile", "3 loop.s\n" },
		  { "ipc_null", "2" NO_IPC "1" NO_IPC },
		  { "code_page_size", "2 2M\n1 64K\n" },

		  /* A local value is that of one sample, and the other is the sum of the row. */
		  { "local_weight", "2 15\n1 20\n" },
		  { "weight", "2 30\n1 20\n" },
		  { "local_ins_lat", "2 21\n1 33\n" },
		  { "ins_lat", "2 42\n1 33\n" },
		  { "local_retire_lat", "2 4\n1 9\n" },
		  { "retire_lat", "2 8\n1 9\n" },
		  { "local_p_stage_cyc", "2 4\n1 9\n" },
		  { "p_stage_cyc", "2 8\n1 9\n" },
	  } },
	{ save_accesses,
	  REPORT "-p ^work --no-exclude-other -S helper " BY_KEY,
	  {
		  { "parent", "2 work\n" },
	  } },
	{ save_scheduled,
	  REPORT "--off-cpu " BY_KEY,
	  {
		  { "state", "3 runnable\n1 sleeping\n1 I/O wait\n" },
		  { "waker", "4 -\n1 worker (101)\n" },
	  } },
	{ save_accesses,
	  REPORT "--mem-mode " BY_KEY,
	  {
		  { "symbol_daddr", "2 [.] counter+0x2" NO_IPC "1 [.] 0x0000000000005048" NO_IPC },
		  { "dso_daddr", "2 loop\n1 [unknown]\n" },
		  { "dcacheline", "2 [.] counter+0x0\n1 [X] 0x0000000000005040\n" },
		  { "symbol_iaddr", "2 [.] helper" NO_IPC "1 [.] work" NO_IPC },
		  { "phys_daddr", "2 [.] 0x0000000000007002\n1 [.] 0x0000000000009048\n" },
		  { "data_page_size", "2 4K\n1 1024M\n" },
		  { "mem", "2 L2 hit\n1 RAM miss\n" },
		  { "snoop", "2 Hit\n1 HitM\n" },
		  { "tlb", "2 L1 hit\n1 L2 miss\n" },
		  { "locked", "2 No\n1 Yes\n" },
		  { "access", "2 load\n1 store\n" },
		  { "blocked", "2 Data\n1 Addr\n" },
	  } },
	{ save_accesses,
	  REPORT "-F sym,$column",
	  {
		  { "overhead", "[.] helper 60.00%\n[.] work 40.00%\n" },
		  { "sample", "[.] helper 2\n[.] work 1\n" },
		  { "period", "[.] helper 60\n[.] work 40\n" },
		  { "weight1", "[.] helper 15.0\n[.] work 20.0\n" },
		  { "weight2", "[.] helper 21.0\n[.] work 33.0\n" },
		  { "weight3", "[.] helper 4.0\n[.] work 9.0\n" },
	  } },
	{ save_accesses,
	  REPORT "--children -F $column,sym",
	  {
		  { "overhead_children", "100.00% [.] work\n60.00% [.] helper\n" },
	  } },

	/* The weights give the loads 30 of 50. Only the bins that have samples are shown. */
	{ save_accesses,
	  REPORT "--mem-mode -F $column,sym -s sym | sort",
	  {
		  { "op", "0.0% 40.0% [.] work\n60.0% 0.0% [.] helper\n" },
		  { "cache", "0.0% 40.0% [.] work\n60.0% 0.0% [.] helper\n" },
		  { "memory", "0.0% 60.0% [.] helper\n40.0% 0.0% [.] work\n" },
		  { "snoop", "0.0% 40.0% [.] work\n60.0% 0.0% [.] helper\n" },
		  { "dtlb", "0.0% 40.0% [.] work\n60.0% 0.0% [.] helper\n" },
	  } },
	{ save_modes,
	  REPORT "-F $column,comm",
	  {
		  { "overhead_us", "10.00% app\n" },
		  { "overhead_sys", "20.00% app\n" },
		  { "overhead_guest_us", "0.00% app\n" },
		  { "overhead_guest_sys", "0.00% app\n" },
	  } },
	{ save_one_sample,
	  REPORT BY_KEY,
	  {
		  { "dso_size", "1 16384\n" },
	  } },

	/* The two jumps, and then the call. */
	{ save_branches,
	  REPORT "-b " BY_KEY,
	  {
		  { "dso_from", "3 loop\n" },
		  { "dso_to", "3 loop\n" },
		  { "addr_from", "2 [.] work+0x7\n1 [.] work+0x9\n" },
		  { "addr_to", "2 [.] work+0x2\n1 [.] helper\n" },
		  { "srcline_from", "2 loop.s:5\n1 loop.s:6\n" },
		  { "srcline_to", "2 loop.s:3\n1 loop.s:10\n" },
		  { "mispredict", "2 N\n1 Y\n" },
		  { "abort", "2 .\n1 A\n" },
		  { "in_tx", "2 T\n1 .\n" },
		  { "cycles", "2 6\n1 8\n" },
	  } },
	{ save_branches,
	  REPORT "-b -F sample,$column | sort -r",
	  {
		  { "symbol_from", "3 [.] work\n" },
		  { "symbol_to", "2 [.] work\n1 [.] helper\n" },
	  } },

	/* A history folds the two jumps into one, which leaves two branches of 6 and 8 cycles. */
	{ save_branches,
	  REPORT "--branch-history -g none " BY_KEY,
	  {
		  { "callchain_branch_predicted", "1 50.0%\n" },
		  { "callchain_branch_abort", "1 1\n" },
		  { "callchain_branch_cycles", "1 7\n" },
	  } },

	/* The blocks of `work` have 3 instructions in 6 cycles and 4 in 8, and end at 2 of its 6.
	 */
	{ save_branches,
	  REPORT "-b " BY_KEY,
	  {
		  { "ipc_lbr", "2 0.50 [ 33.3%]\n1 0.00 [ 0.0%]\n" },
	  } },
	{ 0 },
};

static const struct tested_elsewhere others[] = {
	{ "latency", "latency_divides_each_period_by_the_running_threads" },
	{ "latency_children", "latency_of_children_and_of_levels_of_a_hierarchy" },
	{ "type", "types_are_sort_keys" },
	{ "typeoff", "types_are_sort_keys" },
	{ "typecln", "types_are_sort_keys" },
	{ "var", "variables_name_what_types_cannot" },
	{ "parallelism", "latency_divides_each_period_by_the_running_threads" },
	{ "trace", "tracepoint_text_and_fields_are_keys" },
	{ "trace_fields", "tracepoint_text_and_fields_are_keys" },
	{ 0 },
};

static const struct column_table table = { groups, others };

TEST(keys_show_the_values_of_the_samples)
{
	assert_columns_are_right(&table);
}

TEST(keys_all_have_a_test)
{
	assert_columns_are_covered(&table, "report", "--sort");
}
