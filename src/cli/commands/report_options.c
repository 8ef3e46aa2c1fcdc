#include "cli/commands/report_options.h"

#include "analysis/query/lookup.h"

enum {
	WIDEST_COLUMN = 4096
};

struct query_options report_query_defaults(void)
{
	return (struct query_options){
		.selection.most_frames = MOST_FRAMES,
		.children = true,
		.graph = { .style = GRAPH_ABSOLUTE, .threshold = 0.5 },
		.time_quantum = NS_PER_SECOND / 10,
	};
}

struct report_options report_options_defaults(void)
{
	return (struct report_options){
		.query = report_query_defaults(),
		.transforms = transform_options_create(),
		.event_sets.options.skip_empty = true,
		.style.headings = true,
		.types.corrects_skid = true,
		.listing = listing_options_defaults(),
	};
}

void report_options_deinit(struct report_options *options)
{
	selection_options_deinit(&options->query.selection);
	filter_deinit(&options->query.rows);
	transform_options_destroy(&options->transforms);
	vector_deinit(&options->style.widths);
}

/* As in perf, the limit is the threshold of call graphs too, until a later option sets that. */
struct error *option_percent_limit(void *target, const struct option_value *value)
{
	struct query_options *query = target;

	TRY(option_percent(&query->percent_limit, value));
	query->graph.threshold = query->percent_limit;
	return NULL;
}

static struct error *parse_format(void *target, const struct option_value *value)
{
	int choice;

	TRY(option_pick(value, &choice));
	*(enum data_format *)target = choice;
	return NULL;
}

/* The words of -g, each list in the order of its enum. */
static const char *const styles[] = { "none", "graph", "fractal", "flat", "folded", NULL };
static const char *const orders[] = { "caller", "callee", NULL };
static const char *const keys[] = { "function", "address", "srcline", NULL };
static const char *const values[] = { "percent", "period", "count", NULL };

static void list_graph_words(struct text *words)
{
	static const char *const *const lists[] = { styles, orders, keys, values };

	array_each (list, lists) {
		for (const char *const *word = *list; *word; word++)
			text_format(words, "%s ", *word);
	}
	text_add(words, "branch");
}

static struct error *parse_graph_word(void *target, const struct option_value *value)
{
	struct graph_options *graph = target;
	const char *word = value->text;

	if (option_choose(word, styles) >= 0)
		graph->style = option_choose(word, styles);
	else if (option_choose(word, orders) >= 0)
		graph->order = ORDER_CALLER + option_choose(word, orders);
	else if (option_choose(word, keys) >= 0)
		graph->key = option_choose(word, keys);
	else if (option_choose(word, values) >= 0)
		graph->value = option_choose(word, values);
	else if (string_equals(word, "branch"))
		graph->shows_branches = true;
	else
		return error_create(
			"'%s' is none of graph, fractal, flat, folded, none, caller, "
			"callee, function, address, srcline, branch, percent, period and count",
			word);
	return NULL;
}

/* Words in any order; the first number is the threshold and the second the print limit. */
static struct error *parse_graph(void *target, const struct option_value *value)
{
	struct report_options *options = target;
	struct graph_options *graph = &options->query.graph;
	const char *list = value->negated ? "none"
			   : value->text  ? value->text
					  : "graph,0.5,caller,function,percent";
	AUTO_ARENA struct arena arena = { 0 };
	bool has_threshold = false;

	if (graph->style == GRAPH_NONE)
		graph->style = GRAPH_ABSOLUTE;
	for (const char **word = arena_split(&arena, list, ","); *word; word++) {
		struct option_value part = { .text = *word };
		bool is_number = strchr("0123456789.-", **word);

		if (!is_number)
			TRY(parse_graph_word(graph, &part));
		else if (has_threshold)
			TRY(option_unsigned(&graph->print_limit, &part));
		else
			TRY(option_percent(&graph->threshold, &part));
		has_threshold |= is_number;
	}
	options->asks_for_graphs = graph->style != GRAPH_NONE;
	return NULL;
}

static struct error *parse_sort(void *target, const struct option_value *value)
{
	struct report_options *options = target;

	options->asks_for_keys = !value->from_config;
	return option_string(&options->query.sort, value);
}

static struct error *parse_inverted(void *target, const struct option_value *value)
{
	*(enum graph_order *)target = value->negated ? ORDER_USUAL : ORDER_CALLER;
	return NULL;
}

static struct error *parse_widths(void *target, const struct option_value *value)
{
	id_vector *widths = target;
	AUTO_ARENA struct arena arena = { 0 };
	u64 width;

	TRY(option_needs_text(value));
	widths->count = 0;
	for (const char **item = arena_split(&arena, value->text, ","); *item; item++) {
		if (!parse_unsigned(*item, WIDEST_COLUMN, &width))
			return error_create(
				"'%s' is not a list of widths up to %d, such as 10,0,24",
				value->text, WIDEST_COLUMN);
		vector_push(widths, width);
	}
	return NULL;
}

struct error *option_field_separator(void *target, const struct option_value *value)
{
	if (value->text && (!*value->text || string_equals(value->text, ".")))
		return error_create(
			"it can be neither empty nor '.', which replaces it within values");
	return option_string(target, value);
}

static struct error *parse_quantum(void *target, const struct option_value *value)
{
	TRY(option_needs_text(value));
	return parse_duration(value->text, target)
		       ? NULL
		       : error_create("'%s' is not a time such as 100ms or 2s", value->text);
}

static struct error *parse_latency(void *target, const struct option_value *value)
{
	*(enum latency_use *)target = value->negated ? LATENCY_NEVER : LATENCY_FIRST;
	return NULL;
}

/* One socket, and as in perf the last that is given. */
static struct error *parse_socket(void *target, const struct option_value *value)
{
	struct number_set *sockets = target;
	u64 socket;

	TRY(option_unsigned(&socket, value));
	sockets->ranges.count = 0;
	vector_push(&sockets->ranges, { socket, socket });
	return NULL;
}

static struct error *parse_parallelism(void *target, const struct option_value *value)
{
	TRY(option_numbers(target, value));
	return number_set_has(target, 0)
		       ? error_create("levels start at 1, for a thread that runs alone")
		       : NULL;
}

#define AT(member) offsetof(struct report_options, member)
#define IN_SELECTION(member) AT(query.selection.member)

const struct option report_option_rows[] = {
	{ 0, "stdio", SWITCH(option_stdio, AT(browse)), "print text, even on a terminal" },
	BROWSE_CONFIG_ROW("tui.report", AT(browse.is_configured_off)),
	{ 0, "format", VALUE("FORMAT", parse_format, AT(format)), "text, json or csv (text)",
	  .choices = "text json csv" },
	{ 's', "sort", VALUE("KEYS", parse_sort, 0),
	  "what makes a row (comm,dso,symbol); +KEYS adds to that", "report.sort_order",
	  .list_items = fields_list_names },
	{ 'F', "fields", VALUE("FIELDS", option_string, AT(query.fields)),
	  "the columns, in this order; +FIELDS adds to the usual ones",
	  .list_items = fields_list_names },
	{ 0, "children", FLAG(AT(query.children)), "add the cost of callees to their callers (on)",
	  "report.children" },
	{ 'H', "hierarchy", FLAG(AT(query.hierarchy)), "nest the rows, a level for each key" },
	{ 0, "percent-limit", VALUE("PERCENT", option_percent_limit, AT(query)),
	  "hide rows and call graph branches under this share", "report.percent-limit",
	  .config_is_strict = true },
	{ 0, "group", SWITCH(option_grouping, AT(event_sets.options.grouping)),
	  "show events side by side (on for recorded groups)", "report.group" },
	{ 0, "skip-empty", FLAG(AT(event_sets.options.skip_empty)),
	  "leave out events without samples (on)", "report.skip-empty" },
	{ 0, "mem-mode", FLAG(IN_SELECTION(memory_mode)),
	  "profile memory accesses, weighing each by its latency" },
	{ 'b', "branch-stack", SWITCH(option_switch, AT(branch_mode)),
	  "count taken branches rather than samples (on if recorded with -b)" },
	{ 0, "branch-history", FLAG(AT(query.graph.shows_branches)),
	  "show the branches that led to each sample, as its call graph" },
	{ 0, "total-cycles", FLAG(AT(total_cycles)),
	  "rank blocks of straight code by their cycles" },
	{ 'D', "dump-raw-trace", FLAG(AT(dumps_records)),
	  "only print every record, as bytes and decoded, and count them", .yields = true },
	{ 0, "stats", FLAG(AT(only_stats)), "only count the records of each type" },
	{ 0, "tasks", FLAG(AT(only_tasks)),
	  "only list the threads, each under its parent; with -v, the processes and their times" },
	{ 0, "mmaps", FLAG(AT(only_mappings)), "the same, with what each has mapped" },
	{ 'T', "threads", FLAG(AT(shows_thread_counts)),
	  "add each thread's counts of the events (record with -s)" },
	{ 0, "latency", SWITCH(parse_latency, AT(query.latency)),
	  "rank by wall-clock time rather than CPU time (record with --latency)" },

	{ 'g', "call-graph", TAKES_OPTIONAL, "WORDS", parse_graph, 0,
	  "graph, fractal, flat, folded or none; a threshold in percent; a print limit; caller or "
	  "callee; function, address or srcline; percent, period or count",
	  .list_items = list_graph_words },
	{ 'G', "inverted", SWITCH(parse_inverted, AT(query.graph.order)),
	  "start call graphs from the outermost caller" },
	{ 0, "max-stack", VALUE("N", option_unsigned, IN_SELECTION(most_frames)),
	  "use only the innermost N frames" },
	{ 0, "ignore-callees", VALUE("REGEX", option_regex, IN_SELECTION(ignored_callees)),
	  "charge these functions for all that they call" },
	{ 'p', "parent", VALUE("REGEX", option_regex, IN_SELECTION(parent)),
	  "split rows by the caller that matches" },
	{ 'x', "exclude-other", FLAG(IN_SELECTION(only_with_parent)),
	  "show only samples that have such a caller" },
	{ 0, NULL, VALUE(NULL, parse_graph_word, AT(query.graph)),
	  .config_key = "call-graph.print-type" },
	{ 0, NULL, VALUE(NULL, parse_graph_word, AT(query.graph)),
	  .config_key = "call-graph.order" },
	{ 0, NULL, VALUE(NULL, parse_graph_word, AT(query.graph)),
	  .config_key = "call-graph.sort-key" },
	{ 0, NULL, VALUE(NULL, option_percent, AT(query.graph.threshold)),
	  .config_key = "call-graph.threshold" },
	{ 0, NULL, VALUE(NULL, option_unsigned, AT(query.graph.print_limit)),
	  .config_key = "call-graph.print-limit" },

	{ 'n', "show-nr-samples", FLAG(AT(query.show_samples)), "add a column of sample counts" },
	{ 0, "show-total-period", FLAG(AT(query.show_period)), "add a column of periods" },
	{ 0, "show-cpu-utilization", FLAG(AT(query.show_cpu_utilization)),
	  "add the shares of kernel and user mode" },
	{ 't', "field-separator", VALUE("TEXT", option_field_separator, AT(style.separator)),
	  "put this between columns" },
	{ 'w', "column-widths", VALUE("LIST", parse_widths, AT(style.widths)),
	  "fix the widths of the columns; 0 leaves one free" },
	{ 0, "time-quantum", VALUE("TIME", parse_quantum, AT(query.time_quantum)),
	  "the step of the key 'time' (100ms)" },
	{ 0, "ns", FLAG(AT(query.style.nanoseconds)), "show times in nanoseconds" },
	{ 0, "full-source-path", FLAG(AT(query.style.full_source_path)),
	  "show source files with their directories" },
	{ 0, "raw-trace", FLAG(AT(query.style.raw_trace)),
	  "show the fields of tracepoints as plain values" },
	{ 'v', "verbose", FLAG(AT(query.style.verbose)), "show addresses and whole paths" },
	SHORT_NAMES_ROW(AT(style.short_names)),
	{ 'q', "quiet", FLAG(AT(style.quiet)), "print only the rows: no headings, no notices" },
	COLOR_ROW(AT(color)),
	{ 0, NULL, FLAG(AT(style.headings)), .config_key = "ui.show-headers" },

	{ 'U', "hide-unresolved", FLAG(IN_SELECTION(hide_unresolved)),
	  "leave out addresses without a symbol" },
	{ 0, "percentage", VALUE("MODE", option_is_second, IN_SELECTION(relative)),
	  "absolute: shares of all samples; relative: of those that filters leave",
	  "hist.percentage", .choices = "absolute relative" },
	{ 0, "symbol-filter", VALUE("TEXT", option_string, AT(query.rows.symbol_part)),
	  "show only functions with this in their name" },
	{ 0, "socket-filter", VALUE("N", parse_socket, IN_SELECTION(filter.sockets)),
	  "show only this CPU socket" },
	{ 0, "parallelism", VALUE("LIST", parse_parallelism, IN_SELECTION(filter.parallelism)),
	  "show only samples taken while this many threads ran, as in 1-2" },
	{ 'd', "dsos", VALUE("NAMES", option_names, IN_SELECTION(filter.objects)),
	  "show only samples in these binaries" },

	{ 0, "showcpuutilization", FLAG(AT(query.show_cpu_utilization)) },
	{ 'm', "modules", SWITCH(option_accepted, 0),
	  "changes nothing: modules' symbols are always read" },
	{ 0 },
};

const char report_unsupported_options[] = "addr2line addr2line-style disable-order pretty "
					  "samples show-ref-call-graph stitch-lbr unwind-style";

static struct error *settle_hierarchy(struct report_options *options, struct notices *notices)
{
	if (!options->query.hierarchy ||
	    options->event_sets.options.hybrid_merge != HYBRID_WITH_PARTS)
		return NULL;
	if (!options->event_sets.merge_is_from_config)
		return error_create("--hierarchy and --hybrid-merge are mutually exclusive; "
				    "--hybrid-merge=total works with a hierarchy");
	notices_add(notices, (struct notice){ NOTICE_IGNORED, .cure = "--hybrid-merge=total can" },
		    "core.hybrid-merge ignored: --hierarchy cannot display merged hybrid events");
	options->event_sets.options.hybrid_merge = HYBRID_APART;
	return NULL;
}

struct error *report_options_settle(struct report_options *options, struct input *input,
				    struct invocation *invocation)
{
	invocation->quiet = options->style.quiet;
	options->style.color = command_uses_color(invocation, options->color);
	transform_options_list(&options->transforms, &options->query.selection.transforms);
	TRY(listing_options_settle(&options->listing, false));
	TRY(settle_hierarchy(options, &invocation->notices));
	input->opening.event_sets = options->event_sets.options;
	input->opening.types = options->types;
	input->opening.sources = options->listing.sources;
	return NULL;
}

struct ui_options report_options_of_ui(const struct report_options *options,
				       const struct header *header)
{
	return (struct ui_options){
		options->total_cycles ? FIRST_BLOCKS : FIRST_HISTOGRAM,
		.query = options->query,
		.table = options->style,
		.listing = options->listing.style,
		.suggests_merging = event_set_choice_can_suggest(&options->event_sets, header),
	};
}
