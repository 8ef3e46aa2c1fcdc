#include "datatype/flow/updates.h"

#include "binary/arch/arch.h"

enum {
	LONGEST_UPDATE = 64 /* bytes of code */
};

static bool are_one_place(const struct memory_operand *a, const struct memory_operand *b)
{
	return a->displacement == b->displacement && a->size == b->size && a->base == b->base &&
	       a->index == b->index && a->scale == b->scale && a->extension == b->extension &&
	       a->segment == b->segment && a->is_code_relative == b->is_code_relative;
}

static bool changes_address(const struct step *step, const struct memory_operand *memory)
{
	return (memory->base < REGISTERS && step->written & BIT(memory->base)) ||
	       (memory->index < REGISTERS && step->written & BIT(memory->index));
}

static bool stores_back(const step_vector *steps)
{
	if (!steps->count || !step_accesses_memory(&steps->items[0]))
		return false;

	const struct memory_operand *loaded = &steps->items[0].memory;
	vector_each (step, steps) {
		if (step_accesses_memory(step) && step->memory.is_written &&
		    are_one_place(&step->memory, loaded))
			return true;
		if (step->flow != FLOW_ON || step->operation == DO_TRAP ||
		    changes_address(step, loaded))
			break;
	}
	return false;
}

bool load_begins_update(struct image *image, u64 address)
{
	struct code code = image_code(image, address, LONGEST_UPDATE);
	const struct arch *arch = code.bytes.size ? arch_of_machine(code.machine) : NULL;
	step_vector steps = { 0 };

	if (arch && arch->data)
		arch->data->decode(&steps, &code);

	bool is_update = stores_back(&steps);
	vector_deinit(&steps);
	return is_update;
}
