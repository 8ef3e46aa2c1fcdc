/* The events of a recording, opened in the kernel for one process and its children, on every CPU.
 */
#pragma once

#include <sys/types.h>

#include "capture/ring.h"
#include "perfdata/header.h"

struct sampling {
	u64 frequency;
	bool with_stacks;
};

struct counters {
	VECTOR(int) fds;
	VECTOR(struct ring) rings; /* one for each CPU, shared by the events */
};

/*
 * Completes the attributes of the header's events and opens them; they start when the process calls
 * exec. Where the kernel offers less than was asked, the event is changed and a notice says so.
 * Call counters_close() even after a failure.
 */
struct error *counters_open(struct counters *counters, struct header *header,
			    const struct sampling *sampling, pid_t pid, struct notices *notices);
void counters_close(struct counters *counters);
