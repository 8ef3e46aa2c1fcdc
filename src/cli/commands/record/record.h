/* `perch record`, for the commands that are variants of it. */
#pragma once

#include "cli/commands/record/record_options.h"
#include "cli/terminal/command.h"

struct record_variant {
	/* These come before record's own rows, and so may take their letters. */
	struct option_table own_options;
	const struct option *letters; /* whose offsets are into struct record_options */

	/* Completes the options. It gets the target of `own_options`, and may end the command. */
	struct error *(*settle)(void *own, struct invocation *invocation,
				struct record_options *options, bool *done);
};

/* As in perf, options that follow `--` are record's own. `variant` is NULL for record itself. */
struct error *record_run(struct invocation *invocation, const struct record_variant *variant);
