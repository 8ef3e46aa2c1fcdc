#include "analysis/table/projection.h"

enum {
	LOCATIONS_PER_SLICE = 16 << 10,
	REMEMBERED_OBJECTS = 64
};

/* Unless symbols are filtered, a location shares the fate of any with the same object and mode. */
static void find_hidden_locations(void *data, size_t item, unsigned worker)
{
	const struct projection *projection = data;
	const struct profile *profile = projection->profile;
	const struct filter *filter = &projection->query->options.rows;
	struct slice slice = slice_at(item, profile_location_count(profile), LOCATIONS_PER_SLICE);
	bool is_by_object = filter_detail(filter) != DETAIL_SYMBOL;
	const struct site *latest[REMEMBERED_OBJECTS] = { 0 };

	for (size_t location = slice.start; location < slice.end; location++) {
		const struct site *site = &profile->sites[location];
		const struct site **like = &latest[site->location.object % REMEMBERED_OBJECTS];

		if (is_by_object && *like && (*like)->object == site->object &&
		    (*like)->location.mode == site->location.mode)
			projection->makes_no_row[location] =
				projection->makes_no_row[*like - profile->sites];
		else
			projection->makes_no_row[location] = !filter_admits_site(filter, site);
		*like = site;
	}
}

void projection_init(struct projection *projection, const struct table_source *source,
		     const struct query *query)
{
	const struct query_options *options = &query->options;
	const struct profile *profile = source->selection->profile;
	const struct pattern parent = { selection_parent_regex(&options->selection), true };
	size_t locations = profile_location_count(profile);

	*projection = (struct projection){
		source,
		source->selection,
		profile,
		query,
		query->uses_parent ? pattern_match_locations(&parent, profile) : NULL,
		.is_in_use = NEW_ARRAY(atomic_bool, locations),
	};
	if (filter_admits_all(&options->rows))
		return;
	projection->makes_no_row = NEW_ARRAY(bool, locations);
	pool_run(profile->session->pool, slice_count(locations, LOCATIONS_PER_SLICE),
		 find_hidden_locations, projection);
}

void projection_deinit(struct projection *projection)
{
	free(projection->is_parent);
	free(projection->makes_no_row);
	free((void *)projection->is_in_use);
}

static inline u32 in_graph_order(const struct query *query, const struct selected *samples,
				 size_t index)
{
	bool is_reversed = query->options.graph.order == ORDER_CALLER;

	return samples->stack[is_reversed ? samples->depth - 1 - index : index];
}

u32 projection_find_parent(const struct projection *projection, const struct selected *samples)
{
	for (size_t i = 0; i < samples->depth; i++) {
		u32 location = in_graph_order(projection->query, samples, i);

		if (projection->is_parent[location])
			return location;
	}
	return NO_ID;
}

bool projection_makes_row(const struct projection *projection, const struct selected *samples)
{
	size_t depth = projection->query->options.children ? samples->depth : 0;
	bool makes_row = !projection_hides(projection, samples->location);

	for (size_t i = 0; !makes_row && i < depth; i++)
		makes_row = !projection_hides(projection, samples->stack[i]);
	return makes_row;
}

size_t projection_list_path(const struct projection *projection, const struct selected *samples,
			    u32 *locations)
{
	size_t depth = projection_keeps_stacks(projection) ? samples->depth : 0;

	locations[0] = samples->location;
	for (size_t i = 0; i < depth; i++)
		locations[1 + i] = in_graph_order(projection->query, samples, i);
	return 1 + depth;
}
