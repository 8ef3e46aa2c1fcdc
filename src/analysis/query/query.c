#include "analysis/query/query.h"

#include "analysis/query/query_fields.h"

static bool has_parent_key(const struct query *query)
{
	for (size_t i = 0; i < query->keys.count; i++) {
		if (string_equals(query_key(query, i)->key->name, "parent"))
			return true;
	}
	return false;
}

static unsigned facets_of(const struct field *field)
{
	return field->key ? field->key->facets : field->metric->facets;
}

bool query_asks_for_parallelism(const struct query *query)
{
	vector_each (field, &query->fields) {
		if (facets_of(field) & FACET_PARALLELISM && !field->only_if_parallel)
			return true;
	}
	return query->options.latency == LATENCY_FIRST ||
	       query->options.selection.filter.parallelism.ranges.count;
}

bool query_uses_lines(const struct query *query)
{
	vector_each (field, &query->fields) {
		if (field->key && field->key->of_line)
			return true;
	}
	return query->options.graph.style != GRAPH_NONE &&
	       query->options.graph.key == GRAPH_BY_LINE;
}

static void suit_stacks(struct query_options *options, bool has_stacks)
{
	struct graph_options *graph = &options->graph;

	options->children &=
		has_stacks && !options->selection.memory_mode && !options->selection.branches;
	if (!has_stacks)
		graph->style = GRAPH_NONE;
	if (options->selection.branches == BRANCHES_AS_STACKS)
		graph->key = GRAPH_BY_LINE;
	if (graph->order == ORDER_USUAL)
		graph->order = options->children ? ORDER_CALLER : ORDER_CALLEE;
}

struct error *query_compile(struct query *query, const struct query_options *options,
			    const struct header *header)
{
	bool has_stacks = selection_has_stacks(&options->selection, header);
	enum switch_records switches = switch_records_of(&header->events);

	*query = (struct query){ .options = *options };
	TRY(selection_check(&options->selection, header));
	suit_stacks(&query->options, has_stacks);
	if (options->latency == LATENCY_IF_PARALLEL &&
	    (switches != SWITCHES_OF_THREADS || options->selection.time_use ||
	     events_with_role(&header->events, ROLE_INGREDIENT) != NO_ID))
		query->options.latency = LATENCY_NEVER;
	TRY(query_choose_fields(query, header));
	if (!switches && query_asks_for_parallelism(query))
		return error_create("latency and parallelism are found from context switches, and "
				    "the recording has none; record with --latency");
	query->uses_parent = has_parent_key(query);
	return query->uses_parent && !has_stacks ? error_create(NO_STACKS_FOR_PARENT) : NULL;
}

void query_deinit(struct query *query)
{
	vector_deinit(&query->fields);
	vector_deinit(&query->order);
	vector_deinit(&query->keys);
	arena_deinit(&query->arena);
}

struct profile_needs query_needs(const struct query *query, const struct header *header)
{
	const struct query_options *options = &query->options;
	struct profile_needs needs = selection_needs(&options->selection, header);
	struct tally_options *keep = &needs.keep;
	bool has_graphs = options->graph.style != GRAPH_NONE;

	if (options->children || has_graphs || query->uses_parent || query->history_sum)
		keep->most_frames = MIN(options->selection.most_frames, MOST_FRAMES);
	keep->time_quantum = options->time_quantum;
	needs.types = query->uses_types;
	needs.forecast.only_lines = !needs.types;
	needs.forecast.dwarf_of_all = (query_uses_lines(query) || needs.types) &&
				      selection_shows_all(&options->selection);
	needs.detail = has_graphs || query->uses_parent
			       ? DETAIL_SYMBOL
			       : MAX(needs.detail, filter_detail(&options->rows));
	vector_each (field, &query->fields) {
		keep->facets |= facets_of(field);
		keep->merges_threads &= !field->key || !field->key->of_thread;
		needs.detail = MAX(needs.detail, field->key ? field->key->detail : DETAIL_NONE);
	}
	/*
	 * Threads can share entries only if no rows are hidden, because the table then knows from
	 * the contexts alone which threads it shows.
	 */
	keep->merges_threads &= !keep->facets && keep->branches != BRANCHES_AS_SAMPLES &&
				!query->uses_parent && filter_admits_all(&options->rows);
	return needs;
}
