#include "tally/line_tally.h"

#include "datatype/flow/updates.h"
#include "session/sample_access.h"
#include "tally/allocators.h"
#include "tally/turns.h"

enum {
	RECORDS_PER_SLICE = 256,
	SMALLEST_PAGE = 4096
};

/* What a worker has found out about one record. */
struct found_access {
	bool is_counted, has_address, is_shared;
	struct line_access_key key; /* the counting thread adds the line */
	u32 access; /* and this id, which is NO_ID for a timer's sample without an address */
	u64 ip, address, weight, period;
	struct location data;
	struct origin origin;
	struct register_sample registers; /* valid only while the records are */
};

typedef VECTOR(struct found_access) found_vector;

struct shared_memory {
	struct {
		struct file_identity identity;
		const char *name;
	} key;
};

struct known_load {
	struct location key;
	bool begins_update;
};

struct known_code {
	struct location key;
	enum allocator_role role;
};

struct line_counter {
	struct line_tally *tally;
	const struct session *session;
	const struct filter *filter;
	struct access_reader **readers; /* by worker */
	VECTOR(bool) is_counted;	/* by event */
	const struct ordered_record *records;
	found_vector found; /* by record */
	DICT(struct known_load) loads;
	DICT(struct known_code) code;
	address_vector blocks;

	/* The counting thread has these, and the tally's lines, accesses and meetings. */
	found_vector counted; /* what was found in the records before */
	DICT(struct shared_memory) memories;
	DICT(struct { struct memory_place key; }) pages;
	DICT(struct runner) runners;
	u32 last_runner;
	struct turns line_turns, page_turns;
};

enum line_source line_source_of_event(const struct header *header, const struct event *event)
{
	const struct attr *attr = &event->attr;
	enum address_source source = address_source_of(header, event);

	if (event->role != ROLE_SAMPLES || attr->type == TYPE_TRACEPOINT)
		return LINES_FROM_NOTHING;
	if (source == ADDRESSES_DERIVED)
		return attr->sample_type & SAMPLE_TIME ? LINES_FROM_TIMER : LINES_FROM_NOTHING;
	return source == ADDRESSES_RECORDED && attr->sample_type & SAMPLE_DATA_SRC &&
			       attr->type != TYPE_SOFTWARE
		       ? LINES_FROM_HARDWARE
		       : LINES_FROM_NOTHING;
}

enum line_source line_source_of(const struct header *header)
{
	enum line_source best = LINES_FROM_NOTHING;

	vector_each (event, &header->events.all)
		best = MAX(best, line_source_of_event(header, event));
	return best;
}

struct line_counter *line_counter_create(const struct session *session, const struct filter *filter,
					 u32 line_size)
{
	struct line_counter *counter = NEW(struct line_counter);

	*counter = (struct line_counter){ NEW(struct line_tally), session, filter,
					  NEW_ARRAY(struct access_reader *,
						    pool_workers(session->pool)) };
	*counter->tally = (struct line_tally){ line_source_of(session_header(session)), line_size };
	for (unsigned i = 0; i < pool_workers(session->pool); i++)
		counter->readers[i] = access_reader_create(session);
	return counter;
}

/* The kernel reaches into user space too, so the sample's mode does not say whose the data is. */
static void find_memory(struct found_access *found, const struct session *session,
			const struct locator *locator)
{
	const struct address_spaces *spaces = &locator->machine->spaces;
	enum cpu_mode mode = (s64)found->address < 0 ? MODE_KERNEL : MODE_USER;
	const struct mapping *mapping =
		address_space_find(spaces, locator_space(locator, mode), found->address);

	found->is_shared = mapping && mapping->is_shared && mapping->object != NO_ID;
	found->data = found->is_shared ? location_by(mapping, mode, found->address)
				       : locate_data(session, locator, mode, found->address);
	found->key.is_mapped =
		mapping && mapping->object != NO_ID && found->key.sampled.object != NO_ID;
}

static struct found_access find_access(const struct line_counter *counter, unsigned worker,
				       const struct sample *sample, const struct locator *locator)
{
	const struct origin *origin = &sample->origin;
	struct sample_access access;
	struct found_access found = { true, .access = NO_ID, .ip = sample->ip,
				      .period = sample->period, .origin = *origin };

	found.key.thread = (struct context_thread){ sample->event, origin->pid, origin->tid,
						    locator->thread.since };
	found.key.line = NO_ID;
	found.key.code = found.key.sampled =
		locator_locate(locator, sample_mode(sample), sample->ip);
	if (access_of_sample(counter->readers[worker], sample, locator, &access)) {
		found.address = access.address;
		found.key.code = access.code;
		found.key.size = access.size;
		found.key.reads = access.is_load;
		found.key.writes = access.is_store || access.is_locked;
		found.key.is_locked = access.is_locked;
	}
	if (counter->tally->source == LINES_FROM_HARDWARE) {
		found.address = sample->address;
		found.weight = sample->extras.weight;
		found.key.source = sample->extras.data_source;
		found.key.physical = sample->extras.physical_address;
		found.key.cpu = origin->cpu;
	}
	found.registers = (struct register_sample){
		sample->extras.user_registers.values,
		session_events(counter->session)->all.items[sample->event].attr.user_registers,
		sample->big_endian
	};
	found.has_address = found.address;
	found.key.offset = found.address % counter->tally->line_size;
	found.key.size = MIN(found.key.size, counter->tally->line_size - found.key.offset);
	if (found.has_address)
		find_memory(&found, counter->session, locator);
	return found;
}

static void find_slice(void *data, size_t item, unsigned worker)
{
	const struct line_counter *counter = data;
	const struct header *header = session_header(counter->session);
	struct slice slice = slice_at(item, counter->found.count, RECORDS_PER_SLICE);
	struct locator locator = locator_for(&counter->session->machine);

	for (size_t i = slice.start; i < slice.end; i++) {
		struct record record = record_at(counter->records[i].bytes, header->big_endian);
		u32 event = record.type == RECORD_SAMPLE ? events_owner(&header->events, &record)
							 : NO_ID;
		struct sample sample;

		if (event == NO_ID || !counter->is_counted.items[event] ||
		    !sample_read(&sample, &header->events, event, &record) ||
		    !filter_counts(counter->filter, &sample.origin))
			continue;
		locator_seek(&locator, &sample.origin, counter->records[i].stamp);
		counter->found.items[i] = find_access(counter, worker, &sample, &locator);
	}
}

static struct memory_place place_of(struct line_counter *counter, const struct found_access *found)
{
	if (!found->is_shared)
		return (struct memory_place){ found->address, 0,
					      found->data.mode == MODE_USER ? found->origin.pid
									    : -1 };

	const struct object *object = session_object(counter->session, found->data.object);
	bool is_file = object->kind == OBJECT_FILE;

	/* Without an inode, nothing says that two processes have the same anonymous memory. */
	if (!is_file && (object->kind != OBJECT_ANONYMOUS || !object->identity.device))
		return (struct memory_place){ found->address, 0, found->origin.pid };

	/* A file may have several paths, and System V's segments have inodes of their own. */
	u32 id = dict_intern(
		&counter->memories,
		{ object->identity, is_file && object->identity.inode ? NULL : object->long_name });
	return (struct memory_place){ found->data.offset - (is_file ? 0 : object->base), id + 1,
				      -1 };
}

/* Some accesses that are looked up together, so that their cache misses overlap. */
struct access_batch {
	struct found_access *items[HASH_BATCH];
	size_t count;
};

static void describe_line(struct line_counter *counter, struct cache_line *line,
			  const struct found_access *found)
{
	struct memory_place page = line->key;

	line->address = found->address - found->key.offset;
	line->data = found->data;
	line->data.offset -= found->key.offset;
	page.offset -= page.offset % SMALLEST_PAGE;
	line->page = dict_intern(&counter->pages, page);
}

static void find_lines(struct line_counter *counter, const struct access_batch *batch)
{
	struct line_tally *tally = counter->tally;
	struct memory_place places[HASH_BATCH];
	u32 ids[HASH_BATCH] = { 0 }, known = tally->lines.count;

	for (size_t i = 0; i < batch->count; i++) {
		places[i] = place_of(counter, batch->items[i]);
		places[i].offset -= batch->items[i]->key.offset;
	}
	dict_intern_many(&tally->lines, places, batch->count, ids);
	for (size_t i = 0; i < batch->count; i++) {
		struct line_access_key *key = &batch->items[i]->key;
		struct cache_line *line = &tally->lines.items[ids[i]];

		key->line = ids[i];
		if (ids[i] == known) {
			describe_line(counter, line, batch->items[i]);
			known++;
		}
		if (key->physical && key->physical != line->last_physical) {
			line->last_physical = key->physical;
			line->physical_changes++;
		}
	}
}

static void count_accesses(struct line_tally *tally, const struct access_batch *batch)
{
	struct line_access_key keys[HASH_BATCH];
	u32 ids[HASH_BATCH] = { 0 };

	for (size_t i = 0; i < batch->count; i++)
		keys[i] = batch->items[i]->key;
	dict_intern_many(&tally->accesses, keys, batch->count, ids);
	for (size_t i = 0; i < batch->count; i++) {
		struct found_access *found = batch->items[i];
		struct line_access *access = &tally->accesses.items[ids[i]];

		found->access = ids[i];
		if (!access->samples++) {
			access->ip = found->ip;
			access->first = found->origin.time;
		}
		access->last = found->origin.time;
		access->weight += found->weight;
	}
}

/* The time between two samples of a running thread, or 0 if the event does not say. */
static u64 interval_of(const struct attr *attr, u64 period)
{
	if (attr->flags & ATTR_FREQ)
		return attr->period ? NS_PER_SECOND / attr->period : 0;
	return attr_is_clock(attr) ? period : 0;
}

static bool begins_update(struct line_counter *counter, struct location code)
{
	size_t known = counter->loads.count;
	struct known_load *load = dict_add(&counter->loads, code);

	if (counter->loads.count > known) {
		struct image *image = session_image(counter->session, code.object);
		u64 address;

		load->begins_update = image_address(image, code.offset, &address) &&
				      load_begins_update(image, address);
	}
	return load->begins_update;
}

static void note_handled_blocks(struct line_counter *counter, const struct found_access *found)
{
	size_t known = counter->code.count;
	struct known_code *code = dict_add(&counter->code, found->key.sampled);

	if (counter->code.count > known && code->key.mode == MODE_USER)
		code->role = allocator_role_at(counter->session, code->key);
	if (!code->role)
		return;
	counter->blocks.count = 0;
	allocator_list_blocks(session_header(counter->session), code->role, &found->registers,
			      &counter->blocks);
	vector_each (address, &counter->blocks) {
		struct handled_block *block =
			dict_add(&counter->tally->blocks,
				 { *address, found->origin.pid, found->origin.tid });

		block->first = block->first ?: found->origin.time;
		block->last = found->origin.time;
	}
}

static void judge_code(struct line_counter *counter, struct found_access *found)
{
	note_handled_blocks(counter, found);
	if (found->has_address && !found->key.writes)
		found->key.writes = begins_update(counter, found->key.code);
}

static void follow_timer(struct line_counter *counter, const struct found_access *found)
{
	struct line_tally *tally = counter->tally;
	u32 event = found->key.thread.event;
	u32 runner = dict_intern(&counter->runners, { found->origin.tid, event });
	u32 access = found->access, id = found->key.line;
	struct cache_line *line = found->has_address ? &tally->lines.items[id] : NULL;

	runner_advance(&counter->runners.items[runner], found->origin.time, found->origin.cpu,
		       interval_of(&session_events(counter->session)->all.items[event].attr,
				   found->period));
	tally->timer_samples++;
	tally->parallel_samples += run_at_once(&counter->runners.items[runner],
					       &counter->runners.items[counter->last_runner]);
	counter->last_runner = runner;
	turns_follow(&counter->page_turns, counter->runners.items, runner,
		     line ? line->page : NO_ID);

	bool has_met = turns_follow(&counter->line_turns, counter->runners.items, runner, id);
	if (!line)
		return;
	if (has_met && (found->key.writes || tally->accesses.items[line->last_access].key.writes))
		dict_add(&tally->meetings,
			 { { MIN(access, line->last_access), MAX(access, line->last_access) } })
			->count++;
	line->last_access = access;
}

static void count_slice(struct line_counter *counter, struct slice slice)
{
	struct found_access *found = counter->counted.items;
	bool is_of_timer = counter->tally->source == LINES_FROM_TIMER;
	struct access_batch counted = { 0 }, addressed = { 0 };

	for (size_t i = slice.start; i < slice.end; i++) {
		if (found[i].is_counted)
			counted.items[counted.count++] = &found[i];
		if (found[i].has_address)
			addressed.items[addressed.count++] = &found[i];
	}
	find_lines(counter, &addressed);
	count_accesses(counter->tally, is_of_timer ? &addressed : &counted);
	for (size_t i = 0; is_of_timer && i < counted.count; i++)
		follow_timer(counter, counted.items[i]);
}

static void count_in_order(void *data, size_t item, unsigned worker)
{
	struct line_counter *counter = data;

	for (size_t i = 0; i < slice_count(counter->counted.count, HASH_BATCH); i++)
		count_slice(counter, slice_at(i, counter->counted.count, HASH_BATCH));
}

void line_counter_add(struct line_counter *counter, const struct ordered_record *records,
		      size_t count, struct job *aside)
{
	const struct header *header = session_header(counter->session);
	enum line_source source = counter->tally->source;

	/* A pipe may describe further events as it goes. */
	for (size_t event = counter->is_counted.count; event < header->events.all.count; event++)
		vector_push(&counter->is_counted,
			    source && line_source_of_event(
					      header, &header->events.all.items[event]) == source);
	counter->records = records;
	counter->found.count = 0;
	vector_extend(&counter->found, count);
	pool_run(counter->session->pool, slice_count(count, RECORDS_PER_SLICE), find_slice,
		 counter);
	vector_each (found, &counter->found) {
		if (found->is_counted && source == LINES_FROM_TIMER)
			judge_code(counter, found);
	}
	pool_finish(counter->session->pool, aside);

	found_vector spent = counter->counted;
	counter->counted = counter->found;
	counter->found = spent;
	pool_start(counter->session->pool, aside, 1, count_in_order, counter);
}

/*
 * Threads that use a line at once use its page at once, and the page has more samples to judge by.
 */
static void judge_lines(struct line_counter *counter)
{
	unsigned events = 0;

	vector_each (is_counted, &counter->is_counted)
		events += *is_counted;
	turns_finish(&counter->line_turns);
	turns_finish(&counter->page_turns);
	for (size_t id = 0; id < counter->line_turns.regions.count; id++) {
		struct cache_line *line = &counter->tally->lines.items[id];
		enum simultaneity own = region_simultaneity(&counter->line_turns.regions.items[id]);

		line->is_crowded =
			region_is_crowded(&counter->line_turns.regions.items[id], events);
		line->is_used_at_once =
			own == USED_AT_ONCE ||
			(own == USED_AT_ONCE_PROBABLY &&
			 region_simultaneity(&counter->page_turns.regions.items[line->page]) !=
				 USED_IN_TURNS);
	}
}

struct line_tally *line_counter_finish(struct line_counter *counter)
{
	struct line_tally *tally = counter->tally;

	judge_lines(counter);
	for (unsigned i = 0; i < pool_workers(counter->session->pool); i++)
		access_reader_destroy(counter->readers[i]);
	free(counter->readers);
	vector_deinit(&counter->is_counted);
	vector_deinit(&counter->found);
	vector_deinit(&counter->counted);
	dict_deinit(&counter->loads);
	dict_deinit(&counter->code);
	vector_deinit(&counter->blocks);
	dict_deinit(&counter->memories);
	dict_deinit(&counter->pages);
	dict_deinit(&counter->runners);
	turns_deinit(&counter->line_turns);
	turns_deinit(&counter->page_turns);
	free(counter);
	return tally;
}

void line_tally_destroy(struct line_tally *tally)
{
	if (!tally)
		return;
	dict_deinit(&tally->lines);
	dict_deinit(&tally->accesses);
	dict_deinit(&tally->meetings);
	dict_deinit(&tally->blocks);
	free(tally);
}
