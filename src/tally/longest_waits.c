#include "tally/longest_waits.h"

static int compare_longest_first(const void *left, const void *right, void *context)
{
	const struct timed *a = left, *b = right;

	return COMPARE(b->period, a->period) ?: COMPARE(a->time, b->time);
}

void longest_waits_add(struct longest_waits *longest, u32 entry, struct timed wait)
{
	if (entry >= longest->by_entry.count)
		vector_extend(&longest->by_entry, entry + 1 - longest->by_entry.count);

	struct entry_waits *waits = &longest->by_entry.items[entry];
	if (wait.period < waits->least_length)
		return;
	vector_push(&waits->all, wait);
	if (waits->all.count / 2 < longest->most)
		return;
	vector_sort(&waits->all, compare_longest_first, NULL);
	waits->all.count = longest->most;
	waits->least_length = vector_last(&waits->all)->period;
}

void longest_waits_finish(struct longest_waits *longest, struct time_log *log)
{
	vector_each (waits, &longest->by_entry) {
		vector_each (wait, &waits->all)
			time_log_add(log, (struct log_steps){ 1 }, waits - longest->by_entry.items,
				     *wait, true);
		vector_deinit(&waits->all);
	}
	vector_deinit(&longest->by_entry);
}
