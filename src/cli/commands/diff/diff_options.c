#include "cli/commands/diff/diff_options.h"

#include <math.h>

#include "analysis/query/lookup.h"
#include "base/file.h"

#define USUAL_BASELINE "perf.data.old"
#define USUAL_RECORDING "perf.data"

static struct error *parse_weights(struct comparison_options *options, const char *weights)
{
	AUTO_FREE char *copy = string_copy(weights);
	char *second = copy;
	const char *first = strsep(&second, ",");

	if (second && parse_unsigned(first, INT64_MAX, &options->weight_before) &&
	    parse_unsigned(second, INT64_MAX, &options->weight_after))
		return NULL;
	return error_create("wdiff needs two whole weights, as in wdiff:1,2");
}

static struct error *parse_computation(void *target, const struct option_value *value)
{
	static const char *const names[] = {
		[COMPUTE_DELTA] = "delta",	 [COMPUTE_DELTA_ABS] = "delta-abs",
		[COMPUTE_RATIO] = "ratio",	 [COMPUTE_WEIGHTED] = "wdiff",
		[COMPUTE_ABSOLUTE] = "absolute", NULL
	};
	struct diff_options *options = target;

	TRY(option_needs_text(value));

	AUTO_FREE char *copy = string_copy(value->text);
	char *weights = copy;
	int choice = option_choose(strsep(&weights, ":"), names);
	if (string_equals(copy, "cycles"))
		return error_create("perf's computation 'cycles' is not supported; report "
				    "--total-cycles ranks the blocks of one recording");
	if (choice < 0 || (weights && choice != COMPUTE_WEIGHTED))
		return error_create(
			"'%s' is none of absolute, delta, delta-abs, ratio and wdiff:W1,W2",
			value->text);
	if (choice == COMPUTE_WEIGHTED)
		TRY(parse_weights(&options->comparison, weights ? weights : ""));
	options->comparison.computation = choice;
	options->has_computation = true;
	return NULL;
}

/* Growth may well be above 100%. */
static struct error *parse_growth(void *target, const struct option_value *value)
{
	TRY(option_needs_text(value));

	char *end;
	double percent = *(double *)target = strtod(value->text, &end);
	return end > value->text && !end[*end == '%'] && isfinite(percent) && percent >= 0
		       ? NULL
		       : error_create("'%s' is not a percentage", value->text);
}

#define AT(member) offsetof(struct diff_options, member)

static const struct option rows[] = {
	{ 0, "before", VALUE("FILE...", option_strings, AT(before)),
	  "the runs of the baseline, up to the next option; their spread counts as noise",
	  .yields = true, .takes_more = true },
	{ 0, "after", VALUE("FILE...", option_strings, AT(after)),
	  "the runs of the build to compare with them, up to the next option", .takes_more = true },
	{ 'c', "compute", VALUE("HOW", parse_computation, 0),
	  "absolute: cost before, after and saved; delta or delta-abs: change of share; ratio; "
	  "wdiff:W1,W2 (delta-abs, or absolute with --before)",
	  "diff.compute", .choices = "absolute delta delta-abs ratio" },
	{ 0, "fail-above", VALUE("PERCENT", parse_growth, AT(comparison.failing_percent)),
	  "exit with 2 if a row, or all rows, grew beyond noise and by more than this share of the "
	  "baseline's total" },
	{ 's', "sort", VALUE("KEYS", option_string, AT(report.query.sort)),
	  "what makes a row (dso,symbol); +KEYS adds to that", .list_items = fields_list_names },
	{ 0, "children", FLAG(AT(report.query.children)),
	  "add the cost of callees to their callers" },
	{ 0, "percent-limit", VALUE("PERCENT", option_percent, AT(comparison.percent_limit)),
	  "hide rows that are under this share in every recording" },
	{ 'o', "order", VALUE("N", option_unsigned, AT(comparison.order)),
	  "sort by the change in this recording, or with 0 by the baseline (1)", "diff.order" },
	{ 'b', "baseline-only", FLAG(AT(comparison.only_in_baseline)),
	  "show only rows that the baseline shares with another recording" },
	{ 0, "exact-names", FLAG(AT(comparison.exact_names)),
	  "do not match renamed binaries, clones of functions, or moved members and lines" },
	{ 'p', "period", FLAG(AT(style.shows_periods)), "add columns of periods" },
	{ 'F', "formula", FLAG(AT(style.shows_formula)), "show how each change is computed" },
	{ 'C', "comms", VALUE("NAMES", option_names, AT(report.query.selection.filter.comms)),
	  "show only threads with these names" },
	{ 0, "cpu", VALUE("LIST", option_numbers, AT(report.query.selection.filter.cpus)),
	  "count only these CPUs, as in 0,2-5" },
	{ 0, "time", VALUE("RANGES", option_string, AT(input.opening.times)),
	  "count only these times, as in report; a colon parts those of each recording" },
	{ 0, "hybrid-merge", TAKES_ATTACHED, "total", option_hybrid_merge, AT(report.event_sets),
	  "compare the sum of the same event on all types of core", "core.hybrid-merge" },
	{ 0 },
};

static struct error *parse_words(struct diff_options *options, struct invocation *invocation,
				 bool *done)
{
	const struct option_table tables[] = {
		{ rows, options },
		{ time_use_options, &options->report.query.selection.time_use },
		{ filter_options, &options->report.query.selection.filter, "symbols pid tid" },
		transform_options_table(&options->report.transforms),
		{ grouping_options, &options->input },
		{ report_option_rows, &options->report,
		  "dsos symbol-filter hide-unresolved percentage max-stack format field-separator "
		  "full-source-path verbose quiet stdio stdio-color modules short-names "
		  "ui.show-headers" },
		{ type_option_rows, &options->report.types },
		{ input_options, &options->input, SYMBOL_OPTIONS " inline complete-stacks" },
		{ page_option_rows, &options->page },
		{ 0 },
	};

	return command_parse(invocation,
			     &(struct option_set){ tables, "D/dump-raw-trace cycles-hist stream" },
			     done);
}

/* A run that counted twice would make a side look steadier, or the two sides more alike. */
static struct error *add_runs(string_vector *paths, const string_vector *runs)
{
	vector_each (run, runs) {
		vector_each (earlier, paths) {
			if (paths_are_same_file(*earlier, *run))
				return error_create("%s is given twice, the first time as %s", *run,
						    *earlier);
		}
		vector_push(paths, *run);
	}
	return NULL;
}

static struct error *settle_runs(struct diff_options *options, char *const *words)
{
	if (!options->before.count || !options->after.count)
		return error_create("--before and --after go together, each with its recordings");
	if (words[0])
		return error_create("unexpected '%s': put it right after --before or --after",
				    words[0]);
	options->comparison.groups_runs = true;
	if (!options->has_computation)
		options->comparison.computation = COMPUTE_ABSOLUTE;
	TRY(error_within(add_runs(&options->paths, &options->before), "--before"));
	return error_within(add_runs(&options->paths, &options->after), "--after");
}

static void settle_operands(struct diff_options *options, char *const *words)
{
	if (!words[0] || !words[1])
		vector_push(&options->paths, USUAL_BASELINE);
	if (!words[0])
		vector_push(&options->paths, USUAL_RECORDING);
	for (; *words; words++)
		vector_push(&options->paths, *words);
}

static size_t count_sides(const struct diff_options *options)
{
	return options->comparison.groups_runs ? 2 : options->paths.count;
}

static struct error *settle_paths(struct diff_options *options, char *const *words)
{
	size_t from_input = 0;

	if (options->before.count || options->after.count)
		TRY(settle_runs(options, words));
	else
		settle_operands(options, words);
	vector_each (path, &options->paths)
		from_input += string_equals(*path, "-");
	if (from_input > 1)
		return error_create("only one recording can come from standard input");
	if (options->comparison.order >= count_sides(options))
		return error_create("--order: the %s are numbered from 0 to %zu",
				    options->comparison.groups_runs ? "sides" : "recordings",
				    count_sides(options) - 1);
	return NULL;
}

static size_t count_colons(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == ':';
	return count;
}

/* Cuts off what precedes the first colon, which may not be one in a time of day. NULL at the end.
 */
static char *next_list(char **rest, bool has_times_of_day)
{
	char *list = *rest;

	for (size_t length; *rest && **rest && **rest != ':'; *rest += length) {
		length = has_times_of_day ? time_of_day_length(*rest) : 0;
		length = length ?: MAX(strspn(*rest, "0123456789."), 1);
	}
	strsep(rest, ":");
	return list;
}

/* Gives all the runs of --before the first of two lists of ranges, and the others the second. */
static void spread_times_over_runs(struct diff_options *options)
{
	const char *before = options->times.items[0], *after = options->times.items[1];

	options->times.count = 0;
	for (size_t run = 0; run < options->paths.count; run++)
		vector_push(&options->times, run < options->before.count ? before : after);
}

/* One list of ranges serves all the recordings, and an empty one is the whole of its own. */
static struct error *settle_times(struct diff_options *options)
{
	char *rest = arena_string(&options->arena,
				  options->input.opening.times ? options->input.opening.times : "");
	string_vector *times = &options->times;
	/* As in perf, "10:20:30" for three recordings is three numbers of seconds. */
	bool has_times_of_day = count_colons(rest) + 1 != options->paths.count || strchr(rest, 'T');

	for (const char *ranges; (ranges = next_list(&rest, has_times_of_day));)
		vector_push(times, *ranges ? ranges : NULL);
	if (options->comparison.groups_runs && times->count == 2)
		spread_times_over_runs(options);
	if (times->count > 1 && times->count != options->paths.count)
		return error_create("--time: there are ranges for %zu recordings, not for %zu",
				    times->count, options->paths.count);
	while (times->count < options->paths.count)
		vector_push(times, times->items[0]);
	return NULL;
}

static struct error *settle_format(const struct diff_options *options)
{
	if (options->report.format != FORMAT_TEXT &&
	    (options->report.style.separator || options->style.shows_formula ||
	     options->report.style.short_names))
		return error_create("--format json and csv take none of -t, -F and --short-names");
	return NULL;
}

static void set_defaults(struct diff_options *options)
{
	*options = (struct diff_options){
		.report = report_options_defaults(),
		.input = input_defaults(),
		.comparison = { COMPUTE_DELTA_ABS, .order = 1, .failing_percent = -1 },
		.style.table = &options->report.style,
	};
	options->report.query.children = false;
	options->report.query.graph.style = GRAPH_NONE;
	/* An event that has samples on only one side has changed most of all. */
	options->report.event_sets.options =
		(struct event_set_options){ .grouping = GROUP_NOTHING };
}

/* With --children, -S chooses rows rather than samples. */
static void settle_children(struct diff_options *options)
{
	struct query_options *query = &options->report.query;

	if (query->children) {
		query->rows.symbols = query->selection.filter.symbols;
		query->selection.filter.symbols = (struct name_set){ 0 };
	} else if (page_is_wanted(&options->page)) {
		/* The page then has the figures of the text, which looks at stacks only to
		 * transform them. */
		options->input.opening.session.shows_inlined &=
			query->selection.transforms.count > 0;
		query->selection.filter.symbol_part = query->rows.symbol_part;
	}
}

struct error *diff_options_parse(struct diff_options *options, struct invocation *invocation,
				 bool *done)
{
	struct report_options *report = &options->report;

	set_defaults(options);
	TRY(parse_words(options, invocation, done));
	if (*done)
		return NULL;
	if (report->event_sets.options.hybrid_merge == HYBRID_WITH_PARTS)
		report->event_sets.options.hybrid_merge = HYBRID_TOTAL_ONLY;
	TRY(report_options_settle(report, &options->input, invocation));
	settle_children(options);
	TRY(settle_format(options));
	TRY(settle_paths(options, invocation->words));
	if (page_is_wanted(&options->page) &&
	    (count_sides(options) != 2 || report->format != FORMAT_TEXT))
		return error_create("--html and --gtk take two recordings or --before and --after, "
				    "and no --format");
	return settle_times(options);
}

void diff_options_deinit(struct diff_options *options)
{
	report_options_deinit(&options->report);
	input_close(&options->input);
	vector_deinit(&options->before);
	vector_deinit(&options->after);
	vector_deinit(&options->paths);
	vector_deinit(&options->times);
	arena_deinit(&options->arena);
}
