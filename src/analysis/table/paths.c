#include "analysis/table/reducer.h"

struct queued_path {
	u32 event, values;
	size_t frame_count;
};

/* Entries are taken a batch at a time, so that their cache misses overlap. */
struct builder {
	struct reducer reducer;
	size_t queued;
	struct path_origin origins[HASH_BATCH];
	struct contribution contributions[HASH_BATCH];
	struct queued_path paths[HASH_BATCH];
	id_vector frames; /* of the queued paths, back to back, each with its sampled one first */
	id_vector words;
};

/* Location ids, innermost first. */
struct stack_view {
	const u32 *locations;
	size_t depth;
	u32 sampled;
};

bool location_precedes(const struct profile *profile, u32 a, u32 b)
{
	const struct location *left = &profile->sites[a].location,
			      *right = &profile->sites[b].location;

	if (left->offset != right->offset)
		return left->offset < right->offset;
	return left->object != right->object ? left->object < right->object
					     : left->mode < right->mode;
}

/* A sample below a function whose callees are ignored counts as taken in that function. */
static struct stack_view view_stack(struct reducer *reducer, const struct counted *counted)
{
	for (size_t i = counted->depth; reducer->query->uses_ignored_callees && i-- > 0;) {
		if (reducer_has_trait(reducer, counted->stack[i], HAS_IGNORED_CALLEES))
			return (struct stack_view){ counted->stack + i, counted->depth - i,
						    counted->stack[i] };
	}
	return (struct stack_view){ counted->stack, counted->depth, counted->entry->location };
}

static inline u32 in_graph_order(const struct query *query, const struct stack_view *stack,
				 size_t index)
{
	return stack
		->locations[query->options.graph.order == ORDER_CALLER ? stack->depth - 1 - index
								       : index];
}

static u32 parent_in(struct reducer *reducer, const struct stack_view *stack)
{
	for (size_t i = 0; reducer->query->uses_parent && i < stack->depth; i++) {
		u32 location = in_graph_order(reducer->query, stack, i);

		if (reducer_has_trait(reducer, location, IS_PARENT))
			return location;
	}
	return NO_ID;
}

/* The frames are location ids at first, and are translated when the queue is emptied. */
static void queue_path(struct builder *builder, u32 event, u32 values,
		       const struct stack_view *stack)
{
	const struct reducer *reducer = &builder->reducer;
	const struct query_options *options = &reducer->query->options;
	size_t depth = options->children || options->graph.style != GRAPH_NONE ? stack->depth : 0;
	id_vector *frames = &builder->frames;
	size_t start = frames->count;

	vector_reserve(frames, 1 + depth);
	frames->items[frames->count++] = stack->sampled;
	for (size_t i = 0; i < depth; i++) {
		u32 location = in_graph_order(reducer->query, stack, i);

		if (!options->hide_unresolved || reducer->profile->sites[location].symbol)
			frames->items[frames->count++] = location;
	}
	builder->paths[builder->queued++] =
		(struct queued_path){ event, values, frames->count - start };
}

/* Lays each queued path out as a struct path. */
static void assemble_paths(struct builder *builder, struct span *values)
{
	const u32 *frames = builder->frames.items;

	reducer_translate(&builder->reducer, builder->frames.items, builder->frames.count);
	vector_reserve(&builder->words,
		       builder->frames.count + builder->queued * sizeof(struct path) / sizeof(u32));

	u32 *next = builder->words.items;
	for (size_t i = 0; i < builder->queued; i++) {
		struct queued_path queued = builder->paths[i];
		struct path *path = (struct path *)next;

		*path = (struct path){ queued.event, queued.values, frames[0] };
		memcpy(path->frames, frames + 1, (queued.frame_count - 1) * sizeof(u32));
		frames += queued.frame_count;
		next = path->frames + queued.frame_count - 1;
		values[i] = (struct span){ (u8 *)path, (u8 *)next - (u8 *)path };
	}
}

static void add_to_path(const struct reducer *reducer, u32 path, struct path_origin origin,
			const struct contribution *samples)
{
	const struct query *query = reducer->query;
	struct paths *paths = reducer->paths;

	if (path == paths->origins.count) {
		vector_push(&paths->origins, origin);
		vector_extend(&paths->sums, query->sums);
	}
	if (origin_precedes(reducer->profile, &origin, &paths->origins.items[path]))
		paths->origins.items[path] = origin;

	u64 *sums = &paths->sums.items[(size_t)path * query->sums];
	sums[SUM_SAMPLES] += samples->samples;
	sums[SUM_PERIOD] += samples->period;
	for (size_t i = 0; query->sums > COMMON_SUMS && i < query->fields.count; i++) {
		const struct field *field = &query->fields.items[i];

		if (field->metric && field->metric->amount)
			sums[field->index] +=
				field->metric->amount(field->metric, field->bin, samples);
	}
}

static void empty_queue(struct builder *builder)
{
	struct paths *paths = builder->reducer.paths;
	struct span values[HASH_BATCH];
	u32 ids[HASH_BATCH];

	assemble_paths(builder, values);
	interner_add_many(&paths->all, values, builder->queued, ids);
	for (size_t i = 0; i < builder->queued; i++) {
		if (ids[i] < paths->origins.count) {
			__builtin_prefetch(&paths->origins.items[ids[i]]);
			__builtin_prefetch(
				&paths->sums.items[(size_t)ids[i] * builder->reducer.query->sums]);
		}
	}
	for (size_t i = 0; i < builder->queued; i++)
		add_to_path(&builder->reducer, ids[i], builder->origins[i],
			    &builder->contributions[i]);
	builder->queued = builder->frames.count = 0;
}

static void queue_entry(struct builder *builder, const struct counted *counted,
			struct totals *totals)
{
	struct reducer *reducer = &builder->reducer;
	const struct query_options *options = &reducer->query->options;
	const struct entry *entry = counted->entry;
	const struct context *context = tally_context(&reducer->profile->tally, entry->context);
	const struct site *site = &reducer->profile->sites[entry->location];
	struct contribution samples = { context, site->location.mode, entry->samples,
					entry->period };

	if (options->hide_unresolved && !site->symbol)
		return;
	if (options->memory_mode)
		samples.period = entry->samples * MAX(context->weight, 1);

	struct stack_view stack = view_stack(reducer, counted);
	u32 parent = parent_in(reducer, &stack), values = NO_ID;
	if (reducer_has_trait(reducer, entry->location, IS_ADMITTED) &&
	    (parent != NO_ID || !options->only_with_parent))
		values = reducer_context_values(reducer, entry->context, parent);

	bool is_shown = false;
	if (values != NO_ID) {
		is_shown = !reducer_has_trait(reducer, stack.sampled, MAKES_NO_ROW);
		builder->origins[builder->queued] =
			(struct path_origin){ entry->first, entry->context, stack.sampled };
		builder->contributions[builder->queued] = samples;
		queue_path(builder, context->thread.event, values, &stack);
	}
	if (is_shown || !options->relative) {
		totals->samples += samples.samples;
		totals->period += samples.period;
		totals->period_with_stack += stack.depth ? samples.period : 0;
	}
}

static void add_batch(struct builder *builder, const struct entry_place *places, size_t count,
		      struct totals *totals)
{
	const struct reducer *reducer = &builder->reducer;
	struct counted batch[HASH_BATCH];

	for (size_t i = 0; i < count; i++) {
		batch[i] = profile_entry(reducer->profile, places[i]);
		__builtin_prefetch(batch[i].stack);
		prefetch_object(&reducer->profile->sites[batch[i].entry->location]);
		__builtin_prefetch(&reducer->traits[batch[i].entry->location]);
		__builtin_prefetch(&reducer->frame_of[batch[i].entry->location]);
	}
	for (size_t i = 0; i < count; i++)
		queue_entry(builder, &batch[i], totals);
	empty_queue(builder);
}

void paths_init(struct paths *paths, const struct profile *profile, const struct query *query,
		const struct section *section)
{
	struct builder builder = { 0 };

	*paths = (struct paths){ .dimensions = NEW_ARRAY(struct dimension, query->keys.count + 1) };
	for (size_t i = 0; i < query->keys.count; i++)
		paths->dimensions[i].field = query_key(query, i);
	vector_extend(&paths->totals, profile->by_event.count);

	reducer_init(&builder.reducer, paths, profile, query);
	vector_each (event, &section->events) {
		const entry_place_vector *places = &profile->by_event.items[*event];

		for (size_t done = 0; done < places->count; done += HASH_BATCH)
			add_batch(&builder, places->items + done,
				  MIN(HASH_BATCH, places->count - done),
				  &paths->totals.items[*event]);
	}
	reducer_deinit(&builder.reducer);
	vector_deinit(&builder.frames);
	vector_deinit(&builder.words);
	hash_index_deinit(&paths->all.index);
	hash_index_deinit(&paths->tuples.index);
}

void paths_deinit(struct paths *paths)
{
	for (struct dimension *dimension = paths->dimensions; dimension->field; dimension++)
		dimension_deinit(dimension);
	free(paths->dimensions);
	interner_deinit(&paths->tuples);
	vector_deinit(&paths->frames);
	vector_deinit(&paths->node_locations);
	interner_deinit(&paths->all);
	vector_deinit(&paths->origins);
	vector_deinit(&paths->sums);
	vector_deinit(&paths->totals);
}
