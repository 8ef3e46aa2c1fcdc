/*
 * What perch knows of each architecture whose stacks it unwinds or whose data it tracks: its
 * registers, its calling convention, its signal frames, and its instructions. The code that uses
 * this table names no architecture. Registers go by their DWARF numbers.
 *
 * To add an architecture, write a file that fills in a `struct arch`, and list it in arch.c.
 */
#pragma once

#include "binary/arch/effect.h"
#include "binary/elf/elf_file.h"

enum {
	ARCH_CODE_REACH = 32 /* the most bytes that a hook looks at, before or after an address */
};

struct register_list {
	const u8 *numbers; /* with NO_REGISTER for those that unwinding has no use for */
	size_t count;
};

#define REGISTER_LIST(array)                                                                       \
	{                                                                                          \
		array, ARRAY_SIZE(array)                                                           \
	}
#define CODE_BYTES(string)                                                                         \
	{                                                                                          \
		(const u8 *)(string), sizeof(string) - 1                                           \
	}

/* The code that a signal handler returns to. It asks the kernel to resume the interrupted code. */
struct signal_trampoline {
	struct span code;
	u16 context_offset; /* from the stack pointer to the registers that the kernel saved */
};

/* The code on both sides of an address. Either side may be short or empty. */
struct code_around {
	struct span before, after;
};

/* What one instruction does. Its size is 0 if it cannot be decoded. */
struct instruction_step {
	u8 size;
	enum flow flow;
};

/* The types of the dynamic relocations that fill the global offset table. */
struct got_relocations {
	u32 symbol, relative;
	u32 thread_offset; /* of a variable from the thread pointer */
	u32 thread_module; /* the first half of an argument of __tls_get_addr() */
	u32 thread_descriptor;
};

/* A function of the compiler's own library that does the work of one atomic instruction. */
struct atomic_helper {
	u8 size;     /* of the data; 0 if the function is no such helper */
	u8 argument; /* the position of the pointer to the data */
};

/* How an architecture's code reaches data, which is what type tracking needs to know. */
struct data_model {
	u8 register_count; /* the general-purpose registers are numbered from 0 */

	/* The registers for integers and pointers in the calling convention, in order. */
	struct register_list arguments, results;

	struct got_relocations relocations;

	/* From the thread pointer to the stack canary, or 0 if the canary is a variable. */
	u16 canary_offset;

	bool thread_points_to_itself; /* the word at the thread pointer is the thread pointer */

	/* Compilers reach several static variables from the address of one, a "section anchor". */
	bool has_anchors;

	/* Some CPUs abandon a slow load for an interrupt, so that its sample has no skid. */
	bool interrupts_loads;

	/* The kernel accepts a request for precise samples, but still takes them by an interrupt.
	 */
	bool ignores_precision;

	/* Returns the distance from the thread pointer to a main program's thread-local data. */
	s64 (*thread_data_offset)(const struct elf_file *file);

	/*
	 * Adds one step for each instruction. What cannot be decoded becomes a trap. `templates`
	 * only save time, and may be NULL.
	 */
	void (*decode)(step_vector *steps, const struct code *code,
		       struct step_templates *templates);

	/* The same, but it may stop after the first step that does not lead on to the next. */
	void (*decode_block)(step_vector *steps, const struct code *code,
			     struct step_templates *templates);

	/* Describes the instruction that the code begins with. */
	struct effect (*effect)(const struct code *code);

	/* Only where effects have conditions. `sampled_flags` is a position in `arch.sampled`. */
	bool (*flags_satisfy)(u64 flags, u8 condition);
	u8 sampled_flags;

	u64 ignored_address_bits; /* in which a program may keep a tag */

	/* Returns the jump table that a step may use or take the address of. */
	struct jump_table_form (*jump_table)(const step_vector *steps, u32 step);

	/* Optional: the register that a kernel's thunk of this name jumps to, or NO_REGISTER. */
	u8 (*thunk_register)(const char *name);

	struct atomic_helper (*atomic_helper)(const char *name); /* optional */
};

struct arch {
	u16 machine;		   /* as in an ELF header */
	const char *names;	   /* a pattern for what `uname -m` says */
	u8 word_size;		   /* of the registers and addresses on the stack */
	const struct arch *compat; /* of the 32-bit programs that its kernel runs, or NULL */

	/* The registers in the order in which the kernel numbers them for samples. */
	struct register_list sampled;
	/* The sets of them that recorders ask for, by which a recording without a name is known. */
	u64 usual_masks[3];

	/*
	 * A frame pointer leads to the caller's frame pointer, and the return address follows that.
	 * `return_register` is the link register, or the program counter if calls push the address.
	 */
	u8 program_counter, stack_pointer, frame_pointer, return_register;
	bool signs_return_addresses; /* in the bits that no address of the process uses */

	/* The registers in the order in which the kernel saves them for a signal handler. */
	struct register_list signal_context;
	struct signal_trampoline trampolines[3]; /* unused ones have no code */

	/* Whether the code before the address may end with a call. */
	bool (*follows_call)(const struct code_around *code);

	/*
	 * The hooks below are optional.
	 *
	 * In a prologue or epilogue, where the frame pointer is the caller's, this one returns how
	 * many words the function has on the stack. Elsewhere it returns -1.
	 */
	int (*words_before_frame)(const struct code_around *code);

	/* Whether a function has saved the link register, but not yet set its frame pointer. */
	bool (*is_linking_frame)(const struct code_around *code);

	/* Only where a precise sample has the registers from after its instruction has run. */
	struct instruction_step (*step)(const struct code_around *code);

	const struct data_model *data; /* NULL if types are not tracked in its code */
};

extern const struct arch arch_x86_64, arch_i386, arch_arm64;

/* These return NULL for an architecture that is not in the table. */
const struct arch *arch_of_machine(u16 machine);
const struct arch *arch_of_name(const char *name);
const struct arch *arch_of_sampled_registers(u64 mask);

static inline bool arch_has_link_register(const struct arch *arch)
{
	return arch->return_register != arch->program_counter;
}

/* Returns the file's architecture, or NULL if types cannot be tracked in its code. */
const struct arch *arch_for_types(const struct elf_file *file);

/* Whether the bytes of `pattern` are there, beginning `back` bytes before the address. */
bool code_around_matches(const struct code_around *code, size_t back, struct span pattern);
