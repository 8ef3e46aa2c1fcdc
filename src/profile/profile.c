#include "profile/profile.h"

#include "profile/naming.h"
#include "profile/notices.h"

bool profile_needs_add(struct profile_needs *needs, const struct profile_needs *more)
{
	struct tally_options *keep = &needs->keep;
	bool was_lacking =
		more->keep.facets & ~keep->facets || more->keep.most_frames > keep->most_frames ||
		more->keep.merges_threads < keep->merges_threads ||
		more->keep.marks_returns > keep->marks_returns ||
		(more->keep.log_step &&
		 (!keep->log_step || more->keep.log_step < keep->log_step)) ||
		more->keep.line_size > keep->line_size || more->keep.time_use != keep->time_use ||
		more->detail > needs->detail || more->types > needs->types;

	assert(keep->branches == more->keep.branches);
	/* These serve a command with one question. */
	assert(!keep->log_origin && !keep->longest_waits && !keep->ignores_switches);
	keep->time_use = more->keep.time_use;
	keep->facets |= more->keep.facets;
	if (more->keep.log_step)
		keep->log_step = MIN(keep->log_step ?: UINT64_MAX, more->keep.log_step);
	keep->time_quantum = MAX(keep->time_quantum, more->keep.time_quantum);
	keep->line_size = MAX(keep->line_size, more->keep.line_size);
	keep->merges_threads &= more->keep.merges_threads;
	keep->marks_returns |= more->keep.marks_returns;
	keep->most_frames = MAX(keep->most_frames, more->keep.most_frames);
	needs->detail = MAX(needs->detail, more->detail);
	needs->types |= more->types;
	return was_lacking;
}

static void list_by_event(void *data, size_t item, unsigned worker)
{
	struct profile *profile = data;
	const struct tally *tally = &profile->tally;
	size_t events = session_events(profile->session)->all.count;
	AUTO_FREE u64 *periods = NEW_ARRAY(u64, events);

	vector_extend(&profile->by_event, events);
	for (u32 part = 0; part < tally->parts.count; part++) {
		for (u32 index = 0; index < tally->parts.items[part].entries.count; index++) {
			const struct entry *entry = &tally->parts.items[part].entries.items[index];
			u32 event = tally_context(tally, entry->context)->thread.event;

			if (entry->samples)
				vector_push(&profile->by_event.items[event], { part, index });
			profile->periods_overflow |= __builtin_add_overflow(
				periods[event], entry->period, &periods[event]);
		}
	}
}

static struct error *read_further(struct session *further, struct session *session,
				  const struct ingest_options *options, struct tally *tally,
				  struct tally *sum)
{
	u64 has_stacks = events_sample_types(session_events(further)) & SAMPLE_CALLCHAIN;

	TRY(ingest(further, options, tally));
	tally_unite(tally, session->pool);
	notices_of_records(further);
	if (has_stacks != (events_sample_types(session_events(session)) & SAMPLE_CALLCHAIN))
		notices_add(session->notices, (struct notice){ NOTICE_NOT_RECORDED },
			    "%s has call stacks and %s has none, so they are missing from %s",
			    (has_stacks ? further : session)->reader.name,
			    (has_stacks ? session : further)->reader.name,
			    has_stacks ? "the sum" : "a part of the sum");
	return tally_merge(sum, session, &(struct merge_source){ tally, further, ALL_EIGHTHS });
}

static struct error *add_further(struct session *session, const char *path,
				 const struct ingest_options *options, struct tally *sum)
{
	struct session_options opening = session->options;
	struct session further;
	struct tally tally = { 0 };
	struct notices notices = { .parent = session->notices, .source = path };

	opening.path = path;
	opening.notices = &notices;

	struct error *error = session_open(&further, &opening);
	error = error ? error : read_further(&further, session, options, &tally, sum);

	tally_deinit(&tally);
	session_close(&further);
	return error;
}

static struct error *count(struct tally *tally, struct session *session,
			   const struct ingest_options *options)
{
	TRY(ingest(session, options, tally));
	if (options->earlier || session->options.further_count)
		vector_extend(&tally->parts, 1);
	if (options->earlier)
		TRY(tally_merge(tally, session, options->earlier));
	for (size_t i = 0; i < session->options.further_count; i++)
		TRY(add_further(session, session->options.further_paths[i], options, tally));
	tally_unite(tally, session->pool);
	return NULL;
}

/* A live profile leaves out idle samples, and samples in a CPU mode that the user has hidden. */
static void drop_unwatched(struct profile *profile, const struct filter *filter)
{
	AUTO_FREE bool *is_dropped = NEW_ARRAY(bool, profile->tally.locations.count);

	for (size_t i = 0; i < profile->tally.locations.count; i++)
		is_dropped[i] = site_is_idle(&profile->sites[i]) ||
				filter_hides_mode(filter, profile->sites[i].location.mode);
	vector_each (part, &profile->tally.parts) {
		vector_each (entry, &part->entries) {
			if (is_dropped[entry->location])
				entry->samples = entry->period = 0;
		}
	}
}

struct error *profile_load(struct profile *profile, struct session *session,
			   const struct ingest_options *options, struct forecast forecast)
{
	struct tally *tally = &profile->tally;
	bool adds_inlined = session->options.shows_inlined && session->detail == DETAIL_SYMBOL &&
			    options->keep.most_frames;

	*profile = (struct profile){ .session = session,
				     .merges_threads = options->keep.merges_threads,
				     .log_step = options->keep.log_step,
				     .log_origin = options->keep.log_origin };
	session->may_skip_kernel = forecast.shows_only_function;
	session->early_dwarf.takes_images = adds_inlined && pool_workers(session->pool) > 1 &&
					    !session_header(session)->is_pipe;
	TRY(count(tally, session, options));
	progress_begin(session->progress, "reading symbols", 0);
	forecast.dwarf_of_all |= adds_inlined;
	forecast.only_lines &= !adds_inlined;

	struct job listing;
	pool_start(session->pool, &listing, !session->options.is_live, list_by_event, profile);
	profile_name_programs(profile, &forecast);
	pool_finish(session->pool, &listing);
	early_dwarf_finish(&session->early_dwarf, session->pool);
	profile_name_kernel(profile, &forecast);
	if (session->options.is_live) {
		drop_unwatched(profile, options->filter);
		list_by_event(profile, 0, 0);
	}
	if (options->keep.facets & FACET_PARALLELISM)
		profile->latency = latency_scale_of(tally);
	if (adds_inlined)
		profile_add_inlined_frames(profile);
	return NULL;
}

void profile_deinit(struct profile *profile)
{
	vector_each (entries, &profile->by_event)
		vector_deinit(entries);
	vector_deinit(&profile->by_event);
	free(profile->sites);
	tally_deinit(&profile->tally);
}

struct thread_state profile_thread(const struct profile *profile, const struct context *context)
{
	const struct threads *threads = &profile->session->machine.threads;
	struct thread_state state = threads_find(threads, context->thread.pid, context->thread.tid,
						 context->thread.moment);

	if (!state.name)
		state.name = thread_first_name(threads, state.thread);
	return state;
}

void profile_format_thread_name(const struct profile *profile, const struct context *context,
				struct text *text)
{
	const char *name = profile_thread(profile, context).name;

	if (name)
		text_add(text, name);
	else
		text_format(text, ":%d", context->thread.tid);
}

void profile_format_waker(const struct profile *profile, const struct waker *waker,
			  struct text *text)
{
	const struct context context = { { 0, waker->pid, waker->tid, waker->moment } };

	if (!waker->tid) {
		text_add(text, waker->kind == WAKER_INTERRUPT ? "interrupt" : "-");
		return;
	}
	text_add(text, waker->kind == WAKER_SOFT_INTERRUPT ? "soft interrupt in " : "");
	text_format(text, "%s (%d)", profile_thread(profile, &context).name ?: "thread",
		    waker->tid);
}

bool profile_has_samples(const struct profile *profile, const id_vector *events)
{
	vector_each (event, events) {
		if (profile->by_event.items[*event].count)
			return true;
	}
	return false;
}

bool stack_holds_location(const struct profile *profile, const u32 *stack, size_t depth,
			  u32 location)
{
	const struct site *site = &profile->sites[location];

	for (size_t i = 0; i < depth; i++) {
		const struct site *frame = &profile->sites[stack[i]];

		if (frame->symbol == site->symbol)
			return frame->object == site->object;
		if (!site_is_inlined(frame))
			break;
	}
	return false;
}

u64 *profile_samples_by_location(const struct profile *profile)
{
	u64 *samples = NEW_ARRAY(u64, profile->tally.locations.count);

	vector_each (part, &profile->tally.parts) {
		vector_each (entry, &part->entries)
			samples[entry->location] += entry->samples;
	}
	return samples;
}

u32 profile_split_locations(struct profile *profile, const bool *by_event)
{
	struct tally *tally = &profile->tally;
	u32 first = tally->locations.count;
	AUTO_FREE u32 *copy_of = NEW_ARRAY(u32, first);

	vector_each (part, &tally->parts) {
		vector_each (entry, &part->entries) {
			u32 *copy = &copy_of[entry->location];

			if (!by_event[tally_context(tally, entry->context)->thread.event])
				continue;
			if (!*copy) {
				*copy = tally->locations.count;
				vector_push(&tally->locations,
					    tally->locations.items[entry->location]);
			}
			entry->location = *copy;
		}
	}
	profile->sites = memory_resize(profile->sites, tally->locations.count, sizeof(struct site));
	for (u32 location = 0; location < first; location++) {
		if (copy_of[location])
			profile->sites[copy_of[location]] = profile->sites[location];
	}
	return first;
}

void profile_add_call_sites(struct profile *profile)
{
	u32 count = profile_location_count(profile);

	if (profile->first_call_site)
		return;
	profile->first_call_site = count;
	profile->sites = memory_resize(profile->sites, 2 * (size_t)count, sizeof(struct site));
	for (u32 location = 0; location < count; location++) {
		struct site *call = &profile->sites[count + location];
		const struct site *real = &profile->sites[location];

		*call = *real;
		/* The frames at one address have consecutive ids, and the real function is last. */
		while (site_is_inlined(real))
			real++;
		call->symbol = real->symbol;
		vector_push(&profile->tally.locations, { call->location });
	}
}

void profile_ungroup_unnamed(struct profile *profile, const bool *by_object)
{
	for (u32 location = 0; location < profile_location_count(profile); location++) {
		struct site *site = &profile->sites[location];

		if (site->symbol && site->symbol->is_unnamed && by_object[site->location.object])
			*site = (struct site){ site->location, site->object };
	}
}
