/* Reading a workspace's source into a profile, and selecting from that. */
#include "analysis/workspace/models.h"
#include "analysis/workspace/source.h"
#include "profile/notices.h"
#include "session/feed.h"

void workspace_widen_needs(const struct workspace *workspace,
			   const struct selection_options *selected, struct profile_needs *needs)
{
	u64 sample_types = events_sample_types(&workspace_header(workspace)->events);
	struct tally_options *keep = &needs->keep;

	needs->detail = DETAIL_SYMBOL;
	needs->types = true;
	needs->forecast.only_lines = false;
	keep->merges_threads = false;
	keep->marks_returns = true;
	keep->facets |= sample_types & SAMPLE_BRANCH_STACK ? FACET_BRANCHES : 0;
	if (sample_types & SAMPLE_CALLCHAIN && !keep->branches)
		keep->most_frames = MIN(selected->most_frames, MOST_FRAMES);
	/* Registers that come with copies of the stack were recorded for unwinding. */
	if (!workspace->live && !(sample_types & SAMPLE_STACK_USER))
		sharing_add_needs(workspace_header(workspace), needs);
}

static void unselect(struct workspace *workspace)
{
	workspace_drop_models(workspace);
	selection_deinit(&workspace->selection);
	workspace->selection = (struct selection){ 0 };
}

void workspace_unload(struct workspace *workspace)
{
	unselect(workspace);
	typing_deinit(&workspace->typing);
	event_sets_deinit(&workspace->event_sets);
	profile_deinit(&workspace->profile);
	workspace->typing = (struct typing){ 0 };
	workspace->event_sets = (struct event_sets){ 0 };
	workspace->profile = (struct profile){ 0 };
}

/* Percentages of time are of one recording, so each workspace has worked out its own ranges. */
static void adopt_options(struct workspace *workspace, const struct selection_options *selected)
{
	workspace->selected = *selected;
	workspace->selected.filter.times = workspace->times;
}

void workspace_select(struct workspace *workspace, const struct selection_options *selected)
{
	assert(workspace->profile.session);
	unselect(workspace);
	adopt_options(workspace, selected);
	if (selection_moves_samples(selected))
		profile_add_call_sites(&workspace->profile);
	selection_init(&workspace->selection, &workspace->profile, &workspace->selected);
}

static void note_sampled_events(struct workspace *workspace)
{
	const struct profile *profile = &workspace->profile;

	if (workspace->live)
		workspace->has_samples.count = 0;
	for (size_t event = 0; event < profile->by_event.count; event++) {
		if (event == workspace->has_samples.count)
			vector_push(&workspace->has_samples, false);
		workspace->has_samples.items[event] |= profile->by_event.items[event].count > 0;
	}
}

void workspace_sort_groups_by(struct workspace *workspace, u64 member)
{
	workspace_drop_models(workspace);
	workspace->options.event_sets.lead_member = member;
	workspace->options.event_sets.time_use = workspace->held.keep.time_use;
	event_sets_deinit(&workspace->event_sets);
	event_sets_init(&workspace->event_sets, workspace_header(workspace),
			workspace->has_samples.items, &workspace->options.event_sets);
}

static struct error *choose_event_sets(struct workspace *workspace)
{
	u64 lead = workspace->options.event_sets.lead_member;
	size_t most_members = 0;

	note_sampled_events(workspace);
	workspace_sort_groups_by(workspace, lead);
	vector_each (event_set, &workspace->event_sets.all)
		most_members = MAX(most_members, event_set->members);
	if (most_members == 1 && lead)
		return error_create(
			"--group-sort-idx needs a group of events; --group makes one of them all");
	if (most_members && lead >= most_members)
		notices_add(&workspace->notices, (struct notice){ NOTICE_IGNORED },
			    "--group-sort-idx: no group has %" PRIu64
			    " members after its leader, so rows go by the leader",
			    lead);
	return NULL;
}

static struct error *load_profile(struct workspace *workspace, const struct merge_source *earlier)
{
	const struct ingest_options options = { workspace->held.keep, &workspace->selected.filter,
						&workspace->links, earlier };

	workspace->session->detail = workspace->held.detail;
	return profile_load(&workspace->profile, workspace->session, &options,
			    workspace->held.forecast);
}

static struct error *load_and_select(struct workspace *workspace,
				     const struct merge_source *earlier)
{
	TRY(load_profile(workspace, earlier));
	(workspace->live ? notices_of_sampling : notices_of_profile)(&workspace->profile);
	if (workspace->held.keep.facets & FACET_CPU &&
	    !(events_sample_types(session_events(workspace->session)) & SAMPLE_CPU))
		notices_add(&workspace->notices,
			    (struct notice){ NOTICE_NOT_RECORDED,
					     .cure = "record with --sample-cpu or -a" },
			    "the samples do not say which CPU took them");
	if (workspace->held.types)
		typing_init(&workspace->typing, &workspace->profile, &workspace->options.types);
	TRY(choose_event_sets(workspace));
	workspace_select(workspace, &workspace->selected);
	return NULL;
}

struct error *workspace_refresh(struct workspace *workspace, unsigned kept_eighths,
				bool reloads_maps)
{
	struct tally earlier = workspace->profile.tally;
	const struct merge_source source = { &earlier, workspace->session, kept_eighths };

	workspace->profile.tally = (struct tally){ 0 };
	workspace_unload(workspace);

	struct error *error = workspace_advance(workspace, reloads_maps);
	error = error ? error : load_and_select(workspace, kept_eighths ? &source : NULL);
	tally_deinit(&earlier);
	return error;
}

bool workspace_lacks(const struct workspace *workspace, const struct profile_needs *needs)
{
	struct profile_needs held = workspace->held;

	return profile_needs_add(&held, needs);
}

/* The type of a sample in memcpy() depends on its caller, even where no stack is shown. */
static void hold_callers_for_types(struct workspace *workspace)
{
	struct tally_options *keep = &workspace->held.keep;

	if (workspace->held.types && !keep->branches &&
	    selection_has_stacks(&workspace->selected, workspace_header(workspace))) {
		keep->most_frames = MAX(keep->most_frames, MIN(workspace->selected.most_frames, 2));
		keep->marks_returns = true;
		workspace->held.forecast.dwarf_of_all = false; /* most callers need none */
	}
}

static struct error *read_again(struct workspace *workspace)
{
	assert(workspace_can_read_again(workspace));
	workspace_unload(workspace);
	TRY(workspace_rewind(workspace));
	return load_and_select(workspace, NULL);
}

struct error *workspace_load(struct workspace *workspace, const struct selection_options *selected,
			     const struct profile_needs *needs)
{
	TRY(workspace_name_error(workspace,
				 selection_check(selected, workspace_header(workspace))));
	adopt_options(workspace, selected);
	if (!workspace->profile.session) {
		workspace->held = *needs;
		hold_callers_for_types(workspace);
		return load_and_select(workspace, NULL);
	}
	if (!profile_needs_add(&workspace->held, needs)) {
		workspace_select(workspace, selected);
		return NULL;
	}
	return workspace->live ? workspace_refresh(workspace, 0, false) : read_again(workspace);
}

struct error *workspace_load_part(struct workspace *workspace,
				  const struct selection_options *selected, u64 log_step)
{
	struct notices *parent = workspace->notices.parent, repeated = { 0 };
	time_range_vector times = { 0 };

	assert(!workspace->live);
	vector_each (range, &selected->filter.times)
		vector_push(&times, *range);
	vector_deinit(&workspace->times);
	workspace->times = times;
	adopt_options(workspace, selected);
	workspace->held.keep.log_step = log_step;
	workspace->notices.parent = &repeated;

	struct error *error = read_again(workspace);
	workspace->notices.parent = parent;
	notices_deinit(&repeated);
	return error;
}

struct error *workspace_load_unselected(struct workspace *workspace,
					const struct profile_needs *needs)
{
	adopt_options(workspace, &(struct selection_options){ 0 });
	workspace->held = *needs;
	return load_profile(workspace, NULL);
}

struct error *workspace_read_side_band(struct workspace *workspace)
{
	TRY(feed_skip_all(workspace->session));
	notices_of_records(workspace->session);
	return NULL;
}
