#include "capture/prologue.h"

#include <stdio.h>
#include <sys/mman.h>

#include "base/sort.h"
#include "capture/drained.h"
#include "machine/machine.h"

enum {
	KERNEL_PID = -1,
	FEWEST_TO_PRUNE = 64
};

struct address_range {
	u64 start, end;
};

typedef VECTOR(struct address_range) range_vector;

/* Adds a range to a sorted list of ranges that do not touch. Returns whether the list grew by it.
 */
static bool cover(range_vector *covered, struct address_range range)
{
	size_t first = vector_partition_point(covered, other, other->end < range.start);
	size_t last = vector_partition_point(covered, other, other->start <= range.end);

	if (first < last) {
		if (covered->items[first].start <= range.start &&
		    covered->items[first].end >= range.end)
			return false;
		range.start = MIN(range.start, covered->items[first].start);
		range.end = MAX(range.end, covered->items[last - 1].end);
	}
	vector_reserve(covered, 1);
	memmove(covered->items + first + 1, covered->items + last,
		(covered->count - last) * sizeof(range));
	covered->items[first] = range;
	covered->count = covered->count + 1 - (last - first);
	return true;
}

/*
 * The kernel reports no unmapping, so a mapping lasts until later ones hide all of it. A file's
 * code is hidden only by other files, since a program may move its code to huge pages at the same
 * place.
 */
static void prune(struct living_process *process)
{
	range_vector by_files = { 0 }, by_others = { 0 };
	size_t first_kept = process->mappings.count;

	for (size_t i = process->mappings.count; i--;) {
		const struct mmap_record *mmap = &process->mappings.items[i];
		bool is_code_of_file = mmap->protection & PROT_EXEC && mmap->path[0] == '/' &&
				       !mmap_is_of_jit_code(mmap);

		if (cover(is_code_of_file ? &by_files : &by_others,
			  (struct address_range){ mmap->start, mmap->start + mmap->size }))
			process->mappings.items[--first_kept] = *mmap;
	}
	vector_drop_front(&process->mappings, first_kept);
	process->pruned_count = process->mappings.count;
	vector_deinit(&by_files);
	vector_deinit(&by_others);
}

static struct living_process *process_of(struct prologue *prologue, s32 pid)
{
	struct living_process *process = dict_add(&prologue->processes, pid);

	process->exec.pid = process->exec.pid ?: pid;
	return process;
}

static void clear(struct living_process *process)
{
	vector_deinit(&process->threads);
	vector_deinit(&process->mappings);
	*process = (struct living_process){ process->key };
}

static struct living_thread *find_thread(const struct living_process *process, s32 tid)
{
	vector_each (thread, &process->threads) {
		if (thread->tid == tid)
			return thread;
	}
	return NULL;
}

static void name_thread(struct living_process *process, s32 tid, const char *name)
{
	struct living_thread *thread =
		find_thread(process, tid) ?: vector_extend(&process->threads, 1);

	thread->tid = tid;
	snprintf(thread->name, sizeof(thread->name), "%s", name);
}

static void on_mmap(struct prologue *prologue, const struct side_band *record)
{
	struct living_process *process = process_of(prologue, record->pid);

	vector_push(&process->mappings, record->mmap);
	vector_last(&process->mappings)->path =
		interner_string(&prologue->paths, record->mmap.path);
	if (process->mappings.count > 2 * process->pruned_count + FEWEST_TO_PRUNE)
		prune(process);
}

static void on_comm(struct prologue *prologue, const struct side_band *record, u64 time)
{
	struct living_process *process = process_of(prologue, record->pid);

	if (record->misc & MISC_COMM_EXEC) {
		clear(process);
		process->exec = (struct exec_id){ time, record->pid };
	}
	name_thread(process, record->tid, record->comm);
}

static void on_fork(struct prologue *prologue, const struct side_band *record)
{
	const struct living_process parent = *process_of(prologue, record->parent.pid);
	const struct living_thread *known = find_thread(&parent, record->parent.tid);
	const struct living_thread starter = known ? *known : (struct living_thread){ 0 };
	struct living_process *child = process_of(prologue, record->pid);

	if (record->pid != record->parent.pid) {
		clear(child);
		child->exec = parent.exec;
		child->pruned_count = parent.pruned_count;
		vector_each (mmap, &parent.mappings)
			vector_push(&child->mappings, *mmap);
	}
	name_thread(child, record->tid, starter.name);
}

static void forget_ended(struct prologue *prologue)
{
	living_process_dict living = { 0 };

	vector_each (process, &prologue->processes) {
		if (process->threads.count || process->mappings.count)
			*dict_add(&living, process->key) = *process;
		else
			clear(process);
	}
	dict_deinit(&prologue->processes);
	prologue->processes = living;
	prologue->ended_count = 0;
}

static void on_exit_of_thread(struct prologue *prologue, const struct side_band *record)
{
	struct living_process *process = dict_find(&prologue->processes, record->pid);
	struct living_thread *thread = process ? find_thread(process, record->tid) : NULL;

	if (!thread)
		return;
	*thread = *vector_last(&process->threads);
	if (--process->threads.count)
		return;
	clear(process);
	if (++prologue->ended_count > prologue->processes.count / 2)
		forget_ended(prologue);
}

static void keep(struct prologue *prologue, const struct record *record, u64 id, bool exists)
{
	struct lasting_record *lasting = dict_add(&prologue->lasting, { record->type, id });

	free(lasting->bytes);
	lasting->bytes = exists ? memcpy(memory_resize(NULL, record->size, 1), record_bytes(record),
					 record->size)
				: NULL;
}

static void fold(struct prologue *prologue, const struct record *record, u64 time)
{
	struct side_band change;

	if (!side_band_read(&change, record))
		return;
	if (change.type == RECORD_MMAP2)
		on_mmap(prologue, &change);
	else if (change.type == RECORD_COMM)
		on_comm(prologue, &change, time);
	else if (change.type == RECORD_FORK)
		on_fork(prologue, &change);
	else if (change.type == RECORD_EXIT)
		on_exit_of_thread(prologue, &change);
	else if (change.type == RECORD_CGROUP)
		keep(prologue, record, change.cgroup.id, true);
	else if (change.type == RECORD_KSYMBOL)
		keep(prologue, record, change.kernel_symbol.start, !change.kernel_symbol.removed);
}

void prologue_note(struct prologue *prologue, const struct record *record, u64 time)
{
	if (!machine_wants(record->type))
		return;
	if (time)
		text_bytes(&prologue->log, record_bytes(record), record->size);
	else
		fold(prologue, record, 0);
}

/* Each CPU has a ring of its own, so the log is only roughly in order. */
void prologue_advance(struct prologue *prologue, const struct events *events, u64 time)
{
	struct timed_record {
		u64 time;
		struct record record;
	};
	AUTO_TEXT struct text log = prologue->log;
	VECTOR(struct timed_record) due = { 0 };
	struct record record;

	prologue->log = (struct text){ 0 };
	prologue->time = MAX(prologue->time, time);
	for (size_t at = 0; drained_next(&log, &at, &record);) {
		u64 own_time = drained_time(events, &record);

		if (own_time <= prologue->time)
			vector_push(&due, { own_time, record });
		else
			text_bytes(&prologue->log, record_bytes(&record), record.size);
	}
	vector_sort_by(&due, time);
	vector_each (next, &due)
		fold(prologue, &next->record, next->time);
	vector_deinit(&due);
}

u64 prologue_middle(const struct prologue *prologue, const struct events *events)
{
	struct record record;
	u64 time = 0;

	for (size_t at = 0;
	     at < prologue->log.count / 2 && drained_next(&prologue->log, &at, &record);)
		time = MAX(time, drained_time(events, &record));
	return time;
}

static struct error *write_process(struct living_process *process, struct writer *writer)
{
	enum cpu_mode mode = process->key == KERNEL_PID ? MODE_KERNEL : MODE_USER;

	vector_each (thread, &process->threads) {
		if (*thread->name)
			TRY(writer_add_comm(writer, process->key, thread->tid, thread->name));
	}
	prune(process);
	vector_each (mmap, &process->mappings)
		TRY(writer_add_mmap(writer, mode, process->key, mmap));
	return NULL;
}

struct error *prologue_write_state(struct prologue *prologue, struct writer *writer)
{
	vector_each (process, &prologue->processes)
		TRY(write_process(process, writer));
	vector_each (lasting, &prologue->lasting) {
		if (lasting->bytes) {
			struct record record = record_at(lasting->bytes, false);

			TRY(writer_add_without_time(writer, &record));
		}
	}
	return NULL;
}

void prologue_deinit(struct prologue *prologue)
{
	text_deinit(&prologue->log);
	vector_each (process, &prologue->processes)
		clear(process);
	dict_deinit(&prologue->processes);
	vector_each (lasting, &prologue->lasting)
		free(lasting->bytes);
	dict_deinit(&prologue->lasting);
	interner_deinit(&prologue->paths);
}
