#include "capture/qualifiers.h"

#include <sys/stat.h>
#include <unistd.h>

#include "capture/cgroups.h"
#include "capture/event_list.h"
#include "capture/system_files.h"

#define INITIAL_PID_NAMESPACE 0xeffffffc /* its inode, which is the same on every machine */

/* A tracepoint knows only the machine's own pids, and a container cannot learn those. */
static const char *filter_against_perch(struct arena *arena)
{
	const char *name = system_read(arena, "/proc/self/comm");
	struct stat status;

	if (name && stat("/proc/self/ns/pid", &status) == 0 &&
	    status.st_ino != INITIAL_PID_NAMESPACE)
		return arena_format(arena, "comm != \"%s\"", name);
	return arena_format(arena, "common_pid != %d", getpid());
}

static struct error *add_filter(struct qualifying *qualifying, const char *text)
{
	struct plan *plan = qualifying->plan;
	const char *filter = text ?: filter_against_perch(&plan->arena);

	for (size_t i = qualifying->filtered; i < plan->events.count; i++) {
		struct planned_event *event = &plan->events.items[i];

		if (event->attr.type != TYPE_TRACEPOINT)
			return error_create(
				"%s applies to the events of the -e before it, and %s is "
				"not a tracepoint",
				text ? "--filter" : "--exclude-perf",
				event_full_name(event, &plan->arena));
		event->filter = event->filter ? arena_format(&plan->arena, "(%s) && (%s)",
							     event->filter, filter)
					      : filter;
	}
	return NULL;
}

/* Gives the cgroup to the next `words` events, as the user has counted them. */
static struct error *assign_cgroup(struct qualifying *qualifying, const char *name, u32 words)
{
	struct plan *plan = qualifying->plan;
	u32 first = qualifying->next_word;
	const char *folder = NULL;

	if (first == plan->word_count)
		return error_create("-G names more cgroups than there are events before it");
	if (*name)
		TRY(cgroups_find_folder(qualifying->cgroupfs, name, &plan->arena, &folder));
	qualifying->next_word += words;
	vector_each (event, &plan->events) {
		if (event->word >= first && event->word < qualifying->next_word) {
			event->cgroup = folder;
			event->cgroup_name = name;
		}
	}
	return NULL;
}

static struct error *check_groups(struct plan *plan)
{
	vector_each (event, &plan->events) {
		if (!string_equals(event->cgroup ?: "", planned_leader(event)->cgroup ?: ""))
			return error_create("%s must have the same cgroup as the rest of its group",
					    event_full_name(event, &plan->arena));
	}
	return NULL;
}

/* A single name is for all the events so far. In a list, each name is for one event. */
static struct error *add_cgroups(struct qualifying *qualifying, const char *list)
{
	struct plan *plan = qualifying->plan;
	u32 words = strchr(list, ',') ? 1 : plan->word_count - qualifying->next_word;

	for (char *rest = arena_string(&plan->arena, list), *name; (name = strsep(&rest, ","));)
		TRY(assign_cgroup(qualifying, name, words));
	return check_groups(plan);
}

struct error *qualifiers_apply(struct qualifying *qualifying, size_t lists)
{
	vector_each (filter, &qualifying->options->filters) {
		if (filter->lists == lists)
			TRY(add_filter(qualifying, filter->text));
	}
	qualifying->filtered = qualifying->plan->events.count;
	vector_each (cgroups, &qualifying->options->cgroups) {
		if (cgroups->lists == lists)
			TRY(add_cgroups(qualifying, cgroups->text));
	}
	return NULL;
}
