/* `perch report --stdio`. */
#include "view/text/report_text.h"
#include "analysis/workspace/stream.h"
#include "cli/commands/report/report.h"
#include "view/text/annotate/types.h"
#include "view/text/blocks_text.h"
#include "view/text/dump/dump.h"
#include "view/text/processes_text.h"
#include "view/text/table_text.h"
#include "view/text/tasks_text.h"
#include "view/text/thread_table_text.h"

static struct text *start_output(struct report *report)
{
	return input_start_output(&report->input, report->invocation);
}

static void start_tables(struct report *report)
{
	struct text *text = start_output(report);

	if (!report->invocation->quiet)
		report_print_opening(report->input.workspace.session, &report->query,
				     report->input.shows_header, text);
}

/* The blocks of all events are one table, under the titles of all. */
static void print_blocks(struct report *report)
{
	const struct query_options *options = &report->query.options;
	struct text *text = &report->invocation->output.text;
	struct workspace *workspace = &report->input.workspace;
	const struct blocks *blocks = workspace_blocks(workspace);
	ranked_block_vector ranked = { 0 };

	start_tables(report);
	vector_each (event_set, &workspace->event_sets.all) {
		struct table table;

		workspace_table(workspace, &report->query, event_set, &table);
		if (!report->invocation->quiet)
			table_print_title(&table, &report->options.style, text);
		table_deinit(&table);
	}
	blocks_rank(blocks, options->percent_limit, &ranked);
	blocks_print(blocks, &ranked, &report->options.style, &options->style, text);
	vector_deinit(&ranked);
}

static void print_type_coverage(struct report *report, const struct event_set *event_set)
{
	struct type_coverage coverage =
		workspace_type_coverage(&report->input.workspace, event_set);

	type_coverage_print(&coverage, &report->invocation->output.text);
}

static void print_tables(struct report *report)
{
	struct workspace *workspace = &report->input.workspace;
	const struct session *session = workspace->session;
	struct output *output = &report->invocation->output;
	bool quiet = report->invocation->quiet, is_merged = false;

	vector_each (event_set, &workspace->event_sets.all) {
		struct table table;

		workspace_table(workspace, &report->query, event_set, &table);
		if (event_set == workspace->event_sets.all.items)
			start_tables(report);
		if (report->query.uses_types && !quiet)
			print_type_coverage(report, event_set);
		table_print(&table, &report->options.style, session->pool, output);
		table_deinit(&table);
		is_merged |= event_set->is_merged && !event_set->is_wall;
	}
	if (!workspace->event_sets.all.count)
		start_output(report);
	else if (!quiet)
		report_print_tip(session, is_merged, &output->text);
}

static void print_thread_counts(struct report *report)
{
	struct thread_table table;

	thread_table_init(&table, report->input.workspace.session);
	thread_table_print(&table, &report->invocation->output);
	thread_table_deinit(&table);
}

void report_text_print(struct report *report)
{
	if (report->options.total_cycles)
		print_blocks(report);
	else
		print_tables(report);
	if (report->options.shows_thread_counts)
		print_thread_counts(report);
}

static struct error *print_processes(struct report *report)
{
	struct workspace *workspace = &report->input.workspace;
	struct processes processes;
	struct error *error = workspace_processes(workspace, &processes);

	if (!error) {
		struct text *text = start_output(report);

		if (report->options.only_stats)
			report_print_stats(workspace->session,
					   report->options.event_sets.options.skip_empty, text);
		processes_print(&processes, workspace_header(workspace),
				&report->invocation->output);
	}
	processes_deinit(&processes);
	return error;
}

static struct error *dump_records(struct report *report)
{
	struct workspace *workspace = &report->input.workspace;
	struct sample_stream stream = { 0 };

	TRY(workspace_stream(workspace, &(struct filter){ 0 }, 0, &stream));

	struct text *text = start_output(report);
	struct error *error = dump_print(&stream, &report->invocation->output);
	if (!error)
		report_print_stats(workspace->session,
				   report->options.event_sets.options.skip_empty, text);
	sample_stream_deinit(&stream);
	return error;
}

struct error *report_text_records(struct report *report)
{
	const struct report_options *options = &report->options;
	const struct session *session = report->input.workspace.session;

	if (options->dumps_records)
		return dump_records(report);
	if (options->only_tasks && options->query.style.verbose && !options->only_mappings)
		return print_processes(report);
	TRY(workspace_read_side_band(&report->input.workspace));

	struct text *text = start_output(report);
	if (options->only_stats)
		report_print_stats(session, options->event_sets.options.skip_empty, text);
	if (options->only_tasks || options->only_mappings)
		tasks_print(&session->machine, options->only_mappings, &report->invocation->output);
	return NULL;
}
