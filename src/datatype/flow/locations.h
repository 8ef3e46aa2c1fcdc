/*
 * Evaluates the DWARF location expressions that place a variable at a register plus a constant.
 * This header is private to its folder.
 */
#pragma once

#include "binary/dwarf/location_list.h"
#include "datatype/flow/variables.h"

struct variable_place {
	bool is_known;
	bool is_in_memory; /* stored at base + offset; if false, that sum is its value */
	u8 base;
	s64 offset;
	u64 piece_offset, piece_size; /* the size is 0 if the variable is whole */
};

/* Iterates over the pieces of a location. Set the first two members and zero the rest. */
struct place_reader {
	struct cursor expression;
	const struct variable_place *frame_base;
	u64 piece_offset;
};

/* Yields the next piece whose place is known. Returns false at the end of the expression. */
bool place_next(struct place_reader *reader, struct variable_place *place);

struct variable_place place_of_frame_base(struct raw_die *function);
