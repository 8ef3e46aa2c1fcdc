/* The samples with their stacks, from which the page adds up every view but the report's table. */
#include "base/radix.h"
#include "view/web/frames.h"

/* Contexts that the page need not tell apart. They are compared as bytes. */
struct group {
	u64 period_size;
	u32 event;
	u32 values[]; /* by key of the table, as ranks; the name of the thread follows them */
};

enum {
	LEAVES_PER_PIECE = 16 << 10,
	LOOK_AHEAD = 16
};

static size_t group_size(const struct web_models *models)
{
	return offsetof(struct group, values) + models->keys.count * sizeof(u32);
}

typedef VECTOR(struct tagged_key) location_vector;

static int compare_locations(const void *left, const void *right, void *typing)
{
	return web_compare_locations(typing, ((const struct tagged_key *)left)->item,
				     ((const struct tagged_key *)right)->item);
}

/* Samples in memcpy() have a location for each caller, which a sort by address cannot tell apart.
 */
static void sort_string_samples(const struct typing *typing, location_vector *by_id)
{
	const struct string_samples *strings = &typing->strings;
	size_t start = vector_partition_point(by_id, one, one->item < strings->first);
	size_t end =
		vector_partition_point(by_id, one, one->item < strings->first + strings->all.count);

	if (start < end)
		qsort_r(by_id->items + start, end - start, sizeof(*by_id->items), compare_locations,
			(void *)typing);
}

/* The ids of locations depend on the workers, so frames are numbered in the order of addresses. */
static void number_frames(struct web_models *models)
{
	const struct site *sites = models->profile->sites;
	location_vector used = { 0 };

	for (u32 id = 0; id < profile_location_count(models->profile); id++) {
		const struct location *at = &sites[id].location;

		if (models->tree.samples_through[id])
			vector_push(&used, { (u64)at->object << 32 | at->mode << 17 |
						     at->is_return << 16 | at->level,
					     id });
	}
	if (models->workspace)
		sort_string_samples(&models->workspace->typing, &used);
	radix_sort(used.items, used.count, models->profile->session->pool);
	vector_each (location, &used)
		location->key = sites[location->item].location.offset;
	radix_sort(used.items, used.count, models->profile->session->pool);
	for (size_t i = 0; i < used.count; i++) {
		size_t ahead = used.items[MIN(i + LOOK_AHEAD, used.count - 1)].item;

		prefetch_object(&sites[ahead]);
		prefetch_line(&models->frame_of[ahead]);
		prefetch_line(&models->touch_of[ahead]);
		web_frame_of(models, used.items[i].item);
	}
	vector_deinit(&used);
}

/* Returns the value of each key in each context, and ranks those values. */
static u32 *find_context_values(struct web_models *models)
{
	const struct tally *tally = &models->profile->tally;
	size_t keys = models->keys.count;
	u32 *values = NEW_ARRAY(u32, interner_count(&tally->contexts) * keys);

	vector_each (key, &models->keys) {
		if (web_key_is_of_frame(key->dimension.field->key))
			continue;
		for (u32 id = 0; id < interner_count(&tally->contexts); id++) {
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
	json_put(data, "groups", web_packed(&packed));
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

static u32 most_frames_of(const struct web_models *models)
{
	return models->most_frames ?: MOST_WEB_FRAMES;
}

void web_gather_stacks(struct web_models *models)
{
	number_frames(models);
	models->groups = json_object();

	AUTO_FREE u32 *group_of = add_groups(models, models->groups);
	sample_tree_grow(&models->tree, models->frame_of, group_of, most_frames_of(models));
}

/* A stack is written as the number of outer frames that it shares with the last, and the rest. */
static void pack_stack(const struct sample_tree *tree, u32 last, u32 node, struct text *packed)
{
	const struct sample_node *nodes = tree->nodes.items;

	web_pack(packed, nodes[node].depth - (node - last));
	web_pack(packed, node - last);
	while (last < node)
		web_pack(packed, nodes[++last].frame);
}

struct leaf_packing {
	const struct sample_tree *tree;
	struct text *pieces;
};

static void pack_piece(void *data, size_t item, unsigned worker)
{
	const struct leaf_packing *packing = data;
	const struct sample_tree *tree = packing->tree;
	struct slice leaves = slice_at(item, sample_tree_leaf_count(tree), LEAVES_PER_PIECE);
	AUTO_FREE u64 *sums = NEW_ARRAY(u64, tree->query->sums);
	u32 last = item ? sample_tree_leaf(tree, leaves.start - 1)->node : SAMPLE_ROOT;
	struct text packed = { 0 };

	for (size_t id = leaves.start; id < leaves.end; id++) {
		const struct leaf_source *leaf = sample_tree_leaf(tree, id);

		pack_stack(tree, last, leaf->node, &packed);
		web_pack(&packed, leaf->frame);
		web_pack(&packed, leaf->group);
		sample_tree_leaf_sums(tree, id, sums);
		for (size_t i = 0; i < tree->query->sums; i++)
			web_pack(&packed, sums[i]);
		last = leaf->node;
	}
	packing->pieces[item] = packed;
}

static json_t *pack_leaves(const struct sample_tree *tree)
{
	size_t count = slice_count(sample_tree_leaf_count(tree), LEAVES_PER_PIECE);
	AUTO_FREE struct text *pieces = NEW_ARRAY(struct text, count);

	pool_ask_favour(tree->selection.profile->session->pool, count, pack_piece,
			&(struct leaf_packing){ tree, pieces });
	return web_packed_pieces(pieces, count);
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

void web_add_samples(struct web_models *models, json_t *event_set)
{
	const char *recording = models->recording;
	const struct sample_tree *tree = &models->tree;
	const struct selection_options *asked = tree->asked;
	json_t *data = json_pack("{si si sb sb sb s[]}", "keyCount", (int)models->keys.count,
				 "sumCount", (int)tree->query->sums, "isRelative", asked->relative,
				 "needsParent", asked->only_with_parent, "hidesUnresolved",
				 asked->hide_unresolved, "series");

	json_object_update_new(data, models->groups);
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
			recording ? " of " : "", recording ? recording : "", most_frames_of(models),
			percent_of(tree->cut_samples, tree->samples));
}
