/* `perch report --waits` and `--timeline`, as text and as data. */
#include "cli/commands/report/report.h"
#include "view/export/document.h"
#include "view/format/selection_text.h"
#include "view/text/timeline_text.h"
#include "view/text/waits_text.h"

enum {
	USUAL_WAITS = 20,
	USUAL_BUCKETS = 100,
	USUAL_HEAT_MAP_LINES = 600,
	MOST_BUCKETS = 10000
};

static struct error *parse_waits(void *target, const struct option_value *value)
{
	u64 *count = target;

	*count = value->negated ? 0 : USUAL_WAITS;
	return !value->text || (parse_unsigned(value->text, UINT32_MAX, count) && *count)
		       ? NULL
		       : error_create("'%s' is not a number of waits", value->text);
}

/* Each list is in the order of its enum. */
static const char *const kinds[] = { "threads", "cpus", NULL };
static const char *const orders[] = { "start", "running", "runnable", "blocked", NULL };
static const char *const others[] = { "heat", NULL };

static void list_timeline_words(struct text *words)
{
	static const char *const *const lists[] = { kinds, orders, others };

	array_each (list, lists) {
		for (const char *const *word = *list; *word; word++)
			text_format(words, "%s ", *word);
	}
}

static struct error *parse_timeline(void *target, const struct option_value *value)
{
	struct time_options *options = target;
	AUTO_ARENA struct arena arena = { 0 };
	u64 count;

	options->shows_timeline = !value->negated;
	for (const char **word = arena_split(&arena, value->text ?: "", ", "); *word; word++) {
		if (option_choose(*word, kinds) >= 0)
			options->timeline.kind = option_choose(*word, kinds);
		else if (option_choose(*word, orders) >= 0)
			options->timeline.order = option_choose(*word, orders);
		else if (option_choose(*word, others) >= 0)
			options->shows_heat_map = true;
		else if (parse_unsigned(*word, MOST_BUCKETS, &count) && count > 1)
			options->timeline.most_buckets = count;
		else
			return error_create("'%s' is none of threads, cpus, heat, start, running, "
					    "runnable, blocked and a number from 2 to %d",
					    *word, MOST_BUCKETS);
	}
	return NULL;
}

const struct option time_option_rows[] = {
	{ 0, "waits", TAKES_ATTACHED, "N", parse_waits, offsetof(struct time_options, most_waits),
	  "list the longest single waits, with their stacks (20)" },
	{ 0, "timeline", TAKES_ATTACHED, "WORDS", parse_timeline, 0,
	  "show what ran when: threads, cpus or heat; sorted by start, running, runnable or "
	  "blocked; "
	  "in at most so many buckets (100)",
	  .list_items = list_timeline_words },
	{ 0 },
};

struct error *report_time_settle(struct report *report)
{
	const struct time_options *time = &report->time;
	struct report_options *options = &report->options;
	struct query_options *query = &options->query;
	const char *name = time->most_waits ? "--waits" : "--timeline";

	if (!report_is_of_time(report))
		return NULL;
	if (time->most_waits && (time->shows_timeline || query->selection.time_use == TIME_WALL))
		return error_create("--waits takes neither --timeline nor --wall");
	if (report_options_skip_samples(options) || options->total_cycles ||
	    page_is_wanted(&report->page) || options->style.separator || query->fields ||
	    query->hierarchy || options->asks_for_keys)
		return error_create("%s takes none of --stats, --tasks, --mmaps, --total-cycles, "
				    "--html, --gtk, -s, -F, -H and -t",
				    name);
	if (report->input.paths.count > 1)
		return error_create("%s takes one recording at a time", name);
	if (time->most_waits)
		query->selection.time_use = TIME_OFF_CPU;
	query->selection.filter.symbol_part = query->rows.symbol_part;
	return NULL;
}

/* `document` is NULL for text. */
static void print_waits(struct report *report, struct document *document)
{
	const struct wait_options options = { report->time.most_waits,
					      report->options.query.percent_limit };
	struct waits waits;

	workspace_waits(&report->input.workspace, &options, &waits);
	if (!waits.count)
		notices_add(&report->invocation->notices, (struct notice){ NOTICE_EMPTY },
			    "no wait is left to list");
	if (document)
		document_begin_waits(document, &waits);
	else
		waits_print(&waits, &report->options.style, &report->invocation->output.text);
	waits_deinit(&waits);
}

static void print_heat_map(struct report *report, const struct timeline *timeline,
			   struct document *document)
{
	struct heat_map map;

	heat_map_init(&map, timeline, report->time.timeline.most_buckets ?: USUAL_HEAT_MAP_LINES);
	if (document)
		document_begin_heat_map(document, &map, timeline);
	else
		heat_map_print(&map, timeline, report->invocation->quiet,
			       &report->invocation->output.text);
	heat_map_deinit(&map);
}

static void print_timeline(struct report *report, struct document *document)
{
	struct workspace *workspace = &report->input.workspace;
	struct timeline_options options = report->time.timeline;
	struct timeline timeline;

	options.most_buckets = options.most_buckets ?: USUAL_BUCKETS;
	options.percent_limit = report->options.query.percent_limit;
	workspace_timeline(workspace, workspace->event_sets.all.items, &options, &timeline);
	if (!timeline.lanes.count)
		notices_add(&report->invocation->notices, (struct notice){ NOTICE_EMPTY },
			    "nothing is left to draw on the timeline");
	if (report->time.shows_heat_map)
		print_heat_map(report, &timeline, document);
	else if (document)
		document_begin_timeline(document, &timeline);
	else
		timeline_print(&timeline, report->invocation->quiet, &report->invocation->output);
	timeline_deinit(&timeline);
}

static struct error *load(struct report *report)
{
	struct workspace *workspace = &report->input.workspace;
	const struct header *header = workspace_header(workspace);
	const struct selection_options *selected = &report->options.query.selection;
	struct profile_needs needs = selection_needs(selected, header);

	if (report->time.shows_timeline) {
		TRY(error_within(
			timeline_check(workspace->session, selected, report->time.timeline.kind),
			"--timeline"));
		timeline_add_needs(&needs, header, &workspace->times);
		if (report->time.shows_heat_map)
			heat_map_fit_needs(&needs, header);
		else
			timeline_fit_needs(&needs, header, &workspace->times,
					   report->time.timeline.most_buckets ?: USUAL_BUCKETS);
	} else {
		TRY(selection_check_waits(selected, header, "--waits"));
		waits_add_needs(&needs);
		needs.keep.longest_waits = report->time.most_waits;
		needs.keep.most_frames = MIN(selected->most_frames, MOST_FRAMES);
	}
	return workspace_load(workspace, selected, &needs);
}

struct error *report_time_print(struct report *report)
{
	struct invocation *invocation = report->invocation;
	void (*print)(struct report *, struct document *) =
		report->time.shows_timeline ? print_timeline : print_waits;
	struct document document;

	TRY(load(report));

	struct text *text = input_start_output(&report->input, invocation);
	if (report->options.format == FORMAT_TEXT) {
		if (!invocation->quiet)
			selection_print_transforms(&report->options.query.selection, text);
		print(report, NULL);
		return NULL;
	}
	document_init(&document, report->options.format, &invocation->output,
		      report->input.workspace.session->pool);
	print(report, &document);
	document_end(&document, &invocation->notices);
	return NULL;
}
