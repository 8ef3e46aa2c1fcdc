/* What the parts of x86_print() share. */
#pragma once

#include "binary/code/disassembly.h"
#include "binary/code/x86_text.h"

#define M(name) ZYDIS_MNEMONIC_##name

enum {
	MNEMONIC_COUNT = M(MAX_VALUE) + 1
};

struct x86_printer {
	struct text *text;
	const struct x86_instruction *x86;
	const ZydisDecodedInstruction *info;
	bool is_intel;
	u64 target;

	/* The operands that objdump shows, in Intel's order. */
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	int operand_count;
	const ZydisDecodedOperand *memory; /* one of those, or NULL */
};

/* Adds the names of the prefixes that show in no other way, each with a space after it. */
void x86_print_prefixes(const struct x86_printer *printer);

/* The segment that a prefix chooses, or none. */
ZydisRegister x86_segment_override(const ZydisDecodedInstruction *info);

/* ",pt", ",pn" or "". Intel syntax names the prefix instead. */
const char *x86_branch_hint(const struct x86_printer *printer);

/* Drops the last operand if it becomes part of the name, as the 1 of cmpltsd does. */
void x86_print_mnemonic(struct x86_printer *printer);

/* Whether the registers leave open how long the vector in memory is. */
bool x86_size_is_ambiguous(const struct x86_printer *printer);

void x86_print_operands(const struct x86_printer *printer);

static inline bool x86_is_64_bit(const ZydisDecodedInstruction *info)
{
	return info->machine_mode == ZYDIS_MACHINE_MODE_LONG_64;
}

static inline bool x86_is_string(const ZydisDecodedInstruction *info)
{
	return info->meta.category == ZYDIS_CATEGORY_STRINGOP ||
	       info->meta.category == ZYDIS_CATEGORY_IOSTRINGOP;
}

static inline bool x86_is_x87(const ZydisDecodedInstruction *info)
{
	return info->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && (info->opcode & 0xf8) == 0xd8;
}

/* The two-byte nop, which objdump takes literally: xchg %ax,%ax. */
static inline bool x86_is_wide_nop(const ZydisDecodedInstruction *info)
{
	return info->mnemonic == M(NOP) && info->opcode == 0x90 && info->operand_width == 16;
}

/* Whether one element in memory fills a vector because the instruction's broadcast bit is set. */
static inline bool x86_broadcasts(const ZydisDecodedInstruction *info)
{
	return info->avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID &&
	       !info->avx.broadcast.is_static;
}

static inline ZydisRegisterClass x86_register_class(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER
		       ? ZydisRegisterGetClass(operand->reg.value)
		       : ZYDIS_REGCLASS_INVALID;
}

static inline bool x86_is_general_register(const ZydisDecodedOperand *operand)
{
	ZydisRegisterClass class = x86_register_class(operand);

	return class >= ZYDIS_REGCLASS_GPR8 && class <= ZYDIS_REGCLASS_GPR64;
}
