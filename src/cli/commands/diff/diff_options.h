/* The options of `perch diff`. */
#pragma once

#include "cli/commands/input.h"
#include "cli/commands/page.h"
#include "cli/commands/report_options.h"
#include "view/text/diff_text.h"

struct diff_options {
	struct report_options report; /* those that the two commands share */
	struct input input;	      /* its own workspace is not used */
	struct comparison_options comparison;
	struct diff_style style;
	struct page_options page;
	bool has_computation; /* from -c or the configuration */
	string_vector before, after;
	string_vector paths, times; /* by run; a time may be NULL */
	struct arena arena;
};

/* Sets *done as command_parse() does. Call diff_options_deinit() even after a failure. */
struct error *diff_options_parse(struct diff_options *options, struct invocation *invocation,
				 bool *done);
void diff_options_deinit(struct diff_options *options);
