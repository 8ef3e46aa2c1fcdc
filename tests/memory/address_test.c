/* The data addresses of timer samples, for each way in which code reaches data. */
#include <linux/perf_event.h>

#include "support/compiled.h"
#include "support/test.h"

/* The programs are linked at CODE and DATA, and run BIAS higher. */
#define CODE UINT64_C(0x401000)
#define DATA UINT64_C(0x500000)
#define BIAS UINT64_C(0x7f0000000000)

/* The value of a register in every sample, by its position there. */
#define VALUE(position) (((position) + UINT64_C(1)) << 20)

enum {
	NONE = 0,
	HERE = 1, /* as the value of a register: the sampled address */
	AX = VALUE(0),
	BX = VALUE(1),
	CX = VALUE(2),
	DX = VALUE(3),
	SI = VALUE(4),
	DI = VALUE(5),
	SP = VALUE(7),
	X0 = VALUE(0),
	X1 = VALUE(1),
	X2 = VALUE(2),
	ARM_SP = VALUE(31),

	X86_FLAGS = 9,
	ZERO_FLAG = 1 << 6,
	DIRECTION_FLAG = 1 << 10,
};

struct machine_spec {
	const char *name, *tools, *assembler_options;
	u64 mask;
	unsigned program_counter;
};

static const struct machine_spec x86 = { "x86_64", "", "", 0xff0fff, 8 },
				 arm64 = { "aarch64", "aarch64-linux-gnu-", "-march=armv8.4-a+sve",
					   BIT(33) - 1, 32 };

/* Each case is a function, with one sample at the label 9. */
struct case_of_code {
	const char *code;
	u64 address;
	const char *access; /* NULL if it is not checked */
	u64 flags;
	struct {
		unsigned position; /* never 0 */
		u64 value;
	} changed;
};

static void build(const struct machine_spec *machine, const struct case_of_code *cases,
		  size_t count, bool is_stripped)
{
	AUTO_TEXT struct text source = { 0 };

	text_add(&source, ".data; counter: .quad 0; .text\n");
	for (size_t i = 0; i < count; i++)
		text_format(
			&source,
			".type case%zu, %%function; case%zu: .cfi_startproc\n%s\n"
			"nop; ret; .cfi_endproc; .size case%zu, . - case%zu; .set here%zu, 9b\n",
			i, i, cases[i].code, i, i, i);
	write_text("cases.s", text_string(&source));
	run("%sas %s -o cases.o cases.s && %sld --eh-frame-hdr -Ttext=%#" PRIx64 " -Tdata=%#" PRIx64
	    " -e %#" PRIx64 " -o labelled cases.o && %sstrip %s -o cases labelled",
	    machine->tools, machine->assembler_options, machine->tools, CODE, DATA, CODE,
	    machine->tools, is_stripped ? "" : "-w -N 'here*'");
}

static void add_case(struct recording *r, const struct machine_spec *machine, u64 mask,
		     const struct case_of_code *one, u64 ip)
{
	struct bytes registers = new_bytes(r);

	put(&registers, PERF_SAMPLE_REGS_ABI_64, 8);
	for (unsigned position = 0; position < 64; position++) {
		u64 value = position == machine->program_counter	    ? ip
			    : position && position == one->changed.position ? one->changed.value
			    : machine == &x86 && position == X86_FLAGS	    ? one->flags
									    : VALUE(position);
		if (mask & BIT(position))
			put(&registers, value == HERE ? ip : value, 8);
	}
	add_sample(r, (struct sample_spec){ .ip = ip, .after_chain = &registers });
	text_deinit(&registers.text);
}

static void map_code(struct recording *r)
{
	AUTO_FREE char *path = realpath("cases", NULL);
	u64 offset =
		strtoull(run("readelf -SW cases | sed -n 's/.* \\.text *PROGBITS *[^ ]* //p'").out,
			 NULL, 16);

	add_comm(r, TEST_PID, TEST_PID, "cases");
	add_mmap(r, TEST_PID, BIAS + CODE, 0x1000, offset, path, 0);
}

struct trial_spec {
	const struct machine_spec *machine;
	u64 mask; /* 0 for all registers */
	bool is_stripped;
	u64 event_flags; /* if any, the event is cycles */
};

static void check_cases(struct recording *r, struct trial_spec trial,
			const struct case_of_code *cases, size_t count)
{
	u64 mask = trial.mask ? trial.mask : trial.machine->mask;

	build(trial.machine, cases, count, trial.is_stripped);
	put_string(feature(r, FEATURE_ARCH), trial.machine->name);
	add_event(r, (struct event_spec){ .type = trial.event_flags ? TYPE_HARDWARE : TYPE_SOFTWARE,
					  .flags = trial.event_flags,
					  .fields = SAMPLE_REGS_USER,
					  .registers = mask });
	map_code(r);
	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *label = string_format("here%zu", i);

		add_case(r, trial.machine, mask, &cases[i],
			 BIAS + symbol_extent("labelled", label).start);
	}
	save(r);

	AUTO_FREE char *rows = string_copy(run("perch script -F addr,data_src").rows);
	char *rest = rows;
	for (const struct case_of_code *one = cases; one < cases + count; one++) {
		static const char *const operations[] = { "", "load", "store", "load+store" };
		char *row = string_next_line(&rest), *end;
		u64 address = strtoull(row, &end, 16);
		union perf_mem_data_src source = { .val = strtoull(end, NULL, 16) };
		AUTO_FREE char *access = string_format(
			"%s%s", source.mem_lock & PERF_MEM_LOCK_LOCKED ? "locked " : "",
			operations[source.mem_op >> 1 & 3]);

		if (address != one->address || (one->access && !string_equals(access, one->access)))
			fail_msg("`%s` should give %" PRIx64 ", but gives %s", one->code,
				 one->address, row);
		assert_contains(row, "|LVL N/A|SNP N/A|TLB N/A|");
	}
}

#define CHECK_CASES(cases, ...)                                                                    \
	check_cases(r, (struct trial_spec){ __VA_ARGS__ }, cases, ARRAY_SIZE(cases))

static const struct case_of_code x86_operands[] = {
	{ "mov 8(%rdi), %rax; 9:", DI + 8, "load" },
	{ "mov %eax, -4(%rdi, %rcx, 4); 9:", DI + 4 * CX - 4, "store" },
	{ "addl $1, (, %rbx, 8); 9:", 8 * BX, "load+store" },
	{ "lock xadd %rax, (%rsi); 9:", SI, "locked load+store" },
	{ "xchg %eax, (%rsi); 9:", SI, "locked load+store" },
	{ "lock cmpxchg %rdx, (%rbx); 9:", BX, "locked load+store" },
	{ "mov counter(%rip), %rax; 9:", BIAS + DATA, "load" },
	{ "movl $5, counter+4(%rip); 9:", BIAS + DATA + 4, "store" },
	{ "mov 0x12345, %eax; 9:", 0x12345 },
	{ "vmovdqu %ymm1, 32(%rdx); 9:", DX + 32, "store" },
	{ "vmovdqu64 128(%rdx), %zmm1; 9:", DX + 128, "load" },
	{ "sete (%rdx); 9:", DX, "store" },
	{ "btl $3, (%rdx); 9:", DX, "load" },
	{ "cmp %eax, 4(%rsi); jne 1f; 9: nop; ret; 1:", SI + 4, "load" },

	/* Pointers that have moved on. */
	{ "push %rax; 9:", SP, "store" },
	{ "push $1; 9:", SP, "store" },
	{ "pop %rax; 9:", SP - 8, "load" },
	{ "pushq 16(%rsp); 9:", SP + 8 + 16, "load" },
	{ "popq 16(%rsp); 9:", SP + 16, "store" },
	{ "pushq (%rbx); 9:", BX, "load" },
	{ "leave; 9:", SP - 8, "load" },
	{ "pop %rsp; 9:", NONE },
	{ "stosq; 9:", DI - 8, "store" },
	{ "lodsw; 9:", SI - 2, "load" },
	{ "movsb; 9:", DI - 1, "store" },
	{ "stosq; 9:", NONE, .flags = DIRECTION_FLAG },
	{ "nop; 9: rep stosb", DI, "store" },
	{ "nop; 9: rep stosb", NONE, .changed = { 2, 0 } },
	{ "rep stosb; 9:", NONE },

	/* Registers that the access has overwritten. */
	{ "mov (%rax), %rax; 9:", NONE },
	{ "movzbl (%rdi, %rax), %eax; 9:", NONE },
	{ "mov (%rax), %al; 9:", NONE },
	{ "lock cmpxchg %rdx, (%rax); 9:", NONE },
	{ "add (%rax), %rax; jne 1f; 9: nop; ret; 1:", NONE },
	{ "mov %rbx, %rax; mov 8(%rax), %rax; 9:", BX + 8 },
	{ "lea counter(%rip), %rax; mov (%rax), %rax; 9:", BIAS + DATA },
	{ "mov %rbx, %rax; shl $3, %rax; add %rsi, %rax; mov 4(%rax), %eax; 9:", 8 * BX + SI + 4 },
	{ "movslq %ebx, %rax; mov (%rsi), %rdx; mov (%rdx, %rax, 8), %rax; 9:", DX - 16,
	  .changed = { 1, 0xfffffffe } },
	{ "mov %ebx, %eax; mov (%rax), %rax; 9:", 0x5000, .changed = { 1, 0x700005000 } },
	{ "mov %rbx, %rax; inc %rbx; mov (%rax), %rax; 9:", NONE },
	{ "mov %rbx, %rax; mov %rcx, %rbx; mov (%rax), %rax; 9:", NONE },
	{ "mov %rbx, %rax; add $1, %eax; mov (%rax), %rax; 9:", NONE },
	{ "mov %rbx, %rax; call case0; mov (%rax), %rax; 9:", NONE },
	{ "mov %rbx, %rax; 1: mov (%rax), %rax; 9: jmp 1b", NONE },

	/* Operands that do not say what was touched. */
	{ "mov %fs:16(%rbx), %rax; 9:", NONE },
	{ "mov (%ebx), %eax; 9:", NONE },
	{ "lea 8(%rbx), %rax; 9:", NONE },
	{ "nopl 8(%rbx); 9:", NONE },
	{ "prefetcht0 (%rbx); 9:", NONE },
	{ "bt %eax, (%rbx); 9:", NONE },
	{ "xlat; 9:", NONE },
	{ "vpgatherdd %ymm2, (%rbx, %ymm1, 4), %ymm0; 9:", NONE },
	{ "vmovdqu8 %zmm0, (%rbx){%k1}; 9:", NONE },
	{ "call *(%rbx); 9:", NONE },
	{ "9: mov (%rbx), %rax", NONE },
	{ "mov (%rbx), %rax; inc %rax; 9:", NONE },
};

TEST(address_of_each_x86_operand)
{
	CHECK_CASES(x86_operands, &x86);
}

TEST(address_needs_no_symbols)
{
	CHECK_CASES(x86_operands, &x86, .is_stripped = true);
}

TEST(address_is_given_where_paths_join_only_if_the_path_is_certain)
{
	static const struct case_of_code cases[] = {
		{ "test %eax, %eax; je 9f; mov %eax, (%rbx); 9:", BX },
		{ "test %eax, %eax; je 9f; mov %eax, (%rbx); 9:", NONE, .flags = ZERO_FLAG },
		{ "test %eax, %eax; {disp32} jg 9f; incl (%rbx); 9:", BX, .flags = ZERO_FLAG },
		{ "test %eax, %eax; jg 9f; incl (%rbx); 9:", NONE },
		{ "cmp %eax, (%rsi); je 9f; mov %eax, (%rbx); 9:", BX, "store" },
		{ "cmp %eax, (%rsi); je 9f; mov %eax, (%rbx); 9:", NONE, .flags = ZERO_FLAG },
		{ "jrcxz 9f; mov %eax, (%rbx); 9:", NONE },
		{ "mov (%rbx), %rax; 9: dec %rcx; jmp 9b", NONE },
		/* However the loop was reached, its comparison reads that address next. */
		{ "nop; 9: pause; cmp %eax, (%rsi); jne 9b", SI, "load" },
		{ "nop; 9: add $4, %rsi; cmp %eax, (%rsi); jne 9b", NONE },
		/* A computed jump, whose targets no table lists. */
		{ "test %eax, %eax; jne 1f; mov %eax, (%rbx); 9: ret; 1: jmp *%rdx", BX },
		{ "test %eax, %eax; jne 1f; mov %eax, (%rbx); 9: ret; 1: jmp *%rdx", NONE,
		  .changed = { 3, HERE } },
		/* A cold part comes back. */
		{ "jb 1f; mov %eax, (%rbx); 9: nop\n"
		  ".pushsection .text.unlikely; .type f.cold, %function; f.cold: 1: jmp 9b\n"
		  ".size f.cold, . - f.cold; .popsection",
		  NONE },
	};

	CHECK_CASES(cases, &x86);
}

static void start_x86(struct recording *r)
{
	put_string(feature(r, FEATURE_ARCH), x86.name);
	add_event(r, (struct event_spec){ .type = TYPE_SOFTWARE,
					  .fields = SAMPLE_REGS_USER,
					  .registers = x86.mask });
	map_code(r);
}

/* In a position-independent binary, lld leaves a table of labels to the dynamic linker. */
TEST(address_is_not_given_where_a_relocated_table_may_have_led)
{
	write_text("cases.s", ".type f, %function; f: lea table(%rip), %rcx; jmp *(%rcx, %rax, 8)\n"
			      "1: mov %eax, (%rbx); mov %eax, (%rsi); 2: ret\n"
			      ".size f, . - f; .data; table: .quad 1b, 2b\n");
	run("as -o cases.o cases.s && ld.lld -pie -Ttext=%#" PRIx64 " -e %#" PRIx64
	    " -o cases cases.o",
	    CODE, CODE);
	start_x86(r);

	u64 last = BIAS + symbol_extent("cases", "f").end - 1;
	add_case(r, &x86, x86.mask, x86_operands, last - 2);
	add_case(r, &x86, x86.mask, x86_operands, last);
	save(r);
	assert_rows("perch script -F addr", "200000\n0\n");
}

/* As lld and mold do, the script pads a segment so that its offsets cover those of .bss. */
TEST(address_has_its_name_after_a_padded_segment)
{
	write_text("cases.s",
		   ".type f, %function; f: incl counter(%rip); ret; .size f, . - f\n"
		   ".section .fixed, \"aw\"; .quad 1; .data; .quad 1; .lcomm counter, 8\n");
	write_text("cases.ld", "PHDRS { text PT_LOAD; fixed PT_LOAD; data PT_LOAD; } SECTIONS {\n"
			       ".text 0x401000 : { *(.text) } :text\n"
			       ".fixed 0x402000 : { *(.fixed) } :fixed\n"
			       ".padding (NOLOAD) : { . = ALIGN(0x1000); } :fixed\n"
			       ".data 0x403008 : { *(.data) } :data .bss : { *(.bss) } :data }\n");
	run("as -o cases.o cases.s && ld -T cases.ld -o cases cases.o");
	start_x86(r);
	add_case(r, &x86, x86.mask, x86_operands, BIAS + symbol_extent("cases", "f").end - 1);
	save(r);
	assert_rows("perch mem report -s symbol_daddr", "100.00% 1 [.] counter+0x0\n");
}

TEST(address_needs_its_registers)
{
	static const struct case_of_code cases[] = {
		{ "mov (%rbx), %rax; 9:", BX },
		{ "mov (%rbx, %rcx), %rax; 9:", NONE },
		{ "mov counter(%rip), %rax; 9:", BIAS + DATA },
		{ "test %eax, %eax; je 9f; mov %eax, (%rbx); 9:", NONE },
	};

	CHECK_CASES(cases, &x86, .mask = BIT(1));
}

TEST(address_of_each_arm64_operand)
{
	static const struct case_of_code cases[] = {
		{ "nop; ldr x3, [x0, #16]; 9:", X0 + 16, "load" },
		{ "stur w3, [x0, #-4]; 9:", X0 - 4, "store" },
		{ "str x3, [x0, x1, lsl #3]; 9:", X0 + 8 * X1 },
		{ "str w3, [x0, w1, sxtw #2]; 9:", X0 - 4, .changed = { 1, 0x1ffffffff } },
		{ "strb w3, [x0, w1, uxtw]; 9:", X0 + 7, .changed = { 1, 0x100000007 } },
		{ "ldr x3, [x0, #8]!; 9:", X0 },
		{ "ldr x3, [x0], #8; 9:", X0 - 8 },
		{ "stp x29, x30, [sp, #-32]!; 9:", ARM_SP, "store" },
		{ "ldp x29, x30, [sp], #32; 9:", ARM_SP - 32, "load" },
		{ "ld1 {v0.16b, v1.16b}, [x1], #32; 9:", X1 - 32 },
		{ "ld1 {v0.16b}, [x1], x2; 9:", NONE },
		{ "ldr x3, counter; 9:", BIAS + DATA },
		{ "ldaddal x3, x4, [x2]; 9:", X2, "locked load+store" },
		{ "cas x3, x4, [x2]; 9:", X2, "locked load+store" },
		{ "stlxr w3, x4, [x2]; 9:", X2, "locked store" },
		{ "stlr x4, [x2]; 9:", X2, "store" },
		{ "str x3, [x1]; 9:", 0x7000, .changed = { 1, 0x2a00000000007000 } },

		{ "ldr x0, [x0, #8]; 9:", NONE },
		{ "ldp x3, x0, [x0]; 9:", NONE },
		{ "adrp x0, counter; ldr x0, [x0, #:lo12:counter]; 9:", BIAS + DATA },
		{ "add x0, x1, x2, lsl #4; ldr x0, [x0, #8]; 9:", X1 + 16 * X2 + 8 },
		{ "mov x0, x1; sub x0, x0, #1, lsl #12; ldr x0, [x0]; 9:", X1 - 4096 },
		{ "add x0, x2, w1, sxtw #3; ldr x0, [x0]; 9:", X2 - 8,
		  .changed = { 1, UINT32_MAX } },
		{ "add w0, w1, #1; ldr x0, [x0]; 9:", NONE },
		{ "prfm pldl1keep, [x1]; 9:", NONE },
		{ "ldraa x0, [x1]; 9:", NONE },
		{ "st1w {z0.s}, p0, [x1, x2, lsl #2]; 9:", NONE },
		{ "cbz x3, 9f; str x3, [x1]; 9:", NONE },

		/* A slow load may be abandoned for the interrupt. */
		{ "nop; 9: ldr x0, [x0, #8]", X0 + 8, "load" },
		{ "ldr x3, [sp]; 9: ldr x3, [x1], #8", X1 },
		{ "ldr x3, [x2]; 9: ldr x4, [x1]", NONE },
		{ "nop; 9: str x3, [x1]", NONE },
	};

	CHECK_CASES(cases, &arm64);
}

/* Arm's PMUs accept a request for precision, and take their samples by an interrupt anyway. */
TEST(address_comes_from_any_interrupt_on_arm64)
{
	static const struct case_of_code cases[] = { { "str x3, [x1]; 9:", X1 } };

	CHECK_CASES(cases, &arm64, .event_flags = UINT64_C(3) << ATTR_PRECISE_SHIFT);
}

TEST(address_is_not_derived_from_precise_samples)
{
	put_string(feature(r, FEATURE_ARCH), "x86_64");
	add_event(r, (struct event_spec){ .flags = UINT64_C(2) << ATTR_PRECISE_SHIFT,
					  .fields = SAMPLE_REGS_USER,
					  .registers = x86.mask });
	add_case(r, &x86, x86.mask, x86_operands, CODE);
	save(r);
	assert_refused("perch script -F addr", "'addr' was not recorded");
	assert_refused("perch mem report", "record with -d, or with `perch mem record`");
	assert_refused("perch report -s symbol_daddr", "needs --mem-mode");
}
