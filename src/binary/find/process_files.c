#include "binary/find/process_files.h"

#include <limits.h>

#include "base/date.h"
#include "base/file.h"

enum {
	LARGEST_LIST = 64 << 20,
	FIELDS_FROM_NAME_TO_START = 20 /* in /proc/PID/stat */
};

char *process_link_target(const char *link)
{
	char target[PATH_MAX] = "";

	return readlink(link, target, sizeof(target) - 1) > 0 ? string_copy(target) : NULL;
}

char *process_changed_root(s32 pid)
{
	AUTO_FREE char *link = string_format("/proc/%d/root", pid);
	AUTO_FREE char *root = process_link_target(link);

	return string_copy(root && !string_equals(root, "/") ? root : "");
}

const char *path_without_root(const char *path, const char *root)
{
	return string_starts(path, root) && path[strlen(root)] == '/' ? path + strlen(root) : path;
}

char *process_path(const struct object *object, const char *path)
{
	AUTO_FREE char *root = process_changed_root(object->pid);

	return string_format("/proc/%d/root%s", object->pid, path_without_root(path, root));
}

struct live_mapping process_mapping(const struct search *search, const struct object *object)
{
	const struct live_mapping none = { 0 };
	struct live_mapping mapping =
		search->maps && object->pid > 0 ? process_maps_find(search->maps, object) : none;

	return mapping.exists && search_kernel_is_running(search) ? mapping : none;
}

char *process_mapped_file(const struct object *object, const struct live_mapping *mapping)
{
	if (mapping->is_program)
		return string_format("/proc/%d/exe", object->pid);
	return string_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, object->pid, mapping->start,
			     mapping->end);
}

s32 process_inner_pid(s32 pid)
{
	AUTO_FREE char *path = string_format("/proc/%d/status", pid);
	AUTO_TEXT struct text status = { 0 };

	if (!file_read_path(path, LARGEST_LIST, &status))
		return 0;

	/* The line has the pid in each namespace, the innermost last. */
	char *pids = strstr(text_string(&status), "\nNSpid:");
	if (!pids)
		return 0;
	*strchrnul(pids + 1, '\n') = '\0';

	const char *last = strrchr(pids, '\t');
	return last ? (s32)strtol(last, NULL, 10) : 0;
}

char *process_jit_map(const struct search *search, const struct object *object)
{
	s32 inner_pid = process_inner_pid(object->pid);

	if (!inner_pid || !search_kernel_is_running(search))
		return NULL;
	return string_format("/proc/%d/root/tmp/perf-%d.map", object->pid, inner_pid);
}

s64 process_start_date(s32 pid)
{
	AUTO_FREE char *path = string_format("/proc/%d/stat", pid);
	AUTO_TEXT struct text status = { 0 };

	if (!file_read_path(path, LARGEST_LIST, &status))
		return 0;

	/* The name is in parentheses, and may itself hold parentheses and spaces. */
	const char *field = strrchr(text_string(&status), ')');
	for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return 0;
	return date_of_clock_start(CLOCK_BOOTTIME) +
	       strtoll(field, NULL, 10) * (SECOND / sysconf(_SC_CLK_TCK));
}
