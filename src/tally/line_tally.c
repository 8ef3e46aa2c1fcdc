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
	struct line_access_key key; /* but for the line and the offset */
	u64 ip, address, weight, period;
	struct location data;
	struct origin origin;
	struct register_sample registers;
};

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
	VECTOR(struct found_access) found; /* by record */

	DICT(struct known_load) loads;
	DICT(struct known_code) code;
	address_vector blocks;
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
	struct found_access found = { true, .ip = sample->ip, .period = sample->period,
				      .origin = *origin };

	found.key.thread = (struct context_thread){ sample->event, origin->pid, origin->tid,
						    locator->thread.since };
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

static u32 line_of(struct line_counter *counter, const struct found_access *found, u16 offset)
{
	struct line_tally *tally = counter->tally;
	struct memory_place place = place_of(counter, found);
	size_t known = tally->lines.count;

	place.offset -= offset;

	u32 id = dict_intern(&tally->lines, place);
	struct cache_line *line = &tally->lines.items[id];
	if (id == known) {
		line->address = found->address - offset;
		line->data = found->data;
		line->data.offset -= offset;
		place.offset -= place.offset % SMALLEST_PAGE;
		line->page = dict_intern(&counter->pages, place);
	}
	if (found->key.physical && found->key.physical != line->last_physical) {
		line->last_physical = found->key.physical;
		line->physical_changes++;
	}
	return id;
}

static u32 count_access(struct line_counter *counter, const struct found_access *found)
{
	struct line_tally *tally = counter->tally;
	struct line_access_key key = found->key;

	key.offset = found->address % tally->line_size;
	key.size = MIN(key.size, tally->line_size - key.offset);
	key.line = found->has_address ? line_of(counter, found, key.offset) : NO_ID;

	u32 id = dict_intern(&tally->accesses, key);
	struct line_access *access = &tally->accesses.items[id];
	if (!access->samples++) {
		access->ip = found->ip;
		access->first = found->origin.time;
	}
	access->last = found->origin.time;
	access->weight += found->weight;
	return id;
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

static void follow_timer(struct line_counter *counter, struct found_access *found)
{
	note_handled_blocks(counter, found);
	if (found->has_address && !found->key.writes)
		found->key.writes = begins_update(counter, found->key.code);

	struct line_tally *tally = counter->tally;
	u32 event = found->key.thread.event;
	u32 runner = dict_intern(&counter->runners, { found->origin.tid, event });
	u32 access = found->has_address ? count_access(counter, found) : NO_ID;
	u32 id = found->has_address ? tally->accesses.items[access].key.line : NO_ID;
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

void line_counter_add(struct line_counter *counter, const struct ordered_record *records,
		      size_t count)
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
		if (found->is_counted && source == LINES_FROM_HARDWARE)
			count_access(counter, found);
		else if (found->is_counted)
			follow_timer(counter, found);
	}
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
