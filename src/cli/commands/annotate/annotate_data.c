/* `perch annotate` for data types. */
#include "base/suggest.h"
#include "cli/commands/annotate/annotation.h"
#include "view/text/annotate/types.h"

struct data_job {
	struct annotation *annotation;
	struct hot_types types;
	const struct thread_costs *threads;
	VECTOR(const struct hot_type *) chosen;
	struct suggestion suggestion;
	bool is_name_known;
};

static void print_type(void *data, size_t item, unsigned worker, struct rope *rope)
{
	const struct data_job *job = data;
	struct layout layout;
	struct layout_sharing sharing;

	layout_init(&layout, &job->types, job->chosen.items[item]);
	layout_sharing_init(&sharing, &layout, job->threads);
	layout_print(&layout, &sharing, &job->annotation->options.listing.style, &rope->text);
	layout_sharing_deinit(&sharing);
	layout_deinit(&layout);
}

static void offer_names(struct suggestion *suggestion, const struct hot_types *types)
{
	vector_each (hot, &types->all) {
		const char *name = hot->type->name, *word = strchr(name, ' ');

		suggestion_offer(suggestion, name);
		suggestion_offer(suggestion, word ? word + 1 : name);
	}
}

static void print_event_set(struct data_job *job, const struct event_set *event_set)
{
	struct annotation *annotation = job->annotation;
	const struct annotate_options *options = &annotation->options;
	struct output *output = &annotation->invocation->output;
	struct workspace *workspace = &annotation->input.workspace;
	struct type_coverage coverage = workspace_type_coverage(workspace, event_set);

	if (!coverage.samples)
		return;
	workspace_named_types(workspace, event_set, options->type_name, &job->types);
	if (!job->types.all.count)
		offer_names(&job->suggestion, workspace_hot_types(workspace, event_set));
	job->is_name_known |= job->types.all.count > 0;
	job->threads = workspace_thread_costs(workspace, event_set);
	job->chosen.count = 0;
	vector_each (hot, &job->types.all) {
		if (costs_reach(job->types.costs, hot->costs, options->percent_limit))
			vector_push(&job->chosen, hot);
	}
	if (!options->quiet) {
		text_format(&output->text, "# Event '%s'\n", event_set->title);
		type_coverage_print(&coverage, &output->text);
	}
	output_in_parallel(output, workspace->session->pool, job->chosen.count, print_type, job);
	hot_types_deinit(&job->types);
}

static void print_statistics(struct annotation *annotation)
{
	const struct annotate_options *options = &annotation->options;
	struct text *text = &annotation->invocation->output.text;
	struct type_statistics statistics;

	if (!options->type_statistics && !options->instruction_statistics)
		return;
	workspace_type_statistics(&annotation->input.workspace, &statistics);
	if (options->type_statistics)
		type_statistics_print_reasons(&statistics, text);
	if (options->instruction_statistics)
		type_statistics_print_mnemonics(&statistics, text);
	type_statistics_deinit(&statistics);
}

struct error *annotate_data(struct annotation *annotation)
{
	const struct annotate_options *options = &annotation->options;
	struct data_job job = { annotation, .suggestion.typed = options->type_name };

	print_statistics(annotation);
	vector_each (event_set, &annotation->input.workspace.event_sets.all) {
		if (options->data_types)
			print_event_set(&job, event_set);
	}
	vector_deinit(&job.chosen);
	if (!options->type_name || job.is_name_known)
		return NULL;
	if (job.suggestion.best)
		return error_create("no type called '%s' has samples; did you mean '%s'?",
				    options->type_name, job.suggestion.best);
	return error_create(
		"no type called '%s' has samples; `perch report -s type` lists those that do",
		options->type_name);
}
