/*
 * A unit's line table. libdw takes five times the memory for one, and reads all its rows to give
 * the name of a file. The reader must be held, and keeps the table.
 */
#pragma once

#include "base/cursor.h"
#include "binary/dwarf/debug_info.h"

struct line_row {
	u64 address;
	u32 line;
	u32 file; /* NO_ID where a stretch of code ends */
};

struct line_table {
	const char *directory;
	string_vector files; /* by their numbers; some may be NULL */

	/* What it takes to read the rows. */
	struct cursor program;
	struct span operand_counts;
	u16 version;
	u8 address_step, line_range;
	int8_t line_base;
	struct plain_elf *file; /* which is told of any damage; may be NULL */

	bool has_rows;
	VECTOR(struct line_row) rows;
};

/* Reads only the header. A unit with no table, or a damaged one, has one that is empty. */
struct line_table *line_table_of(struct dwarf_reader *reader, Dwarf_Die *unit);

/* Steps over the table at *at, and reads only what it takes to run its program. */
struct line_table line_table_skim(struct cursor *at);

/*
 * Reads the header of a table of DWARF 5, which names its own directory and so needs no unit.
 * Returns whether the header is whole. The caller frees the vector of files in either case.
 */
bool line_table_read_alone(struct line_table *table, struct cursor at,
			   const struct span sections[DWARF_SECTIONS], struct arena *arena);

/* For line_table_of(): adds the files that the program defines, as DWARF 2 to 4 allow. */
void line_table_define_files(struct line_table *table);

/* The lowest address that has a line, or 0 if none has. */
u64 line_table_start(struct dwarf_reader *reader, struct line_table *table);

/* NULL if the address has no line. */
const struct line_row *line_table_find(struct dwarf_reader *reader, struct line_table *table,
				       u64 address);

/*
 * Functions that were folded each have rows for the same addresses. This gives a table with only
 * those that start at `start` and are the nearest to a function's first line, or NULL.
 */
struct line_table *line_table_of_function(struct dwarf_reader *reader, struct line_table *table,
					  u64 start, u32 line);

static inline const char *line_table_file(const struct line_table *table, u64 number)
{
	return number < table->files.count ? table->files.items[number] : NULL;
}
