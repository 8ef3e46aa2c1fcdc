/* The exact effects of arm64 instructions. */
#include "base/cursor.h"
#include "binary/arch/arm64_steps.h"

struct pattern {
	u32 mask, value;
};

static bool matches(u32 word, struct pattern pattern)
{
	return (word & pattern.mask) == pattern.value;
}

/* Exclusive loads and stores, compare-and-swap, and the atomic operations. */
static bool is_atomic(const struct step *step, u32 word)
{
	return (step->memory.is_read && step->memory.is_written) ||
	       matches(word, (struct pattern){ 0x3f800000, 0x08000000 });
}

static bool touches_just_its_operand(const struct step *step, u32 word)
{
	static const struct pattern others[] = {
		{ 0x1e000000, 0x04000000 }, /* SVE, whose predicates may spare any byte */
		{ 0xff200400, 0xf8200400 }, /* ldraa and ldrab, whose pointers are signed */
	};
	bool is_prefetch = step->operation == DO_OTHER && !step->memory.is_written;

	array_each (other, others) {
		if (matches(word, *other))
			return false;
	}
	/* Between their rounds, cpy and set keep their registers in a form of the CPU's choice. */
	return !is_prefetch && !step->repeats;
}

static bool loads_register(const struct step *step, u8 number)
{
	return (step->to.kind == OPERAND_REGISTER && step->to.number == number) ||
	       (step->memory.is_read && step->second.kind == OPERAND_REGISTER &&
		step->second.number == number);
}

static void describe_access(const struct step *step, u32 word, struct effect *effect)
{
	const struct memory_operand *memory = &step->memory;

	effect->access = (struct access_kind){ memory->size << step->is_pair, memory->is_read,
					       memory->is_written, is_atomic(step, word) };
	effect->has_address = touches_just_its_operand(step, word);
	effect->address = (struct register_sum){ memory->displacement };
	register_sum_add(&effect->address,
			 (struct term){ 1, memory->is_code_relative ? LOAD_BIAS : memory->base });
	register_sum_add(&effect->address,
			 (struct term){ memory->scale, memory->index, memory->extension });
	if (memory->write_back && !loads_register(step, memory->base)) {
		effect->defined = memory->base;
		effect->definition = register_plus(memory->base, (s64)memory->write_back);
	}
}

static u8 unless_zero(u32 word, enum register_field field)
{
	return register_in(word, field) == SP ? NO_REGISTER : register_in(word, field);
}

static struct register_sum sum_of_two(u8 left, struct term right)
{
	struct register_sum sum = { 0 };

	register_sum_add(&sum, (struct term){ 1, left });
	register_sum_add(&sum, right);
	return sum;
}

/* The instructions with which compilers build an address in a register. */
static bool sum_of_result(u32 word, u64 address, struct register_sum *sum)
{
	u8 left = register_in(word, RN), right = unless_zero(word, RM);
	u64 immediate = (u64)arm64_field(word, 10, 12) << (arm64_bit(word, 22) ? 12 : 0);

	if (matches(word, (struct pattern){ 0x1f000000, 0x10000000 })) /* adr and adrp */
		*sum = register_plus(LOAD_BIAS, arm64_relative_address(word, address));
	else if (matches(word, (struct pattern){ 0xbf800000, 0x91000000 })) /* add and sub */
		*sum = register_plus(left, arm64_bit(word, 30) ? -immediate : immediate);
	else if (matches(word, (struct pattern){ 0xffe0ffe0, 0xaa0003e0 })) /* mov */
		*sum = sum_of_two(NO_REGISTER, (struct term){ 1, right });
	else if (matches(word, (struct pattern){ 0xffe0c000, 0x8b000000 })) /* add with lsl */
		*sum = sum_of_two(unless_zero(word, RN),
				  (struct term){ 1 << arm64_field(word, 10, 4), right });
	else if (matches(word, (struct pattern){ 0xffe06000, 0x8b204000 })) /* with uxtw or sxtw */
		*sum = sum_of_two(left, (struct term){ 1 << arm64_field(word, 10, 3), right,
						       arm64_bit(word, 15) ? INDEX_SIGNED_32
									   : INDEX_UNSIGNED_32 });
	else
		return false;
	return true;
}

struct effect arm64_effect(const struct code *code)
{
	struct effect effect = effect_of_nothing();

	if (code->bytes.size < ARM64_INSTRUCTION_SIZE)
		return effect;

	u32 word = load_u32(code->bytes.bytes, false);
	struct step step = arm64_reduce(word, code->address);
	if (step_accesses_memory(&step))
		describe_access(&step, word, &effect);
	else if (step.written && sum_of_result(word, code->address, &effect.definition))
		effect.defined = register_in(word, RD);
	return effect;
}
