/* `c2c report` on the samples of a timer. */
#include "support/kernel.h"
#include "support/threads.h"

#define NOTHING "No contended cache line was found.\n"
#define NEVER_AT_ONCE "no two threads were seen to run at once"
#define HEADINGS "Thread Offset Size Member Reads Writes Sharing Code\n"

static const char *report(struct recording *r)
{
	save(r);
	return run("perch c2c report --stdio").rows;
}

static void share_falsely(struct recording *r, unsigned intervals, u64 address)
{
	run_together(r, intervals, { FIRST, PRODUCE, address }, { SECOND, CONSUME, address });
}

TEST(members_that_two_threads_write_are_false_sharing)
{
	start_timer(r);
	share_falsely(r, 30, HEAP);
	run_together(r, 10, { FIRST, IDLE }, { SECOND, IDLE });
	assert_string_equal(report(r),
			    "75.00% false sharing in the cache line at 0x500000 ([heap])\n"
			    "type struct counters (24 bytes)\n" HEADINGS
			    "first (101) 0 8 counters.produced 30 30 false produce+0x0 app.c:6\n"
			    "second (102) 8 8 counters.consumed 30 30 false consume+0x0 app.c:7\n");
	assert_contains(last_result().out,
			"# Samples with a data address: 60 of 80 (75.0%), in 2 threads");
	/* The first three have no earlier sample of both threads to go by. */
	assert_contains(last_result().out, "while another thread ran: 96.2%");
	assert_contains(last_result().out, "alignas(64)");
	assert_contains(last_result().out, "perch advise counters");
	assert_contains(last_result().out, "perch diff");
	assert_lacks(last_result().out, "true sharing");
	assert_lacks(last_result().out, "HITM");
}

TEST(a_reader_of_the_written_bytes_is_true_sharing_and_one_beside_them_false)
{
	start_timer(r);
	run_together(r, 20, { FIRST, PRODUCE, HEAP }, { SECOND, READ_PRODUCED, HEAP });
	assert_contains(report(r), "100.00% true sharing in the");
	assert_lacks(last_result().out, "false sharing");

	run_together(r, 20, { FIRST, PRODUCE, HEAP }, { THIRD, READ_LIMIT, HEAP });
	assert_string_equal(
		report(r),
		"100.00% false sharing and true sharing in the cache line at 0x500000 ([heap])\n"
		"type struct counters (24 bytes)\n" HEADINGS
		"first (101) 0 8 counters.produced 40 40 both produce+0x0 app.c:6\n"
		"second (102) 0 8 counters.produced 20 0 true read_produced+0x0 app.c:8\n"
		"third (103) 16 8 counters.limit 20 0 false read_limit+0x0 app.c:9\n");
}

TEST(members_that_both_threads_write_are_not_false_sharing)
{
	start_timer(r);
	for (int i = 0; i < 20; i++) {
		share_falsely(r, 1, HEAP);
		run_together(r, 1, { FIRST, CONSUME, HEAP }, { SECOND, PRODUCE, HEAP });
	}
	assert_contains(report(r), "100.00% true sharing in the");
}

TEST(a_constant_beside_a_common_counter_is_false_sharing_if_it_costs_much)
{
	for (unsigned counts = 2; counts <= 10; counts += 8) {
		start_timer(r);
		for (int i = 0; i < 20; i++) {
			run_together(r, counts, { FIRST, PRODUCE, HEAP },
				     { SECOND, PRODUCE, HEAP });
			run_together(r, 1, { FIRST, READ_LIMIT, HEAP },
				     { SECOND, READ_LIMIT, HEAP });
		}
		assert_contains(report(r), counts == 2 ? "% false sharing and true sharing"
						       : "% true sharing");
		assert_contains(last_result().rows,
				counts == 2 ? "limit 20 0 false" : "limit 20 0 -");
	}
}

TEST(neighbouring_elements_need_padding_and_no_other_order)
{
	start_timer(r);
	run_together(r, 20, { FIRST, COUNT_SLOT, HEAP }, { SECOND, COUNT_SLOT, HEAP + 8 });
	assert_contains(report(r), "second (102) 8 8 slot.count 20 20 false");
	assert_contains(last_result().out, "between variables or elements");
	assert_lacks(last_result().out, "perch advise");
}

TEST(the_load_of_an_update_stands_for_its_store)
{
	start_timer(r);
	run_together(r, 20, { FIRST, READ_PRODUCED, HEAP }, { SECOND, LOAD_TO_FOLLOW, HEAP });
	assert_string_equal(report(r), NOTHING);
	assert_contains(last_result().out, "40 of 40");
	run_together(r, 20, { FIRST, READ_PRODUCED, HEAP }, { SECOND, LOAD_TO_UPDATE, HEAP });
	assert_contains(report(r), "second (102) 8 8 counters.consumed 20 20 false update+0x0");
}

TEST(an_update_may_advance_its_pointer_before_the_store)
{
	start_timer(r);
	run_together(r, 20, { FIRST, READ_PRODUCED, HEAP }, { SECOND, LOAD_TO_SHIFT, HEAP });
	assert_string_equal(report(r), NOTHING);
	run_together(r, 20, { FIRST, READ_PRODUCED, HEAP }, { SECOND, LOAD_TO_SWEEP, HEAP });
	assert_contains(report(r), "20 20 false sweep+0x0");
}

TEST(a_static_variable_is_named)
{
	start_timer(r);
	run_together(r, 20, { FIRST, COUNT_HITS }, { SECOND, COUNT_MISSES });
	assert_contains(report(r), "type struct totals (16 bytes), variable totals\n");
	assert_contains(last_result().rows, "second (102) 8 8 totals.misses 20 20 false");
}

TEST(code_from_a_system_header_has_the_line_of_its_caller)
{
	start_timer(r);
	run_together(r, 20, { FIRST, COUNT_INLINE, HEAP }, { SECOND, COUNT_INLINE, HEAP + 8 });
	assert_contains(report(r), "false count_inline+0x0 app.c:30\n");
	assert_contains(run("perch c2c report --format json").out, "\"app.c:30\"");
}

TEST(a_program_without_debug_info_still_gets_its_verdict)
{
	start_timer(r);
	share_falsely(r, 20, HEAP);
	run("strip -g app");
	assert_contains(report(r), "second (102) 8 8 - 20 20 false consume+0x0\n");
}

TEST(no_notice_asks_for_the_types_of_the_kernel)
{
	const u64 kernel = 0xffffffff81000000;

	start_timer(r);
	write_text("kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T "
			       "schedule\nffffffff81000200 T _etext\n");
	add_mmap(r, -1, kernel, 4096, kernel, "[kernel.kallsyms]_text", 0);

	struct bytes no_registers = new_bytes(r);
	put(&no_registers, 0, 8);
	add_sample(r, (struct sample_spec){ .mode = MODE_KERNEL,
					    .ip = kernel + 0x100,
					    .after_chain = &no_registers });
	text_deinit(&no_registers.text);
	share_falsely(r, 5, HEAP);
	save(r);
	assert_contains(run("perch report -s type --kallsyms kallsyms 2>&1").out, "have no type");
	assert_lacks(run("perch c2c report --kallsyms kallsyms 2>&1").out, "have no type");
}

TEST(lines_come_hottest_first_and_cool_ones_only_on_request)
{
	start_timer(r);
	share_falsely(r, 5, HEAP);
	share_falsely(r, 1000, HEAP + 64);
	share_falsely(r, 5000, HEAP + 128);
	save(r);
	assert_rows("perch c2c report | grep -o '0x5.....'", "0x500080\n0x500040\n");
	assert_rows("perch c2c report --show-all | grep -o '0x5.....'",
		    "0x500080\n0x500040\n0x500000\n");
	assert_contains(run("perch c2c report").out,
			"below 0.1% of the samples: 1, with 0.08% in all");
}

TEST(threads_with_an_object_each_raise_no_alarm)
{
	start_timer(r);
	run_together(r, 50, { FIRST, PRODUCE, HEAP }, { SECOND, CONSUME, HEAP + 64 });
	assert_string_equal(report(r), NOTHING);
	assert_contains(last_result().out, "100 of 100 (100.0%)");
	assert_lacks(last_result().out, "sharing");
	assert_contains(run("perch c2c report --double-cl").out, "to 128 bytes");
	assert_contains(last_result().rows, "second (102) 72 8 counters.consumed");
}

TEST(data_that_is_only_read_or_written_at_the_start_raises_no_alarm)
{
	start_timer(r);
	run_together(r, 20, { FIRST, PRODUCE, HEAP }, { SECOND, IDLE });
	run_together(r, 50, { FIRST, READ_LIMIT, HEAP }, { SECOND, READ_PRODUCED, HEAP });
	assert_string_equal(report(r), NOTHING);
}

TEST(a_stack_that_a_later_thread_reuses_raises_no_alarm)
{
	start_timer(r);
	for (s32 tid = 200; tid < 240; tid++)
		run_together(r, 2, { tid, tid % 2 ? PRODUCE : CONSUME, HEAP }, { FIRST, IDLE });
	assert_string_equal(report(r), NOTHING);
}

TEST(threads_that_never_run_at_once_raise_no_alarm)
{
	start_timer(r);
	run_together(r, 50, { FIRST, PRODUCE, HEAP, .cpu = 1 },
		     { SECOND, CONSUME, HEAP, .cpu = 1 });
	assert_contains(report(r), NEVER_AT_ONCE);

	start_timer(r);
	for (int i = 0; i < 50; i++) {
		run_together(r, 1, { FIRST, PRODUCE, HEAP });
		run_together(r, 1, { SECOND, CONSUME, HEAP });
	}
	assert_contains(report(r), NEVER_AT_ONCE);
}

TEST(to_find_nothing_is_no_all_clear_if_the_threads_seldom_ran_at_once)
{
	start_timer(r);
	share_falsely(r, 2, HEAP);
	run_together(r, 100, { FIRST, PRODUCE, HEAP });
	assert_contains(report(r), "but the threads seldom ran at once");
}

/* Each thread in turn has the memory, and then only `percent` of its samples fall on it. */
static void take_turns(struct recording *r, unsigned length, unsigned percent, unsigned lines)
{
	u64 seed = length;

	start_timer(r);
	for (unsigned i = 0; i < 2000; i++) {
		bool is_first = i / length % 2, touches = random_below(&seed, 100) < percent;
		u64 address = HEAP + 64 * random_below(&seed, lines);

		run_together(r, 1, { FIRST, is_first && touches ? PRODUCE : IDLE, address },
			     { SECOND, !is_first && touches ? CONSUME : IDLE, address });
	}
}

TEST(memory_that_threads_own_in_turns_raises_no_alarm)
{
	static const unsigned cases[][3] = {
		{ 2, 100, 1 }, { 4, 50, 1 }, { 8, 100, 32 }, { 100, 10, 1 }, { 500, 100, 1 }
	};

	array_each (one, cases) {
		take_turns(r, (*one)[0], (*one)[1], (*one)[2]);
		assert_string_equal(report(r), NOTHING);
	}
}

TEST(sharing_is_found_among_other_work)
{
	static const unsigned percents[][2] = { { 3, 3 }, { 15, 15 }, { 100, 1 }, { 50, 50 } };

	array_each (percent, percents) {
		u64 seed = 1;

		start_timer(r);
		for (unsigned i = 0; i < 2000; i++) {
			enum action first =
				random_below(&seed, 100) < (*percent)[0] ? PRODUCE : IDLE;
			enum action second =
				random_below(&seed, 100) < (*percent)[1] ? CONSUME : IDLE;

			run_together(r, 1, { FIRST, first, HEAP }, { SECOND, second, HEAP });
		}
		assert_contains(report(r), "% false sharing in the cache line at 0x500000");
		assert_rows("perch c2c report --jobs 1 >one; perch c2c report --jobs 7 | cmp - one",
			    "");
	}
}

static void free_in_between(struct recording *r, enum action first, enum action second, u64 block)
{
	start_timer(r);
	for (int i = 0; i < 3; i++) {
		run_together(r, 20, { FIRST, first, HEAP + 256 }, { SECOND, second, HEAP + 256 });
		run_together(r, i < 2, { FIRST, FREE, block }, { SECOND, FREE, block });
	}
}

TEST(rapid_reuse_shows_in_the_samples_of_the_allocator)
{
	free_in_between(r, PRODUCE, CONSUME, HEAP + 256);
	assert_string_equal(report(r), NOTHING);
	free_in_between(r, PRODUCE, CONSUME, HEAP + 288); /* the next block */
	assert_contains(report(r), "false sharing");
}

/* Each thread has `percent` of its samples on a number that lies after the start of a freed block.
 */
static const char *report_after_block(struct recording *r, unsigned percent, u64 block)
{
	u64 seed = 1;

	start_timer(r);
	for (unsigned i = 0; i < 600; i++) {
		enum action first = random_below(&seed, 100) < percent ? COUNT_LONG : IDLE;
		enum action second = random_below(&seed, 100) < percent ? COUNT_LONG : IDLE;

		run_together(r, 1, { FIRST, first, HEAP + 256 }, { SECOND, second, HEAP + 264 });
		run_together(r, i % 100 == 50, { FIRST, FREE, block }, { SECOND, FREE, block });
	}
	return report(r);
}

TEST(memory_may_belong_to_a_reused_block_unless_it_is_too_busy_for_turns)
{
	assert_string_equal(report_after_block(r, 50, HEAP + 16), NOTHING);
	assert_contains(report_after_block(r, 50, HEAP + 512), "false sharing");
	assert_contains(report_after_block(r, 70, HEAP + 16), "false sharing");
}

/* Both threads sweep an array so quickly that each sample falls on a random element. */
static const char *report_sweeps(struct recording *r, bool alternates, u64 distance)
{
	u64 seed = 1;

	start_timer(r);
	for (unsigned i = 0; i < 2000; i++) {
		u64 first = random_below(&seed, 8192), second = random_below(&seed, 8192);

		run_together(r, 1, { FIRST, COUNT_LONG, HEAP + 8 * (first & ~(u64)alternates) },
			     { SECOND, COUNT_LONG, HEAP + distance + 8 * (second | alternates) });
	}
	return report(r);
}

TEST(alternate_elements_of_a_large_array_are_false_sharing)
{
	assert_contains(report_sweeps(r, true, 0), "false sharing in the cache line");
	assert_contains(last_result().out,
			"# The hottest code in them has false sharing: count_long+0x0 app.c:12\n");
	assert_lacks(last_result().out, "true sharing");

	assert_string_equal(report_sweeps(r, false, 0), NOTHING);
	assert_string_equal(report_sweeps(r, true, 65536), NOTHING);
}

static const char *report_with_one(struct recording *r, enum action action, u64 pointer,
				   bool is_later)
{
	start_timer(r);
	share_falsely(r, 20, HEAP + 256);
	run_together(r, 1, { FIRST, action, pointer }, { SECOND, IDLE });
	share_falsely(r, is_later ? 0 : 20, HEAP + 256);
	return report(r);
}

TEST(rapid_reuse_shows_in_the_registers_of_the_allocator)
{
	assert_string_equal(report_with_one(r, START_FREE, HEAP + 256, false), NOTHING);
	assert_string_equal(report_with_one(r, START_CHUNK, HEAP + 240, false), NOTHING);
	assert_contains(report_with_one(r, START_FREE, HEAP + 256, true), "false sharing");
	assert_contains(report_with_one(r, START_FREE, HEAP + 224, false), "false sharing");
	assert_contains(report_with_one(r, START_CHUNK, HEAP + 256, false), "false sharing");
}

TEST(rapid_reuse_shows_in_types_that_cannot_be_there_together)
{
	start_timer(r);
	run_together(r, 20, { FIRST, PRODUCE, HEAP }, { SECOND, SET_WEIGHT, HEAP });
	assert_string_equal(report(r), NOTHING);

	start_timer(r);
	run_together(r, 20, { FIRST, PRODUCE, HEAP }, { SECOND, SET_WEIGHT, HEAP + 32 });
	assert_contains(report(r),
			"type struct counters (24 bytes)\ntype struct edge (16 bytes)\n");
}

enum {
	CHILD = 200,
	SEGMENT = 0x10000000
};

static const char *report_processes(struct recording *r, struct data_mapping parent,
				    struct data_mapping child)
{
	start_timer(r);
	add_task(r, RECORD_FORK, CHILD, CHILD, TEST_PID);
	parent.pid = TEST_PID;
	child.pid = CHILD;
	map_data(r, parent);
	map_data(r, child);
	run_together(r, 20, { TEST_PID, PRODUCE, parent.start + 8192 - parent.offset },
		     { CHILD, CONSUME, child.start + 8192 - child.offset, .pid = CHILD });
	return report(r);
}

TEST(processes_contend_only_for_memory_that_they_share)
{
	static const char *const paths[] = { "/dev/zero (deleted)", "/SYSV00000000 (deleted)",
					     "/dev/shm/queue" };

	array_each (path, paths) {
		struct data_mapping shared = { 0, SEGMENT, 0, 7, *path, true };
		struct data_mapping elsewhere = { 0, 2 * (u64)SEGMENT, 4096, 7, *path, true };
		struct data_mapping another = { 0, SEGMENT, 0, 8, *path, true };
		struct data_mapping copy = { 0, SEGMENT, 0, 7, *path, false };

		assert_contains(report_processes(r, shared, shared),
				"false sharing in the cache line at 0x10002000 (shared ");
		assert_contains(report_processes(r, shared, elsewhere), "false sharing");
		assert_string_equal(report_processes(r, shared, another), NOTHING);
		assert_string_equal(report_processes(r, copy, copy), NOTHING);
	}
}

TEST(filters_choose_the_samples_of_the_lines)
{
	start_timer(r);
	share_falsely(r, 20, HEAP);
	run_together(r, 30, { FIRST, COUNT_SLOT, HEAP + 64 }, { THIRD, COUNT_SLOT, HEAP + 72 });
	save(r);
	assert_rows("perch c2c report --tid 101,102 | grep -o '0x5.....'", "0x500000\n");
	assert_rows("perch c2c report -S count_slot | grep -o '0x5.....'", "0x500040\n");
	assert_rows("perch c2c report --focus count_slot | grep -o '0x5.....'", "0x500040\n");
	assert_rows("perch c2c report --time 0%-30% | grep -o '0x5.....'", "0x500000\n");
	assert_rows("perch c2c report -S produce,count_slot --comms first,second",
		    "No contended cache line was found: only one thread has samples with an "
		    "address.\n");
}

TEST(a_pipe_gives_the_same_report)
{
	start_timer(r);
	share_falsely(r, 20, HEAP);
	r->is_pipe = true;
	save(r);
	assert_contains(run("cat perf.data | perch c2c report -i -").rows, "100.00% false sharing");
}

TEST(json_has_the_lines_and_their_uses)
{
	start_timer(r);
	run_together(r, 20, { FIRST, PRODUCE, HEAP }, { SECOND, READ_LIMIT, HEAP });
	save(r);
	assert_rows("perch c2c report --format json | python3 -c '"
		    "import json, sys\n"
		    "document = json.load(sys.stdin); table, = document[\"tables\"]; line, = "
		    "table[\"rows\"]\n"
		    "print(document[\"kind\"], table[\"source\"], table[\"samples_with_address\"], "
		    "line[\"address\"], *line[\"sharing\"])\n"
		    "for use in line[\"uses\"]: print(*map(use.get, \"comm offset type member "
		    "variable reads writes symbol srcline\".split()))'",
		    "c2c timer 40 0x500000 false sharing\n"
		    "first 0 struct counters produced None 20 20 produce app.c:6\n"
		    "second 16 struct counters limit None 20 0 read_limit app.c:9\n");
}

TEST(what_a_recording_cannot_answer_is_refused)
{
	save_one_sample(r);
	assert_refused("perch c2c report", "record with `perch c2c record`");

	start_timer(r);
	run_together(r, 5, { FIRST, IDLE });
	assert_contains(report(r), "No sample has a data address");
	assert_refused("perch c2c report --stats", "--stats counts cache hits");
	run("perch c2c report -d lcl");
	assert_notice("--display has no effect");
}

/* Whether the threads get to run at once is up to the machine, so only an alarm would be a fault.
 */
TEST(a_real_program_with_an_object_for_each_thread_raises_no_alarm)
{
	need_recording();
	write_text(
		"apart.c",
		"#include <pthread.h>\n"
		"struct own { _Alignas(128) long count; } all[2];\n"
		"void *count(void *p) { for (int i = 0; i < 10000000; i++)\n"
		"    __atomic_fetch_add(&((struct own *)p)->count, 1, __ATOMIC_RELAXED); return p; "
		"}\n"
		"int main(void) { pthread_t t; pthread_create(&t, 0, count, all); count(all + 1);\n"
		"    return pthread_join(t, 0); }\n");
	run("gcc -O1 -g -pthread -o apart apart.c && perch record -e cpu-clock:u --user-regs "
	    "./apart");
	assert_contains(run("perch c2c report").rows, "No contended cache line was found");
	assert_contains(last_result().out, "in 2 threads");
}
