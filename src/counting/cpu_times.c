#include "counting/cpu_times.h"

#include <sys/resource.h>
#include <unistd.h>

#include "capture/system_files.h"

/* The fields of /proc/PID/stat after the name, and of a CPU's line in /proc/stat; see proc(5). */
enum {
	TASK_USER = 11,
	TASK_SYSTEM,
	TASK_CHILDREN_USER,
	TASK_CHILDREN_SYSTEM,
	TASK_FIELDS
};

enum {
	CPU_USER = 1,
	CPU_NICE,
	CPU_SYSTEM,
	CPU_FIELDS
};

static u64 nanoseconds_of(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * UINT64_C(1000);
}

struct cpu_time cpu_time_of_children(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_CHILDREN, &usage);
	return (struct cpu_time){ nanoseconds_of(usage.ru_utime), nanoseconds_of(usage.ru_stime) };
}

/* Reads each of the first words of a line as a number of clock ticks, and gives nanoseconds. */
static void read_fields(const char *line, u64 *fields, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		line += strspn(line, " ");
		fields[i] = strtoull(line, NULL, 10) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
		line += strcspn(line, " ");
	}
}

static void update_task(struct cpu_time *time, u32 id, bool is_thread)
{
	AUTO_ARENA struct arena arena = { 0 };
	const char *line = is_thread ? system_read(&arena, "/proc/%u/task/%u/stat", id, id)
				     : system_read(&arena, "/proc/%u/stat", id);
	const char *name_end = line ? strrchr(line, ')') : NULL;
	u64 fields[TASK_FIELDS];

	if (!name_end)
		return;
	read_fields(name_end + 1, fields, TASK_FIELDS);
	time->user = fields[TASK_USER] + (is_thread ? 0 : fields[TASK_CHILDREN_USER]);
	time->system = fields[TASK_SYSTEM] + (is_thread ? 0 : fields[TASK_CHILDREN_SYSTEM]);
}

static void update_cpu(struct cpu_time *time, u32 cpu, const char *statistics)
{
	AUTO_FREE char *label = string_format("\ncpu%u ", cpu);
	const char *line = statistics ? strstr(statistics, label) : NULL;
	u64 fields[CPU_FIELDS];

	if (!line)
		return;
	read_fields(line + 1, fields, CPU_FIELDS);
	*time = (struct cpu_time){ fields[CPU_USER] + fields[CPU_NICE], fields[CPU_SYSTEM] };
}

struct cpu_time cpu_time_of_scope(struct cpu_time_watch *watch, const struct scope *scope,
				  bool by_thread)
{
	AUTO_ARENA struct arena arena = { 0 };
	bool is_of_cpus = scope->kind == SCOPE_CPUS;
	const char *statistics = is_of_cpus ? system_read(&arena, "/proc/stat") : NULL;
	const id_vector *tasks =
		by_thread || scope->kind == SCOPE_COMMAND ? &scope->threads : &scope->processes;
	const id_vector *ids = is_of_cpus ? &scope->cpus : tasks;
	struct cpu_time sum = { 0 };

	if (!watch->latest.count)
		vector_extend(&watch->latest, ids->count);
	for (size_t i = 0; i < ids->count; i++) {
		struct cpu_time *time = &watch->latest.items[i];

		if (is_of_cpus)
			update_cpu(time, ids->items[i], statistics);
		else
			update_task(time, ids->items[i], by_thread);
		sum.user += time->user;
		sum.system += time->system;
	}
	return sum;
}

void cpu_time_watch_deinit(struct cpu_time_watch *watch)
{
	vector_deinit(&watch->latest);
}
