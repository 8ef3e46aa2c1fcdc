#include "analysis/time/processes.h"

#include "tally/parallelism.h"
#include "tally/running_set.h"

/* A process while the records are followed. Its times are on the recording's clock. */
struct followed {
	struct process_life life;
	u32 parent, first_child, next_sibling; /* indices, or NO_ID */
	bool was_forked;		       /* during the recording */
	bool is_alive;			       /* at the end of the recording */
	u32 running;			       /* how many of its threads are on a CPU */
	u64 counted_until;		       /* `life.cpu_time` is complete up to here */
};

struct pid_owner {
	s32 key;
	u32 process; /* the latest one that has had this id */
};

struct exec {
	struct {
		u64 time;
		s64 pid;
	} key;
	const char *command_line;
};

struct follower {
	struct processes *processes;
	const struct header *header;
	struct running_set running_set;
	VECTOR(struct followed) all; /* a parent comes before its children */
	DICT(struct pid_owner) owners;
	DICT(struct exec) execs;

	u32 running;		/* how many processes have a thread on a CPU */
	u32 running_mix;	/* the XOR of their indices, which is the index of a lone one */
	u64 idle_time;		/* when none had */
	id_vector lone_runners; /* the processes whose `time_alone` is not 0 */
};

static u32 add_process(struct follower *follower, s32 pid)
{
	vector_push(&follower->all, { { pid, -1 }, NO_ID, NO_ID, NO_ID });
	return dict_add(&follower->owners, pid)->process = follower->all.count - 1;
}

static u32 process_of(struct follower *follower, s32 pid)
{
	const struct pid_owner *owner = dict_find(&follower->owners, pid);

	return owner ? owner->process : add_process(follower, pid);
}

static void add_time_alone(struct follower *follower, u32 process, u64 time)
{
	u64 *alone = &follower->all.items[process].life.time_alone;

	if (time && !*alone)
		vector_push(&follower->lone_runners, process);
	*alone += time;
}

static void pass_time(struct follower *follower, u64 time)
{
	if (follower->running == 0)
		follower->idle_time += time;
	else if (follower->running == 1)
		add_time_alone(follower, follower->running_mix, time);
}

/* `change` is the number of the process's threads that start, or minus those that stop. */
static void change_running(struct follower *follower, u32 index, int change)
{
	struct followed *process = &follower->all.items[index];
	bool was_running = process->running;

	process->life.cpu_time +=
		process->running * (follower->running_set.now - process->counted_until);
	process->counted_until = follower->running_set.now;
	process->running = MAX((s64)process->running + change, 0);
	if (was_running != (process->running > 0)) {
		follower->running += was_running ? -1 : 1;
		follower->running_mix ^= index;
	}
}

/* A thread turns out to have run all the time so far, so no other process was ever alone. */
static void add_run_from_start(struct follower *follower, u32 index)
{
	struct process_life *life = &follower->all.items[index].life;
	u64 alone = life->time_alone + follower->idle_time;

	life->cpu_time += follower->running_set.now - follower->running_set.start;
	vector_each (other, &follower->lone_runners)
		follower->all.items[*other].life.time_alone = 0;
	follower->lone_runners.count = follower->idle_time = 0;
	add_time_alone(follower, index, alone);
}

static void follow_step(struct follower *follower, struct run_step step)
{
	pass_time(follower, step.until - step.from);
	if (step.change == RUN_STOPS_FIRST)
		add_run_from_start(follower, process_of(follower, step.pid));
	else if (step.change != RUN_GOES_ON)
		change_running(follower, process_of(follower, step.pid),
			       step.change == RUN_STARTS ? 1 : -1);
}

/* A fork without a time is the recorder's description of a process that was there already. */
static void follow_fork(struct follower *follower, const struct side_band *fork, u64 time)
{
	const struct pid_owner *known = dict_find(&follower->owners, fork->parent.pid);
	u32 parent = known ? known->process : NO_ID;
	u32 index = time ? add_process(follower, fork->pid) : process_of(follower, fork->pid);
	struct followed *child = &follower->all.items[index];

	child->life.parent_pid = fork->parent.pid;
	child->parent = parent < index ? parent : NO_ID;
	if (!time)
		return;
	child->was_forked = true;
	child->life.start = follower->running_set.now;
	if (parent != NO_ID) {
		child->life.name = follower->all.items[parent].life.name;
		child->life.command_line = follower->all.items[parent].life.command_line;
	}
}

static void follow_comm(struct follower *follower, const struct side_band *comm, u64 time)
{
	u32 index = process_of(follower, comm->pid);
	struct process_life *life = &follower->all.items[index].life;
	const struct exec *exec = dict_find(&follower->execs, { time, comm->pid });

	life->name = string_make_printable(arena_string(&follower->processes->arena, comm->comm));
	if (exec || comm->misc & MISC_COMM_EXEC)
		life->command_line = exec ? exec->command_line : NULL;
}

static void follow_side_band(struct follower *follower, const struct record *record)
{
	const struct events *events = &follower->header->events;
	struct side_band task;

	if (!side_band_read(&task, record) || task.pid <= 0)
		return;

	u64 time = record_time(&events->all.items[events_owner_or_first(events, record)], record);
	if (task.type == RECORD_EXIT) {
		u32 index = process_of(follower, task.pid);

		follower->all.items[index].life.end = follower->running_set.now;
	} else if (task.type == RECORD_FORK && task.pid == task.tid &&
		   task.pid != task.parent.pid) {
		follow_fork(follower, &task, time);
	} else if (task.type == RECORD_COMM && task.pid == task.tid) {
		follow_comm(follower, &task, time);
	}
}

static void add_clock_sample(struct follower *follower, const struct record *record)
{
	const struct events *events = &follower->header->events;
	u32 event = events_owner(events, record);
	struct sample sample;

	if (event == NO_ID || !sample_read(&sample, events, event, record) ||
	    sample.origin.pid <= 0)
		return;
	for (size_t member = 0;
	     sample_next_member(&sample, events, &events->all.items[event].attr, &member);) {
		if (sample.event != follower->processes->clock_event)
			continue;

		u32 index = process_of(follower, sample.origin.pid);
		u64 *cpu_time = &follower->all.items[index].life.cpu_time;
		*cpu_time = saturating_add(*cpu_time, sample.period);
	}
}

static bool follow_records(void *data, const struct ordered_record *records, size_t count,
			   struct job *aside)
{
	struct follower *follower = data;
	enum cpu_time_source source = follower->processes->source;

	for (size_t i = 0; i < count; i++) {
		struct record record = record_at(records[i].bytes, follower->header->big_endian);
		struct run_step step = running_set_follow(&follower->running_set,
							  &follower->header->events, &record);

		if (source == CPU_TIME_FROM_SWITCHES)
			follow_step(follower, step);
		if (record.type == RECORD_SAMPLE && source == CPU_TIME_FROM_SAMPLES)
			add_clock_sample(follower, &record);
		else if (record.type == RECORD_FORK || record.type == RECORD_EXIT ||
			 record.type == RECORD_COMM)
			follow_side_band(follower, &record);
	}
	return true;
}

static void follow_to_end(struct follower *follower)
{
	struct running_set *set = &follower->running_set;

	if (header_spans_recording(follower->header)) {
		u64 last = set->now ?: set->start;

		set->now = MAX(last, follower->header->last_sample_time);
		if (follower->processes->source == CPU_TIME_FROM_SWITCHES)
			pass_time(follower, set->now - last);
	}
	vector_each (thread, &set->threads) {
		if (thread->state == PRESENCE_EXITED || thread->pid <= 0)
			continue;

		u32 index = process_of(follower, thread->pid);
		follower->all.items[index].is_alive = true;
		if (follower->processes->source == CPU_TIME_FROM_SWITCHES &&
		    thread_ran_throughout(thread))
			add_run_from_start(follower, index);
	}
	for (u32 index = 0; index < follower->all.count; index++)
		change_running(follower, index, 0);
}

/* The command that a recorder starts has no fork record, since its events are enabled by exec. */
static bool begins_with_command(const struct events *events)
{
	return events->all.items[0].attr.flags & ATTR_ENABLE_ON_EXEC;
}

static struct process_life life_of(const struct follower *follower, const struct followed *process)
{
	const struct running_set *set = &follower->running_set;
	struct process_life life = process->life;
	bool has_ended = life.end && !process->is_alive;

	life.start = process->was_forked ? life.start - set->start : 0;
	life.end = (has_ended ? life.end : set->now) - set->start;
	life.outlasts_recording = !has_ended || (!process->was_forked &&
						 !begins_with_command(&follower->header->events));
	return life;
}

/* Without recursion, since a chain of forks may be of any length. */
static void list_as_tree(struct follower *follower)
{
	struct followed *all = follower->all.items;
	u32 at = NO_ID;

	for (u32 index = follower->all.count; index-- > 0;) {
		u32 *first = all[index].parent == NO_ID ? &at : &all[all[index].parent].first_child;

		all[index].next_sibling = *first;
		*first = index;
	}
	while (at != NO_ID) {
		if (all[at].parent != NO_ID)
			all[at].life.depth = all[all[at].parent].life.depth + 1;
		vector_push(&follower->processes->all, life_of(follower, &all[at]));
		if (all[at].first_child != NO_ID) {
			at = all[at].first_child;
			continue;
		}
		while (all[at].next_sibling == NO_ID && all[at].parent != NO_ID)
			at = all[at].parent;
		at = all[at].next_sibling;
	}
}

static void choose_source(struct processes *processes, const struct header *header)
{
	const struct events *events = &header->events;
	enum switch_records switches = switch_records_of(events);

	if (switches == SWITCHES_OF_THREADS ||
	    (switches == SWITCHES_OF_CPUS && header_has_switches_of_all_cpus(header))) {
		processes->source = CPU_TIME_FROM_SWITCHES;
		return;
	}
	for (u32 event = 0; event < events->all.count && !processes->source; event++) {
		if (attr_is_clock(&events->all.items[event].attr)) {
			processes->source = CPU_TIME_FROM_SAMPLES;
			processes->clock_event = event;
		}
	}
}

struct error *processes_read(struct processes *processes, struct session *session)
{
	const struct header *header = session_header(session);
	const struct events *events = &header->events;
	struct follower follower = { processes, header };

	*processes = (struct processes){ 0 };
	if (!(events_sample_types(events) & SAMPLE_TIME) ||
	    !(events->all.items[0].attr.flags & ATTR_SAMPLE_ID_ALL))
		return error_create(
			"%s does not say when its processes start and end; record with -T",
			session->reader.name);
	choose_source(processes, header);
	if (header_spans_recording(header))
		follower.running_set.start = header->first_sample_time;
	vector_each (line, &header->process_commands)
		dict_add(&follower.execs, { line->time, line->pid })->command_line = line->text;

	struct error *error = sequence_run(session, &(struct filter){ 0 }, SEQUENCE_SIDE_BAND,
					   follow_records, &follower);
	follow_to_end(&follower);
	list_as_tree(&follower);
	running_set_deinit(&follower.running_set);
	vector_deinit(&follower.all);
	dict_deinit(&follower.owners);
	dict_deinit(&follower.execs);
	vector_deinit(&follower.lone_runners);
	return error;
}

void processes_deinit(struct processes *processes)
{
	vector_deinit(&processes->all);
	arena_deinit(&processes->arena);
}
