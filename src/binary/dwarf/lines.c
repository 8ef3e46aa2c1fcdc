#include "binary/dwarf/lines.h"

#include <dwarf.h>

#include "binary/dwarf/debug_info.h"

struct source_line lines_find(struct debug_info *info, u64 address)
{
	AUTO_RELEASE struct unit unit = debug_info_unit(info, address);
	Dwarf_Line *line = unit.reader ? dwarf_getsrc_die(&unit.die, address) : NULL;
	struct source_line found = { 0 };

	if (line && dwarf_lineno(line, &found.number) == 0) {
		found.path = dwarf_linesrc(line, NULL, NULL);
		found.directory = die_string(&unit.die, DW_AT_comp_dir);
	}
	return found;
}
