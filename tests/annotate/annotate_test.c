#include "support/compiled.h"
#include "support/test.h"

static void add_at(struct recording *r, u32 event, u64 ip, u64 period)
{
	add_sample(r, (struct sample_spec){ event, .ip = ip, .period = period });
}

static void save_loop(struct recording *r)
{
	assemble_loop();
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "loop");
	add_at(r, 0, LOOP_ADD, 10);
	add_at(r, 0, LOOP_ADD, 20);
	add_at(r, 0, LOOP_JNE + 1, 10); /* within an instruction */
	add_at(r, 0, HELPER_START, 10);
	save(r);
}

TEST(annotate_puts_costs_and_source_beside_instructions)
{
	save_loop(r);
	assert_rows("perch annotate | grep -v ^---",
		    "Percent | Source code & Disassembly of loop for cycles "
		    "(3 samples, percent: local period)\n"
		    ": 0000000000401000 <work>:\n"
		    ": loop.s:2\n: 1 .type work, @function\n"
		    ": 2 work: xor %eax, %eax\n0.00 : 401000: xor %eax,%eax\n"
		    ": 3 1: add $1, %eax\n75.00 : 401002: add $0x1,%eax\n"
		    ": 4 cmp %edi, %eax\n0.00 : 401005: cmp %edi,%eax\n"
		    ": 5 jne 1b\n25.00 : 401007: jne 401002 <work+0x2>\n"
		    ": 6 call helper\n0.00 : 401009: call 40100f <helper>\n"
		    ": 7 ret\n0.00 : 40100e: ret\n"
		    "Percent | Source code & Disassembly of loop for cycles "
		    "(1 samples, percent: local period)\n"
		    ": 000000000040100f <helper>:\n"
		    ": loop.s:10\n: 5 jne 1b\n: 6 call helper\n: 7 ret\n"
		    ": 8 .size work, . - work\n: 9 .type helper, @function\n"
		    ": 10 helper: incl counter(%rip)\n"
		    "100.00 : 40100f: incl 0xfeb(%rip) # 402000 <counter>\n"
		    ": 11 ret\n0.00 : 401015: ret\n");
}

TEST(annotate_stdio2_has_labels_arrows_and_names)
{
	save_loop(r);
	assert_contains(run("perch annotate --stdio2").out, "loop\n"
							    "Percent       xor  %eax,%eax\n"
							    "  75.00  2:   add  $0x1,%eax\n"
							    "              cmp  %edi,%eax\n"
							    "  25.00     ↑ jne  2\n"
							    "            → call helper\n"
							    "            ← ret\n");
	assert_contains(last_result().rows, "100.00 incl counter\n");
	assert_contains(run("perch annotate --stdio2 -M intel helper").rows,
			"inc DWORD PTR [counter]\n");
	assert_refused("perch annotate -M intle helper", "style 'intle'; did you mean 'intel'?");
	assert_refused("perch annotate -M att,sufix --objdump objdump helper",
		       "did you mean 'suffix'?");
	write_text(".perfconfig", "[annotate]\nuse_offset = false\nshow_nr_jumps = true\n");
	assert_contains(run("perch annotate --stdio2").rows, "75.00 1 401002: add $0x1,%eax\n");
}

TEST(annotate_cells_follow_the_options)
{
	static const char *const cases[][2] = {
		{ "-n", "2" },
		{ "--show-total-period", "30" },
		{ "--percent-type local-hits", "66.67" },
		{ "--percent-type global-hits", "50.00" },
		{ "--percent-type GLOBAL-period", "60.00" },
	};

	save_loop(r);
	array_each (one, cases) {
		AUTO_FREE char *row = string_format("\n%s : 401002: add", (*one)[1]);

		assert_contains(run("perch annotate work %s", (*one)[0]).rows, row);
	}
	assert_contains(run("perch annotate --asm-raw").rows, "401002: 83 c0 01 add $0x1,%eax\n");
	assert_contains(run("perch annotate -l work").rows, "--\n75.00 loop.s:3\n25.00 loop.s:5\n");
	assert_contains(last_result().rows, "add $0x1,%eax // loop.s:3\n");
	assert_lacks(run("perch annotate --percent-limit 21").rows, "<helper>:");
	assert_contains(run("perch annotate --percent-limit 20").rows, "<helper>:");
	assert_refused("perch annotate --percent-type some", "one of local-period");
}

TEST(annotate_has_a_column_for_each_member_and_a_hybrid_total)
{
	assemble_loop();
	set_core_pmus(r, (const char *const[]){ "cpu_atom", "cpu_core", NULL });
	add_event(r, (struct event_spec){ "cpu_atom/cycles/" });
	add_event(r, (struct event_spec){ "cpu_core/cycles/" });
	start_binary(r, "loop");
	add_at(r, 0, LOOP_ADD, 10);
	add_at(r, 1, LOOP_ADD, 10);
	add_at(r, 1, LOOP_JNE, 30);
	save(r);
	assert_rows("perch annotate | grep 401002:",
		    "100.00 : 401002: add $0x1,%eax\n25.00 : 401002: add $0x1,%eax\n");
	assert_rows("perch annotate --group | grep 401002:",
		    "100.00 25.00 : 401002: add $0x1,%eax\n");
	assert_contains(run("perch annotate --hybrid-merge").rows, "40.00 100.00 25.00 : 401002:");
	assert_contains(last_result().out, "# Columns: cycles (total), cpu_atom, cpu_core\n");
	assert_contains(run("perch annotate --hybrid-merge=total").rows, "\n60.00 : 401007:");
}

TEST(annotate_names_the_file_that_is_missing_and_its_option)
{
	save_loop(r);
	run("mkdir -p moved && mv loop.s moved; perch annotate work");
	assert_notice("/loop.s; --prefix DIR");
	assert_contains(last_result().rows, ": loop.s:3\n75.00 : 401002:");
	assert_contains(run("perch annotate --prefix moved --prefix-strip 99").rows,
			": 5 jne 1b\n");
	assert_string_equal(last_result().err, "");
	assert_refused("perch annotate --prefix-strip 1", "needs --prefix");

	run("mkdir -p root/usr/lib/debug$PWD && objcopy --only-keep-debug loop "
	    "root/usr/lib/debug$PWD/loop");
	assert_refused("perch annotate --symfs root work",
		       "loop: not found; put the recorded file at root");
	run("strip -g loop; perch annotate");
	assert_notice("loop has no source lines");
}

TEST(annotate_source_only_charges_inlined_code_to_its_call)
{
	write_text("sum.c", "volatile int sink;\n"
			    "static inline __attribute__((always_inline)) void bump(void)\n"
			    "{\n\tsink = 1;\n\tsink = 2;\n}\n"
			    "void twice(void)\n{\n\tbump();\n\t/* between */\n\tsink = 3;\n}\n");
	run("cc -O1 -g -fcf-protection=none -nostdlib -static -e twice -o sum sum.c");
	save_sweep_of(r, "sum", "twice");
	assert_rows("perch annotate --source-only -n | tail -n +4",
		    ": 7 void twice(void)\n: 8 {\n2 : 9 bump();\n: 10 /* between */\n"
		    "1 : 11 sink = 3;\n1 : 12 }\n");
}

TEST(annotate_finds_a_function_by_a_part_of_its_name)
{
	const struct program program = {
		"app", (const char *const[]){ "_ZN2ns5Cache4findEi", "_ZN2ns5Table4findEi",
					      "_ZN2ns5Table4growEv", "_Z4swapIiEvRT_S1_",
					      "parse.isra.0", "unused", NULL }
	};
	static const char *const cases[][2] = {
		{ "grow", "<ns::Table::grow()>:" },
		{ "Cache::find", "<ns::Cache::find(int)>:" },
		{ "Table::find(int)", "<ns::Table::find(int)>:" },
		{ "_ZN2ns5Table4growEv", "<ns::Table::grow()>:" },
		{ "swap", "<void swap<int>(int&, int&)>:" },
		{ "parse", "<parse.isra.0>:" },
	};

	add_event(r, (struct event_spec){ "cycles" });
	start_program(r, &program);
	for (int i = 0; i < 5; i++)
		add_stack(r, &program, program.functions[i], (struct sample_spec){ 0 });
	save(r);
	array_each (one, cases)
		assert_contains(run("perch annotate '%s'", (*one)[0]).out, (*one)[1]);
	assert_refused("perch annotate find", "'find' is ambiguous; name one of these:\n"
					      "  ns::Cache::find(int)\n  ns::Table::find(int)\n");
	assert_refused("perch annotate gorw",
		       "no function is called 'gorw'; these have samples and a "
		       "name like it:\n  ns::Table::grow()\n");
	assert_refused("perch annotate unused", "the function unused, in app, has no samples");
}

TEST(annotate_keeps_a_function_with_bad_bytes)
{
	write_text("bad.s", ".type bad, @function\nbad: nop\n.byte 6, 7\nret\n.size bad, 4\n");
	run("as -o bad.o bad.s && ld -e bad -o bad bad.o");
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "bad");
	add_at(r, 0, symbol_extent("bad", "bad").start + 2, 1);
	save(r);
	assert_rows("perch annotate --stdio2 | tail -n +3", "Percent nop\n100.00 (bad)\n← ret\n");
}

TEST(annotate_arm64_with_and_without_objdump)
{
	write_text("arm.s", ".type spin, %function\nspin: subs x0, x0, 1\nb.ne spin\nbl done\nret\n"
			    ".size spin, 16\n.type done, %function\ndone: ret\n.size done, 4\n");
	run("aarch64-linux-gnu-as -o arm.o arm.s && aarch64-linux-gnu-ld -e spin -o arm arm.o");
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "arm");
	add_at(r, 0, symbol_extent("arm", "spin").start + 4, 1);
	save(r);
	assert_rows("perch annotate --stdio2 --objdump aarch64-linux-gnu-objdump | tail -n +3",
		    "Percent 0: subs x0, x0, #0x1\n100.00 ↑ b.ne 0\n→ bl done\n← ret\n");
	assert_rows("mkdir tools && ln -s \"$(command -v perch)\" tools && PATH=$PWD/tools perch "
		    "annotate --stdio2 | tail -n +3",
		    "Percent 0: subs x0, x0, #0x1\n100.00 ↑ b.ne 0\n→ bl done\n← ret\n");
	assert_refused("perch annotate --objdump no-such-objdump", "no-such-objdump");
}

TEST(annotate_kernel_needs_its_vmlinux)
{
	const u64 base = 0xffffffff81000000, moved = base + 0x200000;

	assemble_loop();
	run("objcopy --add-symbol _text=.text:0 loop.o && ld -Ttext=%#" PRIx64 " -o vmlinux loop.o",
	    base);
	write_text("kallsyms", "ffffffff81200000 T _text\nffffffff81200000 T work\n");
	add_event(r, (struct event_spec){ "cycles" });
	add_mmap(r, -1, moved, 0x1000, moved, "[kernel.kallsyms]_text", 0);
	add_sample(r, (struct sample_spec){ .mode = MODE_KERNEL, .ip = moved + 2 });
	save(r);
	assert_contains(run("perch annotate -k vmlinux").rows,
			": 3 1: add $1, %eax\n100.00 : ffffffff81000002: add $0x1,%eax\n");
	assert_refused("perch annotate --kallsyms kallsyms work", "give its vmlinux with -k");
}

/* The addresses in this kallsyms are hidden, which a notice would say if it were read. */
TEST(annotate_lists_the_kernels_symbols_only_if_it_can_show_one)
{
	const u64 base = 0xffffffff81000000;

	assemble_loop();
	run("objcopy --add-symbol _text=.text:0 loop.o && ld -Ttext=%#" PRIx64 " -o vmlinux loop.o",
	    base);
	write_text("kallsyms", "0000000000000000 T _text\n");
	add_event(r, (struct event_spec){ "cycles" });
	add_mmap(r, -1, base, 0x1000, base, "[kernel.kallsyms]_text", 0);
	start_binary(r, "loop");
	add_at(r, 0, LOOP_ADD, 10);
	add_sample(r, (struct sample_spec){ .mode = MODE_KERNEL, .ip = base + 2, .period = 30 });
	save(r);
	assert_rows("perch annotate --kallsyms kallsyms --percent-type global-period work 2>&1 | "
		    "grep -e 'no symbol' -e 'add.*0x1'",
		    "25.00 : 401002: add $0x1,%eax\n");
	assert_contains(run("perch annotate --kallsyms kallsyms 2>&1").out, "have no symbol");
	assert_rows("perch annotate -k vmlinux work | grep 'add.*0x1'",
		    "100.00 : ffffffff81000002: add $0x1,%eax\n100.00 : 401002: add $0x1,%eax\n");
}

TEST(annotate_names_calls_through_the_global_offset_table)
{
	write_text("got.c", "#include <unistd.h>\nint main(void) { return !getpid(); }\n");
	run("cc -O1 -fno-plt -no-pie -o got got.c");
	save_sweep_of(r, "got", "<main>");
	assert_contains(run("perch annotate --stdio2").rows, "→ call *getpid@got\n");
}

TEST(annotate_takes_aliases_and_cold_parts_and_prefers_them_to_stubs)
{
	const struct symbol_spec symbols[] = {
		{ "release_memory", 0, 16, STB_GLOBAL, STT_FUNC },
		{ "free", 0, 16, STB_WEAK, STT_FUNC },
		{ "_Z5splitl", 16, 16, STB_GLOBAL, STT_FUNC },
		{ "_Z5splitl.cold", 32, 16, STB_LOCAL, STT_FUNC },
		{ "_ZN1SltIlEEbT_", 48, 16, STB_GLOBAL, STT_FUNC },
		{ 0 },
	};

	start_app(r);
	write_elf("app", (struct elf_spec){ PROGRAM_BUILD, .symbols = symbols });
	for (u64 offset = 0; offset < 64; offset += 16)
		add_at(r, 0, LOAD_ADDRESS + offset, 1);
	save(r);
	assert_contains(run("perch annotate free").out, "<release_memory>:");
	assert_contains(run("perch annotate split").out, "<split(long)>:");
	assert_contains(last_result().out, "<split(long) [clone .cold]>:");
	assert_contains(run("perch annotate 'S::operator<'").out, "operator< <long>(long)>:");
	assert_refused("perch annotate --pid 1 free",
		       "the filters leave none of the samples of free");
	assert_refused("perch annotate ''", "is empty");
	assert_refused("rm app; perch annotate free",
		       "the symbols of some binaries with samples are missing");
}

TEST(annotate_warns_of_a_source_file_newer_than_its_binary)
{
	save_loop(r);
	run("touch -d '1 hour ago' loop; perch annotate");
	assert_notice("source newer than the binary");
}
