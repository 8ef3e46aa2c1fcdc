#include "analysis/keys/lookup.h"
#include "analysis/study.h"
#include "cli/input.h"
#include "cli/listing_options.h"
#include "cli/page.h"
#include "cli/report_data.h"
#include "cli/report_options.h"
#include "cli/window_options.h"
#include "profile/caveats.h"
#include "profile/feed.h"
#include "view/text/blocks_text.h"
#include "view/text/report_text.h"
#include "view/text/table_text.h"
#include "view/text/tasks_text.h"
#include "view/text/types_text.h"

struct report {
	struct invocation *invocation;
	struct report_options options;
	struct input input;
	struct query query;
	struct study study;
	struct listing_options listing;
	struct page_options page;
	bool browses;
};

static struct error *settle_options(struct report *report)
{
	struct invocation *invocation = report->invocation;
	struct report_options *options = &report->options;
	bool is_not_about_samples =
		report_options_skip_samples(options) || report->input.only_header;

	if (invocation->words[0] && invocation->words[1])
		return error_create(
			"unexpected '%s': report takes one word, a part of a function's name",
			invocation->words[1]);
	if (options->total_cycles &&
	    (options->branch_mode == SWITCH_OFF || options->query.fields ||
	     options->query.hierarchy || options->query.graph.shows_branches))
		return error_create(
			"--total-cycles has its own rows and columns, so it takes none of "
			"--no-branch-stack, --branch-history, -F and -H");
	if (report_options_skip_samples(options) && report->input.paths.count > 1)
		return error_create("--stats, --tasks and --mmaps take one recording at a time");
	TRY(report_data_settle(options, &report->input));
	if (page_is_wanted(&report->page) &&
	    (options->total_cycles || is_not_about_samples || options->format))
		return error_create("--html and --gtk take none of --total-cycles, --stats, "
				    "--tasks, --mmaps, --header-only and --format");
	if (invocation->words[0])
		options->query.symbol_part = invocation->words[0];
	TRY(browse_choose(&options->browse, invocation,
			  !is_not_about_samples && options->format == FORMAT_TEXT &&
				  !page_is_wanted(&report->page),
			  &report->browses));
	options->style.time_slices = report->input.times;
	TRY(listing_options_settle(&report->listing, false));
	return report_options_settle(options, invocation);
}

/* As in perf, branches are counted without being asked for only if the header of a file says so. */
static enum branch_use choose_branch_use(const struct report_options *options,
					 const struct header *header)
{
	u64 sample_types = events_sample_types(&header->events);
	bool is_usual = header_has(header, FEATURE_BRANCH_STACK) && !header->is_pipe &&
			sample_types & SAMPLE_BRANCH_STACK && !(sample_types & SAMPLE_STACK_USER) &&
			!options->query.memory_mode;

	if (options->total_cycles)
		return BRANCHES_AS_SAMPLES;
	if (options->query.graph.shows_branches)
		return BRANCHES_AS_STACKS;
	return options->branch_mode == SWITCH_ON || (!options->branch_mode && is_usual)
		       ? BRANCHES_AS_SAMPLES
		       : BRANCHES_IGNORED;
}

static void remark_on_options(const struct report *report)
{
	const struct header *header = session_header(&report->input.session);
	const struct report_options *options = &report->options;
	struct notices *notices = &report->invocation->notices;

	section_choice_remark(&options->sections, header, notices);
	if (options->asks_for_graphs && page_is_wanted(&report->page))
		notices_add(notices,
			    "-g shapes only the call graphs of text, not those of the page");
	if (query_asks_for_parallelism(&report->query) &&
	    switch_records_of(&header->events) == SWITCHES_OF_CPUS)
		notices_add(notices, "parallelism cannot be told from a recording of whole CPUs; "
				     "record one command with --latency");
	if (!options->asks_for_graphs || report->query.options.graph.style != GRAPH_NONE)
		return;
	if (options->query.branches)
		notices_add(notices, "there are no call graphs while branches are counted; add "
				     "--no-branch-stack or --branch-history");
	else
		notices_add(
			notices,
			"there are no call graphs, as the recording has no stacks; record with -g");
}

static struct text *start_output(struct report *report)
{
	return input_start_output(&report->input, report->invocation);
}

static void start_tables(struct report *report)
{
	struct text *text = start_output(report);

	if (!report->invocation->quiet)
		report_print_opening(&report->input.session, &report->query,
				     report->input.shows_header, text);
}

/* The blocks of all events are one table, under the titles of all. */
static void print_blocks(struct report *report)
{
	const struct query_options *options = &report->query.options;
	struct text *text = &report->invocation->output.text;
	ranked_block_vector ranked = { 0 };

	start_tables(report);
	vector_each (section, &report->study.sections.all) {
		struct table table;

		table_init(&table, &report->study.profile, &report->query, section);
		if (!report->invocation->quiet)
			table_print_title(&table, &report->options.style, text);
		table_deinit(&table);
	}
	blocks_rank(&report->study.blocks, &options->filter, options->percent_limit, &ranked);
	blocks_print(&report->study.blocks, &ranked, &report->options.style, &options->style, text);
	vector_deinit(&ranked);
}

static void print_type_coverage(const struct report *report, const struct section *section)
{
	const struct filter *filter = &report->query.options.filter;
	struct costs costs;

	costs_init(&costs, &report->study.profile, section, filter);

	struct type_coverage coverage = typing_coverage(&report->study.typing, &costs, filter);
	type_coverage_print(&coverage, &report->invocation->output.text);
	costs_deinit(&costs);
}

static void print_tables(struct report *report)
{
	const struct session *session = &report->input.session;
	struct output *output = &report->invocation->output;
	bool quiet = report->invocation->quiet, is_merged = false;

	progress_begin(session->progress, "adding up", 0);
	vector_each (section, &report->study.sections.all) {
		struct table table;

		table_init(&table, &report->study.profile, &report->query, section);
		if (section == report->study.sections.all.items)
			start_tables(report);
		if (report->query.uses_types && !quiet)
			print_type_coverage(report, section);
		table_print(&table, &report->options.style, report->input.pool, output);
		table_deinit(&table);
		is_merged |= section->is_merged;
	}
	if (!report->study.sections.all.count)
		start_output(report);
	else if (!quiet)
		report_print_tip(session, is_merged, &output->text);
}

static struct error *browse_report(struct report *report)
{
	const struct report_options *options = &report->options;

	return browse(&(struct browsing){
		report->invocation,
		&report->input,
		&report->study,
		options->browse.keys,
		report_options_of_ui(options, &report->listing,
				     session_header(&report->input.session)),
	});
}

static struct error *report_records(struct report *report)
{
	const struct report_options *options = &report->options;
	struct session *session = &report->input.session;

	TRY(feed_skip_all(session));
	caveats_of_recording(session);

	struct text *text = start_output(report);
	if (options->only_stats)
		report_print_stats(session, options->sections.options.skip_empty, text);
	if (options->only_tasks || options->only_mappings)
		tasks_print(&session->machine, options->only_mappings, &report->invocation->output);
	return NULL;
}

static struct error *report_samples(struct report *report)
{
	struct session *session = &report->input.session;
	struct report_options *options = &report->options;

	options->query.branches = choose_branch_use(options, session_header(session));
	options->query.style.blocks = &report->study.blocks;
	options->query.style.typing = &report->study.typing;
	if (options->total_cycles && options->query.sort)
		notices_add(session->notices, "--total-cycles sorts by cycles, whatever -s says");
	else if (options->total_cycles)
		options->query.sort = "comm";
	TRY(query_compile(&report->query, &options->query, session_header(session)));
	remark_on_options(report);

	struct study_options wanted = study_options_for(&report->query);
	wanted.sections = options->sections.options;
	wanted.types = options->types;
	if (options->total_cycles) {
		wanted.detail = DETAIL_SYMBOL;
		wanted.ingest.keep.facets |= FACET_BRANCHES;
	}
	wanted.sources = report->listing.sources;
	if (report->browses || page_is_wanted(&report->page))
		study_options_widen(&wanted, &options->query, session_header(session));
	TRY(study_load(&report->study, session, &wanted));
	if (report->browses)
		return browse_report(report);
	if (page_is_wanted(&report->page))
		return page_show_report(&report->page, &report->study, &report->query,
					&report->input, report->invocation);
	if (report->query.uses_types)
		study_find_accesses(&report->study);
	if (options->total_cycles && !report->study.blocks.total_cycles)
		notices_add(session->notices,
			    "the branches have no cycle counts, which takes a CPU that times them");
	if (options->format != FORMAT_TEXT)
		report_data_print(&report->study, &report->query, options, &report->input,
				  report->invocation);
	else
		(options->total_cycles ? print_blocks : print_tables)(report);
	return NULL;
}

static struct error *parse_and_report(struct report *report)
{
	const struct option_table tables[] = {
		{ report_option_rows, &report->options },
		{ section_choice_options, &report->options.sections },
		{ browse_option_rows, &report->options.browse },
		{ page_option_rows, &report->page },
		{ listing_option_rows, &report->listing },
		{ type_option_rows, &report->options.types },
		{ disassembler_options, &report->options.query.style.disassembler },
		{ filter_options, &report->options.query.filter },
		{ window_options, &report->options.query.filter },
		{ input_options, &report->input },
		{ 0 },
	};
	bool done = false;

	report->options.query.latency = LATENCY_IF_PARALLEL;
	TRY(command_parse(report->invocation,
			  &(struct option_set){ tables, report_unsupported_options }, &done));
	if (done)
		return NULL;
	TRY(settle_options(report));
	report->input.adds_up = true;
	if (report->browses)
		TRY(input_spool(&report->input));
	TRY(input_open(&report->input, report->invocation, &report->options.query.filter, false));
	if (report->input.only_header) {
		start_output(report);
		return NULL;
	}
	if (!report->invocation->quiet)
		progress_line_start(&report->input.progress);
	return report_options_skip_samples(&report->options) ? report_records(report)
							     : report_samples(report);
}

static struct error *run(struct invocation *invocation)
{
	struct report report = { invocation, report_options_defaults(), input_defaults(),
				 .listing = listing_options_defaults() };
	struct error *error = parse_and_report(&report);

	output_flush(&invocation->output);
	study_deinit(&report.study);
	query_deinit(&report.query);
	input_close(&report.input);
	report_options_deinit(&report.options);
	return error;
}

static void print_keys(struct text *text)
{
	AUTO_TEXT struct text names = { 0 };

	fields_list_names(&names);
	text_add(text, "\nKeys and fields, beside the fields of recorded tracepoints:\n");
	help_wrap(text, text_string(&names), 2);
}

const struct command report_command = { "report", "[PART OF A FUNCTION'S NAME]",
					"show where a recording's samples fell", run, print_keys };
