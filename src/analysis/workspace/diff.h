/*
 * The recordings of a diff: a workspace for each, all with the same workers and loaded binaries.
 * The first run of each side stays open. The further ones are read one at a time, and closed again
 * once their tables are built.
 */
#pragma once

#include "analysis/diff/comparison.h"
#include "analysis/workspace/workspace.h"

struct diff_request {
	const string_vector *paths, *times; /* by run; a time may be NULL */
	size_t baseline_runs; /* the others are then one side; with 0, each run is a side */
	struct workspace_options workspace;

	/* Its filters gain the other names that a function or a binary has in any of the
	 * recordings. */
	struct query_options *query;
	bool exact_names;
	bool needs_stacks; /* for flame graphs, whatever the query needs; all runs then stay open */
};

/* All zeroes may be passed to diff_workspace_close(). */
struct diff_workspace {
	size_t count; /* of the recordings, each of which has a workspace and a run */
	struct workspace *workspaces;
	struct diff_run *runs;
	VECTOR(struct side) sides;
	struct pairings pairings;
	struct definitions *definitions; /* by side, if rows are source lines */
	rename_vector renames;		 /* those of all the open runs */
	struct arena arena;
};

/* Reads all the recordings and pairs their events. Each notice and error names its recording. */
struct error *diff_workspace_load(struct diff_workspace *diff, const struct diff_request *request);
void diff_workspace_close(struct diff_workspace *diff);

/* The caller owns the comparison. The options must outlive it. */
void diff_workspace_compare(const struct diff_workspace *diff, const struct pairing *pairing,
			    const struct comparison_options *options,
			    struct comparison *comparison);
