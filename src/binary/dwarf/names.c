#include "binary/dwarf/names.h"

#include <dwarf.h>

#include "binary/dwarf/functions.h"
#include "binary/symbols/demangle.h"

enum {
	MOST_HOPS = 8
};

/* A DIE has no link to its parent, so the DIEs that give names to their children are indexed. */
struct name_scope {
	const void *start, *end; /* of the DIE and its descendants */
	const char *name;
	u32 outer;
};

typedef VECTOR(struct name_scope) scope_vector;

static const char index_of_scopes, name_of_function;

bool language_is_c(u64 language)
{
	return language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
	       language == DW_LANG_C11;
}

bool die_is_in_c(Dwarf_Die *die)
{
	Dwarf_Die unit;

	return dwarf_diecu(die, &unit, NULL, NULL) && language_is_c(dwarf_srclang(&unit));
}

static const char *scope_name(Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);

	switch (dwarf_tag(die)) {
	case DW_TAG_namespace:
		return name ? name : "(anonymous namespace)";
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return name;
	default:
		return NULL;
	}
}

/* `end` is where the parent's descendants end. */
static void add_scopes(scope_vector *scopes, Dwarf_Die *parent, u32 outer, const void *end,
		       int depth)
{
	Dwarf_Die child, next;

	for (bool more = dwarf_child(parent, &child) == 0; more; child = next) {
		const char *name = dwarf_haschildren(&child) > 0 ? scope_name(&child) : NULL;

		more = dwarf_siblingof(&child, &next) == 0;
		if (!name || depth == DEEPEST_DIE)
			continue;
		vector_push(scopes, { child.addr, more ? next.addr : end, name, outer });
		add_scopes(scopes, &child, scopes->count - 1, vector_last(scopes)->end, depth + 1);
	}
}

static const scope_vector *scopes_around(struct dwarf_reader *reader, Dwarf_Die *die)
{
	void **cached = reader_cache(reader, die->cu, &index_of_scopes);
	scope_vector scopes = { 0 };
	Dwarf_Die unit;

	if (*cached)
		return *cached;
	if (!die_is_in_c(die) && dwarf_diecu(die, &unit, NULL, NULL))
		add_scopes(&scopes, &unit, NO_ID, (void *)UINTPTR_MAX, 0);
	reader_keep(reader, &scopes);
	return *cached = arena_copy(&reader->arena, &scopes, sizeof(scopes));
}

static void format_scope(const scope_vector *scopes, u32 scope, struct text *text)
{
	if (scope == NO_ID)
		return;
	format_scope(scopes, scopes->items[scope].outer, text);
	text_printable(text, scopes->items[scope].name);
	text_add(text, "::");
}

/* A definition may stand outside the scope of its declaration. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attribute;

	for (int hops = 0; hops < MOST_HOPS; hops++) {
		if (!dwarf_attr(&die, DW_AT_abstract_origin, &attribute) &&
		    !dwarf_attr(&die, DW_AT_specification, &attribute))
			break;
		if (!dwarf_formref_die(&attribute, &(Dwarf_Die){ 0 }))
			break;
		dwarf_formref_die(&attribute, &die);
	}
	return die;
}

void die_format_scopes(struct dwarf_reader *reader, Dwarf_Die *die, struct text *text)
{
	Dwarf_Die declaration = declaration_of(*die);
	const scope_vector *scopes = scopes_around(reader, &declaration);
	const void *place = declaration.addr;
	u32 scope = vector_partition_point(scopes, one, one->start < place) - 1;

	while (scope != NO_ID && scopes->items[scope].end <= place)
		scope = scopes->items[scope].outer;
	format_scope(scopes, scope, text);
}

const char *die_function_name(struct dwarf_reader *reader, Dwarf_Die *function, bool demangles)
{
	Dwarf_Die declaration = declaration_of(*function);
	const char *known = *reader_cache(reader, declaration.addr, &name_of_function);

	if (known)
		return known;

	const char *linked = die_string(function, DW_AT_linkage_name),
		   *plain = dwarf_diename(function);
	AUTO_FREE char *demangled = linked && demangles ? demangle(linked) : NULL;
	AUTO_TEXT struct text name = { 0 };

	if (!plain && dwarf_hasattr_integrate(function, DW_AT_name))
		die_mark_damaged(&declaration, DEBUG_STR);
	if (demangled || (linked && !demangles)) {
		text_printable(&name, demangled ? demangled : linked);
	} else {
		die_format_scopes(reader, function, &name);
		text_printable(&name, plain ? plain : "??");
	}
	return *reader_cache(reader, declaration.addr, &name_of_function) =
		       arena_string(&reader->arena, text_string(&name));
}
