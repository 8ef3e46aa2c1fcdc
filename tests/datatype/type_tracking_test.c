/* The members that real compilers' code is found to touch, against those that its source names. */
#include "base/file.h"
#include "support/compiled.h"
#include "support/test.h"

#define MEMBERS SOURCE_FOLDER "/tests/fixtures/types/members"
#define ARM64_CLANG "clang --target=aarch64-linux-gnu -fuse-ld=lld"
#define UNLINKED "-nostartfiles -Wl,-e,0,--unresolved-symbols=ignore-all,--build-id"

static void assert_touches(const char *rows, const char *function, const char *members,
			   const char *build)
{
	AUTO_FREE char *copy = string_copy(rows);
	AUTO_FREE char *wanted = string_format("%s ", members);
	AUTO_TEXT struct text found = { 0 };

	for (char *rest = copy, *row; (row = string_next_line(&rest));) {
		char *name = strstr(row, "] ") + 2, *path = strstr(row, " +");

		name[strcspn(name, " .")] = '\0';
		if (!string_equals(name, function) || !path || !(path = strchr(path + 1, '(')) ||
		    strstr(path, "_M_") || strstr(path, "no field"))
			continue;
		for (char *space; (space = strchr(path, ' '));)
			*space = '_';
		path[0] = path[strlen(path) - 1] = ' ';

		AUTO_FREE char *optional = string_format(" ?%s", path + 1);
		if (!strstr(wanted, path) && !strstr(wanted, optional))
			fail_msg("%s: %s does not touch%s", build, function, path);
		text_add(&found, path);
	}
	for (char *rest = wanted, *member; (member = strsep(&rest, " "));) {
		AUTO_FREE char *word = string_format(" %s ", member);

		if (*member && *member != '?' && !strstr(text_string(&found), word))
			fail_msg("%s: %s was not seen to touch %s", build, function, member);
	}
}

/* The build command makes the file "program" from the source. */
static void check_build(struct recording *r, const char *suffix, const char *build)
{
	AUTO_FREE char *source_path = string_format("%s.%s", MEMBERS, suffix);
	AUTO_TEXT struct text source = { 0 };
	size_t functions = 0;

	run("rm -f program; set -- '%s'; %s", source_path, build);
	recording_deinit(r);
	add_event(r, (struct event_spec){ "cycles:pp", .flags = 2 << ATTR_PRECISE_SHIFT });
	start_binary(r, "program");
	add_sweep(r, "program", "");
	save(r);

	AUTO_FREE char *rows = string_copy(run("perch report -s sym,typeoff").rows);
	assert_true(file_read_path(source_path, SIZE_MAX / 2, &source));
	text_string(&source);
	for (char *at = source.items; (at = strstr(at, "/* touches:")); functions++) {
		char *members = at + strlen("/* touches:"), *name = at = strchr(members, '(');

		*at++ = *strstr(members, " */") = '\0';
		while (!strchr(" *", name[-1]))
			name--;
		assert_touches(rows, name, members, build);
	}
	assert_true(functions > 1);
}

static void check_c(struct recording *r, const char *compiler, const char *afterwards)
{
	AUTO_FREE char *build =
		string_format("%s -g \"$1\" -o program " UNLINKED " %s", compiler, afterwards);

	check_build(r, "c", build);
}

TEST(tracking_follows_gcc)
{
	check_c(r, "gcc -O2 -fno-pie -no-pie", "");
	check_c(r, "gcc -O2 -fpie -pie -gdwarf-4 -fstack-protector-strong", "");
	check_c(r, "gcc -O0", "");
	check_c(r, "gcc -O2 -fPIC -shared -ftls-model=initial-exec", "");
	check_c(r, "gcc -O2 -fPIC -shared -flto", "");
}

TEST(tracking_follows_clang)
{
	check_c(r, "clang -O2 -fno-pie -no-pie", "");
	check_c(r, "clang -O1 -fPIC -shared -gdwarf-4 -fno-omit-frame-pointer", "");
	check_c(r, "clang -O0", "");
}

TEST(tracking_follows_gcc_for_arm64)
{
	check_c(r, "aarch64-linux-gnu-gcc -O2 -fno-pie -no-pie -fstack-protector-strong", "");
	check_c(r, "aarch64-linux-gnu-gcc -O0", "");
	check_c(r, "aarch64-linux-gnu-gcc -O2 -fPIC -shared", "");
	check_c(r, "aarch64-linux-gnu-gcc -O2 -fPIC -shared -mtls-dialect=trad", "");
	check_c(r, "aarch64-linux-gnu-gcc -Os -fpic -shared -ftls-model=initial-exec", "");
}

TEST(tracking_follows_clang_for_arm64)
{
	check_c(r, ARM64_CLANG " -O2 -fno-pie -no-pie", "");
	check_c(r, ARM64_CLANG " -O1 -fPIC -shared -mbranch-protection=standard", "");
	check_c(r, ARM64_CLANG " -O0", "");
}

TEST(tracking_reads_debug_info_from_other_files)
{
	check_c(r, "gcc -O2 -gsplit-dwarf", "");
	check_c(r, "gcc -O2 -gsplit-dwarf -gdwarf-4", "");
	check_c(r, "gcc -O2",
		"&& cp program twin && dwz -m shared.debug program twin && "
		"objcopy --only-keep-debug --compress-debug-sections program program.debug && "
		"objcopy --strip-all --add-gnu-debuglink=program.debug program");
}

TEST(tracking_follows_cxx)
{
	check_build(r, "cc", "g++ -O2 -g \"$1\" -o program " UNLINKED);
	assert_contains(last_result().rows, "class farm::Animal<farm::Egg> +24 (Fed.meals)\n");
	check_build(r, "cc", "clang++ -O2 -g -fstandalone-debug \"$1\" -o program " UNLINKED);
	check_build(r, "cc", "aarch64-linux-gnu-g++ -O2 -g \"$1\" -o program " UNLINKED);
}

TEST(tracking_follows_rust)
{
	if (access("/usr/bin/rustc", X_OK) != 0)
		skip_because("/usr/bin/rustc is not installed");
	check_build(r, "rs",
		    "/usr/bin/rustc -O -g -C panic=abort --crate-type lib --emit obj -o program.o "
		    "\"$1\" && "
		    "gcc program.o -o program " UNLINKED);
	assert_contains(last_result().rows, "struct members::Cell +");
}

TEST(tracking_follows_the_data_of_each_cpu)
{
	write_text("cpu.c", "struct queue { long length, load; } queues;\n"
			    "unsigned long __per_cpu_offset[8];\n"
			    "long own(void) { return ((struct queue __seg_gs *)&queues)->load; }\n"
			    "long other(int cpu) { return *(long *)((char *)&queues + "
			    "__per_cpu_offset[cpu]); }\n");
	run("gcc -O2 -g -fno-pie -no-pie cpu.c -o program " UNLINKED);
	save_sweep_of(r, "program", "");
	assert_contains(run("perch report --no-skid -s sym,typeoff").rows,
			"own struct queue +8 (load)\n");
	assert_contains(last_result().rows, "other struct queue +0 (length)\n");
}

TEST(tracking_keeps_apart_structs_of_one_name_and_two_views_of_one_pointer)
{
	write_text("a.c",
		   "struct ctx { long in, out; }; long a(struct ctx *c) { return c->out; }\n");
	write_text(
		"b.c",
		"struct ctx { long hits, misses; }; long b(struct ctx *c) { return c->misses; }\n"
		"struct other { long x, y; }; long use(long);\n"
		"long both(void *p, int k) { struct ctx *c = p; struct other *o = p;\n"
		"  return k ? use(c->misses) + 1 : o->x; }\n");
	run("gcc -O2 -g a.c b.c -o program " UNLINKED);
	save_sweep_of(r, "program", "");
	assert_rows("perch report --jobs 1 --no-skid -F sym,typeoff | grep struct",
		    "[.] a struct ctx +8 (out)\n[.] b struct ctx +8 (misses)\n");
}

/* Every unit has the same struct device, and its own idea of what that points to. */
static void assert_units_keep_their_types(struct recording *r, const char *flags)
{
	for (int unit = 0; unit < 4; unit++) {
		AUTO_FREE char *path = string_format("unit%d.c", unit);
		AUTO_FREE char *source =
			string_format("struct state { long own%d; };\n"
				      "struct device { struct state *state; };\n"
				      "extern long total0; long total%d;\n"
				      "long f%d(struct device *d) { return d->state->own%d; }\n"
				      "long g%d(void) { return total0; }\n",
				      unit, unit, unit, unit, unit);

		write_text(path, source);
	}
	run("gcc -O2 -g %s -fvisibility=hidden unit?.c -o program " UNLINKED, flags);
	save_sweep_of(r, "program", "");
	for (int jobs = 1; jobs <= 3; jobs++) {
		run("perch report --jobs %d --no-skid -F sym,typeoff | grep 'state +\\|int +'",
		    jobs);
		check_rows("[.] f0 struct state +0 (own0)\n[.] f1 struct state +0 (own1)\n"
			   "[.] f2 struct state +0 (own2)\n[.] f3 struct state +0 (own3)\n"
			   "[.] g0 long int +0 (no field)\n[.] g1 long int +0 (no field)\n"
			   "[.] g2 long int +0 (no field)\n[.] g3 long int +0 (no field)\n",
			   __FILE__, __LINE__);
	}
}

TEST(tracking_follows_a_pointer_to_the_struct_of_its_own_unit)
{
	assert_units_keep_their_types(r, "");
}

TEST(tracking_finds_the_variables_of_other_units_in_split_dwarf)
{
	assert_units_keep_their_types(r, "-gsplit-dwarf");
}

/* With more workers than work, the one that reads `peek` may have seen no unit after its own. */
TEST(tracking_finds_a_variable_that_only_a_later_unit_describes)
{
	write_text("unit0.c", "long first;\n");
	write_text("unit1.c", "void peek(void) { __asm__(\"incq last(%rip)\"); }\n");
	write_text("unit2.c", "long last;\n");
	run("gcc -O2 -g -fvisibility=hidden unit?.c -o program " UNLINKED);
	save_sweep_of(r, "program", "");
	assert_rows("for jobs in 1 2 3 4 5 6 7; do perch report --jobs $jobs --no-skid -F "
		    "sym,typeoff; done | grep -c 'peek.*long int +0'",
		    "7\n");
}
