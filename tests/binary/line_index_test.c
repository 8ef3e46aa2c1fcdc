/*
 * Where DWARF is compressed, source lines come from .debug_line alone. Each test expects the lines
 * that the same binary gives through its units, when its DWARF is not compressed.
 */
#include "support/compiled.h"
#include "support/test.h"

#define LINES "perch report --stdio -s sym,symoff,srcline --full-source-path"
#define COMPRESS "objcopy --compress-debug-sections app"

/* The unused types make .debug_info much larger than .debug_line, as it is in a real program. */
#define COMPILE "-O2 -g -fno-eliminate-unused-debug-types -ffunction-sections -c"
#define LINK "-nostdlib -static -Wl,--gc-sections,-e,f_main red.o blue.o -o app"

/* Both units have f_shared(), from different lines. f_long() takes many bookmarks. */
static void write_sources(void)
{
	run("mkdir sub && { echo '#include <stdlib.h>'; echo 'extern volatile int sink;'; "
	    "echo 'static inline void step(int i) { sink += i; }'; } > sub/step.h");
	write_text("shared.h", "__attribute__((noinline)) inline void f_shared() { sink = 7; }\n");
	run("{ echo '#include \"sub/step.h\"'; cat shared.h; "
	    "echo 'void f_dropped() { step(1); }'; echo 'void f_twin() { sink = 3; }'; "
	    "echo 'void f_long() {'; seq 300 | sed 's/.*/if (sink > &) step(&);/'; "
	    "echo 'f_shared(); }'; "
	    "echo '[[gnu::nodebug]] void f_hidden() { sink = 4; }'; } > red.cc");
	run("{ echo '#include \"sub/step.h\"'; echo 'volatile int sink;'; cat shared.h; "
	    "echo '__attribute__((noinline)) void f_other_twin() { sink = 3; }'; "
	    "echo 'void f_long(), f_twin();'; "
	    "echo 'extern \"C\" void f_main() { f_long(); f_shared(); f_twin(); f_other_twin(); "
	    "}'; "
	    "} > blue.cc");
}

/* Samples each instruction, and returns the report on them. */
static char *sweep(struct recording *r)
{
	save_sweep_of(r, "app", "f_");
	assert_contains(run(LINES).rows, "sub/step.h:3");
	assert_contains(last_result().rows, "red.cc:305");
	return string_copy(last_result().rows);
}

TEST(line_index_gives_the_lines_that_the_units_give)
{
	static const char *const builds[] = {
		"g++ " COMPILE " red.cc blue.cc && g++ " LINK,
		"clang++ " COMPILE " red.cc blue.cc && g++ " LINK,
		"clang++ -fno-integrated-as " COMPILE
		" -fno-function-sections red.cc blue.cc && g++ " LINK,
		"g++ " COMPILE " -gdwarf-4 red.cc && g++ " COMPILE " blue.cc && g++ " LINK,
		"g++ " COMPILE " red.cc blue.cc && g++ -fuse-ld=lld -Wl,--icf=all " LINK,
		"g++ " COMPILE " red.cc blue.cc && g++ " LINK " && cp app copy && "
		"dwz -m \"$PWD/common\" app copy",
	};

	write_sources();
	array_each (build, builds) {
		run("%s", *build);

		AUTO_FREE char *lines = sweep(r);
		AUTO_FREE char *listing = string_copy(run("perch annotate --stdio f_long").out);

		assert_contains(listing, "if (sink > 300)");
		assert_rows(COMPRESS " && " LINES " --jobs 1", lines);
		assert_rows(LINES " --jobs 3", lines);
		assert_string_equal(run("perch annotate --stdio f_long").out, listing);
	}
	run("rm common && " LINES);
	assert_notice("/common is missing");
}

TEST(line_index_leaves_the_dies_compressed)
{
	write_sources();
	run("g++ " COMPILE " red.cc blue.cc && g++ " LINK);

	AUTO_FREE char *lines = sweep(r);
	assert_rows(COMPRESS
		    " && offset=$(readelf -SW app | "
		    "sed -n 's/.*debug_info *[A-Z]* *[0-9a-f]* \\([0-9a-f]*\\).*/\\1/p') && "
		    "echo damage | dd of=app bs=1 seek=$((0x$offset + 40)) conv=notrunc && " LINES,
		    lines);
	assert_lacks(last_result().err, "damaged");
	run("perch report --stdio -s type");
	assert_notice("/app is damaged (.debug_info)");
}

TEST(line_index_does_not_hide_damage_to_the_lines)
{
	static const char *const sections[] = { "line", "line_str" };

	write_sources();
	run("g++ " COMPILE " red.cc blue.cc && g++ " LINK " && cp app intact");
	free(sweep(r));
	array_each (section, sections) {
		run("objcopy --dump-section .debug_%1$s=part intact app && truncate -s -9 part && "
		    "objcopy --update-section .debug_%1$s=part app",
		    *section);

		AUTO_FREE char *lines = string_copy(run(LINES).rows);
		assert_notice("/app is damaged (.debug_line");
		assert_rows(COMPRESS " && " LINES, lines);
		assert_notice("/app is damaged (.debug_line");
	}
}
