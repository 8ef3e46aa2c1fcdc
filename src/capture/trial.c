#include "capture/trial.h"

#include <assert.h>
#include <errno.h>
#include <linux/perf_event.h>

#include "capture/event_list.h"
#include "capture/probe.h"
#include "capture/refusal.h"

static int first_cpu_of(const struct planned_event *event, const struct scope *scope)
{
	vector_each (cpu, &scope->cpus) {
		if (planned_event_runs_on(event, *cpu))
			return (int)*cpu;
	}
	assert(!"the event has no CPU to run on");
	return -1;
}

/* This thread stands in for those of the target, any of which may exit in the meantime. */
static struct probe_site site_of(const struct trial *trial, const struct planned_event *event)
{
	return (struct probe_site){
		.calls = trial->calls,
		.tid = trial->scope->kind == SCOPE_CPUS ? -1 : 0,
		.cpu = first_cpu_of(event, trial->scope),
		.leader_fd =
			event->position ? trial->fds.items[trial->fds.count - event->position] : -1,
	};
}

static void note_changes(struct trial *trial, struct planned_event *event, u64 changed_flags)
{
	if (changed_flags & ATTR_EXCLUDE_KERNEL) {
		planned_event_set_level(event, 'u', &trial->plan->arena);
		notices_add(trial->notices,
			    (struct notice){ NOTICE_FALLBACK,
					     .cure = "for the kernel too, run as root or set "
						     "kernel.perf_event_paranoid=1" },
			    "only user space may be recorded");
	}
	if (changed_flags & ATTR_INHERIT)
		notices_add(trial->notices, (struct notice){ NOTICE_FALLBACK },
			    "this kernel cannot follow new threads and processes with :S");
}

/* Returns 0, or the errno of the refusal. The events before it in its group have been accepted. */
static int fit_event(struct trial *trial, struct planned_event *event)
{
	const struct probe_site site = site_of(trial, event);

	if (!(planned_leader(event)->attr.flags & ATTR_INHERIT))
		event->attr.flags &= ~ATTR_INHERIT;

	u64 asked_flags = event->attr.flags, asked_types = event->attr.sample_type;
	int fd = probe_event(&site, event);
	if (fd < 0)
		return errno;
	vector_push(&trial->fds, fd);
	note_changes(trial, event, asked_flags ^ event->attr.flags);
	if (asked_types & ~event->attr.sample_type & SAMPLE_PHYS_ADDR)
		notices_add(trial->notices, (struct notice){ NOTICE_FALLBACK },
			    "physical addresses were left out, because they need the right to "
			    "sample the kernel");
	if (asked_types & ~event->attr.sample_type & SAMPLE_CGROUP)
		notices_add(trial->notices, (struct notice){ NOTICE_FALLBACK },
			    "this kernel cannot record the cgroup of each sample");
	return 0;
}

/* False if the machine has cycles, and refuses only a modifier, the branches or the group. */
static bool is_missing_cycles(const struct trial *trial, const struct planned_event *event)
{
	const struct attr *attr = &event->attr;
	struct probe_site site = site_of(trial, event);
	struct planned_event bare = { { attr->type, attr->size, attr->config, .period = INT32_MAX,
					.flags = ATTR_DISABLED } };

	if (attr->type != TYPE_HARDWARE || (u32)attr->config != PERF_COUNT_HW_CPU_CYCLES)
		return false;
	site.leader_fd = -1;

	int fd = probe_event(&site, &bare);
	if (fd >= 0)
		trial->calls->close(trial->calls->data, fd);
	return fd < 0 && refusal_means_unsupported(errno);
}

/* False, with the event as it was, if the clock is no substitute or is refused as well. */
static bool fall_back_to_clock(struct trial *trial, struct planned_event *event)
{
	const struct planned_event cycles = *event;
	bool is_alone = planned_leader(event)->group_size == 1;

	/* A group on a hybrid CPU is bound to one type of core, and so would the clock be. */
	if ((trial->plan->pmus.is_hybrid && !is_alone) || !is_missing_cycles(trial, event))
		return false;
	event->attr.type = TYPE_SOFTWARE;
	event->attr.config = SOFTWARE_CPU_CLOCK;
	event->attr.flags &= ~ATTR_PRECISION;
	event->name = event->has_given_name ? event->name : "cpu-clock";
	planned_event_drop_modifiers(event, "pP", &trial->plan->arena);
	event->pmu = is_alone ? NULL : event->pmu;
	if (fit_event(trial, event)) {
		*event = cycles;
		return false;
	}
	vector_each (other, &trial->left_out) {
		if (other->word == event->word)
			other->message = NULL; /* the clock runs on its CPUs too */
	}
	notices_add(trial->notices, (struct notice){ NOTICE_FALLBACK },
		    "this machine cannot sample cycles, so cpu-clock was recorded instead");
	return true;
}

static bool shares_its_word(const struct plan *plan, const struct planned_event *event)
{
	vector_each (other, &plan->events) {
		if (other != event && other->word == event->word)
			return true;
	}
	return false;
}

static bool others_in_group_take_samples(const struct planned_event *event)
{
	for (const struct planned_event *member = planned_leader(event);
	     member < planned_group_end(event); member++) {
		if (member != event && member->attr.period)
			return true;
	}
	return false;
}

/* Removes the event, or its group if that would take no samples. Returns the next to be tried. */
static u32 leave_out(struct trial *trial, u32 index, int cause)
{
	struct plan *plan = trial->plan;
	const struct planned_event *event = &plan->events.items[index];
	const struct pmu *pmu = planned_leader(event)->pmu;
	bool takes_group = !others_in_group_take_samples(event);
	u32 first = takes_group ? index - event->position : index;
	u32 count = takes_group ? planned_leader(event)->group_size : 1;
	/* Other events are accepted, so the usual advice on privileges would be wrong. */
	struct error *reason = cause == EPERM || cause == EACCES
				       ? error_create("the kernel forbids sampling it")
				       : refusal_explain(event, cause, trial->scope->kind);
	const char *where =
		pmu && pmu->is_core ? arena_format(&plan->arena, " on CPUs %s", pmu->cpu_list) : "";

	vector_push(&trial->left_out,
		    { event->word,
		      arena_format(&plan->arena, "%s%s was not recorded%s: %s",
				   count > 1 ? "the group of " : "",
				   event_full_name(event, &plan->arena), where, reason->message),
		      *where ? "-e cpu-clock samples every CPU" : NULL });
	error_destroy(reason);
	while (count--)
		plan_remove(plan, first);
	return first;
}

/* Linux may have no driver for one type of core, or may not have been told of its PMU. */
static void note_cpus_without_pmu(const struct trial *trial)
{
	bool uses_core_pmu = false;
	size_t covered = 0;

	vector_each (event, &trial->plan->events)
		uses_core_pmu |= event->pmu && event->pmu->is_core;
	vector_each (pmu, &trial->plan->pmus.all) {
		vector_each (cpu, &trial->scope->cpus)
			covered += pmu->is_core && number_set_admits(&pmu->cpus, *cpu);
	}
	if (uses_core_pmu && covered < trial->scope->cpus.count)
		notices_add(
			trial->notices,
			(struct notice){ NOTICE_FALLBACK,
					 .cure = "-e cpu-clock samples every CPU" },
			"%zu of the %zu CPUs have no PMU, so hardware events miss what runs there",
			trial->scope->cpus.count - covered, trial->scope->cpus.count);
}

struct error *trial_fit_plan(struct trial *trial)
{
	event_vector *events = &trial->plan->events;

	for (u32 index = 0; index < events->count;) {
		struct planned_event *event = &events->items[index];
		int cause = fit_event(trial, event);

		if (cause && !refusal_is_shortage(cause) && shares_its_word(trial->plan, event))
			index = leave_out(trial, index, cause);
		else if (!cause || fall_back_to_clock(trial, event))
			index++;
		else
			return refusal_explain(event, cause, trial->scope->kind);
	}
	if (!events->count) /* the only group went with the event that took its samples */
		return error_create("%s", vector_last(&trial->left_out)->message);
	vector_each (event, &trial->left_out) {
		if (event->message)
			notices_add(trial->notices,
				    (struct notice){ NOTICE_FALLBACK, .cure = event->cure }, "%s",
				    event->message);
	}
	note_cpus_without_pmu(trial);
	return NULL;
}

struct error *trial_fit_leader(struct trial *trial, struct planned_event *leader)
{
	assert(!leader->position);

	int cause = fit_event(trial, leader);
	return cause ? refusal_explain(leader, cause, trial->scope->kind) : NULL;
}

int trial_add_kernel_event(struct trial *trial, const struct planned_event *event)
{
	assert(!event->position);

	struct planned_event fitted = *event;
	const struct probe_site site = site_of(trial, &fitted);
	int fd = probe_event(&site, &fitted);

	if (fd < 0)
		return errno;
	if (fitted.attr.flags & ATTR_EXCLUDE_KERNEL) {
		trial->calls->close(trial->calls->data, fd);
		return EACCES;
	}
	vector_push(&trial->fds, fd);
	vector_push(&trial->plan->events, fitted);
	return 0;
}

void trial_deinit(struct trial *trial)
{
	vector_each (fd, &trial->fds)
		trial->calls->close(trial->calls->data, *fd);
	vector_deinit(&trial->fds);
	vector_deinit(&trial->left_out);
}
