/* The exact effects of x86-64 instructions. */
#include "base/text.h"
#include "binary/arch/x86_steps.h"

enum {
	CARRY_FLAG = 1 << 0,
	PARITY_FLAG = 1 << 2,
	ZERO_FLAG = 1 << 6,
	SIGN_FLAG = 1 << 7,
	DIRECTION_FLAG = 1 << 10,
	OVERFLOW_FLAG = 1 << 11
};

/* A jump's condition is the last four bits of its opcode, of which the lowest negates it. */
enum {
	OF_JUMP = 16,
	STRINGS_ASCEND = 32
};

bool x86_flags_satisfy(u64 flags, u8 condition)
{
	bool is_less = !(flags & SIGN_FLAG) != !(flags & OVERFLOW_FLAG);
	const bool tests[] = {
		flags & OVERFLOW_FLAG,
		flags & CARRY_FLAG,
		flags & ZERO_FLAG,
		flags & (CARRY_FLAG | ZERO_FLAG),
		flags & SIGN_FLAG,
		flags & PARITY_FLAG,
		is_less,
		is_less || flags & ZERO_FLAG,
	};

	if (condition == STRINGS_ASCEND)
		return !(flags & DIRECTION_FLAG);
	return tests[(condition - OF_JUMP) / 2] != (condition & 1);
}

static void describe_branch(const ZydisDecodedInstruction *info, struct effect *effect)
{
	u8 first = info->opcode_map == ZYDIS_OPCODE_MAP_0F ? 0x80 : 0x70;

	if (info->meta.category == ZYDIS_CATEGORY_COND_BR && (info->opcode & 0xf0) == first) {
		effect->taken_if = OF_JUMP + (info->opcode & 0xf);
		effect->untaken_if = effect->taken_if ^ 1;
	}
}

/* Returns false if the registers do not give the operand's address. */
static bool sum_of_operand(const struct x86_instruction *x86, const ZydisDecodedOperandMem *memory,
			   u64 address, struct register_sum *sum)
{
	*sum = (struct register_sum){ memory->disp.value };
	if (memory->base == ZYDIS_REGISTER_RIP)
		*sum = register_plus(LOAD_BIAS, address + x86->info.length + sum->constant);
	register_sum_add(sum, (struct term){ 1, x86_register_number(memory->base) });
	register_sum_add(sum, (struct term){ memory->scale, x86_register_number(memory->index) });
	return x86->info.address_width == 64 && memory->segment != ZYDIS_REGISTER_FS &&
	       memory->segment != ZYDIS_REGISTER_GS &&
	       (memory->type == ZYDIS_MEMOP_TYPE_MEM || memory->type == ZYDIS_MEMOP_TYPE_AGEN);
}

/* Hints touch nothing, masks may spare any byte, and some instructions reach past their operand. */
static bool touches_just_its_operand(const struct x86_instruction *x86)
{
	static const char *const parts[] = { "prefetch", "clflush", "clwb",   "cldemote", "clzero",
					     "monitor",	 "maskmov", "xlat",   "enter",	  "tile",
					     "xsave",	 "xrstor",  "movdir", "enqcmd" };
	const ZydisDecodedInstruction *info = &x86->info;

	array_each (part, parts) {
		if (strstr(ZydisMnemonicGetString(info->mnemonic), *part))
			return false;
	}
	if (info->meta.category == ZYDIS_CATEGORY_BITBYTE && info->operand_count_visible == 2)
		return x86->operands[1].type != ZYDIS_OPERAND_TYPE_REGISTER;
	return info->avx.mask.reg == ZYDIS_REGISTER_NONE || info->avx.mask.reg == ZYDIS_REGISTER_K0;
}

static void define(struct effect *effect, u8 number, struct register_sum definition)
{
	effect->defined = number;
	effect->definition = definition;
}

static void describe_string(const ZydisDecodedInstruction *info, struct effect *effect)
{
	u8 pointer = effect->address.terms[0].number;

	if (info->attributes &
	    (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) {
		effect->counter = RCX;
	} else {
		define(effect, pointer, register_plus(pointer, effect->access.size));
		effect->premise = STRINGS_ASCEND;
	}
}

/* `is_implied` says that the access is that to the top of the stack. */
static void describe_stack(const struct x86_instruction *x86, bool is_implied,
			   struct effect *effect)
{
	const ZydisDecodedOperand *first = x86->operands;
	u64 size = effect->access.size;

	if (x86->info.mnemonic == ZYDIS_MNEMONIC_LEAVE) {
		effect->address = register_plus(RBP, 0);
		define(effect, RSP, register_plus(RBP, size));
	} else if (x86->info.meta.category == ZYDIS_CATEGORY_PUSH) {
		if (is_implied)
			effect->address = register_plus(RSP, -size);
		define(effect, RSP, register_plus(RSP, -size));
	} else if (x86->info.meta.category == ZYDIS_CATEGORY_POP) {
		/* The operand of `pop 8(%rsp)` counts from the new top. */
		if (!is_implied && first->mem.base == ZYDIS_REGISTER_RSP)
			effect->address.constant += size;
		if (first->type != ZYDIS_OPERAND_TYPE_REGISTER ||
		    x86_register_number(first->reg.value) != RSP)
			define(effect, RSP, register_plus(RSP, size));
	} else if (is_implied) {
		effect->has_address = false;
	}
}

static void describe_access(const struct x86_instruction *x86, const ZydisDecodedOperand *operand,
			    u64 address, struct effect *effect)
{
	const ZydisDecodedInstruction *info = &x86->info;

	effect->access = (struct access_kind){
		.size = MAX(operand->size / 8, 1),
		.is_load = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
		.is_store = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
		.is_locked = info->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
			     info->mnemonic == ZYDIS_MNEMONIC_XCHG,
	};
	effect->has_address = sum_of_operand(x86, &operand->mem, address, &effect->address) &&
			      touches_just_its_operand(x86);
	if (info->meta.category == ZYDIS_CATEGORY_STRINGOP)
		describe_string(info, effect);
	else
		describe_stack(x86, operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN, effect);
}

/* Returns false unless the operand is an immediate, or a whole register or its lower half. */
static bool sum_of_value(const ZydisDecodedOperand *operand, enum index_extension extension,
			 struct register_sum *sum)
{
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		*sum = (struct register_sum){ operand->imm.value.u };
		return true;
	}
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || operand->size < 32)
		return false;

	u8 number = x86_register_number(operand->reg.value);
	*sum = (struct register_sum){
		.terms = { { 1, number, operand->size == 32 ? extension : INDEX_WHOLE } }
	};
	return number != NO_REGISTER;
}

/* The instructions with which compilers build an address in a register. */
static bool sum_of_result(const struct x86_instruction *x86, u8 to, u64 address,
			  struct register_sum *sum)
{
	const ZydisDecodedOperand *from = &x86->operands[1];
	bool is_whole = x86->operands[0].size == 64;

	switch (x86->info.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		if (!sum_of_value(from, INDEX_UNSIGNED_32, sum))
			return false;
		sum->constant &= is_whole ? UINT64_MAX : UINT32_MAX;
		return true;
	case ZYDIS_MNEMONIC_MOVSXD:
		return is_whole && sum_of_value(from, INDEX_SIGNED_32, sum);
	case ZYDIS_MNEMONIC_LEA:
		return is_whole && sum_of_operand(x86, &from->mem, address, sum);
	case ZYDIS_MNEMONIC_ADD:
		return is_whole && sum_of_value(from, INDEX_WHOLE, sum) &&
		       register_sum_add(sum, (struct term){ 1, to });
	case ZYDIS_MNEMONIC_SHL:
		if (!is_whole || from->type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
		    from->imm.value.u > 30)
			return false;
		*sum = (struct register_sum){ .terms = { { 1 << from->imm.value.u, to } } };
		return true;
	default:
		return false;
	}
}

static void describe_result(const struct x86_instruction *x86, u64 address, struct effect *effect)
{
	const ZydisDecodedOperand *to = x86->operands;

	if (x86->info.operand_count_visible != 2 || to->type != ZYDIS_OPERAND_TYPE_REGISTER ||
	    to->size < 32)
		return;

	u8 number = x86_register_number(to->reg.value);
	struct register_sum sum;
	if (sum_of_result(x86, number, address, &sum))
		define(effect, number, sum);
}

struct effect x86_effect(const struct code *code)
{
	struct effect effect = effect_of_nothing();
	struct x86_instruction x86;

	if (!x86_decode(code->machine, code->bytes, &x86) ||
	    x86.info.mnemonic == ZYDIS_MNEMONIC_NOP)
		return effect;
	for (const ZydisDecodedOperand *operand = x86.operands;
	     operand < x86.operands + x86.info.operand_count; operand++) {
		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN) {
			describe_access(&x86, operand, code->address, &effect);
			return effect;
		}
	}
	describe_branch(&x86.info, &effect);
	describe_result(&x86, code->address, &effect);
	return effect;
}
