/*
 * The one door through which commands and views get at a recording. A workspace opens the source,
 * keeps the loaded binaries for as long as it lives, reads the recording again when a question
 * needs more than was kept, and builds the models of the current selection on demand.
 *
 * A command opens it, loads it, and asks for models (models.h). Only the thread that opened it may
 * call these functions; any thread may read the models that they return.
 */
#pragma once

#include "analysis/branches/blocks.h"
#include "analysis/select/event_set.h"
#include "binary/dwarf/source_files.h"
#include "profile/typing.h"

struct capture_options;
struct event_set_models;
struct sharing;

/* All that they point to must outlive the workspace. */
struct workspace_options {
	struct session_options
		session; /* but for its pool and binaries, which the workspace makes */
	unsigned jobs;
	const char *times;     /* as for --time, or NULL */
	bool completes_stacks; /* which takes a first reading of its own */
	bool may_read_again;   /* so standard input is saved to a temporary file */

	const char *name; /* for its notices and errors, if it is one of several; else NULL */
	const struct workspace *sibling; /* whose workers and binaries it shares, or NULL */

	struct event_set_options event_sets;
	struct type_options types;
	struct source_search sources; /* but for its root and servers */
};

/* It must not move. All zeroes may be passed to workspace_close(). */
struct workspace {
	struct workspace_options options;
	struct notices notices; /* passes them on, under the workspace's name */
	struct session *session;
	struct live *live; /* NULL for a recording */
	time_range_vector times;
	struct time_range
		extent; /* of the samples, if that had to be found because the header lacks it */
	struct stack_links links;
	struct source_files sources;
	VECTOR(bool) has_samples; /* by event, in any reading, so that no range loses an event */

	/* These last until the next reading. */
	struct profile_needs held;
	struct profile profile;
	struct event_sets event_sets;
	struct typing typing;

	/* These last until the next selection. */
	struct selection_options selected;
	struct selection selection;
	VECTOR(struct event_set_models) models;
	struct blocks blocks;
	struct sharing *sharing;
	u64 *samples_by_location;
	bool has_type_indexes, has_accesses;
};

/* Reads the recording's header. Call workspace_close() even after a failure. */
struct error *workspace_open(struct workspace *workspace, const struct workspace_options *options);

/* Starts to sample. The capture's own notices go to `notices`, and last beyond a refresh. */
struct error *workspace_open_live(struct workspace *workspace,
				  const struct workspace_options *options,
				  const struct capture_options *capture, struct notices *notices);

/* Adds notices of any DWARF that the models have missed, and frees everything. */
void workspace_close(struct workspace *workspace);

static inline const struct header *workspace_header(const struct workspace *workspace)
{
	return session_header(workspace->session);
}

/* Whether some users may not read its recordings. Files that are made from it must be private too.
 */
bool workspace_is_private(const struct workspace *workspace);

/* Adds what it takes to go on from a table to any other view, under any transform. */
void workspace_widen_needs(const struct workspace *workspace,
			   const struct selection_options *selected, struct profile_needs *needs);

/*
 * Makes the profile hold what is needed, reading the recording if it does not yet, and then
 * selects. A live profile that lacks something starts its counts again. All models are dropped.
 * After a failure the workspace can only be closed.
 */
struct error *workspace_load(struct workspace *workspace, const struct selection_options *selected,
			     const struct profile_needs *needs);

/*
 * Reads the recording again for the times and CPUs of these options, with time logs of another
 * step, or with none for 0. They must lie within those of the first reading, whose notices stand.
 * All models are dropped. After a failure the workspace can only be closed.
 */
struct error *workspace_load_part(struct workspace *workspace,
				  const struct selection_options *selected, u64 log_step);

/* Whether workspace_load() would have to read again, and whether it could. A named pipe cannot. */
bool workspace_lacks(const struct workspace *workspace, const struct profile_needs *needs);
bool workspace_can_read_again(const struct workspace *workspace);

/*
 * Chooses other samples of the profile as it is, and drops all models. The options must have passed
 * selection_check(), and their lists must last until the next selection.
 */
void workspace_select(struct workspace *workspace, const struct selection_options *selected);

/*
 * For a live profile: keeps so many eighths of the counts, adds the samples taken since the last
 * call, and drops all models. With `reloads_maps`, the call after this one looks at the machine
 * afresh.
 */
struct error *workspace_refresh(struct workspace *workspace, unsigned kept_eighths,
				bool reloads_maps);

/* For commands that describe the recording itself: fills the profile, with no selection or notices.
 */
struct error *workspace_load_unselected(struct workspace *workspace,
					const struct profile_needs *needs);

/* Reads the records for the sake of the session's census and machine, and counts no samples. */
struct error *workspace_read_side_band(struct workspace *workspace);

/* Sorts by another member of each group. The event sets move, and all models are dropped. */
void workspace_sort_groups_by(struct workspace *workspace, u64 member);

/* Puts the workspace's name, if it has one, before an error that does not name the recording. */
struct error *workspace_name_error(const struct workspace *workspace, struct error *error);
