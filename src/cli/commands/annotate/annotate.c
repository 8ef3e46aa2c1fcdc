#include "analysis/code/function_choice.h"
#include "cli/commands/annotate/annotation.h"
#include "cli/commands/report_options.h"

static bool is_about_data(const struct annotate_options *options)
{
	return options->data_types || options->type_statistics || options->instruction_statistics;
}

static struct error *load(struct annotation *annotation)
{
	const struct annotate_options *options = &annotation->options;
	struct workspace *workspace = &annotation->input.workspace;
	const struct header *header = workspace_header(workspace);
	struct profile_needs needs = selection_needs(&options->selection, header);

	needs.detail = DETAIL_SYMBOL;
	needs.forecast.function = options->function;
	needs.types = is_about_data(options) || options->code_with_type;
	/* The source form and the summary of lines ask where the function is declared. */
	needs.forecast.only_lines = !needs.types && options->listing.style.form != LISTING_SOURCE &&
				    !options->listing.style.shows_lines;
	if (events_sample_types(&header->events) & SAMPLE_BRANCH_STACK)
		needs.keep.facets |= FACET_BRANCHES;
	needs.forecast.shows_only_function = options->function && !annotation->browses &&
					     !needs.types && !needs.keep.facets &&
					     selection_shows_all(&options->selection);
	if (options->data_types)
		sharing_add_needs(header, &needs);
	if (annotation->browses)
		workspace_widen_needs(workspace, &options->selection, &needs);
	TRY(workspace_load(workspace, &options->selection, &needs));
	return options->function ? function_choose(&workspace->selection, options->function,
						   &annotation->named.symbols)
				 : NULL;
}

/* Text is about the named function alone. */
static struct error *print(struct annotation *annotation)
{
	const struct annotate_options *options = &annotation->options;
	struct selection_options narrowed = options->selection;

	narrowed.filter.symbols = annotation->named.symbols;
	if (options->function)
		workspace_select(&annotation->input.workspace, &narrowed);
	input_start_output(&annotation->input, annotation->invocation);
	return is_about_data(options) ? annotate_data(annotation) : annotate_code(annotation);
}

/* The function that is named is only where the UI starts: the others keep their costs. */
static struct ui_options options_of_ui(const struct annotation *annotation)
{
	const struct annotate_options *options = &annotation->options;
	struct ui_options ui = {
		options->data_types    ? FIRST_LAYOUT
		: options->only_source ? FIRST_SOURCE
				       : FIRST_CODE,
		.first_function = options->function ? &annotation->named : NULL,
		.first_type = options->type_name,
		.query = report_query_defaults(),
		.listing = options->listing.style,
		.shows_types = options->code_with_type,
		.suggests_merging = event_set_choice_can_suggest(
			&options->event_sets, workspace_header(&annotation->input.workspace)),
	};

	ui.query.selection = options->selection;
	ui.query.percent_limit = options->percent_limit;
	ui.query.style.disassembler = options->disassembler;
	return ui;
}

static struct error *browse_annotation(struct annotation *annotation)
{
	return browse(&(struct browsing){ annotation->invocation, &annotation->input,
					  annotation->options.browse.keys,
					  options_of_ui(annotation) });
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
	options->listing.style.color = command_uses_color(invocation, options->color);
	TRY(browse_choose(&options->browse, invocation,
			  !annotation->input.only_header && !options->type_statistics &&
				  !options->instruction_statistics,
			  &annotation->browses));
	return annotate_options_settle(options, annotation->browses);
}

static struct error *open_input(struct annotation *annotation)
{
	const struct annotate_options *options = &annotation->options;
	struct input *input = &annotation->input;

	input->adds_up = true;
	input->is_graphical = input->opening.may_read_again = annotation->browses;
	input->opening.event_sets = options->event_sets.options;
	input->opening.types = options->types;
	input->opening.sources = options->listing.sources;
	return input_open(input, annotation->invocation);
}

static struct error *parse_and_annotate(struct annotation *annotation)
{
	struct annotate_options *options = &annotation->options;
	const struct option_table tables[] = {
		{ annotate_option_rows, options },
		{ browse_option_rows, &options->browse },
		{ listing_option_rows, &options->listing },
		{ type_option_rows, &options->types },
		{ disassembler_options, &options->disassembler },
		{ event_set_option_rows, &options->event_sets },
		{ time_use_options, &options->selection.time_use },
		{ filter_options, &options->selection.filter },
		transform_options_table(&options->transforms),
		{ grouping_options, &annotation->input },
		{ input_options, &annotation->input },
		{ 0 },
	};
	bool done = false;

	TRY(command_parse(annotation->invocation,
			  &(struct option_set){ tables, annotate_unsupported_options }, &done));
	if (done)
		return NULL;
	TRY(settle_options(annotation));
	TRY(open_input(annotation));
	if (annotation->input.only_header) {
		input_start_output(&annotation->input, annotation->invocation);
		return NULL;
	}
	input_start_progress(&annotation->input, annotation->invocation);
	event_set_choice_add_notices(&options->event_sets,
				     workspace_header(&annotation->input.workspace),
				     &annotation->invocation->notices);
	TRY(load(annotation));
	return annotation->browses ? browse_annotation(annotation) : print(annotation);
}

static struct error *run(struct invocation *invocation)
{
	struct annotation annotation = { invocation, annotate_options_defaults(),
					 input_defaults() };
	struct error *error = parse_and_annotate(&annotation);

	output_flush(&invocation->output);
	input_close(&annotation.input);
	filter_deinit(&annotation.named);
	annotate_options_deinit(&annotation.options);
	return error;
}

const struct command annotate_command = {
	"annotate", "[FUNCTION]", "show the cost of each instruction, source line or struct member",
	run
};
