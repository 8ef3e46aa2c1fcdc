/*
 * Follows each thread on and off its CPU. The kernel takes a sample when a thread is switched out,
 * and writes a record for that switch and for the next switch in. So a wait has the stack of that
 * sample and lasts from one record to the other. This needs the records in time order.
 */
#pragma once

#include "perfdata/tracing.h"
#include "session/sequence.h"

enum run_state {
	STATE_RUNNING,
	STATE_RUNNABLE, /* preempted or woken, and waiting for a CPU */
	STATE_SLEEPING,
	STATE_IO_WAIT,
	STATE_UNKNOWN, /* off the CPU, for a reason that was not recorded */
};

const char *run_state_name(enum run_state state);

enum waker_kind {
	WAKER_UNKNOWN,
	WAKER_THREAD,
	WAKER_SOFT_INTERRUPT, /* that ran on the thread's CPU, perhaps on its behalf */
	WAKER_INTERRUPT,
};

/* What ended a wait. */
struct waker {
	u32 kind; /* enum waker_kind */
	s32 pid, tid;
	u32 moment; /* a moment when the thread had the same name */
};

/* A stretch of one thread's life, either on one CPU or off all CPUs. */
struct interval {
	struct origin origin; /* its time is the start, and its CPU the one that a wait has left */
	u64 end;
	enum run_state state;
	bool is_partial; /* it reaches past an end of the recording */

	u64 woken; /* when a blocked thread became runnable; 0 if that is not known */
	struct waker waker;
	struct ordered_record sample; /* of a wait's switch; its bytes are NULL if there is none */
};

typedef VECTOR(struct interval) interval_vector;

/* Running time, for which a sample of a timer stands. */
struct charge {
	struct origin origin;
	u64 nanoseconds;
	struct ordered_record sample; /* its bytes are NULL if no sample came after that time */
};

struct followed_thread;
struct kernel_id;

struct schedule {
	/* What the last call has found. It is valid until the next, and while the records are. */
	interval_vector runs, waits;
	VECTOR(struct charge) charges;

	interval_vector kept_waits; /* see schedule_keep_waits() */

	u64 start, end; /* of the recording, as far as it has been followed */
	bool is_of_cpus;

	const struct session *session;
	const struct filter *filter;
	u32 switches, wakeups; /* the events that sample those, or NO_ID */
	struct trace_field state_field, switcher_field, woken_field, flags_field;
	DICT(struct followed_thread) threads;
	id_vector living; /* indexes of those; the ones that have exited go at the next search */
	DICT(struct kernel_id) kernel_ids;
	struct arena samples, kept_samples; /* of `waits` and `kept_waits` */
};

/* The event that comes with switch records, or NO_ID. */
u32 schedule_tracking_event(const struct events *events);

/* Whether the event's samples are spread evenly over the time that threads run. */
bool event_is_timer(const struct event *event);

/* Charges leave out the time that the filter does not count. Intervals are always whole. */
void schedule_init(struct schedule *schedule, const struct session *session,
		   const struct filter *filter);
void schedule_deinit(struct schedule *schedule);

/* Takes the next records in time order, which must include the side-band ones. */
void schedule_follow(struct schedule *schedule, const struct ordered_record *records, size_t count);

/*
 * Moves `waits` to `kept_waits`. There they outlast their records, and other threads may read them
 * until this is called again.
 */
void schedule_keep_waits(struct schedule *schedule);

/* Ends the runs and waits that were going on when the recording stopped. */
void schedule_finish(struct schedule *schedule);
