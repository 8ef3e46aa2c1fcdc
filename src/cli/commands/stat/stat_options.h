/* The options of `perch stat`. */
#pragma once

#include "cli/options/options.h"
#include "view/text/counts_text.h"

#define NO_LOG_FD UINT64_MAX

struct stat_options {
	struct count_options counting;
	struct counts_style style;
	u64 repeats; /* 0 for ever */
	const char *before, *after;
	bool syncs;

	const char *path;
	u64 log_fd;
	bool appends, quiet;
	bool shows_summary, clears_screen;
	bool omits_summary_label;
	enum switch_state big_numbers; /* as the command line has it */
};

extern const struct option stat_option_rows[];

/* Those of perf's that are refused. */
extern const char stat_unsupported_options[];

struct stat_options stat_options_defaults(void);
void stat_options_deinit(struct stat_options *options);

/* Checks and completes them, once all are in. */
struct error *stat_options_settle(struct stat_options *options, char *const *command);
