#include "cli/terminal/command.h"
#include "cli/terminal/output_file.h"
#include "view/text/catalog_text.h"

struct list_options {
	struct catalog catalog;
	struct catalog_style style;
	const char *path;
};

#define AT(member) offsetof(struct list_options, member)

static const struct option rows[] = {
	{ 'd', "desc", FLAG(AT(style.descriptions)), "describe each event (on)" },
	{ 'v', "long-desc", FLAG(AT(style.descriptions)) },
	{ 0, "details", FLAG(AT(style.encodings)), "show how each event or metric is defined" },
	{ 0, "unit", VALUE("PMU", option_string, AT(catalog.only_pmu)),
	  "list only the events of this PMU" },
	{ 'j', "json", FLAG(AT(style.as_json)), "print JSON" },
	{ 0, "raw-dump", FLAG(AT(style.only_names)), "print only the names, on one line" },
	{ 'o', "output", VALUE("FILE", option_string, AT(path)), "write to this file" },
	{ 0 },
};

static struct error *parse_and_list(struct invocation *invocation, struct list_options *options)
{
	const struct option_table tables[] = { { rows, options }, { 0 } };
	struct output_file file;
	bool done = false;

	TRY(command_parse(invocation, &(struct option_set){ tables, "debug deprecated" }, &done));
	if (done)
		return NULL;
	TRY(catalog_fill(&options->catalog, invocation->words));
	if (!options->catalog.entries.count)
		notices_add(&invocation->notices, (struct notice){ NOTICE_EMPTY },
			    "this machine has no such events%s",
			    pmus_have_core(&options->catalog.plan.pmus)
				    ? ""
				    : ", and its kernel offers no hardware counters");
	if (!options->path) {
		pager_start(invocation);
		catalog_print(&options->catalog, &options->style, &invocation->output.text);
		return NULL;
	}
	TRY(output_file_open(&file, options->path, false));
	catalog_print(&options->catalog, &options->style, &file.output.text);
	return output_file_close(&file, NULL);
}

static struct error *run(struct invocation *invocation)
{
	struct list_options options = {
		.catalog = { "/sys", &kernel_event_calls, &invocation->notices },
		.style.descriptions = true,
	};
	struct error *error = parse_and_list(invocation, &options);

	catalog_deinit(&options.catalog);
	return error;
}

static void print_categories(struct text *text)
{
	text_add(text,
		 "\nCategories:\n  hw  cache  sw  tool  pmu  pfm  tracepoint  metric  metricgroup\n"
		 "  Any other word is a part of a name, or a pattern such as 'sched:*'.\n");
}

const struct command list_command = { "list", "[CATEGORY | PATTERN]...",
				      "list the events that this machine can count", run,
				      print_categories };
