#include "capture/counters.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/number.h"
#include "capture/host.h"

#define NEWER_FLAGS (ATTR_BUILD_ID | ATTR_KSYMBOL) /* unknown to kernels before 5.12 */
#define PRECISION_FLAGS (UINT64_C(3) << ATTR_PRECISE_SHIFT)

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "struct attr is handed to the kernel as it is");

static void complete_attr(struct attr *attr, const struct sampling *sampling, bool is_first,
			  bool has_company)
{
	attr->size = sizeof(*attr);
	attr->period = sampling->frequency;
	attr->sample_type = SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_PERIOD;
	attr->sample_type |= (sampling->with_stacks ? SAMPLE_CALLCHAIN : 0) |
			     (has_company ? SAMPLE_IDENTIFIER : 0);
	attr->read_format = READ_ID;
	attr->flags |=
		ATTR_DISABLED | ATTR_ENABLE_ON_EXEC | ATTR_INHERIT | ATTR_FREQ | ATTR_SAMPLE_ID_ALL;
	if (is_first)
		attr->flags |= ATTR_MMAP | ATTR_MMAP2 | ATTR_COMM | ATTR_COMM_EXEC | ATTR_TASK |
			       NEWER_FLAGS;
}

static int open_event(const struct attr *attr, pid_t pid, u32 cpu)
{
	struct attr copy = *attr; /* the kernel may write to it */

	/* Without privileges, a kernel may refuse stacks that could have its own frames in them. */
	if (copy.flags & ATTR_EXCLUDE_KERNEL && copy.sample_type & SAMPLE_CALLCHAIN)
		copy.flags |= ATTR_EXCLUDE_KERNEL_CHAIN;
	return (int)syscall(SYS_perf_event_open, &copy, pid, (int)cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool means_unsupported(int cause)
{
	return cause == ENOENT || cause == ENODEV || cause == ENXIO || cause == EOPNOTSUPP;
}

static void rename_after_attr(struct header *header, struct event *event)
{
	event->name = "";
	header_name_events(header);
}

/* Changes the event to something that the kernel may accept. False if there is nothing left to try.
 */
static bool fall_back(struct header *header, struct event *event, int cause,
		      struct notices *notices)
{
	struct attr *attr = &event->attr;

	if (cause == EINVAL && attr->flags & NEWER_FLAGS) {
		attr->flags &= ~NEWER_FLAGS;
	} else if (cause == EACCES && !(attr->flags & (ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_USER))) {
		attr->flags |= ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV;
		rename_after_attr(header, event);
		notices_add(notices, "only user space may be recorded; for the kernel too, run as "
				     "root or set kernel.perf_event_paranoid=1");
	} else if (means_unsupported(cause) && attr->type == TYPE_HARDWARE &&
		   attr->config == PERF_COUNT_HW_CPU_CYCLES) {
		attr->type = TYPE_SOFTWARE;
		attr->config = PERF_COUNT_SW_CPU_CLOCK;
		attr->flags &= ~PRECISION_FLAGS;
		rename_after_attr(header, event);
		notices_add(notices,
			    "this machine cannot sample cycles, so cpu-clock was recorded instead");
	} else {
		return false;
	}
	return true;
}

static struct error *explain_refusal(const struct event *event, int cause)
{
	if (cause == EACCES || cause == EPERM || cause == ENOSYS)
		return error_create(
			"the kernel forbids recording here (%s); see kernel.perf_event_paranoid, "
			"and in a container add CAP_PERFMON",
			strerror(cause));
	if (means_unsupported(cause))
		return error_create("this machine cannot sample %s", event->name);
	return error_create("cannot record %s: %s", event->name, strerror(cause));
}

/* `ring` is the index of the CPU's ring, which the first event maps. */
static struct error *attach(struct counters *counters, struct events *events, u32 event, int fd,
			    size_t ring)
{
	u64 id;

	vector_push(&counters->fds, fd);
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0)
		return error_from_errno("cannot get the id of an event");
	events_add_ids(events, event, cursor_over((struct span){ (u8 *)&id, sizeof(id) }, false));
	if (ring == counters->rings.count)
		return ring_map(vector_extend(&counters->rings, 1), fd);
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, counters->rings.items[ring].fd) != 0)
		return error_from_errno("cannot share a ring buffer between events");
	return NULL;
}

static struct error *open_on_cpus(struct counters *counters, struct header *header, u32 index,
				  const id_vector *cpus, pid_t pid, struct notices *notices)
{
	struct event *event = &header->events.all.items[index];

	for (size_t i = 0; i < cpus->count; i++) {
		int fd;

		while ((fd = open_event(&event->attr, pid, cpus->items[i])) < 0) {
			int cause = errno;

			if (i || !fall_back(header, event, cause, notices))
				return explain_refusal(event, cause);
		}
		TRY(attach(counters, &header->events, index, fd, i));
	}
	return NULL;
}

struct error *counters_open(struct counters *counters, struct header *header,
			    const struct sampling *sampling, pid_t pid, struct notices *notices)
{
	struct sampling allowed = { MIN(sampling->frequency, host_highest_frequency()),
				    sampling->with_stacks };
	size_t count = header->events.all.count;
	id_vector cpus = { 0 };
	struct error *error = host_online_cpus(&cpus);

	*counters = (struct counters){ 0 };
	if (allowed.frequency < sampling->frequency && sampling->frequency != UINT64_MAX)
		notices_add(notices,
			    "the frequency was lowered to %" PRIu64
			    " Hz, the value of kernel.perf_event_max_sample_rate",
			    allowed.frequency);
	for (u32 event = 0; event < count && !error; event++) {
		complete_attr(&header->events.all.items[event].attr, &allowed, event == 0,
			      count > 1);
		error = open_on_cpus(counters, header, event, &cpus, pid, notices);
	}
	vector_deinit(&cpus);
	return error;
}

void counters_close(struct counters *counters)
{
	vector_each (ring, &counters->rings)
		ring_unmap(ring);
	vector_each (fd, &counters->fds)
		file_close_at(fd);
	vector_deinit(&counters->rings);
	vector_deinit(&counters->fds);
}
