/* The names of PLT stubs, whichever linker has laid them out. */
#include "support/compiled.h"
#include "support/test.h"

#define LINK "clang -O1 -shared -fPIC -nostdlib lib.c -o lib.so "
#define ARM32 "--target=armv7a-linux-gnueabihf "
#define ARM64 "--target=aarch64-linux-gnu "
#define NAMES "perch script -F ip,sym | awk '{ print $2 }' | uniq -c"

/* Linkers may treat a stub differently if its function's address is taken, or if it is indirect. */
static const char library[] =
	"void first(void), taken(void), last(void);\n"
	"extern __thread int counter;\n"
	"static void real(void) {}\n"
	"static void *pick(void) { return real; }\n"
	"#ifndef __i386__\n"
	"__attribute__((visibility(\"hidden\")))\n"
	"#endif\n"
	"void indirect(void) __attribute__((ifunc(\"pick\")));\n"
	"void *address(void) { return taken; }\n"
	"int count(void) { return counter; }\n"
	"int caller(void) { first(); taken(); indirect(); last(); return 1; }\n";

/* Samples both ends of each stub that caller() calls. */
static void save_stubs(struct recording *r, unsigned stub_size)
{
	struct extent caller = symbol_extent("lib.so", "caller");
	const char *targets = run("llvm-objdump --disassemble-symbols=caller lib.so | "
				  "grep -oP '\\s(call.?|bl)\\s+\\K0x\\w+'")
				      .out;

	recording_deinit(r);
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "lib.so");
	for (char *end; *targets; targets = end + 1) {
		u64 stub = strtoull(targets, &end, 16);

		if (stub >= caller.start && stub < caller.end)
			continue; /* how i386 code learns its own address */
		add_sample(r, (struct sample_spec){ .ip = stub });
		add_sample(r, (struct sample_spec){ .ip = stub + stub_size - 1 });
	}
	save(r);
}

TEST(plt_stubs_are_named_for_what_they_call)
{
	static const struct {
		const char *options;
		unsigned smallest_stub;
	} builds[] = {
		{ "-fuse-ld=bfd", 8 },
		{ "-fuse-ld=bfd -Wl,-z,now", 8 },
		{ "-fuse-ld=bfd -Wl,-z,ibtplt", 16 },
		{ "-fuse-ld=gold", 16 },
		{ "-fuse-ld=lld", 16 },
		{ "-fuse-ld=lld -Wl,-z,force-ibt", 16 },
		{ "-fuse-ld=lld -Wl,-z,retpolineplt", 16 },
		{ "-fuse-ld=mold", 8 },
		{ "-m32 -fuse-ld=bfd", 8 },
		{ "-m32 -fuse-ld=bfd -Wl,-z,now", 8 },
		{ "-m32 -fuse-ld=lld", 16 },
		{ "-m32 -fuse-ld=mold", 8 },
		{ "-m32 -fuse-ld=mold -Wl,-z,now", 8 },
		{ ARM64 "-fuse-ld=bfd", 16 },
		{ ARM64 "-fuse-ld=bfd -Wl,-z,pac-plt", 24 },
		{ ARM64 "-fuse-ld=gold", 16 },
		{ ARM64 "-fuse-ld=lld", 16 },
		{ ARM64 "-fuse-ld=lld -mbranch-protection=standard -Wl,-z,pac-plt", 24 },
		{ ARM64 "-fuse-ld=mold", 16 },
	};

	write_text("lib.c", library);
	array_each (build, builds) {
		run(LINK "%s", build->options);
		save_stubs(r, build->smallest_stub);
		assert_rows(NAMES, "2 first@plt\n2 taken@plt\n2 indirect@plt\n2 last@plt\n");
	}
}

TEST(plt_stubs_that_cannot_be_decoded_are_named_only_in_a_known_layout)
{
	write_text("lib.c", "void first(void), last(void);\n"
			    "int caller(void) { first(); last(); return 1; }\n");
	run(LINK ARM32 "-fuse-ld=lld");
	save_stubs(r, 16);
	assert_rows(NAMES, "2 first@plt\n2 last@plt\n");

	write_text("padded.ld", "SECTIONS { .plt : { . += 16; *(.plt) } } INSERT AFTER .text;\n");
	run(LINK ARM32 "-fuse-ld=lld -T padded.ld");
	save_stubs(r, 16);
	assert_rows(NAMES, "4 .plt\n");
}

TEST(plt_code_for_thread_local_data_is_no_part_of_the_last_stub)
{
	write_text("lib.c", "void only(void);\n"
			    "extern __thread int counter;\n"
			    "int caller(void) { only(); return counter; }\n");
	run("cc -O1 -shared -fPIC -nostdlib -mtls-dialect=gnu2 -fuse-ld=bfd lib.c -o lib.so");

	/* The second sample is on the first byte after the stub. */
	save_stubs(r, 17);
	assert_rows(NAMES, "1 only@plt\n1 [unknown]\n");
}
