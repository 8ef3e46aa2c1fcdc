#include <elf.h>
#include <fnmatch.h>

#include "base/cursor.h"
#include "binary/arch/arch.h"
#include "binary/arch/arm64_steps.h"

enum {
	PC = 32,
	VG = 46, /* the length of an SVE vector, which the size of a frame may depend on */

	THREAD_HEADER_SIZE = 16,
	/* A siginfo_t, the start of a ucontext_t, and the address of the fault. */
	CONTEXT_OFFSET = 128 + 176 + 8
};

/* Samples and signal frames both have the registers in DWARF's order. */
// clang-format off
static const u8 registers[] = {
	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
	25, 26, 27, 28, FP, LR, SP, PC,
	[PC + 1 ... VG - 1] = NO_REGISTER,
	VG,
};
// clang-format on

/* The instruction that lies `count` of them before the address, or 0, which is none. */
static u32 earlier_instruction(const struct code_around *code, size_t count)
{
	size_t back = count * ARM64_INSTRUCTION_SIZE;

	if (back > code->before.size)
		return 0;
	return load_u32(code->before.bytes + code->before.size - back, false);
}

static bool follows_call(const struct code_around *code)
{
	u32 last = earlier_instruction(code, 1);

	/* bl, and blr with or without authentication */
	return (last & 0xfc000000) == 0x94000000 || (last & 0xfeff0000) == 0xd63f0000;
}

/* Compilers put other instructions between the two that make a frame. */
static bool is_linking_frame(const struct code_around *code)
{
	for (size_t count = 1; count <= ARCH_CODE_REACH / ARM64_INSTRUCTION_SIZE; count++) {
		u32 instruction = earlier_instruction(code, count);
		bool saves_pair = (instruction & 0xff407fff) == 0xa9007bfd; /* stp x29, x30, [sp] */
		bool sets_frame = (instruction & 0xff8003ff) == 0x910003fd; /* add x29, sp, #n */
		bool is_branch = (instruction & 0x1c000000) == 0x14000000;

		if (saves_pair || sets_frame || is_branch)
			return saves_pair;
	}
	return false;
}

/* The thread pointer leads to a header, and the data follows that. */
static s64 thread_data_offset(const struct elf_file *file)
{
	return (s64)MAX(THREAD_HEADER_SIZE, file->thread_alignment);
}

/* The names are like __aarch64_ldadd4_acq_rel. The pointer follows the values. */
static struct atomic_helper atomic_helper(const char *name)
{
	if (fnmatch("__aarch64_cas16_*", name, 0) == 0)
		return (struct atomic_helper){ 16, 4 };
	if (fnmatch("__aarch64_@(cas|swp|ldadd|ldclr|ldeor|ldset)[1248]_*", name, FNM_EXTMATCH) !=
	    0)
		return (struct atomic_helper){ 0 };
	return (struct atomic_helper){ *strpbrk(name + strlen("__aarch64_"), "1248") - '0',
				       string_starts(name, "__aarch64_cas") ? 2 : 1 };
}

static const struct data_model data_model = {
	.register_count = SP + 1,
	.arguments = { registers, 8 },
	.results = { registers, 2 },
	.relocations = { .symbol = R_AARCH64_GLOB_DAT,
			 .relative = R_AARCH64_RELATIVE,
			 .thread_offset = R_AARCH64_TLS_TPREL,
			 .thread_module = R_AARCH64_TLS_DTPMOD,
			 .thread_descriptor = R_AARCH64_TLSDESC },
	.has_anchors = true,
	.interrupts_loads = true,
	.ignores_precision = true,
	.thread_data_offset = thread_data_offset,
	.decode = arm64_decode_steps,
	.decode_block = arm64_decode_steps,
	.effect = arm64_effect,
	.ignored_address_bits = UINT64_C(0xff) << 56,
	.jump_table = arm64_jump_table,
	.atomic_helper = atomic_helper,
};

const struct arch arch_arm64 = {
	.machine = EM_AARCH64,
	.names = "@(aarch64*|arm64)",
	.word_size = 8,
	.sampled = REGISTER_LIST(registers),
	.usual_masks = { BIT(PC + 1) - 1, BIT(VG) | (BIT(PC + 1) - 1), BIT(LR) },
	.program_counter = PC,
	.stack_pointer = SP,
	.frame_pointer = FP,
	.return_register = LR,
	.signs_return_addresses = true,
	.signal_context = { registers, PC + 1 },
	/* mov x8, #139; svc #0 */
	.trampolines = { { CODE_BYTES("\x68\x11\x80\xd2\x01\0\0\xd4"), CONTEXT_OFFSET } },
	.follows_call = follows_call,
	.is_linking_frame = is_linking_frame,
	.data = &data_model,
};
