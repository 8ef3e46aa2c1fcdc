/* Turns paths into rows. Each level of a hierarchy is added up as a table of its own. */
#include "analysis/table/table.h"

struct level {
	struct table *table;
	u32 number;
	u32 *prefix_of;		    /* by tuple: an id for its values down to this level */
	const u32 *upper_prefix_of; /* the same for the level above, or NULL */
	const id_vector *series_of; /* by event: the series that it counts in */
	bool has_graphs;
};

/* One path on its way into the rows. */
struct visit {
	u32 id, depth;
	const struct path *path;
	const u64 *sums;
	const id_vector *series;
	bool is_graphed;
};

static u32 *prefixes_at(const struct table *table, u32 level)
{
	const struct interner *tuples = &table->paths.tuples;
	u32 *prefix_of = NEW_ARRAY(u32, interner_count(tuples));
	struct interner prefixes = { 0 };
	size_t keys = 0;

	while (keys < table->query->keys.count && query_key(table->query, keys)->level <= level)
		keys++;
	for (u32 tuple = 0; tuple < interner_count(tuples); tuple++) {
		bool is_whole = keys == table->query->keys.count;

		prefix_of[tuple] = is_whole ? tuple
					    : interner_add(&prefixes, interner_value(tuples, tuple),
							   keys * sizeof(u32));
	}
	interner_deinit(&prefixes);
	return prefix_of;
}

static void start_row(const struct level *level, struct row *row, u32 context_values,
		      u32 code_values)
{
	struct table *table = level->table;
	const u32 *upper = level->upper_prefix_of;

	row->context_values = context_values;
	row->code_values = code_values;
	row->origin.first = UINT64_MAX;
	row->parent = upper ? dict_find(&table->rows, { level->number - 1, upper[context_values],
							upper[code_values] }) -
				      table->rows.items
			    : NO_ID;
	vector_extend(&table->sums, table->section->series.count * table->query->sums);
}

static inline struct row *row_of(const struct level *level, const struct visit *visit,
				 const struct frame *frame)
{
	struct table *table = level->table;
	size_t known = table->rows.count;
	struct row *row =
		dict_add(&table->rows, { level->number, level->prefix_of[visit->path->values],
					 level->prefix_of[frame->key.values] });

	if (table->rows.count > known)
		start_row(level, row, visit->path->values, frame->key.values);
	return row;
}

/* Counts the path among the row's children, and gives the row its frames from `start` on. */
static inline void reach_row(const struct level *level, const struct visit *visit, struct row *row,
			     u32 start, u32 location)
{
	struct table *table = level->table;
	const struct path_origin *origin = &table->paths.origins.items[visit->id];

	row->last_path = visit->id + 1;
	vector_each (series, visit->series)
		table_sums(table, row - table->rows.items, *series)[SUM_CHILDREN] +=
			visit->sums[SUM_PERIOD];
	if (origin->first < row->origin.first ||
	    (origin->first == row->origin.first &&
	     location_precedes(table->profile, location, row->origin.location)))
		row->origin = (struct path_origin){ origin->first, origin->context, location };
	if (visit->is_graphed) {
		row->depth = MAX(row->depth, visit->depth - start);
		vector_push(&row->occurrences, { visit->id, start });
	}
}

static void add_own_samples(const struct level *level, const struct visit *visit)
{
	struct table *table = level->table;
	const struct frame *frame = &table->paths.frames.items[visit->path->sampled];

	if (frame->key.is_hidden)
		return;

	struct row *row = row_of(level, visit, frame);
	vector_each (series, visit->series) {
		u64 *sums = table_sums(table, row - table->rows.items, *series);

		for (unsigned i = 0; i < table->query->sums; i++)
			sums[i] += visit->sums[i];
	}
	reach_row(level, visit, row, 0, table->paths.origins.items[visit->id].location);
}

/* A row counts a path once however often it is on the stack, so recursion never passes 100%. */
static void add_to_callers(const struct level *level, const struct visit *visit)
{
	for (u32 i = 0; i < visit->depth; i++) {
		const struct frame *frame =
			&level->table->paths.frames.items[visit->path->frames[i]];

		if (frame->key.is_hidden)
			continue;

		struct row *row = row_of(level, visit, frame);
		if (row->last_path != visit->id + 1)
			reach_row(level, visit, row, i, frame->location);
	}
}

static void add_up_level(const struct level *level)
{
	const struct table *table = level->table;

	for (u32 id = 0; id < interner_count(&table->paths.all); id++) {
		struct visit visit = {
			.id = id,
			.depth = paths_depth(&table->paths, id),
			.path = paths_at(&table->paths, id),
			.sums = &table->paths.sums.items[(size_t)id * table->query->sums],
		};

		visit.series = &level->series_of[visit.path->event];
		visit.is_graphed = level->has_graphs && visit.depth && visit.series->count &&
				   visit.series->items[0] == 0;
		add_own_samples(level, &visit);
		if (table->query->options.children)
			add_to_callers(level, &visit);
	}
}

void table_add_up(struct table *table)
{
	const struct section *section = table->section;
	AUTO_FREE id_vector *series_of = NEW_ARRAY(id_vector, table->paths.totals.count);
	AUTO_FREE u32 *upper_prefix_of = NULL;

	for (u32 series = 0; series < section->series.count; series++) {
		vector_each (event, &section->series.items[series].events)
			vector_push(&series_of[*event], series);
	}
	for (u32 number = 0; number < table->query->levels; number++) {
		bool has_graphs = table->query->options.graph.style != GRAPH_NONE &&
				  number + 1 == table->query->levels;
		struct level level = { table,		number,	   prefixes_at(table, number),
				       upper_prefix_of, series_of, has_graphs };

		add_up_level(&level);
		free(upper_prefix_of);
		upper_prefix_of = level.prefix_of;
	}
	vector_each (event, &section->events)
		vector_deinit(&series_of[*event]);
}
