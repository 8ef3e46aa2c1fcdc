/* Chooses the operands that objdump shows, and puts the parts of an instruction together. */
#include "binary/code/x86_printer.h"

/* Where the operands that objdump shows are not those that Zydis calls visible. */
enum quirk {
	NO_QUIRK,
	SHOWS_NONE,
	SHOWS_ONE_HIDDEN,
	OMITS_STACK_TOP,
	NAMES_FULL_REGISTER, /* as wide as it is encoded, though only a part of it counts */
};

static const u8 quirks[MNEMONIC_COUNT] = {
	[M(CLZERO)] = SHOWS_NONE,
	[M(INVLPGA)] = SHOWS_NONE,
	[M(INVLPGB)] = SHOWS_NONE,
	[M(PVALIDATE)] = SHOWS_NONE,
	[M(RMPADJUST)] = SHOWS_NONE,
	[M(RMPUPDATE)] = SHOWS_NONE,
	[M(SKINIT)] = SHOWS_NONE,
	[M(VMLOAD)] = SHOWS_NONE,
	[M(VMRUN)] = SHOWS_NONE,
	[M(VMSAVE)] = SHOWS_NONE,
	[M(BLENDVPD)] = SHOWS_ONE_HIDDEN,
	[M(BLENDVPS)] = SHOWS_ONE_HIDDEN,
	[M(PBLENDVB)] = SHOWS_ONE_HIDDEN,
	[M(SHA256RNDS2)] = SHOWS_ONE_HIDDEN,
	[M(XLAT)] = SHOWS_ONE_HIDDEN,
	[M(FCOM)] = OMITS_STACK_TOP,
	[M(FCOMP)] = OMITS_STACK_TOP,
	[M(FUCOM)] = OMITS_STACK_TOP,
	[M(FUCOMP)] = OMITS_STACK_TOP,
	[M(LSL)] = NAMES_FULL_REGISTER,
	[M(MOVMSKPD)] = NAMES_FULL_REGISTER,
	[M(MOVMSKPS)] = NAMES_FULL_REGISTER,
	[M(PMOVMSKB)] = NAMES_FULL_REGISTER,
	[M(UD0)] = NAMES_FULL_REGISTER,
	[M(UD1)] = NAMES_FULL_REGISTER,
	[M(VMOVMSKPD)] = NAMES_FULL_REGISTER,
	[M(VMOVMSKPS)] = NAMES_FULL_REGISTER,
	[M(VPMOVMSKB)] = NAMES_FULL_REGISTER,
};

/* AT&T syntax spells out the fixed registers of these, which idle loops are made of. */
static const struct {
	ZydisMnemonic mnemonic;
	ZydisRegister registers[3]; /* in Intel's order; %rax stands for an address */
} fixed_operands[] = {
	{ M(MONITOR), { ZYDIS_REGISTER_EDX, ZYDIS_REGISTER_ECX, ZYDIS_REGISTER_RAX } },
	{ M(MONITORX), { ZYDIS_REGISTER_EDX, ZYDIS_REGISTER_ECX, ZYDIS_REGISTER_RAX } },
	{ M(MWAIT), { ZYDIS_REGISTER_ECX, ZYDIS_REGISTER_EAX } },
	{ M(MWAITX), { ZYDIS_REGISTER_EBX, ZYDIS_REGISTER_ECX, ZYDIS_REGISTER_EAX } },
};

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
		return info->raw.modrm.mod == 3 && quirks[info->mnemonic] != OMITS_STACK_TOP;
	return true;
}

static int count_candidates(const ZydisDecodedInstruction *info)
{
	if (x86_is_string(info))
		return 2;
	if (quirks[info->mnemonic] == SHOWS_NONE)
		return 0;
	return info->operand_count_visible + (quirks[info->mnemonic] == SHOWS_ONE_HIDDEN);
}

static void resize_register(ZydisDecodedOperand *operand, int bits)
{
	ZydisRegisterClass class = bits == 64	? ZYDIS_REGCLASS_GPR64
				   : bits == 32 ? ZYDIS_REGCLASS_GPR32
						: ZYDIS_REGCLASS_GPR16;

	if (x86_is_general_register(operand))
		operand->reg.value =
			ZydisRegisterEncode(class, ZydisRegisterGetId(operand->reg.value));
}

static void show_fixed_operands(struct x86_printer *printer)
{
	array_each (fixed, fixed_operands) {
		if (fixed->mnemonic != printer->info->mnemonic)
			continue;
		array_each (name, fixed->registers) {
			if (*name == ZYDIS_REGISTER_RAX && printer->info->address_width != 64)
				show_register(printer, ZYDIS_REGISTER_EAX);
			else if (*name)
				show_register(printer, *name);
		}
	}
}

static void choose_operands(struct x86_printer *printer)
{
	const ZydisDecodedInstruction *info = printer->info;
	int count = count_candidates(info);

	for (int i = 0; i < count; i++) {
		if (is_shown(printer, &printer->x86->operands[i]))
			show(printer, &printer->x86->operands[i]);
	}
	if (quirks[info->mnemonic] == NAMES_FULL_REGISTER ||
	    x86_register_class(printer->operands) == ZYDIS_REGCLASS_SEGMENT) {
		for (int i = 0; i < printer->operand_count; i++)
			resize_register(&printer->operands[i], info->operand_width);
	}
	if (x86_is_wide_nop(info)) {
		show_register(printer, ZYDIS_REGISTER_AX);
		show_register(printer, ZYDIS_REGISTER_AX);
	}
	if (!count && !printer->is_intel)
		show_fixed_operands(printer);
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
