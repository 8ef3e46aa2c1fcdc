#include "binary/dwarf/abbreviations.h"

#include <dwarf.h>

#include "base/sort.h"
#include "base/vector.h"

enum {
	MOST_ATTRIBUTES = UINT8_MAX,
	USUAL_ABBREVIATIONS = 128
};

static u8 size_of_form(u64 form, struct unit_format format)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sup8:
	case DW_FORM_ref_sig8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return format.address_size;
	case DW_FORM_ref_addr:
		return format.version == 2 ? format.address_size : format.offset_size;
	case DW_FORM_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_line_strp:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return format.offset_size;
	default:
		return SIZE_VARIES;
	}
}

void form_skip(struct cursor *at, u64 form, struct unit_format format)
{
	switch (form == DW_FORM_indirect ? form = cursor_uleb(at) : form) {
	case DW_FORM_block:
	case DW_FORM_exprloc:
		cursor_take(at, cursor_uleb(at));
		break;
	case DW_FORM_block1:
		cursor_take(at, cursor_u8(at));
		break;
	case DW_FORM_block2:
		cursor_take(at, cursor_u16(at));
		break;
	case DW_FORM_block4:
		cursor_take(at, cursor_u32(at));
		break;
	case DW_FORM_string:
		cursor_string(at);
		break;
	case DW_FORM_sdata:
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_strx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		cursor_uleb(at);
		break;
	default:
		if (size_of_form(form, format) == SIZE_VARIES)
			cursor_fail(at);
		else
			cursor_take(at, size_of_form(form, format));
	}
}

/* No name, form or tag that has a meaning needs more than 16 bits. */
static u16 next_code(struct cursor *at)
{
	u64 code = cursor_uleb(at);

	return MIN(code, UINT16_MAX);
}

static void read_specs(struct abbreviation *abbreviation, struct cursor *at,
		       struct unit_format format, struct arena *arena)
{
	struct attribute_spec specs[MOST_ATTRIBUTES];

	for (;;) {
		u16 name = next_code(at), form = next_code(at);
		size_t distance = at->at - abbreviation->bytes;

		if (abbreviation->count == MOST_ATTRIBUTES || distance > UINT16_MAX)
			cursor_fail(at);
		if (at->overrun || (!name && !form))
			break;

		struct attribute_spec spec = { name, form, abbreviation->fixed_size,
					       size_of_form(form, format) };
		if (form == DW_FORM_implicit_const) {
			spec.place = distance;
			cursor_sleb(at);
		}
		if (abbreviation->fixed_count == abbreviation->count && spec.size != SIZE_VARIES) {
			abbreviation->fixed_count++;
			abbreviation->fixed_size += spec.size;
		}
		abbreviation->names |= BIT(name % 64);
		abbreviation->ends_with_sibling =
			abbreviation->has_children && name == DW_AT_sibling && form == DW_FORM_ref4;
		specs[abbreviation->count++] = spec;
	}

	size_t size = abbreviation->count * sizeof(*specs);
	abbreviation->specs = memcpy(arena_alloc(arena, size), specs, size);
}

struct abbreviations abbreviations_read(struct cursor *at, struct unit_format format,
					struct arena *arena)
{
	VECTOR(struct abbreviation) all = { 0 };
	bool is_sorted = true;

	vector_reserve(&all, USUAL_ABBREVIATIONS);
	for (u64 code; at->left && (code = cursor_uleb(at));) {
		struct abbreviation abbreviation = { code, .bytes = at->at };

		abbreviation.tag = next_code(at);
		abbreviation.has_children = cursor_u8(at) == DW_CHILDREN_yes;
		read_specs(&abbreviation, at, format, arena);
		if (at->overrun)
			break;
		is_sorted &= !all.count || vector_last(&all)->code < code;
		vector_push(&all, abbreviation);
	}
	if (!is_sorted)
		vector_sort_by(&all, code);

	struct abbreviations table = { arena_copy(arena, all.items, all.count * sizeof(*all.items)),
				       all.count };
	vector_deinit(&all);
	return table;
}

const struct abbreviation *abbreviations_search(const struct abbreviations *table, u64 code)
{
	size_t at = vector_partition_point(table, one, one->code < code);

	return at < table->count && table->items[at].code == code ? &table->items[at] : NULL;
}
