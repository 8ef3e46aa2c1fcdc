/*
 * Machines that the tests do not run on: a sysfs tree in "sys", and a kernel that refuses events as
 * Linux and its drivers do, and keeps notes on those that it accepts.
 */
#pragma once

#include <linux/perf_event.h>

#include "capture/capture.h"
#include "capture/counters.h"

/* cpu_core, of type 4, has CPUs 0 and 1; cpu_atom, of type 10, has 2 and 3. */
void build_intel_hybrid(void);

/* Three armv8_cortex PMUs: a55, of type 8, has CPUs 0 and 1; a78 (9) has 2; x1 (10) has 3. */
void build_arm_hybrid(void);

/* One PMU, cpu, for CPUs 0 and 1, whose event numbers lie in two pieces. */
void build_amd(void);

/* Gives cpu_core the events of Alder Lake that need a group: mem-loads-aux and topdown-retiring. */
void add_intel_group_events(void);

/* Gives tracefs sched:sched_switch, with the id 300, and sched:sched_waking, with 301. */
void add_scheduler_tracepoints(void);

/* Whose rules the hardware events must meet. */
enum driver {
	DRIVER_LENIENT, /* only `most_precision` */
	DRIVER_INTEL,
	DRIVER_AMD,
	DRIVER_ARM,
	DRIVER_APPLE,
};

#define LINUX(major, minor) ((major)*100 + (minor))

struct mock_counter {
	struct attr attr;
	u64 id;
	int fd, cpu, leader_fd;
	int ring_fd; /* its own, unless its output was redirected */
	bool is_on;
	u64 cgroup; /* the inode of its folder, or 0 */
	const char *filter;
	u64 lost; /* a test may set these two */
	bool is_in_error;
};

struct hardware {
	/* Set these before opening. */
	struct capture_options options;
	bool is_unprivileged;
	bool forbids_raw_data; /* of tracepoints, as any kernel.perf_event_paranoid above -1 does */
	unsigned most_precision;
	enum driver driver;
	unsigned version; /* of Linux; 0 for the latest */
	bool has_sve;
	struct {
		u64 cpus;   /* a bit for each */
		u32 config; /* without the PMU's type */
	} missing_event;

	VECTOR(struct mock_counter) counters; /* those that are open, from the oldest */
	u64 last_id;
	struct event_calls calls;
	struct capture *capture;
	struct header header;
	struct notices notices;
};

#define AUTO_HARDWARE __attribute__((cleanup(hardware_close)))

/* With these, a capture is of this hardware. */
struct capture_options hardware_options(struct hardware *hardware);

/* Opens a capture of the events, or of the default if NULL. Returns the error's message, or "",
 * until the next call. */
const char *hardware_open(struct hardware *hardware, const char *events);
void hardware_close(struct hardware *hardware);

/* A line for each event: its name, type, config and CPUs, as in "cycles 0 0x0 on 0 1". */
const char *hardware_events(struct hardware *hardware);

#define assert_events(hardware, list, expected)                                                    \
	do {                                                                                       \
		assert_string_equal(hardware_open(hardware, list), "");                            \
		assert_string_equal(hardware_events(hardware), expected);                          \
	} while (0)

/* The first counter of an event of the header. */
struct mock_counter *hardware_counter(const struct hardware *hardware, u32 event);

/* The attribute of that counter, as the kernel's own header reads it. */
struct perf_event_attr hardware_attr(const struct hardware *hardware, u32 event);

/* The texts of the notices, a line for each. */
const char *hardware_notices(struct hardware *hardware);

/* Each running counter on the CPU that can take a sample puts one into its ring. */
void hardware_tick(struct hardware *hardware, int cpu, u64 period);

/* Drains the rings, and writes their records and the losses to perf.data. */
void hardware_save(struct hardware *hardware);
