#include "analysis/time/trace.h"

#include "base/sort.h"

/* Until name_stacks(), the stack of an item is an id in `gathered`. */
struct tracer {
	struct trace *trace;
	const struct selection *selection;
	bool takes_waits; /* from the event that is being visited */
	u64 timeless_samples, timeless_waiting;
	struct interner gathered; /* arrays of location ids, innermost first */
	id_vector frames;
	struct text name;

	/* These hold 1 more than an id of the trace, or 0 until that is known. */
	u32 *stack_of_gathered, *function_of_location;
};

void trace_add_needs(struct profile_needs *needs, const struct header *header)
{
	needs->detail = DETAIL_SYMBOL;
	needs->keep.merges_threads = false;
	needs->keep.log_step = 1;
	if (schedule_tracking_event(&header->events) != NO_ID ||
	    events_with_role(&header->events, ROLE_OFF_CPU) != NO_ID)
		needs->keep.facets |= FACET_STATE | FACET_WAKER;
}

static void widen(struct time_piece *span, struct time_piece more)
{
	span->start = MIN(span->start ?: UINT64_MAX, more.start);
	span->end = MAX(span->end, more.end);
}

static struct trace_thread *thread_during(struct trace *trace, const struct context_thread *ids,
					  struct time_piece span)
{
	struct trace_thread *thread = dict_add(&trace->threads, { ids->pid, ids->tid });

	thread->moment = MAX(thread->moment, ids->moment);
	widen(&thread->span, span);
	widen(&trace->span, span);
	return thread;
}

static void add_item(struct tracer *tracer, struct trace_item item)
{
	struct trace *trace = tracer->trace;
	const struct timed *timed = &item.timed;
	bool is_wait = tracer->takes_waits;
	struct trace_thread *thread = thread_during(
		trace, &tally_context(&trace->profile->tally, item.context)->thread,
		(struct time_piece){ timed->time, is_wait ? timed_end(timed) : timed->time });

	vector_push(is_wait ? &thread->waits : &thread->samples, item);
}

static void add_entry(void *data, const struct selected *samples)
{
	struct tracer *tracer = data;
	timed_list times = selected_times(tracer->selection, samples);

	tracer->frames.count = 0;
	selected_list_frames(tracer->selection, samples, &tracer->frames);

	u32 stack = interner_add(&tracer->gathered, tracer->frames.items,
				 tracer->frames.count * sizeof(u32));
	vector_each (timed, &times) {
		if (timed_has_time(timed))
			add_item(tracer, (struct trace_item){ *timed, stack, samples->context });
		else if (tracer->takes_waits)
			tracer->timeless_waiting += timed->period;
		else
			tracer->timeless_samples += timed->samples;
	}
}

static void add_run(void *trace, const struct context_thread *ids, const struct timed *run)
{
	if (!timed_has_time(run))
		return;

	struct trace_thread *thread =
		thread_during(trace, ids, (struct time_piece){ run->time, timed_end(run) });
	vector_push(&thread->runs, *run);
}

static void gather(struct tracer *tracer)
{
	struct trace *trace = tracer->trace;
	u32 waits = events_with_role(session_events(trace->profile->session), ROLE_OFF_CPU);

	vector_each (event, &event_set_lead(trace->event_set)->events) {
		if (*event == waits)
			trace->counts_waits = true;
		else
			selection_visit(tracer->selection, *event, true, add_entry, tracer);
	}
	tracer->takes_waits = true;
	if (waits != NO_ID)
		selection_visit(tracer->selection, waits, true, add_entry, tracer);
	if (!selection_chooses_code(tracer->selection->options))
		selection_visit_runs(tracer->selection, add_run, trace);
}

static void add_notices(const struct tracer *tracer)
{
	struct notices *notices = tracer->trace->profile->session->notices;

	if (tracer->timeless_samples)
		notices_add(notices,
			    (struct notice){ NOTICE_NOT_RECORDED, .cure = "record with -T" },
			    "left out the samples that have no time (%" PRIu64 ")",
			    tracer->timeless_samples);
	if (tracer->timeless_waiting)
		notices_add(notices,
			    (struct notice){ NOTICE_NOT_RECORDED,
					     .cure = "`perch record --off-cpu` keeps every wait" },
			    "left out %.3f s of waits that were recorded only as sums",
			    (double)tracer->timeless_waiting / NS_PER_SECOND);
}

static int compare_gathered(const struct tracer *tracer, u32 left, u32 right)
{
	const struct site *sites = tracer->trace->profile->sites;
	const u32 *a = interner_value(&tracer->gathered, left);
	const u32 *b = interner_value(&tracer->gathered, right);
	size_t size = interner_size(&tracer->gathered, left);
	int order = COMPARE(size, interner_size(&tracer->gathered, right));

	for (size_t i = 0; !order && i < size / sizeof(u32); i++)
		order = location_compare(&sites[a[i]].location, &sites[b[i]].location);
	return order;
}

/* Gives 0 for samples that a single worker might have logged as one item. */
static int compare_instants(const struct tracer *tracer, const struct trace_item *a,
			    const struct trace_item *b)
{
	int order = COMPARE(a->timed.time, b->timed.time);

	order = order ? order : COMPARE(a->timed.cpu, b->timed.cpu);
	return order ? order : compare_gathered(tracer, a->stack, b->stack);
}

static int compare_items(const void *left, const void *right, void *tracer)
{
	const struct trace_item *a = left, *b = right;
	int order = compare_instants(tracer, a, b);

	return order ? order : COMPARE(a->timed.period, b->timed.period);
}

static void join_simultaneous(const struct tracer *tracer, trace_item_vector *samples)
{
	size_t kept = 0;

	vector_each (item, samples) {
		struct trace_item *last = kept ? &samples->items[kept - 1] : NULL;

		if (last && compare_instants(tracer, last, item) == 0) {
			last->timed.period += item->timed.period;
			last->timed.samples += item->timed.samples;
		} else {
			samples->items[kept++] = *item;
		}
	}
	samples->count = kept;
}

/* A process begins with its main thread, even if the ids have wrapped around. */
static int compare_threads(const void *left, const void *right, void *context)
{
	const struct trace_thread *a = left, *b = right;
	int order = COMPARE(a->key.pid, b->key.pid);

	order = order ? order : COMPARE(a->key.tid != a->key.pid, b->key.tid != b->key.pid);
	return order ? order : COMPARE(a->key.tid, b->key.tid);
}

static u32 add_name(struct trace *trace, const char *name)
{
	return interner_add(&trace->names, name, strlen(name));
}

static u32 function_at(struct tracer *tracer, u32 location)
{
	struct trace *trace = tracer->trace;
	const struct site *site = &trace->profile->sites[location];
	u32 *known = &tracer->function_of_location[location];

	if (!*known) {
		tracer->name.count = 0;
		site_format_function(site, &tracer->name);

		u32 name = add_name(trace, text_string(&tracer->name));
		u32 object = add_name(trace, site_object_name(site));
		struct trace_function *function = dict_add(&trace->functions, { name, object });
		function->site = function->site ?: site;
		*known = function - trace->functions.items + 1;
	}
	return *known - 1;
}

static u32 add_stack(struct tracer *tracer, u32 gathered)
{
	struct trace *trace = tracer->trace;
	const u32 *frames = interner_value(&tracer->gathered, gathered);
	u32 count = interner_size(&tracer->gathered, gathered) / sizeof(u32), stack = NO_ID;

	for (u32 depth = 0; depth < count; depth++) {
		u32 function = function_at(tracer, frames[count - 1 - depth]);

		stack = dict_intern(&trace->stacks, { stack, function });
		trace->stacks.items[stack].depth = depth;
	}
	return stack;
}

static void name_stacks(struct tracer *tracer, const trace_item_vector *items)
{
	vector_each (item, items) {
		u32 *known = &tracer->stack_of_gathered[item->stack];

		*known = *known ?: add_stack(tracer, item->stack) + 1;
		item->stack = *known - 1;
	}
}

/* `leader` is the first thread of the same process, which may be the thread itself. */
static void name_thread(struct tracer *tracer, struct trace_thread *thread,
			const struct trace_thread *leader)
{
	struct trace *trace = tracer->trace;
	struct context context = { { 0, thread->key.pid, thread->key.tid, thread->moment } };

	tracer->name.count = 0;
	profile_format_thread_name(trace->profile, &context, &tracer->name);
	thread->name = interner_string(&trace->names, text_string(&tracer->name));
	context.thread.tid = thread->key.pid;
	thread->process_name = leader->process_name
				       ?: profile_thread(trace->profile, &context).name
						  ?: thread->name;
}

static void arrange(struct tracer *tracer)
{
	struct trace *trace = tracer->trace;
	const struct trace_thread *leader = trace->threads.items;

	vector_sort(&trace->threads, compare_threads, NULL);
	vector_each (thread, &trace->threads) {
		leader = leader->key.pid == thread->key.pid ? leader : thread;
		name_thread(tracer, thread, leader);
		vector_sort(&thread->samples, compare_items, tracer);
		vector_sort(&thread->waits, compare_items, tracer);
		vector_sort_by(&thread->runs, time);
		join_simultaneous(tracer, &thread->samples);
		name_stacks(tracer, &thread->samples);
		name_stacks(tracer, &thread->waits);
	}
}

static u64 median_gap(const struct trace *trace)
{
	VECTOR(u64) gaps = { 0 };

	vector_each (thread, &trace->threads) {
		const struct trace_item *samples = thread->samples.items;

		for (size_t i = 1; i < thread->samples.count; i++)
			vector_push(&gaps, samples[i].timed.time - samples[i - 1].timed.time);
	}
	sort_by_u64(gaps.items, gaps.count, sizeof(u64), 0);

	u64 median = gaps.count ? gaps.items[gaps.count / 2] : 0;
	vector_deinit(&gaps);
	return median;
}

/* Nothing samples the time of threads, so its events go by the recording's timer. */
static const struct event *sampled_event(const struct trace *trace)
{
	const struct events *events = session_events(trace->profile->session);

	if (!trace->counts_waits)
		return &events->all.items[event_set_lead(trace->event_set)->events.items[0]];
	vector_each (event, &events->all) {
		if (event_is_timer(event))
			return event;
	}
	return NULL;
}

static u64 find_interval(const struct trace *trace)
{
	const struct event *event = sampled_event(trace);

	if (!event)
		return 0;
	if (event->attr.period && event->attr.flags & ATTR_FREQ)
		return NS_PER_SECOND / event->attr.period;
	if (event->attr.period && attr_is_clock(&event->attr))
		return event->attr.period;
	return event_is_timer(event) ? median_gap(trace) : 0;
}

void trace_init(struct trace *trace, const struct selection *selection,
		const struct event_set *event_set)
{
	const struct profile *profile = selection->profile;
	struct tracer tracer = { trace, selection };

	assert(profile->log_step == 1);
	*trace = (struct trace){ profile, event_set,
				 event_set_counts_nanoseconds(event_set,
							      session_header(profile->session)) };
	gather(&tracer);
	add_notices(&tracer);
	tracer.stack_of_gathered = NEW_ARRAY(u32, interner_count(&tracer.gathered));
	tracer.function_of_location = NEW_ARRAY(u32, profile_location_count(profile));
	arrange(&tracer);
	trace->interval = find_interval(trace);

	free(tracer.stack_of_gathered);
	free(tracer.function_of_location);
	interner_deinit(&tracer.gathered);
	vector_deinit(&tracer.frames);
	text_deinit(&tracer.name);
}

void trace_deinit(struct trace *trace)
{
	vector_each (thread, &trace->threads) {
		vector_deinit(&thread->samples);
		vector_deinit(&thread->waits);
		vector_deinit(&thread->runs);
	}
	dict_deinit(&trace->threads);
	dict_deinit(&trace->stacks);
	dict_deinit(&trace->functions);
	interner_deinit(&trace->names);
}
