/* Source lines that have moved between two builds. */
#include "support/compiled.h"
#include "support/test.h"

#define COSTS "perch diff old new -c absolute -o 0 -s srcline "
#define SUM "long sum(long *p)\n{\n\treturn p[0] + p[1];\n}\n"
#define SCALE "long scale(long *p)\n{\n\treturn p[0] * 7;\n}\n"
#define INDEX "long find(long *p)\n{\n\treturn p[3];\n}\n"

struct hot_function {
	const char *name;
	unsigned samples;
};

/* Each function gets its samples at its first instruction, which is the work of its third line. */
static void save_build_in(const char *language, struct recording *r, const char *name,
			  const char *source, const struct hot_function *functions)
{
	AUTO_FREE char *binary = string_format("%s.build/shop", name);

	write_text("shop.c", source);
	run("mkdir -p %s.build && gcc -O1 -g -fcf-protection=none -nostdlib -static -e sum -o %s "
	    "-x %s shop.c",
	    name, binary, language);
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, binary);
	for (; functions->name; functions++) {
		u64 start = symbol_extent(binary, functions->name).start;

		for (unsigned i = 0; i < functions->samples; i++)
			add_sample(r, (struct sample_spec){ .ip = start });
	}
	write_recording(r, name);
	recording_deinit(r);
}

static void save_build(struct recording *r, const char *name, const char *source,
		       const struct hot_function *functions)
{
	save_build_in("c", r, name, source, functions);
}

#define HOT(...) ((const struct hot_function[]){ __VA_ARGS__, { 0 } })

TEST(diff_follows_lines_below_an_edit)
{
	save_build(r, "old", SUM SCALE, HOT({ "sum", 90 }, { "scale", 40 }));
	save_build(r, "new", "/* A new comment. */\n" SUM "\n\n" SCALE,
		   HOT({ "sum", 90 }, { "scale", 40 }));
	assert_rows(COSTS, "90 90 0 noise shop.c:3\n40 40 0 noise shop.c:7\n");
	assert_rows(COSTS "-v", "90 90 0 noise shop.c:3\n40 40 0 noise shop.c:7\n");
	run(COSTS "--fail-above 0");
	assert_rows(COSTS "--exact-names", "90 0 90 gone shop.c:3\n40 0 40 gone shop.c:7\n"
					   "0 90 -90 new shop.c:4\n0 40 -40 new shop.c:10\n");
	assert_rows(
		"cp old old2; cp new new2; perch diff -s srcline --before old old2 --after new new2"
		" | awk '!/#/ { print $1, $2, $NF }'",
		"90.0 90.0 shop.c:3\n40.0 40.0 shop.c:7\n");
}

TEST(diff_follows_functions_that_change_places)
{
	save_build(r, "old", SUM SCALE, HOT({ "sum", 90 }, { "scale", 40 }));
	save_build(r, "new", SCALE SUM, HOT({ "sum", 90 }, { "scale", 40 }));
	assert_rows(COSTS, "90 90 0 noise shop.c:3\n40 40 0 noise shop.c:7\n");
}

TEST(diff_keeps_a_new_function_apart_from_the_lines_that_it_displaced)
{
	save_build(r, "old", SUM SCALE, HOT({ "sum", 90 }, { "scale", 40 }));
	save_build(r, "new", SUM INDEX SCALE, HOT({ "sum", 90 }, { "find", 20 }, { "scale", 40 }));
	assert_rows(COSTS, "90 90 0 noise shop.c:3\n40 40 0 noise shop.c:7\n"
			   "0 20 -20 new shop.c:7 (added)\n");
	save_build(r, "new", INDEX SUM SCALE, HOT({ "sum", 90 }, { "find", 20 }, { "scale", 40 }));
	assert_rows(COSTS, "90 90 0 noise shop.c:3\n40 40 0 noise shop.c:7\n"
			   "0 20 -20 new shop.c:3 (added)\n");
}

TEST(diff_follows_the_lines_of_inlined_functions)
{
	static const char source[] =
		"#include \"first.h\"\nlong sum(long **p)\n{\n\treturn first(p)[1];\n}\n";
#define FIRST "static inline long *first(long **p)\n{\n\treturn *(long *volatile *)p;\n}\n"

	write_text("first.h", FIRST);
	save_build(r, "old", source, HOT({ "sum", 90 }));
	write_text("first.h", "\n\n\n" FIRST);
	save_build(r, "new", source, HOT({ "sum", 90 }));
	assert_rows(COSTS, "90 90 0 noise first.h:3\n");
}

/* GCC gives a lambda no line of definition, and both of these members only the name "run". */
TEST(diff_follows_the_lines_of_lambdas_and_local_members)
{
#define METHOD "{ __attribute__((noipa)) long run(long *p)\n{\n\treturn p[1];\n} }; }\n"
#define READER "namespace { struct A " METHOD
#define WRITER "namespace { struct B " METHOD
#define LAMBDA                                                                                     \
	"extern \"C\" long sum(long *p) { return [](long *q) __attribute__((noipa))\n"             \
	"{\n\treturn q[2];\n}(p) + A().run(p) + B().run(p); }\n"
	const struct hot_function *hot =
		HOT({ "_ZN12_GLOBAL__N_11A3runEPl", 90 }, { "_ZN12_GLOBAL__N_11B3runEPl", 60 },
		    { "_ZZ3sumENKUlPlE_clES_", 30 });

	save_build_in("c++", r, "old", READER WRITER LAMBDA, hot);
	save_build_in("c++", r, "new", "\n" READER "\n" WRITER "\n" LAMBDA, hot);
	assert_rows(COSTS,
		    "90 90 0 noise shop.c:3\n60 60 0 noise shop.c:7\n30 30 0 noise shop.c:11\n");
}
