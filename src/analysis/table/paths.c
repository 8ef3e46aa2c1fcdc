/*
 * Builds the paths in two passes, in which each worker takes a share of the entries. The first pass
 * finds the locations and contexts in use. After those have been reduced, the second pass makes the
 * paths. Two shares may produce the same path, which is harmless because rows add paths up.
 */
#include "analysis/table/reducer.h"

enum {
	LEAST_SHARE = 8 << 10
};

struct context_key {
	u32 context, parent;
};

struct used_context {
	struct context_key key;
	u32 values;
};

/* Some entries of one event. */
struct share {
	u32 event;
	struct slice slice;
	DICT(struct used_context) contexts;
	u32 last_context; /* the index of the one that was looked up last */
	struct totals totals;
	struct interner paths;
	VECTOR(struct path_origin) origins;
	VECTOR(u64) sums;
};

struct builder {
	struct projection projection;
	VECTOR(struct share) shares;
	bool takes_all;	     /* most stacks are shown, so treat every location as in use */
	const u32 *frame_of; /* by location */
	size_t entry_count, frame_count;
	bool merges_paths; /* false where few entries could have the same one */
};

static struct selection_reader reader_of(const struct builder *builder, const struct share *share)
{
	return (struct selection_reader){ builder->projection.selection, share->event,
					  share->slice };
}

/* Neighbouring entries mostly have the same context. */
static inline const struct used_context *
use_context(const struct builder *builder, struct share *share, const struct selected *samples)
{
	struct context_key key = { samples->context,
				   projection_parent(&builder->projection, samples) };

	if (!share->contexts.count ||
	    share->contexts.items[share->last_context].key.context != key.context ||
	    share->contexts.items[share->last_context].key.parent != key.parent)
		share->last_context = dict_intern(&share->contexts, key);
	return &share->contexts.items[share->last_context];
}

static void survey_samples(const struct builder *builder, struct share *share,
			   const struct selected *samples)
{
	const struct projection *projection = &builder->projection;
	u32 locations[MOST_FRAMES + 2];

	use_context(builder, share, samples);
	if (builder->takes_all)
		return;
	for (size_t i = projection_list_path(projection, samples, locations); i-- > 0;)
		projection_mark_in_use(projection, locations[i]);
}

/* Works on a copy of the share, to avoid false sharing with the neighbouring shares. */
static void survey_share(void *data, size_t item, unsigned worker)
{
	struct builder *builder = data;
	struct share share = builder->shares.items[item];
	struct selection_reader reader = reader_of(builder, &share);

	reader.skips_stacks =
		builder->takes_all ||
		!(builder->projection.is_parent || projection_keeps_stacks(&builder->projection));
	while (selection_read(&reader)) {
		for (size_t i = 0; i < reader.count; i++) {
			if (reader.batch[i].is_shown)
				survey_samples(builder, &share, &reader.batch[i]);
		}
	}
	builder->shares.items[item] = share;
}

static void add_own_sums(const struct projection *projection, const struct selected *samples,
			 u64 *sums)
{
	const struct query *query = projection->query;
	struct contribution contribution = {
		.context = tally_context(&projection->profile->tally, samples->context),
		.mode = projection->profile->sites[samples->taken_at].location.mode,
		.samples = samples->samples,
		.period = samples->period,
	};

	vector_each (field, &query->fields) {
		if (field->metric && field->metric->amount)
			sums[field->index] +=
				field->metric->amount(field->metric, field->bin, &contribution);
	}
	if (query->latency_sum)
		sums[query->latency_sum] += selected_latency(projection->selection, samples);
}

static void add_history_sums(const struct projection *projection, const struct selected *samples,
			     struct history_sums *sums)
{
	for (size_t i = 0; i < samples->depth; i++) {
		const struct branch_note *note =
			tally_note(&projection->profile->tally, samples->stack[i]);

		if (note)
			history_sums_add(sums, note, samples->samples);
	}
}

static void add_to_path(const struct projection *projection, struct share *share, u32 path,
			const struct selected *samples)
{
	struct path_origin origin = { samples->first, samples->context, samples->location };
	unsigned sum_count = projection->query->sums;

	if (path == share->origins.count) {
		vector_push(&share->origins, origin);
		vector_extend(&share->sums, sum_count);
	} else if (origin_precedes(projection->profile, &origin, &share->origins.items[path])) {
		share->origins.items[path] = origin;
	}

	u64 *sums = &share->sums.items[(size_t)path * sum_count];
	sums[SUM_SAMPLES] += samples->samples;
	sums[SUM_PERIOD] += samples->period;
	if (sum_count > COMMON_SUMS)
		add_own_sums(projection, samples, sums);
	if (projection->query->history_sum)
		add_history_sums(projection, samples,
				 (struct history_sums *)&sums[projection->query->history_sum]);
}

/* Adds a struct path to `words`, which has room for it. */
static struct span lay_out_path(const struct builder *builder, struct share *share,
				const struct selected *samples, id_vector *words)
{
	struct path *path = (struct path *)(words->items + words->count);
	u32 *frames = words->items + words->count + offsetof(struct path, sampled) / sizeof(u32);

	path->event = share->event;
	path->values = use_context(builder, share, samples)->values; /* set after the first pass */

	size_t count = projection_list_path(&builder->projection, samples, frames);
	for (size_t i = 0; i < count; i++)
		frames[i] = builder->frame_of[frames[i]];
	words->count = frames + count - words->items;
	return (struct span){ (u8 *)path, (u8 *)(frames + count) - (u8 *)path };
}

static void add_batch(const struct builder *builder, struct share *share, struct selected *batch,
		      size_t count, id_vector *words)
{
	const struct projection *projection = &builder->projection;
	struct span paths[HASH_BATCH];
	u32 ids[HASH_BATCH];
	size_t kept = 0;

	words->count = 0;
	for (size_t i = 0, needed = 0; i < count; i++)
		vector_reserve(words, needed += sizeof(struct path) / sizeof(u32) + batch[i].depth);
	for (size_t i = 0; i < count; i++) {
		const struct selected *samples = &batch[i];

		selection_add_to_totals(projection->selection, samples,
					samples->is_shown &&
						projection_makes_row(projection, samples),
					&share->totals);
		if (samples->is_shown) {
			paths[kept] = lay_out_path(builder, share, samples, words);
			batch[kept++] = *samples;
		}
	}
	if (builder->merges_paths)
		interner_add_many(&share->paths, paths, kept, ids);
	for (size_t i = 0; !builder->merges_paths && i < kept; i++)
		ids[i] = interner_append(&share->paths, paths[i].bytes, paths[i].size);
	for (size_t i = 0; i < kept; i++) {
		if (ids[i] < share->origins.count) {
			prefetch_line(&share->origins.items[ids[i]]);
			prefetch_line(&share->sums.items[(size_t)ids[i] *
							 builder->projection.query->sums]);
		}
	}
	for (size_t i = 0; i < kept; i++)
		add_to_path(&builder->projection, share, ids[i], &batch[i]);
}

/*
 * Each frame is usually on a path of its own, unless the share has too few entries for that. The
 * first share has room for the paths of the others too, where those may be many.
 */
static void reserve_paths(const struct builder *builder, struct share *share, bool is_first)
{
	size_t expected = MIN(builder->frame_count, share->slice.end - share->slice.start);

	if (builder->merges_paths)
		hash_index_reserve(&share->paths.index, expected);
	if (is_first && (!builder->merges_paths || projection_keeps_stacks(&builder->projection)))
		expected = builder->entry_count;
	vector_reserve(&share->paths.values, expected);
	vector_reserve(&share->origins, expected);
	vector_reserve(&share->sums, expected * builder->projection.query->sums);
}

static void make_paths(void *data, size_t item, unsigned worker)
{
	struct builder *builder = data;
	struct share share = builder->shares.items[item];
	struct selection_reader reader = reader_of(builder, &share);
	id_vector words = { 0 };

	reserve_paths(builder, &share, !item);
	while (selection_read(&reader))
		add_batch(builder, &share, reader.batch, reader.count, &words);
	vector_deinit(&words);
	dict_deinit(&share.contexts);
	hash_index_deinit(&share.paths.index);
	builder->shares.items[item] = share;
}

static void deal_shares(struct builder *builder, const struct event_set *event_set)
{
	const struct profile *profile = builder->projection.profile;
	size_t most = pool_workers(profile->session->pool);

	vector_each (event, &event_set->events) {
		size_t length = selection_length(builder->projection.selection, *event);
		size_t size = MAX(slice_count(length, most), LEAST_SHARE);

		builder->entry_count += length;
		for (size_t start = 0; start < length; start += size)
			vector_push(&builder->shares,
				    { *event, { start, MIN(start + size, length) } });
	}
}

/* Threads that the tally merged into a same-named thread still affect the column widths. */
static void reduce_merged_threads(struct paths *paths, const struct projection *projection,
				  const struct event_set *event_set)
{
	const struct tally *tally = &projection->profile->tally;
	AUTO_FREE bool *is_shown = NEW_ARRAY(bool, paths->totals.count);

	vector_each (event, &event_set->events)
		is_shown[*event] = true;
	for (u32 context = 0; context < interner_count(&tally->contexts); context++) {
		if (is_shown[tally_context(tally, context)->thread.event])
			reduce_context(paths, projection, context, NO_ID);
	}
}

static bool shows_most(const struct projection *projection, const struct event_set *event_set)
{
	const struct selection *selection = projection->selection;
	size_t all = 0, own = 0;

	for (u32 event = 0; event < projection->profile->by_event.count; event++)
		all += selection_length(selection, event);
	vector_each (event, &event_set->events)
		own += selection_length(selection, *event);
	return own > all / 2 && !projection->is_parent && selection_shows_all(selection->options);
}

static void collect_share(struct paths *paths, struct share *share)
{
	totals_add(&paths->totals.items[share->event], &share->totals);
	vector_take(&paths->all, &share->paths.values);
	vector_take(&paths->origins, &share->origins);
	vector_take(&paths->sums, &share->sums);
	vector_push(&paths->arenas, share->paths.arena);
}

void paths_init(struct paths *paths, const struct table_source *source, const struct query *query,
		const struct event_set *event_set)
{
	const struct profile *profile = source->selection->profile;
	struct pool *pool = profile->session->pool;
	struct builder builder = { 0 };

	*paths = (struct paths){ .dimensions = NEW_ARRAY(struct dimension, query->keys.count + 1) };
	for (size_t i = 0; i < query->keys.count; i++)
		paths->dimensions[i].field = query_key(query, i);
	vector_extend(&paths->totals, profile->by_event.count);
	projection_init(&builder.projection, source, query);
	builder.takes_all = projection_keeps_stacks(&builder.projection) &&
			    shows_most(&builder.projection, event_set);
	deal_shares(&builder, event_set);

	struct job survey;
	pool_start(pool, &survey, builder.shares.count, survey_share, &builder);
	if (profile->merges_threads)
		reduce_merged_threads(paths, &builder.projection, event_set);
	pool_finish(pool, &survey);
	vector_each (share, &builder.shares) {
		vector_each (used, &share->contexts)
			used->values = reduce_context(paths, &builder.projection, used->key.context,
						      used->key.parent);
	}

	AUTO_FREE u32 *frame_of = reduce_locations(paths, &builder.projection, builder.takes_all);
	hash_index_deinit(&paths->tuples.index);
	builder.frame_of = frame_of;
	builder.frame_count = paths->frames.count;
	builder.merges_paths = projection_keeps_stacks(&builder.projection) ||
			       builder.frame_count < builder.entry_count / 2;
	pool_run(pool, builder.shares.count, make_paths, &builder);

	vector_each (share, &builder.shares)
		collect_share(paths, share);
	vector_deinit(&builder.shares);
	projection_deinit(&builder.projection);
	if (query->options.graph.style != GRAPH_NONE)
		paths_bundle(paths, query, pool);
}

void paths_deinit(struct paths *paths)
{
	for (struct dimension *dimension = paths->dimensions; dimension->field; dimension++)
		dimension_deinit(dimension);
	vector_each (arena, &paths->arenas)
		arena_deinit(arena);
	free(paths->dimensions);
	free(paths->links);
	interner_deinit(&paths->tuples);
	vector_deinit(&paths->frames);
	vector_deinit(&paths->node_locations);
	vector_deinit(&paths->all);
	vector_deinit(&paths->arenas);
	vector_deinit(&paths->origins);
	vector_deinit(&paths->sums);
	vector_deinit(&paths->totals);
}
