#include "analysis/stacks/sample_tree.h"

#include "analysis/stacks/stack_trie.h"
#include "base/radix.h"

unsigned sample_tree_marks(const struct sample_tree *tree, u32 location, const struct site *site)
{
	const struct selection_options *asked = tree->asked;
	unsigned marks = (site_is_inlined(site) ? MARK_INLINED : 0) |
			 (site->symbol ? 0 : MARK_NO_SYMBOL) |
			 (site->location.is_return ? MARK_RETURN : 0);

	if (asked->branches == BRANCHES_AS_SAMPLES)
		return marks;
	return marks | (filter_admits_site(&asked->filter, site) ? 0 : MARK_FILTERED) |
	       (asked->hide_unresolved && !site_is_resolved(site) ? MARK_UNRESOLVED : 0) |
	       (tree->ignores_callees && tree->ignores_callees[location] ? MARK_IGNORES_CALLEES
									 : 0) |
	       (tree->is_parent && tree->is_parent[location] ? MARK_PARENT : 0) |
	       (filter_admits_site(&tree->query->options.rows, site) ? 0 : MARK_NO_ROW);
}

static void survey_samples(void *data, const struct selected *samples)
{
	const struct sample_tree *tree = data;

	tree->has_context[samples->context] = true;
	tree->samples_through[samples->location] += samples->samples;
	for (size_t i = 0; i < samples->depth; i++)
		tree->samples_through[samples->stack[i]] += samples->samples;
}

/* Branches that are counted as samples cannot be transformed, so their selection stays whole. */
static struct selection_options before_filters_of_code(struct selection_options options)
{
	if (options.branches == BRANCHES_AS_SAMPLES)
		return options;
	options.filter.objects = options.filter.symbols = (struct name_set){ 0 };
	options.filter.symbol_part = options.ignored_callees = NULL;
	options.filter.hides_kernel = options.filter.hides_user = false;
	options.only_with_parent = options.hide_unresolved = false;
	return options;
}

void sample_tree_init(struct sample_tree *tree, const struct selection *selection,
		      const struct query *query, const struct event_set *event_set)
{
	const struct profile *profile = selection->profile;
	const struct selection_options *asked = selection->options;

	*tree = (struct sample_tree){
		query,
		event_set,
		asked,
		before_filters_of_code(*asked),
		.samples_through = NEW_ARRAY(u64, profile_location_count(profile)),
		.has_context = NEW_ARRAY(bool, interner_count(&profile->tally.contexts)),
	};
	if (asked->ignored_callees)
		tree->ignores_callees = pattern_match_locations(
			&(struct pattern){ asked->ignored_callees, true }, profile);
	if (asked->only_with_parent || query->uses_parent)
		tree->is_parent = pattern_match_locations(
			&(struct pattern){ selection_parent_regex(asked), true }, profile);
	selection_init(&tree->selection, profile, &tree->options);
}

void sample_tree_survey(struct sample_tree *tree)
{
	vector_each (event, &tree->event_set->events)
		selection_visit(&tree->selection, *event, true, survey_samples, tree);
}

void sample_tree_deinit(struct sample_tree *tree)
{
	selection_deinit(&tree->selection);
	free(tree->ignores_callees);
	free(tree->is_parent);
	free(tree->samples_through);
	free(tree->has_context);
	vector_deinit(&tree->nodes);
	vector_deinit(&tree->sources);
	vector_deinit(&tree->order);
	vector_deinit(&tree->leaf_starts);
}

void sample_tree_add_metrics(const struct sample_tree *tree, const struct leaf_source *source,
			     u64 *sums)
{
	const struct profile *profile = tree->selection.profile;
	const struct context *context = tally_context(&profile->tally, source->context);
	const struct contribution contribution = { context,
						   profile->sites[source->taken_at].location.mode,
						   source->samples, source->period };

	vector_each (field, &tree->query->fields) {
		if (field->metric && field->metric->amount)
			sums[field->index] +=
				field->metric->amount(field->metric, field->bin, &contribution);
	}
	if (tree->query->latency_sum)
		sums[tree->query->latency_sum] +=
			latency_of(&profile->latency, context, source->period);
}

void sample_tree_leaf_sums(const struct sample_tree *tree, size_t leaf, u64 *sums)
{
	memset(sums, 0, tree->query->sums * sizeof(*sums));
	for (size_t i = tree->leaf_starts.items[leaf]; i < tree->leaf_starts.items[leaf + 1]; i++)
		sample_tree_add_sums(tree, sample_tree_source(tree, i), sums);
}

struct leaf_source sample_tree_source_of(const struct sample_tree *tree,
					 const struct selected *samples)
{
	timed_list times = tree->selection.profile->log_step
				   ? selected_times(&tree->selection, samples)
				   : (timed_list){ 0 };

	return (struct leaf_source){ .context = samples->context,
				     samples->taken_at,
				     times.count,
				     times.items,
				     samples->samples,
				     samples->period };
}

struct grower {
	struct sample_tree *tree;
	const u32 *frame_of, *group_of;
	struct stack_trie trie; /* the sources refer to its nodes until the tree has its own */
};

static void add_event(struct grower *grower, u32 event)
{
	struct sample_tree *tree = grower->tree;
	struct selection_reader reader = { &tree->selection,
					   event,
					   { 0, selection_length(&tree->selection, event) } };

	vector_reserve(&tree->sources, reader.left.end);
	while (selection_read(&reader)) {
		struct trie_stack stacks[HASH_BATCH];
		size_t count = 0;

		for (const struct selected *one = reader.batch; one < reader.batch + reader.count;
		     one++) {
			if (!one->is_shown)
				continue;
			stacks[count++] = (struct trie_stack){ one->stack, one->depth };
			vector_push(&tree->sources, sample_tree_source_of(tree, one));
			vector_last(&tree->sources)->frame = grower->frame_of[one->location];
			vector_last(&tree->sources)->group = grower->group_of[one->context];
			tree->samples += one->samples;
		}
		stack_trie_add(&grower->trie, stacks, count, grower->frame_of);
		for (size_t i = 0; i < count; i++)
			tree->sources.items[tree->sources.count - count + i].node = stacks[i].node;
	}
}

/* Builds the trie again, without the nodes that fewer samples than `least` pass through. */
static void cut_nodes(struct grower *grower, u64 least)
{
	struct sample_tree *tree = grower->tree;
	struct stack_trie old = grower->trie, *trie = &grower->trie;
	AUTO_FREE u64 *samples = NEW_ARRAY(u64, old.nodes.count);
	AUTO_FREE u32 *new_node = NEW_ARRAY(u32, old.nodes.count);

	vector_each (source, &tree->sources)
		samples[source->node] += source->samples;
	for (size_t id = old.nodes.count; --id > TRIE_ROOT;)
		samples[old.nodes.items[id].key.parent] += samples[id];

	stack_trie_init(trie);
	for (u32 id = TRIE_ROOT + 1; id < old.nodes.count; id++) {
		struct trie_edge edge = old.nodes.items[id].key;
		u32 parent = new_node[edge.parent];

		new_node[id] = trie->nodes.items[parent].key.frame == CUT_FRAME
				       ? parent
				       : dict_intern(&trie->nodes,
						     { parent, samples[id] < least ? CUT_FRAME
										   : edge.frame });
	}
	tree->cut_samples = 0;
	vector_each (source, &tree->sources) {
		source->node = new_node[source->node];
		if (trie->nodes.items[source->node].key.frame == CUT_FRAME)
			tree->cut_samples += source->samples;
	}
	stack_trie_deinit(&old);
}

/* Fills the tree's order and the starts of its leaves. `positions` go by the nodes of the trie. */
static void find_leaves(struct sample_tree *tree, const u32 *positions)
{
	const struct profile *profile = tree->selection.profile;
	const struct leaf_source *sources = tree->sources.items;
	size_t count = tree->sources.count;
	AUTO_FREE struct tagged_key *keys = NEW_ARRAY(struct tagged_key, count);
	AUTO_FREE u64 *places = NEW_ARRAY(u64, count);

	for (size_t id = 0; id < count; id++) {
		u32 thread = tally_context(&profile->tally, sources[id].context)->thread.tid;

		keys[id] = (struct tagged_key){ (u64)sources[id].group << 32 | thread, id };
		places[id] = (u64)positions[sources[id].node] << 32 | sources[id].frame;
	}
	radix_sort(keys, count, profile->session->pool);
	/* The group moves to the upper half of the tag, to tell the leaves apart in the end. */
	for (struct tagged_key *key = keys; key < keys + count; key++)
		*key = (struct tagged_key){ places[key->item], key->key >> 32 << 32 | key->item };
	radix_sort(keys, count, profile->session->pool);

	tree->order.count = tree->leaf_starts.count = 0;
	vector_reserve(&tree->order, count);
	for (size_t i = 0; i < count; i++) {
		if (!i || keys[i].key != keys[i - 1].key ||
		    keys[i].item >> 32 != keys[i - 1].item >> 32)
			vector_push(&tree->leaf_starts, i);
		vector_push(&tree->order, (u32)keys[i].item);
	}
	vector_push(&tree->leaf_starts, count);
}

static void take_nodes(struct sample_tree *tree, const struct stack_trie *trie,
		       const u32 *positions)
{
	struct sample_node *nodes = vector_extend(&tree->nodes, trie->nodes.count);

	for (u32 id = TRIE_ROOT + 1; id < trie->nodes.count; id++) {
		struct trie_edge edge = trie->nodes.items[id].key;

		nodes[positions[id]] =
			(struct sample_node){ edge.frame, nodes[positions[edge.parent]].depth + 1 };
	}
	vector_each (source, &tree->sources)
		source->node = positions[source->node];
}

/* Completes the tree, unless its nodes and leaves would exceed the budget. */
static bool finish_within(const struct grower *grower, size_t budget)
{
	struct sample_tree *tree = grower->tree;
	size_t nodes = grower->trie.nodes.count;

	if (nodes > budget)
		return false;

	AUTO_FREE u32 *positions = stack_trie_number_depth_first(
		&grower->trie, tree->selection.profile->session->pool);
	find_leaves(tree, positions);
	if (sample_tree_leaf_count(tree) > budget - nodes)
		return false;
	take_nodes(tree, &grower->trie, positions);
	return true;
}

void sample_tree_grow(struct sample_tree *tree, const u32 *frame_of, const u32 *group_of,
		      size_t budget)
{
	struct grower grower = { tree, frame_of, group_of };

	assert(!tree->nodes.count);
	stack_trie_init(&grower.trie);
	vector_each (event, &tree->event_set->events)
		add_event(&grower, *event);
	hash_index_deinit(&grower.trie.nodes.index); /* which leaves its memory to the sorts */

	/* With two nodes, the root and CUT_FRAME, there is nothing left to cut. */
	for (u64 least = 2;
	     !finish_within(&grower, least && grower.trie.nodes.count > 2 ? budget : SIZE_MAX);
	     least *= 2)
		cut_nodes(&grower, least);
	stack_trie_deinit(&grower.trie);
}
