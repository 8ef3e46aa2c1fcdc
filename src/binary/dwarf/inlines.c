/* A large function has thousands of inlined calls, so only those that are asked for get names. */
#include "binary/dwarf/inlines.h"

#include <dwarf.h>

#include "base/sort.h"
#include "binary/dwarf/functions.h"
#include "binary/dwarf/line_table.h"
#include "binary/dwarf/names.h"

struct call_node {
	Dwarf_Die die;
	u32 outer;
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

static const char tree_of_function;

static void add_calls(struct inline_tree *tree, Dwarf_Die *parent, u32 outer, int depth)
{
	Dwarf_Addr base, start, end;

	die_each_child (child, parent) {
		int tag = depth < DEEPEST_DIE ? dwarf_tag(&child) : 0;
		u32 call = tree->calls.count;

		if (tag == DW_TAG_lexical_block)
			add_calls(tree, &child, outer, depth + 1);
		if (tag != DW_TAG_inlined_subroutine)
			continue;
		vector_push(&tree->calls, { child, outer });
		for (ptrdiff_t next = 0;
		     (next = dwarf_ranges(&child, next, &base, &start, &end)) > 0;) {
			if (start < end)
				vector_push(&tree->ranges, { start, end, call });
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
	add_calls(&tree, function, NO_ID, 0);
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

const struct inlined_call *inlines_find(struct debug_info *info, u64 address, bool demangles)
{
	AUTO_RELEASE struct unit unit = debug_info_unit(info, address);
	Dwarf_Die *function = unit.reader ? unit_function_at(&unit, address) : NULL;

	/* dwz moves the names and scopes of just those functions that are inlined most. */
	if (!function || debug_info_lacks_shared(info))
		return NULL;

	struct inline_tree *tree = tree_of(unit.reader, function);
	u32 last = vector_partition_point(&tree->ranges, range, range->start <= address) - 1;
	u32 range = range_around(tree, last, address);
	return range == NO_ID ? NULL
			      : describe(&unit, tree, tree->ranges.items[range].call, demangles);
}

const struct symbol *inlines_symbol(struct debug_info *info, const struct symbol *host,
				    const char *function)
{
	AUTO_RELEASE struct unit unit = debug_info_unit(info, host->start);

	if (!unit.reader)
		return host;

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
	AUTO_RELEASE struct unit unit = debug_info_unit(info, address);
	Dwarf_Die *function = unit.reader ? unit_function_at(&unit, address) : NULL;

	return function ? line_of(&unit, function, DW_AT_decl_file, DW_AT_decl_line)
			: (struct source_line){ 0 };
}
