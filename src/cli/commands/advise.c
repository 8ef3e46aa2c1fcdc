/* `perch advise`: better layouts for the structs that have samples. */
#include "analysis/workspace/models.h"
#include "base/suggest.h"
#include "cli/commands/input.h"
#include "cli/options/listing_options.h"
#include "view/export/document.h"
#include "view/format/advice_json.h"
#include "view/text/advice_text.h"
#include "view/text/annotate/types.h"

enum {
	TEXT_WIDTH = 100
};

#define USUAL_PERCENT_LIMIT 1.0

struct advising {
	struct invocation *invocation;
	struct input input;
	struct selection_options selection;
	struct transform_options transforms;
	struct advice_request request; /* with a negative limit until one is given */
	struct advice_style style;
	const char *event;
	bool wants_json, quiet;
};

#define AT(member) offsetof(struct advising, member)

static const struct option rows[] = {
	{ 0, "format", VALUE("FORMAT", option_is_second, AT(wants_json)), "text or json (text)",
	  .choices = "text json" },
	{ 'e', "event", VALUE("NAME", option_string, AT(event)),
	  "weigh by this event (the first whose samples have types)" },
	{ 0, "percent-limit", VALUE("PERCENT", option_percent, AT(request.percent_limit)),
	  "leave out structs under this share of the profile (1, or 0 for a named one)" },
	{ 'd', "dsos", VALUE("NAMES", option_names, AT(selection.filter.objects)),
	  "count only the samples in these binaries" },
	SHORT_NAMES_ROW(AT(style.short_names)),
	{ 'v', "verbose", FLAG(AT(style.is_full)),
	  "show the figures of structs that get no proposal too" },
	{ 'q', "quiet", FLAG(AT(quiet)), "give no notices" },
	{ 0, "stdio", SWITCH(option_accepted, 0), "changes nothing: the advice is always printed" },
	{ 0 },
};

static bool has_event(const struct header *header, const struct event_set *event_set,
		      const char *name)
{
	vector_each (event, &event_set_lead(event_set)->events) {
		const char *own = header->events.all.items[*event].name;

		if (string_starts(own, name) && (!own[strlen(name)] || own[strlen(name)] == ':'))
			return true;
	}
	return string_equals(event_set->title, name);
}

/* Returns NULL only if the event that was asked for is not there. */
static const struct event_set *choose_event_set(struct advising *advising)
{
	struct workspace *workspace = &advising->input.workspace;

	vector_each (event_set, &workspace->event_sets.all) {
		if (advising->event
			    ? has_event(workspace_header(workspace), event_set, advising->event)
			    : workspace_type_coverage(workspace, event_set)
					      .by_outcome[ACCESS_TYPED] > 0)
			return event_set;
	}
	return advising->event ? NULL : workspace->event_sets.all.items;
}

static struct error *explain_unknown_name(struct advising *advising,
					  const struct event_set *event_set)
{
	struct suggestion suggestion = { .typed = advising->request.name };

	vector_each (hot, &workspace_hot_types(&advising->input.workspace, event_set)->all) {
		const char *word = strchr(hot->type->name, ' ');

		if (hot->type->kind == DATA_STRUCT)
			suggestion_offer(&suggestion, word && !strchr(suggestion.typed, ' ')
							      ? word + 1
							      : hot->type->name);
	}
	if (suggestion.best && !string_equals(suggestion.best, suggestion.typed))
		return error_create("no struct called '%s' has samples; did you mean '%s'?",
				    suggestion.typed, suggestion.best);
	return error_create(
		"no struct called '%s' has %ssamples; `perch report -s type` lists those that do",
		suggestion.typed, advising->request.percent_limit ? "enough " : "");
}

static const char *recording_name(const struct advising *advising)
{
	const string_vector *paths = &advising->input.paths;

	return paths->count && !string_equals(paths->items[0], "-") ? paths->items[0] : "perf.data";
}

static void print_text(struct advising *advising, const struct advice_list *list, struct text *text)
{
	const struct event_set *event_set = list->costs->event_set;
	struct type_coverage coverage =
		workspace_type_coverage(&advising->input.workspace, event_set);
	bool has_proposal = false;

	if (!advising->quiet) {
		text_format(text, "# Event '%s'\n", event_set->title);
		type_coverage_print(&coverage, text);
		text_char(text, '\n');
	}
	vector_each (advice, &list->all) {
		text_add(text, advice == list->all.items ? "" : "\n");
		advice_print_heading(list, advice, &advising->style, text);
		advice_print_details(list, advice, &advising->style, text);
		has_proposal |= advice->verdict == VERDICT_REORDER;
	}
	if (!list->all.count)
		text_format(text, "Nothing to advise on: no struct has %g%% of the samples.\n",
			    advising->request.percent_limit);
	if (has_proposal) {
		text_char(text, '\n');
		advice_print_measurement(recording_name(advising), text);
	}
}

static void print_json(struct advising *advising, const struct advice_list *list, struct text *text)
{
	AUTO_TEXT struct text command = { 0 };

	json_init();
	advice_format_measurement(recording_name(advising), &command);
	json_open_list(json_pack("{si ss so so so}", "version", DOCUMENT_VERSION, "kind", "advice",
				 "recordings",
				 document_recordings(advising->input.workspace.session), "event",
				 json_of_string(list->costs->event_set->title), "measure_with",
				 json_of_string(text_string(&command))),
		       "types", text);
	for (size_t i = 0; i < list->all.count; i++) {
		json_start_item(i, text);
		json_write(json_of_advice(list, &list->all.items[i]), text);
	}
	json_close_list(
		json_pack("{so}", "notices", json_of_notices(&advising->invocation->notices)),
		text);
	text_char(text, '\n');
}

static struct error *advise(struct advising *advising)
{
	const struct event_set *event_set = choose_event_set(advising);
	struct advice_list list;
	struct error *error = NULL;

	if (!event_set && advising->event)
		return error_create(
			"there is no event '%s'; `perch evlist` lists those of the recording",
			advising->event);
	if (!event_set)
		return error_create("the recording has no samples");
	workspace_advice(&advising->input.workspace, event_set, &advising->request, &list);
	if (advising->request.name && !list.all.count)
		error = explain_unknown_name(advising, event_set);
	else
		(advising->wants_json ? print_json : print_text)(
			advising, &list,
			input_start_output(&advising->input, advising->invocation));
	advice_list_deinit(&list);
	return error;
}

static struct error *load(struct advising *advising)
{
	struct workspace *workspace = &advising->input.workspace;
	struct profile_needs needs =
		selection_needs(&advising->selection, workspace_header(workspace));

	sharing_add_needs(workspace_header(workspace), &needs);
	input_start_progress(&advising->input, advising->invocation);
	return workspace_load(workspace, &advising->selection, &needs);
}

/* The name may come as two words, as in `perch advise struct order`. */
static struct error *settle_options(struct advising *advising)
{
	char **words = advising->invocation->words;
	struct advice_request *request = &advising->request;

	if (words[0] && words[1] &&
	    (string_equals(words[0], "struct") || string_equals(words[0], "class")))
		words++;
	if (words[0] && words[1])
		return error_create("unexpected '%s': advise takes the name of one struct",
				    words[1]);
	if (advising->wants_json && (advising->input.shows_header || advising->input.only_header))
		return error_create("the header is text, so it cannot go with --format json");
	request->name = words[0];
	if (request->percent_limit < 0)
		request->percent_limit = request->name ? 0 : USUAL_PERCENT_LIMIT;
	advising->style.is_full |= request->name != NULL;
	advising->invocation->quiet = advising->quiet;
	transform_options_list(&advising->transforms, &advising->selection.transforms);
	return NULL;
}

static struct error *parse_and_advise(struct advising *advising)
{
	const struct option_table tables[] = {
		{ rows, advising },
		{ type_option_rows, &advising->input.opening.types, "skid" },
		{ filter_options, &advising->selection.filter },
		transform_options_table(&advising->transforms),
		{ input_options, &advising->input },
		{ 0 },
	};
	bool done = false;

	TRY(command_parse(advising->invocation, &(struct option_set){ tables, "" }, &done));
	if (done)
		return NULL;
	TRY(settle_options(advising));
	TRY(input_open(&advising->input, advising->invocation));
	if (advising->input.only_header) {
		input_start_output(&advising->input, advising->invocation);
		return NULL;
	}
	TRY(load(advising));
	return advise(advising);
}

/* A layout serves every type of core, and each member of a group can be chosen alone. */
static struct error *run(struct invocation *invocation)
{
	struct advising advising = { invocation,
				     input_defaults(),
				     { .most_frames = MOST_FRAMES },
				     transform_options_create(),
				     .request.percent_limit = -1,
				     .style.width = TEXT_WIDTH };

	advising.input.adds_up = true;
	advising.input.opening.types.corrects_skid = true;
	advising.input.opening.types.revisits_code = true;
	advising.input.opening.event_sets =
		(struct event_set_options){ HYBRID_TOTAL_ONLY, GROUP_NOTHING };

	struct error *error = parse_and_advise(&advising);
	output_flush(&invocation->output);
	input_close(&advising.input);
	selection_options_deinit(&advising.selection);
	transform_options_destroy(&advising.transforms);
	return error;
}

const struct command advise_command = { "advise", "[TYPE]",
					"propose a better layout for the hottest structs", run };
