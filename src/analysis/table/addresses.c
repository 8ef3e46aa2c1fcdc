#include "analysis/table/addresses.h"

enum {
	VALUES_PER_SLICE = 16 << 10
};

/* What sorting tells about a location. */
struct standing {
	u32 rank;  /* 0 if it has a symbol */
	u32 first; /* the index of the first location with the same value */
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

/* Ranks locations that have one offset, and so differ only if their modes do. */
static void rank_run(const struct addresses *addresses, struct tagged_key *run, size_t count,
		     u32 *rank, struct standing *standings)
{
	if (count > 1) {
		for (size_t i = 0; i < count; i++)
			run[i].key = site_at(addresses, run[i].item)->location.mode;
		radix_sort(run, count, NULL);
	}
	for (size_t i = 0; i < count; i++) {
		bool is_new = !i || run[i].key != run[i - 1].key;

		standings[run[i].item] = is_new ? (struct standing){ ++*rank, run[i].item }
						: standings[run[i - 1].item];
	}
}

static struct standing *rank_addresses(const struct addresses *addresses, struct pool *pool)
{
	struct standing *standings = NEW_ARRAY(struct standing, addresses->locations->count);
	struct tagged_key *keys = addresses->added.items;
	size_t count = addresses->added.count;
	u32 rank = addresses->dimension->values.count; /* they come after all symbols */

	radix_sort(keys, count, pool);
	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count && keys[end].key == keys[start].key)
			end++;
		rank_run(addresses, keys + start, end - start, &rank, standings);
	}
	return standings;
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
