/* The page of `perch report`. */
#include "view/web/parts.h"
#include "view/web/web.h"

static void add_stack_limits(const struct web_models *models, json_t *event_set)
{
	const struct series *series = models->event_set->series.items;
	size_t lead = models->event_set->lead, count = models->event_set->series.count;
	size_t after_parts = lead + 1;

	while (after_parts < count && series[after_parts].is_part)
		after_parts++;
	if (after_parts - lead < count)
		web_add_limit(
			event_set, "frames",
			"Frames and calls show only %s; --group-sort-idx takes another event.",
			series[lead].name);
	if (models->query->options.selection.branches == BRANCHES_AS_SAMPLES)
		web_add_limit(
			event_set, "frames",
			"Shares are of the branches that arrive in a function, and a branch has "
			"no stack; --no-branch-stack shows samples.");
}

/* Parts that one worker makes while the others go on. They add themselves to an object of its own.
 */
struct task {
	struct job job;
	void (*run)(struct web_models *models, json_t *event_set);
	struct web_models *models;
	json_t *data;
};

static void run_task(void *data, size_t item, unsigned worker)
{
	const struct task *task = data;

	task->run(task->models, task->data);
}

static void task_start(struct task *task, typeof(task->run) run, struct web_models *models)
{
	*task = (struct task){ .run = run, models, json_pack("{s[] s[]}", "limits", "sides") };
	pool_start(models->profile->session->pool, &task->job, 1, run_task, task);
}

static void task_finish(struct task *task, json_t *event_set)
{
	const char *name;
	json_t *value;

	pool_finish(task->models->profile->session->pool, &task->job);
	json_object_foreach(task->data, name, value)
	{
		if (json_is_array(value))
			json_array_extend(json_object_get(event_set, name), value);
		else
			json_object_set(event_set, name, value);
	}
	json_decref(task->data);
}

static void survey_stacks(struct web_models *models, json_t *event_set)
{
	sample_tree_survey(&models->tree);
}

static void gather_lanes(struct web_models *models, json_t *event_set)
{
	web_gather_lanes(models);
}

static void choose_contents(struct web_models *models, json_t *event_set)
{
	struct task stacks, lanes;

	task_start(&stacks, survey_stacks, models);
	task_start(&lanes, gather_lanes, models);
	web_choose_types(models, event_set);
	task_finish(&lanes, event_set);
	task_finish(&stacks, event_set);
	web_choose_listings(models, event_set);
}

static void gather_stacks(struct web_models *models, json_t *event_set)
{
	web_gather_stacks(models);
}

static void number_contents(struct web_models *models, json_t *event_set)
{
	id_vector row_locations = { 0 };
	struct task stacks;

	task_start(&stacks, gather_stacks, models);
	web_add_table(models, &row_locations, event_set);
	task_finish(&stacks, event_set);
	web_add_row_frames(models, &row_locations, event_set);
	vector_deinit(&row_locations);
}

static void add_samples_and_timeline(struct web_models *models, json_t *event_set)
{
	web_add_samples(models, event_set);
	web_add_timeline(models, event_set);
}

/* The listings are many small items, which keep all workers busy to the end. */
static void add_contents(struct web_models *models, json_t *event_set)
{
	struct task samples, query;

	task_start(&samples, add_samples_and_timeline, models);
	task_start(&query, web_add_query, models);

	struct web_code *code = web_start_code(models);
	web_add_advice(models, event_set);
	web_add_types(models, event_set);
	task_finish(&query, event_set);
	web_finish_code(code, event_set);
	task_finish(&samples, event_set);
}

static json_t *describe_event_set(struct workspace *workspace, const struct query *query,
				  const struct event_set *event_set,
				  struct web_functions *functions)
{
	struct web_models models = { &workspace->profile,
				     query,
				     event_set,
				     functions,
				     .workspace = workspace,
				     .source = workspace_table_source(workspace, query) };
	json_t *data = web_event_set(workspace->session, event_set);

	workspace_sample_tree(workspace, query, event_set, &models.tree);
	web_models_init(&models);
	choose_contents(&models, data);
	number_contents(&models, data);
	add_contents(&models, data);
	add_stack_limits(&models, data);
	web_models_deinit(&models);
	return data;
}

json_t *web_describe_report(struct workspace *workspace, const struct query *query,
			    const char *name)
{
	struct web_functions functions;

	json_init();
	web_functions_init(&functions);

	json_t *page = web_page(&workspace->selected);
	vector_each (event_set, &workspace->event_sets.all) {
		web_append(page, "eventSets",
			   describe_event_set(workspace, query, event_set, &functions));
		workspace_drop_models(workspace);
	}
	web_add_waits(workspace, &functions, page);
	web_append(page, "recordings", web_recording(workspace->session, name));
	source_files_add_notices(&workspace->sources, &workspace->notices);
	json_put(page, "functions", web_functions_finish(&functions));
	json_put(page, "notices", json_of_notices(notices_root(&workspace->notices)));
	return page;
}
