#include "cli/commands/report/report.h"

#include "analysis/query/lookup.h"
#include "cli/options/help.h"
#include "view/web/web.h"

static struct error *refuse_conflicts(const struct report *report, bool shows_samples)
{
	const struct report_options *options = &report->options;

	if (options->total_cycles &&
	    (options->branch_mode == SWITCH_OFF || options->query.fields ||
	     options->query.hierarchy || options->query.graph.shows_branches))
		return error_create(
			"--total-cycles has its own rows and columns, so it takes none of "
			"--no-branch-stack, --branch-history, -F and -H");
	if (options->dumps_records &&
	    (options->only_tasks || options->only_mappings || report_is_of_time(report)))
		return error_create("-D takes none of --tasks, --mmaps, --waits and --timeline");
	if (report_options_skip_samples(options) && report->input.paths.count > 1)
		return error_create(
			"-D, --stats, --tasks and --mmaps take one recording at a time");
	if (page_is_wanted(&report->page) &&
	    (options->total_cycles || !shows_samples || options->format != FORMAT_TEXT))
		return error_create("--html and --gtk take none of --total-cycles, --stats, "
				    "--tasks, --mmaps, -D, --header-only and --format");
	if (options->shows_thread_counts &&
	    (!shows_samples || page_is_wanted(&report->page) || report_is_of_time(report) ||
	     options->format == FORMAT_CSV || report->input.paths.count > 1))
		return error_create("-T adds to the tables of one recording, as text or JSON");
	return NULL;
}

static struct error *settle_options(struct report *report)
{
	struct invocation *invocation = report->invocation;
	struct report_options *options = &report->options;
	bool shows_samples = !report_options_skip_samples(options) && !report->input.only_header;

	if (invocation->words[0] && invocation->words[1])
		return error_create(
			"unexpected '%s': report takes one word, a part of a function's name",
			invocation->words[1]);
	if (invocation->words[0])
		options->query.rows.symbol_part = invocation->words[0];
	TRY(refuse_conflicts(report, shows_samples));
	TRY(report_data_settle(report));
	TRY(report_time_settle(report));
	TRY(browse_choose(&options->browse, invocation,
			  shows_samples && options->format == FORMAT_TEXT &&
				  !options->shows_thread_counts && !page_is_wanted(&report->page) &&
				  !report_is_of_time(report),
			  &report->browses));
	options->style.time_slices = report->input.opening.times;
	return report_options_settle(options, &report->input, invocation);
}

/* As in perf, branches are counted without being asked for only if the header of a file says so. */
static enum branch_use choose_branch_use(const struct report_options *options,
					 const struct header *header)
{
	u64 sample_types = events_sample_types(&header->events);
	bool is_usual = header_has(header, FEATURE_BRANCH_STACK) && !header->is_pipe &&
			sample_types & SAMPLE_BRANCH_STACK && !(sample_types & SAMPLE_STACK_USER) &&
			!options->query.selection.memory_mode && !options->query.selection.time_use;

	if (options->total_cycles)
		return BRANCHES_AS_SAMPLES;
	if (options->query.graph.shows_branches)
		return BRANCHES_AS_STACKS;
	return options->branch_mode == SWITCH_ON || (!options->branch_mode && is_usual)
		       ? BRANCHES_AS_SAMPLES
		       : BRANCHES_IGNORED;
}

static void add_notices_on_options(const struct report *report)
{
	const struct header *header = workspace_header(&report->input.workspace);
	const struct report_options *options = &report->options;
	struct notices *notices = &report->invocation->notices;

	event_set_choice_add_notices(&options->event_sets, header, notices);
	if (options->asks_for_graphs && page_is_wanted(&report->page))
		notices_add(notices, (struct notice){ NOTICE_IGNORED },
			    "-g shapes only the call graphs of text, not those of the page");
	if (!options->asks_for_graphs || report->query.options.graph.style != GRAPH_NONE)
		return;
	if (options->query.selection.branches)
		notices_add(notices,
			    (struct notice){ NOTICE_IGNORED,
					     .cure = "add --no-branch-stack or --branch-history" },
			    "there are no call graphs while branches are counted");
	else
		notices_add(notices,
			    (struct notice){ NOTICE_NOT_RECORDED, .cure = "record with -g" },
			    "there are no call graphs, as the recording has no stacks");
}

static struct error *compile_query(struct report *report)
{
	struct session *session = report->input.workspace.session;
	struct report_options *options = &report->options;

	options->query.selection.branches = choose_branch_use(options, session_header(session));
	if (options->total_cycles && options->query.sort)
		notices_add(session->notices, (struct notice){ NOTICE_IGNORED },
			    "--total-cycles sorts by cycles, whatever -s says");
	else if (options->total_cycles)
		options->query.sort = "comm";
	return query_compile(&report->query, &options->query, session_header(session));
}

/* Without callers in the table, the samples of hidden rows are hidden in the page's other views
 * too. */
static struct error *load(struct report *report)
{
	struct workspace *workspace = &report->input.workspace;
	const struct query_options *asked = &report->query.options;
	struct selection_options selected = asked->selection;
	struct profile_needs needs = query_needs(&report->query, workspace_header(workspace));

	if (report->options.total_cycles) {
		needs.detail = DETAIL_SYMBOL;
		needs.keep.facets |= FACET_BRANCHES;
	}
	if (report->input.is_graphical)
		workspace_widen_needs(workspace, &selected, &needs);
	workspace->options.types.revisits_code = page_is_wanted(&report->page);
	if (page_is_wanted(&report->page))
		web_add_needs(workspace, &selected, &needs);
	if (page_is_wanted(&report->page) && !asked->children && !selected.branches)
		selected.filter.symbol_part = asked->rows.symbol_part;
	return workspace_load(workspace, &selected, &needs);
}

static struct error *browse_report(struct report *report)
{
	const struct report_options *options = &report->options;

	return browse(&(struct browsing){
		report->invocation,
		&report->input,
		options->browse.keys,
		report_options_of_ui(options, workspace_header(&report->input.workspace)),
	});
}

static void print(struct report *report)
{
	if (report->options.total_cycles &&
	    !workspace_blocks(&report->input.workspace)->total_cycles)
		notices_add(&report->invocation->notices, (struct notice){ NOTICE_NOT_RECORDED },
			    "the branches have no cycle counts, which takes a CPU that times them");
	if (report->options.shows_thread_counts &&
	    !report->input.workspace.session->census.thread_totals.count)
		notices_add(&report->invocation->notices,
			    (struct notice){ NOTICE_NOT_RECORDED, .cure = "record with -s" },
			    "the recording has no counts for threads");
	if (report->options.format == FORMAT_TEXT)
		report_text_print(report);
	else
		report_data_print(report);
}

static void add_notice_of_idle_time(const struct report *report)
{
	const struct wall_time *time = &report->input.workspace.profile.tally.wall_time;

	if (query_asks_for_parallelism(&report->query) && time->idle)
		notices_add(&report->invocation->notices, (struct notice){ NOTICE_INFO },
			    "latency leaves out %.3f s (%.1f%% of %.3f s) in which no thread ran",
			    (double)time->idle / NS_PER_SECOND, percent_of(time->idle, time->total),
			    (double)time->total / NS_PER_SECOND);
}

/* Only the records tell whole CPUs from single threads whose children are not followed. */
static void add_notice_of_whole_cpus(const struct report *report)
{
	if (query_asks_for_parallelism(&report->query) &&
	    report->input.workspace.session->census.records[RECORD_SWITCH_CPU_WIDE])
		notices_add(&report->invocation->notices,
			    (struct notice){ NOTICE_NOT_RECORDED,
					     .cure = "record one command with --latency" },
			    "parallelism cannot be told from a recording of whole CPUs");
}

static struct error *report_samples(struct report *report)
{
	TRY(compile_query(report));
	add_notices_on_options(report);
	TRY(load(report));
	add_notice_of_whole_cpus(report);
	add_notice_of_idle_time(report);
	if (report->browses)
		return browse_report(report);
	if (page_is_wanted(&report->page))
		return page_show_report(&report->page, &report->query, &report->input,
					report->invocation);
	print(report);
	return NULL;
}

static struct error *parse(struct report *report, const struct report_variant *variant, bool *done)
{
	const struct option_table tables[] = {
		variant ? variant->own_options : (struct option_table){ 0 },
		{ variant ? variant->letters : NULL, &report->options },
		{ report_option_rows, &report->options },
		{ event_set_option_rows, &report->options.event_sets },
		{ browse_option_rows, &report->options.browse },
		{ page_option_rows, &report->page },
		{ time_option_rows, &report->time },
		{ listing_option_rows, &report->options.listing },
		{ type_option_rows, &report->options.types },
		{ disassembler_options, &report->options.query.style.disassembler },
		{ time_use_options, &report->options.query.selection.time_use },
		{ filter_options, &report->options.query.selection.filter },
		{ window_options, &report->options.query.selection.filter },
		transform_options_table(&report->options.transforms),
		{ grouping_options, &report->input },
		{ input_options, &report->input },
		{ 0 },
	};
	/* A variant has other meanings for the letters that report refuses. */
	const struct option_set all = { tables, "" },
				plain = { tables + 2, report_unsupported_options };

	return command_parse(report->invocation, variant ? &all : &plain, done);
}

static struct error *parse_and_report(struct report *report, const struct report_variant *variant)
{
	bool done = false;

	report->options.query.latency = LATENCY_IF_PARALLEL;
	TRY(parse(report, variant, &done));
	if (done)
		return NULL;
	if (variant)
		variant->settle(variant->own_options.target, report);
	TRY(settle_options(report));
	report->input.adds_up = true;
	report->input.is_graphical = report->browses || page_is_wanted(&report->page);
	report->input.opening.may_read_again = report->browses;
	TRY(input_open(&report->input, report->invocation));
	if (report->input.only_header) {
		input_start_output(&report->input, report->invocation);
		return NULL;
	}
	if (variant)
		TRY(variant->prepare(variant->own_options.target, report, &done));
	if (done)
		return NULL;
	input_start_progress(&report->input, report->invocation);
	if (report_is_of_time(report))
		return report_time_print(report);
	return report_options_skip_samples(&report->options) ? report_text_records(report)
							     : report_samples(report);
}

struct error *report_run(struct invocation *invocation, const struct report_variant *variant)
{
	struct report report = { invocation, report_options_defaults(), .input = input_defaults() };
	struct error *error = parse_and_report(&report, variant);

	output_flush(&invocation->output);
	query_deinit(&report.query);
	input_close(&report.input);
	report_options_deinit(&report.options);
	return error;
}

static struct error *run(struct invocation *invocation)
{
	return report_run(invocation, NULL);
}

void report_print_keys(struct text *text)
{
	help_print_list("Keys and fields, beside the fields of recorded tracepoints",
			fields_list_names, text);
}

const struct command report_command = { "report", "[PART OF A FUNCTION'S NAME]",
					"show where a recording's samples fell", run,
					report_print_keys };
