#include "datatype/flow/locations.h"

#include <dwarf.h>

#include "binary/dwarf/expression.h"

#define LARGEST_OFFSET BIT(32)

static struct variable_place in_register(u64 dwarf_number, s64 offset, bool is_in_memory)
{
	return (struct variable_place){ dwarf_number < REGISTERS, is_in_memory, dwarf_number,
					offset };
}

static struct variable_place start_of(struct dwarf_operation operation,
				      const struct variable_place *frame_base)
{
	switch (operation.code) {
	case DW_OP_regx:
		return in_register(operation.number, 0, false);
	case DW_OP_bregx:
		return in_register(operation.number, operation.offset, true);
	case DW_OP_call_frame_cfa:
		return (struct variable_place){ true, true, FROM_CFA };
	case DW_OP_fbreg:
		return (struct variable_place){ frame_base->is_known, true, frame_base->base,
						(s64)((u64)frame_base->offset + operation.offset) };
	default:
		return (struct variable_place){ 0 };
	}
}

/* Reads a piece, or the whole expression if it has none. */
static struct variable_place read_place(struct place_reader *reader)
{
	struct variable_place place = { 0 };
	struct dwarf_operation operation, constant = { 0 };

	for (bool is_first = true; expression_next(&reader->expression, &operation);
	     is_first = false) {
		bool has_constant = constant.code;

		if (operation.code == DW_OP_piece) {
			place.piece_size = operation.number % LARGEST_OFFSET;
			break;
		}
		if (is_first)
			place = start_of(operation, reader->frame_base);
		else if (has_constant &&
			 (operation.code == DW_OP_plus || operation.code == DW_OP_minus))
			place.offset = (s64)(place.offset + (operation.code == DW_OP_plus
								     ? constant.number
								     : -constant.number));
		else if (!has_constant && operation.code == DW_OP_plus_uconst)
			place.offset = (s64)(place.offset + operation.number);
		else if (!has_constant && operation.code == DW_OP_stack_value)
			place.is_in_memory = false;
		else
			place.is_known &= !has_constant && operation.code == DW_OP_constu;
		constant =
			operation.code == DW_OP_constu ? operation : (struct dwarf_operation){ 0 };
	}
	place.is_known &= !reader->expression.overrun && !constant.code &&
			  place.offset + LARGEST_OFFSET < 2 * LARGEST_OFFSET;
	return place;
}

bool place_next(struct place_reader *reader, struct variable_place *place)
{
	while (reader->expression.left) {
		*place = read_place(reader);
		place->piece_offset = reader->piece_offset;
		reader->piece_offset += place->piece_size;
		if (place->is_known)
			return true;
	}
	return false;
}

struct variable_place place_of_frame_base(struct raw_die *function)
{
	struct place_reader reader = { .frame_base = &(struct variable_place){ 0 } };
	Dwarf_Attribute attribute;

	if (raw_die_attribute(function, DW_AT_frame_base, &attribute))
		location_is_single(&attribute, &reader.expression);
	return read_place(&reader);
}
