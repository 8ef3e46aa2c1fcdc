/* A stable radix sort of integer keys, which idle workers help with. */
#pragma once

#include "base/pool.h"

/* A key, and the index of the item that it stands for. */
struct tagged_key {
	u64 key;
	size_t item;
};

/*
 * Sorts in ascending order of `key`, and equal keys keep their order. Any thread may call it. With
 * a NULL pool, the calling thread does all the work.
 */
void radix_sort(struct tagged_key *keys, size_t count, struct pool *pool);
