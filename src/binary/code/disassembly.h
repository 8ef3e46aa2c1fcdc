/* The instructions of one stretch of code, as a disassembler finds them. */
#pragma once

#include "binary/code/instruction.h"

enum {
	MNEMONIC_WIDTH = 6 /* with its prefixes; a space follows */
};

#define BAD_INSTRUCTION "(bad)"

struct disassembly {
	const struct code *code;
	instruction_vector *instructions;
	struct arena *arena;
	size_t covered; /* how many bytes have their instruction */
};

/* Adds the instruction at `offset`. Any bytes that were skipped become one bad instruction. */
void disassembly_add(struct disassembly *disassembly, size_t offset,
		     struct instruction instruction);

/* Covers the bytes that are left. */
void disassembly_finish(struct disassembly *disassembly);
