#include "counting/count_plan.h"

#include <errno.h>
#include <strings.h>

#include "capture/event_list.h"
#include "capture/event_names.h"
#include "capture/probe.h"
#include "capture/qualifiers.h"
#include "capture/refusal.h"

static struct error *add_list(struct count_plan *plan, const char *list, struct counted_word word)
{
	TRY(event_list_parse(&plan->plan, list));
	while (plan->words.count < plan->plan.word_count)
		vector_push(&plan->words, word);
	return NULL;
}

static struct error *add_input(struct count_plan *plan, const char *input, bool is_optional,
			       bool is_for_cpus)
{
	const char *clock = is_for_cpus ? "cpu-clock" : "task-clock";

	vector_each (word, &plan->words) {
		if (word->input && string_equals(word->input, input))
			return NULL;
	}
	/* The row of cycles stays, to say that the machine has no hardware counters. */
	is_optional &= !string_equals(input, "cpu-cycles");
	return add_list(plan, string_equals(input, METRIC_CLOCK) ? clock : input,
			(struct counted_word){ input, is_optional });
}

static struct error *add_inputs(struct count_plan *plan, const struct count_metric *metric,
				bool is_optional, bool is_for_cpus)
{
	if (metric->form == PER_OTHER)
		TRY(add_input(plan, metric->others[0], is_optional, is_for_cpus));
	TRY(add_input(plan, metric->event, is_optional, is_for_cpus));
	if (metric->form == PER_CPU_TIME)
		TRY(add_input(plan, METRIC_CLOCK, is_optional, is_for_cpus));
	array_each (other, metric->others) {
		if (*other)
			TRY(add_input(plan, *other, is_optional, is_for_cpus));
	}
	return NULL;
}

static struct error *add_metrics(struct count_plan *plan, bool is_for_cpus)
{
	const struct count_options *options = plan->options;
	bool has_choice = options->capture.event_lists.count || options->metric_lists.count;

	vector_each (list, &options->metric_lists)
		TRY(metrics_parse(&plan->metrics, *list));

	size_t chosen = plan->metrics.count;
	for (unsigned level = has_choice; level <= options->detail && metric_group_names[level];
	     level++)
		TRY(metrics_parse(&plan->metrics, metric_group_names[level]));
	for (size_t i = 0; i < plan->metrics.count; i++)
		TRY(add_inputs(plan, plan->metrics.items[i], i >= chosen, is_for_cpus));
	return NULL;
}

static struct error *add_events(struct count_plan *plan, bool is_for_cpus)
{
	const struct capture_options *options = &plan->options->capture;
	struct qualifying qualifying = { &plan->plan, options, options->cgroupfs };

	vector_each (list, &options->event_lists) {
		TRY(add_list(plan, *list, (struct counted_word){ 0 }));
		TRY(qualifiers_apply(&qualifying, list - options->event_lists.items + 1));
	}
	TRY(add_metrics(plan, is_for_cpus));
	return qualifiers_apply(&qualifying, 0);
}

/* "atom" names cpu_atom, and "a53" names armv8_cortex_a53. */
static const struct pmu *find_core_type(const struct pmus *pmus, const char *name)
{
	vector_each (pmu, &pmus->all) {
		const char *last_part = strrchr(pmu->name, '_');

		if (pmu->is_core && (strcasecmp(pmu->name, name) == 0 ||
				     (last_part && strcasecmp(last_part + 1, name) == 0)))
			return pmu;
	}
	return NULL;
}

/* An event whose PMU the user has named is counted all the same. */
static struct error *omit_other_cores(struct count_plan *plan, const char *core_type)
{
	const struct pmu *chosen = find_core_type(&plan->plan.pmus, core_type);

	if (!chosen)
		return error_create("--cputype: this machine has no type of core called '%s'",
				    core_type);
	vector_each (event, &plan->plan.events) {
		bool is_named_with_pmu = event->pmu && !event->common_name &&
					 string_starts(event->name, event->pmu->name);

		if (event->pmu && event->pmu->is_core && event->pmu != chosen && !is_named_with_pmu)
			plan->fates.items[event - plan->plan.events.items] = FATE_OMITTED;
	}
	return NULL;
}

static bool needs_whole_cpus(const struct planned_event *event)
{
	return event->pmu && !event->pmu->is_core && event->pmu->cpu_list;
}

/* x86 refuses precision where there are no samples. */
static void make_counter(struct planned_event *event)
{
	struct attr *attr = &event->attr;

	event->only_counts = true;
	event->wants_most_precision = false;
	attr->size = sizeof(*attr);
	attr->period = 0;
	attr->flags &= ~(ATTR_FREQ | ATTR_PRECISION);
	attr->read_format = READ_TIME_ENABLED | READ_TIME_RUNNING;
	if (attr_is_clock(attr)) {
		event->unit = "msec";
		event->scale = 1e-6;
	} else if (attr->type == TYPE_TOOL) {
		event->unit = "ns";
	}
}

struct error *count_plan_init(struct count_plan *plan, const struct count_options *options,
			      bool is_for_cpus)
{
	*plan = (struct count_plan){ .plan.takes_tool_events = true, .options = options };
	pmus_init(&plan->plan.pmus, options->capture.sysfs);
	if (options->counts_nothing)
		return NULL;
	TRY(add_events(plan, is_for_cpus));

	bool any_needs_cpus = false, any_follows_threads = false;
	vector_each (event, &plan->plan.events) {
		make_counter(event);
		if (options->capture.only_user || options->capture.only_kernel)
			planned_event_confine(event, options->capture.only_user, &plan->plan.arena);
		vector_push(&plan->fates, FATE_COUNTED);
		any_needs_cpus |= needs_whole_cpus(event);
		any_follows_threads |= !needs_whole_cpus(event) && event->attr.type != TYPE_TOOL;
	}
	plan->needs_whole_cpus = any_needs_cpus && !any_follows_threads;
	return options->core_type ? omit_other_cores(plan, options->core_type) : NULL;
}

void count_plan_deinit(struct count_plan *plan)
{
	vector_each (fd, &plan->held_fds)
		plan->options->capture.calls->close(plan->options->capture.calls->data, *fd);
	vector_deinit(&plan->held_fds);
	vector_deinit(&plan->fates);
	vector_deinit(&plan->words);
	vector_deinit(&plan->metrics);
	plan_deinit(&plan->plan);
}

struct fitting {
	struct count_plan *plan;
	const struct scope *scope;
	struct notices *notices;
	VECTOR(int) group_fds;	     /* of the accepted members of the present group */
	struct error *first_refusal; /* or NULL */
};

/* -1 if the scope has no CPU for the event. */
static int first_cpu_of(const struct planned_event *event, const struct scope *scope)
{
	vector_each (cpu, &scope->cpus) {
		if (planned_event_runs_on(event, *cpu))
			return (int)*cpu;
	}
	return -1;
}

static bool word_has_cpu(const struct fitting *fitting, u32 word)
{
	vector_each (event, &fitting->plan->plan.events) {
		if (event->word == word && first_cpu_of(event, fitting->scope) >= 0)
			return true;
	}
	return false;
}

static void note_user_only(struct fitting *fitting, struct planned_event *event)
{
	planned_event_set_level(event, 'u', &fitting->plan->plan.arena);
	notices_add(
		fitting->notices,
		(struct notice){ NOTICE_FALLBACK, .cure = "for the kernel too, run as root or set "
							  "kernel.perf_event_paranoid=1" },
		"only user space may be counted, where no context switch or migration happens");
}

/* Returns 0, or the errno of the refusal. This thread stands in for those of the target. */
static int try_event(struct fitting *fitting, struct planned_event *event, int cpu)
{
	bool leads = !fitting->group_fds.count;
	const struct probe_site site = { fitting->plan->options->capture.calls,
					 fitting->scope->kind == SCOPE_CPUS ? -1 : 0, cpu,
					 leads ? -1 : fitting->group_fds.items[0] };

	if (needs_whole_cpus(event) && fitting->scope->kind != SCOPE_CPUS)
		return EINVAL;
	event->attr.flags |= leads ? ATTR_DISABLED : 0;

	u64 asked_flags = event->attr.flags;
	int fd = probe_event(&site, event);
	if (fd < 0)
		return errno;
	vector_push(&fitting->group_fds, fd);
	if ((asked_flags ^ event->attr.flags) & ATTR_EXCLUDE_KERNEL)
		note_user_only(fitting, event);
	return 0;
}

static bool is_one_of_a_pattern(const struct plan *plan, const struct planned_event *event)
{
	vector_each (other, &plan->events) {
		if (other != event && other->word == event->word && other->tracepoint)
			return true;
	}
	return false;
}

static struct error *explain(const struct fitting *fitting, const struct planned_event *event,
			     int cause)
{
	if (needs_whole_cpus(event) && fitting->scope->kind != SCOPE_CPUS)
		return error_create("%s counts for whole CPUs, so it needs -a or -C", event->name);
	return refusal_explain(event, cause, fitting->scope->kind);
}

static struct error *note_refusal(struct fitting *fitting, const struct planned_event *event,
				  int cause, bool is_optional)
{
	bool is_denied = cause == EACCES || cause == EPERM || cause == ENOSYS;

	if (refusal_is_shortage(cause) ||
	    (is_denied && !is_one_of_a_pattern(&fitting->plan->plan, event)))
		return explain(fitting, event, cause);
	if (!fitting->first_refusal)
		fitting->first_refusal = explain(fitting, event, cause);
	/* x86 says EINVAL of a generic event that the model lacks. */
	if (!is_optional && !is_denied && !refusal_means_unsupported(cause) &&
	    (!attr_is_generic_hardware(&event->attr) || fitting->group_fds.count))
		notices_add_error(fitting->notices, NOTICE_FALLBACK, explain(fitting, event, cause),
				  "it was not counted");
	return NULL;
}

static struct error *fit_event(struct fitting *fitting, struct planned_event *event,
			       enum event_fate *fate)
{
	bool is_optional = fitting->plan->words.items[event->word].is_optional;
	int cpu = first_cpu_of(event, fitting->scope);

	if (*fate == FATE_OMITTED || event->attr.type == TYPE_TOOL)
		return NULL;
	if (cpu < 0) {
		*fate = FATE_OMITTED;
		return is_optional || word_has_cpu(fitting, event->word)
			       ? NULL
			       : error_create("%s cannot be counted on the chosen CPUs",
					      event->name);
	}

	int cause = try_event(fitting, event, cpu);
	if (!cause)
		return NULL;
	fitting->plan->words.items[event->word].was_refused = true;
	*fate = is_optional ? FATE_OMITTED : FATE_UNSUPPORTED;
	return note_refusal(fitting, event, cause, is_optional);
}

/*
 * The kernel takes tens of milliseconds to close the last event of a tracepoint, so those are held
 * open until the end. Any other event would take up a counter or a debug register.
 */
static void finish_group(struct fitting *fitting, const struct planned_event *leader)
{
	const struct event_calls *calls = fitting->plan->options->capture.calls;

	while (fitting->group_fds.count) {
		int fd = fitting->group_fds.items[--fitting->group_fds.count];

		if (leader->tracepoint && leader->group_size == 1)
			vector_push(&fitting->plan->held_fds, fd);
		else
			calls->close(calls->data, fd);
	}
}

static bool counts_something(const struct count_plan *plan)
{
	vector_each (fate, &plan->fates) {
		if (*fate == FATE_COUNTED)
			return true;
	}
	return false;
}

struct error *count_plan_fit(struct count_plan *plan, const struct scope *scope,
			     struct notices *notices)
{
	struct fitting fitting = { plan, scope, notices };
	struct error *error = NULL;

	vector_each (event, &plan->plan.events) {
		if (!error)
			error = fit_event(&fitting, event,
					  &plan->fates.items[event - plan->plan.events.items]);
		if (event + 1 == planned_group_end(event))
			finish_group(&fitting, planned_leader(event));
	}
	vector_deinit(&fitting.group_fds);
	if (!error && !counts_something(plan))
		return fitting.first_refusal;
	error_destroy(fitting.first_refusal);
	return error;
}
