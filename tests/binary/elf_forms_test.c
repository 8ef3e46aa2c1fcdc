/* Binaries that are stripped, folded, oversized or otherwise unlike the usual output of a linker.
 */
#include "support/compiled.h"
#include "support/test.h"

#define NAMES "perch script -F ip,sym | awk '{ print $2 }' | uniq"
#define FRAMES "perch script -F ip,sym,srcline | sed 's/^\\s*[0-9a-f]* //'"

/* One sample, whose stack has only that address. */
static void save_sample_at(struct recording *r, const char *path, u64 address)
{
	recording_deinit(r);
	r->has_stacks = true;
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, path);
	add_sample(r, (struct sample_spec){ .ip = address,
					    .chain_length = 2,
					    .chain = (u64[]){ CHAIN_USER, address } });
	save(r);
}

TEST(elf_without_section_headers_has_symbols_stubs_and_unwind_tables)
{
	static const char *const compilers[] = { "gcc -Wl,--hash-style=gnu",
						 "gcc -Wl,--hash-style=sysv", "gcc -fuse-ld=lld",
						 "clang --target=aarch64-linux-gnu -fuse-ld=lld" };

	write_text("lib.c", "void far(void); int f_one(void) { far(); return 1; } int f_two(void) "
			    "{ return 2; }\n");
	array_each (compiler, compilers) {
		run("%s -O1 -shared -fPIC -nostdlib lib.c -o lib.so", *compiler);

		u64 stub =
			strtoull(run("llvm-objdump -d lib.so | grep '<far@plt>:'").out, NULL, 16);
		const u64 addresses[] = { stub, symbol_extent("lib.so", "f_one").start,
					  symbol_extent("lib.so", "f_two").start };
		recording_deinit(r);
		add_event(r, (struct event_spec){ "cycles" });
		start_binary(r, "lib.so");
		array_each (address, addresses)
			add_sample(r, (struct sample_spec){ .ip = *address });
		save(r);
		assert_rows("llvm-objcopy --strip-sections lib.so && " NAMES,
			    "far@plt\nf_one\nf_two\n");
		assert_contains(run("perch doctor").rows, "unwind tables found");
	}
}

TEST(elf_stub_stays_apart_from_its_function_in_a_sum_of_recordings)
{
	write_text("lib.c", "void near(void) {} int caller(void) { near(); return 1; }\n");
	run("gcc -O1 -shared -fPIC -nostdlib lib.c -o lib.so");

	u64 stub = strtoull(run("llvm-objdump -d lib.so | grep '<near@plt>:'").out, NULL, 16);
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "lib.so");
	add_sample(r, (struct sample_spec){ .ip = symbol_extent("lib.so", "near").start,
					    .period = 3 });
	add_sample(r, (struct sample_spec){ .ip = stub });
	save(r);
	assert_rows("perch report -i perf.data -i perf.data -F period,sym -s period",
		    "6 [.] near\n2 [.] near@plt\n");
}

TEST(elf_may_have_more_sections_than_a_symbol_can_number)
{
	run("awk 'BEGIN { for (i = 0; i < 66000; i++) printf \".section c%%d,\\\"ax\\\"\\n.type "
	    "f%%d,@function\\nf%%d: ret\\n.size f%%d,1\\n\", i, i, i, i }' > many.s && "
	    "gcc -g -c many.s && ld.lld -e 0 many.o -o many");
	save_sample_at(r, "many", symbol_extent("many", "f65999").start);
	assert_rows(FRAMES, "f65999\nmany.s:263999\n");
}

TEST(elf_stubs_of_indirect_functions_from_lld_have_names)
{
	static const char *const builds[] = { "-static", "-pie",
					      "-static --target=aarch64-linux-gnu", "-static -m32",
					      "-pie -fPIE -m32" };

	write_text(
		"pick.c",
		"static int real(void) { return 1; }\n"
		"static void *pick(void) { return real; } static void *pick2(void) { return 0; }\n"
		"int other(void) __attribute__((ifunc(\"pick2\"))), step(void) "
		"__attribute__((ifunc(\"pick\")));\n"
		"int _start(void) { return other() + step(); }\n");
	array_each (build, builds) {
		run("clang -O1 -nostdlib -fuse-ld=lld %s pick.c -o pick", *build);

		const char *call = run("llvm-objdump --disassemble-symbols=_start pick | grep -E "
				       "'(call.?|bl)\\s' | tail -1 "
				       "| grep -o '0x[0-9a-f]*'")
					   .out;
		save_sample_at(r, "pick", strtoull(call, NULL, 16));
		assert_rows("perch report --no-children -g none -F sym", "[.] step@plt\n");
	}
}

TEST(elf_label_ends_where_a_nameless_function_begins)
{
	static const char *const labels[] = { ".cfi_startproc\\nnop\\nret\\n.cfi_endproc",
					      "nop\\nret" };
	static const char *const strips[] = { "strip", "strip -x",
					      "llvm-objcopy --strip-sections" };

	array_each (label, labels) {
		AUTO_FREE char *source =
			string_format("asm(\".text\\n.globl label\\nlabel: %s\");\n"
				      "__attribute__((used)) static int hidden(void) { return 1; "
				      "}\nint after(void) { return 2; }\n",
				      *label);

		write_text("lib.c", source);
		array_each (strip, strips) {
			run("gcc -O1 -fno-toplevel-reorder -shared -fPIC lib.c -o lib.so");
			recording_deinit(r);
			add_event(r, (struct event_spec){ "cycles" });
			start_binary(r, "lib.so");
			add_sweep(r, "lib.so", "<label>");
			add_sweep(r, "lib.so", "<hidden>");
			save(r);
			run("%s lib.so", *strip);
			assert_rows(NAMES, "label\n[unknown]\n");
		}
	}
}

#define COLOUR(name)                                                                               \
	"static inline __attribute__((always_inline)) void " name                                  \
	"_inner(volatile int *p) { *p = 1; }\n"                                                    \
	"void " name "(volatile int *p) { " name "_inner(p); }\n"

/* The longer name is the one that is shown, and the first function is the one that a linker keeps.
 */
TEST(elf_folded_function_has_its_own_inlined_frames_and_lines)
{
	static const char *const builds[] = {
		"clang -fuse-ld=lld",  "clang -fuse-ld=lld -gdwarf-4",
		"clang -fuse-ld=gold", "gcc -fuse-ld=lld",
		"gcc -fuse-ld=gold",   "gcc -fuse-ld=lld -gsplit-dwarf"
	};
	static const char *const programs[][2] = {
		{ "both.c", "yellow_inner\nboth.c:3 (inlined)\nyellow\nboth.c:4\n" },
		{ "red.c yellow.c", "yellow_inner\nyellow.c:1 (inlined)\nyellow\nyellow.c:2\n" },
		{ "yellow.c red.c", "yellow_inner\nyellow.c:1 (inlined)\nyellow\nyellow.c:2\n" },
	};

	write_text("both.c", COLOUR("red") COLOUR("yellow"));
	write_text("red.c", COLOUR("red"));
	write_text("yellow.c", COLOUR("yellow"));
	array_each (build, builds) {
		array_each (program, programs) {
			run("%s -O1 -g -fcf-protection=none -ffunction-sections -nostdlib -static "
			    "-Wl,--icf=all,-e,0 %s -o folded",
			    *build, (*program)[0]);
			assert_int_equal(symbol_extent("folded", "red").start,
					 symbol_extent("folded", "yellow").start);
			save_sample_at(r, "folded", symbol_extent("folded", "red").start);
			assert_rows(FRAMES, (*program)[1]);
		}
	}
}

TEST(elf_function_that_gcc_has_folded_lacks_the_inlined_frames_of_the_other)
{
	write_text("both.c", "volatile int sink; static inline void inner(void) { sink = 1; }\n"
			     "__attribute__((noinline)) static void red(void) { inner(); }\n"
			     "__attribute__((noinline)) static void yellow(void) { sink = 1; }\n"
			     "void real(void) { sink = 2; inner(); red(); yellow(); }\n"
			     "void second_name(void) __attribute__((alias(\"real\")));\n");
	run("gcc -O2 -g -fcf-protection=none -nostdlib -static -Wl,-e,0 both.c -o folded");
	save_sample_at(r, "folded", symbol_extent("folded", "red").start);
	assert_rows(NAMES, "yellow\n");
	/* An alias that the programmer made is the same function, and keeps its frames. */
	save_sample_at(r, "folded",
		       strtoull(run("objdump -d --disassemble=real folded | grep 'movl.*0x1,'").out,
				NULL, 16));
	assert_rows(NAMES, "inner\nsecond_name\n");
}

TEST(elf_go_program_is_named_the_same_when_stripped)
{
	static const char *const modes[] = { "exe", "pie" };

	write_text("m.go", "package main\nvar sink int\nfunc inner(i int) { sink += i ^ sink }\n"
			   "func middle(i int) { inner(i); sink++ }\n//go:noinline\n"
			   "func outer() { for i := 0; i < 9; i++ {\nmiddle(i) } }\nfunc main() { "
			   "outer() }\n");
	array_each (mode, modes) {
		run("CGO_ENABLED=0 GOCACHE=\"$PWD/cache\" go build -buildmode=%s -o app m.go",
		    *mode);

		struct extent outer = symbol_extent("app", "main.outer");
		save_sample_at(r, "app", outer.start);
		for (u64 address = outer.start; address < outer.end; address++)
			add_sample(r,
				   (struct sample_spec){ .ip = address,
							 .chain_length = 2,
							 .chain = (u64[]){ CHAIN_USER, address } });
		save(r);

		AUTO_FREE char *whole = string_copy(run(FRAMES).rows);
		assert_contains(whole, "main.inner\nm.go:3 (inlined)\nmain.middle\nm.go:4 "
				       "(inlined)\nmain.outer\nm.go:7\n");
		assert_rows("cp app whole && strip app && " FRAMES, whole);
		assert_rows("llvm-objcopy --strip-sections whole app && " FRAMES, whole);
	}
}

static void save_inlining_program(struct recording *r, const char *flags)
{
	write_text("red.c", COLOUR("red"));
	run("gcc -O1 -g -fcf-protection=none -nostdlib -static -Wl,-e,0,--build-id red.c -o red %s",
	    flags);
	save_sample_at(r, "red", symbol_extent("red", "red").start);
	assert_rows(FRAMES, "red_inner\nred.c:1 (inlined)\nred\nred.c:2\n");
	assert_lacks(last_result().err, "left out");
}

TEST(elf_debug_sections_may_be_compressed_the_older_way)
{
	save_inlining_program(r, "-gz=zlib-gnu");
	assert_contains(run("readelf -SW red").out, ".zdebug_info");
}

TEST(elf_damaged_debug_section_gets_a_notice)
{
	static const char *const sections[] = { "info", "abbrev", "line", "str", "line_str" };
	static const char *const damages[] = {
		"truncate -s $(($(stat -c %s part) / 2 - 1)) part",
		"tr '\\0-\\377' '\\377' < part > ones && mv ones part"
	};

	save_inlining_program(r, "");
	array_each (section, sections) {
		array_each (damage, damages) {
			run("objcopy --dump-section .debug_%1$s=part red intact && %2$s && "
			    "objcopy --update-section .debug_%1$s=part red && " FRAMES,
			    *section, *damage);
			assert_notice("/red is damaged (.debug_");
			assert_lacks(run("mv intact red && " FRAMES).err, "damaged");
		}
	}
}

TEST(elf_debug_section_that_does_not_inflate_gets_a_notice)
{
	save_inlining_program(r, "-gz");
	run("offset=$(readelf -SW red | sed -n 's/.*debug_info *[A-Z]* *[0-9a-f]* "
	    "\\([0-9a-f]*\\).*/\\1/p') && "
	    "echo damage | dd of=red bs=1 seek=$((0x$offset + 40)) conv=notrunc && " FRAMES);
	assert_notice("/red is damaged (.debug_info); replace it");
}

TEST(elf_file_that_is_cut_short_is_called_that)
{
	save_inlining_program(r, "");
	run("cp red whole && objcopy --only-keep-debug red red.debug && "
	    "objcopy --strip-all --add-gnu-debuglink=red.debug red && truncate -s -100 red.debug "
	    "&& perch report");
	assert_notice("/red.debug is cut short; replace it");
	assert_lacks(last_result().err, "stripped");
	run("rm red.debug; head -c -100 whole > red && perch report");
	assert_notice("/red is cut short; replace it");
}

/* perch has its first output ready only once it has opened the binary, and then waits for the pipe.
 */
TEST(elf_file_that_changes_while_it_is_read_is_an_error)
{
	static const char *const changes[] = { ": > many",
					       "printf x | dd of=many bs=1 seek=9 conv=notrunc" };

	run("seq 3000 | sed 's/.*/int f&(void) { return &; }/' > many.c && gcc -g -nostdlib "
	    "-static -Wl,-e,0 many.c -o intact && cp intact many");
	save_sweep_of(r, "many", "<f");
	array_each (change, changes) {
		try_run("cp intact many; { perch annotate --stdio; echo $? > status; } | { head -c "
			"1; %s; cat; } > /dev/null; cat status",
			*change);
		assert_string_equal(last_result().out, "1\n");
		assert_notice("/many changed while it was being read");
	}
}

/* The sanitizers need terabytes of address space for themselves. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST(elf_file_without_room_in_the_address_space_is_not_called_stripped)
{
	save_inlining_program(r, "");
	run("objcopy --only-keep-debug red red.debug && objcopy --strip-all "
	    "--add-gnu-debuglink=red.debug red && "
	    "truncate -s 900M red.debug");
	assert_refused("ulimit -v 800000; perch report --jobs 1",
		       "out of memory or address space while reading");
	assert_notice("/red.debug");
}
#endif
