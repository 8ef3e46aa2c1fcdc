/*
 * The graphical browser: one HTML page that holds its own styles, program and data. The files in
 * page/ draw it, and page/data.js describes the data. The thread that owns the session calls these.
 */
#pragma once

#include "analysis/workspace/diff.h"

/* Adds what the timeline of a report's page needs, if the recording can give one. */
void web_add_needs(const struct workspace *workspace, const struct selection_options *selected,
		   struct profile_needs *needs);

/* The workspace must have been loaded with workspace_widen_needs() and web_add_needs(). */
void web_print_report(struct workspace *workspace, const struct query *query, const char *name,
		      struct text *text);

/*
 * Compares the second side with the first, for each pairing that has both. Their workspaces must
 * have been widened, too. The table has the functions that reach `percent_limit` on either side.
 */
struct error *web_print_diff(const struct diff_workspace *diff,
			     const struct comparison_options *options, struct text *text);
