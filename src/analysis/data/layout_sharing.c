#include "analysis/data/layout_sharing.h"

#include "base/sort.h"
#include "datatype/flow/updates.h"

static void add_samples(void *data, const struct selected *samples)
{
	struct thread_costs *costs = data;
	const struct profile *profile = costs->sharing->profile;

	if (!costs->may_be_typed[samples->location])
		return;

	u32 location = profile_in_real_function(profile, samples->location);
	const struct context *context = tally_context(&profile->tally, samples->context);
	struct thread_cost *cost =
		dict_add(&costs->all, { location, context->thread.pid, context->thread.tid });

	if (!cost->samples || context->thread.moment > cost->moment) {
		cost->name = profile_thread(profile, context).name;
		cost->moment = context->thread.moment;
	}
	cost->samples += samples->samples;
}

void thread_costs_init(struct thread_costs *costs, const struct selection *selection,
		       const struct event_set *event_set, const struct typing *typing,
		       const struct sharing *sharing)
{
	u32 locations = profile_location_count(selection->profile);

	assert(!selection->profile->merges_threads);
	*costs = (struct thread_costs){ sharing, NEW_ARRAY(bool, locations) };
	for (u32 location = 0; location < locations; location++)
		costs->may_be_typed[location] =
			site_is_inlined(&selection->profile->sites[location]) ||
			typing_access(typing, location)->type;
	vector_each (event, &event_set->series.items[event_set->lead].events)
		selection_visit(selection, *event, false, add_samples, costs);
	vector_sort_by(&costs->all, key.location);
}

void thread_costs_deinit(struct thread_costs *costs)
{
	dict_deinit(&costs->all);
	free(costs->may_be_typed);
}

struct known_thread {
	s32 key;
	u32 moment;
	struct member_thread thread;
};

static int compare_threads(const void *left, const void *right, void *context)
{
	const struct known_thread *a = left, *b = right;

	return COMPARE(b->thread.samples, a->thread.samples) ?: COMPARE(a->key, b->key);
}

/* The load of an update stands for its store, which has hardly any samples. */
static bool writes_at(const struct typing *typing, u32 location)
{
	const struct access *access = typing_access(typing, location);
	const struct profile *profile = typing->profile;

	return access->is_written ||
	       load_begins_update(
		       session_image(profile->session, profile->sites[location].location.object),
		       access->address);
}

static void add_cost(struct known_thread *known, const struct thread_cost *cost, bool reads,
		     bool writes)
{
	struct member_thread *thread = &known->thread;

	if (!thread->samples || cost->moment > known->moment) {
		known->moment = cost->moment;
		thread->pid = cost->key.pid;
		thread->tid = cost->key.tid;
		thread->name = cost->name;
	}
	thread->samples += cost->samples;
	thread->reads += reads ? cost->samples : 0;
	thread->writes += writes ? cost->samples : 0;
}

/* What is known of one of the layout's locations, which is in a row at each depth. */
struct known_place {
	u32 key; /* the location */
	bool reads, writes;
	struct slice costs;
};

typedef DICT(struct known_place) place_dict;

static void find_places(const struct layout *layout, const struct thread_costs *costs,
			place_dict *places)
{
	const struct typing *typing = layout->types->typing;

	vector_each (location, &layout->hot->locations) {
		struct known_place *place = dict_add(places, *location);

		place->reads = typing_access(typing, *location)->is_read;
		place->writes = writes_at(typing, *location);
		place->costs.start = place->costs.end =
			vector_partition_point(&costs->all, one, one->key.location < *location);
		while (place->costs.end < costs->all.count &&
		       costs->all.items[place->costs.end].key.location == *location)
			place->costs.end++;
	}
}

static struct slice add_threads(struct layout_sharing *sharing, const struct layout_row *row,
				const struct thread_costs *costs, const place_dict *places)
{
	const struct layout *layout = sharing->layout;
	DICT(struct known_thread) known = { 0 };
	size_t start = sharing->threads.count;

	for (size_t i = row->locations.start; i < row->locations.end; i++) {
		const struct known_place *place = dict_find(places, layout->locations.items[i]);

		for (size_t at = place->costs.start; at < place->costs.end; at++)
			add_cost(dict_add(&known, costs->all.items[at].key.tid),
				 &costs->all.items[at], place->reads, place->writes);
	}
	vector_sort(&known, compare_threads, NULL);
	vector_each (one, &known)
		vector_push(&sharing->threads, one->thread);
	dict_deinit(&known);
	return (struct slice){ start, sharing->threads.count };
}

/* Returns the row of a member of `outer`: the one with the name if that is given, or NO_ID. */
static u32 inner_row(const struct layout *layout, u32 outer, u32 index, const char *name)
{
	const struct layout_row *rows = layout->rows.items;

	for (u32 id = outer + 1; id < layout->rows.count && rows[id].depth > rows[outer].depth;
	     id++) {
		if (rows[id].member && rows[id].depth == rows[outer].depth + 1 &&
		    (name ? string_equals(rows[id].member->name, name) : index-- == 0))
			return id;
	}
	return NO_ID;
}

struct conflict_side {
	u32 row; /* NO_ID if the use is not of the layout's type */
	struct object_start start;
};

/* The use may be of another event than the layout, so its path is followed, not its location. */
static struct conflict_side side_of(const struct layout *layout, const struct line_use *use)
{
	const struct access *access = use->data;
	struct accessed_part part = accessed_part_first(access);

	while (part.type && (part.type->layout != layout->hot->type->layout ||
			     (part.depth && part.type->kind != DATA_STRUCT)))
		accessed_part_descend(&part, access);
	if (!part.type)
		return (struct conflict_side){ NO_ID };

	struct conflict_side side = { 0, line_use_object_start(use, part.depth) };
	if (layout->has_variables) {
		AUTO_TEXT struct text name = { 0 };

		if (!access_format_variable(access, &name))
			text_add(&name, UNNAMED_VARIABLE);
		side.row = inner_row(layout, 0, 0, text_string(&name));
	}
	for (u8 depth = part.depth; depth < access->path.depth; depth++) {
		u32 inner = inner_row(layout, side.row, access->path.steps[depth], NULL);

		if (inner == NO_ID)
			break;
		side.row = inner;
	}
	return side;
}

struct known_conflict {
	struct {
		u32 rows[2];
		u32 kind, is_in_one_object;
	} key;
	u64 samples;
};

static int compare_conflicts(const void *left, const void *right, void *context)
{
	const struct known_conflict *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: memcmp(&a->key, &b->key, sizeof(a->key));
}

static void add_conflicts(struct layout_sharing *sharing, const struct sharing *lines)
{
	DICT(struct known_conflict) known = { 0 };
	AUTO_FREE struct conflict_side *sides = NEW_ARRAY(struct conflict_side, lines->uses.count);

	for (size_t i = 0; i < lines->uses.count; i++) {
		if (lines->uses.items[i].kinds)
			sides[i] = side_of(sharing->layout, &lines->uses.items[i]);
	}
	vector_each (conflict, &lines->conflicts) {
		struct conflict_side a = sides[conflict->uses[0]], b = sides[conflict->uses[1]];
		u32 first = MIN(a.row, b.row), second = MAX(a.row, b.row);
		bool is_in_one_object = second != NO_ID && object_starts_agree(a.start, b.start);

		if (first != NO_ID)
			dict_add(&known, { { first, second }, conflict->kind, is_in_one_object })
				->samples += conflict->samples;
	}
	vector_sort(&known, compare_conflicts, NULL);
	vector_each (one, &known) {
		vector_push(&sharing->conflicts, { { one->key.rows[0], one->key.rows[1] },
						   one->key.kind,
						   one->key.is_in_one_object,
						   one->samples });
		array_each (row, one->key.rows) {
			if (*row != NO_ID)
				sharing->rows[*row].kinds |= one->key.kind;
		}
	}
	dict_deinit(&known);
}

void layout_sharing_init(struct layout_sharing *sharing, const struct layout *layout,
			 const struct thread_costs *costs)
{
	place_dict places = { 0 };

	*sharing = (struct layout_sharing){ layout, costs->sharing->samples_with_address > 0,
					    NEW_ARRAY(struct member_sharing, layout->rows.count) };
	find_places(layout, costs, &places);
	for (size_t row = 0; row < layout->rows.count; row++)
		sharing->rows[row].threads =
			add_threads(sharing, &layout->rows.items[row], costs, &places);
	dict_deinit(&places);
	add_conflicts(sharing, costs->sharing);
}

void layout_sharing_deinit(struct layout_sharing *sharing)
{
	free(sharing->rows);
	vector_deinit(&sharing->threads);
	vector_deinit(&sharing->conflicts);
}
