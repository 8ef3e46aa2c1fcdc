/* arm64's ways to reach data, each written out in assembly language. */
#include "support/compiled.h"
#include "support/test.h"

#define LEFT "struct node +0 (left)"
#define LEAF "struct node +8 (leaf)"
#define COUNT "struct node +20 (count)"
#define KEYS "struct node +24 (keys)"
#define WEIGHT "struct leaf +8 (weight)"
#define NONE "(no memory access)"
#define UNKNOWN "(unknown)"

static const char declarations[] =
	"struct leaf { long colour, weight; };\n"
	"struct node { struct node *left; struct leaf *leaf;\n"
	"  unsigned ready : 1, level : 4, dirty : 1; int count; int keys[64];\n"
	"  union { long whole; double real; }; };\n"
	"struct task_struct { long state, stack_canary; struct leaf *leaf; } *some_task;\n"
	"struct triple { long x, y, z; } triples[8] = { 1 };\n"
	"struct leaf leaves[8] = { 1 }; /* follows the triples */\n"
	"void give_up(void) { __asm__(\"1: b 1b\"); __builtin_unreachable(); }\n";

struct case_of_code {
	const char *code, *access;
};

/*
 * The code starts with a `struct node *` in x0 and an unknown number in x1. Each case is a function
 * with one sample, at the label 9.
 */
static void build(const struct case_of_code *cases, size_t count)
{
	AUTO_TEXT struct text source = { 0 };

	text_add(&source, declarations);
	for (size_t i = 0; i < count; i++)
		text_format(&source,
			    "void case%zu(struct node *node) { __asm__ volatile(\"%s; "
			    ".set here%zu, 9b\" : : \"r\"(node)); }\n",
			    i, cases[i].code, i);
	write_text("cases.c", text_string(&source));
	run("aarch64-linux-gnu-gcc -O1 -g -march=armv8.4-a+sve "
	    "-fno-toplevel-reorder -nostdlib -static -e case0 -o labelled cases.c && "
	    "aarch64-linux-gnu-strip -w -N 'here*' -o cases labelled");
}

static void check_cases(struct recording *r, struct event_spec event, bool is_exact,
			const struct case_of_code *cases, size_t count)
{
	build(cases, count);
	put_string(feature(r, FEATURE_ARCH), "aarch64");
	add_event(r, event);
	start_binary(r, "cases");
	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *label = string_format("here%zu", i);

		add_sample(r, (struct sample_spec){ .ip = symbol_extent("labelled", label).start,
						    .is_exact = is_exact });
	}
	save(r);
	run("perch report -F sym,typeoff");
	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *row = string_format(" case%zu %s\n", i, cases[i].access);

		if (!strstr(last_result().rows, row))
			fail_msg("`%s` should give%sin\n%s", cases[i].code, row,
				 last_result().rows);
	}
}

#define PRECISE ((struct event_spec){ "cycles:ppp", .flags = 3 << ATTR_PRECISE_SHIFT })
#define CHECK_EXACT(r, cases) check_cases(r, PRECISE, true, cases, ARRAY_SIZE(cases))

TEST(arm64_addressing_modes)
{
	static const struct case_of_code cases[] = {
		{ "add x2, x0, 64; 9: ldur w3, [x2, -44]", COUNT },
		{ "9: ldr x2, [x0, 8]!", LEAF },
		{ "mov x3, x0; ldr x2, [x3, 8]!; 9: ldr w2, [x3, 12]", COUNT },
		{ "9: ldr x2, [x0], 8", LEFT },
		{ "mov x3, x0; ldr x2, [x3], 8; 9: str x2, [x3]", LEAF },
		{ "add x2, x0, 24; 9: ldrsw x3, [x2, w1, sxtw 2]", KEYS },
		{ "9: ldp x2, x3, [x0]", LEFT },
		{ "mov x2, x0; ldp x2, x3, [x2]; 9: ldr x3, [x3, 8]", WEIGHT },
		{ "ldp x2, x3, [x0]; 9: ldr w3, [x2, 20]", COUNT },
		{ "ldp x2, x3, [x0]; stp x2, x3, [sp, -16]!; ldp x4, x5, [sp], 16; 9: ldr x5, [x5, "
		  "8]",
		  WEIGHT },
		{ "9: stp x29, x30, [sp, -16]!", "(stack operation)" },
		{ "9: prfm pldl1keep, [x0, 8]", LEAF },
		{ "9: add x2, x0, 8", NONE },
	};

	CHECK_EXACT(r, cases);
}

TEST(arm64_atomics_and_vectors)
{
	static const struct case_of_code cases[] = {
		{ "add x2, x0, 20; 9: ldaddal w1, w3, [x2]", COUNT },
		{ "add x2, x0, 20; 9: stlxr w3, w1, [x2]", COUNT },
		{ "add x2, x0, 8; ldaxr x3, [x2]; 9: ldr x3, [x3, 8]", WEIGHT },
		{ "add x2, x0, 8; ldapr x3, [x2]; 9: ldr x3, [x3, 8]", WEIGHT },
		{ "add x2, x0, 8; swp x1, x3, [x2]; 9: ldr x3, [x3, 8]", WEIGHT },
		{ "add x2, x0, 8; casal x3, x1, [x2]; 9: ldr x3, [x3, 8]", WEIGHT },
		{ "mov x3, x0; casp x2, x3, x4, x5, [x0]; 9: ldr x3, [x3, 8]", UNKNOWN },
		{ "mov x3, x0; stxr w3, x1, [x0]; 9: ldr x3, [x3]", UNKNOWN },
		{ "mov x3, x0; fmov x3, d0; 9: ldr x3, [x3]", UNKNOWN },
		{ "mov x3, x0; umov x3, v0.d[1]; 9: ldr x3, [x3]", UNKNOWN },
		{ "mov x3, x0; cntb x3; 9: ldr x3, [x3]", UNKNOWN },
		{ "9: ldr q0, [x0, 24]", KEYS },
		{ "mov x2, x0; ld1 {v0.8b, v1.8b, v2.8b}, [x2], 24; 9: ld1r {v0.4s}, [x2]", KEYS },
		{ "add x2, x0, 24; 9: ld1w z0.s, p0/z, [x2, x1, lsl 2]", KEYS },
		{ "add x2, x0, 24; 9: ld1w z0.s, p0/z, [x2, z1.s, sxtw 2]", KEYS },
		{ "9: ld1rw z0.s, p0/z, [x0, 20]", COUNT },
		{ "9: ldr d0, [x0, 280]; fadd d0, d0, d0", "struct node +280 (real)" },
		{ "9: ldr d0, [x0, 280]; scvtf d0, d0", "struct node +280 (whole)" },
	};

	CHECK_EXACT(r, cases);
}

#define TRIPLES "adrp x2, triples; add x2, x2, :lo12:triples; "
#define SWITCH(check)                                                                              \
	"mov x3, x0; " check "; adrp x4, 3f; add x4, x4, :lo12:3f; ldrb w4, [x4, w1, uxtw]; "      \
	"adr x5, 1f; add x4, x5, w4, sxtb 2; br x4; 1: ldr x3, [x3, 8]; 9: ldr x3, [x3, 8]; 2: "   \
	"nop; "                                                                                    \
	".pushsection .rodata; 3: .byte 0, 2, 1; .popsection"

TEST(arm64_arithmetic_and_flow)
{
	static const struct case_of_code cases[] = {
		{ TRIPLES "mov w3, 24; umaddl x2, w1, w3, x2; 9: ldr x2, [x2, 16]",
		  "struct triple +16 (z)" },
		{ TRIPLES "add x3, x1, x1, lsl 1; add x2, x2, x3, lsl 3; 9: ldr x2, [x2, 8]",
		  "struct triple +8 (y)" },
		{ TRIPLES "add x2, x2, w1, sxtw 4; 9: ldr x2, [x2, 200]", WEIGHT },
		{ "adrp x2, leaves; 9: ldr x2, [x2, :lo12:leaves + 8]", WEIGHT },
		{ "ldr x2, [x0]; csel x2, x2, x0, eq; 9: ldr w2, [x2, 20]", COUNT },
		{ "ldr x2, [x0, 8]; csel x2, x2, xzr, eq; 9: ldr x2, [x2, 8]", WEIGHT },
		{ "ldr x2, [x0, 8]; csel x2, x2, x0, eq; 9: ldr x2, [x2, 8]", UNKNOWN },
		{ "mov x2, 20; movk x2, 1, lsl 16; sub x3, x0, 16, lsl 12; 9: ldr w2, [x3, x2]",
		  COUNT },
		{ "9: ldrb w2, [x0, 16]; ubfx x3, x2, 1, 4", "struct node +16 (level:4)" },
		{ "9: ldrb w2, [x0, 16]; tbz w2, 5, 1f; nop; 1: nop", "struct node +16 (dirty:1)" },
		{ "ldrb w2, [x0, 16]; bfi w2, w1, 1, 4; 9: strb w2, [x0, 16]",
		  "struct node +16 (level:4)" },
		/* The byte after each table would lead to the label 9, where x3 has another type.
		 */
		{ SWITCH("cmp w1, 1; b.hi 2f"), WEIGHT },
		{ SWITCH("and w1, w1, 1"), WEIGHT },
		{ "mov x19, x0; cbz x1, 9f; mov x19, x1; bl give_up; 9: ldr x2, [x19]", LEFT },
	};

	CHECK_EXACT(r, cases);
}

TEST(arm64_data_of_the_kernel)
{
	static const struct case_of_code cases[] = {
		{ "mrs x2, sp_el0; ldr x2, [x2, 16]; 9: ldr x2, [x2, 8]", WEIGHT },
		{ "mrs x2, sp_el0; 9: ldr x2, [x2, 8]", "(stack canary)" },
		{ TRIPLES "mrs x3, tpidr_el1; 9: ldr x2, [x2, x3]", "struct triple +0 (x)" },
		{ TRIPLES "mrs x3, tpidr_el2; add x2, x3, x2; 9: ldr x2, [x2, 8]",
		  "struct triple +8 (y)" },
	};

	CHECK_EXACT(r, cases);
}

/* The kernel accepts cycles:P, but its samples skid like any others. */
TEST(arm64_skid)
{
	static const struct case_of_code cases[] = {
		{ "ldr x2, [x0, 8]; 9: cmp x2, 1", LEAF },
		{ "add x3, x3, 1; 9: ldr x2, [x0, 8]", LEAF },
		{ "ldr x3, [sp]; 9: ldr x2, [x0, 8]", LEAF },
		{ "ldr x2, [x0, 8]; 9: ldr x3, [sp]", LEAF },
		{ "ldr x2, [x0, 8]; 9: str x2, [x0]", LEAF },
		{ "ldr x2, [x0, 8]; 9: ldr x2, [x2, 8]", UNKNOWN },
		{ "ldr x2, [x0, 8]; cbz x2, 1f; 9: nop; 1: nop", NONE },
	};

	check_cases(r, PRECISE, false, cases, ARRAY_SIZE(cases));
}

TEST(arm64_canary_and_thread_local_variables_of_any_scope)
{
	write_text(
		"own.cc",
		"struct totals { long sent, lost; }; struct marks { int low, high; };\n"
		"namespace { thread_local totals all; }\n"
		"void use(void *);\n"
		"long lose() { return ++all.lost; }\n"
		"int mark() { alignas(64) static thread_local marks seen; return ++seen.high; }\n"
		"void guard() { char line[64]; use(line); }\n");
	run("aarch64-linux-gnu-g++ -O2 -g -fstack-protector-strong -fpie own.cc -o own "
	    "-nostartfiles -Wl,-e,0,--unresolved-symbols=ignore-all");
	save_sweep_of(r, "own", "");
	assert_contains(run("perch report --no-skid -s sym,typeoff").rows,
			"lose() struct totals +8 (lost)\n");
	assert_contains(last_result().rows, "mark() struct marks +4 (high)\n");
	assert_contains(last_result().rows, "guard() (stack canary)\n");
}

static void add_call_sample(struct recording *r, const char *callee, const char *caller)
{
	const char *after_call = run("aarch64-linux-gnu-objdump -d --disassemble=%s counts | "
				     "grep -A1 -w bl | tail -1",
				     caller)
					 .out;
	u64 return_address = strtoull(after_call, NULL, 16);
	const u64 chain[] = { CHAIN_USER, symbol_extent("counts", callee).start + 4,
			      return_address };

	add_sample(r, (struct sample_spec){
			      .ip = chain[1], .chain = chain, .chain_length = ARRAY_SIZE(chain) });
}

TEST(arm64_atomic_helpers_count_for_the_data_of_their_callers)
{
	write_text(
		"counts.c",
		"struct counts { long owner; int hits, misses; };\n"
		"int miss(struct counts *c) { return __atomic_fetch_add(&c->misses, 1, 0) + 1; }\n"
		"int own(struct counts *c) { return __sync_bool_compare_and_swap(&c->owner, 0, 1); "
		"}\n"
		"int main(void) { return 0; }\n");
	run("aarch64-linux-gnu-gcc -O2 -g -moutline-atomics counts.c -o counts");
	r->has_stacks = true;
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "counts");
	add_call_sample(r, "__aarch64_ldadd4_relax", "miss");
	add_call_sample(r, "__aarch64_cas8_sync", "own");
	save(r);
	assert_rows("perch report --no-children -g none -F typeoff | sort",
		    "struct counts +0 (owner)\nstruct counts +12 (misses)\n");
}
