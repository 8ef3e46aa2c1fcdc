#include "analysis/table/reducer.h"

void reducer_init(struct reducer *reducer, struct paths *paths, const struct profile *profile,
		  const struct query *query)
{
	*reducer = (struct reducer){
		.paths = paths,
		.profile = profile,
		.query = query,
		.frame_of = NEW_ARRAY(u32, profile->tally.locations.count),
		.traits = NEW_ARRAY(u8, profile->tally.locations.count),
		.tuples = NEW_ARRAY(u32, HASH_BATCH * query->keys.count),
	};
}

void reducer_deinit(struct reducer *reducer)
{
	free(reducer->frame_of);
	free(reducer->traits);
	free(reducer->tuples);
	dict_deinit(&reducer->shared_frames);
	dict_deinit(&reducer->contexts);
	interner_deinit(&reducer->node_names);
	vector_deinit(&reducer->named_nodes);
	text_deinit(&reducer->scratch);
}

static bool symbol_matches(const struct site *site, bool in_use, const regex_t *pattern)
{
	return in_use && site->symbol &&
	       regexec(pattern, symbol_name(site->symbol), 0, NULL, 0) == 0;
}

u8 reducer_find_traits(const struct reducer *reducer, u32 location)
{
	const struct query *query = reducer->query;
	const struct site *site = &reducer->profile->sites[location];
	const char *wanted = query->options.symbol_part;
	u8 traits = TRAITS_KNOWN;

	traits |= wanted && !(site->symbol && strstr(symbol_name(site->symbol), wanted))
			  ? MAKES_NO_ROW
			  : 0;
	traits |= symbol_matches(site, query->uses_parent, &query->parent) ? IS_PARENT : 0;
	traits |= symbol_matches(site, query->uses_ignored_callees, &query->ignored_callees)
			  ? HAS_IGNORED_CALLEES
			  : 0;
	traits |= filter_admits_site(&query->options.filter, site) ? IS_ADMITTED : 0;
	return traits;
}

/* The subjects are either all sites or all contexts. */
static void find_tuples(struct reducer *reducer, struct subject *subjects, size_t count, u32 *ids)
{
	const struct query *query = reducer->query;
	size_t keys = query->keys.count;
	struct span tuples[HASH_BATCH];

	for (size_t i = 0; i < count; i++) {
		subjects[i].profile = reducer->profile;
		subjects[i].style = &query->options.style;
		tuples[i] = (struct span){ (u8 *)&reducer->tuples[i * keys], keys * sizeof(u32) };
	}
	for (size_t key = 0; key < keys; key++) {
		bool applies = query_key(query, key)->key->of_code == (subjects[0].site != NULL);

		if (applies)
			dimension_identify(&reducer->paths->dimensions[key], subjects, count, ids);
		for (size_t i = 0; i < count; i++)
			reducer->tuples[i * keys + key] = applies ? ids[i] : 0;
	}
	interner_add_many(&reducer->paths->tuples, tuples, count, ids);
}

static bool admits_context(const struct reducer *reducer, const struct context *context)
{
	const struct query_options *options = &reducer->query->options;
	const struct header *header = session_header(reducer->profile->session);

	if (options->socket >= 0 && options->socket != header_socket_of(header, context->cpu))
		return false;
	return filter_admits_thread(&options->filter, context->thread.pid, context->thread.tid,
				    profile_thread(reducer->profile, context).name);
}

u32 reducer_context_values(struct reducer *reducer, u32 context, u32 parent)
{
	size_t known = reducer->contexts.count;
	struct reduced_context *reduced = dict_add(&reducer->contexts, { context, parent });

	if (reducer->contexts.count > known) {
		struct subject subject = {
			.context = tally_context(&reducer->profile->tally, context),
			.parent = parent == NO_ID ? NULL : &reducer->profile->sites[parent],
		};

		reduced->values = NO_ID;
		if (admits_context(reducer, subject.context))
			find_tuples(reducer, &subject, 1, &reduced->values);
	}
	return reduced->values;
}

/* Keeps the same one of the locations that share an id, whichever comes first. */
static void offer_location(const struct reducer *reducer, u32 *kept, u32 location)
{
	if (location_precedes(reducer->profile, location, *kept))
		*kept = location;
}

/* The node of the location's function or line; NO_ID if the location is a node of its own. */
static u32 shared_node(struct reducer *reducer, u32 location)
{
	const struct graph_options *graph = &reducer->query->options.graph;
	const struct site *site = &reducer->profile->sites[location];
	id_vector *shown = &reducer->paths->node_locations;
	struct text *name = &reducer->scratch;

	if (graph->style == GRAPH_NONE)
		return 0;
	if (!site->symbol || graph->key == GRAPH_BY_ADDRESS)
		return NO_ID;
	name->count = 0;
	text_bytes(name, &site->symbol, sizeof(const struct symbol *));
	if (graph->key == GRAPH_BY_LINE &&
	    !site_format_line(reducer->profile->session, site, true, name))
		return NO_ID;

	u32 id = interner_add(&reducer->node_names, name->items, name->count);
	if (id == reducer->named_nodes.count) {
		vector_push(&reducer->named_nodes, shown->count);
		vector_push(shown, location);
	}
	offer_location(reducer, &shown->items[reducer->named_nodes.items[id]], location);
	return reducer->named_nodes.items[id];
}

static u32 add_frame(struct reducer *reducer, u32 location, u32 values)
{
	struct paths *paths = reducer->paths;
	struct frame frame = { values, shared_node(reducer, location), location,
			       reducer_has_trait(reducer, location, MAKES_NO_ROW) };

	if (frame.node == NO_ID) {
		frame.node = paths->node_locations.count;
		vector_push(&paths->node_locations, location);
	} else {
		struct shared_frame *shared = dict_add(
			&reducer->shared_frames, { frame.values, frame.node, frame.is_hidden });

		if (shared->frame) {
			offer_location(reducer, &paths->frames.items[shared->frame - 1].location,
				       location);
			return shared->frame - 1;
		}
		shared->frame = paths->frames.count + 1;
	}
	vector_push(&paths->frames, frame);
	return paths->frames.count - 1;
}

static void make_missing_frames(struct reducer *reducer)
{
	struct subject subjects[HASH_BATCH];
	u32 values[HASH_BATCH];

	for (size_t i = 0; i < reducer->missing_count; i++)
		subjects[i] =
			(struct subject){ .site = &reducer->profile->sites[reducer->missing[i]] };
	if (reducer->missing_count)
		find_tuples(reducer, subjects, reducer->missing_count, values);
	for (size_t i = 0; i < reducer->missing_count; i++)
		reducer->frame_of[reducer->missing[i]] =
			add_frame(reducer, reducer->missing[i], values[i]) + 1;
	reducer->missing_count = 0;
}

void reducer_translate(struct reducer *reducer, u32 *ids, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (reducer->frame_of[ids[i]])
			continue;
		reducer->frame_of[ids[i]] = NO_ID; /* on its way */
		prefetch_object(&reducer->profile->sites[ids[i]]);
		reducer->missing[reducer->missing_count++] = ids[i];
		if (reducer->missing_count == HASH_BATCH)
			make_missing_frames(reducer);
	}
	make_missing_frames(reducer);
	for (size_t i = 0; i < count; i++)
		ids[i] = reducer->frame_of[ids[i]] - 1;
}
