#include "counting/counting.h"

#include <sys/resource.h>

#include "base/date.h"
#include "capture/event_names.h"
#include "capture/workload.h"
#include "counting/waiting.h"

/* Nothing signals the end of a process that is not a child, so /proc is asked this often. */
#define POLL_INTERVAL (20 * MILLISECOND)

/* The state of the clocks at some instant. */
struct instant {
	u64 time;
	struct cpu_time cpu_time;
};

struct run {
	struct counting *counting;
	struct workload workload;
	struct scope scope;
	struct meters meters;
	struct cpu_time_watch watch;
	bool needs_cpu_time;
	struct cpu_time children_before;

	struct instant start, last_interval;
	snapshot last_readings;
	u64 intervals;
};

static bool names_threads(const struct target *target)
{
	return target->pids.ranges.count || target->tids.ranges.count;
}

struct error *counting_start(struct counting *counting)
{
	const struct count_options *options = counting->options;
	const struct target *target = &options->capture.target;

	counting->is_of_cpus =
		!names_threads(target) &&
		(target->all_cpus || target->cpus.ranges.count || !counting->command[0]);
	counting->places.aggregation = options->aggregation;
	TRY(count_plan_init(&counting->plan, options, counting->is_of_cpus));
	counting->is_of_cpus |= !names_threads(target) && counting->plan.needs_whole_cpus;
	if (options->aggregation >= BY_CPU && !counting->is_of_cpus)
		return error_create("counts for each CPU, core or socket need -a or -C");
	if (options->aggregation == BY_THREAD && !names_threads(target))
		return error_create("--per-thread needs -p or -t");
	waiting_catch_signals();
	return NULL;
}

void counting_deinit(struct counting *counting)
{
	sheet_deinit(&counting->interval_sheet);
	sheet_deinit(&counting->sheet);
	places_deinit(&counting->places);
	count_plan_deinit(&counting->plan);
	vector_deinit(&counting->run_times);
}

void counting_clear(struct counting *counting)
{
	sheet_clear(&counting->sheet);
	counting->run_times.count = counting->failed_runs = 0;
}

/* After Ctrl-C, a command is left to end in its own way. */
static bool command_is_over(void *workload)
{
	return workload_has_ended(workload) || waiting_interruption() == INTERRUPTED_BY_SIGNAL;
}

static bool is_by_thread(const struct run *run)
{
	return run->counting->options->capture.target.tids.ranges.count;
}

static bool threads_have_exited(const struct run *run)
{
	vector_each (id, is_by_thread(run) ? &run->scope.threads : &run->scope.processes) {
		if (scope_thread_is_alive(is_by_thread(run) ? *id : scope_living_thread(*id)))
			return false;
	}
	return true;
}

static bool is_over(void *data)
{
	struct run *run = data;

	if (run->workload.argv)
		return command_is_over(&run->workload);
	return waiting_interruption() ||
	       (run->scope.kind == SCOPE_THREADS && threads_have_exited(run));
}

static struct instant instant_now(struct run *run)
{
	struct instant now = { waiting_now() };

	if (run->scope.kind == SCOPE_COMMAND && !run->workload.pid)
		now.cpu_time = cpu_time_since(run->children_before, cpu_time_of_children());
	else if (run->needs_cpu_time)
		now.cpu_time = cpu_time_of_scope(&run->watch, &run->scope, is_by_thread(run));
	return now;
}

/* Returns whether the run has ended before the deadline. */
static bool wait_for_end(struct run *run, u64 deadline)
{
	bool must_poll = run->scope.kind == SCOPE_THREADS;

	while (must_poll && waiting_now() + POLL_INTERVAL < deadline) {
		if (wait_until(waiting_now() + POLL_INTERVAL, is_over, run))
			return true;
		instant_now(run); /* keeps the CPU time of threads that may soon be gone */
	}
	return wait_until(deadline, is_over, run);
}

/* The times are of the whole target, and are shown with its first thread or CPU. */
static void measure_tool_events(const struct run *run, struct instant from, struct instant to,
				measurement_vector *measurements)
{
	const struct count_plan *plan = &run->counting->plan;
	struct cpu_time used = cpu_time_since(from.cpu_time, to.cpu_time);
	u64 elapsed = to.time - from.time;
	const u64 values[] = { [TOOL_DURATION] = elapsed,
			       [TOOL_USER_TIME] = used.user,
			       [TOOL_SYSTEM_TIME] = used.system };

	for (u32 index = 0; index < plan->plan.events.count; index++) {
		const struct attr *attr = &plan->plan.events.items[index].attr;

		if (attr->type == TYPE_TOOL && plan->fates.items[index] == FATE_COUNTED)
			vector_push(measurements,
				    { index, run->scope.threads.items[0], run->scope.cpus.items[0],
				      values[attr->config], elapsed, elapsed });
	}
}

static void add_to_sheet(const struct run *run, struct sheet *sheet, const snapshot *since,
			 struct instant from, struct instant to)
{
	measurement_vector measurements = { 0 };

	meters_measure(&run->meters, since, &measurements);
	measure_tool_events(run, from, to, &measurements);
	sheet_add_run(sheet, &measurements, to.time - from.time);
	vector_deinit(&measurements);
}

/* The meters have just been read. */
static struct error *report_interval(struct run *run, struct instant now)
{
	struct counting *counting = run->counting;

	sheet_clear(&counting->interval_sheet);
	add_to_sheet(run, &counting->interval_sheet, &run->last_readings, run->last_interval, now);
	meters_remember(&run->meters, &run->last_readings);
	run->last_interval = now;
	run->intervals++;
	return counting->receive_interval(counting->receiver, &counting->interval_sheet,
					  now.time - run->start.time);
}

static bool has_enough_intervals(const struct run *run)
{
	return run->intervals && run->intervals == run->counting->options->most_intervals;
}

/* Intervals end at multiples of their length, so that the time spent on each does not add up. */
static struct error *follow_target(struct run *run)
{
	const struct count_options *options = run->counting->options;
	u64 length = options->interval * MILLISECOND, start = run->start.time;

	if (!length) {
		wait_for_end(run, options->timeout ? start + options->timeout * MILLISECOND
						   : NO_DEADLINE);
		return NULL;
	}
	while (!has_enough_intervals(run) &&
	       !wait_for_end(run, start + round_up(waiting_now() - start + 1, length))) {
		struct instant now = instant_now(run);

		meters_read(&run->meters, run->counting->notices);
		TRY(report_interval(run, now));
	}
	return NULL;
}

static bool starts_at_exec(const struct run *run)
{
	return run->scope.kind == SCOPE_COMMAND && !run->counting->options->delay;
}

static struct error *begin(struct run *run)
{
	u64 delay = run->counting->options->delay * MILLISECOND;

	if (delay && run->workload.argv)
		TRY(workload_release(&run->workload));
	if (delay)
		wait_for_end(run, waiting_now() + delay);
	if (!starts_at_exec(run))
		TRY(meters_switch(&run->meters, true));
	run->start = starts_at_exec(run) ? (struct instant){ waiting_now() } : instant_now(run);
	run->last_interval = run->start;
	return !delay && run->workload.argv ? workload_release(&run->workload) : NULL;
}

static struct error *measure(struct run *run)
{
	struct counting *counting = run->counting;

	TRY(begin(run));
	TRY(follow_target(run));

	struct instant end = run->last_interval;
	if (!has_enough_intervals(run)) {
		end = instant_now(run);
		TRY(meters_switch(&run->meters, false));
		meters_read(&run->meters, counting->notices);
		if (counting->options->interval)
			TRY(report_interval(run, end));
	}
	if (!waiting_interruption() || !counting->run_times.count) {
		add_to_sheet(run, &counting->sheet, &(snapshot){ 0 }, run->start, end);
		vector_push(&counting->run_times, end.time - run->start.time);
	}
	return NULL;
}

static struct error *fit_once(struct counting *counting, const struct scope *scope)
{
	if (counting->is_fitted)
		return NULL;
	TRY(count_plan_fit(&counting->plan, scope, counting->notices));
	sheet_init(&counting->sheet, &counting->plan, &counting->places);
	sheet_init(&counting->interval_sheet, &counting->plan, &counting->places);
	counting->is_fitted = true;
	return NULL;
}

static struct error *open_meters(struct run *run)
{
	struct counting *counting = run->counting;
	struct target target = counting->options->capture.target;

	target.command = run->workload.pid;
	target.all_cpus = counting->is_of_cpus;
	TRY(scope_init(&run->scope, &target, counting->options->capture.sysfs));
	if (!run->scope.threads.count)
		return error_create("the target has exited");
	places_add_scope(&counting->places, &run->scope, counting->options->capture.sysfs);
	TRY(fit_once(counting, &run->scope));
	vector_each (event, &counting->plan.plan.events)
		run->needs_cpu_time |=
			event->attr.type == TYPE_TOOL && event->attr.config != TOOL_DURATION;
	return meters_open(&run->meters, &counting->plan, &run->scope, starts_at_exec(run));
}

/* The limit on open files is raised only after the fork, so that each command gets the user's. */
static struct error *run_with_more_files(struct run *run)
{
	struct rlimit files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });

	struct error *error = open_meters(run);
	if (!error)
		error = measure(run);
	meters_close(&run->meters);
	setrlimit(RLIMIT_NOFILE, &files);
	return error;
}

/* That perch ends the command after the last interval is no failure of the command's. */
static void finish_command(struct run *run)
{
	struct counting *counting = run->counting;
	struct workload *workload = &run->workload;
	bool is_cut_short = !workload_has_ended(workload);

	workload_finish(workload);
	counting->command_time = cpu_time_since(run->children_before, cpu_time_of_children());
	counting->status = is_cut_short && has_enough_intervals(run) ? 0 : workload->status;
	if (is_cut_short || waiting_interruption())
		return;
	counting->failed_runs += workload->status != 0;
	if (workload->signal)
		notices_add(counting->notices, (struct notice){ NOTICE_INFO },
			    "%s was killed by a signal: %s", workload->argv[0],
			    strsignal(workload->signal));
}

struct error *counting_run(struct counting *counting)
{
	struct run run = { counting, .workload.socket = -1,
			   .children_before = cpu_time_of_children() };
	struct error *error = counting->command[0]
				      ? workload_prepare(&run.workload, counting->command, false)
				      : NULL;

	if (!error)
		error = run_with_more_files(&run);
	if (!error)
		finish_command(&run);
	else
		workload_finish(&run.workload);
	vector_deinit(&run.last_readings);
	cpu_time_watch_deinit(&run.watch);
	scope_deinit(&run.scope);
	return error;
}

struct error *counting_run_aside(const char *shell_command)
{
	char *const argv[] = { "sh", "-c", (char *)shell_command, NULL };
	struct workload workload;
	struct error *error = workload_prepare(&workload, argv, false);

	if (!error)
		error = workload_release(&workload);
	if (!error)
		wait_until(NO_DEADLINE, command_is_over, &workload);
	workload_finish(&workload);
	if (error || !workload.status || waiting_interruption())
		return error;
	return error_create("'%s' ended with status %d", shell_command, workload.status);
}
