#include "view/text/script/script.h"
#include "analysis/workspace/stream.h"
#include "cli/commands/input.h"
#include "cli/options/help.h"

struct lister {
	struct script_options style;
	struct filter filter;
	u64 shown_records; /* a bit for each type of side-band record to print */
	struct input input;
	struct sample_stream stream;
};

static struct error *parse_fields(void *target, const struct option_value *value)
{
	TRY(option_needs_text(value));
	return script_choose_fields(target, value->text);
}

#define RECORDS_OPTION(name, types)                                                                \
	static struct error *name(void *target, const struct option_value *value)                  \
	{                                                                                          \
		u64 *shown = target;                                                               \
		*shown = value->negated ? *shown & ~(types) : *shown | (types);                    \
		return NULL;                                                                       \
	}

RECORDS_OPTION(show_tasks, BIT(RECORD_COMM) | BIT(RECORD_FORK) | BIT(RECORD_EXIT))
RECORDS_OPTION(show_mmaps, BIT(RECORD_MMAP) | BIT(RECORD_MMAP2))
RECORDS_OPTION(show_switches, BIT(RECORD_SWITCH) | BIT(RECORD_SWITCH_CPU_WIDE))
RECORDS_OPTION(show_losses, BIT(RECORD_LOST))
RECORDS_OPTION(show_namespaces, BIT(RECORD_NAMESPACES))
RECORDS_OPTION(show_cgroups, BIT(RECORD_CGROUP))

#define AT(member) offsetof(struct lister, member)

static const struct option rows[] = {
	{ 'F', "fields", VALUE("FIELDS", parse_fields, AT(style)),
	  "what to print; +FIELD adds and -FIELD removes; hw:, sw:, trace:, raw: or break: first "
	  "for one kind of event",
	  .list_items = script_list_fields },
	{ 'G', "hide-call-graph", FLAG(AT(style.hide_stacks)),
	  "print only the sampled address, not the stack" },
	{ 0, "max-stack", VALUE("N", option_unsigned, AT(style.most_frames)),
	  "print only the innermost N frames" },
	{ 0, "stop-bt", VALUE("NAMES", option_names, AT(style.last_frames)),
	  "end each stack at the first of these functions" },
	{ 0, "max-blocks", VALUE("N", option_unsigned, AT(style.most_blocks)),
	  "with brstackinsn, print only the last N blocks" },
	{ 'v', "verbose", FLAG(AT(style.verbose)),
	  "with brcntr, print the names of events and their counts" },
	{ 0, "ns", FLAG(AT(style.nanoseconds)), "show times in nanoseconds" },
	{ 0, "reltime", FLAG(AT(style.relative_time)), "show times since the first line" },
	{ 0, "deltatime", FLAG(AT(style.delta_time)), "show times since the line before" },
	{ 'L', "Latency", FLAG(AT(style.narrow)), "use narrower columns" },
	{ 0, "full-source-path", FLAG(AT(style.full_source_path)),
	  "show source files with their directories" },
	SHORT_NAMES_ROW(AT(style.short_names)),
	{ 0, "prefix", VALUE("DIR", option_string, AT(input.opening.sources.prefix)),
	  "with srccode, look for source files under this directory" },
	{ 0, "prefix-strip", VALUE("N", option_unsigned, AT(input.opening.sources.stripped)),
	  "and drop the first N directories of their paths" },
	{ 0, "show-kernel-path", FLAG(AT(style.show_kernel_path)),
	  "name the kernel by the file that its symbols came from" },
	{ 0, "show-task-events", SWITCH(show_tasks, AT(shown_records)),
	  "print forks, exits and new names too" },
	{ 0, "show-mmap-events", SWITCH(show_mmaps, AT(shown_records)), "print mappings too" },
	{ 0, "show-switch-events", SWITCH(show_switches, AT(shown_records)),
	  "print context switches too" },
	{ 0, "show-lost-events", SWITCH(show_losses, AT(shown_records)), "print losses too" },
	{ 0, "show-namespace-events", SWITCH(show_namespaces, AT(shown_records)),
	  "print namespaces too" },
	{ 0, "show-cgroup-events", SWITCH(show_cgroups, AT(shown_records)),
	  "print new cgroups too" },
	{ 'D', "dump-raw-trace", FLAG(AT(style.dumps_records)),
	  "print every record too, as bytes and decoded", .yields = true },
	{ 0, "dsos", VALUE("NAMES", option_names, AT(filter.objects)),
	  "show only samples in these binaries" },
	{ 'a', "all-cpus", SWITCH(option_accepted, 0),
	  "changes nothing: perf needs it only to record" },
	{ 0, "merge-callchains", SWITCH(option_only_on, 0) },
	{ 0 },
};

static const char unsupported[] =
	"d/debug-mode g/gen-script l/list s/script addr-range addr2line "
	"call-ret-trace call-trace dlarg dlfilter dump-unsorted-raw-trace graph-function "
	"guest-code guestkallsyms guestmodules guestmount guestvmlinux insn-trace list-dlfilters "
	"per-event-dump show-bpf-events show-round-events show-text-poke-events stitch-lbr "
	"unwind-style xed";

static struct error *parse_and_print(struct invocation *invocation, struct lister *lister)
{
	struct input *input = &lister->input;
	const struct option_table tables[] = { { rows, lister },
					       { filter_options, &lister->filter },
					       { window_options, &lister->filter },
					       { input_options, input },
					       { 0 } };
	bool done = false;

	TRY(command_parse(invocation, &(struct option_set){ tables, unsupported }, &done));
	if (done)
		return NULL;
	if (lister->style.relative_time && lister->style.delta_time)
		return error_create("--reltime and --deltatime are mutually exclusive");
	if (lister->style.dumps_records &&
	    (lister->filter.window.opener || lister->filter.window.closer))
		return error_create(
			"-D prints every record, so it takes neither --switch-on nor --switch-off");
	if (input->opening.sources.stripped && !input->opening.sources.prefix)
		return error_create("--prefix-strip needs --prefix");
	input->opening.session.forgets_exited = true;
	TRY(input_open(input, invocation));
	TRY(workspace_stream(&input->workspace, &lister->filter, lister->shown_records,
			     &lister->stream));

	input_start_output(input, invocation);
	if (input->only_header)
		return NULL;
	if (!invocation->stdout_is_terminal)
		progress_line_start(&input->progress);
	return script_print(&lister->stream, &input->workspace.sources, &lister->style,
			    &invocation->output);
}

/* Removes the words "report gecko", and says whether they were there. */
static bool take_gecko(char **words)
{
	for (; words[0] && words[1]; words++) {
		if (string_equals(words[0], "report") && string_equals(words[1], "gecko")) {
			while ((words[0] = words[2]))
				words++;
			return true;
		}
	}
	return false;
}

static struct error *list_samples(struct invocation *invocation)
{
	struct lister lister = { .style.most_frames = MOST_FRAMES, .input = input_defaults() };
	struct error *error = parse_and_print(invocation, &lister);

	sample_stream_deinit(&lister.stream);
	source_files_add_notices(&lister.input.workspace.sources, &invocation->notices);
	input_close(&lister.input);
	filter_deinit(&lister.filter);
	interner_deinit(&lister.style.last_frames.names);
	return error;
}

static struct error *run(struct invocation *invocation)
{
	if (!take_gecko(invocation->words))
		return list_samples(invocation);
	invocation->command = &gecko_command;
	return gecko_command.run(invocation);
}

static void print_fields(struct text *text)
{
	help_print_list("Fields", script_list_fields, text);
}

const struct command script_command = {
	"script",
	"",
	"print every sample of a recording, in time order",
	run,
	print_fields,
	.instead_of_operands = "of perf's scripts only `report gecko` is supported, and the "
			       "recording is named with -i",
};
