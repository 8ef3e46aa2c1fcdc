/* Zydis's mnemonics respelled as objdump's, with AT&T's size suffixes. */
#include "binary/code/x86_printer.h"

/* clang-format off */
static const char *const renamed[MNEMONIC_COUNT] = {
	[M(JZ)] = "je",         [M(JNZ)] = "jne",       [M(JNB)] = "jae",
	[M(JNBE)] = "ja",       [M(JNL)] = "jge",       [M(JNLE)] = "jg",
	[M(SETZ)] = "sete",     [M(SETNZ)] = "setne",   [M(SETNB)] = "setae",
	[M(SETNBE)] = "seta",   [M(SETNL)] = "setge",   [M(SETNLE)] = "setg",
	[M(CMOVZ)] = "cmove",   [M(CMOVNZ)] = "cmovne", [M(CMOVNB)] = "cmovae",
	[M(CMOVNBE)] = "cmova", [M(CMOVNL)] = "cmovge", [M(CMOVNLE)] = "cmovg",
	[M(PUSHFQ)] = "pushf",  [M(PUSHFD)] = "pushf",  [M(POPFQ)] = "popf",
	[M(POPFD)] = "popf",    [M(PUSHAD)] = "pusha",  [M(POPAD)] = "popa",
	[M(IRETD)] = "iret",
};

static const char *const renamed_in_att[MNEMONIC_COUNT] = {
	[M(CBW)] = "cbtw",  [M(CWDE)] = "cwtl", [M(CDQE)] = "cltq",
	[M(CWD)] = "cwtd",  [M(CDQ)] = "cltd",  [M(CQO)] = "cqto",
};

/* AT&T's assembler had these the wrong way round when the result is not %st, and it stuck. */
static const char *const reversed_in_att[MNEMONIC_COUNT] = {
	[M(FSUB)] = "fsubr",   [M(FSUBR)] = "fsub",   [M(FSUBP)] = "fsubrp",
	[M(FSUBRP)] = "fsubp", [M(FDIV)] = "fdivr",   [M(FDIVR)] = "fdiv",
	[M(FDIVP)] = "fdivrp", [M(FDIVRP)] = "fdivp",
};

/* How a mnemonic tells a size: mostly in AT&T syntax, for an operand in memory. */
enum suffix {
	NO_SUFFIX,
	UNLESS_REGISTER, /* b, w, l or q, unless a register operand tells it */
	INTEGER,         /* the same, whatever the other operands are */
	CONVERTED,       /* l or q, in 64-bit code, which has the choice */
	X87_REAL,        /* s, l or t */
	X87_INTEGER,     /* s, l or ll */
	NARROWED,        /* x, y or z, if the result is an %xmm register whatever the source is */
	CLASSIFIED,      /* x, y or z */

	/* These show in Intel syntax too, and with or without memory. */
	IF_16_BIT,       /* w, unless an operand tells it */
	IF_64_BIT,       /* q */
};

static const u8 suffixes[MNEMONIC_COUNT] = {
	[M(ADC)] = UNLESS_REGISTER,  [M(ADD)] = UNLESS_REGISTER,  [M(AND)] = UNLESS_REGISTER,
	[M(BT)] = UNLESS_REGISTER,   [M(BTC)] = UNLESS_REGISTER,  [M(BTR)] = UNLESS_REGISTER,
	[M(BTS)] = UNLESS_REGISTER,  [M(CMP)] = UNLESS_REGISTER,  [M(DEC)] = UNLESS_REGISTER,
	[M(DIV)] = UNLESS_REGISTER,  [M(IDIV)] = UNLESS_REGISTER, [M(IMUL)] = UNLESS_REGISTER,
	[M(INC)] = UNLESS_REGISTER,  [M(MOV)] = UNLESS_REGISTER,  [M(MUL)] = UNLESS_REGISTER,
	[M(NEG)] = UNLESS_REGISTER,  [M(NOP)] = UNLESS_REGISTER,  [M(NOT)] = UNLESS_REGISTER,
	[M(OR)] = UNLESS_REGISTER,   [M(SBB)] = UNLESS_REGISTER,  [M(SUB)] = UNLESS_REGISTER,
	[M(TEST)] = UNLESS_REGISTER, [M(XOR)] = UNLESS_REGISTER,

	[M(CRC32)] = INTEGER,   [M(PTWRITE)] = INTEGER, [M(RCL)] = INTEGER,
	[M(RCR)] = INTEGER,     [M(ROL)] = INTEGER,     [M(ROR)] = INTEGER,
	[M(SAR)] = INTEGER,     [M(SHL)] = INTEGER,     [M(SHR)] = INTEGER,

	[M(CVTSI2SD)] = CONVERTED,   [M(CVTSI2SS)] = CONVERTED,   [M(VCVTSI2SD)] = CONVERTED,
	[M(VCVTSI2SH)] = CONVERTED,  [M(VCVTSI2SS)] = CONVERTED,  [M(VCVTUSI2SD)] = CONVERTED,
	[M(VCVTUSI2SH)] = CONVERTED, [M(VCVTUSI2SS)] = CONVERTED,

	[M(FADD)] = X87_REAL,  [M(FCOM)] = X87_REAL,  [M(FCOMP)] = X87_REAL,
	[M(FDIV)] = X87_REAL,  [M(FDIVR)] = X87_REAL, [M(FLD)] = X87_REAL,
	[M(FMUL)] = X87_REAL,  [M(FST)] = X87_REAL,   [M(FSTP)] = X87_REAL,
	[M(FSUB)] = X87_REAL,  [M(FSUBR)] = X87_REAL,

	[M(FIADD)] = X87_INTEGER,  [M(FICOM)] = X87_INTEGER,  [M(FICOMP)] = X87_INTEGER,
	[M(FIDIV)] = X87_INTEGER,  [M(FIDIVR)] = X87_INTEGER, [M(FILD)] = X87_INTEGER,
	[M(FIMUL)] = X87_INTEGER,  [M(FIST)] = X87_INTEGER,   [M(FISTP)] = X87_INTEGER,
	[M(FISTTP)] = X87_INTEGER, [M(FISUB)] = X87_INTEGER,  [M(FISUBR)] = X87_INTEGER,

	[M(VCVTDQ2PH)] = NARROWED,     [M(VCVTNEPS2BF16)] = NARROWED, [M(VCVTPD2DQ)] = NARROWED,
	[M(VCVTPD2PH)] = NARROWED,     [M(VCVTPD2PS)] = NARROWED,     [M(VCVTPD2UDQ)] = NARROWED,
	[M(VCVTPS2PHX)] = NARROWED,    [M(VCVTQQ2PH)] = NARROWED,     [M(VCVTQQ2PS)] = NARROWED,
	[M(VCVTTPD2DQ)] = NARROWED,    [M(VCVTTPD2UDQ)] = NARROWED,   [M(VCVTUDQ2PH)] = NARROWED,
	[M(VCVTUQQ2PH)] = NARROWED,    [M(VCVTUQQ2PS)] = NARROWED,

	[M(VFPCLASSPD)] = CLASSIFIED, [M(VFPCLASSPH)] = CLASSIFIED, [M(VFPCLASSPS)] = CLASSIFIED,

	[M(ENTER)] = IF_16_BIT, [M(IRET)] = IF_16_BIT,  [M(LEAVE)] = IF_16_BIT,
	[M(POP)] = IF_16_BIT,   [M(POPF)] = IF_16_BIT,  [M(PUSH)] = IF_16_BIT,
	[M(PUSHF)] = IF_16_BIT,

	[M(PCMPESTRI)] = IF_64_BIT,  [M(PCMPESTRM)] = IF_64_BIT,  [M(SYSEXIT)] = IF_64_BIT,
	[M(SYSRET)] = IF_64_BIT,     [M(VPCMPESTRI)] = IF_64_BIT, [M(VPCMPESTRM)] = IF_64_BIT,
};

/* Instructions whose immediate operand has a name, which goes into the mnemonic after a stem. */
struct family {
	const char *stem;
	const char *names[32];
};

static const struct family sse_compare = {
	"cmp", { "eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord" }
};

static const struct family avx_compare = {
	"vcmp", {
		"eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord",
		"eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt", "true",
		"eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s",
		"eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
	}
};

static const struct family integer_compare = {
	"vpcmp", { "eq", "lt", "le", NULL, "neq", "nlt", "nle" }
};

static const struct family xop_compare = {
	"vpcom", { "lt", "le", "gt", "ge", "eq", "neq", "false", "true" }
};

/* The last "q" of each name is the one that "qdq" already has. */
static const struct family sse_multiply = { "pclmul", { "lql", "hql", [16] = "lqh", "hqh" } };
static const struct family avx_multiply = { "vpclmul", { "lql", "hql", [16] = "lqh", "hqh" } };

static const struct family *const families[MNEMONIC_COUNT] = {
	[M(CMPPD)] = &sse_compare, [M(CMPPS)] = &sse_compare, [M(CMPSD)] = &sse_compare,
	[M(CMPSS)] = &sse_compare,

	[M(VCMPPD)] = &avx_compare, [M(VCMPPH)] = &avx_compare, [M(VCMPPS)] = &avx_compare,
	[M(VCMPSD)] = &avx_compare, [M(VCMPSH)] = &avx_compare, [M(VCMPSS)] = &avx_compare,

	[M(VPCMPB)] = &integer_compare,  [M(VPCMPW)] = &integer_compare,
	[M(VPCMPD)] = &integer_compare,  [M(VPCMPQ)] = &integer_compare,
	[M(VPCMPUB)] = &integer_compare, [M(VPCMPUW)] = &integer_compare,
	[M(VPCMPUD)] = &integer_compare, [M(VPCMPUQ)] = &integer_compare,

	[M(VPCOMB)] = &xop_compare,  [M(VPCOMW)] = &xop_compare,  [M(VPCOMD)] = &xop_compare,
	[M(VPCOMQ)] = &xop_compare,  [M(VPCOMUB)] = &xop_compare, [M(VPCOMUW)] = &xop_compare,
	[M(VPCOMUD)] = &xop_compare, [M(VPCOMUQ)] = &xop_compare,

	[M(PCLMULQDQ)] = &sse_multiply,  [M(VPCLMULQDQ)] = &avx_multiply,
};
/* clang-format on */

static const char *integer_suffix(int bits)
{
	return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : "q";
}

static const char *vector_suffix(int bits)
{
	return bits == 128 ? "x" : bits == 256 ? "y" : "z";
}

static bool has_register_operand(const struct x86_printer *printer)
{
	for (int i = 0; i < printer->operand_count; i++) {
		if (printer->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
			return true;
	}
	return false;
}

static const char *memory_suffix(const struct x86_printer *printer)
{
	const ZydisDecodedInstruction *info = printer->info;
	int bits = printer->memory->size;

	switch (suffixes[info->mnemonic]) {
	case UNLESS_REGISTER:
		return has_register_operand(printer) ? "" : integer_suffix(bits);
	case INTEGER:
		return integer_suffix(bits);
	case CONVERTED:
		return x86_is_64_bit(info) ? integer_suffix(bits) : "";
	case X87_REAL:
		return bits == 32 ? "s" : bits == 64 ? "l" : "t";
	case X87_INTEGER:
		return bits == 16 ? "s" : bits == 32 ? "l" : "ll";
	case NARROWED:
	case CLASSIFIED:
		return x86_size_is_ambiguous(printer) && !x86_broadcasts(info) ? vector_suffix(bits)
									       : "";
	default:
		return "";
	}
}

static const char *suffix_of(const struct x86_printer *printer)
{
	const ZydisDecodedInstruction *info = printer->info;
	bool is_told = x86_is_general_register(printer->operands) ||
		       (printer->memory && printer->is_intel);

	if (suffixes[info->mnemonic] == IF_16_BIT)
		return info->operand_width == 16 && !is_told ? "w" : "";
	if (suffixes[info->mnemonic] == IF_64_BIT)
		return info->operand_width == 64 ? "q" : "";
	return printer->memory && !printer->is_intel ? memory_suffix(printer) : "";
}

bool x86_size_is_ambiguous(const struct x86_printer *printer)
{
	enum suffix suffix = suffixes[printer->info->mnemonic];

	return suffix == CLASSIFIED ||
	       (suffix == NARROWED && x86_register_class(printer->operands) == ZYDIS_REGCLASS_XMM);
}

/* Zydis's name ends in Intel's letter for the size, where objdump has AT&T's or none. */
static void print_string_name(const struct x86_printer *printer, const char *name)
{
	bool has_accumulator = printer->info->meta.category == ZYDIS_CATEGORY_STRINGOP &&
			       has_register_operand(printer);

	text_bytes(printer->text, name, strlen(name) - 1);
	if (!printer->is_intel && !has_accumulator)
		text_add(printer->text, integer_suffix(printer->memory->size));
}

static void print_extension_name(const struct x86_printer *printer)
{
	text_add(printer->text, printer->info->mnemonic == M(MOVZX) ? "movz" : "movs");
	text_add(printer->text, integer_suffix(printer->operands[1].size));
	text_add(printer->text, integer_suffix(printer->operands[0].size));
}

static bool print_family_name(struct x86_printer *printer, const char *name)
{
	const struct family *family = families[printer->info->mnemonic];
	u64 immediate = printer->info->raw.imm[0].value.u;

	if (!family || immediate >= ARRAY_SIZE(family->names) || !family->names[immediate])
		return false;
	text_add(printer->text, family->stem);
	text_add(printer->text, family->names[immediate]);
	text_add(printer->text, name + strlen(family->stem));
	printer->operand_count--;
	return true;
}

static const char *far_branch_name(const struct x86_printer *printer)
{
	switch (printer->info->mnemonic) {
	case M(CALL):
		return printer->is_intel ? "call" : "lcall";
	case M(JMP):
		return printer->is_intel ? "jmp" : "ljmp";
	default:
		if (printer->info->operand_width == 64)
			return printer->is_intel ? "retfq" : "lretq";
		return printer->is_intel ? "retf" : "lret";
	}
}

/* The name if it is not Zydis's, or else NULL. */
static const char *other_name(const struct x86_printer *printer)
{
	const ZydisDecodedInstruction *info = printer->info;
	ZydisMnemonic mnemonic = info->mnemonic;

	if (mnemonic == M(MOV) && (info->raw.imm[0].size == 64 || info->raw.disp.size == 64))
		return "movabs";
	if (x86_is_wide_nop(info))
		return "xchg";
	if (info->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
		return far_branch_name(printer);
	if (printer->is_intel || renamed[mnemonic])
		return renamed[mnemonic];
	if (x86_is_x87(info) && !printer->memory && info->opcode != 0xd8)
		return reversed_in_att[mnemonic];
	return renamed_in_att[mnemonic];
}

static bool is_extension(const ZydisDecodedInstruction *info)
{
	return info->mnemonic == M(MOVZX) || info->mnemonic == M(MOVSX) ||
	       (info->mnemonic == M(MOVSXD) && info->operand_width == 64);
}

void x86_print_mnemonic(struct x86_printer *printer)
{
	const ZydisDecodedInstruction *info = printer->info;
	const char *name = other_name(printer) ?: ZydisMnemonicGetString(info->mnemonic);

	if (x86_is_string(info)) {
		print_string_name(printer, name);
	} else if (is_extension(info) && !printer->is_intel) {
		print_extension_name(printer);
	} else if (printer->x86->waits && string_starts(name, "fn") && info->mnemonic != M(FNOP)) {
		text_char(printer->text, 'f');
		text_add(printer->text, name + strlen("fn"));
	} else if (!print_family_name(printer, name)) {
		text_add(printer->text, name);
		text_add(printer->text, x86_branch_hint(printer));
		text_add(printer->text, suffix_of(printer));
	}
}
