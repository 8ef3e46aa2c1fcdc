#include "tally/merge.h"

/* Each array maps an old id to the new id plus one, or to 0 if the id is not translated yet. */
struct merger {
	const struct merge_source *from;
	struct session *to;
	struct tally_part *part;
	u32 *events, *objects, *locations, *contexts;
	id_vector stack;
	unsigned remainder; /* in eighths of a sample */
};

static bool have_same_name(const struct event *a, const struct event *b)
{
	return string_equals(a->name, b->name);
}

/* Only generic hardware and software events are compared by number; others change between boots. */
static bool count_the_same(const struct event *a, const struct event *b)
{
	bool has_fixed_number = attr_is_generic_hardware(&a->attr) || a->attr.type == TYPE_SOFTWARE;

	if (a->role != ROLE_SAMPLES || b->role != ROLE_SAMPLES)
		return false;
	return (attr_is_clock(&a->attr) && attr_is_clock(&b->attr)) ||
	       (has_fixed_number && a->attr.type == b->attr.type &&
		a->attr.config == b->attr.config);
}

static void match_events_by(struct merger *merger, bool *is_taken,
			    bool (*match)(const struct event *a, const struct event *b))
{
	const struct events *old = session_events(merger->from->session),
			    *new = session_events(merger->to);

	for (u32 i = 0; i < old->all.count; i++) {
		for (u32 j = 0; j < new->all.count && !merger->events[i]; j++) {
			if (!is_taken[j] && match(&old->all.items[i], &new->all.items[j])) {
				merger->events[i] = j + 1;
				is_taken[j] = true;
			}
		}
	}
}

static struct error *match_events(struct merger *merger)
{
	const struct session *from = merger->from->session;
	struct header *header = &merger->to->reader.header;
	struct events *events = &header->events;
	AUTO_FREE bool *is_taken = NEW_ARRAY(bool, events->all.count);

	match_events_by(merger, is_taken, have_same_name);
	match_events_by(merger, is_taken, count_the_same);
	for (u32 i = 0; i < session_events(from)->all.count; i++) {
		const struct event *event = &session_events(from)->all.items[i];
		bool is_new = !merger->events[i];

		if (is_new) {
			TRY(events_add(events, &event->attr));
			vector_last(&events->all)->name = arena_string(&header->arena, event->name);
			vector_last(&events->all)->role = event->role;
			merger->events[i] = events->all.count;
		}

		const struct event *match = &events->all.items[merger->events[i] - 1];
		if (from->census.events.items[i].samples && is_new)
			notices_add(from->notices, (struct notice){ NOTICE_MATCHING },
				    "no earlier recording has its event '%s', so that stays apart",
				    event->name);
		else if (from->census.events.items[i].samples && !have_same_name(event, match))
			notices_add(from->notices, (struct notice){ NOTICE_MATCHING },
				    "its '%s' is added to '%s'", event->name, match->name);
	}
	return NULL;
}

static int count_parts_found(struct image *image)
{
	return (image_trouble(image) == IMAGE_FINE) + !!image_binary(image) +
	       !!image_dwarf_file(image);
}

/*
 * An object keeps the image that was found for it, because that search used its own recording's
 * description of the machine. But an archive lacks the files of what its recording only mapped, so
 * a later archive may have more.
 */
static u32 merge_object(struct merger *merger, u32 old)
{
	const struct session *from = merger->from->session;
	struct session *session = merger->to;
	size_t known = session->machine.objects.all.count;
	u32 id = objects_adopt(&session->machine.objects, session_object(from, old));

	if (session->options.binaries != from->options.binaries)
		return id;
	if (id >= known)
		session_catch_up(session);
	if (id >= known || ((session->search.archive || from->search.archive) &&
			    count_parts_found(session_image(from, old)) >
				    count_parts_found(session_image(session, id))))
		session->images.items[id] = session_image(from, old);
	return id;
}

static struct location merge_place(struct merger *merger, struct location place)
{
	if (merger->from->session == merger->to || place.object == NO_ID)
		return place;

	u32 *object = &merger->objects[place.object];
	*object = *object ? *object : merge_object(merger, place.object) + 1;
	place.object = *object - 1;
	return place;
}

static u32 merge_location(struct merger *merger, u32 old)
{
	const struct tally *tally = merger->from->tally;
	const struct branch_note *note = tally_note(tally, old);

	if (!merger->locations[old]) {
		u32 id = dict_intern(&merger->part->locations,
				     merge_place(merger, tally->locations.items[old].key));

		if (note)
			id = NOTED_FRAME + dict_intern(&merger->part->noted_frames, { id, *note });
		merger->locations[old] = id + 1;
	}
	return merger->locations[old] - 1;
}

/* Returns a moment of the new machine at which the thread has the name that it had at `moment`. */
static u32 merge_thread(struct merger *merger, s32 pid, s32 tid, u32 moment)
{
	const struct threads *threads = &merger->from->session->machine.threads;
	struct thread_state state = threads_find(threads, pid, tid, moment);

	return machine_adopt_thread(&merger->to->machine, pid, tid,
				    state.name ? state.name
					       : thread_first_name(threads, state.thread));
}

static void translate_context(struct merger *merger, struct context *context)
{
	const char *cgroup = machine_cgroup_path(&merger->from->session->machine, context->cgroup);
	struct location *places[] = { &context->data_location, &context->branch.from,
				      &context->branch.to };
	struct context_thread *thread = &context->thread;
	struct waker *waker = &context->wait.waker;

	thread->event = merger->events[thread->event] - 1;
	thread->moment = merge_thread(merger, thread->pid, thread->tid, thread->moment);
	if (waker->tid)
		waker->moment = merge_thread(merger, waker->pid, waker->tid, waker->moment);
	if (cgroup)
		context->cgroup = machine_adopt_cgroup(&merger->to->machine, cgroup);
	array_each (place, places) {
		if ((*place)->mode || (*place)->offset)
			**place = merge_place(merger, **place);
	}
}

static u32 merge_context(struct merger *merger, u32 old)
{
	const struct interner *contexts = &merger->from->tally->contexts;
	size_t size = interner_size(contexts, old);

	if (!merger->contexts[old]) {
		AUTO_FREE struct context *context =
			memcpy(memory_resize(NULL, size, 1), interner_value(contexts, old), size);

		if (merger->from->session != merger->to)
			translate_context(merger, context);
		merger->contexts[old] = interner_add(&merger->part->contexts, context, size) + 1;
	}
	return merger->contexts[old] - 1;
}

static u32 merge_stack(struct merger *merger, const struct interner *stacks, u32 old)
{
	const u32 *frames = interner_value(stacks, old);

	merger->stack.count = 0;
	vector_reserve(&merger->stack, 1);
	for (size_t i = 0; i < interner_size(stacks, old) / sizeof(u32); i++)
		vector_push(&merger->stack, merge_location(merger, frames[i]));
	return interner_add(&merger->part->stacks, merger->stack.items, interner_size(stacks, old));
}

/*
 * The rounding remainder carries over to the next entry, so that rare entries decay at the same
 * rate as frequent ones.
 */
static void merge_entry(struct merger *merger, const struct tally_part *old_part,
			const struct entry *old)
{
	u64 eighths = old->samples * merger->from->kept_eighths + merger->remainder;
	u64 samples = eighths / ALL_EIGHTHS;

	merger->remainder = eighths % ALL_EIGHTHS;
	if (!samples)
		return;

	u32 location = merge_location(merger, old->location);
	u32 context = merge_context(merger, old->context);
	u32 stack = old->key.stack == NO_ID
			    ? NO_ID
			    : merge_stack(merger, &old_part->stacks, old->key.stack);
	struct entry *entry = dict_add(&merger->part->entries, { location, context, stack });

	entry_add(entry, samples, (u64)((unsigned __int128)old->period * samples / old->samples),
		  old->first);
	entry->context = context;
	entry->location = location;
}

static void merge_branch(struct merger *merger, struct taken_branch branch)
{
	branch.context = merge_context(merger, branch.context);
	branch.from = merge_location(merger, branch.from);
	branch.start = branch.start == NO_ID ? NO_ID : merge_location(merger, branch.start);
	vector_push(&merger->part->branches, branch);
}

static void merge_health(struct merger *merger, struct stack_health *health)
{
	const struct stack_health *old = &merger->from->tally->health;
	unsigned eighths = merger->from->kept_eighths;

	health->stacks += old->stacks * eighths / ALL_EIGHTHS;
	vector_each (fault, &old->faults) {
		u64 samples = fault->samples * eighths / ALL_EIGHTHS;
		struct location place = { .object = fault->key.object };

		if (samples)
			dict_add(&health->faults,
				 { merge_place(merger, place).object, fault->key.end })
				->samples += samples;
	}
}

struct error *tally_merge(struct tally *sum, struct session *session,
			  const struct merge_source *source)
{
	const struct tally *tally = source->tally;
	AUTO_FREE u32 *events = NEW_ARRAY(u32, session_events(source->session)->all.count);
	AUTO_FREE u32 *objects = NEW_ARRAY(u32, source->session->machine.objects.all.count);
	AUTO_FREE u32 *locations = NEW_ARRAY(u32, tally->locations.count);
	AUTO_FREE u32 *contexts = NEW_ARRAY(u32, interner_count(&tally->contexts));
	struct merger merger = { source,    session, vector_last(&sum->parts), events, objects,
				 locations, contexts };

	TRY(match_events(&merger));
	/* Adopt the objects in their old order, so that their ids do not depend on the workers. */
	for (u32 object = 0;
	     !session->options.is_live && object < source->session->machine.objects.all.count;
	     object++)
		merge_place(&merger, (struct location){ .object = object });
	vector_each (old_part, &tally->parts) {
		vector_each (entry, &old_part->entries)
			merge_entry(&merger, old_part, entry);
		vector_each (branch, &old_part->branches)
			merge_branch(&merger, *branch);
	}
	merge_health(&merger, &sum->health);
	if (tally->has_exact_samples)
		sum->has_exact_samples = true;
	sum->wall_time.total += tally->wall_time.total;
	sum->wall_time.idle += tally->wall_time.idle;
	vector_deinit(&merger.stack);
	session_catch_up(session);
	return NULL;
}
