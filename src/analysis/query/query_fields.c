#include "analysis/query/query_fields.h"

#include "analysis/query/lookup.h"
#include "session/sample_access.h"

#define USUAL_KEYS "comm,dso,symbol"
#define MEMORY_KEYS                                                                                \
	"local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat,"  \
	"local_p_stage_cyc"
#define DERIVED_MEMORY_KEYS "access,sym,dso,symbol_daddr,dso_daddr,locked"
#define BRANCH_KEYS "comm,dso_from,symbol_from,symbol_to,cycles"
#define HISTORY_KEYS                                                                               \
	"srcline,symbol,dso,callchain_branch_predicted,callchain_branch_abort,"                    \
	"callchain_branch_cycles,ipc_null"

enum {
	MOST_FIELDS = 4096
};

/* A list of -s or -F that begins with "+" adds to the usual one. */
static bool replaces_usual(const char *list)
{
	return list && list[0] != '+';
}

static bool is_same_field(const struct field *a, const struct field *b)
{
	return a->key == b->key && a->metric == b->metric && a->bin == b->bin &&
	       a->trace.format == b->trace.format;
}

static u32 find_or_add_field(struct query *query, const struct field *field)
{
	vector_each (existing, &query->fields) {
		if (is_same_field(existing, field))
			return existing - query->fields.items;
	}
	vector_push(&query->fields, *field);
	return query->fields.count - 1;
}

static void add_once(id_vector *ids, u32 id)
{
	vector_each (existing, ids) {
		if (*existing == id)
			return;
	}
	vector_push(ids, id);
}

/* In a hierarchy each key is a level, except that keys in braces share one: "{comm,dso},sym". */
static struct error *parse_list(struct query *query, const char *list, bool as_output,
				const struct header *header, field_vector *found)
{
	unsigned level = as_output ? MOST_FIELDS : 0; /* the two lists share no level */
	bool in_braces = false;

	for (const char **word = arena_split(&query->arena, list, ", "); *word; word++) {
		const char **bare = arena_split(&query->arena, *word, "{}");
		size_t first = found->count;

		in_braces = (in_braces || strchr(*word, '{')) && !strchr(*word, '}');
		if (*bare)
			TRY(fields_look_up(found, *bare, as_output, &query->options, header));
		for (size_t i = first; i < found->count; i++)
			found->items[i].level = level;
		level += !in_braces;
	}
	return found->count > MOST_FIELDS
		       ? error_create("more than %d columns were asked for", MOST_FIELDS)
		       : NULL;
}

static const char *usual_keys(const struct query_options *options, const struct header *header)
{
	if (options->selection.branches)
		return options->selection.branches == BRANCHES_AS_SAMPLES ? BRANCH_KEYS
									  : HISTORY_KEYS;
	if (options->selection.memory_mode)
		return addresses_are_all_derived(header) ? DERIVED_MEMORY_KEYS : MEMORY_KEYS;
	if (options->selection.time_use)
		return USUAL_KEYS;
	vector_each (event, &header->events.all) {
		if (event->attr.type != TYPE_TRACEPOINT || event->role == ROLE_INGREDIENT)
			return USUAL_KEYS;
	}
	return !header->tracing ? USUAL_KEYS : options->style.raw_trace ? "trace_fields" : "trace";
}

static const char *sort_text(struct query *query, const struct header *header)
{
	const struct query_options *options = &query->options;
	const char *usual = usual_keys(options, header), *sort = options->sort;

	if (!sort)
		return replaces_usual(options->fields) ? "" : usual;
	/*
	 * perf adds its IPC column when "symbol" is spelled out, and scripts count columns. The
	 * column splits rows by function, so it is kept from the addresses that perf does not have.
	 */
	if (strstr(sort, "symbol") &&
	    !(strstr(sort, "symbol_daddr") && addresses_are_all_derived(header)))
		sort = arena_format(&query->arena, "%s,%s", sort,
				    options->selection.branches == BRANCHES_AS_SAMPLES
					    ? "ipc_lbr"
					    : "ipc_null");
	return replaces_usual(sort) ? sort : arena_format(&query->arena, "%s,%s", usual, sort + 1);
}

/* Naming an overhead or latency column in -s replaces the default ones, unless latency is first. */
static const char *implied_shares(const struct query *query, bool names_latency)
{
	bool children = query->options.children;

	if (query->options.latency == LATENCY_FIRST)
		return children ? "latency_children,overhead_children,latency,overhead"
				: "latency,overhead";
	if (names_latency || strstr(query->sort_text, "overhead"))
		return "";
	if (query->options.latency == LATENCY_IF_PARALLEL)
		return children ? "overhead_children,latency_children,overhead,latency"
				: "overhead,latency";
	return children ? "overhead_children,overhead" : "overhead";
}

/* The metrics that are shown without being named. */
static const char *implied_metrics(struct query *query, bool names_latency)
{
	const struct query_options *options = &query->options;

	if (replaces_usual(options->fields))
		return "";
	return arena_format(&query->arena, "%s,%s,%s,%s", implied_shares(query, names_latency),
			    options->show_cpu_utilization ? "overhead_sys,overhead_us" : "",
			    options->show_samples ? "sample" : "",
			    options->show_period ? "period" : "");
}

struct field_lists {
	field_vector implied, output, sort;
};

static bool is_whole_share(const struct metric *metric)
{
	return metric && metric->style == METRIC_SHARE && !metric->amount;
}

static bool has_metric(const field_vector *fields, unsigned common_sum)
{
	vector_each (field, fields) {
		if (is_whole_share(field->metric) && field->metric->common_sum == common_sum)
			return true;
	}
	return false;
}

static bool has_latency(const field_vector *fields)
{
	vector_each (field, fields) {
		if (field->metric && field->metric->is_latency)
			return true;
	}
	return false;
}

static bool has_field(const field_vector *fields, const struct field *wanted)
{
	vector_each (field, fields) {
		if (is_same_field(field, wanted))
			return true;
	}
	return false;
}

static bool has_key_of_types(const field_vector *fields)
{
	vector_each (field, fields) {
		if (field->key && field->key->needs == NEEDS_TYPES)
			return true;
	}
	return false;
}

/*
 * The columns are the implied metrics, then those of -F, then those of -s with its percentages
 * first. Rows are sorted by the implied percentages, then by -s, and then by the other columns.
 */
static void arrange(struct query *query, const struct field_lists *lists)
{
	vector_each (field, &lists->implied) {
		u32 id = find_or_add_field(query, field);
		const struct metric *metric = field->metric;

		query->fields.items[id].only_if_parallel =
			metric->is_latency && query->options.latency == LATENCY_IF_PARALLEL &&
			!has_field(&lists->output, field);
		if (is_whole_share(metric) && !has_field(&lists->sort, field))
			vector_push(&query->order, id);
	}
	vector_each (field, &lists->output)
		find_or_add_field(query, field);
	vector_each (field, &lists->sort) {
		if (is_whole_share(field->metric))
			find_or_add_field(query, field);
	}
	vector_each (field, &lists->sort) {
		u32 id = find_or_add_field(query, field);

		query->fields.items[id].level = field->level;
		add_once(&query->order, id);
	}
	for (u32 id = 0; id < query->fields.count; id++)
		add_once(&query->order, id);
}

static const char *only_value_of(const struct key *key, const struct filter *filter)
{
	if (string_equals(key->name, "comm"))
		return name_set_only(&filter->comms);
	if (string_equals(key->name, "dso"))
		return name_set_only(&filter->objects);
	return string_equals(key->name, "symbol") ? name_set_only(&filter->symbols) : NULL;
}

static void drop_constant_keys(struct query *query)
{
	bool any_left = false;

	vector_each (field, &query->fields) {
		if (field->key) {
			field->only_value =
				only_value_of(field->key, &query->options.selection.filter);
			if (!field->only_value)
				field->only_value = only_value_of(field->key, &query->options.rows);
			any_left |= !field->only_value;
		}
	}
	vector_each (field, &query->fields) {
		if (!any_left)
			field->only_value = NULL;
	}
}

static unsigned place_sum(struct query *query, const struct metric *metric)
{
	if (!metric->is_latency)
		return metric->amount ? query->sums++ : metric->common_sum;
	if (!query->latency_sum) {
		query->latency_sum = query->sums;
		query->sums += 2;
	}
	return query->latency_sum + (metric->common_sum == SUM_CHILDREN);
}

static void number_fields(struct query *query)
{
	unsigned written_level = UINT32_MAX;

	query->sums = COMMON_SUMS;
	vector_each (id, &query->order) {
		struct field *field = &query->fields.items[*id];

		if (field->metric) {
			field->index = place_sum(query, field->metric);
			if (query->options.children && metric_is_overhead(field->metric) &&
			    !replaces_usual(query->options.fields))
				field->heading = "Self";
			continue;
		}
		if (query->options.hierarchy && field->level != written_level) {
			written_level = field->level;
			query->levels++;
		}
		field->level = query->levels ? query->levels - 1 : 0;
		field->index = query->keys.count;
		vector_push(&query->keys, *id);
	}
	query->levels = MAX(query->levels, 1);
	if (query->options.selection.branches == BRANCHES_AS_STACKS) {
		query->history_sum = query->sums;
		query->sums += sizeof(struct history_sums) / sizeof(u64);
	}
}

static struct error *choose_fields(struct query *query, const struct header *header,
				   struct field_lists *lists)
{
	struct query_options *options = &query->options;
	const char *output =
		options->fields ? options->fields + !replaces_usual(options->fields) : "";

	query->sort_text = sort_text(query, header);
	if (options->selection.parent)
		query->sort_text = arena_format(&query->arena, "%s,parent", query->sort_text);
	query->starts_with_symbol = !options->fields && options->sort &&
				    string_starts(options->sort, "sym") &&
				    !options->selection.branches;
	TRY(parse_list(query, query->sort_text, false, header, &lists->sort));
	TRY(parse_list(query, output, true, header, &lists->output));
	if (has_metric(&lists->sort, SUM_CHILDREN) || has_metric(&lists->output, SUM_CHILDREN))
		options->children = !options->selection.memory_mode && !options->selection.branches;
	else if (replaces_usual(options->fields))
		options->children = false;
	query->uses_types = has_key_of_types(&lists->sort) || has_key_of_types(&lists->output);
	options->children &= !query->uses_types;
	TRY(parse_list(query, implied_metrics(query, has_latency(&lists->sort)), true, header,
		       &lists->implied));
	arrange(query, lists);
	if (!options->hierarchy)
		drop_constant_keys(query);
	number_fields(query);
	return query->fields.count ? NULL : error_create("no columns were asked for");
}

struct error *query_choose_fields(struct query *query, const struct header *header)
{
	struct query_options *options = &query->options;
	struct field_lists lists = { 0 };

	if (options->hierarchy && replaces_usual(options->fields) && !options->sort)
		options->sort = options->fields;

	struct error *error = choose_fields(query, header, &lists);
	vector_deinit(&lists.implied);
	vector_deinit(&lists.output);
	vector_deinit(&lists.sort);
	return error;
}
