/* Reduces arm64 instructions to steps for type tracking. This header is private to its folder. */
#pragma once

#include "binary/arch/effect.h"
#include "binary/code/arm64.h"

enum {
	FP = 29,
	LR = 30,
	SP = 31, /* in most operands, this number means the zero register instead */
};

/* The lowest bits of the fields that name registers, with the names of Arm's manual. */
enum register_field {
	RD = 0,
	RT = 0,
	RN = 5,
	RA = 10,
	RT2 = 10,
	RM = 16,
	RS = 16
};

/* The instructions whose word has `value` in the bits of `mask`. */
struct encoding {
	u32 mask, value;
	void (*reduce)(struct step *step, u32 word);
};

/* In each list the first match counts, and the last row matches every word. */
extern const struct encoding arm64_memory_encodings[], arm64_sve_memory_encodings[];
extern const struct encoding arm64_arithmetic_encodings[];

static inline u8 register_in(u32 word, enum register_field field)
{
	return arm64_field(word, field, 5);
}

static inline struct operand register_or_stack(u32 word, enum register_field field, u8 size)
{
	return (struct operand){ OPERAND_REGISTER, register_in(word, field), size };
}

static inline struct operand register_or_zero(u32 word, enum register_field field, u8 size)
{
	return register_in(word, field) == SP ? (struct operand){ OPERAND_ZERO, .size = size }
					      : register_or_stack(word, field, size);
}

/* Notes that the step writes the operand, and returns the operand. */
static inline struct operand written_by(struct step *step, struct operand operand)
{
	if (operand.kind == OPERAND_REGISTER)
		step->written |= BIT(operand.number);
	return operand;
}

/* The step of one instruction, without what only its neighbours can tell. */
struct step arm64_reduce(u32 word, u64 address);

struct effect arm64_effect(const struct code *code);
void arm64_decode_steps(step_vector *steps, const struct code *code,
			struct step_templates *templates);
struct jump_table_form arm64_jump_table(const step_vector *steps, u32 index);
