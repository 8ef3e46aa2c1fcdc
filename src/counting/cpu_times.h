/* The time that a target has spent in user space and in the kernel, by the kernel's accounts. */
#pragma once

#include "capture/scope.h"

struct cpu_time {
	u64 user, system; /* in nanoseconds */
};

/* Remembers the last times of each process or thread, which vanish from /proc when it exits. */
struct cpu_time_watch {
	VECTOR(struct cpu_time) latest;
};

/* Of all the children that this process has waited for. */
struct cpu_time cpu_time_of_children(void);

/* Of the scope's CPUs, or of its processes with the children that they have waited for. */
struct cpu_time cpu_time_of_scope(struct cpu_time_watch *watch, const struct scope *scope,
				  bool by_thread);

void cpu_time_watch_deinit(struct cpu_time_watch *watch);

/* /proc rounds down to clock ticks and getrusage() does not, so a difference may be negative. */
static inline struct cpu_time cpu_time_since(struct cpu_time from, struct cpu_time to)
{
	return (struct cpu_time){ to.user - MIN(from.user, to.user),
				  to.system - MIN(from.system, to.system) };
}
