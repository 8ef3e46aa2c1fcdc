#include "analysis/data/layout.h"

enum {
	MOST_LAYOUT_ROWS = 1 << 16 /* beyond this, only members with samples are expanded */
};

/* A sampled access, relative to one of the members that it touches. */
struct visit {
	u32 location;
	s64 offset;	/* relative to the member's start */
	u8 steps_taken; /* how many steps of the access's member path lead here */
	bool spills_in; /* it is a wide access that starts earlier, or one of a choice of two */
};

typedef VECTOR(struct visit) visit_vector;

static const struct access *access_of(const struct layout *layout, const struct visit *visit)
{
	return typing_access(layout->types->typing, visit->location);
}

static u64 period_of(const struct layout *layout, const struct visit *visit)
{
	const struct costs *costs = layout->types->costs;

	return costs_at(costs, visit->location)[costs->event_set->lead].period;
}

static struct toucher toucher_of(const struct layout *layout, const struct visit *visit)
{
	const struct profile *profile = layout->types->costs->profile;
	const struct access *access = access_of(layout, visit);
	struct site site = typing_access_site(layout->types->typing, visit->location);

	return (struct toucher){ site, site_line(profile->session, &site), period_of(layout, visit),
				 access->is_read, access->is_written };
}

static int compare_costliest_first(const void *left, const void *right, void *context)
{
	const struct toucher *a = left, *b = right;

	return a->period != b->period ? COMPARE(b->period, a->period)
				      : location_compare(&a->site.location, &b->site.location);
}

struct known_line {
	struct {
		const struct symbol *function;
		u64 line;
	} key;
};

/* Whether the access shows at this row, and not at one of its members. */
static bool ends_here(const struct layout *layout, const struct visit *visit, bool has_members)
{
	return !has_members ||
	       (!visit->spills_in && visit->steps_taken == access_of(layout, visit)->path.depth);
}

static struct slice add_touchers(struct layout *layout, const visit_vector *visits,
				 bool has_members)
{
	typeof(layout->touchers) single = { 0 }, merged = { 0 };
	DICT(struct known_line) lines = { 0 };
	size_t start = layout->touchers.count;

	vector_each (visit, visits) {
		if (ends_here(layout, visit, has_members))
			vector_push(&single, toucher_of(layout, visit));
	}
	vector_sort(&single, compare_costliest_first, NULL);
	vector_reserve(&merged, single.count);
	vector_each (one, &single) {
		u32 id = dict_intern(
			&lines, { one->site.symbol,
				  one->line.path ? hash_string(one->line.number, one->line.path)
						 : one->site.location.offset });

		if (id == merged.count)
			vector_push(&merged, { one->site, one->line });
		merged.items[id].period += one->period;
		merged.items[id].reads |= one->reads;
		merged.items[id].writes |= one->writes;
	}
	vector_sort(&merged, compare_costliest_first, NULL);
	vector_take(&layout->touchers, &merged);
	vector_deinit(&single);
	dict_deinit(&lines);
	return (struct slice){ start, layout->touchers.count };
}

static void add_row(struct layout *layout, struct layout_row row)
{
	u64 line_size = typing_line_size(layout->types->typing);

	if (row.kind != LAYOUT_CLOSING && row.offset / line_size > layout->line) {
		layout->line = row.offset / line_size;
		vector_push(&layout->rows,
			    { LAYOUT_CACHE_LINE, row.depth, layout->line * line_size, line_size });
	}
	vector_push(&layout->rows, row);
}

static void choose_visits(const struct layout *layout, const struct data_type *type, u32 index,
			  const visit_vector *visits, visit_vector *chosen)
{
	const struct member *member = &type->members[index];

	vector_each (visit, visits) {
		const struct access *access = access_of(layout, visit);
		bool has_path = !visit->spills_in && visit->steps_taken < access->path.depth;
		const struct member *first =
			has_path ? &type->members[access->path.steps[visit->steps_taken]] : NULL;
		s64 offset = visit->offset - (s64)member->offset;
		bool is_after =
			visit->spills_in || (first && !first->bits &&
					     member->offset >= first->offset + MAX(first->size, 1));

		bool is_chosen =
			access->path.is_choice && !visit->spills_in && !has_path &&
			(index == access->path.choices[0] || index == access->path.choices[1]);

		if (is_chosen)
			vector_push(chosen, { visit->location, .spills_in = true });
		else if (first == member)
			vector_push(chosen, { visit->location, offset, visit->steps_taken + 1 });
		else if (is_after && member->size && offset < 0 && offset + access->size > 0)
			vector_push(chosen, { visit->location, offset, .spills_in = true });
	}
}

static void add_member(struct layout *layout, struct layout_row row, visit_vector *visits);

static void add_members(struct layout *layout, const struct layout_row *outer,
			const struct data_type *type, const visit_vector *visits)
{
	visit_vector chosen = { 0 };
	u64 filled = 0;

	for (u32 i = 0; i < type->member_count; i++) {
		const struct member *member = &type->members[i];

		if (member->offset > filled)
			add_row(layout, (struct layout_row){ LAYOUT_HOLE, outer->depth + 1,
							     outer->offset + filled,
							     member->offset - filled });
		filled = MAX(filled, member->offset + member->size);
		chosen.count = 0;
		choose_visits(layout, type, i, visits, &chosen);
		if (layout->skips_unsampled && !chosen.count)
			continue;
		add_member(layout,
			   (struct layout_row){ LAYOUT_MEMBER, outer->depth + 1,
						outer->offset + member->offset, member->size,
						member->type, member },
			   &chosen);
	}
	if (type->size > filled)
		add_row(layout, (struct layout_row){ LAYOUT_HOLE, outer->depth + 1,
						     outer->offset + filled, type->size - filled });
	vector_deinit(&chosen);
}

static void add_up_row(struct layout *layout, struct layout_row *row, const visit_vector *visits)
{
	const struct costs *costs = layout->types->costs;

	row->costs = costs_allocate(costs, 1, &layout->arena);
	row->locations =
		(struct slice){ layout->locations.count, layout->locations.count + visits->count };
	vector_each (visit, visits) {
		vector_push(&layout->locations, visit->location);
		costs_add(row->costs, costs_at(costs, visit->location), costs_series_count(costs));
		row->read += access_of(layout, visit)->is_read ? period_of(layout, visit) : 0;
		row->written += access_of(layout, visit)->is_written ? period_of(layout, visit) : 0;
	}
}

/* An array of structs is expanded only if it has samples, and is then shown as one element. */
static void add_member(struct layout *layout, struct layout_row row, visit_vector *visits)
{
	const struct data_type *inner = row.type;

	add_up_row(layout, &row, visits);
	while (inner->kind == DATA_ARRAY)
		inner = inner->target;
	vector_each (visit, visits) {
		if (inner != row.type && inner->size && visit->offset > 0)
			visit->offset %= (s64)inner->size;
	}

	bool is_opened =
		inner->member_count &&
		(visits->count || (inner == row.type && layout->rows.count < MOST_LAYOUT_ROWS));
	row.kind = is_opened ? LAYOUT_OPENING : LAYOUT_MEMBER;
	vector_each (visit, visits)
		row.is_touched |= ends_here(layout, visit, is_opened);
	if (row.is_touched && !layout->skips_touchers)
		row.touchers = add_touchers(layout, visits, is_opened);
	add_row(layout, row);
	if (!is_opened)
		return;
	add_members(layout, &row, inner, visits);
	add_row(layout, (struct layout_row){ LAYOUT_CLOSING, row.depth });
}

struct variable_visits {
	const char *key; /* its name */
	u64 period;
	visit_vector visits;
};

static int compare_variables(const void *left, const void *right, void *context)
{
	const struct variable_visits *a = left, *b = right;

	return a->period != b->period ? COMPARE(b->period, a->period) : strcmp(a->key, b->key);
}

/* A scalar has no members. Its variables take their place, all at the offset 0 as in a union. */
static void add_variables(struct layout *layout, struct layout_row whole, visit_vector *visits)
{
	DICT(struct variable_visits) variables = { 0 };

	vector_each (visit, visits) {
		AUTO_TEXT struct text name = { 0 };

		if (!access_format_variable(access_of(layout, visit), &name))
			text_add(&name, UNNAMED_VARIABLE);

		struct variable_visits *variable =
			dict_add(&variables, interner_string(&layout->names, text_string(&name)));
		variable->period += period_of(layout, visit);
		vector_push(&variable->visits, *visit);
	}
	vector_sort(&variables, compare_variables, NULL);
	whole.kind = LAYOUT_OPENING;
	add_up_row(layout, &whole, visits);
	add_row(layout, whole);
	vector_each (variable, &variables) {
		const struct member member = { variable->key, .size = whole.size };

		add_member(
			layout,
			(struct layout_row){ LAYOUT_MEMBER, 1, 0, whole.size, whole.type,
					     arena_copy(&layout->arena, &member, sizeof(member)) },
			&variable->visits);
		vector_deinit(&variable->visits);
	}
	add_row(layout, (struct layout_row){ LAYOUT_CLOSING });
	dict_deinit(&variables);
}

static void add_rows(struct layout *layout, const id_vector *locations)
{
	const struct hot_type *hot = layout->hot;
	const struct layout_row whole = { .size = hot->type->size, .type = hot->type };
	visit_vector visits = { 0 };

	vector_each (location, locations) {
		const struct access *access = typing_access(layout->types->typing, *location);
		struct accessed_part part = accessed_part_first(access);

		while (part.type->layout != hot->type->layout)
			accessed_part_descend(&part, access);
		vector_push(&visits, { *location, part.offset, part.depth });
		layout->has_variables |= hot->type->kind != DATA_STRUCT && access->naming.name;
	}
	(layout->has_variables ? add_variables : add_member)(layout, whole, &visits);
	vector_deinit(&visits);
}

void layout_init(struct layout *layout, const struct hot_types *types, const struct hot_type *hot)
{
	*layout = (struct layout){ types, hot };
	add_rows(layout, &hot->locations);
}

void layout_init_without_touchers(struct layout *layout, const struct hot_types *types,
				  const struct hot_type *hot)
{
	*layout = (struct layout){ types, hot, .skips_touchers = true };
	add_rows(layout, &hot->locations);
}

void layout_init_for_access(struct layout *layout, const struct layout *whole, u32 location)
{
	*layout = (struct layout){ whole->types, whole->hot, .has_variables = whole->has_variables,
				   .skips_touchers = true, .skips_unsampled = true };
	add_rows(layout, &(id_vector){ &location, 1 });
}

void layout_deinit(struct layout *layout)
{
	vector_deinit(&layout->rows);
	vector_deinit(&layout->touchers);
	vector_deinit(&layout->locations);
	interner_deinit(&layout->names);
	arena_deinit(&layout->arena);
}
