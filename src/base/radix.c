#include "base/radix.h"

#include "base/memory.h"

enum {
	DIGIT_BITS = 11,
	DIGITS = 1 << DIGIT_BITS,
	MOST_INSERTED = 96,
	LEAST_SLICE = 32 << 10
};

/* Sorts by one digit. Each slice of the keys has places of its own among those of each digit. */
struct pass {
	struct tagged_key *from, *to;
	size_t count, slice_size;
	unsigned shift;
	size_t (*places)[DIGITS]; /* by slice; they hold counts until assign_places() */
};

static void count_digits(void *data, size_t item, unsigned worker)
{
	const struct pass pass = *(struct pass *)data;
	struct slice slice = slice_at(item, pass.count, pass.slice_size);
	size_t *counts = memset(pass.places[item], 0, sizeof(*pass.places));

	for (size_t i = slice.start; i < slice.end; i++)
		counts[(pass.from[i].key >> pass.shift) % DIGITS]++;
}

static void assign_places(const struct pass *pass, size_t slices)
{
	size_t next = 0;

	for (size_t digit = 0; digit < DIGITS; digit++) {
		for (size_t slice = 0; slice < slices; slice++) {
			size_t count = pass->places[slice][digit];

			pass->places[slice][digit] = next;
			next += count;
		}
	}
}

static void distribute(void *data, size_t item, unsigned worker)
{
	const struct pass pass = *(struct pass *)data;
	struct slice slice = slice_at(item, pass.count, pass.slice_size);
	size_t *places = pass.places[item];

	for (size_t i = slice.start; i < slice.end; i++)
		pass.to[places[(pass.from[i].key >> pass.shift) % DIGITS]++] = pass.from[i];
}

static void for_each_slice(struct pool *pool, size_t slices, job_function *function,
			   struct pass *pass)
{
	if (slices > 1)
		pool_ask_favour(pool, slices, function, pass);
	else
		function(pass, 0, 0);
}

/* `varying` has the bits in which the keys differ. */
static void sort_by_digits(struct tagged_key *keys, size_t count, u64 varying, struct pool *pool)
{
	size_t slice_size = MAX(slice_count(count, pool ? pool_workers(pool) : 1), LEAST_SLICE);
	size_t slices = slice_count(count, slice_size);
	AUTO_FREE struct tagged_key *spare = memory_resize(NULL, count, sizeof(*spare));
	struct pass pass = { keys, spare, count, slice_size };

	pass.places = memory_resize(NULL, slices, sizeof(*pass.places));
	for (; varying; varying &= ~((u64)(DIGITS - 1) << pass.shift)) {
		struct tagged_key *emptied = pass.from;

		pass.shift = __builtin_ctzll(varying);
		for_each_slice(pool, slices, count_digits, &pass);
		assign_places(&pass, slices);
		for_each_slice(pool, slices, distribute, &pass);
		pass.from = pass.to;
		pass.to = emptied;
	}
	if (pass.from != keys)
		memcpy(keys, pass.from, count * sizeof(*keys));
	free(pass.places);
}

static void sort_by_insertion(struct tagged_key *keys, size_t count)
{
	for (size_t sorted = 1; sorted < count; sorted++) {
		struct tagged_key next = keys[sorted];
		size_t at = sorted;

		for (; at && keys[at - 1].key > next.key; at--)
			keys[at] = keys[at - 1];
		keys[at] = next;
	}
}

void radix_sort(struct tagged_key *keys, size_t count, struct pool *pool)
{
	u64 varying = 0;

	for (size_t i = 1; i < count; i++)
		varying |= keys[i].key ^ keys[0].key;
	if (count <= MOST_INSERTED)
		sort_by_insertion(keys, count);
	else if (varying)
		sort_by_digits(keys, count, varying, pool);
}
