#include "tally/thread_time.h"

#include <stdatomic.h>

#include "stack/wait_stack.h"

#define ON_CPU_TIME_NAME "oncpu-time"

enum {
	ITEMS_PER_SLICE = 128,
	MOST_CUTS =
		1 << 22 /* of waits at the ends of time quanta, each of which may add an entry */
};

struct time_worker {
	struct shard *shard;
	struct wait_stack_reader stacks;
	GAP_TO_NEIGHBOUR;
};

struct thread_time {
	struct session *session;
	const struct ingest_options *options;
	u32 off_cpu, on_cpu;	   /* events; NO_ID for one that is not derived */
	u32 no_stack, not_sampled; /* placeholders */
	struct time_worker *workers;
	struct schedule schedule;
	struct run_log runs;
	_Atomic u64 cuts;
};

/* One wait, while its parts are counted. */
struct counted_wait {
	struct thread_time *time;
	struct shard *shard;
	struct sample sample;
	struct stamp stamp;
	struct wait_stack stack;
};

static u32 derive_event(struct session *session, const char *name, enum event_role role, u64 config)
{
	struct events *events = &session->reader.header.events;
	const struct attr attr = { TYPE_SOFTWARE, .config = config, .flags = ATTR_EXCLUDE_KERNEL };
	struct error *error = events_add(events, &attr);

	assert(!error);
	vector_last(&events->all)->name = name;
	vector_last(&events->all)->role = role;
	events->derived_count++;
	return events->all.count - 1;
}

/* Running time has the skid of the samples that stand for it, and only a clock is said to skid. */
static u64 config_of_running_time(const struct events *events)
{
	vector_each (event, &events->all) {
		if (event_is_timer(event) && attr_is_imprecise(&event->attr))
			return SOFTWARE_TASK_CLOCK;
	}
	return SOFTWARE_BPF_OUTPUT;
}

/* Where perf has recorded the waits too, the switch records add only the running time. */
static void derive_events(struct thread_time *time)
{
	struct session *session = time->session;
	const struct events *events = session_events(session);

	if (events_with_role(events, ROLE_OFF_CPU) == NO_ID)
		time->off_cpu =
			derive_event(session, OFF_CPU_TIME_NAME, ROLE_OFF_CPU, SOFTWARE_BPF_OUTPUT);
	if (time->options->keep.time_use == TIME_WALL)
		time->on_cpu = derive_event(session, ON_CPU_TIME_NAME, ROLE_ON_CPU,
					    config_of_running_time(events));
	schedule_init(&time->schedule, session, time->options->filter);
}

struct thread_time *thread_time_create(struct session *session,
				       const struct ingest_options *options,
				       struct shard *const *shards, struct stack_reader *readers)
{
	const struct events *events = session_events(session);
	bool follows = ingest_follows_switches(events, &options->keep, options->filter) &&
		       !session->options.is_live;

	if (!follows && events_with_role(events, ROLE_OFF_CPU) == NO_ID)
		return NULL;

	struct thread_time *time = NEW(struct thread_time);
	*time = (struct thread_time){
		session,
		options,
		.off_cpu = NO_ID,
		.on_cpu = NO_ID,
		.no_stack = objects_placeholder(&session->machine.objects, "[no stack]"),
		.not_sampled = objects_placeholder(&session->machine.objects, "[not sampled]"),
		.workers = NEW_ARRAY(struct time_worker, pool_workers(session->pool)),
	};
	for (unsigned i = 0; i < pool_workers(session->pool); i++) {
		time->workers[i].shard = shards[i];
		time->workers[i].stacks.stacks = &readers[i];
	}
	if (follows)
		derive_events(time);
	session_catch_up(session);
	return time;
}

bool thread_time_follows_switches(const struct thread_time *time)
{
	return time && time->schedule.session;
}

static void count_piece(struct counted_wait *wait, u64 start, u64 length)
{
	wait->sample.origin.time = start;
	wait->sample.period = length;
	if (wait->stack.depth)
		shard_count_at_frames(wait->shard, &wait->sample, wait->stamp, wait->stack.frames,
				      wait->stack.depth);
	else
		shard_count_at_object(wait->shard, &wait->sample, wait->stamp,
				      wait->time->no_stack);
}

/* With the key `time`, each quantum gets the part of the wait that lies in it. */
static void count_in_quanta(struct counted_wait *wait, struct time_piece piece)
{
	const struct tally_options *keep = &wait->time->options->keep;
	u64 quantum = keep->time_quantum;
	u64 cuts =
		keep->facets & FACET_TIME ? (piece.end - 1) / quantum - piece.start / quantum : 0;

	cuts = MIN(cuts, MOST_CUTS + 1);
	if (cuts && atomic_fetch_add(&wait->time->cuts, cuts) + cuts > MOST_CUTS)
		return;
	for (; cuts; cuts--) {
		u64 room = quantum - piece.start % quantum;

		count_piece(wait, piece.start, room);
		piece.start += room;
	}
	count_piece(wait, piece.start, piece.end - piece.start);
}

static void count_part(struct counted_wait *wait, struct time_piece whole, struct context_wait kind)
{
	const struct filter *filter = wait->time->options->filter;
	struct time_piece piece = { .end = whole.start };
	bool is_partial = kind.is_partial;

	while (filter_next_piece(filter, wait->sample.origin.cpu, whole.end, &piece)) {
		kind.is_partial = is_partial || piece.end - piece.start < whole.end - whole.start;
		shard_circumstances(wait->shard)->wait = kind;
		count_in_quanta(wait, piece);
	}
	shard_circumstances(wait->shard)->wait = (struct context_wait){ 0 };
}

static void find_stack(struct counted_wait *wait, struct time_worker *worker, enum run_state state)
{
	struct locator locator = locator_for(&wait->time->session->machine);

	locator_seek(&locator, &wait->sample.origin, wait->stamp);
	wait->stack = wait_stack_of(&worker->stacks, &wait->sample, &locator, state,
				    MAX(wait->time->options->keep.most_frames, 1));
	if (!wait->stack.depth)
		return;
	wait->sample.ip = wait->stack.frames->address;
	wait->sample.misc = wait->stack.frames->mode;
}

/* The schedule has read the record once, so that cannot fail. Time without one gets a bare sample.
 */
static struct stamp read_again(const struct thread_time *time, struct ordered_record ordered,
			       struct origin origin, struct sample *sample)
{
	const struct header *header = session_header(time->session);

	*sample = (struct sample){ .origin = origin, .misc = MODE_USER };
	if (!ordered.bytes)
		return (struct stamp){ origin.time, UINT64_MAX };

	struct record record = record_at(ordered.bytes, header->big_endian);
	sample_read(sample, &header->events, events_owner(&header->events, &record), &record);
	sample->origin = origin;
	sample->extras.raw = (struct span){ 0 };
	return ordered.stamp;
}

/* A thread that has been woken is runnable until it gets a CPU, and keeps its stack meanwhile. */
static void count_wait(struct thread_time *time, struct time_worker *worker,
		       const struct interval *interval)
{
	struct counted_wait wait = { time, worker->shard };
	struct time_piece first = { .end = interval->origin.time };
	u64 woken = interval->woken ?: interval->end;
	enum run_state state = interval->state;

	if (!filter_next_piece(time->options->filter, interval->origin.cpu, interval->end, &first))
		return;
	wait.stamp = read_again(time, interval->sample, interval->origin, &wait.sample);
	wait.sample.event = time->off_cpu;
	if (interval->sample.bytes)
		find_stack(&wait, worker, state);
	if (state == STATE_SLEEPING && wait.stack.waits_for_io)
		state = STATE_IO_WAIT;
	count_part(&wait, (struct time_piece){ interval->origin.time, woken },
		   (struct context_wait){ interval->waker, state,
					  interval->is_partial && !interval->woken });
	count_part(&wait, (struct time_piece){ woken, interval->end },
		   (struct context_wait){ .state = STATE_RUNNABLE, interval->is_partial });
}

/* A single wait has the time of its end, and a sum of short waits has no time at all. */
void thread_time_count_recorded(struct thread_time *time, unsigned worker,
				const struct sample *sample, struct stamp stamp)
{
	struct counted_wait wait = { time, time->workers[worker].shard, *sample, stamp };
	const struct context_wait kind = { .state = STATE_SLEEPING };
	u64 end = sample->origin.time;

	find_stack(&wait, &time->workers[worker], kind.state);
	if (end < FIRST_FAKE_TIME && end > sample->period) {
		count_part(&wait, (struct time_piece){ end - sample->period, end }, kind);
	} else if (filter_counts(time->options->filter, &sample->origin)) {
		shard_circumstances(wait.shard)->wait = kind;
		count_piece(&wait, 0, sample->period);
		shard_circumstances(wait.shard)->wait = (struct context_wait){ 0 };
	}
}

static void count_charge(const struct thread_time *time, struct shard *shard,
			 const struct charge *charge)
{
	struct sample sample;
	struct stamp stamp = read_again(time, charge->sample, charge->origin, &sample);

	sample.event = time->on_cpu;
	sample.period = charge->nanoseconds;
	if (charge->sample.bytes)
		shard_count(shard, &sample, stamp);
	else
		shard_count_at_object(shard, &sample, stamp, time->not_sampled);
}

static void count_waits(void *data, size_t item, unsigned worker)
{
	struct thread_time *time = data;
	const interval_vector *waits = &time->schedule.kept_waits;
	struct slice slice = slice_at(item, waits->count, ITEMS_PER_SLICE);

	shard_begin_batch(time->workers[worker].shard);
	for (size_t i = slice.start; i < slice.end; i++)
		count_wait(time, &time->workers[worker], &waits->items[i]);
}

static void count_charges(void *data, size_t item, unsigned worker)
{
	const struct thread_time *time = data;
	struct shard *shard = time->workers[worker].shard;
	struct slice slice = slice_at(item, time->schedule.charges.count, ITEMS_PER_SLICE);

	shard_begin_batch(shard);
	for (size_t i = slice.start; i < slice.end; i++)
		count_charge(time, shard, &time->schedule.charges.items[i]);
}

static void log_run(struct thread_time *time, const struct interval *run)
{
	const struct machine *machine = &time->session->machine;
	const struct origin *origin = &run->origin;
	u32 moment = machine_moment(machine, (struct stamp){ run->end }).moment;
	struct time_piece piece = { .end = origin->time };

	moment = threads_find(&machine->threads, origin->pid, origin->tid, moment).since;
	while (filter_next_piece(time->options->filter, origin->cpu, run->end, &piece))
		run_log_add(&time->runs, tally_log_steps(&time->options->keep),
			    (struct logged_run){
				    { piece.start, piece.end - piece.start, 1, origin->cpu },
				    origin->pid,
				    origin->tid,
				    moment });
}

static void count_findings(struct thread_time *time, struct job *aside)
{
	const struct tally_options *keep = &time->options->keep;
	struct schedule *schedule = &time->schedule;
	struct pool *pool = time->session->pool;

	for (size_t i = 0; keep->log_step && !keep->longest_waits && i < schedule->runs.count; i++)
		log_run(time, &schedule->runs.items[i]);
	pool_finish(pool, aside);
	schedule_keep_waits(schedule);
	if (time->off_cpu != NO_ID)
		pool_start(pool, aside, slice_count(schedule->kept_waits.count, ITEMS_PER_SLICE),
			   count_waits, time);
	if (time->on_cpu != NO_ID)
		pool_run(pool, slice_count(schedule->charges.count, ITEMS_PER_SLICE), count_charges,
			 time);
}

bool thread_time_follow(struct thread_time *time, const struct ordered_record *records,
			size_t count, struct job *aside)
{
	schedule_follow(&time->schedule, records, count);
	count_findings(time, aside);
	return time->cuts <= MOST_CUTS;
}

static struct error *check_outcome(const struct thread_time *time)
{
	if (time->cuts > MOST_CUTS)
		return error_create("--time-quantum would cut the waits into more than %d pieces; "
				    "choose a longer one",
				    MOST_CUTS);
	if (time->schedule.is_of_cpus &&
	    !header_has_switches_of_all_cpus(session_header(time->session)))
		return error_create(
			"%s has the switches of only some CPUs, so a thread that seems to "
			"wait may have run on another; record without -C",
			time->session->reader.name);
	return NULL;
}

struct error *thread_time_finish(struct thread_time *time, struct run_log *runs)
{
	if (thread_time_follows_switches(time)) {
		struct job last = { 0 };

		schedule_finish(&time->schedule);
		count_findings(time, &last);
		pool_finish(time->session->pool, &last);
	}

	struct error *error = check_outcome(time);
	*runs = time->runs;
	schedule_deinit(&time->schedule);
	for (unsigned i = 0; i < pool_workers(time->session->pool); i++)
		wait_stack_reader_deinit(&time->workers[i].stacks);
	free(time->workers);
	free(time);
	return error;
}
