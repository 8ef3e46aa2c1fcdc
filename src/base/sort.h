/* A stable sort by an integer member, several times faster than qsort() on large arrays. */
#pragma once

#include "base/types.h"

/*
 * Sorts items in ascending order of the u64 at `key_offset` in each. Equal keys keep their order.
 */
void sort_by_u64(void *items, size_t count, size_t item_size, size_t key_offset);

#define vector_sort_by(v, member)                                                                  \
	sort_by_u64((v)->items, (v)->count, sizeof(*(v)->items),                                   \
		    offsetof(typeof(*(v)->items), member))
