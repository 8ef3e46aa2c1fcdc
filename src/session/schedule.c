#include "session/schedule.h"

/* The kernel's task states, and the flags that all tracepoints have. */
enum {
	TASK_UNINTERRUPTIBLE = 0x2,
	TASK_NOLOAD = 0x400,
	TASK_ANY_BLOCKED = 0xff, /* a preempted task has only a bit above these */
	TRACE_IN_HARD_INTERRUPT = 0x08,
	TRACE_IN_SOFT_INTERRUPT = 0x10,
};

enum phase {
	UNSEEN,
	UNBORN, /* forked, but not yet seen to run, and perhaps not recorded at all */
	RUNNING,
	WAITING,
	EXITED
};

/* A wait may end many batches after its sample. The bytes are empty if there is no sample. */
struct sample_copy {
	struct stamp stamp;
	struct text bytes;
};

struct followed_thread {
	s32 key;	/* its id */
	bool is_listed; /* among the living */
	enum phase phase;
	struct interval current;
	struct sample_copy wait_sample; /* that `current` gets when it ends */
	u64 last_seen;
	u64 charged_until, uncharged; /* of its running time */
	struct origin last_counted;   /* the end of the latest time in `uncharged` */

	/* A switch's sample comes just before its record. */
	struct sample_copy switch_sample;
	enum run_state switch_state; /* STATE_UNKNOWN unless that sample tells */
};

/* Tracepoints give a thread's id in the initial PID namespace, and samples that in the recorder's.
 */
struct kernel_id {
	s32 key, tid;
};

const char *run_state_name(enum run_state state)
{
	static const char *const names[] = { "running", "runnable", "sleeping", "I/O wait",
					     "unknown" };

	return names[state];
}

u32 schedule_tracking_event(const struct events *events)
{
	const u64 needed = SAMPLE_TID | SAMPLE_TIME;

	vector_each (event, &events->all) {
		if (event->attr.flags & ATTR_CONTEXT_SWITCH &&
		    event->attr.flags & ATTR_SAMPLE_ID_ALL &&
		    (event->attr.sample_type & needed) == needed)
			return event - events->all.items;
	}
	return NO_ID;
}

bool event_is_timer(const struct event *event)
{
	return event->role == ROLE_SAMPLES &&
	       (attr_is_clock(&event->attr) ||
		(event->attr.type == TYPE_HARDWARE && (u32)event->attr.config == HARDWARE_CYCLES));
}

/* Tracepoints go by the names of their formats, since the user may have renamed their events. */
static u32 find_event(const struct header *header, const char *name)
{
	vector_each (event, &header->events.all) {
		AUTO_TEXT struct text own = { 0 };
		const struct generic_event *generic = attr_generic_event(&event->attr);

		if (!tracing_format_name(header->tracing, &event->attr, &own) && generic)
			text_add(&own, generic->name);
		if (string_equals(text_string(&own), name))
			return event - header->events.all.items;
	}
	return NO_ID;
}

static struct trace_field find_field(const struct header *header, u32 event, const char *name)
{
	return event == NO_ID ? (struct trace_field){ 0 }
			      : tracing_field_named(header->tracing,
						    &header->events.all.items[event].attr, name);
}

void schedule_init(struct schedule *schedule, const struct session *session,
		   const struct filter *filter)
{
	const struct header *header = session_header(session);
	u32 switches = find_event(header, "sched:sched_switch");
	u32 wakeups = find_event(header, "sched:sched_waking");

	switches = switches != NO_ID ? switches : find_event(header, "context-switches");
	wakeups = wakeups != NO_ID ? wakeups : find_event(header, "sched:sched_wakeup");
	*schedule = (struct schedule){
		.session = session,
		.filter = filter,
		.start = header_spans_recording(header) ? header->first_sample_time : 0,
		.switches = switches,
		.wakeups = wakeups,
		.state_field = find_field(header, switches, "prev_state"),
		.switcher_field = find_field(header, switches, "prev_pid"),
		.woken_field = find_field(header, wakeups, "pid"),
		.flags_field = find_field(header, wakeups, "common_flags"),
	};
}

static void forget_findings(struct schedule *schedule)
{
	arena_deinit(&schedule->samples);
	schedule->runs.count = schedule->waits.count = schedule->charges.count = 0;
}

void schedule_keep_waits(struct schedule *schedule)
{
	interval_vector spent = schedule->kept_waits;

	arena_deinit(&schedule->kept_samples);
	schedule->kept_samples = schedule->samples;
	schedule->samples = (struct arena){ 0 };
	schedule->kept_waits = schedule->waits;
	schedule->waits = spent;
	schedule->waits.count = 0;
}

static void release_samples(struct followed_thread *thread)
{
	text_deinit(&thread->switch_sample.bytes);
	text_deinit(&thread->wait_sample.bytes);
}

void schedule_deinit(struct schedule *schedule)
{
	vector_each (thread, &schedule->threads)
		release_samples(thread);
	arena_deinit(&schedule->samples);
	arena_deinit(&schedule->kept_samples);
	vector_deinit(&schedule->runs);
	vector_deinit(&schedule->waits);
	vector_deinit(&schedule->kept_waits);
	vector_deinit(&schedule->charges);
	vector_deinit(&schedule->living);
	dict_deinit(&schedule->threads);
	dict_deinit(&schedule->kernel_ids);
}

/* Drops an interval that has not been ended, as when the record of its end was lost. */
static void begin(struct followed_thread *thread, enum phase phase, struct interval interval)
{
	thread->wait_sample.bytes.count = 0;
	thread->phase = phase;
	thread->current = interval;
	thread->last_seen = thread->charged_until = interval.origin.time;
}

static void begin_run(struct followed_thread *thread, struct origin origin)
{
	begin(thread, RUNNING, (struct interval){ origin });
}

/* A thread whose first record ends an interval has been in that state from the start. */
static void begin_at_start(const struct schedule *schedule, struct followed_thread *thread,
			   struct origin origin, enum run_state state)
{
	origin.time = schedule->start;
	begin(thread, state == STATE_RUNNING ? RUNNING : WAITING,
	      (struct interval){ origin, .state = state, .is_partial = true });
}

static void run_until(const struct schedule *schedule, struct followed_thread *thread, u64 time)
{
	struct origin origin = thread->current.origin;
	struct time_piece piece = { .end = thread->charged_until };

	while (filter_next_piece(schedule->filter, origin.cpu, time, &piece)) {
		thread->uncharged += piece.end - piece.start;
		thread->last_counted = origin;
		thread->last_counted.time = piece.end - 1;
	}
	thread->last_seen = thread->charged_until = time;
}

static void charge(struct schedule *schedule, struct followed_thread *thread, struct origin origin,
		   struct ordered_record sample)
{
	if (thread->uncharged)
		vector_push(&schedule->charges, { origin, thread->uncharged, sample });
	thread->uncharged = 0;
}

static void end_interval(struct schedule *schedule, struct followed_thread *thread, u64 time)
{
	thread->current.end = time;
	if (thread->phase == RUNNING) {
		run_until(schedule, thread, time);
		vector_push(&schedule->runs, thread->current);
	} else if (thread->phase == WAITING) {
		const struct sample_copy *copy = &thread->wait_sample;

		vector_push(&schedule->waits, thread->current);
		if (copy->bytes.count)
			vector_last(&schedule->waits)->sample = (struct ordered_record){
				copy->stamp,
				arena_copy(&schedule->samples, copy->bytes.items, copy->bytes.count)
			};
	}
}

static void end_life(struct schedule *schedule, struct followed_thread *thread, u64 time)
{
	end_interval(schedule, thread, time);
	charge(schedule, thread, thread->last_counted, (struct ordered_record){ 0 });
	begin(thread, EXITED, (struct interval){ 0 });
	release_samples(thread);
}

static void switch_out(struct schedule *schedule, struct followed_thread *thread,
		       struct origin origin, bool is_preempted)
{
	enum run_state state = is_preempted ? STATE_RUNNABLE : STATE_SLEEPING;

	if (thread->switch_sample.bytes.count && thread->switch_state != STATE_UNKNOWN)
		state = thread->switch_state;
	if (thread->phase == UNSEEN)
		begin_at_start(schedule, thread, origin, STATE_RUNNING);
	if (thread->phase == RUNNING)
		end_interval(schedule, thread, origin.time);
	begin(thread, WAITING, (struct interval){ origin, .state = state });

	struct sample_copy empty = thread->wait_sample;
	thread->wait_sample = thread->switch_sample;
	thread->switch_sample = empty;
}

static void switch_in(struct schedule *schedule, struct followed_thread *thread,
		      struct origin origin)
{
	if (thread->phase == UNSEEN)
		begin_at_start(schedule, thread, origin, STATE_UNKNOWN);
	else if (thread->phase == UNBORN)
		thread->phase = WAITING;
	/* A thread that is running already has lost its switch out, at a time that is not known. */
	end_interval(schedule, thread, thread->phase == RUNNING ? thread->last_seen : origin.time);
	begin_run(thread, origin);
	thread->switch_sample.bytes.count = 0;
}

static void end_process(struct schedule *schedule, struct origin origin)
{
	size_t kept = 0;

	vector_each (id, &schedule->living) {
		struct followed_thread *thread = &schedule->threads.items[*id];

		if (thread->phase == RUNNING && thread->current.origin.pid == origin.pid)
			end_life(schedule, thread, origin.time);
		thread->is_listed = thread->phase != EXITED || thread->key == origin.tid;
		if (thread->is_listed)
			schedule->living.items[kept++] = *id;
	}
	schedule->living.count = kept;
}

/* A thread that calls exec takes over the id of the main thread, once all others have exited. */
static void exec(struct schedule *schedule, struct followed_thread *main, struct origin origin)
{
	if (main->phase == EXITED)
		end_process(schedule, origin);
	if (main->phase != RUNNING)
		begin_run(main, origin);
}

/* The id 0 is that of every CPU's idle thread, and -1 that of a thread which has lost its own. */
static struct followed_thread *thread_of(struct schedule *schedule, s32 tid)
{
	if (tid <= 0)
		return NULL;

	struct followed_thread *thread = dict_add(&schedule->threads, tid);
	if (!thread->is_listed)
		vector_push(&schedule->living, thread - schedule->threads.items);
	thread->is_listed = true;
	return thread;
}

static void follow_switch(struct schedule *schedule, const struct record *record,
			  struct origin origin)
{
	struct followed_thread *thread = thread_of(schedule, origin.tid);

	schedule->is_of_cpus |= record->type == RECORD_SWITCH_CPU_WIDE;
	if (!thread || thread->phase == EXITED)
		return;
	if (record->misc & MISC_SWITCH_OUT)
		switch_out(schedule, thread, origin, record->misc & MISC_SWITCH_PREEMPT);
	else
		switch_in(schedule, thread, origin);
}

static void follow_task(struct schedule *schedule, const struct record *record,
			struct origin origin)
{
	struct side_band task;
	struct followed_thread *thread =
		side_band_read(&task, record) ? thread_of(schedule, task.tid) : NULL;

	if (!thread)
		return;
	origin.pid = task.pid;
	origin.tid = task.tid;
	if (record->type == RECORD_FORK)
		begin(thread, UNBORN, (struct interval){ origin, .state = STATE_RUNNABLE });
	else if (record->type == RECORD_EXIT)
		end_life(schedule, thread, origin.time);
	else if (record->misc & MISC_COMM_EXEC)
		exec(schedule, thread, origin);
}

static enum run_state state_of_task(u64 task_state)
{
	if (!(task_state & TASK_ANY_BLOCKED))
		return STATE_RUNNABLE;
	return (task_state & (TASK_UNINTERRUPTIBLE | TASK_NOLOAD)) == TASK_UNINTERRUPTIBLE
		       ? STATE_IO_WAIT
		       : STATE_SLEEPING;
}

static void keep_switch_sample(struct schedule *schedule, const struct sample *sample,
			       const struct ordered_record *ordered, size_t size)
{
	struct followed_thread *thread = thread_of(schedule, sample->origin.tid);
	struct span payload = sample->extras.raw;
	u64 task_state = trace_field_number(&schedule->state_field, payload, UINT64_MAX);
	u64 kernel_id = trace_field_number(&schedule->switcher_field, payload, sample->origin.tid);

	if (!thread)
		return;
	dict_add(&schedule->kernel_ids, (s32)kernel_id)->tid = thread->key;
	thread->switch_state = task_state == UINT64_MAX ? STATE_UNKNOWN : state_of_task(task_state);
	thread->switch_sample.stamp = ordered->stamp;
	thread->switch_sample.bytes.count = 0;
	text_bytes(&thread->switch_sample.bytes, ordered->bytes, size);
}

static struct waker waker_of(const struct schedule *schedule, const struct sample *sample,
			     struct stamp stamp)
{
	const struct machine *machine = &schedule->session->machine;
	u64 flags = trace_field_number(&schedule->flags_field, sample->extras.raw, 0);
	s32 pid = sample->origin.pid, tid = sample->origin.tid;

	if (flags & TRACE_IN_HARD_INTERRUPT || (flags & TRACE_IN_SOFT_INTERRUPT && tid <= 0))
		return (struct waker){ WAKER_INTERRUPT };
	if (tid <= 0)
		return (struct waker){ WAKER_UNKNOWN };
	return (struct waker){
		flags & TRACE_IN_SOFT_INTERRUPT ? WAKER_SOFT_INTERRUPT : WAKER_THREAD, pid, tid,
		threads_find(&machine->threads, pid, tid, machine_moment(machine, stamp).moment)
			.since
	};
}

/* The kernel may report one wakeup twice: for the thread that wakes, and for the one that is woken.
 */
static void wake(struct schedule *schedule, const struct sample *sample, struct stamp stamp)
{
	s32 id = (s32)trace_field_number(&schedule->woken_field, sample->extras.raw, 0);
	const struct kernel_id *known = dict_find(&schedule->kernel_ids, id);
	struct followed_thread *thread = known ? dict_find(&schedule->threads, known->tid) : NULL;

	if (thread && thread->phase == WAITING && thread->current.state != STATE_RUNNABLE &&
	    !thread->current.woken) {
		thread->current.woken = stamp.time;
		thread->current.waker = waker_of(schedule, sample, stamp);
	}
}

/* An interrupt may sample a thread during its switch, so a sample does not end a wait. */
static void follow_timer(struct schedule *schedule, struct origin origin,
			 const struct ordered_record *ordered)
{
	struct followed_thread *thread = thread_of(schedule, origin.tid);

	if (thread && (thread->phase == UNSEEN || thread->phase == UNBORN))
		begin_run(thread, origin);
	if (!thread || thread->phase != RUNNING)
		return;
	run_until(schedule, thread, origin.time);
	if (filter_counts(schedule->filter, &origin))
		charge(schedule, thread, origin, *ordered);
}

/* The recorder's own records have no time. A late record counts at the time of its round. */
static bool take_time(struct schedule *schedule, struct origin *origin, struct stamp stamp)
{
	if (!origin->time || origin->time >= FIRST_FAKE_TIME || stamp.time >= FIRST_FAKE_TIME)
		return false;
	origin->time = schedule->end = MAX(stamp.time, schedule->end);
	schedule->start = MIN(schedule->start ?: UINT64_MAX, origin->time);
	return true;
}

static void follow_sample(struct schedule *schedule, const struct record *record,
			  const struct ordered_record *ordered)
{
	const struct events *events = session_events(schedule->session);
	u32 event = events_owner(events, record);
	struct sample sample;

	if (event == NO_ID || !sample_read(&sample, events, event, record) ||
	    !take_time(schedule, &sample.origin, ordered->stamp))
		return;
	if (event == schedule->switches)
		keep_switch_sample(schedule, &sample, ordered, record->size);
	else if (event == schedule->wakeups)
		wake(schedule, &sample, (struct stamp){ schedule->end, ordered->stamp.position });
	else if (event_is_timer(&events->all.items[event]))
		follow_timer(schedule, sample.origin, ordered);
}

static void follow_side_band(struct schedule *schedule, const struct record *record,
			     struct stamp stamp)
{
	const struct events *events = session_events(schedule->session);
	struct origin origin =
		origin_read(&events->all.items[events_owner_or_first(events, record)].attr, record);
	bool is_switch = record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE;
	bool is_task = record->type == RECORD_FORK || record->type == RECORD_EXIT ||
		       record->type == RECORD_COMM;

	if (is_switch && take_time(schedule, &origin, stamp))
		follow_switch(schedule, record, origin);
	else if (is_task && take_time(schedule, &origin, stamp))
		follow_task(schedule, record, origin);
}

void schedule_follow(struct schedule *schedule, const struct ordered_record *records, size_t count)
{
	bool big_endian = session_header(schedule->session)->big_endian;

	forget_findings(schedule);
	for (const struct ordered_record *ordered = records; ordered < records + count; ordered++) {
		struct record record = record_at(ordered->bytes, big_endian);

		if (record.type == RECORD_SAMPLE)
			follow_sample(schedule, &record, ordered);
		else
			follow_side_band(schedule, &record, ordered->stamp);
	}
}

static bool has_timer(const struct events *events)
{
	vector_each (event, &events->all) {
		if (event_is_timer(event))
			return true;
	}
	return false;
}

/* A recorded thread with neither a switch nor a timer's sample has waited from start to end. */
static void add_silent_threads(struct schedule *schedule)
{
	const struct machine *machine = &schedule->session->machine;
	u32 moment = machine_moment(machine, (struct stamp){ schedule->end }).moment;

	vector_each (id, &session_header(schedule->session)->target_threads) {
		s32 tid = (s32)*id;
		const struct thread *known =
			threads_find(&machine->threads, -1, tid, moment).thread;
		struct followed_thread *thread = thread_of(schedule, tid);

		if (known && thread->phase == UNSEEN)
			begin_at_start(schedule, thread,
				       (struct origin){ .pid = known->pid, .tid = tid, .cpu = -1 },
				       STATE_UNKNOWN);
	}
}

void schedule_finish(struct schedule *schedule)
{
	const struct header *header = session_header(schedule->session);

	forget_findings(schedule);
	if (header_spans_recording(header))
		schedule->end = MAX(schedule->end, header->last_sample_time);
	if (schedule->start && has_timer(&header->events))
		add_silent_threads(schedule);
	vector_each (thread, &schedule->threads) {
		thread->current.is_partial = true;
		end_life(schedule, thread, schedule->end);
	}
}
