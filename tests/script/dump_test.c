/* The raw dump of `report -D` and `script -D`. */
#include "support/test.h"

/* Leaves the name of each record and what follows it. */
#define DECODED "| sed -n -e '/^Aggregated/q' -e 's/.*]: PERF_RECORD_//p' -e '/^ \\?\\.\\./p'"
#define TYPES "| grep -o 'PERF_RECORD_[A-Z0-9_]*' | cut -c 13- | xargs"

#define WORDS(...) (const u64[]){ __VA_ARGS__ }, ARRAY_SIZE(((const u64[]){ __VA_ARGS__ }))

static void add_words(struct recording *r, u32 type, const u64 *words, size_t count)
{
	struct bytes body = new_bytes(r);

	for (size_t i = 0; i < count; i++)
		put(&body, words[i], 8);
	if (type < RECORD_FIRST_OF_TOOL)
		add_kernel_record(r, type, 0, TEST_PID, &body);
	else
		add_record(r, type, 0, &body);
}

static void start(struct recording *r)
{
	add_event(r, (struct event_spec){ "cycles" });
	add_comm(r, TEST_PID, TEST_PID, "shop");
}

TEST(dump_shows_the_bytes_and_place_of_a_record)
{
	add_event(r, (struct event_spec){ "cycles" });
	add_words(r, 99, WORDS(0x1b7e204142434445, 1));
	save(r);

	const char *out = run("perch report -D").out;
	assert_contains(
		out, "@perf.data [0x18]: event: 99\n.\n. ... raw event: size 24 bytes\n"
		     ".  0000:  63 00 00 00 00 00 18 00 45 44 43 42 41 20 7e 1b  c.......EDCBA ~.\n"
		     ".  0010:  01 00 00 00 00 00 00 00                          ........        "
		     "\n\n0 0 0x");
	assert_contains(out, " [0x18]: PERF_RECORD_UNKNOWN: unhandled!\n\nAggregated stats:\n");
	assert_rows("od -An -tx1 -N 2 -j $(perch report -D | sed -n 's/@.*//p') perf.data",
		    "63 00\n");
}

TEST(dump_decodes_a_sample_and_names_its_place)
{
	const u64 chain[] = { CHAIN_USER, 0x1010, 0x1020 };

	r->has_stacks = true;
	start(r);
	add_mmap(r, TEST_PID, 0x1000, 0x1000, 0, "/no/\033[2Jshop", 0);
	add_sample(r, (struct sample_spec){ .cpu = 3,
					    .time = 5000000000,
					    .period = 7,
					    .ip = 0x1010,
					    .chain = chain,
					    3 });
	add_sample(r, (struct sample_spec){ .tid = 5, .pid = 5, .ip = 0x9000 });
	save(r);

	const char *out = run("perch report -D").out;
	assert_contains(out, "\n3 5000000000 0x");
	assert_contains(out, "PERF_RECORD_SAMPLE(IP, 0x2): 100/100: 0x1010 period: 7 addr: 0\n"
			     "... FP chain: nr:3\n.....  0: fffffffffffffe00 (PERF_CONTEXT_USER)\n"
			     ".....  1: 0000000000001010\n.....  2: 0000000000001020\n"
			     " ... thread: shop:100\n ...... dso: /no/?[2Jshop\n");
	assert_contains(out, " ... thread: :5:5\n ...... dso: <not found>\n");
	assert_lacks(out, "\033");
	assert_contains(out, "cycles stats:\n              SAMPLE events:          2\n");
	assert_contains(run("perch script -D -F tid,period").out,
			"dso: /no/?[2Jshop\n    100          7 \n");
	assert_rows("perch script -D --tid 5 " TYPES, "COMM MMAP2 SAMPLE SAMPLE\n");
}

/* The end of a round releases the records of the round before it. */
TEST(dump_has_the_order_of_perf_in_every_form_of_recording)
{
	start(r);
	add_sample(r, (struct sample_spec){ .time = 9000000030 });
	end_round(r);
	r->time = 9000000010;
	add_task(r, RECORD_FORK, 7, 7, TEST_PID);
	end_round(r);
	r->time = 9000000040;
	add_task(r, RECORD_EXIT, 7, 7, TEST_PID);
	save(r);

#define ORDER "FINISHED_ROUND FINISHED_ROUND COMM FORK SAMPLE EXIT\n"
	assert_rows("perch report -D " TYPES, ORDER);
	r->is_pipe = true;
	save(r);
	assert_rows("cat perf.data | perch report -D -i - | grep -v -e _FEATURE -e _UPDATE" TYPES,
		    "ATTR " ORDER);
	assert_contains(run("perch report -D").out, "\n0@pipe [");
	assert_contains(last_result().out, "\n-1 -1 0 [");

	r->compression = RECORD_COMPRESSED2;
	r->chunk_size = 50;
	for (int is_pipe = 0; is_pipe < 2; is_pipe++) {
		r->is_pipe = is_pipe;
		save(r);
		run("perch report -D >dump && perch report --stats >stats && "
		    "tail -n $(wc -l <stats) dump | cmp - stats && grep -q PERF_RECORD_COMPRESSED2 "
		    "dump && "
		    "grep -q \"TOTAL events: *$(grep -c ': event: ' dump)$\" stats");
	}
}

TEST(dump_shows_running_counts_as_they_were_recorded)
{
	add_event(r,
		  (struct event_spec){ "cycles", .fields = SAMPLE_READ, .read_format = READ_ID });
	for (u64 count = 0x100; count <= 0x200; count += 0x100) {
		struct bytes counter = new_bytes(r);

		put(&counter, count, 8);
		put(&counter, 1, 8);
		add_sample(r, (struct sample_spec){ .before_chain = &counter });
		text_deinit(&counter.text);
	}
	save(r);
	assert_rows("perch script -D -F period | grep -e value -e '^ *256'",
		    "..... id 0000000000000001, value 0000000000000100\n256\n"
		    "..... id 0000000000000001, value 0000000000000200\n256\n");
}

TEST(dump_decodes_the_rarer_records)
{
	add_event(r, (struct event_spec){ "cycles", .read_format = READ_TIME_RUNNING });
	add_words(r, RECORD_CPU_MAP, WORDS(0x800010001, 0x10f0000, 0));
	add_words(r, RECORD_CPU_MAP, WORDS(0x2000100030000, 5));
	add_words(r, RECORD_THREAD_MAP, WORDS(2, 8, 0, 0, 9, 0, 0));
	add_words(r, RECORD_EVENT_UPDATE, WORDS(1, 1, 0x3fe0000000000000));
	add_words(r, RECORD_LOST, WORDS(1, 12));
	add_words(r, RECORD_LOST_SAMPLES, WORDS(4));
	add_words(r, RECORD_READ, WORDS(0x200000001, 70, 80));
	add_words(r, RECORD_AUX, WORDS(16, 32, 5));
	add_words(r, RECORD_TEXT_POKE, WORDS(0xabc, 0xcc9000010001));
	save(r);
	assert_rows(
		"perch report -D " DECODED,
		"CPU_MAP: 0-3,8\nCPU_MAP: 1-2,5\nTHREAD_MAP nr: 2 threads: 8, 9\n"
		"EVENT_UPDATE\n... id: 1\n... scale: 0.500000\n"
		"LOST: id:1: lost:12\nLOST_SAMPLES: id:1: lost samples :4\n"
		"READ: 1 2 cycles 70\n... time running : 80\n"
		"AUX offset: 0x10 size: 0x20 flags: 0x5 [TP]\nTEXT_POKE abc old len 1 new len 1\n");
}

TEST(dump_goes_on_after_damaged_records)
{
	struct bytes nothing = new_bytes(r);

	add_event(r, (struct event_spec){ "cycles" });
	add_words(r, RECORD_THREAD_MAP, WORDS(UINT64_MAX));
	add_record(r, RECORD_SAMPLE, 0, &nothing);
	add_record(r, RECORD_MMAP2, 0, &nothing);
	add_comm(r, TEST_PID, TEST_PID, "last");
	add_comm(r, TEST_PID, TEST_PID, "cut");
	r->is_pipe = true;
	save(r);
	assert_rows(
		"head -c -3 perf.data | perch report -D -i - " DECODED " | tail -n 4",
		"THREAD_MAP: damaged!\nSAMPLE: damaged!\nMMAP2: damaged!\nCOMM: last:100/100\n");
	assert_notice("it ends in the middle of a record");
}

TEST(dump_is_the_same_for_any_number_of_jobs)
{
	start(r);
	for (u64 i = 0; i < 500; i++)
		add_sample(r, (struct sample_spec){ .ip = i });
	save(r);
	assert_rows("for n in 1 4; do perch script -D --jobs $n >$n; done; cmp 1 4 && grep -c "
		    "_SAMPLE 4",
		    "500\n");
	assert_refused("perch report -D --format json", "do not take --dump-raw-trace");
	assert_refused("perch report -D --tasks", "-D takes none of --tasks");
	assert_refused("perch script -D --switch-on cycles", "-D prints every record");
}
