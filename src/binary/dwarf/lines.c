#include "binary/dwarf/lines.h"

#include "binary/dwarf/line_table.h"

struct source_line lines_find(struct debug_info *info, u64 address)
{
	AUTO_RELEASE struct unit unit = debug_info_unit(info, address);
	struct line_table *table = unit.reader ? line_table_of(unit.reader, &unit.die) : NULL;
	const struct line_row *row = table ? line_table_find(unit.reader, table, address) : NULL;

	if (!row)
		return (struct source_line){ 0 };
	return (struct source_line){ line_table_file(table, row->file), table->directory,
				     (int)row->line };
}
