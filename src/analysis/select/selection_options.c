/* What follows from the options of a selection, before there is a profile. */
#include "analysis/select/selection.h"
#include "session/event_window.h"
#include "session/sample_access.h"

#define USUAL_PARENT "^sys_|^do_page_fault"

const char *selection_parent_regex(const struct selection_options *options)
{
	return options->parent ? options->parent : USUAL_PARENT;
}

static bool matches_stacks(const struct selection_options *options)
{
	return options->transforms.count || options->ignored_callees || options->only_with_parent;
}

bool selection_shows_all(const struct selection_options *options)
{
	return filter_admits_all(&options->filter) && !matches_stacks(options) &&
	       !options->hide_unresolved;
}

bool selection_chooses_code(const struct selection_options *options)
{
	return filter_detail(&options->filter) != DETAIL_NONE || matches_stacks(options) ||
	       options->filter.parallelism.ranges.count || options->hide_unresolved;
}

bool selection_moves_samples(const struct selection_options *options)
{
	vector_each (transform, &options->transforms) {
		if (transform->kind->removes_frames)
			return true;
	}
	return options->ignored_callees;
}

static struct error *check_weight(const struct selection_options *options,
				  const struct header *header)
{
	u64 sample_types = events_sample_types(&header->events);

	if (options->memory_mode && !(sample_types & SAMPLE_DATA_SRC) &&
	    !addresses_come_from(header, ADDRESSES_DERIVED))
		return error_create(
			"a profile of memory accesses needs the data sources of samples, and the "
			"recording has none; record with -d, or with `perch mem record`");
	if (options->branches && !(sample_types & SAMPLE_BRANCH_STACK))
		return error_create("the recording has no branch stacks; record with -b");
	if (options->branches && options->memory_mode)
		return error_create("--mem-mode and branch stacks are mutually exclusive");
	return NULL;
}

static struct error *check_filter(const struct filter *filter, u64 sample_types)
{
	if (filter->cpus.ranges.count && !(sample_types & SAMPLE_CPU))
		return error_create("--cpu: the samples do not say which CPU took them; record "
				    "with --sample-cpu or -a");
	return NULL;
}

struct error *selection_check_waits(const struct selection_options *options,
				    const struct header *header, const char *asker)
{
	bool has_switches = schedule_tracking_event(&header->events) != NO_ID;
	bool has_recorded_waits = events_with_role(&header->events, ROLE_OFF_CPU) != NO_ID;

	if (!has_switches && (!has_recorded_waits || options->time_use == TIME_WALL))
		return error_create("%s needs the times of context switches, and the recording has "
				    "none; record with `perch record --off-cpu`",
				    asker);
	if (options->branches || options->memory_mode || event_window_is_wanted(&options->filter))
		return error_create("%s takes none of -b, --branch-history, --total-cycles, "
				    "--mem-mode, --switch-on and --switch-off",
				    asker);
	return NULL;
}

struct error *selection_check(const struct selection_options *options, const struct header *header)
{
	u64 sample_types = events_sample_types(&header->events);

	TRY(check_filter(&options->filter, sample_types));
	TRY(check_weight(options, header));
	if (options->time_use)
		TRY(selection_check_waits(options, header,
					  options->time_use == TIME_WALL ? "--wall"
									 : "off-CPU time"));
	if (options->transforms.count && options->branches == BRANCHES_AS_SAMPLES)
		return error_create("--%s works on the stacks of samples, but branches are being "
				    "counted; add --no-branch-stack",
				    options->transforms.items->kind->name);
	if (options->only_with_parent && !selection_has_stacks(options, header))
		return error_create(NO_STACKS_FOR_PARENT);
	return NULL;
}

bool selection_has_stacks(const struct selection_options *options, const struct header *header)
{
	return options->branches ? options->branches == BRANCHES_AS_STACKS
				 : events_sample_types(&header->events) & SAMPLE_CALLCHAIN;
}

struct profile_needs selection_needs(const struct selection_options *options,
				     const struct header *header)
{
	const struct filter *filter = &options->filter;
	bool needs_stacks = matches_stacks(options) && selection_has_stacks(options, header);

	return (struct profile_needs){
		.keep = {
			.branches = options->branches,
			.time_use = options->time_use,
			.facets = (options->memory_mode ? FACET_WEIGHT : 0) |
				  (filter->sockets.ranges.count ? FACET_CPU : 0) |
				  (filter->parallelism.ranges.count ? FACET_PARALLELISM : 0),
			.merges_threads = selection_shows_all(options),
			.marks_returns = options->transforms.count && selection_moves_samples(options),
			.most_frames = needs_stacks ? MIN(options->most_frames, MOST_FRAMES) : 0,
		},
		.detail = matches_stacks(options) || options->hide_unresolved ? DETAIL_SYMBOL : filter_detail(filter),
	};
}
