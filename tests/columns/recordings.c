#include "columns/recordings.h"

#include <linux/perf_event.h>
#include <time.h>

#include "support/compiled.h"
#include "support/test.h"

enum {
	WORKER_TID = 101,
	COUNTER_ADDRESS = 0x402000,
	REGISTER_AX = 1
};

struct access_spec {
	struct sample_spec sample;
	u64 user_ax, interrupt_ax;
	u32 weight;
	u16 instruction_latency, retire_latency;
	u64 data_source, transaction, physical_address, cgroup, data_page_size, code_page_size;
};

static void add_access(struct recording *r, struct access_spec access)
{
	struct bytes tail = new_bytes(r);

	put(&tail, PERF_SAMPLE_REGS_ABI_64, 8);
	put(&tail, access.user_ax, 8);
	put(&tail, access.weight, 4);
	put(&tail, access.instruction_latency, 2);
	put(&tail, access.retire_latency, 2);
	put(&tail, access.data_source, 8);
	put(&tail, access.transaction, 8);
	put(&tail, PERF_SAMPLE_REGS_ABI_64, 8);
	put(&tail, access.interrupt_ax, 8);
	put(&tail, access.physical_address, 8);
	put(&tail, access.cgroup, 8);
	put(&tail, access.data_page_size, 8);
	put(&tail, access.code_page_size, 8);
	access.sample.after_chain = &tail;
	add_sample(r, access.sample);
	text_deinit(&tail.text);
}

static void add_cgroup(struct recording *r, u64 id, const char *path)
{
	struct bytes body = new_bytes(r);

	put(&body, id, 8);
	put_padded(&body, path, 8);
	add_kernel_record(r, RECORD_CGROUP, 0, TEST_PID, &body);
}

/* Each namespace of the worker is on device 4, and its inode is 0xa0 plus the kernel's index. */
static void add_namespaces(struct recording *r)
{
	struct bytes body = new_bytes(r);

	put(&body, TEST_PID, 4);
	put(&body, WORKER_TID, 4);
	put(&body, NR_NAMESPACES, 8);
	for (int index = 0; index < NR_NAMESPACES; index++) {
		put(&body, 4, 8);
		put(&body, 0xa0 + index, 8);
	}
	add_kernel_record(r, RECORD_NAMESPACES, 0, TEST_PID, &body);
}

/* The recording's time of 1 second was 2001-09-09 01:46:40 UTC. */
static void set_clock(struct recording *r)
{
	struct bytes *clock = feature(r, FEATURE_CLOCK_DATA);

	put(clock, 1, 4); /* the version */
	put(clock, CLOCK_MONOTONIC, 4);
	put(clock, UINT64_C(1000000000) * NS_PER_SECOND, 8);
	put(clock, NS_PER_SECOND, 8);
}

static const u64 load_chain[] = { CHAIN_USER, HELPER_START, LOOP_RET };
static const struct access_spec load = {
	.sample = { .time = 2000000000, .period = 30, .ip = HELPER_START,
		    .address = COUNTER_ADDRESS + 2, .chain = load_chain,
		    .chain_length = ARRAY_SIZE(load_chain), },
	.user_ax = 0xa1,
	.interrupt_ax = 0xa2,
	.weight = 15,
	.instruction_latency = 21,
	.retire_latency = 4,
	.data_source = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVLNUM, L2) |
		       PERF_MEM_S(SNOOP, HIT) | PERF_MEM_S(TLB, HIT) | PERF_MEM_S(TLB, L1) |
		       PERF_MEM_S(BLK, DATA),
	.transaction = PERF_TXN_TRANSACTION | PERF_TXN_SYNC | UINT64_C(0x1f) << PERF_TXN_ABORT_SHIFT,
	.physical_address = 0x7002,
	.cgroup = 7,
	.data_page_size = 4 << 10,
	.code_page_size = 2 << 20,
};

static const u64 store_chain[] = { CHAIN_USER, LOOP_ADD };
static const struct access_spec store = {
	.sample = { .tid = WORKER_TID, .cpu = 1, .time = 3500000000, .period = 40, .ip = LOOP_ADD,
		    .address = 0x5048, .chain = store_chain,
		    .chain_length = ARRAY_SIZE(store_chain), },
	.user_ax = 0xb1,
	.interrupt_ax = 0xb2,
	.weight = 20,
	.instruction_latency = 33,
	.retire_latency = 9,
	.data_source = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVLNUM, RAM) |
		       PERF_MEM_S(SNOOP, HITM) | PERF_MEM_S(TLB, MISS) | PERF_MEM_S(TLB, L2) |
		       PERF_MEM_S(LOCK, LOCKED) | PERF_MEM_S(BLK, ADDR),
	.transaction = PERF_TXN_ELISION | PERF_TXN_CONFLICT,
	.physical_address = 0x9048,
	.cgroup = 8,
	.data_page_size = 1 << 30,
	.code_page_size = 64 << 10,
};

void save_accesses(struct recording *r)
{
	const u64 fields = SAMPLE_ADDR | SAMPLE_REGS_USER | SAMPLE_WEIGHT_STRUCT | SAMPLE_DATA_SRC |
			   SAMPLE_TRANSACTION | SAMPLE_REGS_INTR | SAMPLE_PHYS_ADDR |
			   SAMPLE_CGROUP | SAMPLE_DATA_PAGE_SIZE | SAMPLE_CODE_PAGE_SIZE;

	assemble_loop();
	r->has_stacks = true;
	put_string(feature(r, FEATURE_ARCH), "x86_64");
	set_sockets(r, (u32[]){ 2, 3 }, 2);
	set_clock(r);
	add_event(r,
		  (struct event_spec){ "accesses", TYPE_RAW,
				       .flags = ATTR_USE_CLOCK | UINT64_C(2) << ATTR_PRECISE_SHIFT,
				       .fields = fields, .registers = REGISTER_AX,
				       .clock = CLOCK_MONOTONIC });
	start_binary(r, "loop");
	add_comm(r, TEST_PID, WORKER_TID, "worker17");
	add_namespaces(r);
	add_cgroup(r, 7, "/web");
	add_cgroup(r, 8, "/batch");
	add_access(r, load);
	add_access(r, load);
	add_access(r, store);
	save(r);
}

static void put_branch(struct bytes *stack, struct perf_branch_entry branch)
{
	text_bytes(&stack->text, &branch, sizeof(branch));
}

void save_branches(struct recording *r)
{
	const struct perf_branch_entry jump = { LOOP_JNE, LOOP_ADD, .predicted = 1, .in_tx = 1,
						.cycles = 6 };
	struct bytes stack = new_bytes(r);

	assemble_loop();
	r->has_stacks = true;
	put_string(feature(r, FEATURE_ARCH), "x86_64");
	add_event(r, (struct event_spec){ "cycles", .fields = SAMPLE_BRANCH_STACK,
					  .branch_type = BRANCH_ANY });
	start_binary(r, "loop");

	/* The newest comes first. */
	put(&stack, 3, 8);
	put_branch(&stack, (struct perf_branch_entry){ LOOP_CALL, HELPER_START, .mispred = 1,
						       .abort = 1, .cycles = 8 });
	put_branch(&stack, jump);
	put_branch(&stack, jump);
	add_sample(r, (struct sample_spec){ .ip = HELPER_START,
					    .chain = (u64[]){ CHAIN_USER, HELPER_START },
					    .chain_length = 2,
					    .after_chain = &stack });
	text_deinit(&stack.text);
	save(r);
}

void save_modes(struct recording *r)
{
	static const enum cpu_mode modes[] = { MODE_USER, MODE_KERNEL, MODE_GUEST_USER,
					       MODE_GUEST_KERNEL };

	start_app(r);
	for (u64 i = 0; i < ARRAY_SIZE(modes); i++)
		add_sample(r, (struct sample_spec){ .mode = modes[i], .period = 10 * (i + 1) });
	save(r);
}
