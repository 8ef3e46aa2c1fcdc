/* Split DWARF must give the same answers as the same program with its DWARF in one piece. */
#include "support/compiled.h"
#include "support/test.h"

#define MEMBERS SOURCE_FOLDER "/tests/fixtures/types/members"
#define UNLINKED "-nostdlib -Wl,-e,0,--unresolved-symbols=ignore-all"
#define PACK "llvm-dwp -e program -o program.dwp && rm *.dwo"
#define PACK_WITH_GNU "dwp -e program -o program.dwp && rm *.dwo"

/* The members, lines and inlined frames of every instruction. */
#define ANSWERS                                                                                    \
	"perch report --no-children -g none --no-skid -F period,sym,typeoff | grep -v '^#'; "      \
	"perch script -F ip,sym,srcline"

/* The compiler gets a small unit first, so that the main one does not start its sections. */
static void build(const char *compiler, const char *suffix, const char *flags)
{
	write_text("first.c", "struct early { long a, b; };\n"
			      "static inline long twice(struct early *e) { return e->b * e->a; }\n"
			      "long first(struct early *e, int n) {\n"
			      "  long sum = 0; while (n--) sum += twice(e + n); return sum; }\n");
	run("rm -f *.dwo *.dwp; cp '" MEMBERS ".%2$s' second.%2$s && cp first.c early.%2$s && "
	    "%1$s -O2 -g %3$s -c early.%2$s second.%2$s && gcc early.o second.o -o "
	    "program " UNLINKED,
	    compiler, suffix, flags);
}

static void save_sweep(struct recording *r)
{
	recording_deinit(r);
	save_sweep_with_stacks(r, "program", "1");
}

static void assert_same_as_whole(struct recording *r, const char *compiler, const char *suffix,
				 const char *afterwards)
{
	build(compiler, suffix, "");
	save_sweep(r);

	AUTO_FREE char *whole = string_copy(run(ANSWERS).out);
	assert_contains(whole, "struct early +8 (b)");
	assert_contains(whole, ":2 (inlined)");
	build(compiler, suffix, "-gsplit-dwarf");
	run("%s", afterwards);
	write_text("whole", whole);
	try_run("{ " ANSWERS "; } | diff whole - | head -20");
	if (*last_result().out)
		fail_msg("%s; %s:\n%s", compiler, afterwards, last_result().out);
	assert_lacks(last_result().err, "left out");
}

TEST(split_dwarf_of_gcc_is_read_from_a_package)
{
	assert_same_as_whole(r, "gcc -gdwarf-4", "c", PACK_WITH_GNU);
	assert_same_as_whole(r, "gcc -gdwarf-4 -ffunction-sections", "c", PACK);
	assert_same_as_whole(r, "gcc -gdwarf-5", "c", PACK);
}

TEST(split_dwarf_of_clang_is_read_from_a_package)
{
	assert_same_as_whole(r, "clang -gdwarf-4", "c", PACK_WITH_GNU);
	assert_same_as_whole(r, "clang -gdwarf-5", "c", PACK);
	assert_same_as_whole(r, "clang -gdwarf-5 -ffunction-sections -fsplit-dwarf-inlining", "c",
			     PACK " && objcopy --compress-debug-sections program.dwp");
}

TEST(split_dwarf_has_type_units)
{
	assert_same_as_whole(r, "g++ -gdwarf-4 -fdebug-types-section", "cc", PACK_WITH_GNU);
	assert_same_as_whole(r, "g++ -gdwarf-5 -fdebug-types-section", "cc", "true");
	assert_same_as_whole(r, "clang++ -gdwarf-5 -fdebug-types-section", "cc", PACK);
}

TEST(split_dwarf_is_found_beside_a_binary_that_has_moved)
{
	assert_same_as_whole(r, "gcc -fdebug-prefix-map=\"$PWD\"=/gone", "c", "true");
}

TEST(split_dwarf_of_another_build_is_refused_with_a_notice)
{
	build("clang", "c", "-gsplit-dwarf");
	run(PACK " && mv program.dwp stale");
	build("gcc", "c", "-gsplit-dwarf");
	save_sweep(r);
	assert_lacks(run("rm *.dwo; mv stale program.dwp; perch script -F ip,sym,srcline").out,
		     "(inlined)");
	assert_notice("/program.dwp lacks it or is of another build; make the package again");
	run("truncate -s 1000 program.dwp; perch script");
	assert_notice("/program.dwp is cut short");
}
