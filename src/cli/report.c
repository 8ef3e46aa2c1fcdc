#include "analysis/hybrid.h"
#include "analysis/keys/lookup.h"
#include "cli/input.h"
#include "cli/report_options.h"
#include "profile/caveats.h"
#include "profile/feed.h"
#include "view/text/header_text.h"
#include "view/text/report_text.h"
#include "view/text/table_text.h"

struct report {
	struct invocation *invocation;
	struct report_options options;
	struct input input;
	struct query query;
	struct profile profile;
	struct sections sections;
};

static struct error *settle_hierarchy(struct report_options *options, struct notices *notices)
{
	if (!options->query.hierarchy || options->sections.hybrid_merge != HYBRID_WITH_PARTS)
		return NULL;
	if (!options->merge_is_from_config)
		return error_create("--hierarchy and --hybrid-merge are mutually exclusive; "
				    "--hybrid-merge=total works with a hierarchy");
	notices_add(notices, "core.hybrid-merge ignored: --hierarchy cannot display merged hybrid "
			     "events; --hybrid-merge=total can");
	options->sections.hybrid_merge = HYBRID_APART;
	return NULL;
}

static struct error *settle_options(struct report *report)
{
	struct invocation *invocation = report->invocation;
	struct report_options *options = &report->options;
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
	bool suits_color = invocation->stdout_is_terminal && !(no_color && *no_color) && terminal &&
			   !string_equals(terminal, "dumb");

	if (invocation->words[0] && invocation->words[1])
		return error_create(
			"unexpected '%s': report takes one word, a part of a function's name",
			invocation->words[1]);
	if (invocation->words[0])
		options->query.symbol_part = invocation->words[0];
	invocation->quiet = options->style.quiet;
	options->style.color =
		options->color == COLOR_ALWAYS || (options->color == COLOR_AUTO && suits_color);
	options->style.time_slices = report->input.times;
	options->sections.lead_member = options->lead_member;
	return settle_hierarchy(options, &invocation->notices);
}

static void remark_on_options(const struct report *report)
{
	const struct header *header = session_header(&report->input.session);
	const struct report_options *options = &report->options;
	struct notices *notices = &report->invocation->notices;
	u64 sample_types = events_sample_types(&header->events);
	bool can_merge = hybrid_can_merge(header);

	if (can_merge && !options->merge_is_chosen)
		notices_add(notices, "this recording has a table for each type of core; "
				     "--hybrid-merge shows them as one");
	if (!can_merge && options->sections.hybrid_merge != HYBRID_APART &&
	    !options->merge_is_from_config)
		notices_add(notices, "--hybrid-merge: no events to merge across core PMUs");
	if (options->asks_for_graphs && !(sample_types & SAMPLE_CALLCHAIN))
		notices_add(
			notices,
			"there are no call graphs, as the recording has no stacks; record with -g");
	if (sample_types & SAMPLE_BRANCH_STACK)
		notices_add(notices, "the recording's branch stacks are not analysed; its samples "
				     "are shown as with --no-branch-stack");
}

static void remark_on_samples(const struct report *report)
{
	const struct session *session = &report->input.session;
	struct coverage coverage = { 0 };

	coverage_add_profile(&coverage, &report->profile);
	if (session->detail == DETAIL_SYMBOL)
		caveats_of_coverage(session, &coverage);
	coverage_deinit(&coverage);
	caveats_of_recording(session, query_ingest_options(&report->query).keep.most_frames);
	if (coverage.samples)
		return;
	if (session->census.records[RECORD_SAMPLE] > session->census.unreadable)
		notices_add(session->notices,
			    "the filters leave none of the samples in %s; check --time and --cpu",
			    session->reader.name);
	else
		notices_add(session->notices, "%s has no samples", session->reader.name);
}

static struct error *plan_sections(struct report *report)
{
	const struct profile *profile = &report->profile;
	AUTO_FREE bool *has_samples = NEW_ARRAY(bool, profile->by_event.count);
	size_t most_members = 0;

	for (size_t event = 0; event < profile->by_event.count; event++)
		has_samples[event] = profile->by_event.items[event].count;
	sections_init(&report->sections, session_header(profile->session), has_samples,
		      &report->options.sections);
	vector_each (section, &report->sections.all)
		most_members = MAX(most_members, section->members);
	if (most_members == 1 && report->options.lead_member)
		return error_create(
			"--group-sort-idx needs a group of events; --group makes one of them all");
	if (most_members && report->options.lead_member >= most_members)
		notices_add(profile->session->notices,
			    "--group-sort-idx: no group has %" PRIu64
			    " members after its leader, so rows go by the leader",
			    report->options.lead_member);
	return NULL;
}

/* The pager and the progress line both want the terminal. */
static struct text *start_output(struct report *report)
{
	struct invocation *invocation = report->invocation;
	const struct input *input = &report->input;

	progress_line_stop(&report->input.progress);
	pager_start(invocation);
	if ((input->shows_header && !invocation->quiet) || input->only_header)
		header_print(session_header(&input->session), input->full_header,
			     &invocation->output.text);
	return &invocation->output.text;
}

static void print_tables(struct report *report)
{
	const struct session *session = &report->input.session;
	struct output *output = &report->invocation->output;
	bool quiet = report->invocation->quiet, is_merged = false;

	progress_begin(session->progress, "adding up", 0);
	vector_each (section, &report->sections.all) {
		struct table table;

		table_init(&table, &report->profile, &report->query, section);
		if (section == report->sections.all.items) {
			start_output(report);
			if (!quiet)
				report_print_opening(session, &report->query,
						     report->input.shows_header, &output->text);
		}
		table_print(&table, &report->options.style, report->input.pool, output);
		table_deinit(&table);
		is_merged |= section->is_merged;
	}
	if (!report->sections.all.count)
		start_output(report);
	else if (!quiet)
		report_print_tip(session, is_merged, &output->text);
}

static struct error *report_stats(struct report *report)
{
	struct session *session = &report->input.session;

	TRY(feed_skip_all(session));
	caveats_of_recording(session, false);
	report_print_stats(session, report->options.sections.skip_empty, start_output(report));
	return NULL;
}

static struct error *report_samples(struct report *report)
{
	struct session *session = &report->input.session;

	TRY(query_compile(&report->query, &report->options.query, session_header(session)));
	remark_on_options(report);
	session->detail = query_detail(&report->query);

	struct ingest_options wanted = query_ingest_options(&report->query);
	TRY(profile_load(&report->profile, session, &wanted));
	remark_on_samples(report);
	TRY(plan_sections(report));
	print_tables(report);
	return NULL;
}

static struct error *parse_and_report(struct report *report)
{
	const struct option_table tables[] = {
		{ report_option_rows, &report->options },
		{ filter_options, &report->options.query.filter },
		{ input_options, &report->input },
		{ 0 },
	};
	bool done = false;

	TRY(command_parse(report->invocation,
			  &(struct option_set){ tables, report_unsupported_options }, &done));
	if (done)
		return NULL;
	TRY(settle_options(report));
	TRY(input_open(&report->input, report->invocation, &report->options.query.filter, false));
	if (report->input.only_header) {
		start_output(report);
		return NULL;
	}
	if (!report->invocation->quiet)
		progress_line_start(&report->input.progress);
	return report->options.only_stats ? report_stats(report) : report_samples(report);
}

static struct error *run(struct invocation *invocation)
{
	struct report report = { invocation, report_options_defaults(), input_defaults() };
	struct error *error = parse_and_report(&report);

	output_flush(&invocation->output);
	sections_deinit(&report.sections);
	profile_deinit(&report.profile);
	query_deinit(&report.query);
	input_close(&report.input);
	report_options_deinit(&report.options);
	return error;
}

static void print_keys(struct text *text)
{
	AUTO_TEXT struct text names = { 0 };

	fields_list_names(&names);
	text_add(text, "\nKeys and fields, beside the fields of recorded tracepoints:\n");
	help_wrap(text, text_string(&names), 2);
}

const struct command report_command = { "report", "[PART OF A FUNCTION'S NAME]",
					"show where a recording's samples fell", run, print_keys };
