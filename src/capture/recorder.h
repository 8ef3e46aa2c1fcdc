/* Runs a command and writes its samples to a file. */
#pragma once

#include <signal.h>

#include "capture/counters.h"

struct recorder_options {
	const char *path;
	struct sampling sampling;
	char *const *command;
	const volatile sig_atomic_t *interrupted; /* ends the recording early once it is set */
};

struct recorder_result {
	u64 samples, lost, size;
	int command_status;
};

/* `header` brings the events, the version and the command line. An earlier file is kept as
 * PATH.old. */
struct error *recorder_run(const struct recorder_options *options, struct header *header,
			   struct recorder_result *result, struct notices *notices);
