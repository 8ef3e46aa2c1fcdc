/* The page of `perch diff`, which gets the samples of all the runs and compares them itself. */
#include "view/web/parts.h"
#include "view/web/web.h"

/* The runs of a side share the frames that a single recording may have. */
static void add_run(const struct diff_run *run, const struct side *side,
		    const struct event_set *event_set, struct web_functions *functions,
		    json_t *data)
{
	struct web_models models = { run_profile(run),
				     &run->query,
				     event_set,
				     functions,
				     .recording = run->name,
				     .most_frames = MOST_WEB_FRAMES / side->run_count,
				     .source = run->source };

	functions->renames = &run->renames;
	sample_tree_init(&models.tree, run->source.selection, &run->query, event_set);
	sample_tree_survey(&models.tree);
	web_models_init(&models);
	web_gather_stacks(&models);
	web_add_samples(&models, data);
	web_models_deinit(&models);
}

static size_t count_runs(const struct side *side, const struct pairing *pairing)
{
	size_t count = 0;

	for (size_t run = 0; run < side->run_count; run++)
		count += pairing->event_sets[side->first_run + run] != NULL;
	return count;
}

static json_t *describe_pairing(const struct diff_workspace *diff, const struct pairing *pairing,
				double percent_limit, struct web_functions *functions)
{
	json_t *data = web_event_set(run_profile(diff->runs)->session, pairing->event_sets[0]);

	vector_each (side, &diff->sides) {
		for (size_t run = side->first_run; run < side->first_run + side->run_count; run++) {
			if (pairing->event_sets[run])
				add_run(&diff->runs[run], side, pairing->event_sets[run], functions,
					data);
		}
	}
	json_put(data, "runsBefore", json_of_count(count_runs(diff->sides.items, pairing)));
	json_put(data, "tableCount", json_of_count(diff->pairings.all.count));
	web_add_limit(data, "table", "Rows are functions, whatever -s says.");
	web_add_percent_limit(data, percent_limit);
	return data;
}

struct error *web_describe_diff(const struct diff_workspace *diff,
				const struct comparison_options *options, json_t **described)
{
	const struct side *before = &diff->sides.items[0], *after = &diff->sides.items[1];
	struct web_functions functions;
	bool has_common_event = false;

	vector_each (pairing, &diff->pairings.all)
		has_common_event |= count_runs(after, pairing) > 0;
	if (!has_common_event)
		return error_create("%s and %s have no event in common", before->name, after->name);
	json_init();
	web_functions_init(&functions);
	functions.exact_names = options->exact_names;

	json_t *page = web_page(diff->runs->source.selection->options);
	vector_each (pairing, &diff->pairings.all) {
		if (count_runs(after, pairing))
			web_append(page, "eventSets",
				   describe_pairing(diff, pairing, options->percent_limit,
						    &functions));
	}
	for (const struct diff_run *run = diff->runs; run < diff->runs + diff->count; run++)
		web_append(page, "recordings", web_recording(run_profile(run)->session, run->name));
	json_put(page, "sideNames",
		 json_pack("[oo]", web_string(before->name), web_string(after->name)));
	json_put(page, "functions", web_functions_finish(&functions));
	json_put(page, "notices",
		 json_of_notices(notices_root(run_profile(diff->runs)->session->notices)));
	*described = page;
	return NULL;
}
