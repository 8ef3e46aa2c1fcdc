/* The events of a plan as the kernel has them: one counter for each event, thread and CPU. */
#pragma once

#include "capture/plan.h"
#include "capture/ring.h"
#include "capture/scope.h"

/* The system calls, which tests replace to stand in for hardware. Failure is -1 with errno. */
struct event_calls {
	int (*open)(void *data, const struct attr *attr, pid_t tid, int cpu, int leader_fd);
	int (*control)(void *data, int fd, unsigned long request, uintptr_t argument);
	void *data;
};

struct open_counter {
	struct {
		u32 event, thread, cpu;
	} key;
	int fd;
	u64 id;
};

struct cpu_ring {
	u32 key; /* the CPU */
	struct ring ring;
};

struct counters {
	const struct event_calls *calls; /* NULL for the kernel's */
	DICT(struct open_counter) all;
	DICT(struct cpu_ring) rings; /* each shared by all the counters of its CPU */
};

/*
 * Where the kernel offers less than was asked, the event is changed and a notice says so. Call
 * counters_close() even after a failure.
 */
struct error *counters_open(struct counters *counters, struct plan *plan, const struct scope *scope,
			    struct notices *notices);
void counters_close(struct counters *counters);

/* Gives each ring `size` bytes, or fewer if they `may_shrink` and the kernel allows no more. */
struct error *counters_map(struct counters *counters, size_t size, bool may_shrink);

/* Starts or stops one event on all its threads and CPUs. */
struct error *counters_switch(const struct counters *counters, u32 event, bool is_on);
