/* Real timer samples of a program that knows its own addresses. */
#include "support/kernel.h"
#include "support/screen.h"

/*
 * Each of its functions touches the first word of each 64 bytes of one region, and main() prints
 * where the regions are. The other words would show an address that is slightly wrong.
 */
static const char program[] =
	"#include <stdio.h>\n"
	"#include <stdlib.h>\n"
	"#include <time.h>\n"
	"enum { LINES = 1024, WORDS = 8 * LINES };\n"
	"long zeroed[WORDS], filled[WORDS] = { 1 };\n"
	"#define WORK(name) __attribute__((noipa)) void name(long *region) { \\\n"
	"  for (unsigned i = 0; i < 100000; i++) \\\n"
	"    __atomic_fetch_add(&region[i * 37 % LINES * 8], 1, __ATOMIC_SEQ_CST); }\n"
	"WORK(on_bss) WORK(on_data) WORK(on_heap) WORK(on_stack)\n"
	"int main(void) {\n"
	"  long local[WORDS] = { 0 }, *heap = calloc(WORDS, sizeof(long));\n"
	"  printf(\"on_bss %p\\non_data %p\\non_heap %p\\non_stack %p\\n\", zeroed, filled, heap, "
	"local);\n"
	"  while (clock() < CLOCKS_PER_SEC / 4)\n"
	"    on_bss(zeroed), on_data(filled), on_heap(heap), on_stack(local);\n"
	"}\n";

enum {
	LINE_SIZE = 64,
	REGION_SIZE = 1024 * LINE_SIZE
};

static void record_program(const char *command)
{
	need_recording();
	write_text("known.c", program);
	run("cc -O2 -fno-stack-protector -o known known.c && perch %s -N ./known > regions",
	    command);
}

static void assert_addresses_are_right(const char *function)
{
	u64 start = strtoull(run("sed -n 's/^%s //p' regions", function).out, NULL, 16);
	AUTO_FREE char *addresses = string_copy(
		run("perch script -G -F addr,data_src,ip,sym | grep 'LCK Yes.* %s$'", function)
			.rows);

	for (char *rest = addresses, *line; (line = string_next_line(&rest)) && *line;) {
		u64 offset = strtoull(line, NULL, 16) - start;

		assert_in_range(offset, 0, REGION_SIZE - 1);
		assert_int_equal(offset % LINE_SIZE, 0);
	}
}

static void assert_all_addresses_are_right(void)
{
	assert_addresses_are_right("on_bss");
	assert_addresses_are_right("on_data");
	assert_addresses_are_right("on_heap");
	assert_addresses_are_right("on_stack");
	assert_rows("perch report -q --no-children -g none -d known -F sym,symbol_daddr,locked | "
		    "sed -n 's/+0x.*Yes.*//p' | sort -u",
		    "[.] on_bss [.] zeroed\n[.] on_data [.] filled\n");
}

#define OBJECTS                                                                                    \
	"perch mem report -q -F sym,dso_daddr,locked | grep 'on_.*Yes' | "                         \
	"tr -s ' ' | sort -u"

TEST(timer_samples_of_mem_record_have_the_addresses_that_the_program_used)
{
	record_program("mem record -e cpu-clock");
	assert_all_addresses_are_right();
	assert_rows(OBJECTS, "[.] on_bss known Yes\n[.] on_data known Yes\n"
			     "[.] on_heap [heap] Yes\n[.] on_stack [stack] Yes\n");

	assert_contains(run("perch mem report").out,
			"# Sort order   : access,sym,dso,symbol_daddr,dso_daddr,locked\n");
	assert_contains(last_result().rows, " load+store [.] on_bss known [.] zeroed+0x");
	assert_rows("perch mem report -q -s symbol_daddr | awk '/no address/ { n++ } END { print "
		    "(n < 2) }'",
		    "1\n");
	assert_contains(run("perch mem report -T").out, "# Sort order   : access,type\n");
	assert_rows("perch mem report -q -F mem -s snoop,tlb,local_weight", "N/A N/A N/A 0\n");
	assert_contains(run("perch mem report -s dso_daddr --format json").out, "\"[stack]\"");
	assert_contains(screen_after("mem report -s dso_daddr", ""), " [stack]\n");
	assert_contains(run("perch report -s dcacheline").rows, " [.] zeroed+0x");
	assert_rows("perch mem report -D -x , | cut -d , -f 4 | grep -cx 0x0 || true", "0\n");
	assert_refused("perch mem report -p", "timer samples have neither physical");
	run("perch mem report --jobs 1 > one && perch mem report --jobs 3 | cmp - one");
}

TEST(timer_samples_need_no_mappings_of_data)
{
	record_program("record -e cpu-clock --user-regs");
	assert_all_addresses_are_right();
	assert_rows(OBJECTS, "[.] on_bss known Yes\n[.] on_data known Yes\n"
			     "[.] on_heap [unknown] Yes\n[.] on_stack [unknown] Yes\n");
}

TEST(timer_samples_with_copied_stacks_have_addresses)
{
	record_program("record -e cpu-clock --call-graph dwarf,512");
	assert_all_addresses_are_right();
}
