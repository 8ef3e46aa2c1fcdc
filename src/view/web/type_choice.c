/* Which types have their layouts in the page, and which locations touch them. */
#include "view/text/annotate/types.h"
#include "view/web/parts.h"

/* The copies of one location have ids in a fixed order, except for those that memcpy() has for its
 * callers. */
int web_compare_locations(const struct typing *typing, u32 a, u32 b)
{
	const struct site *sites = typing->profile->sites;
	const struct string_sample *of_a = string_sample_at(&typing->strings, a);
	const struct string_sample *of_b = string_sample_at(&typing->strings, b);
	int order = location_compare(&sites[a].location, &sites[b].location);

	if (order || !of_a || !of_b)
		return order ?: COMPARE(a, b);
	return location_compare(&sites[of_a->key.caller].location,
				&sites[of_b->key.caller].location)
		       ?: COMPARE(of_a->key.sampled, of_b->key.sampled);
}

static int compare_locations(const void *left, const void *right, void *typing)
{
	return web_compare_locations(typing, *(const u32 *)left, *(const u32 *)right);
}

/* The touches of all types are numbered in turn, and `touches` counts them. */
static void add_type(struct web_models *models, const struct typing *typing,
		     const struct hot_type *hot, u32 *touches)
{
	struct listed_type *listed =
		dict_add(&models->types, { hot->type->layout, hot->object->long_name });

	listed->hot = hot;
	vector_each (location, &hot->locations)
		vector_push(&listed->locations, *location);
	vector_sort(&listed->locations, compare_locations, typing);
	vector_each (location, &listed->locations) {
		struct site toucher = typing_access_site(typing, *location);

		web_functions_add(models->functions, models->profile->session, &toucher);
		models->touch_of[*location] = ++*touches;
	}
}

/* The type's object, which web_add_types() and web_add_advice() fill. */
static json_t *name_type(const struct hot_type *hot)
{
	return json_pack("{so so* so s[] s[]}", "name", web_string(hot->type->name), "shortName",
			 web_short_name(hot->type->name), "object",
			 web_string(hot->object->long_name), "members", "accesses");
}

static void add_hot_types(struct web_models *models, json_t *event_set)
{
	const struct hot_types *types = workspace_hot_types(models->workspace, models->event_set);
	u32 touches = 0;

	vector_each (hot, &types->all) {
		if (models->types.count == MOST_WEB_TYPES ||
		    !costs_reach(types->costs, hot->costs, models->query->options.percent_limit))
			break;
		add_type(models, types->typing, hot, &touches);
		web_append(json_object_get(event_set, "types"), "all", name_type(hot));
	}
	if (models->types.count < types->all.count)
		web_add_limit(event_set, "types",
			      "Only the %zu hottest of %zu types are here; `perch annotate "
			      "--data-type` shows any.",
			      models->types.count, types->all.count);
}

static void add_coverage(const struct web_models *models, json_t *event_set)
{
	struct type_coverage coverage =
		workspace_type_coverage(models->workspace, models->event_set);
	AUTO_TEXT struct text text = { 0 };

	json_put(json_object_get(event_set, "types"), "lacksDebugInfo",
		 json_boolean(coverage.by_outcome[ACCESS_NO_DEBUG_INFO] > coverage.samples / 2));
	type_coverage_print(&coverage, &text);
	text_string(&text);
	for (char *rest = text.items, *line; (line = string_next_line(&rest));)
		web_add_limit(event_set, "coverage", "%s", line + strspn(line, "# "));
}

void web_choose_types(struct web_models *models, json_t *event_set)
{
	json_put(event_set, "types",
		 json_pack("{so s[]}", "lineSize",
			   json_of_count(typing_line_size(&models->workspace->typing)), "all"));
	if (models->query->options.selection.branches == BRANCHES_AS_SAMPLES)
		return;
	add_coverage(models, event_set);
	add_hot_types(models, event_set);
}
