/* `perch report --format json` and `csv`. */
#pragma once

#include "analysis/study.h"
#include "cli/input.h"
#include "cli/report_options.h"

option_parser option_data_format; /* enum data_format */

/* Refuses the options that the format has no place for. */
struct error *report_data_settle(struct report_options *options, const struct input *input);

void report_data_print(const struct study *study, const struct query *query,
		       const struct report_options *options, struct input *input,
		       struct invocation *invocation);
