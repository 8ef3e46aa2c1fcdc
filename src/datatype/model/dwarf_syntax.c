/* Reads a declaration from DWARF. */
#include <dwarf.h>

#include "base/sort.h"
#include "binary/dwarf/line_table.h"
#include "binary/dwarf/names.h"
#include "binary/system_source.h"
#include "datatype/model/placement.h"
#include "datatype/model/program_index.h"
#include "datatype/model/syntax_reader.h"

enum {
	GO_EMBEDDED_FIELD = 0x2903 /* an attribute of Go's own */
};

static syntax_filler fill;

static bool die_has_flag(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	bool is_set;

	return dwarf_formflag(dwarf_attr(die, name, &attribute), &is_set) == 0 && is_set;
}

static struct dwarf_reader *dwarf_of(const struct syntax_reader *reader)
{
	return reader->origin->types.reader;
}

static struct raw_die raw_of(const struct syntax_reader *reader, const Dwarf_Die *die)
{
	return raw_die_of(&dwarf_of(reader)->raw, die);
}

/* Much quicker than die_number() where the attribute is missing. */
static u64 own_number(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : 0;
}

static bool is_struct(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_structure_type || dwarf_tag(die) == DW_TAG_class_type;
}

static bool is_tagged(Dwarf_Die *die)
{
	return is_struct(die) || dwarf_tag(die) == DW_TAG_union_type ||
	       dwarf_tag(die) == DW_TAG_enumeration_type;
}

static const struct type_syntax *read_die(struct syntax_reader *reader, Dwarf_Die *die,
					  bool is_deep)
{
	Dwarf_Die whole = *die;

	if (dwarf_hasattr(die, DW_AT_signature))
		die_follow(die, DW_AT_signature, &whole);
	is_deep |= is_tagged(&whole) && !dwarf_diename(&whole);
	if (is_deep && is_tagged(&whole) && dwarf_hasattr(&whole, DW_AT_declaration)) {
		struct raw_die declared = raw_of(reader, &whole);
		const struct data_type *defined =
			type_defined_by(&reader->origin->types, &declared);

		whole = defined && defined->origin ? defined->origin->die : whole;
	}
	return syntax_read(reader, whole.addr, &whole, is_deep, fill);
}

static const struct type_syntax *read_target(struct syntax_reader *reader, Dwarf_Die *typed,
					     bool is_deep)
{
	Dwarf_Die target;

	return die_follow(typed, DW_AT_type, &target) ? read_die(reader, &target, is_deep) : NULL;
}

static const char *qualified_name(struct syntax_reader *reader, Dwarf_Die *die)
{
	AUTO_TEXT struct text name = { 0 };

	if (!dwarf_diename(die))
		return NULL;
	if (reader->declaration->language == LANGUAGE_CXX)
		die_format_scopes(dwarf_of(reader), die, &name);
	text_add(&name, dwarf_diename(die));
	return syntax_name(reader, text_string(&name));
}

static u64 stated_alignment(Dwarf_Die *die)
{
	u64 alignment = own_number(die, DW_AT_alignment);

	return is_alignment(alignment) ? alignment : 0;
}

static u64 place_in_file(Dwarf_Die *die)
{
	return own_number(die, DW_AT_decl_line) << 16 | own_number(die, DW_AT_decl_column);
}

/* C gives a tag that is defined inside a struct the scope of the file, so only its place tells. */
static bool is_defined_in_whole(const struct syntax_reader *reader, Dwarf_Die *die)
{
	Dwarf_Die whole = reader->origin->die;

	if (reader->declaration->language != LANGUAGE_C || die->cu != whole.cu ||
	    own_number(die, DW_AT_decl_file) != own_number(&whole, DW_AT_decl_file) ||
	    place_in_file(die) <= place_in_file(&whole))
		return false;
	die_each_child (member, &whole) {
		if (place_in_file(&member) >= place_in_file(die))
			return true;
	}
	return false;
}

static enum visibility visibility_of(Dwarf_Die *member, Dwarf_Die *outer)
{
	u64 usual = dwarf_tag(outer) == DW_TAG_class_type ? DW_ACCESS_private : DW_ACCESS_public;

	switch (own_number(member, DW_AT_accessibility) ?: usual) {
	case DW_ACCESS_private:
		return VISIBLE_PRIVATE;
	case DW_ACCESS_protected:
		return VISIBLE_PROTECTED;
	default:
		return VISIBLE_PUBLIC;
	}
}

static bool read_member(struct syntax_reader *reader, Dwarf_Die *die, Dwarf_Die *outer,
			struct declared_member *member)
{
	struct raw_die raw = raw_of(reader, die);
	const char *name = dwarf_diename(die);
	const struct type_syntax *type = read_target(reader, die, true);
	struct member place = { .size = type ? type->size : 0 };

	if (!type || !member_read_place(&place, &raw))
		return false;
	*member = (struct declared_member){
		syntax_name(reader, name),
		type,
		8 * place.offset + place.first_bit,
		/* rustc states the alignment of every member, and has no attribute for one. */
		reader->declaration->language == LANGUAGE_RUST ? 0 : stated_alignment(die),
		place.bits,
		.visibility = visibility_of(die, outer),
		.is_mutable = dwarf_hasattr(die, DW_AT_mutable),
		.is_embedded = die_has_flag(die, GO_EMBEDDED_FIELD),
	};
	if (dwarf_tag(die) == DW_TAG_inheritance)
		member->role = ROLE_BASE;
	else if (name && string_starts(name, "_vptr") && dwarf_hasattr(die, DW_AT_artificial))
		member->role = ROLE_VTABLE;
	return true;
}

/*
 * Compilers only declare a class that another binary instantiates, such as std::string. Those
 * consist of pointers and sizes, so such a member fills the room up to the next one.
 */
static void size_declared_classes(struct syntax_reader *reader, const struct type_syntax *whole)
{
	for (u32 i = 0; whole->form == SYNTAX_STRUCT && i < whole->member_count; i++) {
		struct declared_member *member = &whole->members[i];
		u64 end = i + 1 < whole->member_count ? member[1].position : 8 * whole->size;
		struct type_syntax sized = *member->type;

		if (sized.alignment || member->role != ROLE_DATA || end <= member->position ||
		    (member->position | end) % 64)
			continue;
		sized.size = (end - member->position) / 8;
		sized.alignment = sizeof(u64);
		member->type = arena_copy(&reader->declaration->arena, &sized, sizeof(sized));
	}
}

static void fill_members(struct syntax_reader *reader, Dwarf_Die *die, struct type_syntax *type)
{
	declared_vector members = { 0 };

	die_each_child (child, die) {
		int tag = dwarf_tag(&child);
		struct declared_member member;

		type->is_irregular |= tag == DW_TAG_variant_part;
		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&child, DW_AT_declaration))
			continue;
		if (!syntax_may_go_on(reader))
			break;
		if (read_member(reader, &child, die, &member))
			vector_push(&members, member);
		else
			type->is_irregular = true; /* such as a virtual base */
	}
	if (reader->declaration->language == LANGUAGE_RUST)
		vector_sort_by(&members, position);
	syntax_take_members(reader, type, &members);
	size_declared_classes(reader, type);
	type->stated_alignment = stated_alignment(die);
}

static void fill_enumerators(struct syntax_reader *reader, Dwarf_Die *die, struct type_syntax *type)
{
	declared_vector members = { 0 };

	die_each_child (child, die) {
		if (!syntax_may_go_on(reader))
			break;
		vector_push(&members, { syntax_name(reader, dwarf_diename(&child)) ?: "?",
					.position = own_number(&child, DW_AT_const_value) });
	}
	syntax_take_members(reader, type, &members);
}

static void fill_tagged(struct syntax_reader *reader, Dwarf_Die *die, bool is_deep,
			struct type_syntax *type)
{
	int tag = dwarf_tag(die);

	type->name = qualified_name(reader, die);
	type->word = tag == DW_TAG_enumeration_type ? "enum"
		     : tag == DW_TAG_union_type	    ? "union"
		     : tag == DW_TAG_class_type	    ? "class"
						    : "struct";
	if (!is_deep || dwarf_hasattr(die, DW_AT_declaration))
		return;
	type->is_defined_in_place = !type->name || is_defined_in_whole(reader, die);
	type->form = is_struct(die)		? SYNTAX_STRUCT
		     : tag == DW_TAG_union_type ? SYNTAX_UNION
						: SYNTAX_ENUM;
	if (type->form != SYNTAX_ENUM)
		fill_members(reader, die, type);
	else if (type->is_defined_in_place)
		fill_enumerators(reader, die, type);
}

static void fill_built_in(struct syntax_reader *reader, Dwarf_Die *die, struct type_syntax *type)
{
	if (dwarf_tag(die) == DW_TAG_unspecified_type)
		type->size = sizeof(u64); /* decltype(nullptr) */
	if (own_number(die, DW_AT_encoding) != DW_ATE_complex_float)
		return;
	type->alignment = type->size / 2;
	if (reader->declaration->language != LANGUAGE_GO)
		type->name = type->size == 8	? "_Complex float"
			     : type->size == 16 ? "_Complex double"
						: "_Complex long double";
}

static void fill_pointer(struct syntax_reader *reader, Dwarf_Die *die, struct type_syntax *type)
{
	int tag = dwarf_tag(die);
	Dwarf_Die class;

	type->form = SYNTAX_POINTER;
	type->word = tag == DW_TAG_reference_type	   ? "&"
		     : tag == DW_TAG_rvalue_reference_type ? "&&"
							   : "*";
	type->target = type->name ? NULL : read_target(reader, die, false);
	type->size = type->alignment = sizeof(u64);
	if (tag != DW_TAG_ptr_to_member_type || !die_follow(die, DW_AT_containing_type, &class))
		return;
	type->word = arena_format(&reader->declaration->arena, "%s::*",
				  read_die(reader, &class, false)->name ?: "?");
	type->size *= type->target && type->target->form == SYNTAX_FUNCTION ? 2 : 1;
}

static void fill_function(struct syntax_reader *reader, Dwarf_Die *die, struct type_syntax *type)
{
	bool has_prototype =
		reader->declaration->language != LANGUAGE_C || die_has_flag(die, DW_AT_prototyped);
	declared_vector parameters = { 0 };

	type->form = SYNTAX_FUNCTION;
	type->target = read_target(reader, die, false);
	type->has_length = has_prototype;
	die_each_child (child, die) {
		if (!has_prototype || !syntax_may_go_on(reader))
			break;
		if (!dwarf_hasattr(&child, DW_AT_artificial))
			vector_push(&parameters, { .type = read_target(reader, &child, false) });
	}
	syntax_take_members(reader, type, &parameters);
}

/* One DIE has all the dimensions, of which `range` is the outermost that is still to be read. */
static void fill_dimension(struct syntax_reader *reader, Dwarf_Die *array, Dwarf_Die *range,
			   bool is_deep, struct type_syntax *type)
{
	struct type_syntax inner = { 0 };
	Dwarf_Die next;

	type->form = SYNTAX_ARRAY;
	type->has_length =
		dwarf_hasattr(range, DW_AT_count) || dwarf_hasattr(range, DW_AT_upper_bound);
	type->length = die_number(range, DW_AT_count,
				  die_number(range, DW_AT_upper_bound, UINT64_MAX) + 1);
	if (dwarf_siblingof(range, &next) != 0 || reader->depth >= DEEPEST_TYPE) {
		type->target = read_target(reader, array, is_deep);
		return;
	}
	reader->depth++;
	fill_dimension(reader, array, &next, is_deep, &inner);
	reader->depth--;
	type->target = syntax_keep(reader, &inner);
}

static void fill_array(struct syntax_reader *reader, Dwarf_Die *die, bool is_deep,
		       struct type_syntax *type)
{
	bool is_vector = dwarf_hasattr(die, DW_AT_GNU_vector);
	Dwarf_Die range;

	if (dwarf_child(die, &range) != 0)
		return;
	fill_dimension(reader, die, &range, is_deep || is_vector, type);
	if (!is_vector || !type->target)
		return;

	u64 size = own_number(die, DW_AT_byte_size) ?: type->length * type->target->size;
	*type = (struct type_syntax){ SYNTAX_NAME,
				      arena_format(&reader->declaration->arena,
						   "%s __attribute__((vector_size(%" PRIu64 ")))",
						   type->target->name ?: "?", size),
				      .size = size, .alignment = size };
}

static unsigned qualifier_of(int tag)
{
	return tag == DW_TAG_const_type	     ? QUALIFIER_CONST
	       : tag == DW_TAG_volatile_type ? QUALIFIER_VOLATILE
	       : tag == DW_TAG_restrict_type ? QUALIFIER_RESTRICT
	       : tag == DW_TAG_atomic_type   ? QUALIFIER_ATOMIC
					     : 0;
}

static void fill(struct syntax_reader *reader, const void *description, bool is_deep,
		 struct type_syntax *type)
{
	Dwarf_Die die = *(const Dwarf_Die *)description;

	type->size = own_number(&die, DW_AT_byte_size);
	if (is_tagged(&die)) {
		fill_tagged(reader, &die, is_deep, type);
		return;
	}
	type->name = syntax_name(reader, dwarf_diename(&die));
	switch (dwarf_tag(&die)) {
	case DW_TAG_base_type:
	case DW_TAG_unspecified_type:
		fill_built_in(reader, &die, type);
		break;
	case DW_TAG_typedef:
		type->name = qualified_name(reader, &die);
		type->target = is_deep ? read_target(reader, &die, true) : NULL;
		type->alignment = stated_alignment(&die);
		break;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
	case DW_TAG_ptr_to_member_type:
		fill_pointer(reader, &die, type);
		break;
	case DW_TAG_subroutine_type:
		fill_function(reader, &die, type);
		break;
	case DW_TAG_array_type:
		fill_array(reader, &die, is_deep, type);
		break;
	default:
		type->form = SYNTAX_QUALIFIER;
		type->qualifier = qualifier_of(dwarf_tag(&die));
		type->target = read_target(reader, &die, is_deep);
	}
}

/* The units that dwz makes may name no language. */
static enum source_language language_of(Dwarf_Die *unit, const char *scopes)
{
	switch (dwarf_srclang(unit)) {
	case -1:
		return *scopes ? LANGUAGE_CXX : LANGUAGE_C;
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
		return LANGUAGE_CXX;
	case DW_LANG_Rust:
		return LANGUAGE_RUST;
	case DW_LANG_Go:
		return LANGUAGE_GO;
	default:
		return die_is_in_c(unit) ? LANGUAGE_C : LANGUAGE_OTHER;
	}
}

/* The debug info of Rust and Go has no files for types. */
static bool is_of_system(const char *path, const char *name)
{
	static const char *const scopes[] = { "std::",	  "__gnu_cxx::", "core::",
					      "alloc::",  "hashbrown::", "runtime.",
					      "runtime/", "internal/",	 "sync." };
	bool is_found = false;

	if (path)
		return source_is_of_system(path);
	array_each (scope, scopes)
		is_found |= string_starts(name, *scope);
	return is_found;
}

static void read_place(struct syntax_reader *reader, Dwarf_Die *die, Dwarf_Die *unit)
{
	struct declaration *declaration = reader->declaration;
	AUTO_TEXT struct text name = { 0 };
	Dwarf_Half version = 0;

	die_format_scopes(dwarf_of(reader), die, &name);
	declaration->language = language_of(unit, text_string(&name));
	text_add(&name, dwarf_diename(die) ?: "");
	if (dwarf_hasattr(die, DW_AT_decl_file) && dwarf_hasattr(unit, DW_AT_stmt_list))
		declaration->path =
			syntax_name(reader, line_table_file(line_table_of(dwarf_of(reader), unit),
							    own_number(die, DW_AT_decl_file)));
	dwarf_cu_info(unit->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
	declaration->omits_atomic = declaration->language == LANGUAGE_C && version < 5;
	declaration->line = own_number(die, DW_AT_decl_line);
	declaration->is_of_system = is_of_system(declaration->path, text_string(&name));
}

static void compare_start(struct syntax_reader *reader, Dwarf_Die *other)
{
	const struct type_syntax *whole = reader->declaration->whole;
	u32 count = 0;

	if (!is_struct(other))
		return;
	die_each_child (child, other) {
		struct declared_member member;

		if (dwarf_tag(&child) != DW_TAG_member)
			continue;
		if (count == whole->member_count || !whole->members[count].name ||
		    !string_equals(dwarf_diename(&child) ?: "", whole->members[count].name) ||
		    !read_member(reader, &child, other, &member) ||
		    !syntax_members_agree(&member, &whole->members[count]))
			break;
		count++;
	}

	const char *name = dwarf_diename(other);
	bool is_itself = other->addr == reader->origin->die.addr ||
			 (name && whole->name && string_equals(name, whole->name));
	if (!is_itself)
		syntax_note_common_start(reader, count, name);
}

/* The index has the program's named structs, and the unit has those that only a typedef names. */
static void find_relatives(struct syntax_reader *reader, Dwarf_Die *unit, u64 tag)
{
	const struct program_index *index = reader->origin->types.index;
	struct slice embeddings = program_index_embeddings(index, tag);
	Dwarf_Die other;

	for (size_t i = embeddings.start; i < embeddings.end; i++)
		reader->declaration->is_in_union |=
			reader_die_at(dwarf_of(reader), index->embeddings.items[i].entry, &other) &&
			dwarf_tag(&other) == DW_TAG_union_type;
	if (reader->declaration->language != LANGUAGE_C)
		return;
	die_each_child (sibling, unit)
		compare_start(reader, &sibling);
	vector_each (definition, &index->definitions) {
		if (reader_die_at(dwarf_of(reader), definition->entry, &other))
			compare_start(reader, &other);
	}
}

void dwarf_declaration_read(struct syntax_reader *reader, u64 tag)
{
	Dwarf_Die die = reader->origin->die, unit;
	bool has_unit = dwarf_diecu(&die, &unit, NULL, NULL);

	if (has_unit)
		read_place(reader, &die, &unit);
	reader->declaration->whole = read_die(reader, &die, true);
	if (has_unit)
		find_relatives(reader, &unit, tag);
}
