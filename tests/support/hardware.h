/* Machines that the tests do not run on: a sysfs tree in "sys", and a kernel that keeps notes. */
#pragma once

#include "capture/capture.h"
#include "capture/counters.h"

/* cpu_core, of type 4, has CPUs 0 and 1; cpu_atom, of type 10, has 2 and 3. */
void build_intel_hybrid(void);

/* Three armv8_cortex PMUs: a55, of type 8, has CPUs 0 and 1; a78 (9) has 2; x1 (10) has 3. */
void build_arm_hybrid(void);

/* One PMU, cpu, for CPUs 0 and 1, whose event numbers lie in two pieces. */
void build_amd(void);

struct mock_counter {
	struct attr attr;
	int fd, cpu, leader_fd;
	int ring_fd; /* its own, unless its output was redirected */
	bool is_on;
};

struct hardware {
	/* Set these before opening. */
	struct capture_options options;
	bool is_unprivileged;
	unsigned most_precision;

	VECTOR(struct mock_counter) counters; /* a counter's id is its index plus 1 */
	struct event_calls calls;
	struct capture *capture;
	struct header header;
	struct notices notices;
};

/* With these, a capture is of this hardware. */
struct capture_options hardware_options(struct hardware *hardware);

/* Opens a capture of the events. Returns the error's message, or "", until the next call. */
const char *hardware_open(struct hardware *hardware, const char *events);
void hardware_close(struct hardware *hardware);

/* A line for each event: its name, type, config and CPUs, as in "cycles 0 0x0 on 0 1". */
const char *hardware_events(struct hardware *hardware);

/* Each running counter on the CPU that can take a sample puts one into its ring. */
void hardware_tick(struct hardware *hardware, int cpu, u64 period);

/* Drains the rings into perf.data. */
void hardware_save(struct hardware *hardware);
