#include "binary/dwarf/functions.h"

#include <dwarf.h>

#include "base/sort.h"

struct function_range {
	u64 start, end;
	Dwarf_Die die;
};

typedef VECTOR(struct function_range) function_vector;

static const char index_of_functions;

static void add_ranges(function_vector *functions, struct raw_die *die)
{
	Dwarf_Die handle = raw_die_handle(die);
	Dwarf_Addr base, start, end;

	if (raw_die_has(die, DW_AT_declaration))
		return;
	/* GCC leaves no addresses to a function that it has folded into another. */
	if (!raw_die_has(die, DW_AT_low_pc) && !raw_die_has(die, DW_AT_ranges)) {
		if (!raw_die_has(die, DW_AT_inline))
			vector_push(functions, { 0, 0, handle });
		return;
	}
	for (ptrdiff_t next = 0; (next = die_ranges(&handle, next, &base, &start, &end)) > 0;) {
		if (is_dropped_code(&handle, start))
			vector_push(functions, { 0, 0, handle });
		else if (start < end)
			vector_push(functions, { start, end, handle });
	}
}

/* OpenMP's parallel regions, lambdas and the methods of local classes lie within functions. */
static void add_functions(function_vector *functions, struct raw_die *parent, bool is_c, int depth)
{
	raw_die_each_child (child, parent) {
		int tag = raw_die_tag(&child);
		bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
		bool is_scope = tag == DW_TAG_namespace || tag == DW_TAG_module ||
				tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
				tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;

		if (tag == DW_TAG_subprogram)
			add_ranges(functions, &child);
		if ((is_code || (is_scope && !is_c)) && depth < DEEPEST_DIE)
			add_functions(functions, &child, is_c, depth + 1);
	}
}

static const function_vector *functions_of(const struct unit *unit)
{
	void **cached = reader_cache(unit->reader, unit->die.addr, &index_of_functions);

	if (!*cached) {
		Dwarf_Die contents = unit_contents(unit);
		struct raw_die root = raw_die_of(&unit->reader->raw, &contents);
		function_vector functions = { 0 };

		add_functions(&functions, &root, root.unit->is_in_c, 0);
		vector_sort_by(&functions, start);
		reader_keep(unit->reader, &functions);
		*cached = arena_copy(&unit->reader->arena, &functions, sizeof(functions));
	}
	return *cached;
}

Dwarf_Die *unit_find_function(const struct unit *unit, u64 start, function_test *is_wanted,
			      const void *data)
{
	const function_vector *functions = functions_of(unit);

	for (size_t i = vector_partition_point(functions, range, range->start < start);
	     i < functions->count && functions->items[i].start == start; i++) {
		if (is_wanted(&functions->items[i].die, data))
			return &functions->items[i].die;
	}
	return NULL;
}

Dwarf_Die *unit_function_at(const struct unit *unit, u64 address)
{
	const function_vector *functions = functions_of(unit);
	size_t after = vector_partition_point(functions, range, range->start <= address);

	return after && address < functions->items[after - 1].end ? &functions->items[after - 1].die
								  : NULL;
}
