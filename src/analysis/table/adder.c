#include "analysis/table/adder.h"

#include "stack/stack.h"

enum {
	STEPS_AT_ONCE = 128
};

static inline u32 add_first_row(struct adder *adder, struct code_memo *memo, struct row_key key)
{
	struct row *row = vector_extend(&adder->rows, 1);

	/* Member by member, for the reason that vector_add() gives. */
	row->key.level = key.level;
	row->key.of_context = key.of_context;
	row->key.of_code = key.of_code;
	memo->context = key.of_context;
	memo->row = adder->rows.count;
	return memo->row - 1;
}

static void index_first_row(struct adder *adder, struct code_memo *memo)
{
	if (!memo->is_indexed)
		dict_index_item(&adder->rows, memo->row - 1);
	memo->is_indexed = true;
}

u32 adder_intern_row(struct adder *adder, struct row_key key)
{
	struct code_memo *memo = &adder->memos[key.of_code];

	if (!memo->row)
		return add_first_row(adder, memo, key);
	if (memo->context == key.of_context)
		return memo->row - 1;
	index_first_row(adder, memo);
	return dict_intern(&adder->rows, key);
}

static void start_row(struct adder *adder, struct row *row, const struct row_step *step)
{
	const struct paths *paths = &adder->level->table->paths;

	row->context_values = paths_at(paths, step->path)->values;
	row->code_values = paths->frames.items[step->frame].values;
	row->origin.first = UINT64_MAX;
	row->parent = NO_ID;
	vector_extend(&adder->sums, adder->level->row_size);
}

static void add_sums(const struct adder *adder, u32 row, const struct row_step *step)
{
	const struct table *table = adder->level->table;
	size_t count = table->query->sums, latency = table->query->latency_sum;
	const u64 *path_sums = &table->paths.sums.items[step->path * count];

	vector_each (series, &adder->level->series_of[paths_at(&table->paths, step->path)->event]) {
		u64 *sums = adder_sums(adder, row) + *series * count;

		sums[SUM_CHILDREN] += path_sums[SUM_PERIOD];
		if (latency)
			sums[latency + 1] += path_sums[latency];
		for (size_t i = 0; step->is_own && i < count; i++)
			sums[i] += path_sums[i]; /* a path's own SUM_CHILDREN is 0 */
	}
}

static void count_step(const struct adder *adder, u32 id, const struct row_step *step)
{
	const struct table *table = adder->level->table;
	struct path_origin origin = table->paths.origins.items[step->path];
	struct row *row = &adder->rows.items[id];

	add_sums(adder, id, step);
	if (!step->is_own && origin.first <= row->origin.first)
		origin.location = table->paths.frames.items[step->frame].location;
	if (origin_precedes(table->profile, &origin, &row->origin))
		row->origin = origin;
	if (step->is_graphed) {
		row->depth = MAX(row->depth, step->frames_left);
		row->occurrence_count += !step->extends;
	}
}

static inline void end_occurrence(const struct adder *adder, const struct row_progress *progress)
{
	if (progress->end)
		adder->occurrences[progress->next - 1].end = progress->end;
}

static inline void take_step(const struct adder *adder, u32 id, const struct row_step *step)
{
	if (!adder->progress) {
		count_step(adder, id, step);
		return;
	}

	struct row_progress *progress = &adder->progress[id];
	if (progress->next == NO_ID)
		return;
	if (!step->extends) {
		end_occurrence(adder, progress);
		adder->occurrences[progress->next++] =
			(struct occurrence){ step->path, .start = step->start };
	}
	progress->end = step->path + 1;
}

static void empty_queue(struct adder *adder)
{
	u32 rows[HASH_BATCH] = { 0 }, started = adder->rows.count;

	if (!adder->queued)
		return;
	dict_intern_many(&adder->rows, adder->keys, adder->queued, rows);
	for (size_t i = 0; i < adder->queued; i++) {
		if (rows[i] == started)
			start_row(adder, &adder->rows.items[started++], &adder->steps[i]);
		prefetch_line(adder_sums(adder, rows[i]));
	}
	for (size_t i = 0; i < adder->queued; i++) {
		struct code_memo *memo = &adder->memos[adder->keys[i].of_code];

		memo->context = adder->keys[i].of_context;
		memo->row = rows[i] + 1;
		take_step(adder, rows[i], &adder->steps[i]);
	}
	adder->queued = 0;
}

/*
 * A path counts once for a row however often the row is on its stack, so that recursion never takes
 * a row above 100%.
 */
static inline void visit(struct adder *adder, struct row_step *step)
{
	struct row_key key = { adder->level->number, step->context, step->code };
	struct code_memo *memo = &adder->memos[step->code];

	if (memo->last_path == step->path + 1)
		return;
	step->extends &= memo->last_path == step->path && !memo->was_own;
	memo->last_path = step->path + 1;
	memo->was_own = step->is_own;
	if (!memo->row) {
		u32 row = add_first_row(adder, memo, key);

		start_row(adder, &adder->rows.items[row], step);
	}
	if (memo->context == step->context) {
		take_step(adder, memo->row - 1, step);
		return;
	}
	index_first_row(adder, memo);
	adder->steps[adder->queued] = *step;
	adder->keys[adder->queued] = key;
	if (++adder->queued == HASH_BATCH)
		empty_queue(adder);
}

/* A step can miss the cache at its code, its memo and its row, so each is fetched for all steps. */
static void visit_all(struct adder *adder, struct row_step *steps, const struct row_step *end)
{
	for (struct row_step *step = steps; step < end; step++) {
		step->code = adder->level->code_of[step->frame];
		prefetch_line(&adder->memos[step->code]);
	}
	for (const struct row_step *step = steps; !adder->progress && step < end; step++) {
		u32 row = MAX(adder->memos[step->code].row, 1) - 1;

		prefetch_object(&adder->rows.items[row]);
		prefetch_line(adder_sums(adder, row));
	}
	for (struct row_step *step = steps; step < end; step++)
		visit(adder, step);
}

/*
 * Lists the steps of a path that belong to this worker, and returns their end. A branch on the
 * owner would be unpredictable, so every step is written, and the next overwrites those of other
 * workers.
 */
static struct row_step *list_steps(const struct adder *adder, u32 id, struct row_step *next)
{
	const struct level *level = adder->level;
	const struct paths *paths = &level->table->paths;
	const struct path *path = paths_at(paths, id);
	const u16 *part_of = level->part_of, part = adder->part;
	u32 context = level->prefix_of[path->values], depth = paths_depth(paths, id);
	u32 callers = level->table->query->options.children ? depth : 0;
	/* Call graphs show the first series. */
	bool is_graphed = level->has_graphs && depth && level->series_of[path->event].items[0] == 0;
	u32 shared = is_graphed ? paths->links[id].shared : 0;

	if (adder->progress && !is_graphed)
		return next;
	*next = (struct row_step){ .path = id,
				   .frame = path->sampled,
				   .context = context,
				   .frames_left = depth,
				   .is_own = true,
				   .is_graphed = is_graphed };
	next += part_of[path->sampled] == part;
	for (u32 i = 0; i < callers; i++) {
		*next = (struct row_step){ .path = id,
					   .frame = path->frames[i],
					   .context = context,
					   .start = i,
					   .frames_left = depth - i,
					   .is_graphed = is_graphed,
					   .extends = i < shared };
		next += part_of[path->frames[i]] == part;
	}
	return next;
}

void adder_walk(struct adder *adder)
{
	AUTO_FREE struct row_step *steps =
		memory_resize(NULL, STEPS_AT_ONCE + MOST_FRAMES + 1, sizeof(*steps));
	struct row_step *end = steps;

	for (u32 id = adder->paths.start; id < adder->paths.end; id++) {
		end = list_steps(adder, id, end);
		if (end >= steps + STEPS_AT_ONCE) {
			visit_all(adder, steps, end);
			end = steps;
		}
	}
	visit_all(adder, steps, end);
	empty_queue(adder);
	for (size_t row = 0; adder->progress && row < adder->rows.count; row++)
		end_occurrence(adder, &adder->progress[row]);
}

void adder_take_row(struct adder *into, const struct adder *from, u32 row)
{
	const struct row *taken = &from->rows.items[row];
	size_t known = into->rows.count, row_size = into->level->row_size;
	u32 id = adder_intern_row(into, taken->key);
	struct row *kept = &into->rows.items[id];

	if (id == known) {
		*kept = *taken;
		vector_extend(&into->sums, row_size);
	} else {
		if (origin_precedes(into->level->table->profile, &taken->origin, &kept->origin))
			kept->origin = taken->origin;
		kept->depth = MAX(kept->depth, taken->depth);
		kept->occurrence_count += taken->occurrence_count;
	}
	for (size_t i = 0; i < row_size; i++)
		adder_sums(into, id)[i] += adder_sums(from, row)[i];
}
