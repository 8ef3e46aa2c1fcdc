#include "binary/code/x86.h"

enum {
	FWAIT = 0x9b,
	FIRST_X87_OPCODE = 0xd8,
	LAST_X87_OPCODE = 0xdf,
};

/* Assemblers and objdump count the pair as one instruction: fstsw is fwait and fnstsw. */
static bool starts_with_waiting_x87(struct span bytes)
{
	return bytes.size > 2 && bytes.bytes[0] == FWAIT && bytes.bytes[1] >= FIRST_X87_OPCODE &&
	       bytes.bytes[1] <= LAST_X87_OPCODE;
}

bool x86_decode(u16 machine, struct span bytes, struct x86_instruction *x86)
{
	ZydisDecoder decoder;

	if (machine == EM_386)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	x86->waits = starts_with_waiting_x87(bytes);
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes.bytes + x86->waits,
					       bytes.size - x86->waits, &x86->info, x86->operands)))
		return false;
	x86->info.length += x86->waits;
	/* Only the first Xeon Phi had this encoding, so it is data that happens to decode. */
	return x86->info.encoding != ZYDIS_INSTRUCTION_ENCODING_MVEX;
}

static enum flow flow_of(const struct x86_instruction *x86)
{
	/* Zydis files these under branches, but they name no place to go to. */
	if (x86->info.mnemonic == ZYDIS_MNEMONIC_XEND ||
	    x86->info.mnemonic == ZYDIS_MNEMONIC_XABORT)
		return FLOW_ON;

	switch (x86->info.meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_CONDITIONAL;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return FLOW_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_RET:
	case ZYDIS_CATEGORY_SYSRET:
		return FLOW_RETURN;
	default:
		return FLOW_ON;
	}
}

struct instruction x86_describe(const struct x86_instruction *x86, u64 address)
{
	struct instruction instruction = { .address = address,
					   .size = x86->info.length,
					   .flow = flow_of(x86) };
	u64 next = address + x86->info.length;

	for (int i = 0; i < x86->info.operand_count_visible; i++) {
		const ZydisDecodedOperand *operand = &x86->operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
			instruction.is_direct = true;
			instruction.target = next + operand->imm.value.u;
		} else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
			   ZydisRegisterGetClass(operand->mem.base) == ZYDIS_REGCLASS_IP) {
			instruction.refers_to_data = true;
			instruction.target = next + (u64)operand->mem.disp.value;
		}
	}
	if (x86->info.machine_mode != ZYDIS_MACHINE_MODE_LONG_64)
		instruction.target = (u32)instruction.target;
	return instruction;
}
