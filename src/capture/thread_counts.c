#include "capture/thread_counts.h"

void thread_counts_note(struct thread_counts *counts, const struct events *events,
			const struct record *record, u64 time)
{
	bool inherits = events->all.items[0].attr.flags & ATTR_INHERIT;
	struct thread_count count;
	struct side_band task;

	if (record->type == RECORD_READ) {
		if (!thread_count_read(&count, events, events_owner_or_first(events, record),
				       record))
			return;
		dict_add(&counts->written, count.id)->sum += count.value;
		dict_add(&counts->threads, count.tid)->counted = time;
	} else if ((record->type == RECORD_COMM || record->type == RECORD_FORK) &&
		   side_band_read(&task, record)) {
		struct counted_thread *thread = dict_add(&counts->threads, task.tid);

		thread->pid = task.pid;
		if (record->type == RECORD_FORK && inherits) {
			thread->parent = task.parent.tid;
			thread->born = time;
		}
	}
}

/* The threads without counts that share the counters of one of the target's threads. */
struct family {
	s32 key;
	size_t size;
	const struct counted_thread *member; /* any of them */
};

/* Reused ids can make a thread its own ancestor. */
static s32 first_ancestor(const struct thread_counts *counts, const struct counted_thread *thread)
{
	for (size_t steps = 0; thread->parent && steps < counts->threads.count; steps++) {
		const struct counted_thread *parent = dict_find(&counts->threads, thread->parent);

		if (!parent)
			return thread->parent;
		thread = parent;
	}
	return thread->key;
}

struct error *thread_counts_finish(struct thread_counts *counts, struct capture *capture, u64 time,
				   struct writer *writer, struct notices *notices)
{
	DICT(struct family) families = { 0 };
	thread_count_vector totals = { 0 };
	struct error *error = NULL;
	size_t left_out = 0;

	vector_each (thread, &counts->threads) {
		if (thread->counted > thread->born)
			continue;

		struct family *family = dict_add(&families, first_ancestor(counts, thread));
		family->size++;
		family->member = thread;
	}
	capture_read_totals(capture, &totals);
	vector_each (total, &totals) {
		const struct family *family = dict_find(&families, total->tid);
		u64 written = dict_add(&counts->written, total->id)->sum;

		if (error || !family || family->size > 1)
			continue;

		struct thread_count rest = { family->member->pid, family->member->key,
					     total->value - MIN(written, total->value), total->id };
		error = writer_add_thread_count(writer, &rest, time);
	}
	vector_each (family, &families)
		left_out += family->size > 1 ? family->size : 0;
	if (left_out)
		notices_add(
			notices, (struct notice){ NOTICE_NOT_RECORDED },
			"%zu threads have no counts: the kernel tells a thread's from those of the "
			"thread that started it only when it exits",
			left_out);
	vector_deinit(&totals);
	dict_deinit(&families);
	return error;
}

void thread_counts_deinit(struct thread_counts *counts)
{
	dict_deinit(&counts->threads);
	dict_deinit(&counts->written);
}
