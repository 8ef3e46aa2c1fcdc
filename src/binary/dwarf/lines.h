/* Source lines by address. Any thread may ask. */
#pragma once

#include "base/types.h"

struct debug_info;

/* The strings last as long as the debug info, and may hold any bytes. */
struct source_line {
	const char *path;      /* NULL if unknown */
	const char *directory; /* in which it was compiled, for a relative path; may be NULL */
	int number;
};

struct source_line lines_find(struct debug_info *info, u64 address);

static inline bool source_lines_share_file(const struct source_line *a, const struct source_line *b)
{
	return a->path && b->path && (a->path == b->path || string_equals(a->path, b->path));
}
