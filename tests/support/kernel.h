/* For the tests that sample real programs: these skip the test where the kernel forbids that. */
#pragma once

#include "support/test.h"

/* `options` are those of `perch record`. */
static inline void need_recording_with(const char *options)
{
	run("perch record -B %s -o probe.data true", options);
	if (strstr(last_result().err, "the kernel forbids recording") ||
	    strstr(last_result().err, "tracefs")) {
		print_message("skipped: %s", last_result().err);
		skip();
	}
}

static inline void need_recording(void)
{
	need_recording_with("-e cpu-clock");
}
