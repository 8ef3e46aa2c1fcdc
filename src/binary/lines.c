#include "binary/lines.h"

#include <elfutils/libdw.h>

#include "base/sort.h"

struct unit_range {
	u64 start, end;
	Dwarf_Die unit;
};

/* libdw finds a unit only through .debug_aranges, which clang omits, hence an index of our own. */
struct lines {
	Dwarf *dwarf;
	VECTOR(struct unit_range) ranges;
};

static void add_ranges(struct lines *lines, Dwarf_Die *unit)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;) {
		/* Code that the linker dropped is left at address 0. */
		if (start && start < end)
			vector_push(&lines->ranges, { start, end, *unit });
	}
}

struct lines *lines_create(const struct elf_file *file)
{
	Dwarf *dwarf = file->header.e_type == ET_REL
			       ? NULL
			       : dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	Dwarf_Die unit;

	if (!dwarf)
		return NULL;

	struct lines *lines = NEW(struct lines);
	lines->dwarf = dwarf;
	for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
		add_ranges(lines, &unit);
	vector_sort_by(&lines->ranges, start);
	return lines;
}

void lines_destroy(struct lines *lines)
{
	if (!lines)
		return;
	dwarf_end(lines->dwarf);
	vector_deinit(&lines->ranges);
	free(lines);
}

struct source_line lines_find(const struct lines *lines, u64 address)
{
	size_t after = vector_partition_point(&lines->ranges, range, range->start <= address);
	struct source_line found = { 0 };

	if (!after || address >= lines->ranges.items[after - 1].end)
		return found;

	Dwarf_Line *line = dwarf_getsrc_die(&lines->ranges.items[after - 1].unit, address);
	if (line && dwarf_lineno(line, &found.number) == 0)
		found.path = dwarf_linesrc(line, NULL, NULL);
	return found;
}
