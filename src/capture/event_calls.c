#include "capture/event_calls.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "struct attr is handed to the kernel as it is");

static int open_event(const struct attr *attr, int target, int cpu, int leader_fd,
		      unsigned long flags)
{
	struct attr copy = *attr; /* the kernel may write to it */

	/* Without privileges, a kernel may refuse stacks that could have its own frames in them. */
	if (copy.flags & ATTR_EXCLUDE_KERNEL && copy.sample_type & SAMPLE_CALLCHAIN)
		copy.flags |= ATTR_EXCLUDE_KERNEL_CHAIN;
	return (int)syscall(SYS_perf_event_open, &copy, target, cpu, leader_fd,
			    flags | PERF_FLAG_FD_CLOEXEC);
}

static int open_in_kernel(void *data, const struct attr *attr, pid_t tid, int cpu, int leader_fd)
{
	return open_event(attr, tid, cpu, leader_fd, 0);
}

static int open_in_cgroup(void *data, const struct attr *attr, int cgroup_fd, int cpu,
			  int leader_fd)
{
	return open_event(attr, cgroup_fd, cpu, leader_fd, PERF_FLAG_PID_CGROUP);
}

static int control_in_kernel(void *data, int fd, unsigned long request, uintptr_t argument)
{
	return ioctl(fd, request, argument);
}

static ssize_t read_in_kernel(void *data, int fd, void *bytes, size_t size)
{
	return read(fd, bytes, size);
}

static void close_in_kernel(void *data, int fd)
{
	close(fd);
}

const struct event_calls kernel_event_calls = { open_in_kernel, control_in_kernel, read_in_kernel,
						close_in_kernel, open_in_cgroup };

int event_calls_open(const struct event_calls *calls, const struct attr *attr, const char *cgroup,
		     u32 thread, u32 cpu, int leader_fd)
{
	if (!cgroup)
		return calls->open(calls->data, attr, (pid_t)thread, (int)cpu, leader_fd);

	AUTO_CLOSE int folder = open(cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return folder < 0 ? -1
			  : calls->open_in_cgroup(calls->data, attr, folder, (int)cpu, leader_fd);
}
