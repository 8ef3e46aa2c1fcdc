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
		.tuple = NEW_ARRAY(u32, query->keys.count),
	};
}

void reducer_deinit(struct reducer *reducer)
{
	free(reducer->frame_of);
	free(reducer->traits);
	free(reducer->tuple);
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
	u8 traits = TRAITS_KNOWN;

	traits |= symbol_matches(site, query->uses_parent, &query->parent) ? IS_PARENT : 0;
	traits |= symbol_matches(site, query->uses_ignored_callees, &query->ignored_callees)
			  ? HAS_IGNORED_CALLEES
			  : 0;
	traits |= filter_admits_site(&query->options.filter, site) ? IS_ADMITTED : 0;
	return traits;
}

static u32 tuple_of(struct reducer *reducer, struct subject *subject)
{
	const struct query *query = reducer->query;

	subject->profile = reducer->profile;
	subject->style = &query->options.style;
	for (size_t i = 0; i < query->keys.count; i++) {
		bool applies = query_key(query, i)->key->of_code == (subject->site != NULL);

		reducer->tuple[i] =
			applies ? dimension_value_of(&reducer->paths->dimensions[i], subject) : 0;
	}
	return interner_add(&reducer->paths->tuples, reducer->tuple,
			    query->keys.count * sizeof(u32));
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

		reduced->values = admits_context(reducer, subject.context)
					  ? tuple_of(reducer, &subject)
					  : NO_ID;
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

u32 reducer_make_frame(struct reducer *reducer, u32 location)
{
	const struct site *site = &reducer->profile->sites[location];
	const char *wanted = reducer->query->options.symbol_part;
	struct paths *paths = reducer->paths;
	struct frame frame = {
		.values = tuple_of(reducer, &(struct subject){ .site = site }),
		.node = shared_node(reducer, location),
		.location = location,
		.is_hidden = wanted && !(site->symbol && strstr(symbol_name(site->symbol), wanted)),
	};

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
