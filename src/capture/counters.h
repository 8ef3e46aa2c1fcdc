/* The events of a plan as the kernel has them: one counter for each event, thread and CPU. */
#pragma once

#include "capture/event_calls.h"
#include "capture/plan.h"
#include "capture/ring.h"
#include "capture/scope.h"

struct open_counter {
	struct {
		u32 event, thread, cpu;
	} key;
	int fd;
	u64 id;
	bool writes_backward;
	u64 reported_losses;
};

struct cpu_ring {
	struct {
		u32 cpu, is_backward;
	} key;
	struct ring ring;
};

struct counters {
	const struct event_calls *calls;
	DICT(struct open_counter) all;
	DICT(struct cpu_ring)
	rings; /* each shared by the counters of its CPU that write in its direction */
};

/* The plan has passed its trial. Call counters_close() even after a failure. */
struct error *counters_open(struct counters *counters, const struct plan *plan,
			    const struct scope *scope);
void counters_close(struct counters *counters);

/* Gives each ring `*size` bytes. That is lowered if they `may_shrink` and the kernel allows less.
 */
struct error *counters_map(struct counters *counters, size_t *size, bool may_shrink);

/* Adds the new records of a backward ring, and tells whether the kernel has overwritten others. */
struct error *counters_snapshot(const struct counters *counters, struct ring *ring,
				struct text *records, bool *was_overwritten);

/* Starts or stops one event on all its threads and CPUs. */
struct error *counters_switch(const struct counters *counters, u32 event, bool is_on);

struct counter_state {
	u64 value;
	u64 lost; /* records that found its ring full; 0 if the kernel does not count them */
	bool was_evicted; /* it is pinned, and stopped for good when the PMU had no room for it */
};

struct counter_state counters_read(const struct counters *counters, const struct plan *plan,
				   const struct open_counter *counter);
