#include "binary/code/disassembly.h"

static void cover_up_to(struct disassembly *disassembly, size_t offset)
{
	if (offset > disassembly->covered)
		vector_push(disassembly->instructions,
			    { .address = disassembly->code->address + disassembly->covered,
			      .size = offset - disassembly->covered,
			      .text = BAD_INSTRUCTION });
	disassembly->covered = offset;
}

void disassembly_add(struct disassembly *disassembly, size_t offset, struct instruction instruction)
{
	cover_up_to(disassembly, offset);
	vector_push(disassembly->instructions, instruction);
	disassembly->covered += instruction.size;
}

void disassembly_finish(struct disassembly *disassembly)
{
	cover_up_to(disassembly, disassembly->code->bytes.size);
}
