/* The options of `perch report`. */
#pragma once

#include "analysis/series.h"
#include "cli/options.h"
#include "view/text/table_layout.h"

enum color_mode {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER
};

struct report_options {
	struct query_options query;
	struct section_options sections;
	struct table_style style;
	enum color_mode color;
	u64 lead_member;
	bool only_stats;
	bool asks_for_graphs; /* on the command line */
	bool merge_is_chosen, merge_is_from_config;
};

extern const struct option report_option_rows[];
extern const char report_unsupported_options[];

struct report_options report_options_defaults(void);
void report_options_deinit(struct report_options *options);
