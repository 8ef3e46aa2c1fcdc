#include "cli/annotate_options.h"

struct annotate_options annotate_options_defaults(void)
{
	return (struct annotate_options){ .types.corrects_skid = true,
					  .style = { .uses_offsets = true, .offset_level = 1 } };
}

static struct error *parse_percent_type(void *target, const struct option_value *value)
{
	int choice = option_choose(value->text,
				   (const char *const[]){ "local-period", "local-hits",
							  "global-period", "global-hits", NULL });

	*(struct percent_type *)target = (struct percent_type){ choice >= 2, choice % 2 };
	return choice >= 0 ? NULL
			   : error_create("it is one of local-period, local-hits, global-period "
					  "and global-hits");
}

static struct error *parse_plain(void *target, const struct option_value *value)
{
	*(enum listing_form *)target = LISTING_PLAIN;
	return NULL;
}

static struct error *parse_simple(void *target, const struct option_value *value)
{
	*(enum listing_form *)target = value->negated ? LISTING_PLAIN : LISTING_SIMPLE;
	return NULL;
}

static struct error *parse_hidden_source(void *target, const struct option_value *value)
{
	*(enum switch_state *)target = value->negated ? SWITCH_ON : SWITCH_OFF;
	return NULL;
}

static struct error *parse_data_type(void *target, const struct option_value *value)
{
	struct annotate_options *options = target;

	options->data_types = !value->negated;
	options->type_name = value->text;
	return NULL;
}

static struct error *parse_type_offset(void *target, const struct option_value *value)
{
	int choice = option_choose(value->text, (const char *const[]){ "decimal", "hex", NULL });

	*(bool *)target = choice == 1;
	return choice >= 0 ? NULL : error_create("it is either decimal or hex");
}

#define AT(member) offsetof(struct annotate_options, member)

const struct option annotate_option_rows[] = {
	{ 's', "symbol", VALUE("NAME", option_string, AT(function)),
	  "the function; its parameters and namespaces may be left out (all with samples)" },
	{ 0, "stdio", SWITCH(parse_plain, AT(style.form)), "print the disassembler's own text" },
	{ 0, "stdio2", SWITCH(parse_simple, AT(style.form)),
	  "print labels, arrows and names, and columns for IPC, cycles and branch counters" },
	{ 0, "source-only", FLAG(AT(only_source)),
	  "print the source in its own order, with inlined code charged to its call" },
	{ 0, "source", SWITCH(option_switch, AT(shows_source)),
	  "put source lines among the instructions (on, but off with --stdio2)" },
	{ 'l', "print-line", FLAG(AT(style.shows_lines)), "first list the costliest source lines" },
	{ 'P', "full-paths", FLAG(AT(style.full_paths)), "show files with their directories" },
	{ 0, "prefix", VALUE("DIR", option_string, AT(sources.prefix)),
	  "look for source files under this directory" },
	{ 0, "prefix-strip", VALUE("N", option_unsigned, AT(sources.stripped)),
	  "first drop this many directories from their paths" },
	{ 0, "asm-raw", FLAG(AT(style.shows_bytes)), "show the bytes of each instruction" },
	{ 0, "min-max-cycles", FLAG(AT(style.shows_cycle_range)),
	  "with --stdio2, add the least and the most cycles of each block" },

	{ 0, "data-type", TAKES_ATTACHED, "NAME", parse_data_type, 0,
	  "print the layout of each type, or of this one, with the cost of its members" },
	{ 0, "code-with-type", FLAG(AT(code_with_type)),
	  "say which member each instruction touches" },
	{ 0, "type-stat", FLAG(AT(type_statistics)),
	  "count the sampled instructions that got no type, by the reason" },
	{ 0, "insn-stat", FLAG(AT(instruction_statistics)),
	  "count those with and without a type, by mnemonic" },

	{ 0, "percent-type", VALUE("TYPE", parse_percent_type, AT(style.percent)),
	  "local or global, then -period or -hits (local-period)" },
	{ 'n', "show-nr-samples", FLAG(AT(shows_samples)),
	  "show counts of samples, not percentages", "annotate.show_nr_samples" },
	{ 0, "show-total-period", FLAG(AT(shows_period)), "show periods, not percentages",
	  "annotate.show_total_period" },
	{ 0, "percent-limit", VALUE("PERCENT", option_percent, AT(percent_limit)),
	  "leave out functions and types under this share of the profile" },
	{ 0, "group", SWITCH(option_grouping, AT(sections.options.grouping)),
	  "show events side by side (on for recorded groups)" },
	{ 0, "skip-empty", FLAG(AT(sections.options.skip_empty)),
	  "leave out the columns of events without samples" },
	{ 0, "skip-missing", FLAG(AT(skips_missing)),
	  "say nothing of functions whose code is missing" },
	{ 'd', "dsos", VALUE("NAMES", option_names, AT(filter.objects)),
	  "show only functions in these binaries" },
	{ 'v', "verbose", FLAG(AT(style.verbose)),
	  "show branch counters as numbers, and all the code that touches a member" },
	{ 'q', "quiet", FLAG(AT(quiet)), "give no notices" },
	{ 0, "stdio-color", TAKES_OPTIONAL, "WHEN", option_color, AT(color),
	  "always, never or auto (auto)", "color.ui" },
	{ 'm', "modules", SWITCH(option_accepted, 0) },

	{ 0, NULL, SWITCH(parse_hidden_source, AT(shows_source)),
	  .config_key = "annotate.hide_src_code" },
	{ 0, NULL, FLAG(AT(style.uses_offsets)), .config_key = "annotate.use_offset" },
	{ 0, NULL, FLAG(AT(style.counts_jumps)), .config_key = "annotate.show_nr_jumps" },
	{ 0, NULL, VALUE(NULL, option_unsigned, AT(style.offset_level)),
	  .config_key = "annotate.offset_level" },
	{ 0 },
};

#undef AT
#define AT(member) offsetof(struct disassembler, member)

const struct option disassembler_options[] = {
	{ 'M', "disassembler-style", VALUE("STYLE", option_string, AT(style)),
	  "intel, or anything that objdump's -M takes (att)", "annotate.disassembler_style" },
	{ 0, "objdump", VALUE("PROGRAM", option_string, AT(objdump)),
	  "disassemble with this program (for x86, none)", "annotate.objdump" },
	{ 0 },
};

#undef AT
#define AT(member) offsetof(struct type_options, member)

const struct option type_option_rows[] = {
	{ 0, "type-offset", VALUE("BASE", parse_type_offset, AT(hex_offsets)),
	  "show offsets in types as decimal or hex (decimal)", "core.type-offset" },
	{ 0, "skid", FLAG(AT(corrects_skid)),
	  "take the type of an imprecise sample from the instruction before it (on)" },
	{ 0 },
};

const char annotate_unsupported_options[] = "D/dump-raw-trace addr2line gtk tui";

struct error *annotate_options_settle(struct annotate_options *options)
{
	struct listing_style *style = &options->style;

	if (options->sources.stripped && !options->sources.prefix)
		return error_create("--prefix-strip needs --prefix");
	style->shows_source = options->shows_source ? options->shows_source == SWITCH_ON
						    : style->form == LISTING_PLAIN;
	if (options->only_source)
		style->form = LISTING_SOURCE;
	style->unit = options->shows_period    ? COST_IN_PERIOD
		      : options->shows_samples ? COST_IN_SAMPLES
					       : COST_IN_PERCENT;
	return NULL;
}
