/* Cuts a DWARF expression, for 64-bit addresses, into its operations. */
#pragma once

#include "base/cursor.h"

/*
 * The many short forms come as their general ones: all constants as DW_OP_constu, and registers as
 * DW_OP_regx and DW_OP_bregx.
 */
struct dwarf_operation {
	u8 code;
	u64 number;
	s64 offset; /* from a register or the frame base, or of a jump */
};

/* False at the end. An operation that is not known ends the expression, and sets `overrun`. */
bool expression_next(struct cursor *expression, struct dwarf_operation *operation);
