/*
 * Machine code as text, the same for every architecture. x86 and arm64 are decoded in process, and
 * anything else by objdump. Any thread may call these functions.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum {
	LONGEST_INSTRUCTION = 15
};

/* Where execution goes after an instruction. */
enum flow {
	FLOW_ON,
	FLOW_CONDITIONAL,
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_RETURN
};

struct instruction {
	u64 address;
	u64 target; /* of a direct branch, or the address of data that is relative to the code */
	/*
	 * As objdump prints it, but with neither "<symbol>" nor a comment: "jne    1300". A direct
	 * branch ends with its target, in hexadecimal without "0x". Printable; "(bad)" for a run of
	 * bytes that cannot be decoded.
	 */
	const char *text;
	u32 size;
	enum flow flow;
	bool is_direct;	     /* a branch to `target` */
	bool refers_to_data; /* at `target`; an indirect branch may, too */
};

typedef VECTOR(struct instruction) instruction_vector;

bool instruction_is_padding(const struct instruction *instruction);

/* With its prefixes; but all padding counts as a plain "nop". */
size_t instruction_mnemonic_length(const struct instruction *instruction);

/* A stretch of one binary. */
struct code {
	struct span bytes;
	u64 address;	  /* of the first byte, as it was linked */
	u16 machine;	  /* EM_X86_64 and so on */
	const char *path; /* of the ELF file, or NULL */
	struct span file; /* its contents, if no other program can open that path */
};

/* All zeroes is AT&T syntax, and the objdump that suits the architecture. */
struct disassembler {
	const char *style;   /* -M, such as "intel" */
	const char *objdump; /* a program to use, even for x86 and arm64 */
};

/* Adds instructions that cover all the bytes, in order. Their texts go into the arena. */
struct error *disassemble(const struct disassembler *disassembler, const struct code *code,
			  instruction_vector *instructions, struct arena *arena);
