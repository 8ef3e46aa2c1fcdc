/* What the time logs hold must not grow with the number of waits. */
#include "support/test.h"
#include "tally/longest_waits.h"

enum {
	WAITS = 100000
};

TEST(longest_waits_are_few_even_if_each_is_longer_than_the_last)
{
	struct longest_waits longest = { .most = 20 };
	struct time_log log = { 0 };
	u64 length = 0;

	for (u64 i = 1; i <= WAITS; i++)
		longest_waits_add(&longest, 0, (struct timed){ i * WAITS, i, 1 });
	longest_waits_finish(&longest, &log);
	time_log_finish(&log, 1);
	assert_in_range(log.starts[1], 20, 40);
	for (size_t i = 0; i < log.starts[1]; i++)
		length += log.all[i].period > WAITS - 20 ? log.all[i].period : 0;
	assert_int_equal(length, 20 * WAITS - 190);
	time_log_deinit(&log);
}

/* Each step has the sum of the runs within it, and one that reaches into the next. */
TEST(run_log_has_two_items_for_each_step)
{
	const struct log_steps steps = { 70000, 200005 };
	struct run_log log = { 0 };
	u64 length = 0;

	for (u64 i = 0; i < WAITS; i++)
		run_log_add(&log, steps, (struct logged_run){ { 60005 + 7 * i + 5, 4, 1 } });
	vector_each (run, &log.all) {
		length += run->timed.period;
		assert_int_equal(run->timed.time % steps.length,
				 run->timed.samples > 1 ? 60005 : 60005 - 2);
	}
	assert_int_equal(log.all.count, 20);
	assert_int_equal(length, 4 * WAITS);
	run_log_deinit(&log);
}
