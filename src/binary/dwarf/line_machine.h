/* The rows of a line table are the output of a small program. This is the machine that runs it. */
#pragma once

#include <dwarf.h>

#include "binary/dwarf/line_table.h"

#define FIRST_LINE_ROW ((struct line_row){ .line = 1, .file = 1 })

struct line_machine {
	const struct line_table *table;
	struct cursor program; /* the part that is still to be run */
	struct line_row row;
	string_vector *files; /* receives the files that the program defines, unless it is NULL */
};

enum line_event {
	LINE_NOTHING,
	LINE_ROW,
	LINE_END_OF_SEQUENCE, /* at the row's address; the next step must start from FIRST_LINE_ROW
			       */
};

static inline struct line_machine line_machine_start(const struct line_table *table)
{
	return (struct line_machine){ table, table->program, FIRST_LINE_ROW };
}

static inline enum line_event line_machine_run_extended(struct line_machine *machine)
{
	struct cursor *program = &machine->program;
	struct cursor operation =
		cursor_over(cursor_take(program, cursor_uleb(program)), program->big_endian);
	u8 code = cursor_u8(&operation);

	if (code == DW_LNE_define_file && machine->files)
		vector_push(machine->files, cursor_string(&operation));
	else if (code == DW_LNE_set_address)
		machine->row.address = operation.left == sizeof(u32) ? cursor_u32(&operation)
								     : cursor_u64(&operation);
	return code == DW_LNE_end_sequence ? LINE_END_OF_SEQUENCE : LINE_NOTHING;
}

/* Runs one operation. Callers are marked `flatten`, which keeps the machine in registers. */
static inline enum line_event line_machine_step(struct line_machine *machine)
{
	const struct line_table *table = machine->table;
	struct cursor *program = &machine->program;
	struct line_row *row = &machine->row;
	u8 code = cursor_u8(program);
	int special = code - 1 - (int)table->operand_counts.size;

	if (special >= 0) {
		row->address += (u64)table->address_step * (special / table->line_range);
		row->line += table->line_base + special % table->line_range;
		return LINE_ROW;
	}
	switch (code) {
	case 0:
		return line_machine_run_extended(machine);
	case DW_LNS_copy:
		return LINE_ROW;
	case DW_LNS_advance_pc:
		row->address += table->address_step * cursor_uleb(program);
		break;
	case DW_LNS_advance_line:
		row->line += (u32)cursor_sleb(program);
		break;
	case DW_LNS_set_file:
		row->file = MIN(cursor_uleb(program), NO_ID - 1);
		break;
	case DW_LNS_const_add_pc:
		row->address += table->address_step *
				((UINT8_MAX - 1 - table->operand_counts.size) / table->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		row->address += cursor_u16(program);
		break;
	default:
		for (int i = 0; i < table->operand_counts.bytes[code - 1]; i++)
			cursor_uleb(program);
	}
	return LINE_NOTHING;
}
