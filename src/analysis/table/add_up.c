/* Turns paths into rows. Each level of a hierarchy is added up as a table of its own. */
#include "analysis/table/table.h"

/* A row that a path passes through: its own, or that of a caller. */
struct step {
	u32 path, frame;
	u32 start; /* where the row's part of the stack begins */
	bool is_own;
};

struct level {
	struct table *table;
	u32 number;
	u32 *prefix_of;		    /* by tuple: an id for its values down to this level */
	const u32 *upper_prefix_of; /* the same for the level above, or NULL */
	const id_vector *series_of; /* by event: the series that it counts in */
	bool has_graphs;

	/* Steps are taken a batch at a time, so that their cache misses overlap. */
	size_t queued;
	struct step steps[HASH_BATCH];
	struct row_key keys[HASH_BATCH];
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

static void start_row(const struct level *level, struct row *row, const struct step *step)
{
	struct table *table = level->table;
	const u32 *upper = level->upper_prefix_of;

	row->context_values = paths_at(&table->paths, step->path)->values;
	row->code_values = table->paths.frames.items[step->frame].values;
	row->origin.first = UINT64_MAX;
	row->parent = NO_ID;
	if (upper)
		row->parent =
			dict_find(&table->rows, { level->number - 1, upper[row->context_values],
						  upper[row->code_values] }) -
			table->rows.items;
	vector_extend(&table->sums, table->section->series.count * table->query->sums);
}

static void add_sums(const struct level *level, u32 row, const struct step *step,
		     const id_vector *all_series)
{
	const struct table *table = level->table;
	const u64 *path_sums = &table->paths.sums.items[(size_t)step->path * table->query->sums];

	vector_each (series, all_series) {
		u64 *sums = table_sums(table, row, *series);

		sums[SUM_CHILDREN] += path_sums[SUM_PERIOD];
		for (unsigned i = 0; step->is_own && i < table->query->sums; i++)
			sums[i] += path_sums[i];
	}
}

/* A row counts a path once however often it is on the stack, so recursion never passes 100%. */
static void take_step(const struct level *level, u32 id, const struct step *step)
{
	struct table *table = level->table;
	struct row *row = &table->rows.items[id];

	if (!row->last_path)
		start_row(level, row, step);
	if (row->last_path == step->path + 1)
		return;
	row->last_path = step->path + 1;

	const id_vector *series = &level->series_of[paths_at(&table->paths, step->path)->event];
	add_sums(level, id, step, series);

	struct path_origin origin = table->paths.origins.items[step->path];
	if (!step->is_own)
		origin.location = table->paths.frames.items[step->frame].location;
	if (origin_precedes(table->profile, &origin, &row->origin))
		row->origin = origin;

	u32 depth = paths_depth(&table->paths, step->path);
	if (level->has_graphs && depth && series->items[0] == 0) {
		row->depth = MAX(row->depth, depth - step->start);
		row->occurrence_count++;
		vector_push(&table->occurrences, { id, step->path, step->start });
	}
}

static void empty_queue(struct level *level)
{
	struct table *table = level->table;
	u32 rows[HASH_BATCH];

	dict_warm(&table->rows, level->keys, level->queued);
	for (size_t i = 0; i < level->queued; i++) {
		rows[i] = dict_intern(&table->rows, level->keys[i]);
		if (table->rows.items[rows[i]].last_path)
			__builtin_prefetch(table_sums(table, rows[i], 0));
	}
	for (size_t i = 0; i < level->queued; i++)
		take_step(level, rows[i], &level->steps[i]);
	level->queued = 0;
}

static inline void queue_step(struct level *level, u32 context_prefix, struct step step)
{
	const struct frame *frame = &level->table->paths.frames.items[step.frame];

	if (frame->is_hidden)
		return;
	level->steps[level->queued] = step;
	level->keys[level->queued] =
		(struct row_key){ level->number, context_prefix, level->prefix_of[frame->values] };
	if (++level->queued == HASH_BATCH)
		empty_queue(level);
}

static void add_up_level(struct level *level)
{
	const struct paths *paths = &level->table->paths;

	for (u32 id = 0; id < interner_count(&paths->all); id++) {
		const struct path *path = paths_at(paths, id);
		u32 context_prefix = level->prefix_of[path->values];
		u32 callers = level->table->query->options.children ? paths_depth(paths, id) : 0;

		queue_step(level, context_prefix,
			   (struct step){ id, path->sampled, .is_own = true });
		for (u32 i = 0; i < callers; i++)
			queue_step(level, context_prefix, (struct step){ id, path->frames[i], i });
	}
	empty_queue(level);
}

/* Keeps the occurrences of the rows that can have a call graph, each row's side by side. */
static void gather_occurrences(struct table *table)
{
	AUTO_FREE u32 *next = NEW_ARRAY(u32, table->rows.count); /* counted from 1; 0 drops them */
	occurrence_vector kept = { 0 };

	for (u32 id = 0; id < table->rows.count; id++) {
		struct row *row = &table->rows.items[id];

		if (!table_row_can_have_graph(table, id))
			row->occurrence_count = 0;
		row->first_occurrence = kept.count;
		next[id] = row->occurrence_count ? kept.count + 1 : 0;
		kept.count += row->occurrence_count;
	}
	kept.items = memory_resize(NULL, kept.count, sizeof(*kept.items));
	vector_each (occurrence, &table->occurrences) {
		if (next[occurrence->row])
			kept.items[next[occurrence->row]++ - 1] = *occurrence;
	}
	vector_deinit(&table->occurrences);
	table->occurrences = kept;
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
	hash_index_deinit(&table->rows.index);
	gather_occurrences(table);
}
