/* The hooks of x86-64 for type tracking. This header is private to its folder. */
#pragma once

#include "binary/arch/effect.h"
#include "binary/code/x86.h"

/* The registers, by their DWARF numbers. */
// clang-format off
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };
// clang-format on

/* Of the general-purpose register that has this name or this part, or else NO_REGISTER. */
u8 x86_register_number(ZydisRegister name);

struct effect x86_effect(const struct code *code);
bool x86_flags_satisfy(u64 flags, u8 condition);
void x86_decode_steps(step_vector *steps, const struct code *code,
		      struct step_templates *templates);
void x86_decode_block(step_vector *steps, const struct code *code,
		      struct step_templates *templates);
struct jump_table_form x86_jump_table(const step_vector *steps, u32 index);
u8 x86_thunk_register(const char *name);

/* Sets the step of the instruction that the bytes begin with, if some template fits it. */
bool x86_templates_apply(const struct step_templates *templates, struct span bytes, u64 address,
			 struct step *step);

/* Makes a template of a decoded instruction, if it is of a simple enough form. */
void x86_templates_add(struct step_templates *templates, struct span bytes,
		       const struct x86_instruction *x86, const struct step *step);
