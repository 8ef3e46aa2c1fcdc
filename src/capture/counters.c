#include "capture/counters.h"

#include <assert.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include "capture/refusal.h"

enum {
	SIDE_BAND_RING_SIZE = 256 << 10 /* beside a backward ring, which takes the samples */
};

static bool control(const struct counters *counters, int fd, unsigned long request,
		    uintptr_t argument)
{
	return counters->calls->control(counters->calls->data, fd, request, argument) == 0;
}

/* Returns 0, which it also does if the thread has exited, or else an errno. */
static int open_counter(struct counters *counters, const struct plan *plan, u32 index, u32 thread,
			u32 cpu)
{
	const struct planned_event *event = &plan->events.items[index];
	const struct open_counter *leader =
		dict_find(&counters->all, { index - event->position, thread, cpu });

	if (event->position && !leader)
		return 0;

	int fd = event_calls_open(counters->calls, &event->attr, planned_leader(event)->cgroup,
				  thread, cpu, leader ? leader->fd : -1);
	/* ENODEV comes if the thread has exited since the leader was opened. */
	if (fd < 0)
		return errno == ESRCH || (errno == ENODEV && leader) ? 0 : errno;

	struct open_counter *counter = dict_add(&counters->all, { index, thread, cpu });
	counter->fd = fd;
	counter->writes_backward = event->attr.flags & ATTR_WRITE_BACKWARD;
	return control(counters, fd, PERF_EVENT_IOC_ID, (uintptr_t)&counter->id) ? 0 : errno;
}

static struct error *open_event(struct counters *counters, const struct plan *plan, u32 index,
				const struct scope *scope)
{
	const struct planned_event *event = &plan->events.items[index];

	vector_each (cpu, event->is_only_for_tracking ? &scope->online : &scope->cpus) {
		if (!planned_event_runs_on(event, *cpu))
			continue;
		vector_each (thread, &scope->threads) {
			int cause = open_counter(counters, plan, index, *thread, *cpu);

			if (cause && planned_leader(event)->cgroup)
				return error_within(refusal_explain(event, cause, scope->kind),
						    "in the cgroup %s",
						    planned_leader(event)->cgroup);
			if (cause)
				return refusal_explain(event, cause, scope->kind);
		}
	}
	return NULL;
}

static struct error *set_filters(const struct counters *counters, const struct plan *plan)
{
	vector_each (counter, &counters->all) {
		const struct planned_event *event = &plan->events.items[counter->key.event];

		if (event->filter && !control(counters, counter->fd, PERF_EVENT_IOC_SET_FILTER,
					      (uintptr_t)event->filter))
			return refusal_of_filter(event, errno);
	}
	return NULL;
}

struct error *counters_open(struct counters *counters, const struct plan *plan,
			    const struct scope *scope)
{
	for (u32 index = 0; index < plan->events.count; index++)
		TRY(open_event(counters, plan, index, scope));
	return counters->all.count ? set_filters(counters, plan)
				   : error_create("the target has exited");
}

static void unmap_rings(struct counters *counters)
{
	vector_each (ring, &counters->rings)
		ring_unmap(&ring->ring);
	dict_deinit(&counters->rings);
}

static struct ring *ring_of(struct counters *counters, const struct open_counter *counter)
{
	return &dict_add(&counters->rings, { counter->key.cpu, counter->writes_backward })->ring;
}

static bool map_rings(struct counters *counters, size_t size, bool may_shrink)
{
	size_t side_band_size = may_shrink ? MIN(size, SIDE_BAND_RING_SIZE) : SIDE_BAND_RING_SIZE;
	bool overwrites = false;

	unmap_rings(counters);
	vector_each (counter, &counters->all)
		overwrites |= counter->writes_backward;
	vector_each (counter, &counters->all) {
		struct ring *ring = ring_of(counters, counter);
		bool is_for_side_band = overwrites && !counter->writes_backward;

		if (!ring->mapping &&
		    !ring_map(ring, counter->fd, is_for_side_band ? side_band_size : size,
			      counter->writes_backward))
			return false;
	}
	return true;
}

struct error *counters_map(struct counters *counters, size_t *size, bool may_shrink)
{
	/* The allowance is shared with the user's other recorders, so less may have to do. */
	for (; !map_rings(counters, *size, may_shrink); *size /= 2) {
		if (!may_shrink || *size <= (size_t)sysconf(_SC_PAGESIZE))
			return error_from_errno("cannot map ring buffers of %zu KB (see -m and "
						"kernel.perf_event_mlock_kb)",
						*size >> 10);
	}
	vector_each (counter, &counters->all) {
		int owner = ring_of(counters, counter)->fd;

		if (counter->fd != owner &&
		    !control(counters, counter->fd, PERF_EVENT_IOC_SET_OUTPUT, owner))
			return error_from_errno("cannot share a ring buffer between events");
	}
	return NULL;
}

/* The samples that come while the ring is paused are lost, so it is only copied meanwhile. */
struct error *counters_snapshot(const struct counters *counters, struct ring *ring,
				struct text *records, bool *was_overwritten)
{
	AUTO_TEXT struct text copy = { 0 };

	vector_extend(&copy, ring->size); /* which takes the page faults beforehand */
	copy.count = 0;
	if (!control(counters, ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, true))
		return error_from_errno("cannot pause a ring buffer");
	*was_overwritten = ring_copy_backward(ring, &copy);
	if (!control(counters, ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, false))
		return error_from_errno("cannot resume a ring buffer");
	ring_reverse_records(&copy, records);
	return NULL;
}

struct error *counters_switch(const struct counters *counters, u32 event, bool is_on)
{
	unsigned long request = is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;

	vector_each (counter, &counters->all) {
		if (counter->key.event == event && !control(counters, counter->fd, request, 0))
			return error_from_errno("cannot %s an event", is_on ? "start" : "stop");
	}
	return NULL;
}

/* With READ_GROUP, the number of members comes first and each of them has a reading. */
struct counter_state counters_read(const struct counters *counters, const struct plan *plan,
				   const struct open_counter *counter)
{
	enum {
		VALUE,
		ID,
		LOST,
		READING_WORDS
	};
	const struct planned_event *event = &plan->events.items[counter->key.event];
	u64 format = event->attr.read_format;
	size_t room = 1 + (size_t)READING_WORDS * planned_leader(event)->group_size;
	AUTO_FREE u64 *words = memory_resize(NULL, room, sizeof(u64));
	ssize_t size = counters->calls->read(counters->calls->data, counter->fd, words,
					     room * sizeof(u64));
	struct counter_state state = { .was_evicted =
					       size == 0 && event->attr.flags & ATTR_PINNED };
	size_t count = size > 0 ? size / sizeof(u64) : 0;
	size_t reading = format & READ_LOST ? READING_WORDS : LOST;

	assert((format & ~(u64)(READ_GROUP | READ_LOST)) == READ_ID);
	for (size_t at = !!(format & READ_GROUP); at + reading <= count; at += reading) {
		if (words[at + ID] != counter->id)
			continue;
		state.value = words[at + VALUE];
		state.lost = format & READ_LOST ? words[at + LOST] : 0;
	}
	return state;
}

void counters_close(struct counters *counters)
{
	unmap_rings(counters);
	vector_each (counter, &counters->all)
		counters->calls->close(counters->calls->data, counter->fd);
	dict_deinit(&counters->all);
}
