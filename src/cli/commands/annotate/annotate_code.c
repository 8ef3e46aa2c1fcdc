/* `perch annotate` for functions. */
#include "cli/commands/annotate/annotation.h"

struct task {
	const struct hot_function *function;
	struct error *error;
	bool lacks_lines;
};

struct code_job {
	struct annotation *annotation;
	struct annotator annotator;
	VECTOR(struct task) tasks; /* of the event set at hand */
	size_t chosen, printed;
	struct error *failure; /* of the first function that could not be listed */
};

static bool needs_lines(const struct listing_style *style)
{
	return style->shows_source || style->shows_lines || style->form == LISTING_SOURCE;
}

static void print_function(void *data, size_t item, unsigned worker, struct rope *rope)
{
	const struct code_job *job = data;
	struct task *task = &job->tasks.items[item];
	struct listing listing;

	task->error = listing_init(&listing, &job->annotator, task->function);
	if (!task->error) {
		task->lacks_lines = (job->annotator.sources || job->annotator.typing) &&
				    !task->function->start.symbol->is_plt &&
				    !image_has_lines(listing.image);
		listing_print(&listing, &job->annotation->options.listing.style, &rope->text);
	}
	listing_deinit(&listing);
}

static void choose_tasks(struct code_job *job, const struct costs *costs)
{
	struct annotate_options *options = &job->annotation->options;
	struct cost *total = &options->listing.style.shown_total;

	job->tasks.count = 0;
	*total = (struct cost){ 0 };
	vector_each (function, &costs->functions) {
		if (costs_reach(costs, function->costs, options->percent_limit))
			vector_push(&job->tasks, { function });
		if (options->function)
			costs_add_members(costs, total, function->costs);
	}
	if (!options->function)
		costs_add_members(costs, total, costs->totals);
	job->chosen += job->tasks.count;
}

static void add_notices_on_task(struct code_job *job, const struct task *task)
{
	const struct annotate_options *options = &job->annotation->options;
	struct notices *notices = &job->annotation->invocation->notices;

	job->printed += !task->error;
	if (task->lacks_lines)
		notices_add(
			notices,
			(struct notice){ NOTICE_NO_DEBUG_INFO,
					 .cure = object_is_in_kernel(task->function->start.object)
							 ? "install the kernel's debug package, or "
							   "set DEBUGINFOD_URLS"
							 : "build it with -g, or install its debug "
							   "symbols" },
			"%s has no source lines", task->function->start.object->long_name);
	if (task->error && !options->function && !options->skips_missing)
		notices_add(notices, (struct notice){ NOTICE_NO_CODE }, "not annotated: %s",
			    task->error->message);
	job->failure = error_first(job->failure, task->error);
}

static void print_event_set(struct code_job *job, const struct event_set *event_set)
{
	struct annotation *annotation = job->annotation;
	struct workspace *workspace = &annotation->input.workspace;
	const struct annotate_options *options = &annotation->options;
	unsigned parts = (needs_lines(&options->listing.style) ? LISTING_LINES : 0) |
			 (options->code_with_type ? LISTING_TYPES : 0);

	job->annotator = workspace_annotator(workspace, event_set, options->disassembler, parts);
	choose_tasks(job, job->annotator.costs);
	if (job->annotator.typing && job->tasks.count && !options->quiet &&
	    typing_skids(job->annotator.typing, event_set->events.items[0]))
		text_add(&annotation->invocation->output.text,
			 "# The event is imprecise: the cost of an access shows on the instruction "
			 "after it.\n");
	output_in_parallel(&annotation->invocation->output, workspace->session->pool,
			   job->tasks.count, print_function, job);
	vector_each (task, &job->tasks)
		add_notices_on_task(job, task);
}

static struct error *conclude(const struct code_job *job)
{
	const struct annotate_options *options = &job->annotation->options;
	struct notices *notices = &job->annotation->invocation->notices;

	if (options->listing.style.shows_source || options->listing.style.form == LISTING_SOURCE)
		source_files_add_notices(&job->annotation->input.workspace.sources, notices);
	if (!job->chosen)
		notices_add(notices, (struct notice){ NOTICE_EMPTY },
			    options->percent_limit
				    ? "--percent-limit leaves no function to annotate"
				    : "no function with a name has samples");
	if (job->printed || !job->failure || options->skips_missing)
		return NULL;
	return error_create("cannot annotate %s: %s",
			    options->function ? options->function : "any function",
			    job->failure->message);
}

struct error *annotate_code(struct annotation *annotation)
{
	struct annotate_options *options = &annotation->options;
	const struct blocks *blocks = workspace_blocks(&annotation->input.workspace);
	struct code_job job = { annotation };

	if (blocks->counters.columns.count && options->listing.style.form != LISTING_SOURCE)
		branch_counters_format_legend(&blocks->counters, "# ",
					      &annotation->invocation->output.text);
	vector_each (event_set, &annotation->input.workspace.event_sets.all)
		print_event_set(&job, event_set);

	struct error *error = conclude(&job);
	error_destroy(job.failure);
	vector_deinit(&job.tasks);
	return error;
}
