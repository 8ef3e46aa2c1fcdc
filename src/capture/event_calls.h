/* The system calls on events, which tests replace to stand in for hardware. */
#pragma once

#include <sys/types.h>

#include "perfdata/attr.h"

/* Each behaves as perf_event_open(), ioctl(), read() or close() does, and gets `data` first. */
struct event_calls {
	int (*open)(void *data, const struct attr *attr, pid_t tid, int cpu, int leader_fd);
	int (*control)(void *data, int fd, unsigned long request, uintptr_t argument);
	ssize_t (*read)(void *data, int fd, void *bytes, size_t size);
	void (*close)(void *data, int fd);
	int (*open_in_cgroup)(void *data, const struct attr *attr, int cgroup_fd, int cpu,
			      int leader_fd);
	void *data;
};

extern const struct event_calls kernel_event_calls;

/* Opens an event for the cgroup in that folder, or for the thread if the folder is NULL. */
int event_calls_open(const struct event_calls *calls, const struct attr *attr, const char *cgroup,
		     u32 thread, u32 cpu, int leader_fd);
