#include "binary/types/locations.h"

#include <dwarf.h>

#define LARGEST_OFFSET BIT(32)

static struct variable_place in_register(u64 dwarf_number, s64 offset, bool is_in_memory)
{
	static const u8 first_eight[] = { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP };

	return (struct variable_place){ dwarf_number < REGISTERS, is_in_memory,
					dwarf_number < ARRAY_SIZE(first_eight)
						? first_eight[dwarf_number]
						: dwarf_number,
					offset };
}

static struct variable_place start_of(const Dwarf_Op *operation,
				      const struct variable_place *frame_base)
{
	u8 atom = operation->atom;

	if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31)
		return in_register(atom - DW_OP_reg0, 0, false);
	if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
		return in_register(atom - DW_OP_breg0, (s64)operation->number, true);
	if (atom == DW_OP_call_frame_cfa)
		return (struct variable_place){ true, true, FROM_CFA };
	if (atom == DW_OP_fbreg)
		return (struct variable_place){ frame_base->is_known, true, frame_base->base,
						(s64)(frame_base->offset + operation->number) };
	return (struct variable_place){ 0 };
}

static bool is_constant(const Dwarf_Op *operation, u64 *value)
{
	bool is_literal = operation->atom >= DW_OP_lit0 && operation->atom <= DW_OP_lit31;

	*value = is_literal ? (u64)operation->atom - DW_OP_lit0 : operation->number;
	return is_literal || (operation->atom >= DW_OP_const1u && operation->atom <= DW_OP_consts);
}

/* Reads up to the end of a piece. */
static struct variable_place read_place(struct place_reader *reader)
{
	const Dwarf_Op *first = reader->at;
	struct variable_place place = { 0 };
	u64 constant;

	for (; reader->at < reader->end && reader->at->atom != DW_OP_piece; reader->at++) {
		const Dwarf_Op *at = reader->at;
		u8 next = at + 1 < reader->end ? at[1].atom : 0;

		if (at == first) {
			place = start_of(at, reader->frame_base);
		} else if (at->atom == DW_OP_stack_value) {
			place.is_in_memory = false;
		} else if (at->atom == DW_OP_plus_uconst) {
			place.offset = (s64)(place.offset + at->number);
		} else if (is_constant(at, &constant) &&
			   (next == DW_OP_plus || next == DW_OP_minus)) {
			place.offset =
				(s64)(place.offset + (next == DW_OP_plus ? constant : -constant));
			reader->at++;
		} else {
			place.is_known = false;
		}
	}
	place.is_known &= place.offset + LARGEST_OFFSET < 2 * LARGEST_OFFSET;
	return place;
}

bool place_next(struct place_reader *reader, struct variable_place *place)
{
	while (reader->at < reader->end) {
		*place = read_place(reader);
		place->piece_offset = reader->piece_offset;
		if (reader->at < reader->end)
			place->piece_size = reader->at++->number % LARGEST_OFFSET;
		reader->piece_offset += place->piece_size;
		if (place->is_known)
			return true;
	}
	return false;
}

struct variable_place place_of_frame_base(Dwarf_Die *function)
{
	struct variable_place base = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;

	if (dwarf_attr(function, DW_AT_frame_base, &attribute) &&
	    dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1)
		base = start_of(operations, &base);
	return base;
}
