/*
 * Turns paths into rows. Each level of a hierarchy is added up as a table of its own. Many rows are
 * divided into parts, so that no worker keeps a copy of them all. The workers that are left over
 * divide the paths, and their few rows are merged.
 */
#include "analysis/table/adder.h"

enum {
	LEAST_ROWS_PER_PART = 8 << 10,
	LEAST_PATHS_PER_SLICE = 4 << 10,
	FRAMES_PER_SLICE = 32 << 10,
	SHORT_RANGE_BITS = 5,
	LONG_RANGE_BITS = 11,
	PATHS_PER_PROBE = 128,
	STEPS_PER_ROW = 2 /* making a row is about as much work as so many steps */
};

/* Some rows of the level. The first of its adders takes in the rows of the others. */
struct part {
	struct adder *adders;
	size_t occurrence_count;
	size_t first_row, first_occurrence; /* in the table */
};

struct grid {
	struct level level;
	size_t slices;
	VECTOR(struct adder) adders; /* by part, then by slice */
	VECTOR(struct part) parts;
	struct code_memo *memos; /* by slice, then by prefix */
	bool *has_graph;	 /* by prefix */

	/* A range of adjacent prefixes goes to one part, for the cache. */
	unsigned range_bits;
	u16 *part_of_range;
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

static size_t prefix_count(const struct grid *grid)
{
	return interner_count(&grid->level.table->paths.tuples);
}

/* With Children, a few functions are on most stacks. Their steps are estimated from a sample of the
 * paths. */
static void probe_steps(const struct grid *grid, u64 *steps_of_range)
{
	const struct paths *paths = &grid->level.table->paths;

	for (size_t path = 0; path < paths->all.count; path += PATHS_PER_PROBE) {
		for (u32 i = 0; i < paths_depth(paths, path); i++) {
			u32 values = paths->frames.items[paths_at(paths, path)->frames[i]].values;

			steps_of_range[grid->level.prefix_of[values] >> grid->range_bits] +=
				PATHS_PER_PROBE;
		}
	}
}

/* Gives each range to the part that has the least work so far. */
static void deal_ranges(struct grid *grid)
{
	bool has_children = grid->level.table->query->options.children;

	grid->range_bits = has_children ? SHORT_RANGE_BITS : LONG_RANGE_BITS;

	size_t ranges = slice_count(prefix_count(grid), BIT(grid->range_bits));
	AUTO_FREE u64 *steps_of_range = NEW_ARRAY(u64, ranges);
	AUTO_FREE u64 *work = NEW_ARRAY(u64, grid->parts.count);

	if (has_children && grid->parts.count > 1)
		probe_steps(grid, steps_of_range);
	grid->part_of_range = NEW_ARRAY(u16, ranges);
	for (size_t range = 0; range < ranges; range++) {
		size_t least = 0;

		for (size_t part = 1; part < grid->parts.count; part++)
			least = work[part] < work[least] ? part : least;
		grid->part_of_range[range] = least;
		work[least] += steps_of_range[range] + STEPS_PER_ROW * BIT(grid->range_bits);
	}
}

static void deal_frames(void *data, size_t item, unsigned worker)
{
	const struct grid *grid = data;
	const struct level *level = &grid->level;
	const struct paths *paths = &level->table->paths;
	struct slice slice = slice_at(item, paths->frames.count, FRAMES_PER_SLICE);

	for (size_t i = slice.start; i < slice.end; i++) {
		const struct frame *frame = &paths->frames.items[i];
		u32 code = level->prefix_of[frame->values];

		level->code_of[i] = code;
		level->part_of[i] =
			frame->is_hidden ? NO_PART : grid->part_of_range[code >> grid->range_bits];
	}
}

static void lay_out_grid(struct grid *grid, size_t workers)
{
	size_t prefixes = prefix_count(grid), paths = grid->level.table->paths.all.count;
	size_t parts = MIN(1 + prefixes / LEAST_ROWS_PER_PART, MIN(workers, NO_PART));

	grid->slices = MIN(1 + paths / LEAST_PATHS_PER_SLICE, workers / parts);
	grid->memos = NEW_ARRAY(struct code_memo, grid->slices * prefixes);
	grid->has_graph = NEW_ARRAY(bool, prefixes);
	vector_extend(&grid->adders, parts * grid->slices);
	for (size_t i = 0; i < grid->adders.count; i++) {
		size_t slice = i % grid->slices;

		grid->adders.items[i] = (struct adder){
			&grid->level,
			i / grid->slices,
			{ paths * slice / grid->slices, paths * (slice + 1) / grid->slices },
			grid->memos + slice * prefixes,
		};
		if (!slice)
			vector_push(&grid->parts, { &grid->adders.items[i] });
	}
}

/* The very first rows stay where they are, and all others are copied after them. */
static bool gives_memory_to_table(const struct grid *grid, const struct adder *adder)
{
	return !grid->level.number && adder == grid->adders.items;
}

static void make_rows(void *data, size_t item, unsigned worker)
{
	const struct grid *grid = data;
	struct adder *adder = &grid->adders.items[item];
	size_t prefixes = prefix_count(grid);

	/* There is usually a row for each tuple, and a few more. A part's first adder gets them
	 * all. */
	size_t expected = (prefixes + prefixes / 8) / grid->parts.count /
			  (item % grid->slices ? grid->slices : 1);
	if (gives_memory_to_table(grid, adder))
		expected *= grid->parts.count;
	vector_reserve(&adder->rows, expected);
	vector_reserve(&adder->sums, expected * grid->level.row_size);
	adder_walk(adder);
}

/* Gives a place among the part's occurrences to each row that is large enough for a call graph. */
static void place_occurrences(const struct grid *grid, struct part *part)
{
	const struct table *table = grid->level.table;
	bool is_fractal = table->query->options.graph.style == GRAPH_FRACTAL;
	u64 least = is_fractal ? 0 : table_least_branch(table);
	struct adder *first = part->adders;

	first->progress = NEW_ARRAY(struct row_progress, first->rows.count);
	for (u32 id = 0; id < first->rows.count; id++) {
		struct row *row = &first->rows.items[id];
		bool has_graph =
			row->occurrence_count && adder_sums(first, id)[SUM_CHILDREN] >= least;

		row->first_occurrence = has_graph ? part->occurrence_count : NO_ID;
		row->occurrence_count = has_graph ? row->occurrence_count : 0;
		part->occurrence_count += row->occurrence_count;
		first->progress[id].next = row->first_occurrence;
		grid->has_graph[row->key.of_code] |= has_graph;
	}
}

/* The other adders list their occurrences of a row first, and the first adder fills the rest. */
static void share_out_places(struct adder *first, struct adder *other)
{
	other->progress = NEW_ARRAY(struct row_progress, other->rows.count);
	for (u32 id = 0; id < other->rows.count; id++) {
		const struct row *row = &other->rows.items[id];
		u32 *next = &first->progress[adder_intern_row(first, row->key)].next;

		other->progress[id].next = *next;
		*next += *next == NO_ID ? 0 : row->occurrence_count;
	}
}

static void merge_part(void *data, size_t item, unsigned worker)
{
	const struct grid *grid = data;
	struct part *part = &grid->parts.items[item];
	struct adder *first = part->adders, *end = first + grid->slices;

	for (const struct adder *other = first + 1; other < end; other++) {
		for (u32 row = 0; row < other->rows.count; row++)
			adder_take_row(first, other, row);
	}
	if (!grid->level.has_graphs)
		return;
	place_occurrences(grid, part);
	for (struct adder *other = first + 1; other < end; other++)
		share_out_places(first, other);
}

/* The adder goes on using the memory until its second walk ends, so it must not move again. */
static void adopt_memory(struct table *table, struct adder *adder, size_t rows)
{
	assert(!table->rows.items && !table->sums.items);
	vector_reserve(&adder->rows, rows - adder->rows.count);
	vector_reserve(&adder->sums, (rows - adder->rows.count) * adder->level->row_size);
	table->rows = (typeof(table->rows)){ adder->rows.items, 0, adder->rows.capacity };
	table->sums = (typeof(table->sums)){ adder->sums.items, 0, adder->sums.capacity };
}

static void make_room(struct grid *grid)
{
	struct table *table = grid->level.table;
	size_t rows = table->rows.count, occurrences = table->occurrences.count;

	vector_each (part, &grid->parts) {
		part->first_row = rows;
		part->first_occurrence = occurrences;
		rows += part->adders->rows.count;
		occurrences += part->occurrence_count;
	}
	if (gives_memory_to_table(grid, grid->adders.items))
		adopt_memory(table, grid->adders.items, rows);
	/* The workers fill the room, and so share the page faults. */
	vector_reserve(&table->rows, rows - table->rows.count);
	vector_reserve(&table->sums, (rows - table->rows.count) * grid->level.row_size);
	vector_reserve(&table->occurrences, occurrences - table->occurrences.count);
	table->rows.count = rows;
	table->sums.count = rows * grid->level.row_size;
	table->occurrences.count = occurrences;
}

/* The rows with call graphs are known only after the first walk, and are usually few. */
static void prepare_second_walk(struct grid *grid)
{
	const struct level *level = &grid->level;

	for (size_t frame = 0; frame < level->table->paths.frames.count; frame++) {
		if (!grid->has_graph[level->code_of[frame]])
			level->part_of[frame] = NO_PART;
	}
	for (size_t i = 0; i < grid->slices * prefix_count(grid); i++)
		grid->memos[i].last_path = 0;
}

static void copy_rows(const struct level *level, const struct part *part)
{
	const struct adder *adder = part->adders;
	struct row *rows = level->table->rows.items + part->first_row;

	for (size_t id = 0; id < adder->rows.count; id++) {
		rows[id] = adder->rows.items[id];
		rows[id].first_occurrence += rows[id].occurrence_count ? part->first_occurrence : 0;
	}
	if (adder->sums.count)
		memcpy(level->table->sums.items + part->first_row * level->row_size,
		       adder->sums.items, adder->sums.count * sizeof(u64));
}

static void hand_in(void *data, size_t item, unsigned worker)
{
	const struct grid *grid = data;
	struct adder *adder = &grid->adders.items[item];
	const struct part *part = &grid->parts.items[adder->part];

	adder->occurrences = grid->level.table->occurrences.items + part->first_occurrence;
	if (part->occurrence_count)
		adder_walk(adder);
	hash_index_deinit(&adder->rows.index);
	free(adder->progress);
	if (gives_memory_to_table(grid, adder))
		return;
	if (adder == part->adders)
		copy_rows(&grid->level, part);
	vector_deinit(&adder->rows);
	vector_deinit(&adder->sums);
}

static void add_up_level(struct level level)
{
	struct pool *pool = level.table->profile->session->pool;
	size_t frames = level.table->paths.frames.count;
	struct grid grid = { level };

	grid.level.code_of = memory_resize(NULL, frames, sizeof(u32));
	grid.level.part_of = memory_resize(NULL, frames, sizeof(u16));
	lay_out_grid(&grid, pool_workers(pool));
	deal_ranges(&grid);
	pool_run(pool, slice_count(frames, FRAMES_PER_SLICE), deal_frames, &grid);
	pool_run(pool, grid.adders.count, make_rows, &grid);
	pool_run(pool, grid.parts.count, merge_part, &grid);
	make_room(&grid);
	if (level.has_graphs)
		prepare_second_walk(&grid);
	pool_run(pool, grid.adders.count, hand_in, &grid);

	free(grid.level.code_of);
	free(grid.level.part_of);
	free(grid.memos);
	free(grid.has_graph);
	free(grid.part_of_range);
	vector_deinit(&grid.adders);
	vector_deinit(&grid.parts);
}

struct upper_row {
	struct row_key key;
};

/*
 * Links the rows from `first` on, which form one level, to their parents in the level above, which
 * runs from `first_upper` to `first`.
 */
static void find_parents(struct table *table, u32 first_upper, u32 first,
			 const u32 *upper_prefix_of)
{
	DICT(struct upper_row) upper = { 0 };

	for (u32 row = first_upper; row < first; row++)
		dict_intern(&upper, table->rows.items[row].key);
	for (struct row *row = table->rows.items + first;
	     row < table->rows.items + table->rows.count; row++)
		row->parent =
			first_upper + dict_intern(&upper, { row->key.level - 1,
							    upper_prefix_of[row->context_values],
							    upper_prefix_of[row->code_values] });
	dict_deinit(&upper);
}

void table_add_up(struct table *table)
{
	const struct event_set *event_set = table->event_set;
	const struct query *query = table->query;
	AUTO_FREE id_vector *series_of = NEW_ARRAY(id_vector, table->paths.totals.count);
	AUTO_FREE u32 *upper_prefix_of = NULL;

	for (u32 series = 0; series < event_set->series.count; series++) {
		vector_each (event, &event_set->series.items[series].events)
			vector_push(&series_of[*event], series);
	}
	for (u32 number = 0, first_upper = 0; number < query->levels; number++) {
		u32 first = table->rows.count;
		struct level level = {
			.table = table,
			.series_of = series_of,
			.prefix_of = prefixes_at(table, number),
			.number = number,
			.has_graphs = query->options.graph.style != GRAPH_NONE &&
				      number + 1 == query->levels,
			.row_size = event_set->series.count * query->sums,
		};

		add_up_level(level);
		if (upper_prefix_of && table->rows.count)
			find_parents(table, first_upper, first, upper_prefix_of);
		free(upper_prefix_of);
		upper_prefix_of = level.prefix_of;
		first_upper = first;
	}
	vector_each (event, &event_set->events)
		vector_deinit(&series_of[*event]);
}
