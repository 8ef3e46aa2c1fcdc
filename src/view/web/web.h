/*
 * The graphical browser: one HTML page that holds its own styles, program and data. The files in
 * page/ draw it, and page/data.js describes the data. The thread that owns the session calls these.
 */
#pragma once

#include "analysis/workspace/diff.h"
#include "base/output.h"
#include "view/format/json.h"

/* Adds what the timeline of a report's page needs, if the recording can give one. */
void web_add_needs(const struct workspace *workspace, const struct selection_options *selected,
		   struct profile_needs *needs);

/*
 * Returns the data of a report's page. The workspace must have been loaded with
 * workspace_widen_needs() and web_add_needs().
 */
json_t *web_describe_report(struct workspace *workspace, const struct query *query,
			    const char *name);

/*
 * Compares the second side with the first, for each pairing that has both. Their workspaces must
 * have been widened, too. The table has the functions that reach `percent_limit` on either side.
 */
struct error *web_describe_diff(const struct diff_workspace *diff,
				const struct comparison_options *options, json_t **described);

/* Prints the page that holds the data. */
void web_print_page(json_t *page, struct output *output);
