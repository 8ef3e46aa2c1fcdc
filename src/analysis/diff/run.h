/*
 * The runs of a diff, one for each recording. The first run belongs to the baseline, and the others
 * take their names and events from it.
 */
#pragma once

#include "analysis/diff/renames.h"
#include "analysis/table/paths.h"

/* A run must not be moved in memory. A zeroed run may be passed to run_deinit(). */
struct diff_run {
	const char *name; /* printable */
	struct query query;
	struct table_source source;
	const struct event_sets *event_sets;
	rename_vector renames; /* the binaries that were renamed since the baseline */
	id_vector keys;	       /* those of the query's keys that the user asked for */
	bool has_lines;	       /* one of them is the source line */
	struct arena arena;
};

/*
 * Compiles the run's query so that rows are identified by name, because addresses mean nothing in
 * another build. If the periods of samples vary, period_size_key is added as the last key.
 */
struct error *run_compile(struct diff_run *run, const struct query_options *options,
			  const struct header *header);
void run_deinit(struct diff_run *run);

static inline const struct field *run_key(const struct diff_run *run, size_t index)
{
	return query_key(&run->query, run->keys.items[index]);
}

static inline const struct profile *run_profile(const struct diff_run *run)
{
	return run->source.selection->profile;
}

/* The event that stands for one of the run's event sets. */
static inline const struct event *run_event(const struct diff_run *run,
					    const struct event_set *event_set)
{
	return &session_events(run_profile(run)->session)->all.items[event_set->events.items[0]];
}

bool run_has_samples(const struct diff_run *run, const struct event_set *event_set);
