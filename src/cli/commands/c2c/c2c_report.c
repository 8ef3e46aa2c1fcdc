/* `perch c2c report`. */
#include <strings.h>

#include "analysis/workspace/models.h"
#include "cli/commands/input.h"
#include "cli/commands/mem/mem.h"
#include "view/export/document_sharing.h"
#include "view/text/sharing_text.h"

struct c2c_report {
	struct input input;
	struct selection_options selection;
	struct transform_options transforms;
	struct hitm_options table;
	struct sharing_style style;
	int metric; /* -1 if it was not chosen */
	bool has_grouping, shows_source, only_statistics, doubles_lines, as_json;
};

static struct error *parse_metric(void *target, const struct option_value *value)
{
	return option_pick(value, target);
}

static struct error *parse_grouping(void *target, const struct option_value *value)
{
	static const char *const fields[] = { "pid", "tid", "iaddr", "dso", "offset", NULL };
	struct c2c_report *report = target;
	AUTO_ARENA struct arena arena = { 0 };

	TRY(option_needs_text(value));
	report->has_grouping = true;
	report->table.grouping = 0;
	for (const char **word = arena_split(&arena, value->text, ","); *word; word++) {
		int field = option_choose(*word, fields);

		if (field < 0)
			return error_create("'%s' is not pid, tid, iaddr or dso", *word);
		report->table.grouping |= BIT(field) & (2 * GROUP_BY_OBJECT - 1);
	}
	return NULL;
}

static void list_groupings(struct text *words)
{
	text_add(words, "pid tid iaddr dso");
}

static struct error *parse_node_detail(void *target, const struct option_value *value)
{
	u64 *detail = target;

	*detail = value->negated ? 0 : *detail + 1;
	return NULL;
}

static struct error *parse_call_graph(void *target, const struct option_value *value)
{
	if (value->negated || (value->text && strcasecmp(value->text, "none") == 0))
		return NULL;
	return error_create(
		"c2c report shows no call graphs; --focus chooses samples by their callers");
}

#define AT(member) offsetof(struct c2c_report, member)

static const struct option c2c_report_options[] = {
	{ 0, "stdio", SWITCH(option_only_on, 0), "print text (always so)" },
	{ 0, "format", VALUE("FORMAT", option_is_second, AT(as_json)), "text or json (text)",
	  .choices = "text json" },
	{ 0, "show-all", FLAG(AT(style.shows_all)), "show the lines below 0.1% too" },
	{ 0, "double-cl", FLAG(AT(doubles_lines)),
	  "take each pair of cache lines as one, as a prefetcher may" },
	{ 0, "full-symbols", FLAG(AT(style.full_symbols)), "do not shorten names" },
	{ 0, "source", FLAG(AT(shows_source)), "show source lines (on)" },
	{ 'v', "verbose", FLAG(AT(style.verbose)), "list all the code that uses a line" },
	{ 'd', "display", VALUE("METRIC", parse_metric, AT(metric)),
	  "with hardware samples, rank by tot, lcl or rmt HITMs, or by peer hits (tot; peer on "
	  "arm64)",
	  .choices = "tot lcl rmt peer" },
	{ 'c', "coalesce", VALUE("FIELDS", parse_grouping, 0),
	  "with hardware samples, split a line's rows by pid, tid, iaddr or dso (iaddr)",
	  .list_items = list_groupings },
	{ 'N', "node-info", SWITCH(parse_node_detail, AT(style.node_detail)),
	  "with hardware samples, show each node's shares; twice, its CPUs" },
	{ 0, "stats", FLAG(AT(only_statistics)),
	  "with hardware samples, show only the statistics" },
	{ 'g', "call-graph", TAKES_OPTIONAL, "none", parse_call_graph, 0, NULL },
	{ 0 },
};

static const char unsupported_options[] = "M/disassembler-style objdump stitch-lbr";

/* Returns an option that was given and is about what only hardware sees, or NULL. */
static const char *hardware_option(const struct c2c_report *report)
{
	return report->metric >= 0	   ? "--display"
	       : report->has_grouping	   ? "--coalesce"
	       : report->style.node_detail ? "--node-info"
					   : NULL;
}

static struct error *check_recording(struct c2c_report *report, struct invocation *invocation)
{
	const struct workspace *workspace = &report->input.workspace;
	const char *name = workspace->session->reader.name;
	enum line_source source = line_source_of(workspace_header(workspace));

	if (source == LINES_FROM_NOTHING)
		return error_create("%s has neither memory samples nor user registers; record with "
				    "`perch c2c record`",
				    name);
	if (source == LINES_FROM_TIMER && report->only_statistics)
		return error_create(
			"--stats counts cache hits and misses, which the samples of %s do "
			"not show",
			name);
	if (source == LINES_FROM_TIMER && hardware_option(report))
		notices_add(&invocation->notices, (struct notice){ NOTICE_IGNORED },
			    "%s has no effect, because %s has no hardware memory samples",
			    hardware_option(report), name);
	return NULL;
}

static struct error *load(struct c2c_report *report)
{
	struct workspace *workspace = &report->input.workspace;
	struct profile_needs needs =
		selection_needs(&report->selection, workspace_header(workspace));

	sharing_add_needs(workspace_header(workspace), &needs);
	needs.keep.line_size *= report->doubles_lines ? 2 : 1;
	workspace->options.types.ignores_kernel =
		line_source_of(workspace_header(workspace)) == LINES_FROM_TIMER;
	return workspace_load(workspace, &report->selection, &needs);
}

/* Arm's profiling extension reports peer hits, and never a HITM. */
static enum hitm_metric default_metric(const struct header *header)
{
	bool is_arm = header->arch && (string_equals(header->arch, "aarch64") ||
				       string_equals(header->arch, "arm64"));

	return is_arm ? METRIC_PEERS : METRIC_ALL_HITMS;
}

/* Exactly one of the two is printed: the table if there is one. */
static void print(struct c2c_report *report, struct invocation *invocation,
		  const struct sharing *sharing, const struct hitm_table *table)
{
	struct text *text = input_start_output(&report->input, invocation);
	struct document document;

	if (!report->as_json) {
		if (table)
			hitm_table_print(table, &report->style, report->only_statistics, text);
		else
			sharing_print(sharing, &report->style, text);
		return;
	}
	document_init(&document, FORMAT_JSON, &invocation->output, sharing->profile->session->pool);
	if (table)
		document_begin_hitm_table(&document, table);
	else
		document_begin_sharing(&document, sharing,
				       report->style.shows_all ? sharing->lines.count
							       : sharing_hot_line_count(sharing));
	document_end(&document, &invocation->notices);
}

static void analyse_and_print(struct c2c_report *report, struct invocation *invocation)
{
	struct workspace *workspace = &report->input.workspace;
	const struct sharing *sharing = workspace_sharing(workspace);
	struct hitm_table table;

	if (sharing->tally->source != LINES_FROM_HARDWARE) {
		print(report, invocation, sharing, NULL);
		return;
	}
	report->table.metric = report->metric < 0 ? default_metric(workspace_header(workspace))
						  : (enum hitm_metric)report->metric;
	report->table.shows_all = report->style.shows_all;
	hitm_table_init(&table, sharing, &report->table);
	print(report, invocation, sharing, &table);
	hitm_table_deinit(&table);
}

static struct error *parse_and_report(struct c2c_report *report, struct invocation *invocation)
{
	const struct option_table tables[] = {
		{ c2c_report_options, report },
		{ filter_options, &report->selection.filter },
		transform_options_table(&report->transforms),
		{ input_options, &report->input, "input time " SYMBOL_OPTIONS },
		{ 0 },
	};
	bool done = false;

	TRY(command_parse(invocation, &(struct option_set){ tables, unsupported_options }, &done));
	if (done)
		return NULL;
	if (report->as_json && report->only_statistics)
		return error_create("--format json does not take --stats");
	report->style.hides_source = !report->shows_source;
	transform_options_list(&report->transforms, &report->selection.transforms);
	report->input.opening.types.corrects_skid = true;
	TRY(input_open(&report->input, invocation));
	TRY(check_recording(report, invocation));
	input_start_progress(&report->input, invocation);
	TRY(load(report));
	analyse_and_print(report, invocation);
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	struct c2c_report report = {
		input_defaults(),
		{ .most_frames = MOST_FRAMES },
		transform_options_create(),
		{ .grouping = GROUP_BY_INSTRUCTION },
		.metric = -1,
		.shows_source = true,
	};
	struct error *error = parse_and_report(&report, invocation);

	output_flush(&invocation->output);
	input_close(&report.input);
	selection_options_deinit(&report.selection);
	transform_options_destroy(&report.transforms);
	return error;
}

const struct command c2c_report_command = {
	"c2c report", "", "show the cache lines that threads share, falsely or truly", run,
	.instead_of_operands = "name the recording with -i"
};
