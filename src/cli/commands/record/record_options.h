/* The options of `perch record` beyond those that it shares with `top`. */
#pragma once

#include "capture/recorder.h"
#include "cli/options/options.h"

struct record_options {
	struct recorder_options recorder;
	bool skips_cache, quiet, for_latency;
};

extern const struct option record_option_rows[];

/* Completes them, once all are in. */
struct error *record_options_settle(struct record_options *options);

/* Those of perf's that are refused. */
extern const char record_unsupported_options[];
