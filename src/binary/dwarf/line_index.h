/*
 * Source lines from .debug_line alone. The DIEs in .debug_info are ten times as many bytes, and
 * inflating them would be most of the work of a command that wants only lines. The index runs each
 * line program once, and keeps bookmarks from which a short run leads to any address. Any thread
 * may ask it.
 */
#pragma once

#include "base/pool.h"
#include "binary/elf/elf_file.h"
#include "binary/source_line.h"

struct symbols;

/*
 * NULL if the lines are better found through the units: where those are cheap to read, where only
 * they tell folded functions apart, and where something is damaged. The file and its symbols must
 * outlive the index.
 */
struct line_index *line_index_create(const struct elf_file *file, const struct symbols *symbols,
				     struct pool *pool);

/* Takes NULL too. */
void line_index_destroy(struct line_index *index);

/* Gives what lines_find() would, or returns false if only that can tell. Takes NULL too. */
bool line_index_find(struct line_index *index, u64 address, struct source_line *line);
