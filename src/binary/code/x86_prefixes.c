/* objdump names every prefix byte that leaves no mark on the mnemonic or the operands. */
#include "binary/code/x86_printer.h"

enum {
	PREFIX_ES = 0x26,
	PREFIX_CS = 0x2e,
	PREFIX_SS = 0x36,
	PREFIX_DS = 0x3e,
	PREFIX_REX = 0x40,
	PREFIX_FS = 0x64,
	PREFIX_GS = 0x65,
	PREFIX_OPERAND_SIZE = 0x66,
	PREFIX_ADDRESS_SIZE = 0x67,
	PREFIX_LOCK = 0xf0,
	PREFIX_REPNZ = 0xf2,
	PREFIX_REPZ = 0xf3,
};

enum {
	REX_B = 1,
	REX_X = 2,
	REX_R = 4,
	REX_W = 8,
	REX_BITS = 15,
};

static const char *const rex_names[] = {
	"rex",	 "rex.B",  "rex.X",  "rex.XB",	"rex.R",  "rex.RB",  "rex.RX",	"rex.RXB",
	"rex.W", "rex.WB", "rex.WX", "rex.WXB", "rex.WR", "rex.WRB", "rex.WRX", "rex.WRXB",
};

static const ZydisRegister segments[UINT8_MAX + 1] = {
	[PREFIX_ES] = ZYDIS_REGISTER_ES, [PREFIX_CS] = ZYDIS_REGISTER_CS,
	[PREFIX_SS] = ZYDIS_REGISTER_SS, [PREFIX_DS] = ZYDIS_REGISTER_DS,
	[PREFIX_FS] = ZYDIS_REGISTER_FS, [PREFIX_GS] = ZYDIS_REGISTER_GS,
};

ZydisRegister x86_segment_override(const ZydisDecodedInstruction *info)
{
	for (int i = info->raw.prefix_count - 1; i >= 0; i--) {
		u8 prefix = info->raw.prefixes[i].value;

		if (prefix == PREFIX_DS && info->attributes & ZYDIS_ATTRIB_HAS_NOTRACK)
			continue;
		/* 64-bit code ignores all but %fs and %gs. */
		if (segments[prefix] && (prefix >= PREFIX_FS || !x86_is_64_bit(info)))
			return segments[prefix];
	}
	return ZYDIS_REGISTER_NONE;
}

static bool uses_rex_w(const ZydisDecodedInstruction *info)
{
	/* Branches and the stack are 64 bits wide without being told. */
	return info->operand_width == 64 && info->meta.category != ZYDIS_CATEGORY_PUSH &&
	       info->meta.category != ZYDIS_CATEGORY_POP &&
	       info->meta.branch_type != ZYDIS_BRANCH_TYPE_SHORT &&
	       info->meta.branch_type != ZYDIS_BRANCH_TYPE_NEAR;
}

/* The bits of a REX prefix that would make a difference to this instruction. */
static u8 rex_bits_used(const struct x86_printer *printer)
{
	u8 used = uses_rex_w(printer->info) ? REX_W : 0;

	if (printer->info->attributes & ZYDIS_ATTRIB_HAS_SIB)
		used |= REX_X;
	for (int i = 0; i < printer->operand_count; i++) {
		const ZydisDecodedOperand *operand = &printer->operands[i];

		if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG)
			used |= REX_R;
		if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM ||
		    operand->encoding == ZYDIS_OPERAND_ENCODING_OPCODE)
			used |= REX_B;
	}
	return used;
}

/* %spl to %dil exist only with a REX prefix, even an empty one. */
static bool needs_empty_rex(const struct x86_printer *printer)
{
	for (int i = 0; i < printer->operand_count; i++) {
		const ZydisDecodedOperand *operand = &printer->operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    operand->reg.value >= ZYDIS_REGISTER_SPL &&
		    operand->reg.value <= ZYDIS_REGISTER_DIL)
			return true;
	}
	return false;
}

static const char *name_rex(const struct x86_printer *printer, u8 bits, bool counts)
{
	bool is_used = bits ? !(bits & ~rex_bits_used(printer)) : needs_empty_rex(printer);

	return counts && is_used ? NULL : rex_names[bits];
}

static const char *name_repeat(const ZydisDecodedInstruction *info, u8 prefix)
{
	if (prefix == PREFIX_REPZ) {
		if (info->attributes & ZYDIS_ATTRIB_HAS_XRELEASE)
			return "xrelease";
		return x86_is_string(info) && info->attributes & ZYDIS_ATTRIB_HAS_REP ? "rep"
										      : "repz";
	}
	if (info->attributes & ZYDIS_ATTRIB_HAS_XACQUIRE)
		return "xacquire";
	return info->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE ? "bnd" : "repnz";
}

static const char *name_segment(const struct x86_printer *printer, u8 prefix, bool counts)
{
	const ZydisDecodedInstruction *info = printer->info;

	if (prefix == PREFIX_DS && info->attributes & ZYDIS_ATTRIB_HAS_NOTRACK)
		return "notrack";
	if (*x86_branch_hint(printer) && (prefix == PREFIX_CS || prefix == PREFIX_DS))
		return NULL;
	if (counts && printer->memory && segments[prefix] == x86_segment_override(info))
		return NULL;
	return ZydisRegisterGetString(segments[prefix]);
}

static bool uses_address_size(const struct x86_printer *printer)
{
	if (printer->memory)
		return printer->info->attributes & ZYDIS_ATTRIB_HAS_MODRM ||
		       x86_is_string(printer->info);
	return printer->info->mnemonic == M(JECXZ) || printer->info->mnemonic == M(JCXZ);
}

/* NULL if it goes without saying. A prefix does not count if a later one overrides it. */
static const char *name_prefix(const struct x86_printer *printer, u8 prefix, bool counts)
{
	const ZydisDecodedInstruction *info = printer->info;

	switch (prefix) {
	case PREFIX_LOCK:
		return "lock";
	case PREFIX_REPZ:
	case PREFIX_REPNZ:
		return name_repeat(info, prefix);
	case PREFIX_OPERAND_SIZE:
		return counts && info->operand_width == 16 ? NULL : "data16";
	case PREFIX_ADDRESS_SIZE:
		if (counts && uses_address_size(printer))
			return NULL;
		return x86_is_64_bit(info) ? "addr32" : "addr16";
	case PREFIX_REX ... PREFIX_REX | REX_BITS:
		return name_rex(printer, prefix & REX_BITS, counts);
	default:
		return name_segment(printer, prefix, counts);
	}
}

void x86_print_prefixes(const struct x86_printer *printer)
{
	const ZydisDecodedInstructionRaw *raw = &printer->info->raw;

	for (int i = 0; i < raw->prefix_count; i++) {
		ZydisPrefixType type = raw->prefixes[i].type;

		if (type == ZYDIS_PREFIX_TYPE_MANDATORY && !x86_is_string(printer->info))
			continue;

		const char *name = name_prefix(printer, raw->prefixes[i].value,
					       type == ZYDIS_PREFIX_TYPE_EFFECTIVE);
		if (name) {
			text_add(printer->text, name);
			text_char(printer->text, ' ');
		}
	}
	/* These came after their AVX-512 twins, which an assembler picks unless it is told. */
	if (printer->info->meta.isa_set == ZYDIS_ISA_SET_AVX_VNNI)
		text_add(printer->text, "{vex} ");
}

const char *x86_branch_hint(const struct x86_printer *printer)
{
	ZydisInstructionAttributes attributes = printer->is_intel ? 0 : printer->info->attributes;

	if (attributes & ZYDIS_ATTRIB_HAS_BRANCH_TAKEN)
		return ",pt";
	return attributes & ZYDIS_ATTRIB_HAS_BRANCH_NOT_TAKEN ? ",pn" : "";
}
