#include "counting/meters.h"

#include <errno.h>
#include <linux/perf_event.h>

#include "capture/event_names.h"
#include "capture/refusal.h"

/*
 * A counter and the residence clocks are started, switched and read one after another, so their
 * times never agree exactly. A shortfall below this fraction is not taken for multiplexing.
 */
#define CLOCK_TOLERANCE 0.01

struct opening {
	struct meters *meters;
	u64 flags, leader_flags;
	VECTOR(int) leader_fds; /* of the present group, for each of its threads and CPUs */
};

/* Whether the scope's threads can be on CPUs where the event does not run. */
static bool is_confined(const struct planned_event *event, const struct scope *scope)
{
	if (scope->kind == SCOPE_CPUS || !planned_leader(event)->pmu)
		return false;
	vector_each (cpu, &scope->online) {
		if (!planned_event_runs_on(event, *cpu))
			return true;
	}
	return false;
}

/*
 * On a hybrid CPU, it is its hardware events that keep a group to one type of core. They do not if
 * they are unsupported, or cannot name their PMU, as generic events on Arm before Linux 6.6 cannot.
 */
static bool is_opened_on_each_cpu(const struct meters *meters, const struct planned_event *leader)
{
	const struct plan *plan = &meters->plan->plan;

	if (meters->scope->kind == SCOPE_CPUS)
		return true;
	if (!plan->pmus.is_hybrid || !leader->pmu)
		return false;
	for (const struct planned_event *event = leader; event < planned_group_end(leader);
	     event++) {
		if (meters->plan->fates.items[event - plan->events.items] != FATE_COUNTED ||
		    (attr_is_generic_hardware(&event->attr) &&
		     !(event->attr.config >> PMU_TYPE_SHIFT)))
			return true;
	}
	return false;
}

static struct error *open_meter(struct opening *opening, const struct planned_event *event,
				struct meter meter, int *leader_fd)
{
	struct meters *meters = opening->meters;
	const struct event_calls *calls = meters->plan->options->capture.calls;
	struct attr attr = event->attr;

	meter.leads = *leader_fd < 0;
	attr.flags |= opening->flags | (meter.leads ? opening->leader_flags : 0);
	meter.fd =
		event_calls_open(calls, &attr, event->cgroup, meter.thread, meter.cpu, *leader_fd);
	/* ENODEV comes if the thread has exited since the leader was opened. */
	if (meter.fd < 0 && errno != ESRCH && (errno != ENODEV || meter.leads))
		return refusal_explain(event, errno, meters->scope->kind);
	if (meter.leads)
		*leader_fd = meter.fd;
	vector_push(&meters->all, meter);
	if (meter.fd >= 0 && event->filter &&
	    calls->control(calls->data, meter.fd, PERF_EVENT_IOC_SET_FILTER,
			   (uintptr_t)event->filter) != 0)
		return refusal_of_filter(event, errno);
	return NULL;
}

static struct error *open_event(struct opening *opening, u32 index)
{
	struct meters *meters = opening->meters;
	const struct planned_event *event = &meters->plan->plan.events.items[index];
	const id_vector any_cpu = { &(u32){ ANY_CPU }, 1 };
	bool is_on_each_cpu = is_opened_on_each_cpu(meters, planned_leader(event));
	size_t site = 0;

	vector_each (thread, &meters->scope->threads) {
		vector_each (cpu, is_on_each_cpu ? &meters->scope->cpus : &any_cpu) {
			struct meter meter = { index, *thread, *cpu, -1 };

			if (is_on_each_cpu && !planned_event_runs_on(event, *cpu))
				continue;
			if (site == opening->leader_fds.count)
				vector_push(&opening->leader_fds, -1);
			if (meters->plan->fates.items[index] == FATE_COUNTED)
				TRY(open_meter(opening, event, meter,
					       &opening->leader_fds.items[site]));
			else
				vector_push(&meters->all, meter);
			site++;
		}
	}
	return NULL;
}

static struct error *open_residence_clocks(struct opening *opening)
{
	const struct scope *scope = opening->meters->scope;
	const struct planned_event clock = {
		.attr = { TYPE_SOFTWARE, sizeof(struct attr), SOFTWARE_DUMMY,
			  .read_format = READ_TIME_ENABLED | READ_TIME_RUNNING,
			  .flags = ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV },
		.name = "the time on each type of core",
		.modifiers = "",
		.only_counts = true,
	};

	vector_each (thread, &scope->threads) {
		vector_each (cpu, &scope->online)
			TRY(open_meter(opening, &clock, (struct meter){ NO_ID, *thread, *cpu },
				       &(int){ -1 }));
	}
	return NULL;
}

static struct error *open_all(struct opening *opening)
{
	struct meters *meters = opening->meters;
	const event_vector *events = &meters->plan->plan.events;
	bool needs_clocks = false;

	for (u32 index = 0; index < events->count; index++) {
		const struct planned_event *event = &events->items[index];
		enum event_fate fate = meters->plan->fates.items[index];

		if (!event->position)
			opening->leader_fds.count = 0;
		if (fate == FATE_OMITTED || event->attr.type == TYPE_TOOL)
			continue;
		TRY(open_event(opening, index));
		needs_clocks |= fate == FATE_COUNTED && is_confined(event, meters->scope);
	}
	meters->first_clock = meters->all.count;
	return needs_clocks ? open_residence_clocks(opening) : NULL;
}

struct error *meters_open(struct meters *meters, const struct count_plan *plan,
			  const struct scope *scope, bool waits_for_exec)
{
	bool inherits = scope->kind != SCOPE_CPUS && !plan->options->capture.ignores_children;
	struct opening opening = { meters, inherits ? ATTR_INHERIT : 0,
				   ATTR_DISABLED | (waits_for_exec ? ATTR_ENABLE_ON_EXEC : 0) };

	*meters = (struct meters){ plan, scope };

	struct error *error = open_all(&opening);
	vector_deinit(&opening.leader_fds);
	return error;
}

void meters_close(struct meters *meters)
{
	vector_each (meter, &meters->all) {
		const struct event_calls *calls = meters->plan->options->capture.calls;

		if (meter->fd >= 0)
			calls->close(calls->data, meter->fd);
	}
	vector_deinit(&meters->all);
}

struct error *meters_switch(const struct meters *meters, bool is_on)
{
	const struct event_calls *calls = meters->plan->options->capture.calls;
	unsigned long request = is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;

	vector_each (meter, &meters->all) {
		if (meter->leads && meter->fd >= 0 &&
		    calls->control(calls->data, meter->fd, request, 0) != 0)
			return error_from_errno("cannot %s a counter", is_on ? "start" : "stop");
	}
	return NULL;
}

void meters_read(struct meters *meters, struct notices *notices)
{
	const struct event_calls *calls = meters->plan->options->capture.calls;

	vector_each (meter, &meters->all) {
		struct reading reading;

		if (meter->fd < 0)
			continue;

		ssize_t size = calls->read(calls->data, meter->fd, &reading, sizeof(reading));
		if (size == sizeof(reading))
			meter->latest = reading;
		else if (size == 0 && meter->event != NO_ID)
			notices_add(
				notices,
				(struct notice){ NOTICE_LOST, .cure = "pin fewer events with :D" },
				"the PMU had no counter free for %s, so its count is incomplete",
				meters->plan->plan.events.items[meter->event].name);
	}
}

void meters_remember(const struct meters *meters, snapshot *readings)
{
	readings->count = 0;
	vector_each (meter, &meters->all)
		vector_push(readings, meter->latest);
}

/* A reading can miss a child that is just exiting, and so be lower than the one before it. */
static u64 growth(u64 from, u64 to)
{
	return to > from ? to - from : 0;
}

static struct reading change_of(const struct meters *meters, const struct meter *meter,
				const snapshot *since)
{
	const struct reading *to = &meter->latest;

	if (!since->count)
		return *to;

	const struct reading *from = &since->items[meter - meters->all.items];
	return (struct reading){ growth(from->value, to->value), growth(from->enabled, to->enabled),
				 growth(from->running, to->running) };
}

/* The fraction of its time that the scope's nth thread spent where the event runs. */
static double residence_of(const struct meters *meters, const snapshot *since,
			   const struct planned_event *event, size_t nth_thread)
{
	size_t cpus = meters->scope->online.count;
	const struct meter *clocks = &meters->all.items[meters->first_clock + nth_thread * cpus];
	u64 there = 0, anywhere = 0;

	for (const struct meter *clock = clocks; clock < clocks + cpus; clock++) {
		u64 time = change_of(meters, clock, since).running;

		anywhere += time;
		there += planned_event_runs_on(event, clock->cpu) ? time : 0;
	}
	return anywhere ? (double)there / (double)anywhere : 0;
}

static void discount_other_cores(struct measurement *measurement, double residence)
{
	double available = (double)measurement->available * residence;
	bool was_multiplexed = (double)measurement->running < available * (1 - CLOCK_TOLERANCE);

	measurement->available = was_multiplexed ? (u64)(available + 0.5) : measurement->running;
}

/* Joins the meters that one thread has on several CPUs, each of which was enabled throughout. */
static struct measurement take_measurement(const struct meters *meters, const snapshot *since,
					   size_t *index)
{
	const struct meter *first = &meters->all.items[*index], *meter = first;
	const struct meter *end = meters->all.items + meters->first_clock;
	struct measurement measurement = { first->event, first->thread, first->cpu };

	do {
		struct reading change = change_of(meters, meter++, since);

		measurement.value += change.value;
		measurement.running += change.running;
		measurement.available = MAX(measurement.available, change.enabled);
	} while (first->thread != ANY_THREAD && meter < end && meter->event == first->event &&
		 meter->thread == first->thread);
	measurement.available = MAX(measurement.available, measurement.running);
	*index = meter - meters->all.items;
	return measurement;
}

void meters_measure(const struct meters *meters, const snapshot *since,
		    measurement_vector *measurements)
{
	bool has_clocks = meters->first_clock < meters->all.count;

	/* Except on whole CPUs, each event has one measurement for each thread. */
	for (size_t index = 0, count = 0; index < meters->first_clock; count++) {
		struct measurement measurement = take_measurement(meters, since, &index);
		const struct planned_event *event =
			&meters->plan->plan.events.items[measurement.event];

		if (has_clocks && is_confined(event, meters->scope))
			discount_other_cores(&measurement,
					     residence_of(meters, since, event,
							  count % meters->scope->threads.count));
		vector_push(measurements, measurement);
	}
}
