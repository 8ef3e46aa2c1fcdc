#include "binary/dwarf/expression.h"

#include <dwarf.h>

static bool read_constant(struct cursor *at, u8 code, u64 *value)
{
	switch (code) {
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = code - DW_OP_lit0;
		return true;
	case DW_OP_const1u:
	case DW_OP_const1s:
		*value = code == DW_OP_const1s ? (u64)(int8_t)cursor_u8(at) : cursor_u8(at);
		return true;
	case DW_OP_const2u:
	case DW_OP_const2s:
		*value = code == DW_OP_const2s ? (u64)(int16_t)cursor_u16(at) : cursor_u16(at);
		return true;
	case DW_OP_const4u:
	case DW_OP_const4s:
		*value = code == DW_OP_const4s ? (u64)(s32)cursor_u32(at) : cursor_u32(at);
		return true;
	case DW_OP_const8u:
	case DW_OP_const8s:
		*value = cursor_u64(at);
		return true;
	case DW_OP_constu:
	case DW_OP_consts:
		*value = code == DW_OP_consts ? (u64)cursor_sleb(at) : cursor_uleb(at);
		return true;
	default:
		return false;
	}
}

static struct dwarf_operation read_operands(struct cursor *at, u8 code)
{
	u64 number;

	switch (code) {
	case DW_OP_reg0 ... DW_OP_reg31:
		return (struct dwarf_operation){ DW_OP_regx, code - DW_OP_reg0 };
	case DW_OP_breg0 ... DW_OP_breg31:
		return (struct dwarf_operation){ DW_OP_bregx, code - DW_OP_breg0, cursor_sleb(at) };
	case DW_OP_bregx:
		number = cursor_uleb(at);
		return (struct dwarf_operation){ code, number, cursor_sleb(at) };
	case DW_OP_fbreg:
		return (struct dwarf_operation){ code, .offset = cursor_sleb(at) };
	case DW_OP_skip:
	case DW_OP_bra:
		return (struct dwarf_operation){ code, .offset = (int16_t)cursor_u16(at) };
	case DW_OP_addr:
		return (struct dwarf_operation){ code, cursor_u64(at) };
	case DW_OP_pick:
	case DW_OP_deref_size:
		return (struct dwarf_operation){ code, cursor_u8(at) };
	case DW_OP_regx:
	case DW_OP_piece:
	case DW_OP_plus_uconst:
	case DW_OP_addrx:
	case DW_OP_constx:
	case DW_OP_GNU_addr_index:
	case DW_OP_GNU_const_index:
		return (struct dwarf_operation){ code, cursor_uleb(at) };
	case DW_OP_implicit_value:
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		cursor_take(at, cursor_uleb(at));
		return (struct dwarf_operation){ code };
	default:
		return (struct dwarf_operation){ 0 };
	}
}

static bool has_no_operands(u8 code)
{
	return code == DW_OP_deref || (code >= DW_OP_dup && code <= DW_OP_ne) ||
	       code == DW_OP_nop || code == DW_OP_form_tls_address ||
	       code == DW_OP_GNU_push_tls_address || code == DW_OP_call_frame_cfa ||
	       code == DW_OP_stack_value;
}

bool expression_next(struct cursor *expression, struct dwarf_operation *operation)
{
	if (!expression->left)
		return false;

	u8 code = cursor_u8(expression);
	*operation = (struct dwarf_operation){ DW_OP_constu };
	if (!read_constant(expression, code, &operation->number))
		*operation = read_operands(expression, code);
	if (!operation->code && has_no_operands(code))
		operation->code = code;
	if (!operation->code)
		cursor_fail(expression);
	return !expression->overrun;
}
