#include "profile/ingest.h"

#include "profile/feed.h"
#include "profile/sequence.h"
#include "profile/stack.h"

enum {
	ADDRESS_CACHE_SIZE = 1 << 14,
	RECORDS_PER_SLICE = 512
};

/* An address space never changes, so what was found in one stays true. */
struct cached_address {
	u64 address;
	u32 space; /* never EMPTY_SPACE in a slot that is in use */
	u32 location;
};

/* What one worker counts into, with nothing shared. */
struct shard {
	struct tally tally;
	struct locator locator;
	struct context_thread last_thread;
	u32 last_context;
	struct text context;
	struct cached_address addresses[ADDRESS_CACHE_SIZE];
	struct stack_frame frames[MOST_FRAMES];
	u32 locations[MOST_FRAMES];
};

struct counting {
	struct session *session;
	const struct ingest_options *options;
	struct shard *shards;
	struct feed feed;
	batch_vector batches;
	const struct ordered_record *records;
	size_t record_count;
	atomic_bool reload_failed;
};

static u32 intern_location(struct shard *shard, enum cpu_mode mode, u64 address)
{
	return dict_intern(&shard->tally.locations, locator_locate(&shard->locator, mode, address));
}

static inline u32 location_id(struct shard *shard, enum cpu_mode mode, u64 address)
{
	u32 space = locator_space(&shard->locator, mode);
	struct cached_address *slot =
		&shard->addresses[hash_mix(address, space) % ADDRESS_CACHE_SIZE];

	if (space == EMPTY_SPACE)
		return intern_location(shard, mode, address);
	if (slot->address != address || slot->space != space)
		*slot = (struct cached_address){ address, space,
						 intern_location(shard, mode, address) };
	return slot->location;
}

static u32 stack_id(struct shard *shard, const struct sample *sample, size_t most_frames)
{
	size_t count = stack_of(sample, shard->frames, most_frames);

	for (size_t i = 0; i < count; i++)
		shard->locations[i] =
			location_id(shard, shard->frames[i].mode, shard->frames[i].address);
	return count ? interner_add(&shard->tally.stacks, shard->locations, count * sizeof(u32))
		     : NO_ID;
}

static void fill_facets(struct context *context, const struct ingest_options *options,
			const struct sample *sample, const struct locator *locator)
{
	const struct sample_extras *extras = &sample->extras;
	unsigned facets = options->facets;

	context->cpu = facets & FACET_CPU ? sample->origin.cpu : 0;
	context->time = facets & FACET_TIME
				? sample->origin.time - sample->origin.time % options->time_quantum
				: 0;
	context->ip = facets & FACET_IP ? sample->ip : 0;
	context->weight = facets & FACET_WEIGHT ? extras->weight : 0;
	context->data_source = facets & FACET_DATA_SOURCE ? extras->data_source : 0;
	context->physical_address = facets & FACET_PHYSICAL_ADDRESS ? extras->physical_address : 0;
	context->transaction = facets & FACET_TRANSACTION ? extras->transaction : 0;
	context->cgroup = facets & FACET_CGROUP ? extras->cgroup : 0;
	if (facets & FACET_LATENCIES) {
		context->instruction_latency = extras->instruction_latency;
		context->retire_latency = extras->retire_latency;
	}
	if (facets & FACET_PAGE_SIZES) {
		context->code_page_size = extras->code_page_size;
		context->data_page_size = extras->data_page_size;
	}
	if (facets & FACET_DATA_ADDRESS) {
		context->data_address = sample->address;
		context->data_location =
			locator_locate(locator, sample_mode(sample), sample->address);
	}
}

static u32 context_id(struct shard *shard, const struct ingest_options *options,
		      const struct sample *sample)
{
	struct context_thread thread = { sample->event, sample->origin.pid, sample->origin.tid,
					 shard->locator.thread.since };

	if (!options->facets && shard->context.count &&
	    memcmp(&thread, &shard->last_thread, sizeof(thread)) == 0)
		return shard->last_context;

	struct span payload =
		options->facets & FACET_PAYLOAD ? sample->extras.raw : (struct span){ 0 };
	struct context context = { .thread = thread, .payload_size = payload.size };
	fill_facets(&context, options, sample, &shard->locator);
	shard->context.count = 0;
	text_bytes(&shard->context, &context, sizeof(context));
	text_bytes(&shard->context, payload.bytes, payload.size);
	shard->last_thread = thread;
	shard->last_context =
		interner_add(&shard->tally.contexts, shard->context.items, shard->context.count);
	return shard->last_context;
}

static void count_sample(struct counting *counting, struct shard *shard,
			 const struct record *record, u32 event, struct stamp stamp)
{
	const struct ingest_options *options = counting->options;
	const struct events *events = session_events(counting->session);
	struct sample sample;

	if (event == NO_ID || !sample_read(&sample, events, event, record)) {
		counting->session->census.unreadable++;
		return;
	}
	if (!filter_counts(options->filter, &sample.origin))
		return;
	locator_seek(&shard->locator, &sample.origin, stamp);

	struct entry entry = {
		.key.location = location_id(shard, sample_mode(&sample), sample.ip),
		.key.stack = options->most_frames ? stack_id(shard, &sample, options->most_frames)
						  : NO_ID,
		.samples = 1,
		.first = stamp.time ? stamp.time : stamp.position,
	};
	for (size_t member = 0;
	     sample_next_member(&sample, events, &events->all.items[event].attr, &member);) {
		entry.key.context = context_id(shard, options, &sample);
		entry.period = sample.period;
		tally_add(&shard->tally, &entry);
	}
}

static void count_batch(void *data, size_t item, unsigned worker)
{
	struct counting *counting = data;
	const struct events *events = session_events(counting->session);
	struct shard *shard = &counting->shards[worker];
	struct batch *batch = &counting->batches.items[item];

	if (!batch_load(batch)) {
		counting->reload_failed = true;
		return;
	}
	shard->locator = locator_for(&counting->session->machine);
	for (size_t at = 0; at < batch->size;) {
		struct record record = record_at(batch->bytes + at, batch->big_endian);

		if (record.type == RECORD_SAMPLE) {
			u32 event = events_owner(events, &record);
			u64 time = event == NO_ID
					   ? 0
					   : feed_time_of(&counting->feed,
							  &events->all.items[event].attr, &record);

			count_sample(counting, shard, &record, event, batch_stamp(batch, at, time));
		}
		at += record.size;
	}
	free(batch->bytes);
	batch->bytes = NULL;
}

/* Each delivery is counted while the next is read. */
static struct error *count_in_any_order(struct counting *counting)
{
	struct feed *feed = &counting->feed;
	struct error *error = NULL;

	feed_init(feed, counting->session);
	while (!error && !feed->ended) {
		error = feed_next(feed, &counting->batches);
		pool_start(counting->session->pool, &feed->consuming, counting->batches.count,
			   count_batch, counting);
	}
	feed_deinit(feed);
	batches_release(&counting->batches);
	vector_deinit(&counting->batches);
	return !error && counting->reload_failed ? feed_reload_error(feed) : error;
}

static void count_slice(void *data, size_t item, unsigned worker)
{
	struct counting *counting = data;
	const struct header *header = session_header(counting->session);
	struct slice slice = slice_at(item, counting->record_count, RECORDS_PER_SLICE);
	struct shard *shard = &counting->shards[worker];

	shard->locator = locator_for(&counting->session->machine);
	for (size_t i = slice.start; i < slice.end; i++) {
		struct record record = record_at(counting->records[i].bytes, header->big_endian);

		count_sample(counting, shard, &record, events_owner(&header->events, &record),
			     counting->records[i].stamp);
	}
}

static bool count_ordered(void *data, const struct ordered_record *records, size_t count)
{
	struct counting *counting = data;

	counting->records = records;
	counting->record_count = count;
	pool_run(counting->session->pool, slice_count(count, RECORDS_PER_SLICE), count_slice,
		 counting);
	return true;
}

struct error *ingest(struct session *session, const struct ingest_options *options,
		     struct tally *tally)
{
	unsigned workers = pool_workers(session->pool);
	AUTO_FREE struct shard *shards = NEW_ARRAY(struct shard, workers);
	struct counting counting = { .session = session, .options = options, .shards = shards };
	struct error *error = sequence_is_needed(session_events(session))
				      ? sequence_run(session, false, count_ordered, &counting)
				      : count_in_any_order(&counting);

	for (unsigned i = 0; i < workers; i++) {
		tally_merge(tally, &shards[i].tally);
		text_deinit(&shards[i].context);
	}
	return error;
}
