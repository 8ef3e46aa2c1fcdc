#include "datatype/model/type_reader.h"

#include <dwarf.h>

#include "binary/dwarf/names.h"
#include "datatype/model/program_index.h"
#include "datatype/model/type_origin.h"

enum {
	SHAPE_DEPTH = 6,
	MOST_DIMENSIONS = 16
};

/* Only the addresses of these are used, as tags for the two kinds of reader_cache() entry. */
static const char type_of_entry, type_of_signature;

static struct data_type *read_type(const struct type_reader *types, struct raw_die *die, int depth);

static struct data_type *read_target(const struct type_reader *types, struct raw_die *die,
				     int depth)
{
	struct raw_die target;

	return raw_die_follow(die, DW_AT_type, &target) ? read_type(types, &target, depth + 1)
							: NULL;
}

static struct data_type *keep(const struct type_reader *types, struct raw_die *die,
			      struct data_type type, struct data_type *meaning)
{
	struct arena *arena = &types->reader->arena;
	struct type_origin origin = { *types, raw_die_handle(die), meaning };

	type.name = arena_string(arena, type.name);
	type.size = type.size < LARGEST_TYPE ? type.size : 0;
	if (meaning || type.kind == DATA_STRUCT)
		type.origin = arena_copy(arena, &origin, sizeof(origin));
	return arena_copy(arena, &type, sizeof(type));
}

/*
 * Deduplicates types, since every compilation unit repeats those of its headers. Structs are not
 * deduplicated: two that look alike may point to types that each unit defines differently.
 */
static struct data_type *keep_once(const struct type_reader *types, struct raw_die *die,
				   struct data_type type, struct data_type *meaning)
{
	u64 signature = hash_string(hash_mix(hash_mix((uintptr_t)type.target, (uintptr_t)meaning) +
						     type.length + type.identity,
					     hash_mix(type.size, type.kind)),
				    type.name);
	void **kept = reader_cache(types->reader, (void *)signature, &type_of_signature);

	return *kept = *kept ?: keep(types, die, type, meaning);
}

static const char *keyword_of(struct raw_die *die)
{
	switch (raw_die_tag(die)) {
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

static u64 hash_members(u64 hash, struct raw_die *die, int depth);

/* Hashes a DIE's type down to the first named type, whose name stands for its contents. */
static u64 hash_type_of(u64 hash, struct raw_die *typed, int depth)
{
	struct raw_die type;

	if (depth > SHAPE_DEPTH || !raw_die_follow_own(typed, DW_AT_type, &type))
		return hash;

	const char *name = raw_die_name(&type);
	hash = hash_string(hash + raw_die_tag(&type), name ? name : "");
	return name ? hash : hash_type_of(hash_members(hash, &type, depth + 2), &type, depth + 1);
}

static u64 hash_members(u64 hash, struct raw_die *die, int depth)
{
	raw_die_each_child (child, die) {
		int tag = raw_die_tag(&child);
		const char *name = tag == DW_TAG_member ? raw_die_name(&child) : NULL;

		if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
			hash = hash_type_of(hash_string(hash + 1, name ? name : ""), &child, depth);
	}
	return hash;
}

static struct data_type *read_named(const struct type_reader *types, struct raw_die *die,
				    enum data_kind kind, int depth)
{
	const char *own = raw_die_name(die);
	AUTO_TEXT struct text name = { 0 };
	Dwarf_Die handle = raw_die_handle(die);
	struct raw_die definition;

	text_add(&name, keyword_of(die));
	if (name.count && !die->unit->is_in_c)
		die_format_scopes(types->reader, &handle, &name);
	text_printable(&name, own ? own : "{...}");

	u64 identity = hash_string(0, text_string(&name) + strlen(keyword_of(die)));
	if (kind == DATA_STRUCT && raw_die_has(die, DW_AT_declaration) &&
	    program_index_definition(types->index, types->reader, identity, &definition))
		return read_type(types, &definition, depth + 1);

	struct data_type type = { kind, text_string(&name),
				  raw_die_own_number(die, DW_AT_byte_size), identity,
				  own ? hash_string(0, own) : 0 };
	if (kind != DATA_STRUCT)
		return keep_once(types, die, type, NULL);
	if (!own)
		type.identity = hash_mix(identity, hash_members(0, die, 0));
	return keep(types, die, type, NULL);
}

/*
 * Outside C, a typedef is replaced by its target unless it names an anonymous struct, because names
 * such as value_type say less than the types that they stand for.
 */
static struct data_type *read_typedef(const struct type_reader *types, struct raw_die *die,
				      int depth)
{
	struct data_type *meaning = read_target(types, die, depth);
	const char *own = raw_die_name(die);
	bool names_it = meaning && meaning->kind == DATA_STRUCT && !meaning->tag;

	if (!meaning || !own || (!names_it && !die->unit->is_in_c))
		return meaning;

	AUTO_FREE char *name = string_make_printable(string_copy(own));
	struct data_type type = *meaning;
	type.name = name;
	type.is_expanded = false;
	if (names_it)
		type.identity = type.tag = hash_string(0, own);
	return keep_once(types, die, type, meaning);
}

static struct data_type *derive(const struct type_reader *types, struct raw_die *die,
				struct data_type type, const char *suffix)
{
	AUTO_TEXT struct text name = { 0 };

	text_add(&name, type.target ? type.target->name : "void");
	text_add(&name, suffix);
	type.name = text_string(&name);
	type.identity = hash_string(type.target ? type.target->identity : 0, suffix);
	return keep_once(types, die, type, NULL);
}

static u64 length_of(struct raw_die *range)
{
	/* An upper bound that is missing, or is not a constant, gives 0. */
	return raw_die_number(range, DW_AT_count,
			      raw_die_number(range, DW_AT_upper_bound, UINT64_MAX) + 1);
}

static struct data_type *read_array(const struct type_reader *types, struct raw_die *die, int depth)
{
	struct data_type *type = read_target(types, die, depth);
	u64 lengths[MOST_DIMENSIONS] = { 0 };
	size_t count = 0;

	raw_die_each_child (range, die) {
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

static struct data_type *make_type(const struct type_reader *types, struct raw_die *die, int depth)
{
	u64 encoding =
		raw_die_tag(die) == DW_TAG_base_type ? raw_die_own_number(die, DW_AT_encoding) : 0;
	struct raw_die whole;

	if (raw_die_has(die, DW_AT_signature) && raw_die_follow(die, DW_AT_signature, &whole))
		return read_type(types, &whole, depth + 1);
	switch (raw_die_tag(die)) {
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

static struct data_type *read_type(const struct type_reader *types, struct raw_die *die, int depth)
{
	struct data_type *type = *reader_cache(types->reader, die->bytes, &type_of_entry);

	if (type || depth > DEEPEST_TYPE)
		return type;
	type = make_type(types, die, depth);
	return *reader_cache(types->reader, die->bytes, &type_of_entry) = type;
}

struct data_type *type_defined_by(const struct type_reader *types, struct raw_die *die)
{
	return read_type(types, die, 0);
}

struct data_type *type_of_die(const struct type_reader *types, struct raw_die *typed)
{
	return read_target(types, typed, 0);
}
