#include "capture/sampling.h"

#include "capture/cpu_traits.h"
#include "capture/intel_groups.h"
#include "capture/system_files.h"

#define TRACKING_FLAGS                                                                             \
	(ATTR_MMAP | ATTR_MMAP2 | ATTR_COMM | ATTR_COMM_EXEC | ATTR_TASK | ATTR_BUILD_ID |         \
	 ATTR_KSYMBOL)

enum {
	USUAL_HIGHEST_FREQUENCY = 100000
};

static void set_rate(struct attr *attr, const struct capture_options *options)
{
	bool takes_every_hit = (attr->type == TYPE_TRACEPOINT || attr->type == TYPE_BREAKPOINT) &&
			       !options->frequency_is_chosen;

	if (!attr->period && options->period)
		attr->period = options->period;
	/* Asked for the period too, a software event ignores a fixed one and takes every hit. */
	if (attr->period && !(attr->flags & ATTR_FREQ))
		return;
	attr->sample_type |= SAMPLE_PERIOD;
	if (attr->period)
		return;
	attr->period = takes_every_hit ? 1 : options->frequency;
	attr->flags |= takes_every_hit ? 0 : ATTR_FREQ;
}

static void limit_frequency(struct attr *attr, struct notices *notices)
{
	u64 highest = system_number(USUAL_HIGHEST_FREQUENCY,
				    "/proc/sys/kernel/perf_event_max_sample_rate");

	if (!(attr->flags & ATTR_FREQ) || attr->period <= highest)
		return;
	if (attr->period != UINT64_MAX)
		notices_add(notices, (struct notice){ NOTICE_FALLBACK },
			    "the frequency was lowered to %" PRIu64
			    " Hz, the value of kernel.perf_event_max_sample_rate",
			    highest);
	attr->period = highest;
}

static struct error *set_stacks(struct planned_event *event, const struct capture_options *options)
{
	const struct cpu_traits *cpu = cpu_traits_of(options->arch);
	struct attr *attr = &event->attr;

	switch (event->own.has_stacks ? event->own.stacks : options->stacks) {
	case STACKS_NONE:
		return NULL;
	case STACKS_BY_FRAME_POINTER:
		attr->user_registers = cpu->link_register;
		break;
	case STACKS_BY_DWARF:
		if (!cpu->unwinding_registers)
			return error_create(
				"--call-graph dwarf is not supported on this architecture");
		attr->sample_type |= SAMPLE_STACK_USER;
		attr->flags |= ATTR_EXCLUDE_USER_CHAIN;
		attr->user_registers = cpu->unwinding_registers;
		attr->user_stack_size =
			event->own.stack_size ? event->own.stack_size : options->stack_size;
		break;
	case STACKS_BY_LBR:
		if (attr->branch_sample_type)
			return error_create(
				"--call-graph lbr needs the branch records that -b and -j use");
		attr->branch_sample_type = BRANCH_USER | BRANCH_CALL_STACK | BRANCH_NO_FLAGS |
					   BRANCH_NO_CYCLES | BRANCH_HW_INDEX;
		break;
	}
	attr->sample_type |= SAMPLE_CALLCHAIN;
	return NULL;
}

static struct error *set_contents(struct planned_event *event,
				  const struct capture_options *options)
{
	u64 branches = event->own.has_branches ? event->own.branches : options->branches;
	struct attr *attr = &event->attr;

	attr->branch_sample_type =
		branches && !(branches & ~BRANCH_PRIVILEGES) ? branches | BRANCH_ANY : branches;
	TRY(set_stacks(event, options));
	attr->user_registers |= options->user_registers;
	attr->sample_type |= (attr->user_registers ? SAMPLE_REGS_USER : 0) |
			     (options->with_physical_addresses ? SAMPLE_PHYS_ADDR : 0) |
			     (options->with_data_page_sizes ? SAMPLE_DATA_PAGE_SIZE : 0);
	attr->sample_type |= (attr->branch_sample_type ? SAMPLE_BRANCH_STACK : 0) |
			     (options->with_addresses ? SAMPLE_ADDR | SAMPLE_DATA_SRC : 0) |
			     (options->with_weights ? SAMPLE_WEIGHT_STRUCT : 0) |
			     (attr->type == TYPE_TRACEPOINT ? SAMPLE_RAW : 0);
	return NULL;
}

/* The first event of the group that is able to take samples. */
static const struct planned_event *sampler_of(const struct plan *plan,
					      const struct planned_event *leader)
{
	for (const struct planned_event *member = leader; member < planned_group_end(leader);
	     member++) {
		if (!intel_event_only_counts(plan, member))
			return member;
	}
	return leader;
}

/* With :S one event of a group takes the samples, and each brings the counts of the whole group. */
static void set_reading(const struct plan *plan, struct planned_event *event)
{
	const struct planned_event *leader = planned_leader(event);

	if (!leader->reads_counts && !event->reads_counts)
		return;
	event->attr.sample_type |= SAMPLE_READ;
	event->attr.read_format |= leader->group_size > 1 ? READ_GROUP : 0;
	event->only_counts |= leader->reads_counts && event != sampler_of(plan, leader);
}

/* Readers take an attribute's precision to mean that its samples do not skid. */
static void limit_precision(struct planned_event *event, const struct capture_options *options)
{
	if (event->wants_most_precision && event->attr.type != TYPE_SOFTWARE &&
	    cpu_traits_of(options->arch)->ignores_precision)
		event->attr.flags &= ~ATTR_PRECISION;
}

/* A name that says :u or :k must not contradict the event. */
static void set_privilege(struct plan *plan, struct planned_event *event,
			  const struct capture_options *options)
{
	if (options->only_user || options->only_kernel)
		planned_event_confine(event, options->only_user, &plan->arena);
}

/* The kernel then writes a thread's counts when the thread exits. */
static struct error *count_for_threads(struct planned_event *event, const struct scope *scope,
				       struct notices *notices)
{
	if (scope->kind == SCOPE_CPUS) {
		notices_add(
			notices,
			(struct notice){ NOTICE_IGNORED, .cure = "record a command, or use -p" },
			"-s was ignored, because whole CPUs have no counts for each thread");
		return NULL;
	}
	if (event->attr.read_format & READ_GROUP)
		return error_create("-s does not go with groups that have :S");
	event->attr.flags |= event->is_unlisted ? 0 : ATTR_INHERIT_STAT;
	return NULL;
}

u64 sampling_types(const struct plan *plan)
{
	u64 types = 0;

	vector_each (event, &plan->events)
		types |= event->attr.sample_type;
	return types;
}

/* The events share their rings, so they must agree on their clock and on a record's last fields. */
static void set_common(struct planned_event *event, const struct capture_options *options,
		       const struct scope *scope, u64 all_types)
{
	bool with_cpu = options->with_cpu || scope->kind == SCOPE_CPUS || all_types & SAMPLE_RAW;
	bool inherits = scope->kind != SCOPE_CPUS && !options->ignores_children &&
			!options->target.tids.ranges.count;
	bool starts_at_exec = scope->kind == SCOPE_COMMAND &&
			      (event->is_only_for_tracking || !options->starts_paused);
	struct attr *attr = &event->attr;

	attr->size = sizeof(*attr);
	attr->sample_type |= SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | (with_cpu ? SAMPLE_CPU : 0);
	attr->read_format |= READ_ID | READ_LOST;
	attr->flags |= ATTR_SAMPLE_ID_ALL | (inherits ? ATTR_INHERIT : 0) |
		       (options->has_clock ? ATTR_USE_CLOCK : 0);
	attr->clock = options->has_clock ? options->clock : 0;
	if (!event->position) /* members run whenever their leader does */
		attr->flags |= ATTR_DISABLED | (starts_at_exec ? ATTR_ENABLE_ON_EXEC : 0);
	if (event->is_only_for_tracking)
		return;
	attr->flags |= options->overwrites ? ATTR_WRITE_BACKWARD : 0;
	attr->sample_type |= options->with_cgroups || options->cgroups.count ? SAMPLE_CGROUP : 0;
}

struct error *sampling_complete(struct plan *plan, const struct capture_options *options,
				const struct scope *scope, struct notices *notices)
{
	if (options->period && options->frequency_is_chosen)
		return error_create("give either -c or -F, not both");
	if (options->only_user && options->only_kernel)
		return error_create("give either --all-user or --all-kernel, not both");
	if (options->with_addresses)
		intel_add_load_auxiliaries(plan);

	vector_each (event, &plan->events) {
		set_rate(&event->attr, options);
		TRY(set_contents(event, options));
		set_reading(plan, event);
		if (event->only_counts) { /* x86 refuses precision where there are no samples */
			event->attr.period = 0;
			event->attr.flags &= ~(ATTR_FREQ | ATTR_PRECISION);
		}
		limit_frequency(&event->attr, notices);
		limit_precision(event, options);
		set_privilege(plan, event, options);
		if (options->with_thread_counts)
			TRY(count_for_threads(event, scope, notices));
	}

	u64 all_types = sampling_types(plan);
	vector_each (event, &plan->events)
		set_common(event, options, scope, all_types);
	return NULL;
}

struct error *sampling_complete_plainly(struct planned_event *event,
					const struct capture_options *options,
					const struct scope *scope)
{
	const struct capture_options plain = { .stacks = options->stacks,
					       .stack_size = options->stack_size,
					       .arch = options->arch };

	TRY(set_contents(event, &plain));
	set_common(event, options, scope, 0);
	return NULL;
}

/*
 * Names and mappings come only through an event that is running, and only from its own CPUs and
 * threads. A pinned event stops for good if it once finds no counter free.
 */
static bool first_can_track(const struct plan *plan, const struct capture_options *options,
			    const struct scope *scope)
{
	const struct planned_event *first = plan->events.items;

	vector_each (cpu, &scope->online) {
		if (!planned_event_runs_on(first, *cpu))
			return false;
	}
	vector_each (event, &plan->events) {
		if (event->attr.flags & ~first->attr.flags & ATTR_INHERIT)
			return false;
	}
	return options->is_never_paused && scope->cpus.count == scope->online.count &&
	       !(first->attr.flags & ATTR_PINNED) && !first->is_unlisted && !first->cgroup &&
	       !options->overwrites;
}

static struct planned_event *add_dummy(struct plan *plan, const struct capture_options *options,
				       const struct scope *scope, bool is_only_for_tracking)
{
	vector_push(&plan->events,
		    {
			    .attr = { TYPE_SOFTWARE, .config = SOFTWARE_DUMMY, .period = 1,
				      .flags = ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV },
			    .name = "dummy",
			    .modifiers = "u",
			    .group_size = 1,
			    .is_only_for_tracking = is_only_for_tracking,
		    });
	set_common(vector_last(&plan->events), options, scope, sampling_types(plan));
	return vector_last(&plan->events);
}

struct planned_event *sampling_add_switch_event(struct plan *plan,
						const struct capture_options *options,
						const struct scope *scope)
{
	struct planned_event *event = add_dummy(plan, options, scope, false);

	event->attr.flags |= ATTR_CONTEXT_SWITCH;
	return event;
}

struct planned_event *sampling_add_anchor(struct plan *plan, const struct capture_options *options,
					  const struct scope *scope)
{
	struct planned_event *event = add_dummy(plan, options, scope, true);

	event->attr.flags &= ~ATTR_INHERIT;
	event->is_unlisted = true;
	return event;
}

struct planned_event *sampling_choose_tracker(struct plan *plan,
					      const struct capture_options *options,
					      const struct scope *scope)
{
	struct planned_event *tracker = first_can_track(plan, options, scope)
						? plan->events.items
						: add_dummy(plan, options, scope, true);
	bool with_switches = options->with_switches && !sampling_keeps_switches_apart(options);

	tracker->attr.flags |= TRACKING_FLAGS | (sampling_maps_data(plan) ? ATTR_MMAP_DATA : 0) |
			       (with_switches ? ATTR_CONTEXT_SWITCH : 0) |
			       (sampling_types(plan) & SAMPLE_CGROUP ? ATTR_CGROUP : 0);
	/* Only now is it known whether records must say which event they are from. */
	vector_each (event, &plan->events)
		event->attr.sample_type |= plan->events.count > 1 ? SAMPLE_IDENTIFIER : 0;
	return tracker;
}
