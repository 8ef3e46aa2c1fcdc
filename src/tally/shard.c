#include "tally/shard.h"

#include "tally/branch_history.h"
#include "tally/branch_tally.h"
#include "tally/facets.h"
#include "tally/frame_queue.h"
#include "tally/hot_spots.h"
#include "tally/longest_waits.h"

enum {
	QUEUE_SIZE = HASH_BATCH,
	MOST_QUEUED_FRAMES = 2048
};

/* A view is a context, with the address space and mode in which its addresses are looked up. */
struct view_key {
	u32 context, space, mode; /* if `space` is NO_ID, an entry's address is its location id */
};

struct view {
	struct view_key key;
};

struct queued_counts {
	u64 period, first;
	u16 depth;
	bool starts_stack; /* the sampled address is also the first frame */
};

struct queued_time {
	struct timed timed;
	bool lasts;
};

struct shard {
	struct hot_spots *hot; /* NULL until a run is counted */
	const struct machine *machine;
	struct stack_reader *stacks;
	struct tally_options options;
	struct circumstances circumstances;
	struct tally_part part;
	struct branch_tally branches;
	struct longest_waits longest;
	id_vector
		first_entries; /* by stack, the first entry with it; no lookup by key finds those */
	DICT(struct view) views;
	namesake_dict namesakes;
	size_t stacks_size; /* in bytes */
	struct shared_tally *shared;

	struct locator locator;
	struct sample_finders finders;
	struct context_thread last_thread;
	struct view_key last_view_key;
	u32 last_view; /* NO_ID at first */
	struct text context;

	size_t queued;
	struct entry_key keys[QUEUE_SIZE];
	struct queued_counts counts[QUEUE_SIZE];
	struct queued_time times[QUEUE_SIZE]; /* with `log_step` */
	struct frame_queue frames;	      /* the stacks of the queue, back to back */

	struct stack_frame stack[MOST_FRAMES];
	struct branch_note notes[MOST_FRAMES];
};

struct shard *shard_create(struct stack_reader *stacks, const struct tally_options *options,
			   struct shared_tally *shared)
{
	struct shard *shard = NEW(struct shard);

	shard->shared = shared;
	shard->machine = &stacks->session->machine;
	shard->stacks = stacks;
	shard->frames.reader = stacks;
	shard->frames.locations = &shard->part.locations;
	shard->frames.marks_returns =
		options->marks_returns || stacks->session->options.shows_inlined;
	shard->options = *options;
	shard->longest.most = options->longest_waits;
	shard->last_view = NO_ID;
	shard->finders = (struct sample_finders){ stacks->session, &shard->locator };
	if (options->facets & FACETS_OF_DATA)
		shard->finders.accesses = access_reader_create(stacks->session);
	return shard;
}

struct circumstances *shard_circumstances(struct shard *shard)
{
	return &shard->circumstances;
}

const location_dict *shard_locations(const struct shard *shard)
{
	return &shard->part.locations;
}

static void settle_stacks(struct shard *shard)
{
	struct span stacks[QUEUE_SIZE] = { 0 };
	u32 ids[QUEUE_SIZE] = { 0 };

	frame_queue_settle(&shard->frames);

	const u32 *frames = shard->frames.ids.items;
	for (size_t i = 0; i < shard->queued; frames += shard->counts[i++].depth) {
		stacks[i] =
			(struct span){ (const u8 *)frames, shard->counts[i].depth * sizeof(u32) };
		if (shard->counts[i].starts_stack)
			shard->keys[i].address = frames[0];
	}
	interner_add_many(&shard->part.stacks, stacks, shard->queued, ids);
	for (size_t i = 0; i < shard->queued; i++) {
		shard->keys[i].stack = stacks[i].size ? ids[i] : NO_ID;
		if (ids[i] < shard->first_entries.count) {
			prefetch_line(&shard->first_entries.items[ids[i]]);
		} else {
			shard->stacks_size += stacks[i].size;
			vector_push(&shard->first_entries,
				    stacks[i].size ? shard->part.entries.count : NO_ID);
			if (stacks[i].size)
				vector_extend(&shard->part.entries, 1)->key = shard->keys[i];
		}
	}
	shard->frames.ids.count = 0;
}

/* Most stacks have only one entry, which is found without hashing. */
static void find_entries(struct shard *shard, u32 *ids)
{
	struct entry_key other_keys[QUEUE_SIZE];
	u32 others[QUEUE_SIZE], other_ids[QUEUE_SIZE] = { 0 };
	size_t other_count = 0;

	for (size_t i = 0; i < shard->queued; i++) {
		u32 stack = shard->keys[i].stack;

		ids[i] = stack == NO_ID ? NO_ID : shard->first_entries.items[stack];
		if (ids[i] != NO_ID)
			prefetch_object(&shard->part.entries.items[ids[i]]);
	}
	for (size_t i = 0; i < shard->queued; i++) {
		if (ids[i] == NO_ID || memcmp(&shard->part.entries.items[ids[i]].key,
					      &shard->keys[i], sizeof(struct entry_key)) != 0) {
			other_keys[other_count] = shard->keys[i];
			others[other_count++] = i;
		}
	}
	if (other_count)
		dict_intern_many(&shard->part.entries, other_keys, other_count, other_ids);
	for (size_t i = 0; i < other_count; i++)
		ids[others[i]] = other_ids[i];
}

static void log_time(struct shard *shard, u32 entry, const struct queued_time *queued)
{
	if (shard->longest.most && queued->lasts && queued->timed.time)
		longest_waits_add(&shard->longest, entry, queued->timed);
	else
		time_log_add(&shard->part.log, tally_log_steps(&shard->options), entry,
			     queued->timed, queued->lasts);
}

static void empty_queue(struct shard *shard)
{
	u32 ids[QUEUE_SIZE] = { 0 };

	if (frame_queue_length(&shard->frames))
		settle_stacks(shard);
	find_entries(shard, ids);
	for (size_t i = 0; i < shard->queued; i++)
		entry_add(&shard->part.entries.items[ids[i]], 1, shard->counts[i].period,
			  shard->counts[i].first);
	for (size_t i = 0; shard->options.log_step && i < shard->queued; i++)
		log_time(shard, ids[i], &shard->times[i]);
	shard->queued = 0;
}

static u32 queue_history(struct shard *shard, const struct sample *sample)
{
	size_t depth = branch_history_of(shard->stacks, sample, &shard->locator, shard->stack,
					 shard->notes, shard->options.most_frames);

	frame_queue_settle(&shard->frames);
	for (size_t i = 0; i < depth; i++) {
		struct stack_frame frame = shard->stack[i];
		u32 id = dict_intern(
			&shard->part.locations,
			frame.mode ? locator_locate(&shard->locator, frame.mode, frame.address)
				   : locator_locate_either(&shard->locator, frame.address));

		if (shard->notes[i].role)
			id = NOTED_FRAME +
			     dict_intern(&shard->part.noted_frames, { id, shard->notes[i] });
		vector_push(&shard->frames.ids, id);
	}
	return depth;
}

static u32 intern_context(struct shard *shard, const struct sample *sample,
			  struct context_thread thread)
{
	facets_lay_out(&shard->context, &shard->options, sample, &shard->circumstances, thread,
		       &shard->finders);
	return interner_add(&shard->part.contexts, shard->context.items, shard->context.count);
}

/*
 * Returns the context of the first thread with the same name, if threads are merged. Otherwise
 * thousands of short processes would each have their own entries for the same stacks.
 */
static u32 first_namesake(struct shard *shard, u32 event, u32 context)
{
	size_t known = shard->namesakes.count;

	if (!shard->options.merges_threads || !shard->locator.thread.name)
		return context;

	struct namesake *namesake =
		dict_add(&shard->namesakes, { shard->locator.thread.name, event });
	if (shard->namesakes.count > known)
		namesake->context = context;
	return namesake->context;
}

/* Most samples have the same view as the previous one, which is therefore cached. */
static inline u32 view_of(struct shard *shard, const struct sample *sample, u32 space)
{
	const struct context_thread *last = &shard->last_thread;
	struct context_thread thread = { sample->event, sample->origin.pid, sample->origin.tid,
					 shard->locator.thread.since };
	struct view_key key = { shard->last_view_key.context, space,
				space == NO_ID ? MODE_UNKNOWN : sample_mode(sample) };

	if (shard->options.facets || shard->last_view == NO_ID || thread.event != last->event ||
	    thread.pid != last->pid || thread.tid != last->tid || thread.moment != last->moment) {
		key.context =
			first_namesake(shard, thread.event, intern_context(shard, sample, thread));
		shard->last_thread = thread;
	} else if (key.space == shard->last_view_key.space &&
		   key.mode == shard->last_view_key.mode) {
		return shard->last_view;
	}
	shard->last_view_key = key;
	shard->last_view = dict_intern(&shard->views, key);
	return shard->last_view;
}

/* The next counts of the queue are filled in where they lie, and enqueue() then takes them. */
static inline struct queued_counts *begin_counts(struct shard *shard, u64 period, u64 first)
{
	struct queued_counts *counts = &shard->counts[shard->queued];

	counts->period = period;
	counts->first = first;
	counts->depth = 0;
	counts->starts_stack = false;
	return counts;
}

static inline void enqueue(struct shard *shard, u64 address, u32 view)
{
	shard->keys[shard->queued] = (struct entry_key){ address, view, NO_ID };
	if (++shard->queued == QUEUE_SIZE ||
	    frame_queue_length(&shard->frames) > MOST_QUEUED_FRAMES)
		empty_queue(shard);
}

static inline u64 order_of(struct stamp stamp)
{
	return stamp.time ? stamp.time : stamp.position;
}

/* Begins to queue a sample. */
static inline struct queued_counts *admit(struct shard *shard, const struct sample *sample,
					  struct stamp stamp)
{
	locator_seek(&shard->locator, &sample->origin, stamp);
	if (shard->options.log_step)
		shard->times[shard->queued] =
			(struct queued_time){ { sample->origin.time, sample->period, 1,
						sample->origin.cpu },
					      shard->circumstances.wait.state != STATE_RUNNING };
	return begin_counts(shard, sample->period, order_of(stamp));
}

void shard_count(struct shard *shard, const struct sample *sample, struct stamp stamp)
{
	struct queued_counts *counts = admit(shard, sample, stamp);
	enum cpu_mode mode = sample_mode(sample);

	if (shard->options.branches == BRANCHES_AS_STACKS) {
		counts->depth = queue_history(shard, sample);
	} else if (shard->options.most_frames) {
		counts->depth = stack_of(shard->stacks, sample, &shard->locator, shard->stack,
					 shard->options.most_frames);
		frame_queue_add(&shard->frames, &shard->locator, shard->stack, counts->depth);
		counts->starts_stack = counts->depth && shard->stack[0].address == sample->ip &&
				       shard->stack[0].mode == mode;
	}
	enqueue(shard, sample->ip,
		view_of(shard, sample,
			counts->starts_stack ? NO_ID : locator_space(&shard->locator, mode)));
}

void shard_count_at_frames(struct shard *shard, const struct sample *sample, struct stamp stamp,
			   const struct stack_frame *frames, size_t depth)
{
	struct queued_counts *counts = admit(shard, sample, stamp);

	assert(depth);
	counts->depth = MIN(depth, shard->options.most_frames);
	frame_queue_add(&shard->frames, &shard->locator, frames, counts->depth);
	counts->starts_stack = counts->depth;
	enqueue(shard, frames->address,
		view_of(shard, sample,
			counts->starts_stack ? NO_ID
					     : locator_space(&shard->locator, frames->mode)));
}

void shard_count_at_object(struct shard *shard, const struct sample *sample, struct stamp stamp,
			   u32 placeholder)
{
	u32 location = dict_intern(&shard->part.locations, { 0, placeholder, MODE_USER });

	admit(shard, sample, stamp);
	enqueue(shard, location, view_of(shard, sample, NO_ID));
}

struct location shard_locate(struct shard *shard, const struct sample *sample, struct stamp stamp)
{
	locator_seek(&shard->locator, &sample->origin, stamp);
	return locator_locate(&shard->locator, sample_mode(sample), sample->ip);
}

void shard_count_branches(struct shard *shard, const struct sample *sample, struct stamp stamp,
			  bool is_hidden)
{
	struct sample anywhere = *sample;

	anywhere.ip = 0; /* so that FACET_IP does not split the branches by their samples */
	locator_seek(&shard->locator, &sample->origin, stamp);

	u32 view = view_of(shard, &anywhere, NO_ID);
	branch_tally_add(&shard->branches, sample,
			 &(struct branch_origin){ &shard->locator,
						  shard->views.items[view].key.context,
						  order_of(stamp), is_hidden,
						  shard->options.facets & FACET_BRANCH_CYCLES });
}

/* Each sample is logged by its entry, so none can wait among the hot spots. */
static void count_and_log_run(struct shard *shard, const struct sample_run *run)
{
	struct view_key *key = &shard->last_view_key;

	for (size_t i = 0; i < run->count; i++) {
		struct timed timed = { sample_run_time(run, i), sample_run_period(run, i), 1,
				       sample_run_cpu(run, i) };

		if (key->mode != sample_run_mode(run, i)) {
			key->mode = sample_run_mode(run, i);
			key->space = locator_space(&shard->locator, key->mode);
			shard->last_view = dict_intern(&shard->views, *key);
		}
		shard->times[shard->queued] = (struct queued_time){ timed };
		begin_counts(shard, timed.period, timed.time);
		enqueue(shard, sample_run_ip(run, i), shard->last_view);
	}
}

/* The samples after the one at `at` for which the locator stays valid. */
static struct sample_run find_run(const struct shard *shard, const struct event *event,
				  const struct batch *batch, size_t at)
{
	const u64 after = MAX(shard->locator.span.from.time, batch->earliest_time),
		  until = shard->locator.span.until.time;
	struct sample_run run = sample_run_after(batch->bytes + at, event, 0);

	if (batch->is_one_run && batch->first.time > after && batch->last.time < until)
		run.count = (batch->size - at) / run.size - 1;
	else if (after < until)
		run.count = sample_run_measure(batch_from(batch, at), event, after + 1, until);
	return run;
}

size_t shard_count_run(struct shard *shard, const struct event *event, const struct batch *batch,
		       size_t at)
{
	if (!batch->has_times || !event_can_have_runs(event, batch->big_endian))
		return at + record_at(batch->bytes + at, batch->big_endian).size;

	struct sample_run run = find_run(shard, event, batch, at);
	if (shard->options.log_step) {
		count_and_log_run(shard, &run);
	} else if (run.count) {
		shard->hot =
			shard->hot ?: hot_spots_create(pool_workers(shard->stacks->session->pool));
		hot_spots_count(shard->hot, &run, &shard->locator, shard->last_view_key.context);
	}
	return sample_run_at(&run, run.count) - batch->bytes;
}

/* Sampled addresses are counted unresolved, so each is located only once, at the end. */
static void locate_entries(struct shard *shard, struct entry *entries, size_t count)
{
	struct location locations[QUEUE_SIZE];
	struct entry *waiting[QUEUE_SIZE];
	u32 ids[QUEUE_SIZE] = { 0 };
	size_t unknown = 0;

	for (struct entry *entry = entries; entry < entries + count; entry++) {
		struct view_key view = shard->views.items[entry->key.view].key;

		entry->context = view.context;
		entry->location = entry->key.address;
		if (view.space != NO_ID) {
			waiting[unknown] = entry;
			locations[unknown++] =
				range_cache_locate(&shard->stacks->ranges, shard->machine,
						   view.space, view.mode, entry->key.address);
		}
	}
	dict_intern_many(&shard->part.locations, locations, unknown, ids);
	for (size_t i = 0; i < unknown; i++)
		waiting[i]->location = ids[i];
}

static void finish_part(struct shard *shard)
{
	empty_queue(shard);
	longest_waits_finish(&shard->longest, &shard->part.log);
	if (shard->options.log_step)
		time_log_finish(&shard->part.log, shard->part.entries.count);
	hash_index_deinit(&shard->part.entries.index);
	hash_index_deinit(&shard->part.stacks.index);
	for (size_t done = 0; done < shard->part.entries.count; done += QUEUE_SIZE)
		locate_entries(shard, shard->part.entries.items + done,
			       MIN(QUEUE_SIZE, shard->part.entries.count - done));
	if (shard->hot)
		hot_spots_finish(shard->hot, &shard->part);
	shard->hot = NULL;
	if (shard->options.branches == BRANCHES_AS_SAMPLES)
		branch_tally_make_entries(&shard->branches, shard->machine,
					  shard->options.facets & FACET_IP, &shard->part);
	if (shard->options.facets & FACET_BRANCHES)
		branch_tally_locate(&shard->branches, shard->machine, &shard->part);
}

static size_t size_of_part(const struct shard *shard)
{
	const struct tally_part *part = &shard->part;

	return part->entries.count * sizeof(struct entry) + shard->stacks_size +
	       (shard->hot ? hot_spots_size(shard->hot) : 0) +
	       part->locations.count * sizeof(struct known_location) +
	       interner_count(&part->contexts) * sizeof(struct context);
}

/* Everything that holds an id of the old part is emptied too. */
static void hand_over_part(struct shard *shard)
{
	finish_part(shard);
	shared_tally_take(shard->shared, &shard->part, &shard->namesakes);
	shard->part = (struct tally_part){ 0 };
	shard->stacks_size = shard->first_entries.count = 0;
	shard->last_view = NO_ID;
	dict_deinit(&shard->views);
	dict_deinit(&shard->namesakes);
	frame_queue_forget(&shard->frames);
}

void shard_begin_batch(struct shard *shard)
{
	shard->locator = locator_for(shard->machine);
	if (shard->shared && size_of_part(shard) > shared_tally_shard_limit(shard->shared))
		hand_over_part(shard);
}

void shard_finish(struct shard *shard, struct tally_part *part)
{
	finish_part(shard);
	*part = shard->part;
	branch_tally_deinit(&shard->branches);
	access_reader_destroy(shard->finders.accesses);
	dict_deinit(&shard->views);
	dict_deinit(&shard->namesakes);
	text_deinit(&shard->context);
	vector_deinit(&shard->frames.ids);
	vector_deinit(&shard->first_entries);
	free(shard);
}
