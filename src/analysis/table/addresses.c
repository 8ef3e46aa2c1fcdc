#include "analysis/table/addresses.h"

enum {
	VALUES_PER_SLICE = 16 << 10
};

/* What sorting tells about a location. */
struct standing {
	u32 rank;  /* 0 if it has a symbol */
	u32 first; /* the index of the first location with the same value */
};

struct ranking {
	const struct addresses *addresses;
	struct standing *standings;  /* parallel to the locations */
	VECTOR(struct slice) slices; /* of the sorted locations; equal offsets share a slice */
};

struct labelling {
	const struct addresses *addresses;
	const struct standing *standings; /* parallel to the locations */
	id_vector firsts;		  /* for each new value, the index of its first location */
	struct dimension_value *values;	  /* the new ones */
	struct arena *arenas;		  /* by slice */
};

static const struct site *site_at(const struct addresses *addresses, size_t index)
{
	return &addresses->subject.profile->sites[addresses->locations->items[index]];
}

/* Sorts locations that have one offset, and so differ only if their modes do, and ranks them. */
static void rank_run(const struct ranking *ranking, struct slice run)
{
	const struct addresses *addresses = ranking->addresses;
	struct tagged_key *keys = addresses->added.items;
	u32 first_rank = addresses->dimension->values.count + 1; /* they come after all symbols */

	if (run.end - run.start > 1) {
		for (size_t i = run.start; i < run.end; i++)
			keys[i].key = site_at(addresses, keys[i].item)->location.mode;
		radix_sort(keys + run.start, run.end - run.start, NULL);
	}
	for (size_t i = run.start, first = i; i < run.end; i++) {
		first = keys[i].key == keys[first].key ? first : i;
		ranking->standings[keys[i].item] =
			(struct standing){ first_rank + first, keys[first].item };
	}
}

static size_t end_of_run(const struct tagged_key *keys, size_t start, size_t limit)
{
	size_t end = start + 1;

	while (end < limit && keys[end].key == keys[start].key)
		end++;
	return end;
}

static void rank_slice(void *data, size_t item, unsigned worker)
{
	const struct ranking *ranking = data;
	struct slice slice = ranking->slices.items[item];

	for (struct slice run = { .end = slice.start }; run.end < slice.end;) {
		run = (struct slice){ run.end, end_of_run(ranking->addresses->added.items, run.end,
							  slice.end) };
		rank_run(ranking, run);
	}
}

/* A rank is a position among the sorted locations, so slices need not know of each other. */
static struct standing *rank_addresses(const struct addresses *addresses, struct pool *pool)
{
	struct ranking ranking = { addresses,
				   NEW_ARRAY(struct standing, addresses->locations->count) };
	struct tagged_key *keys = addresses->added.items;
	size_t count = addresses->added.count;

	radix_sort(keys, count, pool);
	for (size_t start = 0; start < count; start = vector_last(&ranking.slices)->end)
		vector_push(&ranking.slices,
			    { start,
			      end_of_run(keys, MIN(start + VALUES_PER_SLICE, count) - 1, count) });
	pool_run(pool, ranking.slices.count, rank_slice, &ranking);
	vector_deinit(&ranking.slices);
	return ranking.standings;
}

static void make_values(void *data, size_t item, unsigned worker)
{
	const struct labelling *labelling = data;
	const struct key *key = labelling->addresses->dimension->field->key;
	struct slice slice = slice_at(item, labelling->firsts.count, VALUES_PER_SLICE);
	struct subject subject = labelling->addresses->subject;
	AUTO_TEXT struct text text = { 0 };
	struct arena arena = { 0 };

	for (size_t i = slice.start; i < slice.end; i++) {
		u32 first = labelling->firsts.items[i];

		subject.site = site_at(labelling->addresses, first);
		text.count = 0;
		key->format(&subject, &text);
		labelling->values[i] = (struct dimension_value){
			key->identify(&subject),
			{ arena_copy(&arena, text.items, text.count), text.count,
			  labelling->standings[first].rank },
			key->width ? key->width(&subject) : (int)text.count,
		};
	}
	labelling->arenas[item] = arena;
}

void addresses_finish(struct addresses *addresses, struct paths *paths, struct pool *pool)
{
	if (!addresses->added.count)
		return;

	struct dimension *dimension = addresses->dimension;
	AUTO_FREE struct standing *standings = rank_addresses(addresses, pool);
	struct labelling labelling = { addresses, standings };

	/* Ids follow the locations and not the ranks, so that later passes read values in sequence.
	 */
	vector_reserve(&labelling.firsts, addresses->added.count);
	vector_deinit(&addresses->added);
	for (u32 i = 0; i < addresses->locations->count; i++) {
		if (!standings[i].rank)
			continue;
		if (standings[i].first == i) {
			addresses->ids[i] = dimension->values.count + labelling.firsts.count;
			vector_push(&labelling.firsts, i);
		} else {
			addresses->ids[i] = addresses->ids[standings[i].first];
		}
	}

	size_t slices = slice_count(labelling.firsts.count, VALUES_PER_SLICE);
	vector_reserve(&dimension->values, labelling.firsts.count);
	labelling.values = dimension->values.items + dimension->values.count;
	labelling.arenas = vector_extend(&paths->arenas, slices);
	pool_run(pool, slices, make_values, &labelling);
	dimension->values.count += labelling.firsts.count;
	vector_deinit(&labelling.firsts);
}
