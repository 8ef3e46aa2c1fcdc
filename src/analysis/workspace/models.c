#include "analysis/workspace/models.h"

#include "analysis/advice/advice.h"
#include "profile/notices.h"

/* A model that has not been built is all zeroes. */
struct event_set_models {
	struct totals totals;
	bool has_totals;
	struct costs costs;
	struct hot_types types;
	struct thread_costs thread_costs;
	struct flame flames[FLAME_TRAIT_SETS];
	struct call_sums call_sums[FLAME_TRAIT_SETS];
};

void workspace_drop_models(struct workspace *workspace)
{
	vector_each (models, &workspace->models) {
		hot_types_deinit(&models->types);
		thread_costs_deinit(&models->thread_costs);
		costs_deinit(&models->costs);
		array_each (flame, models->flames)
			flame_deinit(flame);
		array_each (sums, models->call_sums)
			call_sums_deinit(sums);
	}
	vector_deinit(&workspace->models);
	if (workspace->sharing)
		sharing_deinit(workspace->sharing);
	free(workspace->sharing);
	workspace->sharing = NULL;
	blocks_deinit(&workspace->blocks);
	workspace->blocks = (struct blocks){ 0 };
	free(workspace->samples_by_location);
	workspace->samples_by_location = NULL;
	workspace->has_type_indexes = workspace->has_accesses = false;
}

static struct event_set_models *models_of(struct workspace *workspace,
					  const struct event_set *event_set)
{
	size_t index = event_set - workspace->event_sets.all.items;

	assert(workspace->selection.profile && index < workspace->event_sets.all.count);
	if (!workspace->models.count)
		vector_extend(&workspace->models, workspace->event_sets.all.count);
	return &workspace->models.items[index];
}

struct table_source workspace_table_source(struct workspace *workspace, const struct query *query)
{
	bool uses_blocks =
		query_needs(query, workspace_header(workspace)).keep.facets & FACET_BRANCHES;

	return (struct table_source){ &workspace->selection,
				      query->uses_types ? workspace_accesses(workspace) : NULL,
				      uses_blocks ? workspace_blocks(workspace) : NULL };
}

void workspace_table(struct workspace *workspace, const struct query *query,
		     const struct event_set *event_set, struct table *table)
{
	const struct table_source source = workspace_table_source(workspace, query);

	progress_begin(workspace->session->progress, "adding up", 0);
	table_init(table, &source, query, event_set);
}

void workspace_address_stacks(struct workspace *workspace, const struct event_set *event_set,
			      enum thread_labels labels, struct address_stacks *stacks)
{
	progress_begin(workspace->session->progress, "adding up", 0);
	address_stacks_init(stacks, &workspace->selection, event_set, labels);
}

struct error *workspace_processes(struct workspace *workspace, struct processes *processes)
{
	TRY(processes_read(processes, workspace->session));
	notices_of_records(workspace->session);
	return NULL;
}

void workspace_sample_tree(struct workspace *workspace, const struct query *query,
			   const struct event_set *event_set, struct sample_tree *tree)
{
	progress_begin(workspace->session->progress, "adding up", 0);
	sample_tree_init(tree, &workspace->selection, query, event_set);
}

void workspace_timeline(struct workspace *workspace, const struct event_set *event_set,
			const struct timeline_options *options, struct timeline *timeline)
{
	progress_begin(workspace->session->progress, "adding up", 0);
	timeline_init(timeline, &workspace->selection, event_set, options);
}

void workspace_trace(struct workspace *workspace, const struct event_set *event_set,
		     struct trace *trace)
{
	progress_begin(workspace->session->progress, "adding up", 0);
	trace_init(trace, &workspace->selection, event_set);
}

void workspace_waits(struct workspace *workspace, const struct wait_options *options,
		     struct waits *waits)
{
	progress_begin(workspace->session->progress, "adding up", 0);
	waits_init(waits, &workspace->selection, options);
}

const struct flame *workspace_flame(struct workspace *workspace, const struct event_set *event_set,
				    unsigned traits)
{
	struct flame *flame = &models_of(workspace, event_set)->flames[traits];

	if (!flame->profile) {
		progress_begin(workspace->session->progress, "adding up", 0);
		flame_init(flame, &workspace->selection, event_set, traits);
	}
	return flame;
}

const struct call_sums *workspace_call_sums(struct workspace *workspace,
					    const struct event_set *event_set, unsigned traits)
{
	struct call_sums *sums = &models_of(workspace, event_set)->call_sums[traits];

	assert(!(traits & FLAME_INVERTED));
	if (!sums->functions.count)
		call_sums_init(sums, workspace_flame(workspace, event_set, traits));
	return sums;
}

const struct totals *workspace_totals(struct workspace *workspace,
				      const struct event_set *event_set)
{
	struct event_set_models *models = models_of(workspace, event_set);

	for (size_t i = 0; !models->has_totals && i < event_set->events.count; i++) {
		struct totals own = selection_visit(&workspace->selection,
						    event_set->events.items[i], true, NULL, NULL);

		totals_add(&models->totals, &own);
	}
	models->has_totals = true;
	return &models->totals;
}

const struct costs *workspace_costs(struct workspace *workspace, const struct event_set *event_set)
{
	struct costs *costs = &models_of(workspace, event_set)->costs;

	if (!costs->profile)
		costs_init(costs, &workspace->selection, event_set);
	return costs;
}

const struct blocks *workspace_blocks(struct workspace *workspace)
{
	if (!workspace->blocks.profile && workspace->held.keep.facets & FACET_BRANCHES)
		blocks_init(&workspace->blocks, &workspace->selection);
	return &workspace->blocks;
}

struct annotator workspace_annotator(struct workspace *workspace, const struct event_set *event_set,
				     struct disassembler disassembler, unsigned parts)
{
	return (struct annotator){
		workspace_costs(workspace, event_set),
		workspace_blocks(workspace),
		disassembler,
		parts & LISTING_LINES ? &workspace->sources : NULL,
		parts & LISTING_TYPES ? workspace_type_indexes(workspace) : NULL,
	};
}

static const u64 *samples_by_location(struct workspace *workspace)
{
	if (!workspace->samples_by_location)
		workspace->samples_by_location =
			selection_samples_by_location(&workspace->selection);
	return workspace->samples_by_location;
}

const struct typing *workspace_type_indexes(struct workspace *workspace)
{
	assert(workspace->held.types);
	if (!workspace->has_type_indexes)
		typing_index_binaries(&workspace->typing, samples_by_location(workspace));
	workspace->has_type_indexes = true;
	return &workspace->typing;
}

/* The typing keeps its accesses from one selection to the next, and only the first gets notices. */
const struct typing *workspace_accesses(struct workspace *workspace)
{
	struct typing *typing = &workspace->typing;
	bool is_first = !workspace_type_indexes(workspace)->accesses.count;

	if (!workspace->has_accesses)
		typing_find_accesses(typing, samples_by_location(workspace));
	workspace->has_accesses = true;
	if (is_first) {
		typing_add_notices(typing, samples_by_location(workspace));
		notices_of_dwarf(workspace->session);
	}
	return typing;
}

const struct hot_types *workspace_hot_types(struct workspace *workspace,
					    const struct event_set *event_set)
{
	struct hot_types *types = &models_of(workspace, event_set)->types;

	if (!types->typing)
		hot_types_init(types, workspace_accesses(workspace),
			       workspace_costs(workspace, event_set));
	return types;
}

void workspace_named_types(struct workspace *workspace, const struct event_set *event_set,
			   const char *name, struct hot_types *types)
{
	hot_types_init_named(types, workspace_accesses(workspace),
			     workspace_costs(workspace, event_set), name);
}

struct type_coverage workspace_type_coverage(struct workspace *workspace,
					     const struct event_set *event_set)
{
	return type_coverage_of(workspace_accesses(workspace), &workspace->selection, event_set);
}

void workspace_type_statistics(struct workspace *workspace, struct type_statistics *statistics)
{
	type_statistics_init(statistics, workspace_accesses(workspace), &workspace->selection);
}

void workspace_advice(struct workspace *workspace, const struct event_set *event_set,
		      const struct advice_request *request, struct advice_list *list)
{
	advice_list_init(list, &workspace->selection, workspace_accesses(workspace),
			 workspace_costs(workspace, event_set), workspace_sharing(workspace),
			 request);
}

const struct sharing *workspace_sharing(struct workspace *workspace)
{
	if (!workspace->sharing) {
		workspace->sharing = NEW(struct sharing);
		sharing_init(workspace->sharing, &workspace->selection,
			     workspace_accesses(workspace));
	}
	return workspace->sharing;
}

const struct thread_costs *workspace_thread_costs(struct workspace *workspace,
						  const struct event_set *event_set)
{
	struct thread_costs *costs = &models_of(workspace, event_set)->thread_costs;

	if (!costs->sharing)
		thread_costs_init(costs, &workspace->selection, event_set,
				  workspace_accesses(workspace), workspace_sharing(workspace));
	return costs;
}
