/* Puts paths that begin alike next to each other, and notes how far neighbours agree. */
#include "analysis/table/paths.h"

enum {
	LEAST_SLICE = 8 << 10,
	LEAST_MEAN_DEPTH = 12 /* shallower stacks save less than the sort costs */
};

struct bundling {
	struct paths *paths;
	size_t sum_count, slice_size;
};

static int compare_paths(const void *left, const void *right, void *data)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	const struct path *first = paths_at(data, a), *second = paths_at(data, b);
	u32 first_depth = paths_depth(data, a), second_depth = paths_depth(data, b);
	int order = memcmp(first, second, offsetof(struct path, sampled));

	if (!order)
		order = memcmp(first->frames, second->frames,
			       MIN(first_depth, second_depth) * sizeof(u32));
	return order ? order : COMPARE(first_depth, second_depth);
}

/* Rearranges a slice of an array, so that it has the items whose indexes `order` lists. */
static void rearrange(void *items, size_t item_size, struct slice slice, const id_vector *order)
{
	AUTO_FREE u8 *arranged = memory_resize(NULL, order->count, item_size);

	for (size_t i = 0; i < order->count; i++)
		memcpy(arranged + i * item_size, (u8 *)items + order->items[i] * item_size,
		       item_size);
	memcpy((u8 *)items + slice.start * item_size, arranged, order->count * item_size);
}

static u32 count_shared_frames(const struct paths *paths, u32 a, u32 b)
{
	const struct path *first = paths_at(paths, a), *second = paths_at(paths, b);
	u32 most = MIN(paths_depth(paths, a), paths_depth(paths, b)), shared = 0;

	if (first->event != second->event || first->values != second->values)
		return 0;
	while (shared < most && first->frames[shared] == second->frames[shared])
		shared++;
	return shared;
}

static void sort_slice(void *data, size_t item, unsigned worker)
{
	const struct bundling *bundling = data;
	struct paths *paths = bundling->paths;
	struct slice slice = slice_at(item, paths->all.count, bundling->slice_size);
	id_vector order = { 0 };

	for (u32 path = slice.start; path < slice.end; path++)
		vector_push(&order, path);
	vector_sort(&order, compare_paths, paths);
	rearrange(paths->all.items, sizeof(struct span), slice, &order);
	rearrange(paths->origins.items, sizeof(struct path_origin), slice, &order);
	rearrange(paths->sums.items, bundling->sum_count * sizeof(u64), slice, &order);
	for (u32 path = slice.start + 1; path < slice.end; path++)
		paths->links[path].shared = count_shared_frames(paths, path - 1, path);
	vector_deinit(&order);
}

/* Only with Children, and callers first, do many rows have a part of the same stacks. */
static bool is_worth_sorting(const struct paths *paths, const struct query *query)
{
	size_t frames = 0;

	if (!query->options.children || query->options.graph.order != ORDER_CALLER)
		return false;
	for (u32 path = 0; path < paths->all.count; path++)
		frames += paths_depth(paths, path);
	return frames >= paths->all.count * LEAST_MEAN_DEPTH;
}

void paths_bundle(struct paths *paths, const struct query *query, struct pool *pool)
{
	size_t count = paths->all.count;
	struct bundling bundling = { paths, query->sums,
				     MAX(slice_count(count, pool_workers(pool)), LEAST_SLICE) };
	struct path_link *links = paths->links = NEW_ARRAY(struct path_link, count + 1);

	if (is_worth_sorting(paths, query))
		pool_run(pool, slice_count(count, bundling.slice_size), sort_slice, &bundling);
	for (size_t path = 0; path < count; path++) {
		const u64 *sums = &paths->sums.items[path * query->sums];

		links[path + 1].period_before = links[path].period_before + sums[SUM_PERIOD];
		links[path + 1].samples_before = links[path].samples_before + sums[SUM_SAMPLES];
	}
	for (size_t path = count; path-- > 0;) {
		u32 end = path + 1;

		while (links[end].shared > links[path].shared)
			end = links[end].bundle_end;
		links[path].bundle_end = end;
	}
}
