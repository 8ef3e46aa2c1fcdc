/* Turns paths into rows. Each level of a hierarchy is added up as a table of its own. */
#include "analysis/table/table.h"

/* A row that a path passes through: its own, or that of a caller. */
struct step {
	u32 path, frame;
	u16 start, frames_left; /* the row's part of the stack */
	bool is_own, is_graphed;
};

/* What is remembered for each value of the keys of code. */
struct code_memo {
	u32 last_path;	  /* that passed through it, counted from 1 */
	u32 context, row; /* the row that it last made, counted from 1, and with which context */
};

struct level {
	struct table *table;
	u32 number;
	u32 *prefix_of;		    /* by tuple: an id for its values down to this level */
	const u32 *upper_prefix_of; /* the same for the level above, or NULL */
	const id_vector *series_of; /* by event: the series that it counts in */
	struct code_memo *memos;    /* by prefix */
	u32 *code_of;		    /* by frame: its prefix, or NO_ID if it is to be passed over */
	bool has_graphs;
	bool is_collecting; /* the paths are walked a second time, for the occurrences */

	/* Steps to rows that are not remembered wait here, so that their cache misses overlap. */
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
			sums[i] += path_sums[i]; /* a path has no children to add twice */
	}
}

/* Call graphs show the first series. */
static bool goes_into_graphs(const struct level *level, u32 path)
{
	const struct paths *paths = &level->table->paths;

	return level->has_graphs && paths_depth(paths, path) &&
	       level->series_of[paths_at(paths, path)->event].items[0] == 0;
}

static void count_step(const struct level *level, u32 id, const struct step *step)
{
	struct table *table = level->table;
	struct row *row = &table->rows.items[id];
	const struct path_origin *origin = &table->paths.origins.items[step->path];

	add_sums(level, id, step, &level->series_of[paths_at(&table->paths, step->path)->event]);
	if (origin->first <= row->origin.first) {
		struct path_origin here = *origin;

		if (!step->is_own)
			here.location = table->paths.frames.items[step->frame].location;
		if (origin_precedes(table->profile, &here, &row->origin))
			row->origin = here;
	}
	if (step->is_graphed) {
		row->depth = MAX(row->depth, step->frames_left);
		row->occurrence_count++;
	}
}

static inline void take_step(const struct level *level, u32 id, const struct step *step)
{
	struct table *table = level->table;
	struct row *row = &table->rows.items[id];

	if (!level->is_collecting)
		count_step(level, id, step);
	else if (row->first_occurrence != NO_ID)
		table->occurrences.items[row->first_occurrence + row->occurrence_count++] =
			(struct occurrence){ step->path, step->start };
}

static void empty_queue(struct level *level)
{
	struct table *table = level->table;
	u32 rows[HASH_BATCH], started = table->rows.count;

	dict_intern_many(&table->rows, level->keys, level->queued, rows);
	for (size_t i = 0; i < level->queued; i++) {
		if (rows[i] == started)
			start_row(level, &table->rows.items[started++], &level->steps[i]);
		__builtin_prefetch(table_sums(table, rows[i], 0));
	}
	for (size_t i = 0; i < level->queued; i++) {
		struct code_memo *memo = &level->memos[level->keys[i].of_code];

		memo->context = level->keys[i].of_context;
		memo->row = rows[i] + 1;
		take_step(level, rows[i], &level->steps[i]);
	}
	level->queued = 0;
}

/* A row counts a path once however often it is on the stack, so recursion never passes 100%. */
static inline void visit(struct level *level, u32 context, struct step step)
{
	u32 code = level->code_of[step.frame];

	if (code == NO_ID || level->memos[code].last_path == step.path + 1)
		return;

	struct code_memo *memo = &level->memos[code];
	memo->last_path = step.path + 1;
	if (memo->row && memo->context == context) {
		take_step(level, memo->row - 1, &step);
		return;
	}
	level->steps[level->queued] = step;
	level->keys[level->queued] = (struct row_key){ level->number, context, code };
	if (++level->queued == HASH_BATCH)
		empty_queue(level);
}

static void look_ahead(const struct level *level, u32 path)
{
	enum {
		DISTANCE = 4
	};
	const struct paths *paths = &level->table->paths;

	if (level->is_collecting || path + DISTANCE >= paths->all.count)
		return;
	/* What differs from one stack to the next is mostly at its two ends. */
	const struct path *later = paths_at(paths, path + DISTANCE);
	u32 code = level->code_of[later->sampled],
	    outermost =
		    paths_depth(paths, path + DISTANCE) ? level->code_of[later->frames[0]] : NO_ID;
	if (code != NO_ID)
		__builtin_prefetch(&level->memos[code]);
	if (outermost != NO_ID)
		__builtin_prefetch(&level->memos[outermost]);
}

static void walk_paths(struct level *level)
{
	const struct paths *paths = &level->table->paths;

	for (u32 id = 0; id < paths->all.count; id++) {
		const struct path *path = paths_at(paths, id);
		u32 context = level->prefix_of[path->values], depth = paths_depth(paths, id);
		bool is_graphed = goes_into_graphs(level, id);

		look_ahead(level, id);
		if (level->is_collecting && !is_graphed)
			continue;
		visit(level, context,
		      (struct step){ id, path->sampled, 0, depth, true, is_graphed });
		for (u32 i = 0; i < depth && level->table->query->options.children; i++)
			visit(level, context,
			      (struct step){ id, path->frames[i], i, depth - i, false,
					     is_graphed });
	}
	empty_queue(level);
}

/* Only now is it known which rows are large enough for a call graph, and they are usually few. */
static void collect_occurrences(struct level *level)
{
	struct table *table = level->table;
	AUTO_FREE bool *has_graphs =
		NEW_ARRAY(bool, interner_count(&table->paths.tuples)); /* by prefix */
	size_t count = 0;

	for (size_t prefix = 0; prefix < interner_count(&table->paths.tuples); prefix++)
		level->memos[prefix].last_path = 0;
	for (u32 id = 0; id < table->rows.count; id++) {
		struct row *row = &table->rows.items[id];
		bool has_graph = row->occurrence_count && table_row_can_have_graph(table, id);

		row->first_occurrence = has_graph ? count : NO_ID;
		count += has_graph ? row->occurrence_count : 0;
		row->occurrence_count = 0;
		has_graphs[row->key.of_code] |= has_graph;
	}
	for (u32 *code = level->code_of; code < level->code_of + table->paths.frames.count;
	     code++) {
		if (*code != NO_ID && !has_graphs[*code])
			*code = NO_ID;
	}
	vector_reserve(&table->occurrences, count);
	table->occurrences.count = count;
	level->is_collecting = true;
	walk_paths(level);
}

static void add_up_level(struct level *level)
{
	const struct paths *paths = &level->table->paths;
	AUTO_FREE struct code_memo *memos =
		NEW_ARRAY(struct code_memo, interner_count(&paths->tuples));
	AUTO_FREE u32 *code_of = NEW_ARRAY(u32, paths->frames.count);

	vector_each (frame, &paths->frames)
		code_of[frame - paths->frames.items] =
			frame->is_hidden ? NO_ID : level->prefix_of[frame->values];
	level->memos = memos;
	level->code_of = code_of;
	walk_paths(level);
	if (level->has_graphs)
		collect_occurrences(level);
}

void table_add_up(struct table *table)
{
	const struct section *section = table->section;
	const struct query *query = table->query;
	AUTO_FREE id_vector *series_of = NEW_ARRAY(id_vector, table->paths.totals.count);
	AUTO_FREE u32 *upper_prefix_of = NULL;

	for (u32 series = 0; series < section->series.count; series++) {
		vector_each (event, &section->series.items[series].events)
			vector_push(&series_of[*event], series);
	}
	/* There is usually a row for each tuple, at least. */
	dict_reserve(&table->rows, interner_count(&table->paths.tuples) * 5 / 4);
	for (u32 number = 0; number < query->levels; number++) {
		struct level level = { table, number, prefixes_at(table, number), upper_prefix_of,
				       series_of };

		level.has_graphs =
			query->options.graph.style != GRAPH_NONE && number + 1 == query->levels;
		add_up_level(&level);
		free(upper_prefix_of);
		upper_prefix_of = level.prefix_of;
	}
	vector_each (event, &section->events)
		vector_deinit(&series_of[*event]);
	hash_index_deinit(&table->rows.index);
}
