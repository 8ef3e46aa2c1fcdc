/* The members of a type, which are read only once an access needs them. */
#include <dwarf.h>

#include "base/sort.h"
#include "base/text.h"
#include "binary/dwarf/expression.h"
#include "binary/dwarf/location_list.h"
#include "datatype/model/btf_reader.h"
#include "datatype/model/type_origin.h"

enum {
	MOST_MEMBERS = UINT16_MAX
};

static bool find_offset(struct raw_die *die, u64 *offset)
{
	Dwarf_Attribute attribute;
	struct dwarf_operation operation;
	struct cursor expression;

	*offset = 0;
	if (!raw_die_attribute(die, DW_AT_data_member_location, &attribute))
		return !raw_die_has(die, DW_AT_declaration);
	if (dwarf_formudata(&attribute, offset) == 0)
		return *offset < LARGEST_TYPE;
	if (!location_is_single(&attribute, &expression) ||
	    !expression_next(&expression, &operation))
		return false;
	*offset = operation.number;
	return operation.code == DW_OP_plus_uconst && !expression.left && *offset < LARGEST_TYPE;
}

/* Before DWARF 5, bits are counted from the top of a word of the member's type. */
static void place_bits(struct member *member, struct raw_die *die)
{
	if (!raw_die_has(die, DW_AT_bit_size))
		return;

	u64 bits = MAX(MIN(raw_die_own_number(die, DW_AT_bit_size), 64), 1);
	u64 first = 8 * member->offset + raw_die_own_number(die, DW_AT_data_bit_offset);
	if (raw_die_has(die, DW_AT_bit_offset))
		first += 8 * raw_die_number(die, DW_AT_byte_size, member->size) - bits -
			 (s32)raw_die_number(die, DW_AT_bit_offset, 0);
	member->offset = first / 8 % LARGEST_TYPE;
	member->first_bit = first % 8;
	member->bits = bits;
	member->size = (member->first_bit + bits + 7) / 8;
}

bool member_read_place(struct member *member, struct raw_die *die)
{
	if (!find_offset(die, &member->offset))
		return false;
	place_bits(member, die);
	return true;
}

static const char *member_name(struct arena *arena, struct raw_die *die, bool is_base)
{
	struct raw_die base;
	const char *name = is_base && raw_die_follow(die, DW_AT_type, &base) ? raw_die_name(&base)
									     : raw_die_name(die);

	/* Compilers append a dot and the class name, which would look like a member path. */
	if (name && string_starts(name, "_vptr"))
		return "_vptr";
	return name ? string_make_printable(arena_copy(arena, name, strcspn(name, "<"))) : NULL;
}

static void add_members(member_vector *members, const struct type_reader *types,
			struct raw_die *parent, int depth)
{
	raw_die_each_child (child, parent) {
		int tag = raw_die_tag(&child);
		struct member member = { .is_base = tag == DW_TAG_inheritance,
					 .is_tag = raw_die_tag(parent) == DW_TAG_variant_part };

		if ((tag == DW_TAG_variant_part || tag == DW_TAG_variant) && depth < DEEPEST_TYPE)
			add_members(members, types, &child, depth + 1);
		if ((tag != DW_TAG_member && !member.is_base) || members->count == MOST_MEMBERS ||
		    !find_offset(&child, &member.offset) ||
		    !(member.type = type_of_die(types, &child)))
			continue;
		member.name = member.is_tag
				      ? "tag"
				      : member_name(&types->reader->arena, &child, member.is_base);
		member.size = member.type->size;
		place_bits(&member, &child);
		vector_push(members, member);
	}
}

/* libstdc++'s nodes hold their values in raw bytes, whose template argument is the real type. */
static void add_stored_value(member_vector *members, const struct type_reader *types,
			     struct raw_die *buffer)
{
	const char *name = raw_die_name(buffer);

	if (!name || (!string_starts(name, "__aligned_buffer<") &&
		      !string_starts(name, "__aligned_membuf<")))
		return;
	raw_die_each_child (child, buffer) {
		struct data_type *value = raw_die_tag(&child) == DW_TAG_template_type_parameter
						  ? type_of_die(types, &child)
						  : NULL;

		if (value && value->size && !members->count)
			vector_push(members, { .type = value, .size = value->size });
	}
}

/*
 * A compiler only declares a class whose vtable is in another binary, as those of the streams are.
 * The pointer to that vtable is always first, and is the one member that can be known.
 */
static void add_vtable_pointer(member_vector *members, const struct type_reader *types,
			       const struct raw_die *die)
{
	const struct data_type pointer = { DATA_POINTER, "void*", sizeof(u64) };

	if (raw_die_has(die, DW_AT_declaration) && !die->unit->is_in_c)
		vector_push(members,
			    { "_vptr", arena_copy(&types->reader->arena, &pointer, sizeof(pointer)),
			      .size = pointer.size });
}

static void read_members(member_vector *members, struct type_origin *origin)
{
	if (origin->btf) {
		btf_members_read(members, origin);
		return;
	}

	struct raw_die die = raw_die_of(&origin->types.reader->raw, &origin->die);
	add_stored_value(members, &origin->types, &die);
	if (!members->count)
		add_members(members, &origin->types, &die, 0);
	if (!members->count)
		add_vtable_pointer(members, &origin->types, &die);
}

static void expand(struct data_type *type, int depth);

/* A member that contains its own struct, which only damaged DWARF can describe, is dropped. */
static void expand_struct(struct data_type *type, int depth)
{
	struct type_origin *origin = type->origin;
	member_vector members = { 0 };
	size_t kept = 0;

	read_members(&members, origin);
	vector_each (member, &members) {
		expand(member->type, depth + 1);
		if (member->type->layout)
			members.items[kept++] = *member;
	}
	members.count = kept;
	vector_sort_by(&members, offset); /* rustc reorders members, and lists them as declared */
	type->members = arena_copy(origin->btf ? &origin->btf->arena : &origin->types.reader->arena,
				   members.items, kept * sizeof(struct member));
	type->member_count = kept;
	type->is_open = kept && members.items[kept - 1].type->is_open;
	vector_deinit(&members);
}

/*
 * Never returns 0, which marks a type that cannot be laid out. The targets of pointer members are
 * not hashed, because compilation units differ in how much they know about them.
 */
static u64 hash_layout(const struct data_type *type)
{
	u64 hash = hash_string(0, type->name);

	for (u32 i = 0; i < type->member_count; i++) {
		const struct member *member = &type->members[i];

		hash = hash_string(hash + member->offset, member->name ? member->name : "");
		hash = hash_mix(hash + member->first_bit + 8 * member->size,
				member->type->kind == DATA_POINTER ? 1 : member->type->layout);
	}
	return hash | 1;
}

static void expand(struct data_type *type, int depth)
{
	struct data_type *meaning = type->origin ? type->origin->meaning : NULL;

	if (type->is_expanded || depth > DEEPEST_TYPE)
		return;
	type->is_expanded = true;
	type->layout = 0;
	if (meaning) {
		expand(meaning, depth + 1);
		type->members = meaning->members;
		type->member_count = meaning->member_count;
		type->is_open = meaning->is_open;
	} else if (type->kind == DATA_ARRAY) {
		expand(type->target, depth + 1);
		type->is_open = type->length <= 1;
	} else if (type->origin && type->kind == DATA_STRUCT) {
		expand_struct(type, depth);
	}

	const struct data_type *within = meaning		    ? meaning
					 : type->kind == DATA_ARRAY ? type->target
								    : NULL;
	type->layout = !within || within->layout ? hash_layout(type) : 0;
}

void data_type_expand(struct data_type *type)
{
	expand(type, 0);
}
