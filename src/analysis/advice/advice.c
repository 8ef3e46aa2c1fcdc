/* Chooses the structs to advise on, and the functions that tell how they are used. */
#include "analysis/advice/survey.h"
#include "analysis/advice/verdict.h"

enum {
	MOST_FUNCTIONS_OF_STRUCT = 32,
	MOST_OTHER_FUNCTIONS = 64
};

/* Other functions than those with samples in a struct may touch it too, if they are this hot. */
#define LEAST_PERCENT_OF_OTHER 0.1
#define PERCENT_OF_ONE_VARIABLE 99.0

struct candidate {
	u64 key; /* its shape */
	const struct data_type *type;
	const struct site *site; /* the lowest that accesses it, which decides among its names */
	struct cost cost;
	u8 depth; /* in the access there */
	bool is_requested;
	bool stands_alone; /* some of its samples are in no larger struct */
	id_vector locations;
};

struct adviser {
	struct advice_list *list;
	const struct typing *typing;
	const struct sharing *sharing;
	const struct advice_request *request;
	DICT(struct candidate) candidates;
	struct hot_code code;
};

static u64 shape_of(const struct data_type *type)
{
	u64 hash = hash_mix(type->identity, type->size);

	for (u32 i = 0; i < type->member_count; i++)
		hash = hash_string(hash + type->members[i].offset, type->members[i].name ?: "");
	return hash;
}

bool structs_are_alike(const struct data_type *a, const struct data_type *b)
{
	return a->kind == DATA_STRUCT && data_types_match(a, b) &&
	       (a->layout == b->layout || shape_of(a) == shape_of(b));
}

/* A wrapper within another struct, of which C++ has many, has nothing to reorder. */
static bool is_requested(const struct advice_request *request, struct accessed_part part)
{
	const struct data_type *type = part.type;

	if (request->name)
		return type_is_called(type, request->name) ||
		       type->tag == hash_string(0, request->name);
	return request->type ? structs_are_alike(type, request->type)
			     : !part.depth || type->member_count > 1;
}

static void note_part(struct adviser *adviser, u32 location, struct accessed_part part)
{
	const struct costs *costs = adviser->list->costs;
	const struct site *site = &costs->profile->sites[typing_toucher(adviser->typing, location)];
	struct candidate *candidate = dict_add(&adviser->candidates, shape_of(part.type));
	struct cost cost = lead_cost_at(costs, location);

	if (!candidate->site || location_compare(&site->location, &candidate->site->location) < 0) {
		candidate->type = part.type;
		candidate->site = site;
		candidate->depth = part.depth;
	}
	candidate->stands_alone |= !part.depth;
	candidate->is_requested |= is_requested(adviser->request, part);
	if (candidate->locations.count && *vector_last(&candidate->locations) == location)
		return;
	costs_add(&candidate->cost, &cost, 1);
	vector_push(&candidate->locations, location);
}

static int compare_hottest_first(const void *left, const void *right, void *context)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(b->is_requested, a->is_requested) ?: COMPARE(b->cost.period, a->cost.period) ?:
	       COMPARE(a->depth, b->depth) ?: strcmp(a->type->name, b->type->name) ?: COMPARE(a->key, b->key);
}

/* A sample counts for each struct on the way to its member. */
static void find_candidates(struct adviser *adviser)
{
	const struct costs *costs = adviser->list->costs;

	for (u32 location = 0; location < profile_location_count(costs->profile); location++) {
		const struct access *access = typing_access(adviser->typing, location);

		if (!lead_cost_at(costs, location).samples)
			continue;
		for (struct accessed_part part = accessed_part_first(access); part.type;
		     accessed_part_descend(&part, access)) {
			if (part.type->kind == DATA_STRUCT && part.type->size &&
			    part.type->member_count)
				note_part(adviser, location, part);
		}
	}
	vector_sort(&adviser->candidates, compare_hottest_first, NULL);
}

static bool is_one_variable(const struct adviser *adviser, const struct candidate *candidate)
{
	DICT(struct {
		u64 key;
		u64 period;
	}) variables = { 0 };
	u64 most = 0;

	vector_each (location, &candidate->locations) {
		const struct access *access = typing_access(adviser->typing, *location);

		if (access->naming.kind != NAMED_VARIABLE || !access->naming.name ||
		    !structs_are_alike(access->type, candidate->type))
			continue;

		u64 *period = &dict_add(&variables, hash_string(0, access->naming.name))->period;
		*period += lead_cost_at(adviser->list->costs, *location).period;
		most = MAX(most, *period);
	}
	dict_deinit(&variables);
	return percent_of(most, candidate->cost.period) >= PERCENT_OF_ONE_VARIABLE;
}

static void find_objects(const struct adviser *adviser, const struct candidate *candidate,
			 struct advice *advice)
{
	const struct costs *costs = adviser->list->costs;
	DICT(struct {
		uintptr_t key; /* the object */
		u64 period;
	}) objects = { 0 };
	u64 most = 0;

	vector_each (location, &candidate->locations) {
		const struct object *object =
			costs->profile->sites[typing_toucher(adviser->typing, *location)].object;
		u64 period = dict_add(&objects, (uintptr_t)object)->period +=
			lead_cost_at(costs, *location).period;

		if (!advice->object || period > most ||
		    (period == most && strcmp(object->long_name, advice->object->long_name) < 0)) {
			advice->object = object;
			most = period;
		}
	}
	advice->object_count = objects.count;
	dict_deinit(&objects);
}

static void choose_candidates(struct adviser *adviser)
{
	const struct advice_request *request = adviser->request;
	struct advice_list *list = adviser->list;

	vector_each (candidate, &adviser->candidates) {
		if (!candidate->is_requested ||
		    (request->most && list->all.count == request->most) ||
		    !percent_reaches(advice_list_percent(list, candidate->cost.period),
				     request->percent_limit))
			break;
		vector_push(&list->all, { candidate->type, .cost = candidate->cost,
					  .is_one_variable = is_one_variable(adviser, candidate) });
		find_objects(adviser, candidate, vector_last(&list->all));
	}
}

struct function_share {
	uintptr_t key; /* its symbol */
	u64 period;
	u32 index; /* among the costs' functions */
};

static int compare_shares(const void *left, const void *right, void *context)
{
	const struct function_share *a = left, *b = right;

	return COMPARE(b->period, a->period) ?: COMPARE(a->index, b->index);
}

static void want_functions_of(const struct adviser *adviser, const struct candidate *candidate,
			      bool *is_wanted)
{
	const struct costs *costs = adviser->list->costs;
	DICT(struct function_share) shares = { 0 };

	vector_each (location, &candidate->locations) {
		u32 toucher = typing_toucher(adviser->typing, *location);
		struct function_share *share =
			dict_add(&shares, (uintptr_t)costs->profile->sites[toucher].symbol);

		share->period += lead_cost_at(costs, *location).period;
		share->index = NO_ID;
	}
	for (u32 i = 0; i < costs->functions.count; i++) {
		struct function_share *share =
			dict_find(&shares, (uintptr_t)costs->functions.items[i].start.symbol);

		if (share)
			share->index = i;
	}
	vector_sort(&shares, compare_shares, NULL);
	for (size_t i = 0; i < MIN(shares.count, MOST_FUNCTIONS_OF_STRUCT); i++) {
		if (shares.items[i].index != NO_ID)
			is_wanted[shares.items[i].index] = true;
	}
	dict_deinit(&shares);
}

static void outline_code(struct adviser *adviser, const struct selection *selection)
{
	const struct costs *costs = adviser->list->costs;
	AUTO_FREE bool *is_wanted = NEW_ARRAY(bool, costs->functions.count + 1);

	for (size_t i = 0; i < MIN(costs->functions.count, MOST_OTHER_FUNCTIONS); i++)
		is_wanted[i] =
			costs_reach(costs, costs->functions.items[i].costs, LEAST_PERCENT_OF_OTHER);
	vector_each (candidate, &adviser->candidates) {
		if (candidate < adviser->candidates.items + adviser->list->all.count)
			want_functions_of(adviser, candidate, is_wanted);
	}
	hot_code_init(&adviser->code, selection, adviser->typing, costs, is_wanted);
}

static void complete(void *data, size_t item, unsigned worker)
{
	const struct adviser *adviser = data;

	advice_complete(&adviser->list->all.items[item], &adviser->code,
			&adviser->candidates.items[item].locations, adviser->sharing,
			adviser->request);
}

/* The verdict on the outer struct speaks for those within it, unless they have more to say. */
static void drop_inner_structs(const struct adviser *adviser)
{
	struct advice_list *list = adviser->list;
	size_t kept = 0;

	for (size_t i = 0; i < list->all.count; i++) {
		if (adviser->candidates.items[i].stands_alone ||
		    advice_has_findings(&list->all.items[i]))
			list->all.items[kept++] = list->all.items[i];
		else
			advice_deinit(&list->all.items[i]);
	}
	list->all.count = kept;
}

void advice_list_init(struct advice_list *list, const struct selection *selection,
		      const struct typing *typing, const struct costs *costs,
		      const struct sharing *sharing, const struct advice_request *request)
{
	struct adviser adviser = { list, typing, sharing, request };

	*list = (struct advice_list){ costs };
	find_candidates(&adviser);
	choose_candidates(&adviser);
	if (list->all.count) {
		outline_code(&adviser, selection);
		pool_run(costs->profile->session->pool, list->all.count, complete, &adviser);
		hot_code_deinit(&adviser.code);
	}
	if (!advice_request_is_named(request))
		drop_inner_structs(&adviser);
	vector_each (candidate, &adviser.candidates)
		vector_deinit(&candidate->locations);
	dict_deinit(&adviser.candidates);
}

void advice_list_deinit(struct advice_list *list)
{
	vector_each (advice, &list->all)
		advice_deinit(advice);
	vector_deinit(&list->all);
}

const struct advice *advice_list_find(const struct advice_list *list, const struct data_type *type)
{
	vector_each (advice, &list->all) {
		if (structs_are_alike(advice->type, type))
			return advice;
	}
	return NULL;
}

double advice_list_percent(const struct advice_list *list, u64 period)
{
	return percent_of(period, list->costs->totals[list->costs->event_set->lead].period);
}
