#include <limits.h>
#include <stdio.h>

#include "base/dict.h"
#include "base/file.h"
#include "base/interner.h"
#include "base/number.h"
#include "base/pool.h"
#include "base/radix.h"
#include "base/rope.h"
#include "base/sort.h"
#include "base/suggest.h"
#include "support/test.h"

struct numbered {
	u64 key;
	u64 arrival;
};

TEST(base_dict_gives_the_same_ids_one_by_one_and_in_batches)
{
	DICT(struct numbered) single = { 0 }, batched = { 0 };
	u64 seed = 1, keys[HASH_BATCH];
	u32 ids[HASH_BATCH];

	for (int round = 0; round < 200; round++) {
		array_each (key, keys)
			*key = random_below(&seed, 5000);
		dict_intern_many(&batched, keys, HASH_BATCH, ids);
		for (size_t i = 0; i < HASH_BATCH; i++) {
			assert_int_equal(dict_intern(&single, keys[i]), ids[i]);
			assert_int_equal(batched.items[ids[i]].key, keys[i]);
		}
	}
	assert_null(dict_find(&single, 5000));
	dict_deinit(&single);
	dict_deinit(&batched);
}

TEST(base_interner_keeps_one_copy_of_each_value)
{
	const struct span values[] = { { (const u8 *)"ab", 2 },
				       { NULL, 0 },
				       { (const u8 *)"abc", 2 },
				       { (const u8 *)"ab", 3 } };
	struct interner interner = { 0 };
	u32 ids[ARRAY_SIZE(values)];

	interner_add_many(&interner, values, ARRAY_SIZE(values), ids);
	assert_memory_equal(ids, ((u32[]){ 0, 1, 0, 2 }), sizeof(ids));
	assert_ptr_equal(interner_string(&interner, "ab"), interner_value(&interner, 0));
	assert_int_equal(interner_find(&interner, "b", 1), NO_ID);
	interner_deinit(&interner);
}

TEST(base_sort_is_stable_however_much_is_in_order_already)
{
	u64 seed = 2;

	for (int round = 0; round < 100; round++) {
		VECTOR(struct numbered) items = { 0 };
		u64 count = random_below(&seed, 300), in_order = random_below(&seed, 300), sum = 0;

		for (u64 i = 0; i < count; i++)
			vector_push(&items, { (i < in_order ? i / 6 : random_below(&seed, 50))
						      << round % 56,
					      i });
		vector_sort_by(&items, key);
		vector_each (item, &items) {
			sum += item->arrival + 1;
			assert_true(
				item == items.items || item[-1].key < item->key ||
				(item[-1].key == item->key && item[-1].arrival < item->arrival));
		}
		assert_int_equal(sum, count * (count + 1) / 2);
		vector_deinit(&items);
	}
}

/* A skewed key is mostly small, so that nearly all fall into one bucket again and again. */
static u64 key_to_sort(size_t item, u64 mask, bool is_skewed)
{
	const u64 seed = 4, key = hash_mix(item, seed) & mask;

	return is_skewed && item < 64 ? key >> item : is_skewed ? key % 1000 : key;
}

static void assert_sorts(size_t count, u64 mask, bool is_skewed, struct pool *pool)
{
	AUTO_FREE struct tagged_key *keys = NEW_ARRAY(struct tagged_key, count);

	for (size_t i = 0; i < count; i++)
		keys[i] = (struct tagged_key){ key_to_sort(i, mask, is_skewed), i };
	radix_sort(keys, count, pool);
	for (const struct tagged_key *key = keys; key < keys + count; key++) {
		assert_true(key->key == key_to_sort(key->item, mask, is_skewed));
		assert_true(key == keys || key[-1].key < key->key ||
			    (key[-1].key == key->key && key[-1].item < key->item));
	}
}

TEST(base_radix_sort_is_stable_on_any_number_of_workers)
{
	const u64 masks[] = { 0, 0x30, 0x8000000ff0000401, UINT64_MAX };
	const size_t counts[] = { 0, 1, 48, 49, 3000, 13000, 100000 };

	for (unsigned round = 0; round < ARRAY_SIZE(masks); round++) {
		struct pool *pool = pool_create(1 + round);

		array_each (count, counts) {
			assert_sorts(*count, masks[round], false, pool);
			assert_sorts(*count, masks[round], true, pool);
			assert_sorts(*count, masks[round], false, NULL);
		}
		pool_destroy(pool);
	}
}

TEST(base_integers_are_written_as_printf_does)
{
	AUTO_TEXT struct text text = { 0 };
	u64 seed = 6, power = 1;

	for (int i = 0; i < 5000; i++) {
		u64 value = i < 40 ? power - i % 2 : hash_mix(i, seed) >> random_below(&seed, 64);
		int width = (int)random_below(&seed, 40);
		AUTO_FREE char *expected = string_format(
			"%*" PRIu64 "%*" PRId64 "%*" PRIx64 "%0*" PRIu64 "%0*" PRIx64, width, value,
			width, (s64)value, width, value, width, value, width, value);

		text.count = 0;
		text_unsigned(&text, value, width);
		text_signed(&text, (s64)value, width);
		text_hex(&text, value, width);
		text_unsigned_zeroes(&text, value, width);
		text_hex_zeroes(&text, value, width);
		assert_string_equal(text_string(&text), expected);
		power *= i % 2 ? 10 : 1;
	}
}

TEST(base_hundredths_round_as_printf_does)
{
	AUTO_TEXT struct text text = { 0 };
	char expected[64];
	u64 seed = 3;

	for (int i = 0; i < 50000; i++) {
		double value = i % 2 ? percent_of(random_below(&seed, 80000), 80000)
				     : (double)random_below(&seed, BIT(40)) / 1e7;

		text.count = 0;
		text_hundredths(&text, value, 6);
		snprintf(expected, sizeof(expected), "%6.2f", value);
		assert_string_equal(text_string(&text), expected);
	}
}

TEST(base_control_characters_are_replaced)
{
	char name[] = "a\033[1m\n\xc2\x9b\xc3\xa9";

	assert_false(string_is_printable(name));
	assert_string_equal(string_make_printable(name), "a?[1m???\xc3\xa9");
	assert_false(string_is_printable("\x9b"));
	assert_true(string_is_printable("\xc4\x9b, caf\xe9"));
}

TEST(base_numbers_are_parsed_strictly)
{
	static const char *const not_percentages[] = { "",    "five", "5x",   "-1", "100.1",
						       "nan", "inf",  "0x10", "5%%" };
	double percent;
	u64 value;

	assert_true(parse_percent("2.5%", &percent) && percent == 2.5);
	array_each (text, not_percentages)
		assert_false(parse_percent(*text, &percent));
	assert_true(parse_seconds("18446744.000000001", &value) &&
		    value == UINT64_C(18446744000000001));
	assert_true(parse_seconds(".5", &value) && value == 500000000);
	assert_false(parse_seconds(".", &value));
	assert_false(parse_seconds("1.0000000001", &value));
	assert_true(parse_duration("50 ms", &value) && value == 50000000);
	assert_false(parse_duration("0s", &value));
	assert_false(parse_unsigned("18446744073709551616", UINT64_MAX, &value));
}

TEST(base_suggestions_are_close_or_absent)
{
	static const char *const words[] = { "header", "hierarchy", "hybrid-merge" };
	struct suggestion near = { .typed = "hierachy" }, far = { .typed = "banana" };

	array_each (word, words) {
		suggestion_offer(&near, *word);
		suggestion_offer(&far, *word);
	}
	assert_string_equal(near.best, "hierarchy");
	assert_null(far.best);
}

static void count_item(void *counts, size_t item, unsigned worker)
{
	((int *)counts)[item]++;
}

TEST(base_pool_runs_every_item_of_overlapping_jobs_once)
{
	for (unsigned workers = 1; workers <= 4; workers++) {
		struct pool *pool = pool_create(workers);
		int early[500] = { 0 }, late[500] = { 0 };
		struct job job;

		pool_start(pool, &job, ARRAY_SIZE(early), count_item, early);
		pool_run(pool, ARRAY_SIZE(late), count_item, late);
		pool_finish(pool, &job);
		for (size_t i = 0; i < ARRAY_SIZE(early); i++)
			assert_true(early[i] == 1 && late[i] == 1);
		pool_destroy(pool);
	}
}

/* The passages are short and long, and more than one system call can take. */
TEST(base_rope_is_written_with_its_repetitions)
{
	AUTO_TEXT struct text expected = { 0 }, written = { 0 };
	AUTO_CLOSE int fd = file_create_temporary();
	struct rope rope = { 0 };
	u64 seed = 5;

	for (int i = 0; i < 4000; i++) {
		for (u64 left = random_below(&seed, 3); left; left--) {
			text_format(&rope.text, "%d,", i);
			text_format(&expected, "%d,", i);
		}

		size_t start = random_below(&seed, rope.text.count + 1);
		size_t size = random_below(&seed, 1000);
		size = MIN(size, rope.text.count - start);
		text_bytes(&expected, text_string(&rope.text) + start, size);
		rope_repeat(&rope, (struct slice){ start, start + size });
	}
	assert_true(rope.repetitions.count > IOV_MAX);
	assert_true(rope_write(&rope, fd));
	assert_true(lseek(fd, 0, SEEK_SET) == 0 && file_read_all(fd, SIZE_MAX, &written));
	assert_true(string_equals(text_string(&written), text_string(&expected)));
	rope_deinit(&rope);
}

TEST(base_index_is_sized_by_the_values_that_it_holds)
{
	struct interner interner = { 0 };

	for (u32 i = 0; i < 10000; i++)
		interner_append(&interner, &i, sizeof(i));
	assert_int_equal(interner_find(&interner, "one", 3), NO_ID);
	assert_int_equal(interner_add(&interner, "one", 3), 10000);
	assert_int_equal(interner_find(&interner, "one", 3), 10000);
	assert_true(interner.index.mask < 100);
	interner_deinit(&interner);
}
