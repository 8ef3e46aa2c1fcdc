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

static bool adds_constant(const struct step *step)
{
	return (step->operation == DO_ADD || step->operation == DO_SUBTRACT) &&
	       step->to.kind == OPERAND_REGISTER && step->to.size == sizeof(u64) &&
	       step->left.kind == OPERAND_REGISTER && step->left.number == step->to.number &&
	       step->from.kind == OPERAND_IMMEDIATE && step->factor.kind == OPERAND_OTHER;
}

/*
 * A loop often advances its pointer between the load and the store. This makes the operand name the
 * same place after the step, or returns false if it cannot.
 */
static bool keep_place(struct memory_operand *memory, const struct step *step)
{
	if (!changes_address(step, memory))
		return true;
	if (!adds_constant(step))
		return false;

	u64 times = (memory->base == step->to.number) +
		    (memory->index == step->to.number ? memory->scale : 0);
	u64 moved = times * (u64)step->immediate;
	memory->displacement =
		(s64)((u64)memory->displacement + (step->operation == DO_ADD ? -moved : moved));
	return true;
}

static bool stores_back(const step_vector *steps)
{
	if (!steps->count || !step_accesses_memory(&steps->items[0]))
		return false;

	struct memory_operand loaded = steps->items[0].memory;
	vector_each (step, steps) {
		if (step_accesses_memory(step) && step->memory.is_written &&
		    are_one_place(&step->memory, &loaded))
			return true;
		if (step->flow != FLOW_ON || step->operation == DO_TRAP ||
		    !keep_place(&loaded, step))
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
		arch->data->decode_block(&steps, &code, NULL);

	bool is_update = stores_back(&steps);
	vector_deinit(&steps);
	return is_update;
}
