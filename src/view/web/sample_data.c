/* The samples with their stacks, from which the page adds up every view but the report's table. */
#include "base/sort.h"
#include "view/web/frames.h"

/* Contexts that the page need not tell apart. They are compared as bytes. */
struct group {
	u64 period_size;
	u32 event;
	u32 values[]; /* by key of the table, as ranks; the name of the thread follows them */
};

struct used_location {
	u64 offset, rest;
	u32 id;
};

static size_t group_size(const struct web_models *models)
{
	return offsetof(struct group, values) + models->keys.count * sizeof(u32);
}

/* The ids of locations depend on the workers, so frames are numbered in the order of addresses. */
static void number_frames(struct web_models *models)
{
	VECTOR(struct used_location) used = { 0 };

	for (u32 id = 0; id < profile_location_count(models->profile); id++) {
		const struct location *at = &models->profile->sites[id].location;

		if (models->tree.samples_through[id])
			vector_push(&used, { at->offset,
					     (u64)at->object << 32 | at->mode << 17 |
						     at->is_return << 16 | at->level,
					     id });
	}
	vector_sort_by(&used, rest);
	vector_sort_by(&used, offset);
	vector_each (location, &used)
		web_frame_of(models, location->id);
	vector_deinit(&used);
}

/* Returns the value of each key in each context, and ranks the values of all keys. */
static u32 *find_context_values(struct web_models *models)
{
	const struct tally *tally = &models->profile->tally;
	size_t keys = models->keys.count;
	u32 *values = NEW_ARRAY(u32, interner_count(&tally->contexts) * keys);

	vector_each (key, &models->keys) {
		bool is_of_context = !web_key_is_of_frame(key->dimension.field->key);

		for (u32 id = 0; is_of_context && id < interner_count(&tally->contexts); id++) {
			if (models->tree.has_context[id])
				values[id * keys + (key - models->keys.items)] = web_key_value(
					models, key,
					(struct subject){ .context = tally_context(tally, id) });
		}
		dimension_rank(&key->dimension);
	}
	return values;
}

static void format_group(const struct web_models *models, const struct context *context,
			 const u32 *values, struct text *bytes)
{
	struct group *group = (struct group *)vector_extend(bytes, group_size(models));

	group->period_size = context->period_size;
	group->event = context->thread.event;
	for (size_t i = 0; i < models->keys.count; i++) {
		const struct dimension *dimension = &models->keys.items[i].dimension;

		if (!web_key_is_of_frame(dimension->field->key))
			group->values[i] = dimension->values.items[values[i]].label.rank;
	}
	profile_format_thread_name(models->profile, context, bytes);
}

static int compare_groups(const void *left, const void *right, void *groups)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	/* The interner ends each with a NUL, so a shorter name differs there. */
	return memcmp(interner_value(groups, a), interner_value(groups, b),
		      MIN(interner_size(groups, a), interner_size(groups, b)) + 1);
}

static void describe_groups(const struct web_models *models, const struct interner *groups,
			    const id_vector *order, json_t *data)
{
	AUTO_TEXT struct text packed = { 0 };
	struct interner threads = { 0 };

	vector_each (id, order) {
		const struct group *group = interner_value(groups, *id);
		const char *thread = (const char *)group + group_size(models);

		web_pack(&packed, group->event);
		web_pack(&packed, interner_add(&threads, thread, strlen(thread)));
		web_pack(&packed, group->period_size);
		for (size_t i = 0; i < models->keys.count; i++)
			web_pack(&packed, group->values[i]);
	}
	json_put(data, "groups", web_text(&packed));
	json_put(data, "threads", web_strings(&threads));
	interner_deinit(&threads);
}

/* Returns the group of each context. Contexts' ids depend on the workers, so groups are sorted. */
static u32 *add_groups(struct web_models *models, json_t *data)
{
	const struct tally *tally = &models->profile->tally;
	size_t contexts = interner_count(&tally->contexts);
	AUTO_FREE u32 *values = find_context_values(models);
	u32 *group_of = NEW_ARRAY(u32, contexts);
	AUTO_TEXT struct text bytes = { 0 };
	struct interner groups = { 0 };
	id_vector order = { 0 };

	for (u32 id = 0; id < contexts; id++) {
		if (!models->tree.has_context[id])
			continue;
		bytes.count = 0;
		format_group(models, tally_context(tally, id), &values[id * models->keys.count],
			     &bytes);
		group_of[id] = interner_add(&groups, bytes.items, bytes.count);
		if (group_of[id] == order.count)
			vector_push(&order, group_of[id]);
	}
	vector_sort(&order, compare_groups, &groups);
	describe_groups(models, &groups, &order, data);

	AUTO_FREE u32 *position_of = NEW_ARRAY(u32, order.count + 1);
	for (u32 position = 0; position < order.count; position++)
		position_of[order.items[position]] = position;
	for (u32 id = 0; id < contexts; id++)
		group_of[id] = position_of[group_of[id]];
	interner_deinit(&groups);
	vector_deinit(&order);
	return group_of;
}

/* A stack is written as the number of outer frames that it shares with the last, and the rest. */
static void pack_stack(const struct sample_tree *tree, u32 node, id_vector *last,
		       struct text *packed)
{
	const struct sample_node *nodes = tree->nodes.items;
	size_t depth = nodes[node].depth, known = last->count, shared = depth;

	vector_reserve(last, depth);
	last->count = depth;
	for (; shared && (shared > known || last->items[shared - 1] != node); shared--) {
		last->items[shared - 1] = node;
		node = nodes[node].key.parent;
	}
	web_pack(packed, shared);
	web_pack(packed, depth - shared);
	for (size_t level = shared; level < depth; level++)
		web_pack(packed, nodes[last->items[level]].key.frame);
}

static json_t *pack_leaves(const struct sample_tree *tree)
{
	AUTO_TEXT struct text packed = { 0 };
	id_vector last = { 0 };

	vector_each (id, &tree->order) {
		const struct sample_leaf *leaf = &tree->leaves.items[*id];

		pack_stack(tree, leaf->key.node, &last, &packed);
		web_pack(&packed, leaf->key.frame);
		web_pack(&packed, leaf->key.group);
		for (size_t i = 0; i < tree->query->sums; i++)
			web_pack(&packed, sample_tree_sums(tree, *id)[i]);
	}
	vector_deinit(&last);
	return web_text(&packed);
}

static void add_series(const struct web_models *models, const struct selection *selection,
		       json_t *data)
{
	vector_each (series, &models->event_set->series) {
		json_t *one = json_pack("{s[]}", "events");
		u64 whole = 0;

		vector_each (event, &series->events) {
			whole += selection_visit(selection, *event, false, NULL, NULL).period;
			web_append(one, "events", web_index(*event));
		}
		json_put(one, "whole", json_of_count(whole));
		web_append(data, "series", one);
	}
}

void web_add_samples(struct web_models *models, const char *recording, json_t *event_set)
{
	struct sample_tree *tree = &models->tree;
	const struct selection_options *asked = tree->asked;
	u32 most_frames = models->most_frames ?: MOST_WEB_FRAMES;
	json_t *data = json_pack("{si si sb sb sb s[]}", "keyCount", (int)models->keys.count,
				 "sumCount", (int)tree->query->sums, "isRelative", asked->relative,
				 "needsParent", asked->only_with_parent, "hidesUnresolved",
				 asked->hide_unresolved, "series");

	number_frames(models);

	AUTO_FREE u32 *group_of = add_groups(models, data);
	sample_tree_grow(tree, models->frame_of, group_of, most_frames);
	add_series(models, models->source.selection, data);
	json_put(data, "frames", web_pack_frames(models));
	json_put(data, "stacks", pack_leaves(tree));
	web_append(event_set, "sides", data);
	if (tree->cut_samples)
		web_add_limit(
			event_set, "stacks",
			"The stacks%s%s have more than %u frames, so the rarest, with %.2g%% of "
			"the samples, have [frames left out] in place of their inner frames. "
			"Callers and transforms miss those frames.",
			recording ? " of " : "", recording ? recording : "", most_frames,
			percent_of(tree->cut_samples, tree->nodes.items[SAMPLE_ROOT].samples));
}
