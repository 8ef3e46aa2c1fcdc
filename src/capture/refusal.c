#include "capture/refusal.h"

#include <errno.h>

#include "capture/event_list.h"
#include "capture/system_files.h"

enum {
	USUAL_PARANOIA = 2
};

bool refusal_means_unsupported(int cause)
{
	return cause == ENOENT || cause == ENODEV || cause == ENXIO || cause == EOPNOTSUPP;
}

bool refusal_is_shortage(int cause)
{
	return cause == EMFILE || cause == ENFILE || cause == ENOMEM;
}

static s64 paranoia(void)
{
	return system_number(USUAL_PARANOIA, "/proc/sys/kernel/perf_event_paranoid");
}

static struct error *explain_denial(int cause, enum scope_kind scope, const char *activity)
{
	if (cause == EACCES && scope == SCOPE_CPUS && paranoia() > 0)
		return error_create("the kernel forbids %s whole CPUs; run as root or set "
				    "kernel.perf_event_paranoid=0, or choose a process with -p",
				    activity);
	return error_create("the kernel forbids %s here (%s); %skernel.perf_event_paranoid is "
			    "%" PRId64 ", and a container needs CAP_PERFMON",
			    activity, strerror(cause),
			    scope == SCOPE_THREADS ? "another user's process takes root, " : "",
			    paranoia());
}

struct error *refusal_of_more_files(void)
{
	return error_create("too many threads, CPUs and events for the limit on open files; "
			    "see ulimit -Hn");
}

struct error *refusal_explain(const struct planned_event *event, int cause, enum scope_kind scope)
{
	AUTO_ARENA struct arena arena = { 0 };
	const char *name = event_full_name(event, &arena);
	const char *verb = event->only_counts ? "count" : "sample";
	const char *activity = event->only_counts ? "counting" : "recording";

	if (cause == EACCES && scope != SCOPE_CPUS && event->attr.flags & ATTR_EXCLUDE_USER &&
	    paranoia() > 1)
		return error_create("the kernel forbids %s %s in kernel space; run as root or set "
				    "kernel.perf_event_paranoid=1",
				    activity, name);
	if (cause == EACCES || cause == EPERM || cause == ENOSYS)
		return explain_denial(cause, scope, activity);
	if (cause == EMFILE)
		return refusal_of_more_files();
	if (event->attr.branch_sample_type && (refusal_means_unsupported(cause) || cause == EINVAL))
		return error_create(
			"this machine cannot sample %s with the branch records that -b, "
			"-j, --call-graph lbr or its terms asked for",
			name);
	if (cause == EOVERFLOW)
		return error_create("the max-stack of %s is above kernel.perf_event_max_stack",
				    name);
	if (event->attr.type == TYPE_BREAKPOINT && cause == ENOSPC)
		return error_create("the CPU has no debug register left for %s", name);
	if (event->attr.type == TYPE_BREAKPOINT && cause == EINVAL)
		return error_create("the CPU cannot watch %s; the length must be 1, 2, 4 or 8 and "
				    "divide the address, and x86 cannot watch reads alone",
				    name);
	if (cause == EINVAL && event->position)
		return error_create("cannot %s %s in its group, which may need more counters than "
				    "the PMU has",
				    verb, name);
	if (refusal_means_unsupported(cause))
		return error_create("this machine cannot %s %s", verb, name);
	return error_create("cannot %s %s: %s", verb, name, strerror(cause));
}

struct error *refusal_of_filter(const struct planned_event *event, int cause)
{
	AUTO_FREE char *folder = string_copy(event->tracepoint ?: "SYSTEM:NAME");
	char *colon = strchr(folder, ':');

	if (colon)
		*colon = '/';
	return error_create("the kernel refuses the filter '%s' for %s (%s); tracefs lists the "
			    "fields in events/%s/format",
			    event->filter, event->name, strerror(cause), folder);
}
