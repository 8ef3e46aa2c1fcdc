#include "binary/types/type_reader.h"

#include <dwarf.h>

#include "binary/dwarf/expression.h"
#include "binary/dwarf/location_list.h"
#include "binary/dwarf/names.h"
#include "binary/types/program_index.h"

enum {
	DEEPEST_TYPE = 64,
	SHAPE_DEPTH = 6,
	MOST_MEMBERS = UINT16_MAX,
	MOST_DIMENSIONS = 16
};

#define LARGEST_TYPE BIT(40)

struct type_origin {
	struct type_reader types;
	Dwarf_Die die;
	struct data_type *meaning; /* of a typedef */
};

typedef VECTOR(struct member) member_vector;

static const char type_of_entry, type_of_likeness;

/* Much quicker than die_number() where the attribute is missing. */
static u64 own_number(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : 0;
}

static struct data_type *read_type(const struct type_reader *types, Dwarf_Die *die, int depth);

static struct data_type *read_target(const struct type_reader *types, Dwarf_Die *die, int depth)
{
	Dwarf_Die target;

	return die_follow(die, DW_AT_type, &target) ? read_type(types, &target, depth + 1) : NULL;
}

/*
 * Every unit describes the types of its headers anew. Those that are alike in all that `likeness`
 * hashes are kept, and later expanded, only once.
 */
static struct data_type *keep(const struct type_reader *types, Dwarf_Die *die,
			      struct data_type type, struct data_type *meaning, u64 shape)
{
	struct arena *arena = &types->reader->arena;
	struct type_origin origin = { *types, *die, meaning };
	u64 likeness = hash_string(hash_mix(hash_mix((uintptr_t)type.target, (uintptr_t)meaning) +
						    type.length + type.identity,
					    hash_mix(type.size, shape)),
				   type.name);
	void **kept = reader_cache(types->reader, (void *)likeness, &type_of_likeness);

	if (*kept)
		return *kept;
	type.name = arena_string(arena, type.name);
	type.origin = arena_copy(arena, &origin, sizeof(origin));
	type.size = type.size < LARGEST_TYPE ? type.size : 0;
	return *kept = arena_copy(arena, &type, sizeof(type));
}

static const char *keyword_of(Dwarf_Die *die)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_structure_type:
		return "struct ";
	case DW_TAG_class_type:
		return "class ";
	case DW_TAG_union_type:
		return "union ";
	case DW_TAG_enumeration_type:
		return "enum ";
	default:
		return "";
	}
}

static u64 hash_members(u64 hash, Dwarf_Die *die, int depth);

/* As far as the first name, which stands for the rest. */
static u64 hash_type_of(u64 hash, Dwarf_Die *typed, int depth)
{
	Dwarf_Attribute attribute;
	Dwarf_Die type;

	if (depth > SHAPE_DEPTH ||
	    !dwarf_formref_die(dwarf_attr(typed, DW_AT_type, &attribute), &type))
		return hash;

	const char *name = dwarf_diename(&type);
	hash = hash_string(hash + dwarf_tag(&type), name ? name : "");
	return name ? hash : hash_type_of(hash_members(hash, &type, depth + 2), &type, depth + 1);
}

static u64 hash_members(u64 hash, Dwarf_Die *die, int depth)
{
	die_each_child (child, die) {
		int tag = dwarf_tag(&child);
		const char *name = tag == DW_TAG_member ? dwarf_diename(&child) : NULL;

		if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
			hash = hash_type_of(hash_string(hash + 1, name ? name : ""), &child, depth);
	}
	return hash;
}

static struct data_type *read_named(const struct type_reader *types, Dwarf_Die *die,
				    enum data_kind kind, int depth)
{
	const char *own = dwarf_diename(die);
	AUTO_TEXT struct text name = { 0 };
	Dwarf_Die definition;

	text_add(&name, keyword_of(die));
	if (name.count)
		die_format_scopes(types->reader, die, &name);
	text_printable(&name, own ? own : "{...}");

	u64 identity = hash_string(0, text_string(&name) + strlen(keyword_of(die)));
	if (kind == DATA_STRUCT && dwarf_hasattr(die, DW_AT_declaration) &&
	    program_index_definition(types->index, types->reader, identity, &definition))
		return read_type(types, &definition, depth + 1);

	struct data_type type = { kind, text_string(&name), own_number(die, DW_AT_byte_size),
				  identity, own ? hash_string(0, own) : 0 };
	u64 shape = kind == DATA_STRUCT ? hash_members(0, die, 0) : 0;
	if (!own)
		type.identity = hash_mix(identity, shape);
	return keep(types, die, type, NULL, shape);
}

/* In C++ and Rust, names such as value_type say less than what they stand for. */
static struct data_type *read_typedef(const struct type_reader *types, Dwarf_Die *die, int depth)
{
	struct data_type *meaning = read_target(types, die, depth);
	const char *own = dwarf_diename(die);
	bool names_it = meaning && meaning->kind == DATA_STRUCT && !meaning->tag;

	if (!meaning || !own || (!names_it && !die_is_in_c(die)))
		return meaning;

	AUTO_FREE char *name = string_make_printable(string_copy(own));
	struct data_type type = *meaning;
	type.name = name;
	type.is_expanded = false;
	if (names_it)
		type.identity = type.tag = hash_string(0, own);
	return keep(types, die, type, meaning, 0);
}

static struct data_type *derive(const struct type_reader *types, Dwarf_Die *die,
				struct data_type type, const char *suffix)
{
	AUTO_TEXT struct text name = { 0 };

	text_add(&name, type.target ? type.target->name : "void");
	text_add(&name, suffix);
	type.name = text_string(&name);
	type.identity = hash_string(type.target ? type.target->identity : 0, suffix);
	return keep(types, die, type, NULL, 0);
}

static u64 length_of(Dwarf_Die *range)
{
	/* An upper bound that is missing, or is not a constant, gives 0. */
	return die_number(range, DW_AT_count, die_number(range, DW_AT_upper_bound, UINT64_MAX) + 1);
}

static struct data_type *read_array(const struct type_reader *types, Dwarf_Die *die, int depth)
{
	struct data_type *type = read_target(types, die, depth);
	u64 lengths[MOST_DIMENSIONS] = { 0 };
	size_t count = 0;

	die_each_child (range, die) {
		if (count < MOST_DIMENSIONS)
			lengths[count++] = length_of(&range);
	}
	for (count = MAX(count, 1); type && count-- > 0;) {
		struct data_type array = { DATA_ARRAY, .target = type, .length = lengths[count] };

		if (__builtin_mul_overflow(array.length, type->size, &array.size))
			array.size = 0;
		type = derive(types, die, array, "[]");
	}
	return type;
}

static struct data_type *make_type(const struct type_reader *types, Dwarf_Die *die, int depth)
{
	u64 encoding = dwarf_tag(die) == DW_TAG_base_type ? own_number(die, DW_AT_encoding) : 0;
	Dwarf_Die whole;

	if (dwarf_hasattr(die, DW_AT_signature) && die_follow(die, DW_AT_signature, &whole))
		return read_type(types, &whole, depth + 1);
	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
	case DW_TAG_ptr_to_member_type:
		return read_named(types, die,
				  encoding == DW_ATE_float || encoding == DW_ATE_complex_float
					  ? DATA_FLOAT
					  : DATA_INTEGER,
				  depth);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return read_named(types, die, DATA_STRUCT, depth);
	case DW_TAG_typedef:
		return read_typedef(types, die, depth);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return derive(types, die,
			      (struct data_type){ DATA_POINTER, .size = sizeof(u64),
						  .target = read_target(types, die, depth) },
			      "*");
	case DW_TAG_subroutine_type:
		return derive(types, die,
			      (struct data_type){ DATA_FUNCTION,
						  .target = read_target(types, die, depth) },
			      "()");
	case DW_TAG_array_type:
		return read_array(types, die, depth);
	default: /* a qualifier */
		return read_target(types, die, depth);
	}
}

static struct data_type *read_type(const struct type_reader *types, Dwarf_Die *die, int depth)
{
	struct data_type *type = *reader_cache(types->reader, die->addr, &type_of_entry);

	if (type || depth > DEEPEST_TYPE)
		return type;
	type = make_type(types, die, depth);
	return *reader_cache(types->reader, die->addr, &type_of_entry) = type;
}

struct data_type *type_defined_by(const struct type_reader *types, Dwarf_Die *die)
{
	return read_type(types, die, 0);
}

struct data_type *type_of_die(const struct type_reader *types, Dwarf_Die *typed)
{
	return read_target(types, typed, 0);
}

/* False for a static member, and for a virtual base, whose place only the object knows. */
static bool find_offset(Dwarf_Die *die, u64 *offset)
{
	Dwarf_Attribute attribute;
	struct dwarf_operation operation;
	struct cursor expression;

	*offset = 0;
	if (!dwarf_attr(die, DW_AT_data_member_location, &attribute))
		return !dwarf_hasattr(die, DW_AT_declaration);
	if (dwarf_formudata(&attribute, offset) == 0)
		return *offset < LARGEST_TYPE;
	if (!location_is_single(&attribute, &expression) ||
	    !expression_next(&expression, &operation))
		return false;
	*offset = operation.number;
	return operation.code == DW_OP_plus_uconst && !expression.left && *offset < LARGEST_TYPE;
}

/* Before DWARF 5, bits are counted from the top of a word of the member's type. */
static void place_bits(struct member *member, Dwarf_Die *die)
{
	if (!dwarf_hasattr(die, DW_AT_bit_size))
		return;

	u64 bits = MAX(MIN(own_number(die, DW_AT_bit_size), 64), 1);
	u64 first = 8 * member->offset + own_number(die, DW_AT_data_bit_offset);
	if (dwarf_hasattr(die, DW_AT_bit_offset))
		first += 8 * die_number(die, DW_AT_byte_size, member->size) - bits -
			 (s32)die_number(die, DW_AT_bit_offset, 0);
	member->offset = first / 8 % LARGEST_TYPE;
	member->first_bit = first % 8;
	member->bits = bits;
	member->size = (member->first_bit + bits + 7) / 8;
}

static const char *member_name(struct arena *arena, Dwarf_Die *die, bool is_base)
{
	Dwarf_Die base;
	const char *name = is_base && die_follow(die, DW_AT_type, &base) ? dwarf_diename(&base)
									 : dwarf_diename(die);

	/* Compilers end it with the class, after a dot that would read as a step of a path. */
	if (name && string_starts(name, "_vptr"))
		return "_vptr";
	return name ? string_make_printable(arena_copy(arena, name, strcspn(name, "<"))) : NULL;
}

static void add_members(member_vector *members, const struct type_reader *types, Dwarf_Die *parent,
			int depth)
{
	die_each_child (child, parent) {
		int tag = dwarf_tag(&child);
		struct member member = { .is_base = tag == DW_TAG_inheritance,
					 .is_tag = dwarf_tag(parent) == DW_TAG_variant_part };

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

/* The nodes of libstdc++'s containers hold their values in raw bytes, of the type that they are
 * made for. */
static void add_stored_value(member_vector *members, const struct type_reader *types,
			     Dwarf_Die *buffer)
{
	const char *name = dwarf_diename(buffer);

	if (!name || (!string_starts(name, "__aligned_buffer<") &&
		      !string_starts(name, "__aligned_membuf<")))
		return;
	die_each_child (child, buffer) {
		struct data_type *value = dwarf_tag(&child) == DW_TAG_template_type_parameter
						  ? type_of_die(types, &child)
						  : NULL;

		if (value && value->size && !members->count)
			vector_push(members, { .type = value, .size = value->size });
	}
}

static void expand(struct data_type *type, int depth);

/* A type that holds itself, as only a damaged file has, loses that member. */
static void expand_struct(struct data_type *type, int depth)
{
	struct type_origin *origin = type->origin;
	member_vector members = { 0 };
	size_t kept = 0;

	add_stored_value(&members, &origin->types, &origin->die);
	if (!members.count)
		add_members(&members, &origin->types, &origin->die, 0);
	vector_each (member, &members) {
		expand(member->type, depth + 1);
		if (!member->type->layout)
			continue;
		members.items[kept++] = *member;
	}
	members.count = kept;
	reader_keep(origin->types.reader, &members);
	type->members = members.items;
	type->member_count = kept;
	type->is_open = kept && members.items[kept - 1].type->is_open;
}

static void expand(struct data_type *type, int depth)
{
	struct data_type *meaning = type->origin->meaning;
	u64 layout = hash_string(0, type->name);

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
	} else if (type->kind == DATA_STRUCT) {
		expand_struct(type, depth);
	}
	for (const struct member *member = type->members;
	     member && member < type->members + type->member_count; member++)
		layout = hash_string(
			hash_string(layout + member->offset, member->name ? member->name : ""),
			member->type->name);

	const struct data_type *within = meaning		    ? meaning
					 : type->kind == DATA_ARRAY ? type->target
								    : NULL;
	type->layout = !within || within->layout ? layout | 1 : 0;
}

void data_type_expand(struct data_type *type)
{
	expand(type, 0);
}
