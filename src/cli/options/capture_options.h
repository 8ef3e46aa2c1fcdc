/* The options that say what to sample, which `record` and `top` share. */
#pragma once

#include "capture/capture.h"
#include "cli/options/options.h"

/* The target, the events, their rates and their stacks, into struct capture_options. */
extern const struct option capture_option_rows[];

option_parser option_event_filter, option_cgroups; /* struct capture_options */

struct capture_options capture_options_defaults(void);
void capture_options_deinit(struct capture_options *options);

/* Adds the names of the events that all machines share, with spaces between them. */
void capture_list_events(struct text *words);
