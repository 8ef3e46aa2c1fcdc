#include "capture/capture.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>

#include "base/file.h"
#include "capture/cgroups.h"
#include "capture/counters.h"
#include "capture/event_list.h"
#include "capture/host.h"
#include "capture/off_cpu.h"
#include "capture/qualifiers.h"
#include "capture/refusal.h"
#include "capture/sampling.h"
#include "capture/synthesize.h"
#include "capture/tracepoints.h"
#include "capture/trial.h"
#include "perfdata/sample.h"

enum {
	USUAL_RING_SIZE = 512 << 10, /* what any user may lock, by the usual perf_event_mlock_kb */
	LARGE_RING_SIZE = 4 << 20,
	HUGE_RING_SIZE = 32 << 20,
	MOST_IN_HUGE_RINGS = 512 << 20,
	SPARE_DESCRIPTORS = 8 /* for the output, /proc and the binaries */
};

struct capture {
	struct plan plan;
	struct scope scope;
	struct counters counters;
	VECTOR(struct pollfd) watched; /* a counter for each living thread on each CPU */
	const struct header *header;
	struct notices *notices;
	const char *cgroupfs; /* NULL unless cgroups are recorded */
	bool records_waits;
	bool has_pinned_events;
};

static bool can_run(const struct planned_event *leader, const struct scope *scope)
{
	vector_each (cpu, &scope->cpus) {
		if (planned_event_runs_on(leader, *cpu))
			return true;
	}
	return false;
}

/* With -C, a hybrid machine may be left with no CPU for some of its PMUs. */
static struct error *drop_idle_events(event_vector *events, const struct scope *scope)
{
	size_t kept = 0;
	bool runs = false;

	vector_each (event, events) {
		if (!event->position)
			runs = can_run(event, scope);
		if (runs)
			events->items[kept++] = *event;
	}
	events->count = kept;
	return kept ? NULL : error_create("none of the events can be counted on the chosen CPUs");
}

static struct error *find_cgroupfs(struct capture *capture, const struct capture_options *options)
{
	if (!options->with_cgroups && !options->cgroups.count)
		return NULL;
	if (options->cgroups.count && capture->scope.kind != SCOPE_CPUS)
		return error_create("-G samples whole CPUs, so it takes none of -p, -t and -u");
	capture->cgroupfs = options->cgroupfs ?: cgroups_find_mount(&capture->plan.arena);
	return capture->cgroupfs ? NULL
				 : error_create("no cgroup file system for perf events is mounted");
}

static struct error *make_plan(struct capture *capture, const struct capture_options *options)
{
	struct plan *plan = &capture->plan;
	struct qualifying qualifying = { plan, options, capture->cgroupfs };

	vector_each (list, &options->event_lists) {
		TRY(event_list_parse(plan, *list));
		TRY(qualifiers_apply(&qualifying, list - options->event_lists.items + 1));
	}
	if (!plan->events.count)
		TRY(event_list_parse(plan, "cycles:P"));
	TRY(qualifiers_apply(&qualifying, 0));
	TRY(drop_idle_events(&plan->events, &capture->scope));
	return sampling_complete(plan, options, &capture->scope, capture->notices);
}

static struct error *fit_and_open(struct capture *capture, const struct capture_options *options,
				  struct trial *trial)
{
	struct plan *plan = &capture->plan;
	const struct scope *scope = &capture->scope;

	TRY(trial_fit_plan(trial));
	if (options->with_off_cpu)
		TRY(off_cpu_add_events(trial, options));
	if (sampling_keeps_switches_apart(options))
		TRY(trial_fit_leader(trial, sampling_add_switch_event(plan, options, scope)));
	if (options->with_thread_counts && scope->kind != SCOPE_CPUS)
		TRY(trial_fit_leader(trial, sampling_add_anchor(plan, options, scope)));
	TRY(trial_fit_leader(trial, sampling_choose_tracker(plan, options, scope)));
	return counters_open(&capture->counters, plan, scope);
}

static struct error *open_counters(struct capture *capture, const struct capture_options *options)
{
	struct trial trial = { capture->counters.calls, &capture->plan, &capture->scope,
			       capture->notices };
	struct error *error = fit_and_open(capture, options, &trial);

	trial_deinit(&trial);
	return error;
}

static void raise_file_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

/* Were the counters to take the last descriptors, the recording would lack its mappings. */
static struct error *check_spare_descriptors(void)
{
	int spare[SPARE_DESCRIPTORS];
	struct error *error = NULL;

	array_each (fd, spare) {
		*fd = open("/", O_PATH | O_CLOEXEC);
		if (*fd < 0 && !error)
			error = refusal_of_more_files();
	}
	array_each (fd, spare)
		file_close_at(fd);
	return error;
}

static struct error *describe_group(const struct capture *capture,
				    const struct planned_event *leader, struct header *header)
{
	struct events *events = &header->events;
	const char *name = leader->group_name;
	u32 first = events->all.count;

	for (const struct planned_event *event = leader; event < planned_group_end(leader);
	     event++) {
		if (event->is_unlisted)
			continue;
		TRY(events_add(events, &event->attr));
		vector_last(&events->all)->name = event_full_name(event, &header->arena);
		vector_each (counter, &capture->counters.all) {
			struct span id = { (const u8 *)&counter->id, sizeof(counter->id) };

			if (counter->key.event == event - capture->plan.events.items)
				events_add_ids(events, events->all.count - 1,
					       cursor_over(id, false));
		}
	}
	if (events->all.count - first > 1)
		events_group(events, first, events->all.count - first,
			     name ? arena_string(&header->arena, name) : NULL);
	return NULL;
}

static struct error *describe_events(const struct capture *capture, struct header *header)
{
	vector_each (event, &capture->plan.events) {
		if (!event->position)
			TRY(describe_group(capture, event, header));
	}
	header->tracing_data = tracepoints_describe(&capture->plan, &header->arena);
	return NULL;
}

/* The event that brings the names is on every CPU, so its counters reach every ring. */
static void watch_rings(struct capture *capture)
{
	vector_each (counter, &capture->counters.all) {
		if (capture->plan.events.items[counter->key.event].attr.flags & ATTR_COMM)
			vector_push(&capture->watched, { counter->fd, POLLIN });
	}
}

/* From the last, so that members start before their leader. */
static struct error *switch_events(struct capture *capture, bool is_on, bool of_tracking)
{
	for (u32 event = capture->plan.events.count; event--;) {
		if (capture->plan.events.items[event].is_only_for_tracking == of_tracking)
			TRY(counters_switch(&capture->counters, event, is_on));
	}
	return NULL;
}

static struct error *start_events(struct capture *capture, const struct capture_options *options)
{
	if (capture->scope.kind == SCOPE_COMMAND)
		return NULL;
	TRY(switch_events(capture, true, true));
	return options->starts_paused ? NULL : switch_events(capture, true, false);
}

/* A copy of the stack makes each sample large, and a CPU can switch 100,000 times a second. */
static size_t ring_size(const struct capture *capture, const struct capture_options *options)
{
	bool copies_stacks = sampling_types(&capture->plan) & SAMPLE_STACK_USER;
	bool needs_room = copies_stacks || options->with_off_cpu || options->overwrites ||
			  options->is_drained_late;
	size_t size = HUGE_RING_SIZE;

	if (options->ring_size)
		return options->ring_size;
	if (!copies_stacks || !options->with_off_cpu)
		return needs_room ? LARGE_RING_SIZE : USUAL_RING_SIZE;
	while (size > LARGE_RING_SIZE && size * capture->scope.online.count > MOST_IN_HUGE_RINGS)
		size /= 2;
	return size;
}

static struct error *check_room_for_stacks(const struct plan *plan, size_t ring_size)
{
	vector_each (event, &plan->events) {
		if (event->attr.user_stack_size >= ring_size)
			return error_create(
				"--overwrite: a buffer of %zuK cannot hold one sample with %u "
				"bytes of stack; raise -m",
				ring_size >> 10, event->attr.user_stack_size);
	}
	return NULL;
}

/* Rings that are overwritten lose samples without a trace, so nothing else would tell the user. */
static struct error *map_rings(struct capture *capture, const struct capture_options *options)
{
	size_t wanted = ring_size(capture, options), size = wanted;

	TRY(counters_map(&capture->counters, &size, !options->ring_size));
	if (options->overwrites && size < wanted)
		notices_add(
			capture->notices,
			(struct notice){ NOTICE_FALLBACK,
					 .cure = "raise ulimit -l or kernel.perf_event_mlock_kb" },
			"a snapshot holds only %zuK of each CPU's samples, and not %zuK",
			size >> 10, wanted >> 10);
	return options->overwrites ? check_room_for_stacks(&capture->plan, size) : NULL;
}

struct error *capture_open(struct capture **opened, const struct capture_options *options,
			   struct header *header, struct notices *notices)
{
	const char *sysfs = options->sysfs ? options->sysfs : "/sys";
	struct capture *capture = *opened = NEW(struct capture);

	capture->header = header;
	capture->notices = notices;
	capture->records_waits = options->with_off_cpu;
	capture->counters.calls = options->calls ? options->calls : &kernel_event_calls;
	raise_file_limit();
	pmus_init(&capture->plan.pmus, sysfs);
	TRY(scope_init(&capture->scope, &options->target, sysfs));
	TRY(find_cgroupfs(capture, options));
	TRY(make_plan(capture, options));
	TRY(open_counters(capture, options));
	TRY(check_spare_descriptors());
	TRY(map_rings(capture, options));
	watch_rings(capture);
	vector_each (event, &capture->plan.events)
		capture->has_pinned_events |= event->attr.flags & ATTR_PINNED;

	TRY(describe_events(capture, header));
	host_describe(header, &capture->plan.pmus);
	if (options->has_clock)
		host_describe_clock(header, options->clock);
	return start_events(capture, options);
}

void capture_close(struct capture *capture)
{
	if (!capture)
		return;
	vector_deinit(&capture->watched);
	counters_close(&capture->counters);
	scope_deinit(&capture->scope);
	plan_deinit(&capture->plan);
	free(capture);
}

/* A thread that was gone before its events could be opened has no counters. */
static struct error *write_target_threads(const struct capture *capture, struct writer *writer)
{
	const struct open_counter *first = capture->counters.all.items;
	id_vector tids = { 0 };

	vector_each (counter, &capture->counters.all) {
		if (counter->key.event == first->key.event && counter->key.cpu == first->key.cpu)
			vector_push(&tids, counter->key.thread);
	}

	struct error *error = writer_add_target_threads(writer, &tids);
	vector_deinit(&tids);
	return error;
}

struct error *capture_synthesize(struct capture *capture, struct writer *writer)
{
	struct scope *scope = &capture->scope;

	if (scope->kind == SCOPE_CPUS) {
		scope->processes.count = 0;
		scope_list_processes(&scope->processes);
	}
	if (scope->kind == SCOPE_THREADS && capture->records_waits)
		TRY(write_target_threads(capture, writer));
	/* Processes go first, as they may exit while the kernel lists its symbols. */
	TRY(synthesize_processes(writer, &scope->processes, sampling_maps_data(&capture->plan)));
	if (events_include_kernel(&capture->header->events))
		TRY(synthesize_kernel(writer, capture->notices));
	if (sampling_types(&capture->plan) & SAMPLE_CGROUP)
		TRY(cgroups_synthesize(writer, capture->cgroupfs));
	return NULL;
}

/*
 * A counter hangs up when its thread and all that it started are gone. From then on, as after an
 * error, it is always ready, so waiting for it would be no wait at all.
 */
void capture_wait(struct capture *capture, int milliseconds)
{
	size_t kept = 0;

	if (poll(capture->watched.items, capture->watched.count, milliseconds) <= 0)
		return;
	vector_each (watch, &capture->watched) {
		if (!(watch->revents & (POLLHUP | POLLERR | POLLNVAL)))
			capture->watched.items[kept++] = *watch;
	}
	capture->watched.count = kept;
}

/* An eviction leaves no trace once the thread has exited, so this is called in every round. */
static void look_for_eviction(struct capture *capture)
{
	struct plan *plan = &capture->plan;

	vector_each (counter, &capture->counters.all) {
		struct planned_event *event = &plan->events.items[counter->key.event];

		if (!(event->attr.flags & ATTR_PINNED) || event->was_evicted ||
		    !counters_read(&capture->counters, plan, counter).was_evicted)
			continue;
		notices_add(capture->notices,
			    (struct notice){ NOTICE_LOST, .cure = "pin fewer events with :D" },
			    "the PMU of CPU %u had no counter free for %s, which took no more "
			    "samples there",
			    counter->key.cpu, event_full_name(event, &plan->arena));
		event->was_evicted = true;
	}
}

void capture_drain(struct capture *capture, struct text *records)
{
	if (capture->has_pinned_events)
		look_for_eviction(capture);
	vector_each (ring, &capture->counters.rings) {
		if (!ring->key.is_backward)
			ring_drain(&ring->ring, records);
	}
}

struct error *capture_snapshot(struct capture *capture, struct text *records, u64 *whole_since)
{
	*whole_since = 0;
	vector_each (ring, &capture->counters.rings) {
		size_t first = records->count;
		bool was_overwritten;

		if (!ring->key.is_backward)
			continue;
		TRY(counters_snapshot(&capture->counters, &ring->ring, records, &was_overwritten));
		if (was_overwritten && first < records->count) {
			struct record oldest = record_at((u8 *)records->items + first, false);

			*whole_since = MAX(*whole_since,
					   record_time(capture->header->events.all.items, &oldest));
		} else if (was_overwritten) {
			notices_add(capture->notices,
				    (struct notice){ NOTICE_LOST, .cure = "raise -m" },
				    "a snapshot has nothing of a CPU whose buffer was smaller than "
				    "its newest sample");
		}
	}
	return NULL;
}

struct error *capture_pause(struct capture *capture, bool is_paused)
{
	return switch_events(capture, !is_paused, false);
}

static void note_uncounted_losses(const struct capture *capture)
{
	vector_each (ring, &capture->counters.rings) {
		if (ring->ring.was_nearly_full)
			notices_add(capture->notices,
				    (struct notice){
					    NOTICE_LOST,
					    .cure = "record again with a lower -F or a larger -m" },
				    "samples may have been lost at the end, which kernels before "
				    "6.0 do not count");
	}
}

struct error *capture_write_losses(struct capture *capture, struct writer *writer)
{
	if (!(capture->plan.events.items[0].attr.read_format & READ_LOST)) {
		note_uncounted_losses(capture);
		return NULL;
	}
	vector_each (counter, &capture->counters.all) {
		u64 lost = counters_read(&capture->counters, &capture->plan, counter).lost;

		if (lost <= counter->reported_losses)
			continue;
		TRY(writer_add_lost_samples(writer, counter->id, lost - counter->reported_losses));
		counter->reported_losses = lost;
	}
	return NULL;
}

void capture_read_totals(struct capture *capture, thread_count_vector *totals)
{
	vector_each (counter, &capture->counters.all) {
		if (!(capture->plan.events.items[counter->key.event].attr.flags &
		      ATTR_INHERIT_STAT))
			continue;

		struct counter_state state =
			counters_read(&capture->counters, &capture->plan, counter);
		if (!state.was_evicted)
			vector_push(totals,
				    { 0, (s32)counter->key.thread, state.value, counter->id });
	}
}

bool capture_follows_thread(const struct capture *capture, u32 tid)
{
	if (capture->plan.events.items[0].attr.flags & ATTR_INHERIT)
		return true;
	vector_each (target, &capture->scope.threads) {
		if (*target == tid)
			return true;
	}
	return false;
}

bool capture_has_ended(struct capture *capture)
{
	capture_wait(capture, 0);
	return !capture->watched.count;
}
