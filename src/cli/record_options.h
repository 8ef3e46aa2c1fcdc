/* The options of `perch record` beyond those that it shares with `top`. */
#pragma once

#include "capture/recorder.h"
#include "cli/options.h"

struct record_options {
	struct recorder_options recorder;
	bool skips_cache, quiet;
};

extern const struct option record_option_rows[];

/* Those of perf's that are refused. */
extern const char record_unsupported_options[];
