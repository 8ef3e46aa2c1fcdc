/* Operands in AT&T's and Intel's syntax, as objdump writes them. */
#include "binary/code/x86_printer.h"

enum {
	SIB_BASE_STACK = 4
};

/* Where Intel syntax names another size than that of the memory that is touched. */
static const char *const nominal_sizes[MNEMONIC_COUNT] = {
	[M(CLDEMOTE)] = "BYTE",
	[M(CLFLUSH)] = "BYTE",
	[M(CLFLUSHOPT)] = "BYTE",
	[M(CLWB)] = "BYTE",
	[M(CMPXCHG16B)] = "OWORD",
	[M(INVEPT)] = "OWORD",
	[M(INVVPID)] = "OWORD",
	[M(ENQCMD)] = "",
	[M(ENQCMDS)] = "",
	[M(LDDQU)] = "",
	[M(LDTILECFG)] = "",
	[M(LEA)] = "",
	[M(LGDT)] = "",
	[M(LIDT)] = "",
	[M(MOVDIR64B)] = "",
	[M(SGDT)] = "",
	[M(SIDT)] = "",
	[M(STTILECFG)] = "",
	[M(VLDDQU)] = "",
	[M(WRSSD)] = "",
	[M(WRSSQ)] = "",
	[M(WRUSSD)] = "",
	[M(WRUSSQ)] = "",
};

static u64 low_bits(u64 value, int bits)
{
	return bits < 64 ? value & (BIT(bits) - 1) : value;
}

static void print_hex(struct text *text, u64 value)
{
	text_add(text, "0x");
	text_hex(text, value, 0);
}

static void print_signed_hex(struct text *text, s64 value, const char *plus)
{
	text_add(text, value < 0 ? "-" : plus);
	print_hex(text, value < 0 ? -(u64)value : (u64)value);
}

static void print_constant(const struct x86_printer *printer, u64 value)
{
	if (!printer->is_intel)
		text_char(printer->text, '$');
	print_hex(printer->text, value);
}

static void print_name(const struct x86_printer *printer, const char *name)
{
	if (!printer->is_intel)
		text_char(printer->text, '%');
	text_add(printer->text, name);
}

static void print_register(const struct x86_printer *printer, ZydisRegister name)
{
	print_name(printer, ZydisRegisterGetString(name));
}

static void print_register_operand(const struct x86_printer *printer,
				   const ZydisDecodedOperand *operand)
{
	ZydisRegister name = operand->reg.value;
	ZydisInstructionCategory category = printer->info->meta.category;
	bool is_port = name == ZYDIS_REGISTER_DX &&
		       (category == ZYDIS_CATEGORY_IO || category == ZYDIS_CATEGORY_IOSTRINGOP);

	if (x86_register_class(operand) == ZYDIS_REGCLASS_X87) {
		print_name(printer, "st");
		if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM) {
			text_char(printer->text, '(');
			text_unsigned(printer->text, name - ZYDIS_REGISTER_ST0, 0);
			text_char(printer->text, ')');
		}
	} else if (x86_register_class(operand) == ZYDIS_REGCLASS_DEBUG && !printer->is_intel) {
		print_name(printer, "db");
		text_unsigned(printer->text, name - ZYDIS_REGISTER_DR0, 0);
	} else if (is_port && !printer->is_intel) {
		text_add(printer->text, "(%dx)");
	} else {
		print_register(printer, name);
	}
}

static void print_immediate(const struct x86_printer *printer, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedInstruction *info = printer->info;

	if (operand->imm.is_relative)
		text_hex(printer->text, printer->target, 0);
	else if (operand->visibility != ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
		text_unsigned(printer->text, operand->imm.value.u, 0);
	else
		print_constant(printer, low_bits(operand->imm.value.u, info->operand_width));
}

/* A memory operand, taken apart. */
struct address {
	const char *base, *index; /* or NULL */
	int scale;		  /* 0 if the encoding has none */
	s64 displacement;
	bool has_displacement;
};

/* objdump shows a SIB byte that the address could have done without as an index of zero. */
static bool has_zero_index(const ZydisDecodedInstruction *info,
			   const ZydisDecodedOperandMem *memory)
{
	if (!(info->attributes & ZYDIS_ATTRIB_HAS_SIB) || memory->index)
		return false;
	if (info->raw.sib.scale)
		return true;
	return memory->base ? info->raw.sib.base != SIB_BASE_STACK : info->address_width == 32;
}

static struct address address_of(const ZydisDecodedInstruction *info,
				 const ZydisDecodedOperandMem *memory)
{
	struct address address = {
		.base = memory->base ? ZydisRegisterGetString(memory->base) : NULL,
		.scale = info->attributes & ZYDIS_ATTRIB_HAS_SIB ? 1 << info->raw.sib.scale : 0,
		.displacement = memory->disp.value,
		.has_displacement = info->raw.disp.size != 0,
	};

	if (has_zero_index(info, memory))
		address.index = info->address_width == 64 ? "riz" : "eiz";
	else if (memory->index && info->mnemonic != M(XLAT))
		address.index = ZydisRegisterGetString(memory->index);
	return address;
}

static void print_att_address(const struct x86_printer *printer, const struct address *address)
{
	struct text *text = printer->text;

	if (address->has_displacement)
		print_signed_hex(text, address->displacement, "");
	text_char(text, '(');
	if (address->base)
		print_name(printer, address->base);
	if (address->index) {
		text_char(text, ',');
		print_name(printer, address->index);
	}
	if (address->index && address->scale) {
		text_char(text, ',');
		text_unsigned(text, address->scale, 0);
	}
	text_char(text, ')');
}

static void print_intel_address(struct text *text, const struct address *address, bool is_relative)
{
	text_char(text, '[');
	if (address->base)
		text_add(text, address->base);
	if (address->base && address->index)
		text_char(text, '+');
	if (address->index)
		text_add(text, address->index);
	if (address->index && address->scale) {
		text_char(text, '*');
		text_unsigned(text, address->scale, 0);
	}
	if (is_relative) {
		text_char(text, '+');
		print_hex(text, address->displacement);
	} else if (address->has_displacement) {
		print_signed_hex(text, address->displacement, "+");
	}
	text_char(text, ']');
}

/* "" if objdump names none. */
static const char *intel_size(const ZydisDecodedInstruction *info,
			      const ZydisDecodedOperand *operand)
{
	static const char *const names[] = {
		[1] = "BYTE",	[2] = "WORD",	  [4] = "DWORD",    [6] = "FWORD",    [8] = "QWORD",
		[10] = "TBYTE", [16] = "XMMWORD", [32] = "YMMWORD", [64] = "ZMMWORD",
	};
	size_t size = info->meta.category == ZYDIS_CATEGORY_PREFETCH ? 1 : operand->size / 8;

	if (nominal_sizes[info->mnemonic])
		return nominal_sizes[info->mnemonic];
	/* The accumulator beside a bare address tells the size. */
	if (info->mnemonic == M(MOV) && !(info->attributes & ZYDIS_ATTRIB_HAS_MODRM))
		return "";
	return size < ARRAY_SIZE(names) && names[size] ? names[size] : "";
}

static void print_memory(const struct x86_printer *printer, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedInstruction *info = printer->info;
	const ZydisDecodedOperandMem *memory = &operand->mem;
	struct address address = address_of(info, memory);
	bool is_absolute = !address.base && !address.index;
	bool is_implied = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
	ZydisRegister segment = x86_segment_override(info);
	const char *size = printer->is_intel ? intel_size(info, operand) : "";

	if (is_implied)
		segment = memory->segment;
	else if (!segment && is_absolute && printer->is_intel)
		segment = ZYDIS_REGISTER_DS;

	if (*size) {
		text_add(printer->text, size);
		text_add(printer->text, x86_broadcasts(info) ? " BCST " : " PTR ");
	}
	if (segment) {
		print_register(printer, segment);
		text_char(printer->text, ':');
	}
	if (is_absolute)
		print_hex(printer->text, low_bits(address.displacement, info->address_width));
	else if (printer->is_intel)
		print_intel_address(printer->text, &address,
				    ZydisRegisterGetClass(memory->base) == ZYDIS_REGCLASS_IP);
	else
		print_att_address(printer, &address);
	if (x86_broadcasts(info) && (!printer->is_intel || x86_size_is_ambiguous(printer))) {
		text_add(printer->text, "{1to");
		text_unsigned(printer->text,
			      2U << (info->avx.broadcast.mode - ZYDIS_BROADCAST_MODE_1_TO_2), 0);
		text_char(printer->text, '}');
	}
}

static void print_far_pointer(const struct x86_printer *printer, const ZydisDecodedOperandPtr *far)
{
	print_constant(printer, far->segment);
	text_char(printer->text, printer->is_intel ? ':' : ',');
	print_constant(printer, far->offset);
}

static void print_mask(const struct x86_printer *printer)
{
	const ZydisDecodedInstruction *info = printer->info;

	if (info->encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX || !info->raw.evex.aaa)
		return;
	text_char(printer->text, '{');
	print_register(printer, info->avx.mask.reg);
	text_add(printer->text, info->raw.evex.z ? "}{z}" : "}");
}

static void print_operand(const struct x86_printer *printer, const ZydisDecodedOperand *operand)
{
	bool is_place = operand->type == ZYDIS_OPERAND_TYPE_REGISTER ||
			operand->type == ZYDIS_OPERAND_TYPE_MEMORY;

	if (is_place && !printer->is_intel && printer->info->meta.branch_type)
		text_char(printer->text, '*');
	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
		print_register_operand(printer, operand);
	else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		print_memory(printer, operand);
	else if (operand->type == ZYDIS_OPERAND_TYPE_POINTER)
		print_far_pointer(printer, &operand->ptr);
	else
		print_immediate(printer, operand);
	if (operand == printer->operands)
		print_mask(printer);
}

/* The operand that a rounding mode stands next to, or -1. */
static int find_rounded(const struct x86_printer *printer)
{
	int last = printer->operand_count - 1;

	if (!printer->info->avx.has_sae && !printer->info->avx.rounding.mode)
		return -1;
	while (last > 0 &&
	       (printer->operands[last].type == ZYDIS_OPERAND_TYPE_IMMEDIATE ||
		(!printer->is_intel && x86_is_general_register(&printer->operands[last]))))
		last--;
	return last;
}

void x86_print_operands(const struct x86_printer *printer)
{
	static const char *const roundings[] = { "{sae}", "{rn-sae}", "{rd-sae}", "{ru-sae}",
						 "{rz-sae}" };
	const char *rounding = roundings[printer->info->avx.rounding.mode];
	ZydisMnemonic mnemonic = printer->info->mnemonic;
	bool is_reversed = !printer->is_intel && mnemonic != M(ENTER) && mnemonic != M(BOUND);
	int rounded = find_rounded(printer);

	for (int i = 0; i < printer->operand_count; i++) {
		int at = is_reversed ? printer->operand_count - 1 - i : i;

		if (i)
			text_char(printer->text, ',');
		if (at == rounded && !printer->is_intel) {
			text_add(printer->text, rounding);
			text_char(printer->text, ',');
		}
		print_operand(printer, &printer->operands[at]);
		if (at == rounded && printer->is_intel)
			text_add(printer->text, rounding);
	}
}
