/* Chooses the operands that objdump shows, and puts the parts of an instruction together. */
#include "binary/code/x86_printer.h"

static void show(struct x86_printer *printer, const ZydisDecodedOperand *operand)
{
	ZydisDecodedOperand *copy = &printer->operands[printer->operand_count++];

	*copy = *operand;
	if (copy->type == ZYDIS_OPERAND_TYPE_MEMORY)
		printer->memory = copy;
}

static void show_register(struct x86_printer *printer, ZydisRegister name)
{
	show(printer,
	     &(ZydisDecodedOperand){ .type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = name });
}

/* Whether the top of the x87 stack is named beside the other operand. */
static bool names_stack_top(const ZydisDecodedInstruction *info)
{
	switch (info->mnemonic) {
	case M(FCOM):
	case M(FCOMP):
	case M(FUCOM):
	case M(FUCOMP):
		return false;
	default:
		return info->raw.modrm.mod == 3;
	}
}

static bool is_shown(const struct x86_printer *printer, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedInstruction *info = printer->info;
	bool is_implied = operand->visibility != ZYDIS_OPERAND_VISIBILITY_EXPLICIT;

	if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK)
		return false;
	if (info->mnemonic == M(NOP))
		return operand->id == 0;
	if (is_implied && operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return printer->is_intel; /* the 1 of a shift */
	if (is_implied && x86_register_class(operand) == ZYDIS_REGCLASS_X87)
		return names_stack_top(info);
	return true;
}

/* How many operands to consider: objdump shows some that Zydis calls hidden. */
static int count_candidates(const ZydisDecodedInstruction *info)
{
	switch (info->mnemonic) {
	case M(XLAT):
		return 1;
	case M(BLENDVPD):
	case M(BLENDVPS):
	case M(PBLENDVB):
	case M(SHA256RNDS2):
		return 3;
	default:
		return x86_is_string(info) ? 2 : info->operand_count_visible;
	}
}

/* Zydis names the part of a register that is read, and objdump the one that is encoded. */
static void widen(ZydisDecodedOperand *operand, int bits)
{
	ZydisRegisterClass class = bits == 64 ? ZYDIS_REGCLASS_GPR64 : bits == 32 ? ZYDIS_REGCLASS_GPR32 : ZYDIS_REGCLASS_GPR16;

	operand->reg.value = ZydisRegisterEncode(class, ZydisRegisterGetId(operand->reg.value));
}

static void choose_operands(struct x86_printer *printer)
{
	const ZydisDecodedInstruction *info = printer->info;
	int count = count_candidates(info);

	for (int i = 0; i < count; i++) {
		if (is_shown(printer, &printer->x86->operands[i]))
			show(printer, &printer->x86->operands[i]);
	}
	if (info->mnemonic == M(MOV) && !printer->memory && x86_register_class(printer->operands) == ZYDIS_REGCLASS_SEGMENT)
		widen(&printer->operands[1], info->operand_width);
	if (x86_is_wide_nop(info)) {
		show_register(printer, ZYDIS_REGISTER_AX);
		show_register(printer, ZYDIS_REGISTER_AX);
	}
}

void x86_print(struct text *text, const struct x86_instruction *x86, enum x86_syntax syntax,
	       u64 target)
{
	struct x86_printer printer = { .text = text,
				       .x86 = x86,
				       .info = &x86->info,
				       .is_intel = syntax == SYNTAX_INTEL,
				       .target = target };
	size_t start = text->count;

	choose_operands(&printer);
	x86_print_prefixes(&printer);
	x86_print_mnemonic(&printer);
	if (!printer.operand_count)
		return;
	text_pad(text, start, MNEMONIC_WIDTH);
	text_char(text, ' ');
	x86_print_operands(&printer);
}
