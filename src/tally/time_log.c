#include "tally/time_log.h"

enum {
	BLOCK_ITEMS = 4096,
	LOOK_AHEAD = 32,
	RECENT_ITEMS = 8192 /* older ones have left the cache, and are rarely of the same step */
};

static u64 offset_in_step(u64 time, struct log_steps steps)
{
	return time >= steps.origin ? (time - steps.origin) % steps.length
				    : steps.length - 1 - (steps.origin - time - 1) % steps.length;
}

u64 start_of_step(u64 time, struct log_steps steps)
{
	return time ? time - MIN(offset_in_step(time, steps), time - 1) : 0;
}

bool timed_outlasts_step(const struct timed *timed, struct log_steps steps)
{
	return timed->samples == 1 &&
	       (timed->period >= steps.length ||
		offset_in_step(timed->time, steps) + timed->period > steps.length);
}

/* Adds `next` to `earlier` and returns true, if they belong to the same step and CPU. */
static bool absorb(struct timed *earlier, const struct timed *next)
{
	if (earlier->time != next->time || earlier->cpu != next->cpu ||
	    earlier->samples == UINT32_MAX)
		return false;
	earlier->period += next->period;
	earlier->samples++;
	return true;
}

static struct logged *item_at(const struct time_log *log, size_t index)
{
	return &log->blocks.items[index / BLOCK_ITEMS][index % BLOCK_ITEMS];
}

static inline void add_item(struct time_log *log, u32 entry, const struct timed *timed)
{
	if (log->count % BLOCK_ITEMS == 0)
		vector_push(&log->blocks, memory_resize(NULL, BLOCK_ITEMS, sizeof(struct logged)));

	/* Member by member, for the reason that vector_add() gives. */
	struct logged *item = item_at(log, log->count++);
	item->timed.time = timed->time;
	item->timed.period = timed->period;
	item->timed.samples = timed->samples;
	item->timed.cpu = timed->cpu;
	item->entry = entry;
}

void time_log_add(struct time_log *log, struct log_steps steps, u32 entry, struct timed timed,
		  bool lasts)
{
	if (lasts && timed_outlasts_step(&timed, steps)) {
		add_item(log, entry, &timed);
		return;
	}
	if (entry >= log->latest.count)
		vector_extend(&log->latest, entry + 1 - log->latest.count);

	size_t *latest = &log->latest.items[entry];
	timed.time = start_of_step(timed.time, steps);
	if (*latest && log->count - *latest < RECENT_ITEMS &&
	    absorb(&item_at(log, *latest - 1)->timed, &timed))
		return;
	add_item(log, entry, &timed);
	*latest = log->count;
}

static void drop_unsorted(struct time_log *log)
{
	vector_each (block, &log->blocks)
		free(*block);
	vector_deinit(&log->blocks);
	vector_deinit(&log->latest);
}

/* A counting sort. Each entry is filled from its end, which leaves `starts` at its beginning. */
void time_log_finish(struct time_log *log, size_t entry_count)
{
	log->starts = NEW_ARRAY(size_t, entry_count + 1);
	log->all = memory_resize(NULL, log->count, sizeof(*log->all));
	for (size_t i = 0; i < log->count; i++)
		log->starts[item_at(log, i)->entry]++;
	for (size_t entry = 0; entry < entry_count; entry++)
		log->starts[entry + 1] += log->starts[entry];
	for (size_t i = log->count; i-- > 0;) {
		if (i >= LOOK_AHEAD)
			prefetch_line(
				&log->all[log->starts[item_at(log, i - LOOK_AHEAD)->entry] - 1]);
		log->all[--log->starts[item_at(log, i)->entry]] = item_at(log, i)->timed;
	}
	drop_unsorted(log);
}

void time_log_copy(struct time_log *log, u32 entry, const struct time_log *from, u32 from_entry)
{
	if (!from->starts)
		return;
	for (size_t i = from->starts[from_entry]; i < from->starts[from_entry + 1]; i++)
		add_item(log, entry, &from->all[i]);
}

void time_log_deinit(struct time_log *log)
{
	drop_unsorted(log);
	free(log->all);
	free(log->starts);
}

void run_log_add(struct run_log *log, struct log_steps steps, struct logged_run run)
{
	if (timed_outlasts_step(&run.timed, steps)) {
		vector_push(&log->all, run);
		return;
	}

	u32 *latest = &dict_add(&log->places, { run.tid, run.timed.cpu })->latest;
	struct logged_run *earlier = *latest ? &log->all.items[*latest - 1] : NULL;
	run.timed.time = start_of_step(run.timed.time, steps);
	if (earlier && earlier->moment == run.moment && absorb(&earlier->timed, &run.timed))
		return;
	vector_push(&log->all, run);
	*latest = log->all.count;
}

void run_log_deinit(struct run_log *log)
{
	vector_deinit(&log->all);
	dict_deinit(&log->places);
}
