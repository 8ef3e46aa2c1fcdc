/*
 * Follows source lines through the edits between two builds. The old source is seldom at hand, but
 * DWARF says on which line each function is defined. A line is taken to have moved as far as the
 * nearest function at or above it that both builds have sampled.
 */
#pragma once

#include "profile/profile.h"

/* Names and paths are kept as hashes. */
struct definition {
	struct {
		u64 file, function;
	} key;
	u64 file_name; /* without its directory, which another build may not share */
	int line;      /* -1 if functions of that name are defined on several lines */
};

/* Where the sampled functions of one build are defined. A zeroed struct is empty. */
struct definitions {
	DICT(struct definition) all;
};

/* Adds the functions, inlined ones too, of the objects for which `is_rebuilt` is set. */
void definitions_add(struct definitions *definitions, const struct profile *profile,
		     const bool *is_rebuilt);
void definitions_deinit(struct definitions *definitions);

/* From `line` up to the next shift, a file's lines were those from `old_line` on. */
struct line_shift {
	u64 file;
	int line, old_line;
	int old_end; /* where the next function began, so any line that comes out there is new */
};

/* A zeroed struct moves no line. */
struct line_shifts {
	VECTOR(struct line_shift) all; /* by file, then line */
};

void line_shifts_init(struct line_shifts *shifts, const struct definitions *before,
		      const struct definitions *after);
void line_shifts_deinit(struct line_shifts *shifts);

/* Appends to a site's label, such as "shop.c:12", a mark that says which file that is. */
void line_label_add_file(const struct session *session, const struct site *site, struct text *text);

/* Takes such a label, and appends the plain one that the line has in the baseline. */
void line_shifts_add_old_label(const struct line_shifts *shifts, const char *label,
			       struct text *text);
