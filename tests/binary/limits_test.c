/* Input past a limit, and paths that lead to what must not be read. */
#include "support/compiled.h"
#include "support/test.h"

/* A hang fails the test with the status of `timeout`. */
#define PERCH "timeout 60 perch "

#define KERNEL UINT64_C(0xffffffff81000000)

/* Each makes the file "$f" out of the real one, "kept". The last two are past a limit. */
static const char *const traps[] = {
	"mkfifo \"$f\"",
	"ln -s /dev/zero \"$f\"",
	"truncate -s 1T \"$f\"",
	"cp kept \"$f\" && truncate -s 2G \"$f\"",
};

enum {
	FIRST_LARGE_TRAP = 2
};

/* The command works with the file, and says one of two things with each trap in its place. */
static void assert_traps_are_passed(const char *path, const char *command, const char *if_special,
				    const char *if_large)
{
	run(PERCH "%s", command);
	assert_lacks(last_result().err, if_special);
	run("mv %s kept", path);
	array_each (trap, traps) {
		run("f=%s; rm -f \"$f\" && %s && " PERCH "%s", path, *trap, command);
		assert_notice(trap - traps < FIRST_LARGE_TRAP ? if_special : if_large);
	}
	run("mv kept %s", path);
}

static void save_built(struct recording *r, const char *flags, const char *afterwards)
{
	write_text("sum.c", "struct order { long price, quantity; struct order *next; };\n"
			    "long sum(struct order *order) { return order->quantity; }\n");
	run("gcc -O1 -g -nostdlib -static -e sum -o sum sum.c %s", flags);
	save_sweep_of(r, "sum", "sum");
	run("%s", afterwards);
}

TEST(limits_keep_a_binary_and_its_source_from_being_traps)
{
	save_built(r, "", "true");
	assert_traps_are_passed("sum", "report", "/sum: not found", "/sum: too large");
	assert_traps_are_passed("sum.c", "annotate", "source not found", "source too large");
	run("truncate -s 65M sum.c; perch annotate");
	assert_notice("/sum.c; a file may have at most 64 MB");
}

TEST(limits_keep_a_debug_link_from_being_a_trap)
{
	save_built(r, "-Wl,--build-id=none",
		   "objcopy --only-keep-debug sum sum.debug && "
		   "objcopy --strip-all --add-gnu-debuglink=sum.debug sum");
	assert_traps_are_passed("sum.debug", "report", "/sum: stripped", "/sum: too large");
}

TEST(limits_keep_split_dwarf_from_being_a_trap)
{
	save_built(r, "-gsplit-dwarf", "true");
	assert_traps_are_passed("sum.dwo", "report -s type", "sum.dwo is missing",
				"sum.dwo is missing");
}

/* libdw would follow an absolute link by itself. */
TEST(limits_keep_the_file_of_dwz_from_being_a_trap)
{
	save_built(r, "-Wl,--build-id", "cp sum twin && dwz -m \"$PWD/shared\" sum twin");
	assert_traps_are_passed("shared", "report -s type,srcline", "/shared is missing",
				"/shared is missing");
}

static void save_jit_sample(struct recording *r, const char *mapped)
{
	add_event(r, (struct event_spec){ "cycles" });
	add_mmap(r, TEST_PID, 0x1000, 0x1000, 0, mapped, 0);
	add_sample(r, (struct sample_spec){ .ip = 0x1000 });
	save(r);
}

TEST(limits_keep_a_jit_map_from_being_a_trap)
{
	save_jit_sample(r, "//anon");
	write_text("root/tmp/perf-100.map", "1000 10 compiled\n");
	assert_traps_are_passed("root/tmp/perf-100.map", "report --symfs root", "not found",
				"its map file is larger than the 1 GB");
}

TEST(limits_keep_a_jit_dump_from_being_a_trap)
{
	save_jit_sample(r, "/jit-100.dump");
	write_text("root/jit-100.dump", "");
	assert_traps_are_passed("root/jit-100.dump", "report --symfs root", "cannot be read",
				"/jit-100.dump is larger than the 1 GB");
}

TEST(limits_keep_a_kallsyms_from_being_a_trap)
{
	const char *cached = ".debug/.build-id/11/11111111111111111111111111111111111111/kallsyms";

	add_event(r, (struct event_spec){ "cycles" });
	add_mmap(r, -1, KERNEL, 0x1000, KERNEL, "[kernel.kallsyms]_text", 0x11);
	add_sample(r, (struct sample_spec){ .mode = MODE_KERNEL, .ip = KERNEL });
	save(r);
	write_text(cached, "ffffffff81000000 T _text\n");
	assert_traps_are_passed(cached, "report", "with --kallsyms", "with --kallsyms");
	run("truncate -s 2G large; " PERCH "report --kallsyms large");
	assert_notice("its kallsyms is larger than the 1 GB");
}

TEST(limits_bound_a_compressed_binary)
{
	static const char *const compressors[] = { "xz", "gzip", "zstd" };

	save_one_sample(r);
	run("mv app plain");
	array_each (compressor, compressors) {
		run("%s <plain >app && perch report -s sym", *compressor);
		check_rows("100.00% [.] leaf\n", __FILE__, __LINE__);
		run("truncate -s -9 app; " PERCH "report");
		assert_contains(last_result().rows, "[.] 0x");
		run("(head -c 99 plain | %s; tail -c +100 plain | %s; echo signature) >app; "
		    "perch report -s sym",
		    *compressor, *compressor);
		check_rows("100.00% [.] leaf\n", __FILE__, __LINE__);
		run("seq 999 | %s >app; perch report", *compressor);
		assert_notice("/app: not an ELF file");
		run("(head -c 4 plain; head -c 32M /dev/zero) | %s >app; perch report",
		    *compressor);
		assert_notice("/app: too large");
	}
}

TEST(limits_do_not_hold_for_a_sparse_recording)
{
	save_one_sample(r);
	assert_rows("truncate -s 3G perf.data && perch report -s sym", "100.00% [.] leaf\n");
	assert_refused("perch export --format folded -o perf.data", "is a recording");
	assert_refused("perch report -k perf.data", "perf.data: File too large");
}

TEST(limits_bound_compressed_debug_sections)
{
	save_built(
		r, "",
		"head -c 64M /dev/zero >zeroes && objcopy --add-section .debug_types=zeroes sum && "
		"objcopy --compress-debug-sections=zstd sum");
	assert_rows("perch report -s sym", "100.00% [.] sum\n");
	run("perch report -s srcline");
	assert_notice("/sum: its DWARF inflates past 16 GB or 1,024 times");
}

TEST(limits_refuse_too_many_events_columns_and_jobs)
{
	save_one_sample(r);
	assert_refused("perch report -s \"$(yes sym | head -4097 | paste -sd,)\"",
		       "more than 4096 columns");
	assert_refused("perch report --jobs 1025", "not a number from 1 to 1024");
	assert_refused("truncate -s 65M names; perch report -S file://names",
		       "cannot read names: File too large");
	for (int i = 0; i < 65536; i++)
		add_event(r, (struct event_spec){ "cycles" });
	save(r);
	assert_refused("perch report", "more than 65536 events");
}

TEST(limits_tell_of_periods_whose_sum_overflows)
{
	start_app(r);
	add_app_sample(r, "leaf", UINT64_MAX);
	add_app_sample(r, "walk", 2);
	save(r);
	assert_rows("perch report -F sample,sym -s sym", "1 [.] leaf\n1 [.] walk\n");
	assert_notice("its periods add up to more than 2^64");
	assert_rows("LC_ALL=C " PERCH "report --keys g | sed -n 3,5p", "|all\n|app\n>leaf\n");
}

TEST(limits_refuse_a_function_that_is_too_long_to_list)
{
	write_text("long.s", ".type f, @function\nf: .skip 0x1000001\n.size f, . - f\n");
	run("as -o long.o long.s && ld -e f -o long long.o");
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "long");
	add_sample(r, (struct sample_spec){ .ip = symbol_extent("long", "f").start });
	save(r);
	assert_refused("perch annotate f", "/long: a function may have at most 16 MB of code");
}
