/* The options of `perch report`, of which `top`, `diff` and `export` each take some. */
#pragma once

#include "cli/commands/browse.h"
#include "cli/options/event_set_options.h"
#include "cli/options/listing_options.h"
#include "view/export/data_format.h"
#include "view/format/table_layout.h"

struct report_options {
	struct query_options query;
	struct transform_options transforms;
	struct event_set_choice event_sets;
	struct table_style style;
	struct type_options types;
	struct listing_options listing;
	struct browse_options browse;
	enum data_format format;
	enum switch_state color, branch_mode;
	bool only_stats, only_tasks, only_mappings, total_cycles;
	bool shows_thread_counts, dumps_records;
	bool asks_for_graphs, asks_for_keys; /* on the command line */
};

extern const struct option report_option_rows[];
extern const char report_unsupported_options[];

/* Whether something other than the samples is to be shown. */
static inline bool report_options_skip_samples(const struct report_options *options)
{
	return options->only_stats || options->only_tasks || options->only_mappings ||
	       options->dumps_records;
}

option_parser option_field_separator; /* const char * */
option_parser option_percent_limit;   /* struct query_options */

struct query_options report_query_defaults(void);
struct report_options report_options_defaults(void);
void report_options_deinit(struct report_options *options);

/* Completes them once all are in, and gives the input those that are for its workspace. */
struct error *report_options_settle(struct report_options *options, struct input *input,
				    struct invocation *invocation);

struct ui_options report_options_of_ui(const struct report_options *options,
				       const struct header *header);
