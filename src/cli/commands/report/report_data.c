/* `perch report --format json` and `csv`. */
#include "cli/commands/report/report.h"
#include "view/export/document.h"

struct error *report_data_settle(struct report *report)
{
	struct report_options *options = &report->options;
	const struct input *input = &report->input;
	const struct {
		bool is_given;
		const char *name;
	} only_for_text[] = {
		{ options->dumps_records, "--dump-raw-trace" },
		{ options->only_stats, "--stats" },
		{ options->only_tasks, "--tasks" },
		{ options->only_mappings, "--mmaps" },
		{ input->shows_header, "--header" },
		{ input->only_header, "--header-only" },
		{ options->style.separator, "--field-separator" },
		{ options->style.widths.count, "--column-widths" },
		{ options->style.short_names, "--short-names" },
	};

	if (options->format == FORMAT_TEXT)
		return NULL;
	array_each (option, only_for_text) {
		if (option->is_given)
			return error_create("--format json and csv do not take %s", option->name);
	}
	if (options->format != FORMAT_CSV)
		return NULL;
	if (options->asks_for_graphs || options->query.graph.shows_branches)
		return error_create("--format csv has no place for the call graphs of -g and "
				    "--branch-history; json has");
	options->query.graph.style = GRAPH_NONE;
	return NULL;
}

static void add_blocks(struct document *document, const struct blocks *blocks,
		       const struct query_options *options)
{
	ranked_block_vector ranked = { 0 };

	blocks_rank(blocks, options->percent_limit, &ranked);
	document_begin_blocks(document, blocks, &ranked, &options->style);
	vector_deinit(&ranked);
}

static void add_tables(struct document *document, struct workspace *workspace,
		       const struct query *query)
{
	document_begin_report(document, workspace, query);
	vector_each (event_set, &workspace->event_sets.all) {
		struct table table;

		workspace_table(workspace, query, event_set, &table);
		document_add_table(document, &table);
		table_deinit(&table);
	}
}

static void add_thread_counts(struct document *document, const struct session *session)
{
	struct thread_table table;

	thread_table_init(&table, session);
	document_add_thread_counts(document, &table);
	thread_table_deinit(&table);
}

void report_data_print(struct report *report)
{
	struct invocation *invocation = report->invocation;
	struct workspace *workspace = &report->input.workspace;
	struct document document;

	input_start_output(&report->input, invocation);
	document_init(&document, report->options.format, &invocation->output,
		      workspace->session->pool);
	if (report->options.total_cycles)
		add_blocks(&document, workspace_blocks(workspace), &report->query.options);
	else
		add_tables(&document, workspace, &report->query);
	if (report->options.shows_thread_counts)
		add_thread_counts(&document, workspace->session);
	document_end(&document, &invocation->notices);
}
