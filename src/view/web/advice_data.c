/* The advice on the hottest structs of the page, which is worked out when the page is written. */
#include "view/format/advice_json.h"
#include "view/web/parts.h"

enum {
	MOST_WEB_ADVICE = 20
};

#define LEAST_PERCENT 0.5

/* Adds the index of the advice on the type itself, and of each proposal for a struct within it. */
static void link_type(const struct advice_list *list, const struct hot_types *types,
		      const struct hot_type *hot, json_t *data)
{
	bool is_linked[MOST_WEB_ADVICE] = { false };

	vector_each (location, &hot->locations) {
		const struct access *access = typing_access(types->typing, *location);

		for (struct accessed_part part = accessed_part_first(access); part.type;
		     accessed_part_descend(&part, access)) {
			const struct advice *advice = advice_list_find(list, part.type);

			if (advice && (!part.depth || advice->verdict == VERDICT_REORDER))
				is_linked[advice - list->all.items] = true;
		}
	}
	json_put(data, "advice", json_array());
	for (u32 i = 0; i < list->all.count; i++) {
		if (is_linked[i])
			web_append(data, "advice", web_index(i));
	}
}

void web_add_advice(const struct web_models *models, json_t *event_set)
{
	const struct advice_request request = { .percent_limit = LEAST_PERCENT,
						.most = MOST_WEB_ADVICE };
	json_t *data = json_object_get(event_set, "types");
	struct advice_list list;

	json_put(data, "advice", json_array());
	if (!models->types.count)
		return;

	const struct hot_types *types = workspace_hot_types(models->workspace, models->event_set);
	workspace_advice(models->workspace, models->event_set, &request, &list);
	vector_each (advice, &list.all) {
		json_t *one = json_of_advice(&list, advice);

		if (advice->verdict != VERDICT_REORDER) {
			json_object_del(one, "before");
			json_object_del(one, "after");
		}
		web_append(data, "advice", web_seal(one));
	}
	for (size_t i = 0; i < models->types.count; i++)
		link_type(&list, types, &types->all.items[i],
			  json_array_get(json_object_get(data, "all"), i));
	advice_list_deinit(&list);
}
