#include "capture/counters.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "capture/refusal.h"

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "struct attr is handed to the kernel as it is");

static int open_in_kernel(void *data, const struct attr *attr, pid_t tid, int cpu, int leader_fd)
{
	struct attr copy = *attr; /* the kernel may write to it */

	/* Without privileges, a kernel may refuse stacks that could have its own frames in them. */
	if (copy.flags & ATTR_EXCLUDE_KERNEL && copy.sample_type & SAMPLE_CALLCHAIN)
		copy.flags |= ATTR_EXCLUDE_KERNEL_CHAIN;
	return (int)syscall(SYS_perf_event_open, &copy, tid, cpu, leader_fd, PERF_FLAG_FD_CLOEXEC);
}

static int control_in_kernel(void *data, int fd, unsigned long request, uintptr_t argument)
{
	return ioctl(fd, request, argument);
}

static const struct event_calls kernel_calls = { open_in_kernel, control_in_kernel };

static bool control(const struct counters *counters, int fd, unsigned long request,
		    uintptr_t argument)
{
	return counters->calls->control(counters->calls->data, fd, request, argument) == 0;
}

static bool allow_more_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max;
	return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

/* One event on its way into the kernel. */
struct opening {
	struct counters *counters;
	struct plan *plan;
	const struct scope *scope;
	u32 event;
	bool is_settled; /* some counter has its attribute, which may therefore not change */
};

/* Returns 0, or the errno of the last attempt. */
static int try_to_open(struct opening *opening, u32 thread, u32 cpu)
{
	struct counters *counters = opening->counters;
	struct planned_event *event = &opening->plan->events.items[opening->event];
	const struct open_counter *leader =
		dict_find(&counters->all, { opening->event - event->position, thread, cpu });
	int fd;

	if (event->position && !leader)
		return ESRCH;
	while ((fd = counters->calls->open(counters->calls->data, &event->attr, (pid_t)thread,
					   (int)cpu, leader ? leader->fd : -1)) < 0) {
		int cause = errno;

		if (cause == EMFILE && allow_more_files())
			continue;
		if (cause == ESRCH || opening->is_settled ||
		    !refusal_fall_back(event, cause, &opening->plan->arena))
			return cause;
	}

	struct open_counter *counter = dict_add(&counters->all, { opening->event, thread, cpu });
	counter->fd = fd;
	opening->is_settled = true;
	return control(counters, fd, PERF_EVENT_IOC_ID, (uintptr_t)&counter->id) ? 0 : errno;
}

static struct error *open_on_cpu(struct opening *opening, u32 cpu)
{
	const struct scope *scope = opening->scope;

	vector_each (thread, &scope->threads) {
		int cause = try_to_open(opening, *thread, cpu);

		if (cause && cause != ESRCH) /* a thread may exit at any time */
			return refusal_explain(&opening->plan->events.items[opening->event], cause,
					       scope->kind);
	}
	return NULL;
}

static struct error *open_event(struct opening *opening, struct notices *notices)
{
	const struct planned_event *event = &opening->plan->events.items[opening->event];
	const struct pmu *pmu = (event - event->position)->pmu;
	const struct scope *scope = opening->scope;
	const struct attr asked = event->attr;

	vector_each (cpu, event->is_only_for_tracking ? &scope->online : &scope->cpus) {
		if (!pmu || number_set_admits(&pmu->cpus, *cpu))
			TRY(open_on_cpu(opening, *cpu));
	}
	refusal_note_changes(&asked, &event->attr, notices);
	return NULL;
}

struct error *counters_open(struct counters *counters, struct plan *plan, const struct scope *scope,
			    struct notices *notices)
{
	if (!counters->calls)
		counters->calls = &kernel_calls;
	for (u32 event = 0; event < plan->events.count; event++)
		TRY(open_event(&(struct opening){ counters, plan, scope, event }, notices));
	return counters->all.count ? NULL : error_create("the target has exited");
}

static void unmap_rings(struct counters *counters)
{
	vector_each (ring, &counters->rings)
		ring_unmap(&ring->ring);
	dict_deinit(&counters->rings);
}

static bool map_rings(struct counters *counters, size_t size)
{
	unmap_rings(counters);
	vector_each (counter, &counters->all) {
		struct ring *ring = &dict_add(&counters->rings, counter->key.cpu)->ring;

		if (!ring->mapping && !ring_map(ring, counter->fd, size))
			return false;
	}
	return true;
}

struct error *counters_map(struct counters *counters, size_t size, bool may_shrink)
{
	/* The allowance is shared with the user's other recorders, so less may have to do. */
	for (; !map_rings(counters, size); size /= 2) {
		if (!may_shrink || size <= (size_t)sysconf(_SC_PAGESIZE))
			return error_from_errno("cannot map ring buffers of %zu KB (see -m and "
						"kernel.perf_event_mlock_kb)",
						size >> 10);
	}
	vector_each (counter, &counters->all) {
		int owner = dict_add(&counters->rings, counter->key.cpu)->ring.fd;

		if (counter->fd != owner &&
		    !control(counters, counter->fd, PERF_EVENT_IOC_SET_OUTPUT, owner))
			return error_from_errno("cannot share a ring buffer between events");
	}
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

void counters_close(struct counters *counters)
{
	unmap_rings(counters);
	vector_each (counter, &counters->all)
		close(counter->fd);
	dict_deinit(&counters->all);
}
