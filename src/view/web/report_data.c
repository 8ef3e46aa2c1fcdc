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
	web_choose_listings(&models, data);
	web_add_types(&models, data);
	web_add_advice(&models, data);
	web_add_table(&models, data);
	web_add_samples(&models, NULL, data);
	web_add_keys(&models, data);
	web_add_code(&models, data);
	web_add_timeline(&models, data);
	add_stack_limits(&models, data);
	web_models_deinit(&models);
	return data;
}

void web_print_report(struct workspace *workspace, const struct query *query, const char *name,
		      struct text *text)
{
	struct web_functions functions;

	json_init();
	web_functions_init(&functions);

	json_t *page = web_page(functions.data, &workspace->selected);
	vector_each (event_set, &workspace->event_sets.all) {
		web_append(page, "eventSets",
			   describe_event_set(workspace, query, event_set, &functions));
		workspace_drop_models(workspace);
	}
	web_add_waits(workspace, &functions, page);
	web_append(page, "recordings", web_recording(workspace->session, name));
	source_files_add_notices(&workspace->sources, &workspace->notices);
	web_print_page(page, notices_root(&workspace->notices), text);
	web_functions_deinit(&functions);
}
