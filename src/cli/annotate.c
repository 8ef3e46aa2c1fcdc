#include "analysis/listing/function_choice.h"
#include "cli/annotate_options.h"
#include "cli/input.h"
#include "profile/caveats.h"

struct task {
	const struct hot_function *function;
	struct error *error;
	bool lacks_lines;
};

struct annotation {
	struct invocation *invocation;
	struct annotate_options options;
	struct input input;
	struct profile profile;
	struct sections sections;
	VECTOR(struct costs) costs; /* by section */
	struct blocks blocks;
	struct source_files sources;
	const char *function; /* its whole name, or NULL for all */

	struct annotator annotator;
	VECTOR(struct task) tasks; /* of the section at hand */
	size_t chosen, printed;
	struct error *failure; /* of the first function that could not be listed */
};

static bool needs_lines(const struct listing_style *style)
{
	return style->shows_source || style->shows_lines || style->form == LISTING_SOURCE;
}

static void print_function(void *data, size_t item, unsigned worker, struct text *text)
{
	const struct annotation *annotation = data;
	struct task *task = &annotation->tasks.items[item];
	struct listing listing;

	task->error = listing_init(&listing, &annotation->annotator, task->function);
	if (!task->error) {
		task->lacks_lines =
			annotation->annotator.sources && !image_debug_info(listing.image);
		listing_print(&listing, &annotation->options.style, text);
	}
	listing_deinit(&listing);
}

static void choose_tasks(struct annotation *annotation, const struct costs *costs)
{
	struct cost *total = &annotation->options.style.shown_total;

	annotation->tasks.count = 0;
	*total = (struct cost){ 0 };
	vector_each (function, &costs->functions) {
		if (annotation->function &&
		    !string_equals(annotation->function, symbol_name(function->start.symbol)))
			continue;
		if (costs_reach(costs, function->costs, annotation->options.percent_limit))
			vector_push(&annotation->tasks, { function });
		if (annotation->function)
			costs_add_members(costs, total, function->costs);
	}
	if (!annotation->function)
		costs_add_members(costs, total, costs->totals);
	annotation->chosen += annotation->tasks.count;
}

static void remark_on_task(struct annotation *annotation, const struct task *task)
{
	struct notices *notices = &annotation->invocation->notices;

	annotation->printed += !task->error;
	if (task->lacks_lines)
		notices_add(
			notices,
			"%s has no source lines; build it with -g, or install its debug symbols",
			task->function->start.object->long_name);
	if (task->error && !annotation->function && !annotation->options.skips_missing)
		notices_add(notices, "not annotated: %s", task->error->message);
	annotation->failure = error_first(annotation->failure, task->error);
}

static struct error *print_listings(struct annotation *annotation)
{
	struct invocation *invocation = annotation->invocation;
	const struct annotate_options *options = &annotation->options;

	if (annotation->blocks.counters.columns.count && options->style.form != LISTING_SOURCE)
		branch_counters_format_legend(&annotation->blocks.counters, "# ",
					      &invocation->output.text);
	vector_each (costs, &annotation->costs) {
		annotation->annotator =
			(struct annotator){ costs, &annotation->blocks, options->disassembler,
					    needs_lines(&options->style) ? &annotation->sources
									 : NULL };
		choose_tasks(annotation, costs);
		output_in_parallel(&invocation->output, annotation->input.pool,
				   annotation->tasks.count, print_function, annotation);
		vector_each (task, &annotation->tasks)
			remark_on_task(annotation, task);
	}
	if (options->style.shows_source || options->style.form == LISTING_SOURCE)
		source_files_remark(&annotation->sources, &invocation->notices);
	if (!annotation->chosen && options->percent_limit)
		notices_add(&invocation->notices, "--percent-limit leaves no function to annotate");
	else if (!annotation->chosen)
		notices_add(&invocation->notices, "no function with a name has samples");
	if (annotation->printed || !annotation->failure || options->skips_missing)
		return NULL;
	return error_create("cannot annotate %s: %s",
			    annotation->function ? annotation->function : "any function",
			    annotation->failure->message);
}

static struct error *load(struct annotation *annotation)
{
	struct annotate_options *options = &annotation->options;
	struct session *session = &annotation->input.session;
	bool has_branches = events_sample_types(session_events(session)) & SAMPLE_BRANCH_STACK;
	struct ingest_options wanted = {
		.keep = { .facets = has_branches ? FACET_BRANCHES : 0,
			  .merges_threads = filter_admits_all(&options->filter) },
		.filter = &options->filter,
	};

	session->detail = DETAIL_SYMBOL;
	section_choice_remark(&options->sections, session_header(session), session->notices);
	TRY(profile_load(&annotation->profile, session, &wanted));
	caveats_of_profile(&annotation->profile, false);
	TRY(section_choice_apply(&options->sections, &annotation->profile, &annotation->sections));
	vector_each (section, &annotation->sections.all)
		costs_init(vector_extend(&annotation->costs, 1), &annotation->profile, section,
			   &options->filter);
	blocks_init(&annotation->blocks, &annotation->profile, &options->filter);
	options->sources.root = session->search.root;
	source_files_init(&annotation->sources, &options->sources);
	if (!options->function)
		return NULL;
	return function_choose(annotation->costs.items, annotation->costs.count, options->function,
			       &annotation->function);
}

static struct error *settle_options(struct annotation *annotation)
{
	struct invocation *invocation = annotation->invocation;
	struct annotate_options *options = &annotation->options;

	if (invocation->words[0] && (invocation->words[1] || options->function))
		return error_create("unexpected '%s': annotate takes the name of one function",
				    invocation->words[!options->function]);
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
	return annotation->input.only_header ? NULL : print_listings(annotation);
}

static struct error *run(struct invocation *invocation)
{
	struct annotation annotation = { invocation, annotate_options_defaults(),
					 input_defaults() };
	struct error *error = parse_and_annotate(&annotation);

	output_flush(&invocation->output);
	error_destroy(annotation.failure);
	vector_deinit(&annotation.tasks);
	source_files_deinit(&annotation.sources);
	blocks_deinit(&annotation.blocks);
	vector_each (costs, &annotation.costs)
		costs_deinit(costs);
	vector_deinit(&annotation.costs);
	sections_deinit(&annotation.sections);
	profile_deinit(&annotation.profile);
	input_close(&annotation.input);
	filter_deinit(&annotation.options.filter);
	return error;
}

const struct command annotate_command = { "annotate", "[FUNCTION]",
					  "show the cost of each instruction or source line", run };
