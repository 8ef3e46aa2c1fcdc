#include "analysis/time/stretch.h"

static void add_samples(struct heat_map *map, const struct stretch *stretch)
{
	u64 offset = stretch->time - MIN(stretch->time, map->start);
	u64 column = MIN(offset / NS_PER_SECOND / map->seconds_per_column, map->columns.count - 1);
	u64 *cell = &map->columns.items[column]
			     .samples[offset % NS_PER_SECOND / (NS_PER_SECOND / HEAT_MAP_ROWS)];

	*cell += stretch->samples;
	map->hottest = MAX(map->hottest, *cell);
}

void heat_map_fit_needs(struct profile_needs *needs, const struct header *header)
{
	if (header->first_sample_time) {
		needs->keep.log_step = NS_PER_SECOND / HEAT_MAP_ROWS;
		needs->keep.log_origin = header->first_sample_time;
	}
}

void heat_map_init(struct heat_map *map, const struct timeline *timeline, size_t most_columns)
{
	u64 start = MAX(timeline->start, timeline->origin), end = start;

	start -= (start - timeline->origin) % NS_PER_SECOND;
	vector_each (lane, &timeline->lanes)
		end = MAX(end, lane->last - 1);

	u64 last_second = (end - start) / NS_PER_SECOND;
	*map = (struct heat_map){ start, last_second / MAX(most_columns, 1) + 1 };
	vector_extend(&map->columns, last_second / map->seconds_per_column + 1);
	vector_each (lane, &timeline->lanes) {
		vector_each (stretch, &lane->stretches) {
			if (stretch->kind == STRETCH_SAMPLES)
				add_samples(map, stretch);
		}
	}
}

void heat_map_deinit(struct heat_map *map)
{
	vector_deinit(&map->columns);
}
