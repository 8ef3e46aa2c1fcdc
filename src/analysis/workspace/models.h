/*
 * The models of a workspace's current selection. Those that are returned by pointer are built at
 * the first call, and last until the workspace selects, reads or refreshes again. An event set must
 * be one of the workspace's own.
 */
#pragma once

#include "analysis/code/listing.h"
#include "analysis/data/layout_sharing.h"
#include "analysis/data/statistics.h"
#include "analysis/stacks/address_stacks.h"
#include "analysis/stacks/call_sums.h"
#include "analysis/stacks/sample_tree.h"
#include "analysis/table/table.h"
#include "analysis/time/processes.h"
#include "analysis/time/timeline.h"
#include "analysis/time/trace.h"
#include "analysis/time/waits.h"
#include "analysis/workspace/workspace.h"

struct advice_list;
struct advice_request;

/* Frees the models, for a caller that will not come back to them. */
void workspace_drop_models(struct workspace *workspace);

/* What the query's keys draw on. The workspace must hold what the query needs. */
struct table_source workspace_table_source(struct workspace *workspace, const struct query *query);

/* The caller owns a table, since each query makes another. */
void workspace_table(struct workspace *workspace, const struct query *query,
		     const struct event_set *event_set, struct table *table);

/* The caller owns these too. */
void workspace_address_stacks(struct workspace *workspace, const struct event_set *event_set,
			      enum thread_labels labels, struct address_stacks *stacks);
void workspace_sample_tree(struct workspace *workspace, const struct query *query,
			   const struct event_set *event_set, struct sample_tree *tree);
void workspace_timeline(struct workspace *workspace, const struct event_set *event_set,
			const struct timeline_options *options, struct timeline *timeline);
void workspace_trace(struct workspace *workspace, const struct event_set *event_set,
		     struct trace *trace);
void workspace_waits(struct workspace *workspace, const struct wait_options *options,
		     struct waits *waits);
void workspace_type_statistics(struct workspace *workspace, struct type_statistics *statistics);

/* Reads a workspace that has not been loaded. Call processes_deinit() even after a failure. */
struct error *workspace_processes(struct workspace *workspace, struct processes *processes);

/* `traits` is a set of enum flame_trait. The sums of calls are those of the flame with these
 * traits. */
const struct flame *workspace_flame(struct workspace *workspace, const struct event_set *event_set,
				    unsigned traits);
const struct call_sums *workspace_call_sums(struct workspace *workspace,
					    const struct event_set *event_set, unsigned traits);

const struct totals *workspace_totals(struct workspace *workspace,
				      const struct event_set *event_set);
const struct costs *workspace_costs(struct workspace *workspace, const struct event_set *event_set);

/* They are empty unless the profile has FACET_BRANCHES. */
const struct blocks *workspace_blocks(struct workspace *workspace);

enum listing_part {
	LISTING_LINES = 1,
	LISTING_TYPES = 2
};

/* What any thread needs to make listings with listing_init(). `parts` is a set of enum
 * listing_part. */
struct annotator workspace_annotator(struct workspace *workspace, const struct event_set *event_set,
				     struct disassembler disassembler, unsigned parts);

/*
 * Those below need a profile with `types`. The first prepares only for typing_analyse(), and the
 * second also has the access of every shown sample.
 */
const struct typing *workspace_type_indexes(struct workspace *workspace);
const struct typing *workspace_accesses(struct workspace *workspace);

/* Any thread can make the layout of one of these with layout_init(). */
const struct hot_types *workspace_hot_types(struct workspace *workspace,
					    const struct event_set *event_set);
/* The caller owns these, which are the types with the name, wherever they are embedded. */
void workspace_named_types(struct workspace *workspace, const struct event_set *event_set,
			   const char *name, struct hot_types *types);
struct type_coverage workspace_type_coverage(struct workspace *workspace,
					     const struct event_set *event_set);

/* The caller owns the list. It draws on what sharing_add_needs() asks for. */
void workspace_advice(struct workspace *workspace, const struct event_set *event_set,
		      const struct advice_request *request, struct advice_list *list);

/* These two need a profile with what sharing_add_needs() asks for. */
const struct sharing *workspace_sharing(struct workspace *workspace);

/* Any thread can pass these to layout_sharing_init(). */
const struct thread_costs *workspace_thread_costs(struct workspace *workspace,
						  const struct event_set *event_set);
