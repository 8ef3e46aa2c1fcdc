#include "binary/process_files.h"

#include "base/file.h"

enum {
	LARGEST_LIST = 64 << 20
};

char *process_path(const struct object *object, const char *path)
{
	return string_format("/proc/%d/root%s", object->pid, path);
}

bool process_still_maps(const struct search *search, const struct object *object)
{
	AUTO_FREE char *path = string_format("/proc/%d/maps", object->pid);
	AUTO_FREE char *line_end = string_format(" %s\n", object->path);
	AUTO_TEXT struct text maps = { 0 };

	return object->pid > 0 && file_read_path(path, LARGEST_LIST, &maps) &&
	       strstr(text_string(&maps), line_end) && search_kernel_is_running(search);
}

char *process_jit_map(const struct search *search, const struct object *object)
{
	AUTO_FREE char *path = string_format("/proc/%d/status", object->pid);
	AUTO_TEXT struct text status = { 0 };

	if (!file_read_path(path, LARGEST_LIST, &status) || !search_kernel_is_running(search))
		return NULL;

	/* The line has the pid in each namespace, the innermost last. */
	char *pids = strstr(text_string(&status), "\nNSpid:");
	if (!pids)
		return NULL;
	*strchrnul(pids + 1, '\n') = '\0';

	const char *last = strrchr(pids, '\t');
	return last ? string_format("/proc/%d/root/tmp/perf-%s.map", object->pid, last + 1) : NULL;
}
