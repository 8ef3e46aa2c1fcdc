/* Events that are being sampled, for `record` and `top` alike. One thread only. */
#pragma once

#include <sys/types.h>

#include "base/number.h"
#include "perfdata/writer.h"

enum stack_method {
	STACKS_NONE,
	STACKS_BY_FRAME_POINTER,
	STACKS_BY_DWARF,
	STACKS_BY_LBR
};

/* With none of these, all CPUs. */
struct target {
	bool all_cpus;
	struct number_set cpus, pids, tids;
	const char *user; /* a name or a number */
	pid_t command;	  /* a child that waits to call exec, or 0 */
};

/* The value of an option that applies to the events which were named before it. */
struct event_qualifier {
	size_t lists; /* how many of the `event_lists` came before it */
	const char *text;
};

typedef VECTOR(struct event_qualifier) qualifier_vector;

struct capture;
struct event_calls;

struct capture_options {
	string_vector event_lists; /* each as for -e; none means cycles:P, or else cpu-clock */
	qualifier_vector filters;  /* of tracepoints; one without a text leaves out perch itself */
	qualifier_vector cgroups;  /* each a list of names, as for -G */
	struct target target;
	u64 frequency; /* UINT64_MAX for the highest */
	enum stack_method stacks;
	bool with_cpu; /* in each sample, even where the target does not call for it */

	bool frequency_is_chosen; /* and so holds for tracepoints too */
	u64 period;		  /* events between samples; 0 to go by the frequency */
	u32 stack_size;		  /* the bytes that STACKS_BY_DWARF copies */
	u64 branches;		  /* a branch_sample_type, or 0 */
	u64 ring_size;		  /* in bytes, a power of two; 0 for the usual */
	u64 user_registers;	  /* a mask, beside those that stacks need */
	bool with_physical_addresses, with_data_page_sizes;
	bool with_addresses, with_weights, with_switches;
	bool with_off_cpu;	/* needs with_switches and with_cpu */
	bool stacks_are_chosen; /* even if the choice is to have none */
	bool ignores_children;
	bool is_never_paused;	     /* which may spare an event for names and mappings */
	bool only_user, only_kernel; /* whatever the modifiers of the events say */
	bool with_cgroups;
	bool with_thread_counts;
	bool starts_paused;
	bool is_drained_late; /* at times, as while a file is being finished */
	bool overwrites;      /* samples stay in their rings, for capture_snapshot() */
	bool has_clock;
	clockid_t clock;

	const char *sysfs;		 /* NULL for /sys */
	const char *cgroupfs;		 /* NULL for where it is mounted */
	const char *arch;		 /* as uname(2) names it; NULL for this machine's */
	const struct event_calls *calls; /* NULL for the kernel's */
};

/*
 * Adds the events and a description of this machine to the header. That and the notices must
 * outlive the capture. Unless it starts paused, sampling starts at once, or when the command calls
 * exec. Where the kernel offers less than was asked, a notice says so. The process's limit on open
 * files is raised as far as it goes. Call capture_close() even after a failure.
 */
struct error *capture_open(struct capture **opened, const struct capture_options *options,
			   struct header *header, struct notices *notices);
void capture_close(struct capture *capture);

/* Writes, without times, the kernel's mappings, the target's present names and mappings, and the
 * cgroups. */
struct error *capture_synthesize(struct capture *capture, struct writer *writer);

/* Returns sooner if a buffer is filling up, or a signal comes. */
void capture_wait(struct capture *capture, int milliseconds);

/* Adds all the records that the kernel has written since the last call. */
void capture_drain(struct capture *capture, struct text *records);

/*
 * Adds the records that a capture which overwrites has in its rings, and that no earlier snapshot
 * had. Those of each CPU are in order. Sets `whole_since` to the time from which no CPU has had any
 * overwritten, which is 0 if none has.
 */
struct error *capture_snapshot(struct capture *capture, struct text *records, u64 *whole_since);

/* Stops or resumes the samples of every event. Names and mappings go on being recorded. */
struct error *capture_pause(struct capture *capture, bool is_paused);

/*
 * Writes how many samples each counter has lost since the last call. The kernel reports a loss in a
 * ring only with the next record that fits, so the last losses are known in no other way.
 */
struct error *capture_write_losses(struct capture *capture, struct writer *writer);

typedef VECTOR(struct thread_count) thread_count_vector;

/*
 * Adds the total of each counter of the events that count for threads. It includes the counts of
 * all that the counter's thread has started. The pid is left 0.
 */
void capture_read_totals(struct capture *capture, thread_count_vector *totals);

/* For a thread of a process that has records: whether events were opened on it or passed to it. */
bool capture_follows_thread(const struct capture *capture, u32 tid);

/* Whether the target was some processes or threads, and all of them have exited. */
bool capture_has_ended(struct capture *capture);
