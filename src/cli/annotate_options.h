/* The options of `perch annotate`. */
#pragma once

#include "cli/section_choice.h"
#include "view/text/annotate/annotate.h"

struct annotate_options {
	const char *function, *type_name;
	struct type_options types;
	bool data_types, code_with_type, type_statistics, instruction_statistics;
	struct filter filter;
	struct section_choice sections;
	struct disassembler disassembler;
	struct source_search sources;
	struct listing_style style;
	enum switch_state shows_source;
	enum switch_state color;
	double percent_limit;
	bool only_source, shows_samples, shows_period, skips_missing, quiet;
};

extern const struct option annotate_option_rows[];
extern const struct option disassembler_options[]; /* into struct disassembler */
extern const struct option type_option_rows[];	   /* into struct type_options */
extern const char annotate_unsupported_options[];

struct annotate_options annotate_options_defaults(void);

/* Completes the style, once all options are in. */
struct error *annotate_options_settle(struct annotate_options *options);
