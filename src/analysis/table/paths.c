#include "analysis/table/paths.h"

#include "profile/stack.h"

enum {
	CHECKED = 1,
	IS_PARENT = 2,
	HAS_IGNORED_CALLEES = 4,
	IS_ADMITTED = 8
};

struct class_key {
	u32 context, parent;
};

/* What the keys and filters make of a context. */
struct class
{
	struct class_key key;
	u32 values; /* NO_ID if a filter hides it */
	bool is_known;
};

struct builder {
	struct paths *paths;
	const struct profile *profile;
	const struct query *query;
	u32 *frame_of; /* by location, counted from 1 */
	u8 *traits;    /* by location */
	u32 *tuple;
	DICT(struct class) classes;
	struct interner nodes;
	struct text scratch;
	struct path *path;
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

static bool symbol_matches(const struct site *site, bool in_use, const regex_t *pattern)
{
	return in_use && site->symbol &&
	       regexec(pattern, symbol_name(site->symbol), 0, NULL, 0) == 0;
}

static u8 traits_of(struct builder *builder, u32 location)
{
	const struct query *query = builder->query;
	const struct site *site = &builder->profile->sites[location];
	u8 *traits = &builder->traits[location];

	if (!*traits) {
		*traits = CHECKED;
		*traits |= symbol_matches(site, query->uses_parent, &query->parent) ? IS_PARENT : 0;
		*traits |=
			symbol_matches(site, query->uses_ignored_callees, &query->ignored_callees)
				? HAS_IGNORED_CALLEES
				: 0;
		*traits |= filter_admits_site(&query->options.filter, site) ? IS_ADMITTED : 0;
	}
	return *traits;
}

static u32 tuple_of(struct builder *builder, struct subject subject)
{
	const struct query *query = builder->query;

	subject.profile = builder->profile;
	subject.style = &query->options.style;
	for (size_t i = 0; i < query->keys.count; i++) {
		bool applies = query_key(query, i)->key->of_code == (subject.site != NULL);

		builder->tuple[i] =
			applies ? dimension_value_of(&builder->paths->dimensions[i], subject) : 0;
	}
	return interner_add(&builder->paths->tuples, builder->tuple,
			    query->keys.count * sizeof(u32));
}

static u32 node_of(struct builder *builder, u32 location)
{
	const struct graph_options *graph = &builder->query->options.graph;
	const struct site *site = &builder->profile->sites[location];
	struct text *identity = &builder->scratch;

	if (graph->style == GRAPH_NONE)
		return 0;
	identity->count = 0;
	text_bytes(identity, &site->symbol, sizeof(const struct symbol *));

	bool is_told_apart = site->symbol &&
			     (graph->key == GRAPH_BY_FUNCTION ||
			      (graph->key == GRAPH_BY_LINE &&
			       site_format_line(builder->profile->session, site, true, identity)));
	if (!is_told_apart)
		text_bytes(identity, &site->location, sizeof(site->location));

	u32 node = interner_add(&builder->nodes, identity->items, identity->count);
	id_vector *shown = &builder->paths->node_locations;
	if (node == shown->count)
		vector_push(shown, location);
	else if (location_precedes(builder->profile, location, shown->items[node]))
		shown->items[node] = location;
	return node;
}

static u32 make_frame(struct builder *builder, u32 location)
{
	const struct site *site = &builder->profile->sites[location];
	const char *wanted = builder->query->options.symbol_part;
	struct paths *paths = builder->paths;
	size_t known = paths->frames.count;
	struct frame_key key = {
		.values = tuple_of(builder, (struct subject){ .site = site }),
		.node = node_of(builder, location),
		.is_hidden = wanted && !(site->symbol && strstr(symbol_name(site->symbol), wanted)),
	};

	struct frame *frame = dict_add(&paths->frames, key);
	if (paths->frames.count > known ||
	    location_precedes(builder->profile, location, frame->location))
		frame->location = location;
	return frame - paths->frames.items;
}

static inline u32 frame_of(struct builder *builder, u32 location)
{
	if (!builder->frame_of[location])
		builder->frame_of[location] = make_frame(builder, location) + 1;
	return builder->frame_of[location] - 1;
}

static bool admits_context(const struct builder *builder, const struct context *context)
{
	const struct query_options *options = &builder->query->options;

	if (options->socket >= 0 &&
	    options->socket !=
		    header_socket_of(session_header(builder->profile->session), context->cpu))
		return false;
	return filter_admits_thread(&options->filter, context->thread.pid, context->thread.tid,
				    profile_thread(builder->profile, context).name);
}

static u32 class_values(struct builder *builder, u32 context_id, u32 parent)
{
	struct class *class = dict_add(&builder->classes, { context_id, parent });

	if (!class->is_known) {
		const struct context *context = tally_context(&builder->profile->tally, context_id);
		struct subject subject = { .context = context,
					   .parent = parent == NO_ID
							     ? NULL
							     : &builder->profile->sites[parent] };

		class->values =
			admits_context(builder, context) ? tuple_of(builder, subject) : NO_ID;
		class->is_known = true;
	}
	return class->values;
}

/* Location ids, innermost first. */
struct stack_view {
	const u32 *locations;
	size_t depth;
	u32 sampled;
};

/* A sample below a function whose callees are ignored counts as taken in that function. */
static struct stack_view stack_of_entry(struct builder *builder, const struct entry *entry)
{
	const struct interner *stacks = &builder->profile->tally.stacks;
	struct stack_view stack = { .sampled = entry->key.location };

	if (entry->key.stack == NO_ID)
		return stack;
	stack.locations = interner_value(stacks, entry->key.stack);
	stack.depth = interner_size(stacks, entry->key.stack) / sizeof(u32);
	for (size_t i = stack.depth; builder->query->uses_ignored_callees && i-- > 0;) {
		if (traits_of(builder, stack.locations[i]) & HAS_IGNORED_CALLEES)
			return (struct stack_view){ stack.locations + i, stack.depth - i,
						    stack.locations[i] };
	}
	return stack;
}

static inline u32 in_graph_order(const struct builder *builder, const struct stack_view *stack,
				 size_t index)
{
	return stack->locations[builder->query->options.graph.order == ORDER_CALLER
					? stack->depth - 1 - index
					: index];
}

static u32 parent_in(struct builder *builder, const struct stack_view *stack)
{
	for (size_t i = 0; builder->query->uses_parent && i < stack->depth; i++) {
		if (traits_of(builder, in_graph_order(builder, stack, i)) & IS_PARENT)
			return in_graph_order(builder, stack, i);
	}
	return NO_ID;
}

static u32 intern_path(struct builder *builder, const struct stack_view *stack)
{
	const struct query_options *options = &builder->query->options;
	size_t wanted = options->children || options->graph.style != GRAPH_NONE ? stack->depth : 0,
	       depth = 0;

	for (size_t i = 0; i < wanted; i++) {
		u32 location = in_graph_order(builder, stack, i);

		if (!options->hide_unresolved || builder->profile->sites[location].symbol)
			builder->path->frames[depth++] = frame_of(builder, location);
	}
	return interner_add(&builder->paths->all, builder->path,
			    sizeof(struct path) + depth * sizeof(u32));
}

static void add_to_path(struct builder *builder, u32 path, struct path_origin origin,
			const struct contribution *samples)
{
	const struct query *query = builder->query;
	struct paths *paths = builder->paths;

	if (path == paths->origins.count) {
		vector_push(&paths->origins, origin);
		vector_extend(&paths->sums, query->sums);
	}

	struct path_origin *earliest = &paths->origins.items[path];
	if (origin.first < earliest->first ||
	    (origin.first == earliest->first &&
	     location_precedes(builder->profile, origin.location, earliest->location)))
		*earliest = origin;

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

static void add_entry(struct builder *builder, const struct entry *entry, struct totals *totals)
{
	const struct query_options *options = &builder->query->options;
	const struct context *context = tally_context(&builder->profile->tally, entry->key.context);
	const struct site *site = &builder->profile->sites[entry->key.location];
	struct contribution samples = { context, site->location.mode, entry->samples,
					entry->period };

	if (options->hide_unresolved && !site->symbol)
		return;
	if (options->memory_mode)
		samples.period = entry->samples * MAX(context->weight, 1);

	struct stack_view stack = stack_of_entry(builder, entry);
	u32 parent = parent_in(builder, &stack), values = NO_ID;
	if (traits_of(builder, entry->key.location) & IS_ADMITTED &&
	    (parent != NO_ID || !options->only_with_parent))
		values = class_values(builder, entry->key.context, parent);

	bool is_shown = false;
	if (values != NO_ID) {
		*builder->path = (struct path){ context->thread.event, values,
						frame_of(builder, stack.sampled) };
		is_shown = !builder->paths->frames.items[builder->path->sampled].key.is_hidden;
		add_to_path(builder, intern_path(builder, &stack),
			    (struct path_origin){ entry->first, entry->key.context, stack.sampled },
			    &samples);
	}
	if (is_shown || !options->relative) {
		totals->samples += samples.samples;
		totals->period += samples.period;
		totals->period_with_stack += stack.depth ? samples.period : 0;
	}
}

void paths_init(struct paths *paths, const struct profile *profile, const struct query *query,
		const struct section *section)
{
	AUTO_FREE u32 *frames = NEW_ARRAY(u32, profile->tally.locations.count);
	AUTO_FREE u8 *traits = NEW_ARRAY(u8, profile->tally.locations.count);
	AUTO_FREE u32 *tuple = NEW_ARRAY(u32, query->keys.count);
	AUTO_FREE struct path *path =
		memory_resize(NULL, sizeof(*path) + MOST_FRAMES * sizeof(u32), 1);
	struct builder builder = { paths, profile, query, frames, traits, tuple, .path = path };

	*paths = (struct paths){ .dimensions = NEW_ARRAY(struct dimension, query->keys.count + 1) };
	for (size_t i = 0; i < query->keys.count; i++)
		paths->dimensions[i].field = query_key(query, i);
	vector_extend(&paths->totals, profile->by_event.count);
	vector_each (event, &section->events) {
		vector_each (entry, &profile->by_event.items[*event])
			add_entry(&builder, &profile->tally.entries.items[*entry],
				  &paths->totals.items[*event]);
	}
	dict_deinit(&builder.classes);
	interner_deinit(&builder.nodes);
	text_deinit(&builder.scratch);
}

void paths_deinit(struct paths *paths)
{
	for (struct dimension *dimension = paths->dimensions; dimension->field; dimension++)
		dimension_deinit(dimension);
	free(paths->dimensions);
	interner_deinit(&paths->tuples);
	dict_deinit(&paths->frames);
	vector_deinit(&paths->node_locations);
	interner_deinit(&paths->all);
	vector_deinit(&paths->origins);
	vector_deinit(&paths->sums);
	vector_deinit(&paths->totals);
}
