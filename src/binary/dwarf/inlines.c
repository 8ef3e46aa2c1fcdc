/* A large function has thousands of inlined calls, so only those that are asked for get names. */
#include "binary/dwarf/inlines.h"

#include <dwarf.h>

#include "base/sort.h"
#include "binary/dwarf/folding.h"
#include "binary/dwarf/functions.h"
#include "binary/dwarf/line_table.h"
#include "binary/dwarf/names.h"

struct call_node {
	Dwarf_Die die;
	u32 outer;
	u64 size; /* of all its code; 0 if the linker has erased that */
	struct inlined_call *described;
};

struct call_range {
	u64 start, end;
	u32 call;
	u32 enclosing; /* the nearest earlier range that reaches past `start` */
};

struct inline_tree {
	VECTOR(struct call_node) calls;
	VECTOR(struct call_range) ranges; /* by their starts, and outer before inner */
};

static const char tree_of_function, call_in_go;

static void add_calls(struct inline_tree *tree, struct raw_die *parent, u32 outer, int depth)
{
	Dwarf_Addr base, start, end;

	raw_die_each_child (child, parent) {
		int tag = depth < DEEPEST_DIE ? raw_die_tag(&child) : 0;
		u32 call = tree->calls.count;

		if (tag == DW_TAG_lexical_block)
			add_calls(tree, &child, outer, depth + 1);
		if (tag != DW_TAG_inlined_subroutine)
			continue;

		Dwarf_Die handle = raw_die_handle(&child);
		vector_push(&tree->calls, { handle, outer });
		for (ptrdiff_t next = 0;
		     (next = die_ranges(&handle, next, &base, &start, &end)) > 0;) {
			if (start >= end)
				continue;
			vector_push(&tree->ranges, { start, end, call });
			tree->calls.items[call].size += end - start;
		}
		add_calls(tree, &child, call, depth + 1);
	}
}

static u32 range_around(const struct inline_tree *tree, u32 range, u64 address)
{
	while (range != NO_ID && tree->ranges.items[range].end <= address)
		range = tree->ranges.items[range].enclosing;
	return range;
}

static struct inline_tree *tree_of(struct dwarf_reader *reader, Dwarf_Die *function)
{
	void **cached = reader_cache(reader, function->addr, &tree_of_function);
	struct inline_tree tree = { 0 };

	if (*cached)
		return *cached;

	struct raw_die root = raw_die_of(&reader->raw, function);
	add_calls(&tree, &root, NO_ID, 0);
	vector_sort_by(&tree.ranges, start);
	for (u32 i = 0; i < tree.ranges.count; i++)
		tree.ranges.items[i].enclosing =
			range_around(&tree, i - 1, tree.ranges.items[i].start);
	reader_keep(reader, &tree.calls);
	reader_keep(reader, &tree.ranges);
	return *cached = arena_copy(&reader->arena, &tree, sizeof(tree));
}

/*
 * The file is a number in the list of whichever unit has the attribute, or of that unit's skeleton.
 */
static struct source_line line_of(struct unit *unit, Dwarf_Die *die, unsigned file, unsigned line)
{
	Dwarf_Attribute attribute;
	Dwarf_Die owner;

	if (!dwarf_attr_integrate(die, file, &attribute) ||
	    !dwarf_cu_die(attribute.cu, &owner, NULL, NULL, NULL, NULL, NULL, NULL))
		return (struct source_line){ 0 };

	const struct line_table *table = line_table_of(
		unit->reader, dwarf_hasattr(&owner, DW_AT_stmt_list) ? &owner : &unit->die);
	return (struct source_line){ line_table_file(table, die_number(die, file, 0)),
				     table->directory, (int)die_number(die, line, 0) };
}

static const struct inlined_call *describe(struct unit *unit, struct inline_tree *tree, u32 call,
					   bool demangles)
{
	struct call_node *node = call == NO_ID ? NULL : &tree->calls.items[call];

	if (node && !node->described) {
		struct inlined_call described = {
			die_function_name(unit->reader, &node->die, demangles),
			line_of(unit, &node->die, DW_AT_call_file, DW_AT_call_line),
			describe(unit, tree, node->outer, demangles),
		};

		node->described = arena_copy(&unit->reader->arena, &described, sizeof(described));
	}
	return node ? node->described : NULL;
}

/* Whether the calls of a function that was folded into another can stand for those of the other. */
static bool has_same_calls(const struct inline_tree *folded, const struct inline_tree *kept)
{
	if (folded->calls.count != kept->calls.count)
		return false;
	for (size_t i = 0; i < kept->calls.count; i++) {
		const struct call_node *a = &folded->calls.items[i], *b = &kept->calls.items[i];

		if (a->outer != b->outer || (a->size && a->size != b->size))
			return false;
	}
	return true;
}

static u32 call_at(const struct inline_tree *tree, u64 address)
{
	u32 last = vector_partition_point(&tree->ranges, range, range->start <= address) - 1;
	u32 range = range_around(tree, last, address);

	return range == NO_ID ? NO_ID : tree->ranges.items[range].call;
}

static const struct inlined_call *find_in_folded(const struct folded_function *folded,
						 Dwarf_Die *kept, u64 address, bool demangles)
{
	struct unit unit = folded->unit;

	if (!folded->die)
		return NULL;

	struct inline_tree *own = tree_of(unit.reader, folded->die);
	const struct inline_tree *placed = folded->has_addresses ? own : tree_of(unit.reader, kept);
	u32 call = call_at(placed, address);
	return call != NO_ID && (placed == own || has_same_calls(own, placed))
		       ? describe(&unit, own, call, demangles)
		       : NULL;
}

static const struct inlined_call *find_in_go(struct dwarf_reader *reader,
					     const struct go_table *table, u64 address, int depth)
{
	const struct inlined_call *known = *reader_cache(reader, (void *)address, &call_in_go);
	u64 caller = address;
	const char *name = known || depth == DEEPEST_DIE ? NULL : go_table_inlined(table, &caller);

	if (!name)
		return known;

	struct inlined_call call = { string_make_printable(arena_string(&reader->arena, name)),
				     go_table_line(table, caller),
				     find_in_go(reader, table, caller, depth + 1) };
	return *reader_cache(reader, (void *)address, &call_in_go) =
		       arena_copy(&reader->arena, &call, sizeof(call));
}

const struct inlined_call *inlines_find(struct debug_info *info, u64 address, bool demangles)
{
	const struct go_table *go = debug_info_go_table(info);
	AUTO_RELEASE struct unit unit =
		go ? debug_info_hold(info, address) : debug_info_unit(info, address);

	if (go)
		return find_in_go(unit.reader, go, address, 0);

	Dwarf_Die *function = unit.reader ? unit_function_at(&unit, address) : NULL;
	/* dwz moves the names and scopes of just those functions that are inlined most. */
	if (!function || debug_info_lacks_shared(info))
		return NULL;

	const struct folded_function *folded = folded_function_at(info, &unit, address);
	if (folded)
		return find_in_folded(folded, function, address, demangles);

	struct inline_tree *tree = tree_of(unit.reader, function);
	return describe(&unit, tree, call_at(tree, address), demangles);
}

const struct symbol *inlines_symbol(struct debug_info *info, const struct symbol *host,
				    const char *function)
{
	AUTO_RELEASE struct unit unit = debug_info_hold(info, host->start);
	void **kept = reader_cache(unit.reader, (void *)hash_string(0, function), host);
	if (!*kept)
		*kept = arena_copy(&unit.reader->arena,
				   &(struct symbol){ host->start, host->end, function, function,
						     .is_inlined = true },
				   sizeof(struct symbol));
	return *kept;
}

struct source_line inlines_function_line(struct debug_info *info, u64 address)
{
	if (debug_info_go_table(info))
		return go_table_line(debug_info_go_table(info), address);

	AUTO_RELEASE struct unit unit = debug_info_unit(info, address);
	if (!unit.reader)
		return (struct source_line){ 0 };

	const struct folded_function *folded = folded_function_at(info, &unit, address);
	Dwarf_Die *function = folded ? folded->die : unit_function_at(&unit, address);
	struct unit own = folded ? folded->unit : unit;
	return function ? line_of(&own, function, DW_AT_decl_file, DW_AT_decl_line)
			: (struct source_line){ 0 };
}

static struct function_definition definition_of(struct unit *unit, Dwarf_Die *function)
{
	return (struct function_definition){
		die_string(function, DW_AT_linkage_name) ?: die_string(function, DW_AT_name),
		line_of(unit, function, DW_AT_decl_file, DW_AT_decl_line),
	};
}

void inlines_list_definitions(struct debug_info *info, u64 address,
			      function_definition_vector *definitions)
{
	AUTO_RELEASE struct unit unit = debug_info_unit(info, address);
	Dwarf_Die *function = unit.reader ? unit_function_at(&unit, address) : NULL;

	if (!function || debug_info_lacks_shared(info))
		return;
	vector_push(definitions, definition_of(&unit, function));

	struct inline_tree *tree = tree_of(unit.reader, function);
	for (u32 call = call_at(tree, address); call != NO_ID; call = tree->calls.items[call].outer)
		vector_push(definitions, definition_of(&unit, &tree->calls.items[call].die));
}
