/* Code that is made at run time, and may be replaced. */
#include <time.h>

#include "support/test.h"

#define CODE UINT64_C(0x7000000)

TEST(jit_map_lines_cover_the_earlier_ones_that_they_overlap)
{
	run("mkdir -p root/tmp");
	write_text("root/tmp/perf-100.map",
		   "7000000 300 old\n7000100 20 inner\n70000f0 20 newest\n");
	add_event(r, (struct event_spec){ "cycles" });
	add_mmap(r, TEST_PID, CODE, 0x1000, 0, "//anon", 0);
	for (u64 offset = 0xe0; offset <= 0x120; offset += 0x10)
		add_sample(r, (struct sample_spec){ .ip = CODE + offset });
	save(r);
	assert_rows("perch script --symfs root -F ip,sym | awk '{ print $2 }'",
		    "old\nnewest\nnewest\ninner\nold\n");
}

static void put_record_start(struct bytes *dump, u32 type, size_t size, u64 time)
{
	put(dump, type, 4);
	put(dump, 32 + size, 4);
	put(dump, time, 8);
	put(dump, TEST_PID, 4);
	put(dump, TEST_PID, 4);
	put(dump, CODE, 8);
}

static void put_load(struct bytes *dump, u64 time, u64 number, const char *name, const char *code)
{
	put_record_start(dump, 0, 24 + strlen(name) + 1 + strlen(code), time);
	put(dump, CODE, 8);
	put(dump, strlen(code), 8);
	put(dump, number, 8);
	text_bytes(&dump->text, name, strlen(name) + 1);
	text_add(&dump->text, code);
}

static void write_dump(void)
{
	struct bytes dump = { 0 };

	put(&dump, 0x4a695444, 4);
	put(&dump, 1, 4);
	put(&dump, 40, 4);
	put(&dump, EM_X86_64, 4);
	text_repeat(&dump.text, '\0', 24);
	put_load(&dump, 2 * NS_PER_SECOND, 1, "first", "\x90\xc3");
	put_load(&dump, 4 * NS_PER_SECOND, 2, "second", "\x55\xc3");
	put_record_start(&dump, 1, 32, 6 * NS_PER_SECOND);
	put(&dump, CODE, 8);
	put(&dump, CODE + 0x100, 8);
	put(&dump, 2, 8);
	put(&dump, 1, 8);
	text_add(&dump.text, "half a record");
	write_bytes("root/jit-100.dump", dump.text.items, dump.text.count);
	text_deinit(&dump.text);
}

static void save_jit(struct recording *r, u64 flags)
{
	run("mkdir -p root");
	write_dump();
	add_event(r, (struct event_spec){ "cycles", .flags = flags, .clock = CLOCK_MONOTONIC });
	add_mmap(r, TEST_PID, CODE, 0x1000, 0, "//anon", 0);
	add_mmap(r, TEST_PID, 0x1000, 0x1000, 0, "/jit-100.dump", 0);
	add_sample(r, (struct sample_spec){ .ip = CODE, .time = 3 * NS_PER_SECOND });
	r->time = 9 * NS_PER_SECOND / 2;
	add_mmap(r, TEST_PID, CODE, 0x1000, 0, "//anon", 0);
	add_sample(r, (struct sample_spec){ .ip = CODE, .time = 5 * NS_PER_SECOND });
	add_sample(r, (struct sample_spec){ .ip = CODE + 0x101, .time = 7 * NS_PER_SECOND });
	save(r);
}

TEST(jit_dump_names_an_address_by_the_time_of_the_sample)
{
	save_jit(r, ATTR_USE_CLOCK);
	assert_rows("perch script --symfs root -F ip,sym,symoff",
		    "7000000 first+0x0\n7000000 second+0x0\n7000101 first+0x1\n");
	assert_rows("perch report --symfs root -s dso,sym",
		    "66.67% [JIT] tid 100 [.] first\n33.33% [JIT] tid 100 [.] second\n");
	assert_contains(run("perch annotate --symfs root --stdio2 second").rows,
			"100.00 push %rbp\n← ret\n");
	run("perch report");
	assert_notice("/jit-100.dump cannot be read");
}

TEST(jit_dump_on_another_clock_says_so)
{
	save_jit(r, 0);
	assert_rows("perch script --symfs root -F ip,sym",
		    "7000000 second\n7000000 second\n7000101 first\n");
	assert_notice("record with -k mono");
}
