#include "tally/running_set.h"

#include "perfdata/sample.h"
#include "perfdata/side_band.h"

static struct thread_run *thread_of(struct running_set *set, s32 pid, s32 tid)
{
	struct thread_run *thread = dict_add(&set->threads, tid);

	if (!thread->is_listed)
		vector_push(&set->living, thread - set->threads.items);
	thread->is_listed = true;
	thread->pid = pid;
	return thread;
}

/* A thread that is exiting may still be switched, but only a recording of whole CPUs shows that. */
static enum run_change move(struct thread_run *thread, enum presence state)
{
	enum presence old = thread->state;

	if (old == PRESENCE_EXITED)
		return RUN_GOES_ON;
	thread->state = state;
	if (state == PRESENCE_ON_CPU)
		return old == PRESENCE_ON_CPU ? RUN_GOES_ON : RUN_STARTS;
	return old == PRESENCE_ON_CPU	 ? RUN_STOPS
	       : old == PRESENCE_OFF_CPU ? RUN_GOES_ON
					 : RUN_STOPS_FIRST;
}

/* A thread that calls exec takes over the id of the main thread, which the kernel has ended. */
static void follow_exec(struct running_set *set, struct thread_run *main_thread)
{
	size_t kept = 0;

	if (main_thread->state != PRESENCE_EXITED)
		return;
	vector_each (id, &set->living) {
		struct thread_run *thread = &set->threads.items[*id];

		if (main_thread->state == PRESENCE_EXITED && thread->pid == main_thread->pid) {
			main_thread->state = thread->state;
			thread->state = PRESENCE_EXITED;
		}
		thread->is_listed = thread->state != PRESENCE_EXITED || thread == main_thread;
		if (thread->is_listed)
			set->living.items[kept++] = *id;
	}
	set->living.count = kept;
}

static void follow_task_record(struct running_set *set, const struct record *record, bool is_timed,
			       struct run_step *step)
{
	struct side_band task;

	if (!side_band_read(&task, record) || task.tid <= 0)
		return;

	struct thread_run *thread = thread_of(set, task.pid, task.tid);
	step->pid = task.pid;
	if (task.type == RECORD_EXIT) {
		step->change = move(thread, PRESENCE_EXITED);
	} else if (task.type == RECORD_FORK && is_timed) {
		/* If the id's last owner seems to be running still, its exit was lost. */
		step->change = thread->state == PRESENCE_ON_CPU ? RUN_STOPS : RUN_GOES_ON;
		thread->state = PRESENCE_OFF_CPU;
	} else if (task.type == RECORD_COMM && task.misc & MISC_COMM_EXEC) {
		follow_exec(set, thread);
	}
}

/* A wakeup is reported in the waker's name, even where the waker's switches are not recorded. */
static bool proves_running(const struct attr *attr)
{
	return attr->type != TYPE_TRACEPOINT && !(attr->sample_type & SAMPLE_RAW);
}

static struct origin origin_of(const struct events *events, u32 event, const struct record *record)
{
	struct sample sample;

	if (record->type != RECORD_SAMPLE)
		return origin_read(&events->all.items[event].attr, record);
	return sample_read_start(&sample, events, event, record) ? sample.origin
								 : (struct origin){ -1, -1, -1 };
}

struct run_step running_set_follow(struct running_set *set, const struct events *events,
				   const struct record *record)
{
	u32 event = events_owner_or_first(events, record);
	struct origin origin = origin_of(events, event, record);
	bool is_timed = origin.time && origin.time < FIRST_FAKE_TIME;

	if (is_timed && !set->now)
		set->start = set->now = MIN(set->start ?: UINT64_MAX, origin.time);

	struct run_step step = { set->now, MAX(set->now, is_timed ? origin.time : 0), RUN_GOES_ON,
				 origin.pid };
	set->now = step.until;
	if (record->type == RECORD_FORK || record->type == RECORD_EXIT ||
	    record->type == RECORD_COMM) {
		follow_task_record(set, record, is_timed, &step);
	} else if (!is_timed || origin.tid <= 0) {
		return step;
	} else if (record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE) {
		step.change =
			move(thread_of(set, origin.pid, origin.tid),
			     record->misc & MISC_SWITCH_OUT ? PRESENCE_OFF_CPU : PRESENCE_ON_CPU);
	} else if (record->type == RECORD_SAMPLE &&
		   proves_running(&events->all.items[event].attr)) {
		/* A sample can come just before its thread's switch in, so it settles nothing yet.
		 */
		struct thread_run *thread = thread_of(set, origin.pid, origin.tid);

		if (thread->state == PRESENCE_UNKNOWN)
			thread->state = PRESENCE_SAMPLED;
	}
	return step;
}

void running_set_deinit(struct running_set *set)
{
	vector_deinit(&set->living);
	dict_deinit(&set->threads);
}
