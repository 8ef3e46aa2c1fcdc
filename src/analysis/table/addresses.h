/*
 * The values that a key of symbols has for code without symbols. Each address is a value of its
 * own, so there can be millions. They are told apart by sorting, which all workers share and which
 * ranks them too. This header is private to its folder.
 */
#pragma once

#include "analysis/table/paths.h"
#include "base/radix.h"

struct addresses {
	struct dimension *dimension;
	struct subject subject; /* with all but its site */
	const id_vector *locations;
	u32 *ids; /* the value of each of `locations`, which is set here for the added ones */
	VECTOR(struct tagged_key) added;
};

/* `index` is the site's place among the locations, and must grow from one call to the next. */
static inline void addresses_add(struct addresses *addresses, u32 index, const struct site *site)
{
	vector_push(&addresses->added, { site->location.offset, index });
}

/*
 * Appends the values to the dimension, which must have all its other values and can take no more.
 * Their labels are in arenas of `paths`. This also frees what `addresses` holds.
 */
void addresses_finish(struct addresses *addresses, struct paths *paths, struct pool *pool);
