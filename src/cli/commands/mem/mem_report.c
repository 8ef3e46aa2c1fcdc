/* `perch mem report`, which is `report --mem-mode -n` with its own choices of keys. */
#include "analysis/workspace/stream.h"
#include "capture/memory_events.h"
#include "cli/commands/mem/mem.h"
#include "cli/commands/report/report.h"
#include "view/text/access_list.h"

#define LOAD_KEYS "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked"
#define STORE_KEYS "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked"
#define TYPE_KEYS "mem,snoop,tlb,type"
#define DERIVED_TYPE_KEYS "access,type"

struct memory_options {
	unsigned operations;
	bool shows_types, lists_samples;
	struct access_list_options list;
};

#define AT(member) offsetof(struct memory_options, member)

static const struct option rows[] = {
	{ 't', "type", VALUE("KINDS", option_memory_operations, AT(operations)),
	  "with store, leave out the columns that only loads have",
	  .choices = "load store load,store" },
	{ 'T', "type-profile", FLAG(AT(shows_types)), "a row for each data type" },
	{ 'p', "phys-data", FLAG(AT(list.shows_physical_addresses)),
	  "add a column of physical addresses" },
	{ 0, "data-page-size", FLAG(AT(list.shows_page_sizes)), "add a column of page sizes" },
	{ 'D', "dump-raw-samples", FLAG(AT(lists_samples)), "list the accesses one by one" },
	{ 0 },
};

static const struct option letters[] = {
	{ 'x', NULL,
	  VALUE("TEXT", option_field_separator, offsetof(struct report_options, style.separator)),
	  "the same as --field-separator" },
	{ 0 },
};

/* report.sort_order is meant for profiles of code. */
static void settle(void *own, struct report *report)
{
	struct report_options *options = &report->options;
	const struct memory_options *memory = own;

	options->query.selection.memory_mode = true;
	options->query.show_samples = true;
	if (!options->asks_for_keys)
		options->query.sort = NULL;
	if (memory->lists_samples)
		error_destroy(option_stdio(&options->browse, &(struct option_value){ 0 }));
}

/* NULL leaves the choice to the query. */
static const char *choose_keys(const struct memory_options *memory, const char *asked,
			       bool is_derived)
{
	if (asked)
		return asked;
	if (memory->shows_types)
		return is_derived ? DERIVED_TYPE_KEYS : TYPE_KEYS;
	if (is_derived)
		return NULL;
	if (memory->operations == MEMORY_STORES)
		return STORE_KEYS;
	return memory->list.shows_physical_addresses || memory->list.shows_page_sizes ? LOAD_KEYS
										      : NULL;
}

static struct error *list_samples(struct memory_options *memory, struct report *report)
{
	const struct selection_options *selection = &report->options.query.selection;
	struct workspace *workspace = &report->input.workspace;
	struct sample_stream stream = { 0 };

	if (report->options.format != FORMAT_TEXT || page_is_wanted(&report->page) ||
	    selection->transforms.count || report->input.paths.count > 1)
		return error_create("-D lists the samples of one recording as text, so it takes "
				    "neither --format, --html nor a transform of stacks");
	TRY(selection_check(selection, workspace_header(workspace)));
	memory->list.separator = report->options.style.separator;
	memory->list.hides_unresolved = selection->hide_unresolved;

	struct error *error = workspace_stream(workspace, &selection->filter, 0, &stream);
	if (!error) {
		input_start_output(&report->input, report->invocation);
		error = access_list_print(&stream, &memory->list, &report->invocation->output);
	}
	sample_stream_deinit(&stream);
	return error;
}

static struct error *check_recorded(const struct access_list_options *wanted,
				    const struct header *header)
{
	u64 recorded = events_sample_types(&header->events);

	if (wanted->shows_physical_addresses && !(recorded & SAMPLE_PHYS_ADDR))
		return error_create("the recording has no physical addresses; record with -p");
	if (wanted->shows_page_sizes && !(recorded & SAMPLE_DATA_PAGE_SIZE))
		return error_create(
			"the recording has no page sizes; record with --data-page-size");
	return NULL;
}

static struct error *prepare(void *own, struct report *report, bool *done)
{
	const struct header *header = workspace_header(&report->input.workspace);
	struct query_options *query = &report->options.query;
	struct memory_options *memory = own;
	const struct access_list_options *wanted = &memory->list;
	bool is_derived = addresses_are_all_derived(header);

	if (is_derived && (wanted->shows_physical_addresses || wanted->shows_page_sizes))
		return error_create("timer samples have neither physical addresses nor page sizes");
	TRY(check_recorded(wanted, header));
	*done = memory->lists_samples;
	if (*done)
		return list_samples(memory, report);
	query->sort = choose_keys(memory, query->sort, is_derived);
	if (query->sort)
		query->sort = arena_format(&report->input.arena, "%s%s%s", query->sort,
					   wanted->shows_physical_addresses ? ",phys_daddr" : "",
					   wanted->shows_page_sizes ? ",data_page_size" : "");
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	struct memory_options memory = { 0 };

	return report_run(invocation,
			  &(struct report_variant){ { rows, &memory }, letters, settle, prepare });
}

const struct command mem_report_command = { "mem report", "[PART OF A FUNCTION'S NAME]",
					    "show which data was accessed, and at what cost", run,
					    report_print_keys };
