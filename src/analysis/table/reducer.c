#include "analysis/table/reducer.h"

#include "analysis/table/addresses.h"
#include "profile/location_lines.h"

struct frame_key {
	u32 values, node, is_hidden;
	struct branch_note note;
};

struct shared_frame {
	struct frame_key key;
	u32 frame; /* plus 1 */
};

struct reduction {
	struct paths *paths;
	const struct projection *projection;
	id_vector locations;	   /* the locations in use; the arrays below are parallel to this */
	u32 *values;		   /* one parallel array for each key; 0 for context keys */
	u32 *nodes;		   /* NO_ID for a location that is a node of its own */
	struct source_line *lines; /* by location; NULL unless the query uses lines */
	struct addresses *addresses; /* by key */
	u32 *first_frames; /* by tuple, the first frame that locations may share, plus 1 */
	DICT(struct shared_frame) shared_frames; /* the others */
};

static struct subject subject_for(const struct projection *projection)
{
	return (struct subject){ .profile = projection->profile,
				 .style = &projection->query->options.style,
				 .typing = projection->source->typing,
				 .blocks = projection->source->blocks };
}

u32 reduce_context(struct paths *paths, const struct projection *projection, u32 context,
		   u32 parent)
{
	const struct query *query = projection->query;
	AUTO_FREE u32 *tuple = NEW_ARRAY(u32, query->keys.count);
	struct subject subject = subject_for(projection);

	subject.context = tally_context(&projection->profile->tally, context);
	subject.parent = parent == NO_ID ? NULL : &projection->profile->sites[parent];
	for (size_t key = 0; key < query->keys.count; key++) {
		if (!query_key(query, key)->key->of_code)
			dimension_identify(&paths->dimensions[key], &subject, 1, &tuple[key]);
	}
	return interner_add(&paths->tuples, tuple, query->keys.count * sizeof(u32));
}

/* Subjects that wait to be identified together, each with its index among the locations. */
struct subject_batch {
	struct subject subjects[HASH_BATCH];
	u32 indexes[HASH_BATCH];
	size_t count;
};

static void identify_batch(struct dimension *dimension, struct subject_batch *batch, u32 *values)
{
	u32 ids[HASH_BATCH] = { 0 };

	dimension_identify(dimension, batch->subjects, batch->count, ids);
	for (size_t i = 0; i < batch->count; i++)
		values[batch->indexes[i]] = ids[i];
	batch->count = 0;
}

/* Addresses that stand in for symbols are only collected, for addresses_finish(). */
static void find_values(const struct reduction *reduction, size_t key)
{
	const id_vector *locations = &reduction->locations;
	struct dimension *dimension = &reduction->paths->dimensions[key];
	bool is_of_symbols = dimension->field->key->identify == key_identify_symbol;
	u32 *values = reduction->values + key * locations->count;
	struct subject subject = subject_for(reduction->projection);
	struct addresses addresses = { dimension, subject, locations, values };
	struct subject_batch batch = { 0 };

	array_each (waiting, batch.subjects)
		*waiting = subject;
	for (u32 i = 0; i < locations->count; i++) {
		const struct site *site = &subject.profile->sites[locations->items[i]];

		if (is_of_symbols && !site->symbol) {
			addresses_add(&addresses, i, site);
			continue;
		}
		batch.subjects[batch.count].site = site;
		batch.subjects[batch.count].line =
			reduction->lines ? &reduction->lines[locations->items[i]] : NULL;
		batch.indexes[batch.count] = i;
		if (++batch.count == HASH_BATCH)
			identify_batch(dimension, &batch, values);
	}
	identify_batch(dimension, &batch, values);
	reduction->addresses[key] = addresses;
}

/* Keeps one representative of the locations that share an id, whatever order they arrive in. */
static void offer_location(const struct reduction *reduction, u32 *kept, u32 location)
{
	if (location_precedes(reduction->projection->profile, location, *kept))
		*kept = location;
}

/*
 * Writes the identity of the location's function or line to `name`. Returns false if the location
 * is a call graph node of its own.
 */
static bool name_node(const struct reduction *reduction, u32 location, struct text *name)
{
	const struct projection *projection = reduction->projection;
	const struct site *site = &projection->profile->sites[location];
	const struct branch_note *note = tally_note(&projection->profile->tally, location);
	enum graph_key key = projection->query->options.graph.key;
	u64 function = site_function_id(projection->profile->session, site);

	name->count = 0;
	text_bytes(name, &function, sizeof(function));
	if (note)
		text_char(name, (char)note->role);
	if (site->symbol && key != GRAPH_BY_ADDRESS &&
	    (key == GRAPH_BY_FUNCTION ||
	     source_line_format(reduction->lines[location], true, name)))
		return true;
	/* In a branch history one address has a location for each distinct note, so merge those. */
	if (note)
		text_bytes(name, &site->location, sizeof(site->location));
	return note;
}

static void find_nodes(const struct reduction *reduction)
{
	id_vector *shown = &reduction->paths->node_locations;
	AUTO_TEXT struct text name = { 0 };
	struct interner names = { 0 };

	for (size_t i = 0; i < reduction->locations.count; i++) {
		u32 location = reduction->locations.items[i], *node = &reduction->nodes[i];

		*node = name_node(reduction, location, &name)
				? interner_add(&names, name.items, name.count)
				: NO_ID;
		if (*node == shown->count)
			vector_push(shown, location);
		else if (*node != NO_ID)
			offer_location(reduction, &shown->items[*node], location);
	}
	interner_deinit(&names);
}

/*
 * The job has an item for each key and then one for the nodes. The last key goes first, because it
 * usually takes longest.
 */
static void examine_locations(void *data, size_t item, unsigned worker)
{
	const struct reduction *reduction = data;
	const struct query *query = reduction->projection->query;
	size_t key = query->keys.count - 1 - item;

	if (item == query->keys.count) {
		if (query->options.graph.style != GRAPH_NONE)
			find_nodes(reduction);
	} else if (query_key(query, key)->key->of_code) {
		find_values(reduction, key);
	}
}

static struct frame_key key_of(const struct reduction *reduction, const struct frame *frame)
{
	const struct branch_note *note =
		tally_note(&reduction->projection->profile->tally, frame->location);

	return (struct frame_key){ frame->values, frame->node, frame->is_hidden,
				   note ? *note : (struct branch_note){ 0 } };
}

/*
 * Returns where the id of an equal frame, plus 1, is or belongs. Most tuples have only one frame,
 * which needs no hash lookup.
 */
static u32 *find_shared(struct reduction *reduction, const struct frame *frame)
{
	u32 *first = &reduction->first_frames[frame->values];

	if (!*first)
		return first;

	struct frame_key key = key_of(reduction, frame);
	struct frame_key first_key = key_of(reduction, &reduction->paths->frames.items[*first - 1]);
	if (memcmp(&key, &first_key, sizeof(key)) == 0)
		return first;
	return &dict_add(&reduction->shared_frames, key)->frame;
}

static u32 add_frame(struct reduction *reduction, u32 location, u32 values, u32 node)
{
	struct paths *paths = reduction->paths;
	struct frame frame = { values, node, location,
			       projection_hides(reduction->projection, location) };

	if (node == NO_ID) {
		frame.node = paths->node_locations.count;
		vector_push(&paths->node_locations, location);
	} else {
		u32 *shared = find_shared(reduction, &frame);

		if (*shared) {
			offer_location(reduction, &paths->frames.items[*shared - 1].location,
				       location);
			return *shared - 1;
		}
		*shared = paths->frames.count + 1;
	}
	vector_push(&paths->frames, frame);
	return paths->frames.count - 1;
}

static size_t key_with_most_values(const struct paths *paths, size_t keys)
{
	size_t most = 0;

	for (size_t key = 1; key < keys; key++) {
		if (paths->dimensions[key].values.count > paths->dimensions[most].values.count)
			most = key;
	}
	return most;
}

/*
 * The value of one key, such as the symbol, nearly always determines the whole tuple. The hash
 * lookup is needed only when it does not.
 */
static u32 intern_tuple(struct interner *tuples, const u32 *tuple, size_t size,
			u32 *first_with_value)
{
	if (!*first_with_value)
		*first_with_value = interner_append(tuples, tuple, size) + 1;
	else if (memcmp(interner_value(tuples, *first_with_value - 1), tuple, size) != 0)
		return interner_add(tuples, tuple, size);
	return *first_with_value - 1;
}

static void add_frames(struct reduction *reduction, u32 *frame_of)
{
	struct paths *paths = reduction->paths;
	size_t keys = reduction->projection->query->keys.count, total = reduction->locations.count;
	size_t leading = key_with_most_values(paths, keys);
	AUTO_FREE u32 *first_with = NEW_ARRAY(u32, paths->dimensions[leading].values.count);
	AUTO_FREE u32 *tuple = NEW_ARRAY(u32, keys);

	reduction->first_frames = NEW_ARRAY(u32, interner_count(&paths->tuples) + total);
	vector_reserve(&paths->tuples.values, total);
	vector_reserve(&paths->frames, total);
	for (size_t i = 0; i < total; i++) {
		u32 location = reduction->locations.items[i];

		for (size_t key = 0; key < keys; key++)
			tuple[key] = reduction->values[key * total + i];
		frame_of[location] =
			add_frame(reduction, location,
				  intern_tuple(&paths->tuples, tuple, keys * sizeof(u32),
					       &first_with[tuple[leading]]),
				  reduction->nodes[i]);
	}
}

/*
 * Without call graphs nothing shows a hidden location, so the first can stand for all of them.
 * Takes the others off the list, and returns the first or NO_ID.
 */
static u32 keep_one_hidden(struct reduction *reduction)
{
	const struct projection *projection = reduction->projection;
	u32 first_hidden = NO_ID;
	size_t kept = 0;

	if (!projection->makes_no_row || projection->query->options.graph.style != GRAPH_NONE)
		return NO_ID;
	vector_each (location, &reduction->locations) {
		if (first_hidden == NO_ID && projection_hides(projection, *location))
			first_hidden = *location;
		if (*location == first_hidden || !projection_hides(projection, *location))
			reduction->locations.items[kept++] = *location;
	}
	reduction->locations.count = kept;
	return first_hidden;
}

static void rank_dimension(void *dimensions, size_t key, unsigned worker)
{
	dimension_rank((struct dimension *)dimensions + key);
}

u32 *reduce_locations(struct paths *paths, const struct projection *projection, bool takes_all)
{
	const struct profile *profile = projection->profile;
	size_t keys = projection->query->keys.count;
	u32 *frame_of = NEW_ARRAY(u32, profile->tally.locations.count);
	u32 before_call_sites = profile->first_call_site ? profile->first_call_site : UINT32_MAX;
	struct reduction reduction = { paths, projection };

	for (u32 location = 0; location < profile->tally.locations.count; location++) {
		if (takes_all ? location < before_call_sites : projection->is_in_use[location])
			vector_push(&reduction.locations, location);
	}
	if (query_uses_lines(projection->query))
		reduction.lines = profile_find_lines(profile, &reduction.locations);

	u32 hidden = keep_one_hidden(&reduction);
	reduction.values = NEW_ARRAY(u32, keys * reduction.locations.count);
	reduction.nodes = NEW_ARRAY(u32, reduction.locations.count);
	reduction.addresses = NEW_ARRAY(struct addresses, keys);
	pool_run(profile->session->pool, keys + 1, examine_locations, &reduction);
	for (size_t key = 0; key < keys; key++)
		addresses_finish(&reduction.addresses[key], paths, profile->session->pool);

	/* All values are known, so other workers can rank them while the frames are added. */
	struct job ranking;
	pool_start(profile->session->pool, &ranking, keys, rank_dimension, paths->dimensions);
	add_frames(&reduction, frame_of);
	for (u32 location = 0; hidden != NO_ID && location < profile->tally.locations.count;
	     location++) {
		if (projection_hides(projection, location))
			frame_of[location] = frame_of[hidden];
	}
	pool_finish(profile->session->pool, &ranking);

	free(reduction.values);
	free(reduction.nodes);
	free(reduction.lines);
	free(reduction.addresses);
	free(reduction.first_frames);
	vector_deinit(&reduction.locations);
	dict_deinit(&reduction.shared_frames);
	return frame_of;
}
