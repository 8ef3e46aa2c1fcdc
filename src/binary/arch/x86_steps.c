#include "binary/arch/x86_steps.h"

enum {
	USUAL_LENGTH = 4 /* of an instruction */
};

u8 x86_register_number(ZydisRegister name)
{
	static const u8 numbers[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
				      R8,  R9,	R10, R11, R12, R13, R14, R15 };
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
		       ? numbers[whole - ZYDIS_REGISTER_RAX]
		       : NO_REGISTER;
}

static enum operation operation_of(const ZydisDecodedInstruction *info)
{
	static const u8 operations[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
		[ZYDIS_MNEMONIC_MOV] = DO_MOVE,	       [ZYDIS_MNEMONIC_MOVZX] = DO_EXTEND,
		[ZYDIS_MNEMONIC_MOVSX] = DO_EXTEND,    [ZYDIS_MNEMONIC_MOVSXD] = DO_EXTEND,
		[ZYDIS_MNEMONIC_XCHG] = DO_EXCHANGE,   [ZYDIS_MNEMONIC_LEA] = DO_ADDRESS,
		[ZYDIS_MNEMONIC_ADD] = DO_ADD,	       [ZYDIS_MNEMONIC_INC] = DO_ADD,
		[ZYDIS_MNEMONIC_SUB] = DO_SUBTRACT,    [ZYDIS_MNEMONIC_DEC] = DO_SUBTRACT,
		[ZYDIS_MNEMONIC_NEG] = DO_NEGATE,      [ZYDIS_MNEMONIC_IMUL] = DO_MULTIPLY,
		[ZYDIS_MNEMONIC_SHL] = DO_SHIFT_LEFT,  [ZYDIS_MNEMONIC_SHR] = DO_SHIFT_RIGHT,
		[ZYDIS_MNEMONIC_SAR] = DO_SHIFT_RIGHT, [ZYDIS_MNEMONIC_AND] = DO_AND,
		[ZYDIS_MNEMONIC_OR] = DO_OR,	       [ZYDIS_MNEMONIC_XOR] = DO_XOR,
		[ZYDIS_MNEMONIC_TEST] = DO_TEST,       [ZYDIS_MNEMONIC_PUSH] = DO_PUSH,
		[ZYDIS_MNEMONIC_PUSHFQ] = DO_PUSH,     [ZYDIS_MNEMONIC_POP] = DO_POP,
		[ZYDIS_MNEMONIC_POPFQ] = DO_POP,       [ZYDIS_MNEMONIC_LEAVE] = DO_LEAVE,
		[ZYDIS_MNEMONIC_NOP] = DO_NOTHING,     [ZYDIS_MNEMONIC_CDQE] = DO_NOTHING,
		[ZYDIS_MNEMONIC_UD2] = DO_TRAP,	       [ZYDIS_MNEMONIC_INT3] = DO_TRAP,
	};

	if (info->meta.category == ZYDIS_CATEGORY_SETCC)
		return DO_SET_FLAG;
	return info->meta.category == ZYDIS_CATEGORY_CMOV ? DO_MOVE_IF : operations[info->mnemonic];
}

static bool is_slow(const ZydisDecodedInstruction *info)
{
	static const char *const parts[] = { "div",    "sqrt",	 "pause", "fence",  "rdtsc",
					     "rdrand", "rdseed", "cpuid", "syscall" };

	if (info->mnemonic == ZYDIS_MNEMONIC_CMP) /* by far the commonest that is asked about */
		return false;
	array_each (part, parts) {
		if (strstr(ZydisMnemonicGetString(info->mnemonic), *part))
			return true;
	}
	return false;
}

static void take_memory(struct step *step, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperandMem *memory = &operand->mem;
	bool is_code_relative = memory->base == ZYDIS_REGISTER_RIP;
	bool is_float = operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
			operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64 ||
			operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT80;

	step->has_memory = true;
	step->memory = (struct memory_operand){
		.displacement = (s64)(memory->disp.value +
				      (is_code_relative ? step->address + step->size : 0)),
		.size = MAX(operand->size / 8, 1),
		.base = x86_register_number(memory->base),
		.index = x86_register_number(memory->index),
		.scale = memory->scale,
		.segment = memory->segment == ZYDIS_REGISTER_FS	  ? SEGMENT_THREAD
			   : memory->segment == ZYDIS_REGISTER_GS ? SEGMENT_CPU
								  : SEGMENT_FLAT,
		.is_code_relative = is_code_relative,
		.is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
		.is_float = is_float && operand->element_count == 1,
	};
	step->memory.is_read =
		operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ || !step->memory.is_written;
}

static struct operand take_operand(struct step *step, const ZydisDecodedOperand *operand)
{
	u8 size = MIN(operand->size / 8, UINT8_MAX);

	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		step->immediate = operand->imm.value.s;
		return (struct operand){ OPERAND_IMMEDIATE, .size = size };
	}
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		bool is_on_stack = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
				   (operand->mem.base == ZYDIS_REGISTER_RSP ||
				    operand->mem.base == ZYDIS_REGISTER_RBP);

		step->uses_stack |= is_on_stack;
		if (is_on_stack || step->has_memory)
			return (struct operand){ OPERAND_OTHER };
		take_memory(step, operand);
		return (struct operand){ OPERAND_MEMORY, .size = size };
	}

	u8 number = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
			    ? x86_register_number(operand->reg.value)
			    : NO_REGISTER;
	bool is_high_byte =
		operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH;
	if (number != NO_REGISTER && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
		step->written |= BIT(number);
	return number == NO_REGISTER || is_high_byte
		       ? (struct operand){ OPERAND_OTHER }
		       : (struct operand){ OPERAND_REGISTER, number, size };
}

static struct step reduce(const struct x86_instruction *x86, u64 address)
{
	const ZydisDecodedInstruction *info = &x86->info;
	struct instruction described = x86_describe(x86, address);
	struct step step = {
		.address = address,
		.size = described.size,
		.operation = operation_of(info),
		.flow = described.flow,
		.is_direct = described.is_direct,
		.repeats = info->attributes &
			   (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE),
	};
	struct operand operands[ZYDIS_MAX_OPERAND_COUNT] = { 0 };

	for (size_t i = 0; i < info->operand_count; i++)
		operands[i] = take_operand(&step, &x86->operands[i]);
	step.to = info->operand_count_visible > 0 ? operands[0] : (struct operand){ 0 };
	step.left = step.to;
	step.from = info->operand_count_visible > 1 ? operands[1] : (struct operand){ 0 };
	if (info->mnemonic == ZYDIS_MNEMONIC_INC || info->mnemonic == ZYDIS_MNEMONIC_DEC) {
		step.from.kind = OPERAND_IMMEDIATE;
		step.immediate = 1;
	}
	if (step.operation == DO_MULTIPLY && info->operand_count_visible == 3)
		step.factor = operands[2];
	else if (step.operation == DO_MULTIPLY)
		step.operation = DO_OTHER;
	step.is_slow = step.operation == DO_OTHER && step.flow == FLOW_ON && is_slow(info);
	if (step.is_direct)
		step.immediate = (s64)described.target;
	return step;
}

static void add_step(step_vector *steps, const struct code *code, size_t at,
		     struct step_templates *templates)
{
	struct span rest = { code->bytes.bytes + at, code->bytes.size - at };
	struct step *step = vector_extend(steps, 1);
	struct x86_instruction x86;

	if (templates && x86_templates_apply(templates, rest, code->address + at, step))
		return;
	if (!x86_decode(code->machine, rest, &x86)) {
		*step = (struct step){ code->address + at, .size = 1, .operation = DO_TRAP };
		return;
	}
	*step = reduce(&x86, code->address + at);
	if (templates)
		x86_templates_add(templates, rest, &x86, step);
}

void x86_decode_steps(step_vector *steps, const struct code *code, struct step_templates *templates)
{
	vector_reserve(steps, code->bytes.size / USUAL_LENGTH);
	for (size_t at = 0; at < code->bytes.size; at += vector_last(steps)->size)
		add_step(steps, code, at, templates);
}

void x86_decode_block(step_vector *steps, const struct code *code, struct step_templates *templates)
{
	for (size_t at = 0; at < code->bytes.size; at += vector_last(steps)->size) {
		add_step(steps, code, at, templates);
		if (vector_last(steps)->flow != FLOW_ON)
			return;
	}
}

/* Position-dependent code indexes the table directly. Other code first takes its address. */
struct jump_table_form x86_jump_table(const step_vector *steps, u32 index)
{
	const struct step *step = &steps->items[index];
	const struct memory_operand *memory = &step->memory;
	bool is_indexed = memory->base == NO_REGISTER && memory->scale == sizeof(u64);
	bool takes_address = step->operation == DO_ADDRESS && memory->is_code_relative;

	if (!step->has_memory || (!is_indexed && !takes_address))
		return (struct jump_table_form){ 0 };
	return (struct jump_table_form){ .address = memory->displacement,
					 .base = memory->displacement,
					 .entry_size = sizeof(u32),
					 .scale = 1,
					 .is_signed = true };
}

/* The retpolines have names such as __x86_indirect_thunk_rax. */
u8 x86_thunk_register(const char *name)
{
	if (!string_starts(name, "__x86_indirect_"))
		return NO_REGISTER;
	for (ZydisRegister known = ZYDIS_REGISTER_RAX; known <= ZYDIS_REGISTER_R15; known++) {
		if (string_equals(strrchr(name, '_') + 1, ZydisRegisterGetString(known)))
			return x86_register_number(known);
	}
	return NO_REGISTER;
}
