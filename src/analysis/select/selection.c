#include "analysis/select/selection.h"

enum admission {
	NOT_YET_KNOWN,
	REFUSED,
	ADMITTED
};

static void add_step(const struct selection *selection, selection_step_vector *steps,
		     const struct transform *transform)
{
	const struct profile *profile = selection->profile;
	struct pattern pattern = transform->pattern;

	pattern.renames = selection->options->renames;

	bool *matches =
		transform->kind->lacks_pattern ? NULL : pattern_match_locations(&pattern, profile);
	vector_push(steps, { transform->kind, matches });
	if (matches && pattern.regex && profile_location_count(profile) &&
	    !memchr(matches, true, profile_location_count(profile)))
		notices_add(profile->session->notices, (struct notice){ NOTICE_IGNORED },
			    "--%s: '%s' matches no function%s that has samples",
			    transform->kind->name, pattern.regex,
			    pattern.only_functions ? "" : " or binary");
}

/* Knowing that the filter hides no location saves a cache miss for every entry. */
static bool may_hide_locations(const struct profile *profile,
			       const struct selection_options *options)
{
	/* As in perf, filters of code choose samples and not branches, so ingest applies them. */
	if (options->branches == BRANCHES_AS_SAMPLES)
		return false;
	if (filter_detail(&options->filter) != DETAIL_NONE)
		return true;
	vector_each (location, &profile->tally.locations) {
		if (mode_is_guest(location->key.mode))
			return true;
	}
	return false;
}

void selection_init(struct selection *selection, const struct profile *profile,
		    const struct selection_options *options)
{
	assert(profile->first_call_site || !profile_location_count(profile) ||
	       !selection_moves_samples(options));
	*selection = (struct selection){
		profile,
		options,
		.may_hide_locations = may_hide_locations(profile, options),
		.of_locations = NEW_ARRAY(_Atomic u8, profile_location_count(profile)),
		.of_contexts = NEW_ARRAY(_Atomic u8, interner_count(&profile->tally.contexts)),
	};
	vector_each (transform, &options->transforms)
		add_step(selection, &selection->before_filter, transform);
	if (options->ignored_callees)
		add_step(selection, &selection->after_filter,
			 &(struct transform){ &ignore_callees_transform,
					      { options->ignored_callees, true } });
	if (options->only_with_parent)
		add_step(selection, &selection->after_filter,
			 &(struct transform){ &exclude_other_transform,
					      { selection_parent_regex(options), true } });
	selection->edits_stacks = selection->before_filter.count || selection->after_filter.count ||
				  options->hide_unresolved;
}

static void steps_deinit(selection_step_vector *steps)
{
	vector_each (step, steps)
		free(step->matches);
	vector_deinit(steps);
}

void selection_deinit(struct selection *selection)
{
	steps_deinit(&selection->before_filter);
	steps_deinit(&selection->after_filter);
	free((void *)selection->of_locations);
	free((void *)selection->of_contexts);
}

/* Two threads may both work out the answer, and then they store the same one. */
static inline bool is_admitted(const struct selection *selection, _Atomic u8 *known, u32 id,
			       bool (*admits)(const struct selection *selection, u32 id))
{
	u8 answer = atomic_load_explicit(&known[id], memory_order_relaxed);

	if (answer == NOT_YET_KNOWN) {
		answer = admits(selection, id) ? ADMITTED : REFUSED;
		atomic_store_explicit(&known[id], answer, memory_order_relaxed);
	}
	return answer == ADMITTED;
}

/* The samples of an inlined frame also pass under the name of the function that has their code. */
static bool filter_admits_location(const struct selection *selection, u32 location)
{
	const struct filter *filter = &selection->options->filter;
	const struct profile *profile = selection->profile;
	u32 real = profile_in_real_function(profile, location);

	return filter_admits_site(filter, &profile->sites[location]) ||
	       (real != location && filter_admits_site(filter, &profile->sites[real]));
}

static bool filter_admits_whole_context(const struct selection *selection,
					const struct context *context)
{
	const struct profile *profile = selection->profile;
	const struct filter *filter = &selection->options->filter;
	s32 socket = header_socket_of(session_header(profile->session), context->cpu);

	return !(context->branch.traits.flags & BRANCH_HIDDEN) &&
	       number_set_admits(&filter->sockets, socket) &&
	       number_set_admits(&filter->parallelism, context->parallelism) &&
	       filter_admits_thread(filter, context->thread.pid, context->thread.tid,
				    profile_thread(profile, context).name);
}

static bool filter_admits_context(const struct selection *selection, u32 id)
{
	return filter_admits_whole_context(selection,
					   tally_context(&selection->profile->tally, id));
}

bool selection_admits_context(const struct selection *selection, u32 context)
{
	return is_admitted(selection, selection->of_contexts, context, filter_admits_context);
}

static inline bool passes_filter(const struct selection *selection, const struct selected *samples)
{
	return (!selection->may_hide_locations ||
		is_admitted(selection, selection->of_locations, samples->location,
			    filter_admits_location)) &&
	       is_admitted(selection, selection->of_contexts, samples->context,
			   filter_admits_context);
}

/* The first frame that is not inlined, or NO_ID. */
static u32 first_real_frame(const struct profile *profile, const u32 *frames, size_t depth)
{
	for (size_t i = 0; i < depth; i++) {
		if (!site_is_inlined(&profile->sites[frames[i]]))
			return frames[i];
	}
	return NO_ID;
}

/*
 * Where samples count once their own function has been removed. That is the call in the innermost
 * frame that is left. If that frame is inlined, its cost belongs to the function around it, as the
 * cost of any inlined code does, unless that function has been removed too.
 */
static u32 call_in_first_frame(const struct profile *profile, const struct stack_edit *stack)
{
	u32 first = stack->frames[0], call = profile_call_site(profile, first);
	u32 real = first_real_frame(profile, stack->frames, stack->depth);

	return real != NO_ID && profile->sites[real].symbol == profile->sites[call].symbol ? call
											   : first;
}

/* The stack is edited in place, and has room for one more frame before its first. */
static bool apply_steps(const struct selection *selection, const selection_step_vector *steps,
			struct selected *samples)
{
	const struct profile *profile = selection->profile;
	struct stack_edit stack = { (u32 *)samples->stack, samples->depth, .profile = profile };

	if (!steps->count)
		return true;

	bool lacked_own =
		!stack_holds_location(profile, stack.frames, stack.depth, samples->location);
	if (lacked_own) {
		*--stack.frames = samples->location;
		stack.depth++;
	}

	u32 own = stack.frames[0], real = first_real_frame(profile, stack.frames, stack.depth);
	vector_each (step, steps) {
		stack.matches = step->matches;
		step->kind->apply(&stack);
		if (!stack.depth)
			return false;
	}

	bool keeps_own = first_real_frame(profile, stack.frames, stack.depth) == real &&
			 frames_share_function(profile, stack.frames[0], own);
	if (!keeps_own)
		samples->location = call_in_first_frame(profile, &stack);
	samples->stack = stack.frames + (keeps_own && lacked_own);
	samples->depth = stack.depth - (keeps_own && lacked_own);
	return true;
}

static bool is_resolved(const struct selection *selection, const struct selected *samples)
{
	const struct profile *profile = selection->profile;
	const struct context *context = tally_context(&profile->tally, samples->context);

	return site_is_resolved(&profile->sites[samples->location]) &&
	       (selection->options->branches != BRANCHES_AS_SAMPLES ||
		site_of(profile->session, context->branch.from, DETAIL_SYMBOL).symbol);
}

static void remove_unresolved_frames(const struct selection *selection, struct selected *samples)
{
	u32 *frames = (u32 *)samples->stack, kept = 0;

	for (u32 i = 0; i < samples->depth; i++) {
		if (site_is_resolved(&selection->profile->sites[frames[i]]))
			frames[kept++] = frames[i];
	}
	samples->depth = kept;
}

/* `room` is for a copy of the stack, with one more frame before it. */
static void edit_and_filter(const struct selection *selection, struct selected *samples, u32 *room)
{
	bool hides_unresolved = selection->options->hide_unresolved;

	if (samples->depth)
		memcpy(room + 1, samples->stack, samples->depth * sizeof(u32));
	samples->stack = room + 1;

	bool is_left = apply_steps(selection, &selection->before_filter, samples);
	samples->is_counted = !hides_unresolved || is_resolved(selection, samples);
	samples->is_shown = is_left && samples->is_counted && passes_filter(selection, samples) &&
			    apply_steps(selection, &selection->after_filter, samples);
	if (hides_unresolved && samples->is_shown)
		remove_unresolved_frames(selection, samples);
}

static void edit_batch(struct selection_reader *reader)
{
	size_t needed = 0;

	for (size_t i = 0; i < reader->count; i++)
		needed += reader->batch[i].depth + 1;
	vector_reserve(&reader->frames, needed);

	u32 *room = reader->frames.items;
	for (struct selected *one = reader->batch; one < reader->batch + reader->count; one++) {
		size_t size = one->depth + 1;

		edit_and_filter(reader->selection, one, room);
		room += size;
	}
}

static inline void read_entry(const struct selection_reader *reader, struct entry_place place,
			      struct selected *samples)
{
	const struct selection *selection = reader->selection;
	const struct tally *tally = &selection->profile->tally;
	const struct tally_part *part = &tally->parts.items[place.part];
	const struct entry *entry = &part->entries.items[place.index];

	*samples = (struct selected){ .context = entry->context,
				      .location = entry->location,
				      .taken_at = entry->location,
				      .samples = entry->samples,
				      .period = entry->period,
				      .first = entry->first,
				      .is_counted = true,
				      .place = place };
	if (selection->options->memory_mode)
		samples->period =
			entry->samples * MAX(tally_context(tally, entry->context)->weight, 1);
	if (entry->key.stack == NO_ID || (reader->skips_stacks && !selection->edits_stacks))
		return;
	samples->stack = interner_value(&part->stacks, entry->key.stack);
	samples->depth = interner_size(&part->stacks, entry->key.stack) / sizeof(u32);
	prefetch_line(samples->stack);
}

bool selection_read(struct selection_reader *reader)
{
	const struct selection *selection = reader->selection;
	const entry_place_vector *places = &selection->profile->by_event.items[reader->event];

	assert(reader->left.end <= places->count);
	reader->count = MIN(HASH_BATCH, reader->left.end - reader->left.start);
	if (!reader->count) {
		vector_deinit(&reader->frames);
		return false;
	}
	for (size_t i = 0; i < reader->count; i++)
		read_entry(reader, places->items[reader->left.start++], &reader->batch[i]);
	if (selection->edits_stacks) {
		edit_batch(reader);
		return true;
	}
	for (size_t i = 0; i < reader->count; i++)
		reader->batch[i].is_shown = passes_filter(selection, &reader->batch[i]);
	return true;
}

void selected_list_frames(const struct selection *selection, const struct selected *samples,
			  id_vector *frames)
{
	if (!stack_holds_location(selection->profile, samples->stack, samples->depth,
				  samples->location))
		vector_push(frames, samples->location);
	for (u32 i = 0; i < samples->depth; i++)
		vector_push(frames, samples->stack[i]);
}

/* Where branches are counted, the newest branch of each sample stands for the sample. */
static u64 samples_in_totals(const struct selection *selection, const struct selected *samples)
{
	if (selection->options->branches != BRANCHES_AS_SAMPLES)
		return samples->samples;

	const struct context *context = tally_context(&selection->profile->tally, samples->context);
	return context->branch.traits.flags & BRANCH_NEWEST ? samples->samples : 0;
}

void selection_add_to_totals(const struct selection *selection, const struct selected *samples,
			     bool is_shown, struct totals *totals)
{
	if (!samples->is_counted || (selection->options->relative && !is_shown))
		return;
	totals->samples += samples_in_totals(selection, samples);
	totals->period += samples->period;
	totals->period_with_stack += samples->depth ? samples->period : 0;
	if (selection->profile->latency.unit)
		totals->latency += selected_latency(selection, samples);
}

struct totals selection_visit(const struct selection *selection, u32 event, bool needs_stacks,
			      selection_visitor *visit, void *data)
{
	struct selection_reader reader = {
		selection, event, { 0, selection_length(selection, event) }, !needs_stacks
	};
	struct totals totals = { 0 };

	while (selection_read(&reader)) {
		for (const struct selected *one = reader.batch; one < reader.batch + reader.count;
		     one++) {
			selection_add_to_totals(selection, one, one->is_shown, &totals);
			if (one->is_shown && visit)
				visit(data, one);
		}
	}
	return totals;
}

void selection_visit_runs(const struct selection *selection, run_visitor *visit, void *data)
{
	const struct profile *profile = selection->profile;

	vector_each (run, &profile->tally.runs.all) {
		const struct context context = { { 0, run->pid, run->tid, run->moment },
						 .cpu = run->timed.cpu };

		if (filter_admits_whole_context(selection, &context))
			visit(data, &context.thread, &run->timed);
	}
}

static void count_at_location(void *counts, const struct selected *samples)
{
	((u64 *)counts)[samples->location] += samples->samples;
}

u64 *selection_samples_by_location(const struct selection *selection)
{
	u64 *counts = NEW_ARRAY(u64, profile_location_count(selection->profile));

	for (u32 event = 0; event < selection->profile->by_event.count; event++)
		selection_visit(selection, event, false, count_at_location, counts);
	return counts;
}
