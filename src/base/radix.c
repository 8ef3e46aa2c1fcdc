#include "base/radix.h"

#include "base/memory.h"

enum {
	MOST_INSERTED = 48,
	MOST_IN_CACHE = 12 << 10, /* these keys and as many spare ones fit a core's cache */
	LOW_DIGIT_BITS = 11,
	HIGH_DIGIT_BITS = 8, /* memory takes writes at only so many places at once */
	LEAST_SLICE = 32 << 10
};

struct digit {
	unsigned shift, bits;
};

/* Moves keys into buckets by one digit. Each slice of the keys has places of its own in each. */
struct split {
	struct tagged_key *keys, *spare;
	size_t count, slice_size;
	struct digit digit;
	size_t (*places)[BIT(HIGH_DIGIT_BITS)]; /* by slice; counts until assign_places() */
	size_t starts[BIT(HIGH_DIGIT_BITS) + 1];
	struct pool *pool;
};

static void sort(struct tagged_key *keys, struct tagged_key *spare, size_t count,
		 struct pool *pool);

static void count_digits(const struct tagged_key *keys, size_t count, struct digit digit,
			 size_t *counts)
{
	memset(counts, 0, sizeof(*counts) << digit.bits);
	for (size_t i = 0; i < count; i++)
		counts[keys[i].key >> digit.shift & (BIT(digit.bits) - 1)]++;
}

static void distribute(const struct tagged_key *keys, size_t count, struct digit digit,
		       size_t *places, struct tagged_key *to)
{
	for (size_t i = 0; i < count; i++)
		to[places[keys[i].key >> digit.shift & (BIT(digit.bits) - 1)]++] = keys[i];
}

static void count_slice(void *data, size_t item, unsigned worker)
{
	const struct split *split = data;
	struct slice slice = slice_at(item, split->count, split->slice_size);

	count_digits(split->keys + slice.start, slice.end - slice.start, split->digit,
		     split->places[item]);
}

static void assign_places(struct split *split, size_t slices)
{
	size_t next = 0;

	for (size_t bucket = 0; bucket < BIT(split->digit.bits); bucket++) {
		for (size_t slice = 0; slice < slices; slice++) {
			size_t count = split->places[slice][bucket];

			split->places[slice][bucket] = next;
			next += count;
		}
		split->starts[bucket + 1] = next;
	}
}

static void distribute_slice(void *data, size_t item, unsigned worker)
{
	const struct split *split = data;
	struct slice slice = slice_at(item, split->count, split->slice_size);

	distribute(split->keys + slice.start, slice.end - slice.start, split->digit,
		   split->places[item], split->spare);
}

static void sort_bucket(void *data, size_t bucket, unsigned worker)
{
	const struct split *split = data;
	size_t start = split->starts[bucket], count = split->starts[bucket + 1] - start;

	sort(split->spare + start, split->keys + start, count, split->pool);
	memcpy(split->keys + start, split->spare + start, count * sizeof(*split->keys));
}

static void for_each(size_t count, job_function *function, struct split *split)
{
	if (split->pool && count > 1) {
		pool_ask_favour(split->pool, count, function, split);
		return;
	}
	for (size_t item = 0; item < count; item++)
		function(split, item, 0);
}

/* Many keys are split by their highest digit, until each bucket can be sorted within the cache. */
static void sort_from_high_digit(struct tagged_key *keys, struct tagged_key *spare, size_t count,
				 u64 varying, struct pool *pool)
{
	unsigned bits = MIN(HIGH_DIGIT_BITS, bit_length(varying));
	size_t slice_size = MAX(slice_count(count, pool ? pool_workers(pool) : 1), LEAST_SLICE);
	size_t slices = slice_count(count, slice_size);
	struct split split = {
		keys, spare, count, slice_size, { bit_length(varying) - bits, bits }, .pool = pool
	};

	split.places = memory_resize(NULL, slices, sizeof(*split.places));
	for_each(slices, count_slice, &split);
	assign_places(&split, slices);
	for_each(slices, distribute_slice, &split);
	free(split.places);
	for_each(BIT(bits), sort_bucket, &split);
}

static void sort_from_low_digit(struct tagged_key *keys, struct tagged_key *spare, size_t count,
				u64 varying)
{
	struct digit digit = { .bits = MIN(LOW_DIGIT_BITS, bit_length(count)) };
	struct tagged_key *from = keys, *to = spare;
	size_t places[BIT(LOW_DIGIT_BITS)];

	for (; varying; varying &= ~((BIT(digit.bits) - 1) << digit.shift)) {
		struct tagged_key *emptied = from;

		digit.shift = __builtin_ctzll(varying);
		count_digits(from, count, digit, places);
		for (size_t value = 0, next = 0; value < BIT(digit.bits); value++) {
			next += places[value];
			places[value] = next - places[value];
		}
		distribute(from, count, digit, places, to);
		from = to;
		to = emptied;
	}
	if (from != keys)
		memcpy(keys, from, count * sizeof(*keys));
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

static void sort(struct tagged_key *keys, struct tagged_key *spare, size_t count, struct pool *pool)
{
	u64 varying = 0; /* the bits in which the keys differ */

	for (size_t i = 1; i < count; i++)
		varying |= keys[i].key ^ keys[0].key;
	if (!varying)
		return;
	if (count <= MOST_INSERTED)
		sort_by_insertion(keys, count);
	else if (count <= MOST_IN_CACHE)
		sort_from_low_digit(keys, spare, count, varying);
	else
		sort_from_high_digit(keys, spare, count, varying, pool);
}

void radix_sort(struct tagged_key *keys, size_t count, struct pool *pool)
{
	AUTO_FREE struct tagged_key *spare =
		count > MOST_INSERTED ? memory_resize(NULL, count, sizeof(*spare)) : NULL;

	sort(keys, spare, count, pool);
}
