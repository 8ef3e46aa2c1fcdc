#include <elf.h>

#include "binary/arch/x86_code.h"
#include "binary/arch/x86_steps.h"

// clang-format off
static const u8 sampled[] = {
	RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP,
	[9 ... 15] = NO_REGISTER, /* the flags and the segments */
	R8, R9, R10, R11, R12, R13, R14, R15,
};

static const u8 signal_context[] = {
	R8, R9, R10, R11, R12, R13, R14, R15, RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP,
};
// clang-format on

enum {
	CONTEXT_OFFSET = 40 /* of uc_mcontext in the ucontext_t that the stack pointer leads to */
};

static bool follows_call(const struct code_around *code)
{
	return x86_follows_call(EM_X86_64, code);
}

static int words_before_frame(const struct code_around *code)
{
	/* push %rbp; mov %rsp,%rbp */
	return x86_words_before_frame(code, (struct span)CODE_BYTES("\x55\x48\x89\xe5"));
}

static struct instruction_step step(const struct code_around *code)
{
	return x86_step(EM_X86_64, code->after);
}

/* The data ends where the thread pointer points. */
static s64 thread_data_offset(const struct elf_file *file)
{
	return (s64)-file->thread_data.memory_size;
}

static const u8 arguments[] = { RDI, RSI, RDX, RCX, R8, R9 }, results[] = { RAX, RDX };

static const struct data_model data_model = {
	.register_count = R15 + 1,
	.arguments = REGISTER_LIST(arguments),
	.results = REGISTER_LIST(results),
	.relocations = { .symbol = R_X86_64_GLOB_DAT,
			 .relative = R_X86_64_RELATIVE,
			 .thread_offset = R_X86_64_TPOFF64,
			 .thread_module = R_X86_64_DTPMOD64,
			 .thread_descriptor = R_X86_64_TLSDESC },
	.canary_offset = 0x28,
	.thread_points_to_itself = true,
	.thread_data_offset = thread_data_offset,
	.decode = x86_decode_steps,
	.decode_block = x86_decode_block,
	.effect = x86_effect,
	.flags_satisfy = x86_flags_satisfy,
	.sampled_flags = 9,
	.jump_table = x86_jump_table,
	.thunk_register = x86_thunk_register,
};

const struct arch arch_x86_64 = {
	.machine = EM_X86_64,
	.names = "x86_64",
	.word_size = 8,
	.compat = &arch_i386,
	.sampled = REGISTER_LIST(sampled),
	.usual_masks = { 0xff0fff },
	.program_counter = RIP,
	.stack_pointer = RSP,
	.frame_pointer = RBP,
	.return_register = RIP,
	.signal_context = REGISTER_LIST(signal_context),
	.trampolines = {
		/* mov $15,%rax; syscall */
		{ CODE_BYTES("\x48\xc7\xc0\x0f\0\0\0\x0f\x05"), CONTEXT_OFFSET },
		/* mov $15,%eax; syscall */
		{ CODE_BYTES("\xb8\x0f\0\0\0\x0f\x05"), CONTEXT_OFFSET },
	},
	.follows_call = follows_call,
	.words_before_frame = words_before_frame,
	.step = step,
	.data = &data_model,
};
