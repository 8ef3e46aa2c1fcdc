/* An archive must give the answers of its recording, whatever files the machine has or lacks. */
#include "kernel/toy_kernel.h"
#include "support/compiled.h"
#include "support/kernel.h"

#define MEMBERS SOURCE_FOLDER "/tests/fixtures/types/members.c"
#define UNLINKED "-nostdlib -Wl,-e,0,--unresolved-symbols=ignore-all"
#define JIT_CODE UINT64_C(0x7000000)

/* The archive takes the recording's name, so that even the names in the output stay the same. */
#define PACK                                                                                       \
	"perch archive --sources -o all.tar.zst && rm -rf perf.data .debug && "                    \
	"cp all.tar.zst perf.data"

#define ANSWERS                                                                                    \
	"perch report --header -s dso,sym,srcline; perch report -g folded -s sym --inline; "       \
	"perch report --no-children -g none --no-skid -F period,sym,typeoff,var; "                 \
	"perch annotate --stdio --source; perch annotate --data-type; "                            \
	"perch script -F +srcline,+srccode; perch evlist; perch buildid-list; "                    \
	"perch export --format pprof -o - | cksum; perch diff perf.data perf.data; "               \
	"perch report -i perf.data -i perf.data; perch report --html page.html; cksum <page.html"

static void remember(const char *answers)
{
	run("{ %s; } >expected 2>/dev/null", answers);
}

static void assert_same(const char *answers)
{
	run("{ %s; } >found 2>notices", answers);
	assert_string_equal(try_run("diff expected found | head -20").out, "");
}

static void compile(const char *flags, const char *afterwards)
{
	run("mkdir -p work && cp '" MEMBERS "' work/second.c");
	write_text("work/early.h",
		   "struct early { long a, b; };\n"
		   "static inline long twice(struct early *e) { return e->b * e->a; }\n");
	write_text("work/first.c",
		   "#include \"early.h\"\n"
		   "long first(struct early *e, int n) {\n"
		   "  long sum = 0; while (n--) sum += twice(e + n); return sum; }\n");
	run("cd work && gcc -O2 -g %s -c first.c second.c && gcc %s first.o second.o -o "
	    "program " UNLINKED " && %s",
	    flags, flags, afterwards);
}

static void save_sweep(struct recording *r)
{
	save_sweep_with_stacks(r, "work/program", "NR <= 40 || NR % 16 == 0");
}

/* First the files are gone, and then others stand in their places. */
static void assert_portable(struct recording *r, const char *flags, const char *afterwards,
			    const char *packed)
{
	compile(flags, afterwards);
	save_sweep(r);
	remember(ANSWERS);
	assert_contains(run("cat expected").out, "struct early +8 (b)");
	assert_contains(last_result().out, "twice (inlined)");
	assert_contains(last_result().out, "return e->b * e->a;");
	assert_contains(run(PACK).rows, packed);
	assert_string_equal(last_result().err, "");
	run("rm -r work");
	assert_same(ANSWERS);
	compile("-O0 -gsplit-dwarf", "cp program program.debug && sed -i 's/^/\\n/' *.[ch]");
	assert_same(ANSWERS);
	run("test ! -e .debug");
}

#define STRIP                                                                                      \
	"objcopy --only-keep-debug program program.debug && strip program && "                     \
	"objcopy --add-gnu-debuglink=program.debug program"

TEST(archive_has_a_binary_without_a_build_id_and_its_debug_file)
{
	assert_portable(r, "-Wl,--build-id=none", STRIP, "debug file");
}

TEST(archive_has_the_file_that_dwz_made)
{
	assert_portable(r, "", "cp program twin && dwz -m $PWD/common program twin && " STRIP,
			"dwz file");
}

TEST(archive_has_dwo_files)
{
	assert_portable(r, "-gsplit-dwarf", "true", "second.dwo");
}

TEST(archive_has_a_dwarf_package)
{
	assert_portable(r, "-gsplit-dwarf -gdwarf-4", "dwp -e program -o program.dwp && rm *.dwo",
			"split DWARF");
}

TEST(archive_of_a_real_run_unwinds_the_same_stacks)
{
	need_recording();
	run("cp '" BUILD_FOLDER "/tests/spin' spin && "
	    "perch record -e cpu-clock -F 300 --call-graph dwarf ./spin 100");
	remember("perch script -F +srcline; perch report -g caller");
	assert_contains(run("cat expected").out, "main+0x");
	assert_contains(run(PACK).rows, "libc.so.6");
	run("cp /bin/true spin");
	assert_same("perch script -F +srcline; perch report -g caller");
}

TEST(archive_serves_objdump)
{
	assemble_loop();
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "loop");
	add_sample(r, (struct sample_spec){ .ip = LOOP_ADD });
	save(r);
	remember("perch annotate --stdio2 --objdump objdump");
	run(PACK " && rm loop");
	assert_same("perch annotate --stdio2 --objdump objdump");
}

static void put_jit_dump(struct bytes *dump)
{
	const u64 header[][2] = { { 0x4a695444, 4 }, { 1, 4 },	      { 40, 4 }, { EM_X86_64, 4 },
				  { 0, 4 },	     { TEST_PID, 4 }, { 0, 8 },	 { 0, 8 } };
	const u64 load[][2] = { { 0, 4 },	 { 56 + 9, 4 },	  { 1, 8 },
				{ TEST_PID, 4 }, { TEST_PID, 4 }, { JIT_CODE, 8 },
				{ JIT_CODE, 8 }, { 2, 8 },	  { 1, 8 } };

	array_each (field, header)
		put(dump, (*field)[0], (*field)[1]);
	array_each (field, load)
		put(dump, (*field)[0], (*field)[1]);
	text_bytes(&dump->text, "dumped\0\x90\xc3", 9);
}

TEST(archive_has_jit_maps_and_dumps)
{
	struct bytes dump = { 0 };

	run("mkdir -p root/tmp");
	write_text("root/tmp/perf-101.map", "7000000 300 mapped\n");
	put_jit_dump(&dump);
	write_bytes("root/jit-100.dump", dump.text.items, dump.text.count);
	text_deinit(&dump.text);
	add_event(r, (struct event_spec){ "cycles" });
	add_mmap(r, TEST_PID, 0x1000, 0x1000, 0, "/jit-100.dump", 0);
	add_mmap(r, 101, JIT_CODE, 0x1000, 0, "//anon", 0);
	add_sample(r, (struct sample_spec){ .ip = JIT_CODE, .period = 2 });
	add_sample(r, (struct sample_spec){ .pid = 101, .ip = JIT_CODE });
	save(r);
	run("perch archive --symfs root -o all.tar.zst && rm -r root");
	assert_rows("perch report -i all.tar.zst -F period,sym", "2 [.] dumped\n1 [.] mapped\n");
	assert_contains(run("perch annotate -i all.tar.zst --stdio2 dumped").rows, "nop");
}

#define KERNEL_ANSWERS                                                                             \
	"perch report -F period,dso,sym,typeoff; perch annotate --stdio2 --code-with-type"

TEST(archive_has_the_symbols_code_and_types_of_the_kernel)
{
	record_toy_kernel(r, (struct toy_kernel){ "fn read_file; mov 8(%rdi), %rax; ret",
						  "fn toy_read; mov 8(%rdi), %rax; ret" });
	remember(KERNEL_ANSWERS);
	assert_contains(run("cat expected").out, "struct toy +8 (t_file)");
	assert_contains(run(PACK " && rm -r boot vmlinux").rows, "BTF [toy]");
	assert_same(KERNEL_ANSWERS);
	run("tar tf all.tar.zst perf.data/data perf.data/kcore_dir/kcore");
}

TEST(archive_has_modules)
{
	const struct symbol_spec symbols[] = { { "probe", 0, 0x100, STB_GLOBAL, STT_FUNC }, { 0 } };
	AUTO_FREE char *path = string_format("%s/toy.ko.xz", getenv("HOME"));

	write_elf("toy.ko", (struct elf_spec){ 7, .is_module = true, .symbols = symbols });
	run("xz toy.ko");
	add_event(r, (struct event_spec){ "cycles" });
	add_mmap(r, -1, MODULE_START, 0x1000, 0, path, 7);
	add_sample(r, (struct sample_spec){ .mode = MODE_KERNEL, .ip = MODULE_START + 8 });
	save(r);
	run(PACK " && rm toy.ko.xz");
	assert_rows("perch report -F dso,sym", "[toy] [k] probe\n");
}

TEST(archive_takes_directories_and_streams)
{
	start_app(r);
	for (int part = 0; part < 11; part++) {
		start_thread_file(r);
		add_app_sample(r, part % 2 ? "leaf" : "walk", 1);
	}
	save(r);
	run("perch archive perf.data/ && mv perf.data.tar.zst directory.tar.zst && rm -r "
	    "perf.data");
	recording_deinit(r);
	r->is_pipe = true;
	start_app(r);
	add_app_sample(r, "idle", 3);
	save(r);
	run("cat perf.data | perch archive -o - | cat >stream.tar.zst && rm perf.data app");
	assert_rows("perch report -i directory.tar.zst -F period,sym", "6 [.] walk\n5 [.] leaf\n");
	assert_rows("cat stream.tar.zst | perch report -F period,sym", "3 [.] idle\n");
	assert_rows("perch report -i - -F period,sym <stream.tar.zst", "3 [.] idle\n");
	assert_contains(run("perch diff directory.tar.zst stream.tar.zst").rows, "[.] idle");
}

TEST(archive_is_compressed_as_its_name_says_and_can_be_packed_again)
{
	save_one_sample(r);
	run("perch archive -o a.tar.gz && rm app perf.data && gzip -t a.tar.gz && "
	    "perch archive -i a.tar.gz -o a.tar.xz && xz -t a.tar.xz && "
	    "perch archive -i a.tar.xz -o a.tar && perch archive -i a.tar -o a && zstd -t <a");
	assert_rows("perch report -i a -F sym", "[.] leaf\n");
	assert_refused("perch archive -i a -o a.tar.bz2", "does not write that format");
}

TEST(archive_unpacks_to_a_cache_in_the_layout_of_perf)
{
	save_one_sample(r);
	run("perch archive && mkdir other && tar -C other -xf perf.data.tar.zst && "
	    "cmp app other/.debug/.build-id/ab/*/elf && cmp app other/.debug$PWD/app/abab*/elf && "
	    "cmp perf.data other/perf.data && rm app");
	assert_rows("cd other && perch --buildid-dir .debug report -F sym", "[.] leaf\n");
	assert_rows("tar -C other -czf again.tgz . && perch report -i again.tgz -F sym",
		    "[.] leaf\n");
}

TEST(archive_says_what_it_could_not_find)
{
	save_one_sample(r);
	run("rm app && perch archive");
	assert_notice("not packed:\n  binary ");
	assert_notice("/app: not found");
	assert_contains(last_result().out, "Packed 1 file into perf.data.tar.zst");
	assert_string_equal(run("perch archive -q 2>&1").out, "");
	assert_refused("cp perf.data other && perch archive -o other", "is a recording");
}

TEST(archive_without_a_file_takes_none_that_it_cannot_check)
{
	assemble_loop();
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "loop");
	add_sample(r, (struct sample_spec){ .ip = HELPER_START });
	save(r);
	run("mv loop away && perch archive && mv away loop");
	assert_contains(run("perch report -F sym").rows, "helper");
	assert_lacks(run("perch report -F sym -i perf.data.tar.zst").rows, "helper");
}

/* The recording has one sample, which is outside the program if `function` is NULL. */
static void archive_sample(struct recording *r, const char *program, const char *function,
			   const char *arguments)
{
	recording_deinit(r);
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, program);
	add_sample(r, (struct sample_spec){ .ip = function ? symbol_extent(program, function).start
							   : JIT_CODE });
	save(r);
	run("perch archive %s", arguments);
}

static void compile_two_files(const char *program, int factor)
{
	run("echo 'int one(int n) { return n * %d; }' >one.c && "
	    "echo 'int two(int n) { return n + 2; }' >two.c && "
	    "gcc -O1 -g -no-pie one.c two.c -o %s " UNLINKED,
	    factor, program);
}

TEST(archives_that_are_added_up_each_bring_their_files)
{
	compile_two_files("program", 3);
	archive_sample(r, "program", NULL, "--sources -o none.tar");
	archive_sample(r, "program", "one", "--sources -o one.tar");
	archive_sample(r, "program", "two", "--sources -o two.tar");
	run("rm program *.c");
	assert_contains(run("perch report -F sym -i none.tar -i two.tar").rows, "[.] two");
	run("perch annotate --stdio --source -i none.tar -i one.tar -i two.tar");
	assert_contains(last_result().out, "return n * 3;");
	assert_contains(last_result().out, "return n + 2;");
}

TEST(archive_lends_no_sources_to_another_build)
{
	compile_two_files("old", 3);
	archive_sample(r, "old", "one", "--sources -o old.tar");
	compile_two_files("new", 5);
	archive_sample(r, "new", "one", "-o new.tar");
	assert_rows("rm old new *.c && perch annotate --stdio --source -i old.tar -i new.tar | "
		    "grep -o -e '<one>' -e 'n . 3' | sort | uniq -c | sort",
		    "1 n * 3\n2 <one>\n");
}

TEST(archive_has_one_line_for_the_missing_sources_of_a_binary)
{
	compile("", "rm *.[ch]");
	save_sweep(r);
	run("perch archive --sources");
	assert_notice("/early.h and 2 more of program: not found");
	assert_lacks(last_result().err, "first.c");
}

TEST(search_dir_has_the_split_dwarf_of_a_build_tree_that_has_moved)
{
	compile("-gsplit-dwarf", "true");
	save_sweep(r);
	run("mkdir moved && mv work/*.dwo moved");
	assert_lacks(run("perch annotate --data-type").out, "struct early");
	assert_contains(run("perch annotate --data-type --search-dir moved").out, "struct early");
}
