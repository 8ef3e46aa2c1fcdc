#include "analysis/query/lookup.h"
#include "cli/commands/top/top.h"
#include "cli/options/capture_options.h"

struct top_options top_options_defaults(void)
{
	struct top_options options = { capture_options_defaults(), report_options_defaults(),
				       .delay = 2 * NS_PER_SECOND };

	options.capture.with_cpu = true;
	options.report.event_sets.options.skip_empty = false;
	options.report.event_sets.options.skips_dummies = true;
	return options;
}

void top_options_deinit(struct top_options *options)
{
	capture_options_deinit(&options->capture);
	report_options_deinit(&options->report);
}

static struct error *parse_delay(void *target, const struct option_value *value)
{
	u64 *delay = target;

	TRY(option_needs_text(value));
	return parse_seconds(value->text, delay) && *delay >= NS_PER_SECOND / 100 &&
			       *delay <= 86400 * NS_PER_SECOND
		       ? NULL
		       : error_create("'%s' is not a number of seconds from 0.01 to 86400",
				      value->text);
}

#define AT(member) offsetof(struct top_options, member)
#define IN_QUERY(member) AT(report.query.member)

const struct option top_option_rows[] = {
	{ 'i', "no-inherit", FLAG(AT(capture.ignores_children)),
	  "leave out the target's new children" },
	{ 'd', "delay", VALUE("SECONDS", parse_delay, AT(delay)),
	  "the time between refreshes (2)" },
	{ 'z', "zero", FLAG(AT(zeroes)),
	  "clear the counts at every refresh, rather than let them decay" },
	{ 0, "iterations", VALUE("N", option_unsigned, AT(iterations)),
	  "print text this often, then exit" },
	{ 'E', "entries", VALUE("N", option_unsigned, AT(rows)),
	  "print this many rows (what fits the terminal, or 20)" },
	{ 0, "sym-annotate", VALUE("NAME", option_string, AT(annotated)),
	  "print this function's instructions in place of the rows" },
	{ 0, "bpf-event", SWITCH(option_only_off, 0) },
	BROWSE_CONFIG_ROW("tui.top", AT(report.browse.is_configured_off)),

	{ 's', "sort", VALUE("KEYS", option_string, IN_QUERY(sort)),
	  "what makes a row (dso,symbol)", .list_items = fields_list_names },
	{ 0, "children", FLAG(IN_QUERY(children)),
	  "with -g, add the cost of callees to their callers (on)", "top.children" },
	{ 0, "percent-limit", VALUE("PERCENT", option_percent_limit, AT(report.query)),
	  "hide rows and call graph branches under this share" },
	{ 'K', "hide_kernel_symbols", FLAG(IN_QUERY(selection.filter.hides_kernel)),
	  "do not count the kernel" },
	{ 'U', "hide_user_symbols", FLAG(IN_QUERY(selection.filter.hides_user)),
	  "do not count user space" },
	{ 0 },
};

const char top_unsupported_options[] =
	"b/branch-any D/dump-symtab f/count-filter j/branch-filter r/realtime addr2line "
	"branch-history namespaces num-thread-synthesize overwrite "
	"proc-map-timeout show-on-off-events stitch-lbr switch-off switch-on";
