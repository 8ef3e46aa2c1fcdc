#include "analysis/listing/function_choice.h"
#include "cli/annotation.h"

static bool is_about_data(const struct annotate_options *options)
{
	return options->data_types || options->type_statistics || options->instruction_statistics;
}

static struct error *load(struct annotation *annotation)
{
	struct annotate_options *options = &annotation->options;
	struct session *session = &annotation->input.session;
	bool has_branches = events_sample_types(session_events(session)) & SAMPLE_BRANCH_STACK;
	struct study *study = &annotation->study;
	const struct study_options wanted = {
		.ingest = { .keep = { .facets = has_branches ? FACET_BRANCHES : 0,
				      .merges_threads = filter_admits_all(&options->filter) },
			    .filter = &options->filter },
		.detail = DETAIL_SYMBOL,
		.may_find_accesses = is_about_data(options),
		.sections = options->sections.options,
		.types = options->types,
		.sources = options->sources,
	};

	section_choice_remark(&options->sections, session_header(session), session->notices);
	TRY(study_load(study, session, &wanted));
	if (options->function)
		TRY(function_choose(&study->profile, &options->filter, options->function));
	vector_each (section, &study->sections.all)
		costs_init(vector_extend(&annotation->costs, 1), &study->profile, section,
			   &options->filter);
	return NULL;
}

static struct error *settle_options(struct annotation *annotation)
{
	struct invocation *invocation = annotation->invocation;
	struct annotate_options *options = &annotation->options;

	if (invocation->words[0] && (invocation->words[1] || options->function))
		return error_create("unexpected '%s': annotate takes the name of one function",
				    invocation->words[!options->function]);
	if (invocation->words[0] && options->data_types && !options->type_name)
		return error_create("for a type write --data-type=%s, and for a function -s %s",
				    invocation->words[0], invocation->words[0]);
	if (invocation->words[0])
		options->function = invocation->words[0];
	invocation->quiet = options->quiet;
	options->style.color = command_uses_color(invocation, options->color);
	return annotate_options_settle(options);
}

static struct error *parse_and_annotate(struct annotation *annotation)
{
	struct annotate_options *options = &annotation->options;
	const struct option_table tables[] = {
		{ annotate_option_rows, options },
		{ type_option_rows, &options->types },
		{ disassembler_options, &options->disassembler },
		{ section_choice_options, &options->sections },
		{ filter_options, &options->filter },
		{ input_options, &annotation->input },
		{ 0 },
	};
	bool done = false;

	TRY(command_parse(annotation->invocation,
			  &(struct option_set){ tables, annotate_unsupported_options }, &done));
	if (done)
		return NULL;
	TRY(settle_options(annotation));
	TRY(input_open(&annotation->input, annotation->invocation, &options->filter, false));
	if (!annotation->input.only_header) {
		if (!options->quiet)
			progress_line_start(&annotation->input.progress);
		TRY(load(annotation));
	}
	input_start_output(&annotation->input, annotation->invocation);
	if (annotation->input.only_header)
		return NULL;
	return is_about_data(options) ? annotate_data(annotation) : annotate_code(annotation);
}

static struct error *run(struct invocation *invocation)
{
	struct annotation annotation = { invocation, annotate_options_defaults(),
					 input_defaults() };
	struct error *error = parse_and_annotate(&annotation);

	output_flush(&invocation->output);
	vector_each (costs, &annotation.costs)
		costs_deinit(costs);
	vector_deinit(&annotation.costs);
	study_deinit(&annotation.study);
	input_close(&annotation.input);
	filter_deinit(&annotation.options.filter);
	return error;
}

const struct command annotate_command = {
	"annotate", "[FUNCTION]", "show the cost of each instruction, source line or struct member",
	run
};
