/* One x86 instruction, decoded but not yet text. Any thread may call these functions. */
#pragma once

#include <Zydis/Zydis.h>
#include <elf.h>

#include "binary/code/instruction.h"

struct x86_instruction {
	ZydisDecodedInstruction info;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; /* Intel's order, hidden ones last */
	bool waits; /* an x87 instruction whose length includes an fwait before it */
};

static inline bool machine_is_x86(u16 machine)
{
	return machine == EM_X86_64 || machine == EM_386;
}

/* Decodes the instruction that the bytes start with, if they do. */
bool x86_decode(u16 machine, struct span bytes, struct x86_instruction *x86);

/* All but the text, for an instruction that lies at `address`. */
struct instruction x86_describe(const struct x86_instruction *x86, u64 address);
