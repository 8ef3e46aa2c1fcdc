/* Source lines by address, from DWARF. Only the units asked about are read. One thread at a time.
 */
#pragma once

#include "binary/elf_file.h"

struct source_line {
	const char *path; /* NULL if unknown; lasts as long as the table; may hold any bytes */
	int number;
};

/* NULL if the file has no DWARF. The file must outlive the table. */
struct lines *lines_create(const struct elf_file *file);
void lines_destroy(struct lines *lines);

struct source_line lines_find(const struct lines *lines, u64 address);
