/* Machine code of each architecture, as type tracking decodes it and as listings print it. */
#include "base/text.h"
#include "binary/arch/arch.h"
#include "binary/code/arm64_text.h"
#include "fuzz/fuzz.h"

/* The tracker uses register numbers as indices. */
static void check_step(const struct data_model *model, const struct step *step)
{
	const struct operand operands[] = { step->to, step->left, step->from, step->factor,
					    step->second };
	const u8 addressing[] = { step->memory.base, step->memory.index };

	array_each (operand, operands) {
		if (operand->kind == OPERAND_REGISTER && operand->number >= model->register_count)
			abort();
	}
	array_each (number, addressing) {
		if (*number >= model->register_count && *number != NO_REGISTER)
			abort();
	}
	if (!step->size || (step->has_memory && !step->memory.size) ||
	    ((step->is_pair || step->memory.write_back) && step->memory.base == NO_REGISTER))
		abort();
}

static void check_sum(const struct data_model *model, const struct register_sum *sum)
{
	array_each (term, sum->terms) {
		if (term->factor && term->number >= model->register_count &&
		    term->number != LOAD_BIAS)
			abort();
	}
}

static void check_effect(const struct data_model *model, const struct code *code)
{
	struct effect effect = model->effect(code);

	check_sum(model, &effect.address);
	check_sum(model, &effect.definition);
	if (effect.defined >= model->register_count && effect.defined != NO_REGISTER)
		abort();
}

static bool steps_agree(const struct step *a, const struct step *b)
{
	return a->address == b->address && a->size == b->size && a->operation == b->operation &&
	       a->immediate == b->immediate && a->written == b->written &&
	       a->memory.displacement == b->memory.displacement && a->memory.base == b->memory.base;
}

static void check_templates(const struct arch *arch, const struct code *code,
			    const step_vector *plain)
{
	struct step_templates templates = { 0 };
	step_vector steps = { 0 };

	arch->data->decode(&steps, code, &templates);
	for (size_t i = 0; i < plain->count; i++) {
		if (steps.count != plain->count || !steps_agree(&steps.items[i], &plain->items[i]))
			abort();
	}
	vector_deinit(&steps);
	dict_deinit(&templates.all);
}

static void decode(const struct arch *arch, struct span bytes)
{
	const struct code code = { bytes, 0x10000, arch->machine };
	step_vector steps = { 0 };

	arch->data->decode(&steps, &code, NULL);
	check_templates(arch, &code, &steps);
	for (u32 i = 0; i < steps.count; i++) {
		const struct step *step = &steps.items[i];
		struct span own = { bytes.bytes + (step->address - 0x10000), step->size };

		check_step(arch->data, step);
		check_effect(arch->data, &(struct code){ own, step->address, arch->machine });
		if (arch->data->jump_table(&steps, i).entry_size > sizeof(u64))
			abort();
	}
	vector_deinit(&steps);
}

static void list_arm64(struct span bytes)
{
	instruction_vector instructions = { 0 };
	struct arena arena = { 0 };

	arm64_list(
		&(struct disassembly){ &(struct code){ bytes, 0x10000 }, &instructions, &arena });
	vector_each (instruction, &instructions) {
		if (!string_is_printable(instruction->text))
			abort();
	}
	vector_deinit(&instructions);
	arena_deinit(&arena);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	decode(&arch_arm64, (struct span){ bytes, size });
	decode(&arch_x86_64, (struct span){ bytes, size });
	list_arm64((struct span){ bytes, size });
	return 0;
}
