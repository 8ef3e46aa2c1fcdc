#include "analysis/time/stretch.h"

enum {
	MOST_OPEN_STEPS = 1 << 16,
	OPEN_STEPS_PER_ENTRY = 8,
	SLOTS_BETWEEN_LANES = 40503 /* the golden section of the most, which spreads lanes evenly */
};

/*
 * The samples of a lane in one step of the log are one stretch, whatever code they are in. They are
 * added up in a slot that follows from the step, until another stretch needs that slot.
 */
struct open_step {
	struct stretch stretch; /* it has no samples if the slot is free */
	u32 lane;
};

struct gatherer {
	struct timeline *timeline;
	const struct selection *selection;
	const struct event *event;	 /* that is being visited */
	VECTOR(struct number_set) cores; /* the CPUs of each core PMU */
	struct open_step *open;
	size_t open_count; /* a power of two */
};

static s32 core_type_of(const struct gatherer *gatherer, s32 cpu)
{
	vector_each (cpus, &gatherer->cores) {
		if (number_set_has(cpus, cpu))
			return (s32)(cpus - gatherer->cores.items);
	}
	return -1;
}

/* Returns NO_ID if the lanes are those of CPUs, and the CPU is not known. */
static u32 lane_of(struct gatherer *gatherer, const struct context_thread *thread, s32 cpu)
{
	struct timeline *timeline = gatherer->timeline;
	bool is_of_cpu = timeline->options.kind == LANES_OF_CPUS;

	if (is_of_cpu && cpu < 0)
		return NO_ID;

	u32 id = dict_intern(&timeline->lanes,
			     { is_of_cpu ? core_type_of(gatherer, cpu) : thread->pid,
			       is_of_cpu ? cpu : thread->tid });
	struct lane *lane = &timeline->lanes.items[id];
	lane->moment = MAX(lane->moment, thread->moment);
	return id;
}

static void add_stretch(const struct gatherer *gatherer, u32 id, struct stretch stretch)
{
	struct lane *lane = &gatherer->timeline->lanes.items[id];

	lane->first = MIN(lane->first ?: UINT64_MAX, stretch.time);
	lane->last = MAX(lane->last, stretch_end(&stretch));
	stretch_add(&stretch, stretch.amount, &lane->total);
	vector_push(&lane->stretches, stretch);
}

static bool is_marked(const bool *marked, const struct selected *samples)
{
	bool is_found = marked && marked[samples->location];

	for (u32 i = 0; marked && !is_found && i < samples->depth; i++)
		is_found = marked[samples->stack[i]];
	return is_found;
}

static bool tells_running_time(const struct event *event)
{
	return event_counts_nanoseconds(event) ||
	       (event_is_timer(event) && event->attr.flags & ATTR_FREQ && event->attr.period);
}

static u64 estimate_running(const struct gatherer *gatherer, const struct timed *timed)
{
	if (!gatherer->timeline->is_estimated)
		return 0;
	if (!gatherer->timeline->knows_running)
		return timed->samples;
	return event_counts_nanoseconds(gatherer->event)
		       ? timed->period
		       : timed->samples * (NS_PER_SECOND / gatherer->event->attr.period);
}

static void close_step(const struct gatherer *gatherer, const struct open_step *open)
{
	if (open->stretch.samples)
		add_stretch(gatherer, open->lane, open->stretch);
}

static void add_to_step(const struct gatherer *gatherer, u32 lane, const struct timed *timed,
			bool is_marked)
{
	u64 step = timed->time / gatherer->timeline->profile->log_step;
	struct open_step *open = &gatherer->open[(step + (u64)lane * SLOTS_BETWEEN_LANES +
						  is_marked * gatherer->open_count / 2) &
						 (gatherer->open_count - 1)];
	struct stretch *stretch = &open->stretch;

	if (stretch->time != timed->time || open->lane != lane || stretch->is_marked != is_marked ||
	    stretch->samples > UINT32_MAX - timed->samples) {
		close_step(gatherer, open);
		*open = (struct open_step){
			{ timed->time, .kind = STRETCH_SAMPLES, .is_marked = is_marked }, lane
		};
	}
	stretch->amount += estimate_running(gatherer, timed);
	stretch->samples += timed->samples;
}

static void add_wait(const struct gatherer *gatherer, u32 lane, const struct context *context,
		     const struct timed *timed, bool is_marked)
{
	add_stretch(
		gatherer, lane,
		(struct stretch){
			timed->time, timed->period, timed->samples,
			context->wait.state == STATE_RUNNABLE ? STRETCH_RUNNABLE : STRETCH_BLOCKED,
			timed_outlasts_step(timed, timeline_log_steps(gatherer->timeline)),
			is_marked });
}

/* The samples of the idle threads, which all have the id 0, are no work. */
static void add_entry(void *data, const struct selected *samples)
{
	struct gatherer *gatherer = data;
	const struct timeline *timeline = gatherer->timeline;
	const struct context *context = tally_context(&timeline->profile->tally, samples->context);
	timed_list times = selected_times(gatherer->selection, samples);
	bool has_mark = is_marked(timeline->options.marked, samples);
	u32 lane = NO_ID;

	if (!context->thread.tid)
		return;
	vector_each (timed, &times) {
		if (!timed_has_time(timed))
			continue;
		if (lane == NO_ID || timeline->options.kind == LANES_OF_CPUS)
			lane = lane_of(gatherer, &context->thread, timed->cpu);
		if (lane == NO_ID)
			continue;
		if (gatherer->event->role == ROLE_OFF_CPU)
			add_wait(gatherer, lane, context, timed, has_mark);
		else
			add_to_step(gatherer, lane, timed, has_mark);
	}
}

static void add_event(struct gatherer *gatherer, u32 event)
{
	gatherer->event = &session_events(gatherer->timeline->profile->session)->all.items[event];
	for (gatherer->open_count = 1;
	     gatherer->open_count <
	     MIN(OPEN_STEPS_PER_ENTRY * selection_length(gatherer->selection, event),
		 MOST_OPEN_STEPS);)
		gatherer->open_count *= 2;
	gatherer->open = NEW_ARRAY(struct open_step, gatherer->open_count);
	selection_visit(gatherer->selection, event, gatherer->timeline->options.marked, add_entry,
			gatherer);
	for (size_t i = 0; i < gatherer->open_count; i++)
		close_step(gatherer, &gatherer->open[i]);
	free(gatherer->open);
}

static void add_run(void *data, const struct context_thread *thread, const struct timed *timed)
{
	struct gatherer *gatherer = data;
	u32 lane = timed_has_time(timed) ? lane_of(gatherer, thread, timed->cpu) : NO_ID;

	if (lane != NO_ID)
		add_stretch(gatherer, lane,
			    (struct stretch){
				    timed->time, timed->period, timed->samples, STRETCH_RUNNING,
				    timed_outlasts_step(timed,
							timeline_log_steps(gatherer->timeline)) });
}

/*
 * A hybrid CPU has a timer for each type of core, and a thread may have run on all of them. A clock
 * covers every core by itself. The timers are of the kind of `model`, or else of the first one.
 */
static void choose_timers(const struct events *events, u32 model, id_vector *chosen)
{
	const struct event *all = events->all.items;

	for (u32 id = 0; id < events->all.count; id++) {
		if (!event_is_timer(&all[id]))
			continue;
		if (model == NO_ID)
			model = id;
		if (attr_is_clock(&all[model].attr) ? id == model : !attr_is_clock(&all[id].attr))
			vector_push(chosen, id);
	}
}

static void choose_events(const struct events *events, const struct event_set *event_set,
			  id_vector *chosen)
{
	u32 first_timer = NO_ID;

	for (size_t i = 0; event_set && i < event_set_lead(event_set)->events.count; i++) {
		u32 id = event_set_lead(event_set)->events.items[i];
		const struct event *own = &events->all.items[id];

		if (!event_is_timer(own) && own->role != ROLE_OFF_CPU)
			vector_push(chosen, id);
		else if (event_is_timer(own) && first_timer == NO_ID)
			first_timer = id;
	}
	if (!chosen->count)
		choose_timers(events, first_timer, chosen);
}

void timeline_gather(struct timeline *timeline, const struct selection *selection,
		     const struct event_set *event_set)
{
	const struct header *header = session_header(timeline->profile->session);
	u32 waits = events_with_role(&header->events, ROLE_OFF_CPU);
	struct gatherer gatherer = { timeline, selection };
	id_vector events = { 0 };

	vector_each (pmu, &header->topology.core_pmus)
		error_destroy(number_set_parse(vector_extend(&gatherer.cores, 1), pmu->value));
	choose_events(&header->events, event_set, &events);
	timeline->has_waits = waits != NO_ID && timeline->options.kind == LANES_OF_THREADS;
	timeline->is_estimated = !timeline->profile->tally.runs.all.count ||
				 selection_chooses_code(selection->options);
	timeline->knows_running = true;
	vector_each (event, &events)
		timeline->knows_running &= !timeline->is_estimated ||
					   tells_running_time(&header->events.all.items[*event]);

	vector_each (event, &events)
		add_event(&gatherer, *event);
	if (timeline->has_waits)
		add_event(&gatherer, waits);
	if (!timeline->is_estimated)
		selection_visit_runs(selection, add_run, &gatherer);

	vector_each (cpus, &gatherer.cores)
		number_set_deinit(cpus);
	vector_deinit(&gatherer.cores);
	vector_deinit(&events);
}
