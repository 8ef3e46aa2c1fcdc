#include "capture/scope.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>

#include "base/file.h"
#include "capture/system_files.h"

static bool contains(const id_vector *ids, u32 id)
{
	vector_each (other, ids) {
		if (*other == id)
			return true;
	}
	return false;
}

static void add_once(id_vector *ids, u32 id)
{
	if (!contains(ids, id))
		vector_push(ids, id);
}

typedef struct error *scope_adder(struct scope *scope, u32 number);

static struct error *add_each(struct scope *scope, const struct number_set *set, scope_adder *add)
{
	vector_each (range, &set->ranges) {
		for (u64 number = range->first; number <= range->last; number++)
			TRY(add(scope, number));
	}
	return NULL;
}

static struct error *add_online_cpu(struct scope *scope, u32 cpu)
{
	vector_push(&scope->online, cpu);
	return NULL;
}

static struct error *add_cpu(struct scope *scope, u32 cpu)
{
	if (!contains(&scope->online, cpu))
		return error_create("CPU %u is not online", cpu);
	add_once(&scope->cpus, cpu);
	return NULL;
}

static struct error *find_cpus(struct scope *scope, const struct number_set *chosen,
			       const char *sysfs)
{
	AUTO_ARENA struct arena arena = { 0 };
	const char *path = arena_format(&arena, "%s/devices/system/cpu/online", sysfs);
	const char *list = system_read(&arena, "%s", path);
	struct number_set online = { 0 };

	if (!list)
		return error_from_errno("cannot read %s", path);

	struct error *error = error_within(number_set_parse(&online, list), "%s", path);
	if (!error)
		error = add_each(scope, &online, add_online_cpu);
	if (!error)
		error = add_each(scope, chosen->ranges.count ? chosen : &online, add_cpu);
	number_set_deinit(&online);
	return error;
}

static void list_numbered(id_vector *ids, const char *folder)
{
	AUTO_ARENA struct arena arena = { 0 };
	u64 id;

	for (const char **name = system_list(&arena, "%s", folder); *name; name++) {
		if (parse_unsigned(*name, INT32_MAX, &id))
			vector_push(ids, id);
	}
}

void scope_list_processes(id_vector *pids)
{
	list_numbered(pids, "/proc");
}

bool scope_thread_is_alive(u32 tid)
{
	AUTO_ARENA struct arena arena = { 0 };
	const char *status = system_read(&arena, "/proc/%u/status", tid);

	return status && !strstr(status, "\nState:\tZ");
}

u32 scope_living_thread(u32 pid)
{
	if (scope_thread_is_alive(pid))
		return pid;

	AUTO_FREE char *folder = string_format("/proc/%u/task", pid);
	id_vector tids = { 0 };
	u32 found = pid;

	list_numbered(&tids, folder);
	for (size_t i = 0; i < tids.count && found == pid; i++)
		found = scope_thread_is_alive(tids.items[i]) ? tids.items[i] : pid;
	vector_deinit(&tids);
	return found;
}

/* 0 if there is no such thread. */
static u32 process_of(u32 tid)
{
	AUTO_ARENA struct arena arena = { 0 };
	const char *status = system_read(&arena, "/proc/%u/status", tid);
	const char *line = status ? strstr(status, "\nTgid:") : NULL;

	return line ? strtoul(line + strlen("\nTgid:"), NULL, 10) : 0;
}

static struct error *add_thread(struct scope *scope, u32 tid)
{
	u32 pid = process_of(tid);

	if (!pid)
		return error_create("there is no thread %u", tid);
	add_once(&scope->threads, tid);
	add_once(&scope->processes, pid);
	return NULL;
}

static void add_threads_of(struct scope *scope, u32 pid)
{
	AUTO_FREE char *folder = string_format("/proc/%u/task", pid);

	if (!contains(&scope->processes, pid)) {
		vector_push(&scope->processes, pid);
		list_numbered(&scope->threads, folder);
	}
}

static struct error *add_process(struct scope *scope, u32 number)
{
	u32 pid = process_of(number);

	if (!pid)
		return error_create("there is no process %u", number);
	add_threads_of(scope, pid);
	return NULL;
}

/* Some processes, such as ssh-agent, are closed even to their owner. So are their mappings. */
static bool may_be_sampled(u32 pid)
{
	AUTO_FREE char *path = string_format("/proc/%u/maps", pid);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 || errno != EACCES;
}

static struct error *add_user(struct scope *scope, const char *user)
{
	const struct passwd *account = getpwnam(user);
	u64 uid = account ? account->pw_uid : 0;
	id_vector pids = { 0 };

	if (!account && !parse_unsigned(user, UINT32_MAX, &uid))
		return error_create("there is no user '%s'", user);
	scope_list_processes(&pids);
	vector_each (pid, &pids) {
		u32 tid = scope_living_thread(*pid);
		AUTO_FREE char *folder = string_format("/proc/%u", tid);
		struct stat status;

		if (stat(folder, &status) == 0 && status.st_uid == uid && may_be_sampled(tid))
			add_threads_of(scope, *pid);
	}
	vector_deinit(&pids);
	return scope->threads.count
		       ? NULL
		       : error_create("user '%s' has no processes that you may sample", user);
}

struct error *scope_init(struct scope *scope, const struct target *target, const char *sysfs)
{
	*scope = (struct scope){ SCOPE_THREADS };
	TRY(find_cpus(scope, &target->cpus, sysfs));
	if (target->user)
		TRY(add_user(scope, target->user));
	TRY(add_each(scope, &target->pids, add_process));
	TRY(add_each(scope, &target->tids, add_thread));
	if (scope->processes.count)
		return NULL;

	bool is_command = target->command && !target->all_cpus && !target->cpus.ranges.count;
	scope->kind = is_command ? SCOPE_COMMAND : SCOPE_CPUS;
	vector_push(&scope->threads, is_command ? (u32)target->command : ANY_THREAD);
	return NULL;
}

void scope_deinit(struct scope *scope)
{
	vector_deinit(&scope->online);
	vector_deinit(&scope->cpus);
	vector_deinit(&scope->threads);
	vector_deinit(&scope->processes);
}
