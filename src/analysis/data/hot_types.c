/* The types that samples have touched, and their names. */
#include "analysis/data/layout.h"

struct known_type {
	struct {
		u64 layout;
		const char *object;
	} key;
	const struct location *first; /* the lowest location that accesses the type */
};

static int compare_hottest_first(const void *left, const void *right, void *event_set)
{
	const struct hot_type *a = left, *b = right;
	size_t lead = ((const struct event_set *)event_set)->lead;
	int order = COMPARE(b->costs[lead].period, a->costs[lead].period);

	order = order ? order : strcmp(a->type->name, b->type->name);
	order = order ? order : strcmp(a->object->long_name, b->object->long_name);
	return order ? order : COMPARE(a->type->layout, b->type->layout);
}

struct accessed_part accessed_part_first(const struct access *access)
{
	return (struct accessed_part){ access->type, 0, (s64)access->offset };
}

void accessed_part_descend(struct accessed_part *part, const struct access *access)
{
	if (part->depth == access->path.depth) {
		*part = (struct accessed_part){ 0 };
		return;
	}

	const struct member *member = &part->type->members[access->path.steps[part->depth++]];
	part->offset -= (s64)member->offset;
	for (part->type = member->type; part->type->kind == DATA_ARRAY;
	     part->type = part->type->target)
		part->offset %= (s64)MAX(part->type->target->size, 1);
}

const struct data_type *accessed_type_called(const struct access *access, const char *name)
{
	for (struct accessed_part part = accessed_part_first(access); part.type;
	     accessed_part_descend(&part, access)) {
		if (!name || ((!part.depth || part.type->kind == DATA_STRUCT) &&
			      type_is_called(part.type, name)))
			return part.type;
	}
	return NULL;
}

void hot_types_init_named(struct hot_types *types, const struct typing *typing,
			  const struct costs *costs, const char *name)
{
	DICT(struct known_type) known = { 0 };

	*types = (struct hot_types){ typing, costs };
	for (u32 at = 0; at < profile_location_count(costs->profile); at++) {
		const struct data_type *type =
			costs_has_samples(costs, at)
				? accessed_type_called(typing_access(typing, at), name)
				: NULL;

		if (!type)
			continue;

		const struct site *site = &costs->profile->sites[typing_toucher(typing, at)];
		const struct object *object = site->object;
		u32 id = dict_intern(&known, { type->layout, object->long_name });
		if (id == types->all.count)
			vector_push(&types->all,
				    { type, object, costs_allocate(costs, 1, &types->arena) });

		/*
		 * Each compilation unit has its own copy of the type. Choose the copy to show
		 * independently of location ids.
		 */
		const struct location *location = &site->location;
		if (!known.items[id].first ||
		    location_compare(location, known.items[id].first) < 0) {
			known.items[id].first = location;
			types->all.items[id].type = type;
		}
		vector_push(&types->all.items[id].locations, at);
		costs_add(types->all.items[id].costs, costs_at(costs, at),
			  costs_series_count(costs));
	}
	dict_deinit(&known);
	vector_sort(&types->all, compare_hottest_first, costs->event_set);
}

void hot_types_init(struct hot_types *types, const struct typing *typing, const struct costs *costs)
{
	hot_types_init_named(types, typing, costs, NULL);
}

void hot_types_deinit(struct hot_types *types)
{
	vector_each (type, &types->all)
		vector_deinit(&type->locations);
	vector_deinit(&types->all);
	arena_deinit(&types->arena);
}

bool type_is_called(const struct data_type *type, const char *typed)
{
	const char *name = type->name;
	size_t length = strlen(typed), bare = strcspn(name, "<");

	for (size_t at = 0; at < bare; at++) {
		bool starts_word = !at || name[at - 1] == ':' ||
				   (name[at - 1] == ' ' && type->kind == DATA_STRUCT);

		if (starts_word && string_starts(name + at, typed) &&
		    (!name[at + length] || at + length == bare))
			return true;
	}
	return false;
}

void type_format_with_lengths(const struct data_type *type, struct text *text)
{
	const struct data_type *element = type;

	while (element->kind == DATA_ARRAY)
		element = element->target;
	text_add(text, element->name);
	for (; type != element; type = type->target)
		text_format(text, "[%.0" PRIu64 "]", type->length);
}
