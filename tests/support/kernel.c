#include "support/kernel.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

static void need_event(pid_t pid, int cpu, bool with_kernel, const char *purpose)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 1000000,
		.disabled = true,
		.exclude_kernel = !with_kernel,
	};
	int fd = syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);

	if (fd < 0)
		skip_because("the kernel refuses to sample %s: %s", purpose, strerror(errno));
	close(fd);
}

void need_recording(void)
{
	need_event(0, -1, false, "programs");
}

void need_cpu_recording(void)
{
	need_event(-1, 0, true, "whole CPUs");
}

void need_tracepoints(void)
{
	need_event(0, -1, true, "its own code");
	if (access("/sys/kernel/tracing/events/sched/sched_switch/id", R_OK) != 0)
		skip_because("cannot read tracefs at /sys/kernel/tracing: %s", strerror(errno));
}

void need_breakpoints(void)
{
	static long watched;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = HW_BREAKPOINT_W,
		.bp_addr = (uintptr_t)&watched,
		.bp_len = sizeof(watched),
		.exclude_kernel = true,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	if (fd < 0)
		skip_because("the kernel refuses a breakpoint: %s", strerror(errno));
	close(fd);
}

void need_user_namespaces(void)
{
	if (try_run("unshare -Urm true").status != 0)
		skip_because("%s", last_result().err);
}
