#include "analysis/workspace/diff.h"
#include "analysis/select/hybrid.h"
#include "cli/commands/diff/diff_options.h"
#include "view/export/document.h"

enum {
	STATUS_REGRESSED = 2,	 /* an error gives 1 */
	MOST_MISSING_PERCENT = 1 /* of a recording's samples, if the gate is to judge it */
};

struct diff {
	struct invocation *invocation;
	struct diff_options options;
	struct diff_workspace recordings;
	bool has_rows;
	bool has_all_sides; /* some event has selected samples in every recording but the baseline
			     */
};

static bool shares_mislead(const struct diff *diff, const struct comparison *comparison,
			   size_t side)
{
	enum computation computation = diff->options.comparison.computation;

	return (computation == COMPUTE_DELTA || computation == COMPUTE_DELTA_ABS) &&
	       diff->options.report.format == FORMAT_TEXT &&
	       comparison_has_event(comparison, side) &&
	       !difference_is_noise(comparison_difference(comparison, ROW_TOTAL, side));
}

static void describe_row(const struct comparison *comparison, u32 row, struct text *text)
{
	if (row == ROW_SELECTED)
		text_add(text, " the sum of all rows");
	for (size_t key = 0; row != ROW_SELECTED && key < comparison->key_count; key++)
		text_format(
			text, " %s",
			comparison_text(comparison, comparison_names(comparison, row)[key].name));
}

static void describe_growth(const struct comparison *comparison, u32 row, size_t side,
			    struct text *text)
{
	struct difference change = comparison_difference(comparison, row, side);

	describe_row(comparison, row, text);
	text_add(text, " grew by ");
	diff_format_period(comparison, change.growth, text);
	if (comparison_has_several_runs(comparison)) {
		text_add(text, " (CI ");
		diff_format_interval(comparison, change.low, change.high, text);
		text_char(text, ')');
	}
	text_format(text, ", which is more than %g%% of the baseline's total",
		    comparison->options->failing_percent);
}

static void fail_for(struct diff *diff, const struct comparison *comparison, u32 row, size_t side)
{
	AUTO_TEXT struct text what = { 0 };

	describe_growth(comparison, row, side, &what);
	notices_add(&diff->invocation->notices, (struct notice){ NOTICE_REGRESSION },
		    "%s: regression in '%s':%s", comparison->sides[side].name,
		    comparison->event_set->title, text_string(&what));
	diff->invocation->status = STATUS_REGRESSED;
}

/* A gate that passes only because the runs are too few or too noisy says so. */
static void add_notice_of_doubt(struct diff *diff, const struct comparison *comparison, size_t side)
{
	u32 row = comparison_worst_suspect(comparison, side);
	AUTO_TEXT struct text what = { 0 };

	if (row == NO_ID)
		return;
	describe_growth(comparison, row, side, &what);
	notices_add(&diff->invocation->notices,
		    (struct notice){ NOTICE_NOT_RECORDED,
				     .cure = "more runs on each side narrow the interval" },
		    "in '%s',%s but within the noise", comparison->event_set->title,
		    text_string(&what));
}

static bool selects_from_all_sides(const struct comparison *comparison)
{
	for (size_t side = 1; side < comparison->side_count; side++) {
		if (!comparison_expense(comparison, ROW_SELECTED, side)->samples)
			return false;
	}
	return true;
}

static void judge(struct diff *diff, const struct comparison *comparison)
{
	diff->has_all_sides |= selects_from_all_sides(comparison);
	diff->has_rows |= comparison->row_count > FIRST_NAMED_ROW;
	if (comparison->row_count == FIRST_NAMED_ROW)
		notices_add(&diff->invocation->notices, (struct notice){ NOTICE_EMPTY },
			    "the filters leave no row of '%s' to compare",
			    comparison->event_set->title);
	for (size_t side = 1; side < comparison->side_count; side++) {
		u32 worst = comparison_worst_failure(comparison, side);

		if (shares_mislead(diff, comparison, side))
			notices_add(&diff->invocation->notices,
				    (struct notice){ NOTICE_INFO,
						     .cure = "-c absolute compares the costs" },
				    "the totals differ, so a row's share can change though its "
				    "cost has not");
		if (worst != NO_ID)
			fail_for(diff, comparison, worst, side);
		else if (comparison_has_several_runs(comparison))
			add_notice_of_doubt(diff, comparison, side);
	}
}

static bool has_gate(const struct diff *diff)
{
	return diff->options.comparison.failing_percent >= 0;
}

static struct error *check_run(const struct diff_workspace *recordings, size_t run)
{
	bool has_any = false;

	vector_each (pairing, &recordings->pairings.all) {
		bool had_samples = pairing->tables[0].has_samples;

		if (had_samples && !pairing->tables[run].has_event)
			return error_create("%s lacks the event '%s' of %s",
					    recordings->runs[run].name,
					    pairing->event_sets[0]->title, recordings->runs->name);
		has_any |= had_samples && pairing->tables[run].has_samples;
	}
	return has_any ? NULL
		       : error_create("no event has samples in both %s and %s",
				      recordings->runs->name, recordings->runs[run].name);
}

/* A recording that went wrong must not pass for one without a regression. */
static struct error *check_gate(const struct diff *diff)
{
	for (size_t run = 1; has_gate(diff) && run < diff->recordings.count; run++)
		TRY(error_within(check_run(&diff->recordings, run), "--fail-above"));
	return NULL;
}

static void add_notice_of_single_runs(const struct diff *diff)
{
	if (has_gate(diff) && diff->recordings.count == diff->recordings.sides.count)
		notices_add(&diff->invocation->notices,
			    (struct notice){
				    NOTICE_NOT_RECORDED,
				    .cure = "record each build five times or more, in turns, and "
					    "give --before FILE... --after FILE..." },
			    "with one run on each side, --fail-above cannot see the noise between "
			    "runs, and may take it for a regression");
}

/* Samples that are missing can hide a regression, or in the baseline can feign one. */
static struct error *check_wholeness(const struct notices *notices)
{
	vector_each (notice, &notices->all) {
		bool is_slight = notice->percent > 0 && notice->percent <= MOST_MISSING_PERCENT;

		if ((notice->kind == NOTICE_LOST || notice->kind == NOTICE_DAMAGED) && !is_slight)
			return error_create("%s is too partial to judge, as %s; record it again",
					    notice->source,
					    notice->kind == NOTICE_LOST
						    ? "too many of its samples were lost"
						    : "it is damaged or cut short");
	}
	return NULL;
}

/* This comes after the comparison, which is worth seeing even if it cannot be judged. */
static struct error *check_verdict(const struct diff *diff)
{
	if (diff->options.report.query.selection.transforms.count && !diff->has_all_sides)
		return error_create("the stack transforms leave a recording nothing to judge; a "
				    "pattern must fit the names of every build");
	if (!diff->has_rows)
		return error_create(
			"the filters leave nothing to judge; -S takes whole names, with "
			"their parameters");
	return check_wholeness(&diff->invocation->notices);
}

/* `document` is NULL for text. */
static void print_comparisons(struct diff *diff, struct document *document)
{
	const struct diff_workspace *recordings = &diff->recordings;
	struct text *text = &diff->invocation->output.text;

	vector_each (pairing, &recordings->pairings.all) {
		struct comparison comparison;

		diff_workspace_compare(recordings, pairing, &diff->options.comparison, &comparison);
		if (!document && pairing != recordings->pairings.all.items &&
		    !diff->invocation->quiet)
			text_char(text, '\n');
		if (document)
			document_add_comparison(document, &comparison);
		else
			diff_print(&comparison, &diff->options.style, text);
		judge(diff, &comparison);
		comparison_deinit(&comparison);
	}
}

static void print_document(struct diff *diff)
{
	struct document document;

	document_init(&document, diff->options.report.format, &diff->invocation->output,
		      diff->recordings.workspaces->session->pool);
	document_begin_diff(&document, diff->recordings.runs, diff->recordings.count,
			    &diff->options.comparison);
	print_comparisons(diff, &document);
	document_end(&document, &diff->invocation->notices);
}

/* The page shows costs, whatever -c says; --fail-above still judges the rows. */
static struct error *show_page(struct diff *diff)
{
	const struct diff_workspace *recordings = &diff->recordings;

	diff->options.comparison.computation = COMPUTE_ABSOLUTE;
	vector_each (pairing, &recordings->pairings.all) {
		struct comparison comparison;

		diff_workspace_compare(recordings, pairing, &diff->options.comparison, &comparison);
		judge(diff, &comparison);
		comparison_deinit(&comparison);
	}
	return page_show_diff(&diff->options.page, recordings, &diff->options.comparison,
			      diff->invocation);
}

/* A hybrid recording may be compared with a plain one: the first that can merge speaks for all. */
static void add_notices_on_merging(const struct diff *diff)
{
	const struct header *header = NULL;

	vector_each (side, &diff->recordings.sides) {
		if (!header || !hybrid_can_merge(header))
			header = workspace_header(&diff->recordings.workspaces[side->first_run]);
	}
	event_set_choice_add_notices(&diff->options.report.event_sets, header,
				     &diff->invocation->notices);
}

static struct error *load(struct diff *diff)
{
	struct diff_options *options = &diff->options;

	TRY(input_prepare(&options->input, diff->invocation));
	input_start_progress(&options->input, diff->invocation);
	TRY(diff_workspace_load(
		&diff->recordings,
		&(struct diff_request){ &options->paths, &options->times, options->before.count,
					options->input.opening, &options->report.query,
					options->comparison.exact_names,
					page_is_wanted(&options->page) }));
	progress_line_stop(&options->input.progress);
	add_notices_on_merging(diff);
	return NULL;
}

static struct error *parse_and_compare(struct diff *diff)
{
	bool done = false;

	TRY(diff_options_parse(&diff->options, diff->invocation, &done));
	if (done)
		return NULL;
	TRY(load(diff));
	TRY(check_gate(diff));
	add_notice_of_single_runs(diff);
	if (page_is_wanted(&diff->options.page)) {
		TRY(show_page(diff));
	} else {
		pager_start(diff->invocation);
		if (diff->options.report.format == FORMAT_TEXT)
			print_comparisons(diff, NULL);
		else
			print_document(diff);
	}
	return has_gate(diff) ? error_within(check_verdict(diff), "--fail-above") : NULL;
}

static struct error *run(struct invocation *invocation)
{
	struct diff diff = { invocation };
	struct error *error = parse_and_compare(&diff);

	output_flush(&invocation->output);
	diff_workspace_close(&diff.recordings);
	diff_options_deinit(&diff.options);
	return error;
}

const struct command diff_command = { "diff", "[[BASELINE] RECORDING...]",
				      "compare recordings with a baseline", run };
