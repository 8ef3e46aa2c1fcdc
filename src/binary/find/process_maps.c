#include "binary/find/process_maps.h"

#include <pthread.h>

#include "base/dict.h"
#include "base/interner.h"
#include "binary/find/process_files.h"

enum {
	LARGEST_MAPS = 64 << 20
};

struct read_process {
	s32 key;
};

struct known_mapping {
	struct {
		s32 pid;
		u32 path;
	} key;
	struct live_mapping mapping;
};

struct process_maps {
	pthread_mutex_t lock;
	DICT(struct read_process) processes;
	DICT(struct known_mapping) mappings;
	struct interner paths;
};

struct process_maps *process_maps_create(void)
{
	struct process_maps *maps = NEW(struct process_maps);

	pthread_mutex_init(&maps->lock, NULL);
	return maps;
}

void process_maps_forget(struct process_maps *maps)
{
	pthread_mutex_lock(&maps->lock);
	dict_deinit(&maps->processes);
	dict_deinit(&maps->mappings);
	interner_deinit(&maps->paths);
	memset(&maps->processes, 0, sizeof(maps->processes));
	memset(&maps->mappings, 0, sizeof(maps->mappings));
	maps->paths = (struct interner){ 0 };
	pthread_mutex_unlock(&maps->lock);
}

void process_maps_destroy(struct process_maps *maps)
{
	process_maps_forget(maps);
	free(maps);
}

/* The first mapping of a file stands for all. */
static void add_name(struct process_maps *maps, s32 pid, const char *path, size_t length,
		     struct live_mapping mapping)
{
	struct known_mapping *known =
		dict_add(&maps->mappings, { pid, interner_add(&maps->paths, path, length) });

	if (!known->mapping.exists)
		known->mapping = mapping;
}

/* A file that was deleted before the recording has the mark in its recorded path too. */
static void add_path(struct process_maps *maps, s32 pid, const char *path,
		     struct live_mapping mapping)
{
	size_t length = strlen(path), mark = strlen(DELETED_MARK);

	add_name(maps, pid, path, length, mapping);
	if (length > mark && string_equals(path + length - mark, DELETED_MARK))
		add_name(maps, pid, path, length - mark, mapping);
}

static void read_process(struct process_maps *maps, s32 pid)
{
	AUTO_FREE char *path = string_format("/proc/%d/maps", pid);
	AUTO_TEXT struct text list = { 0 };

	if (!file_read_path(path, LARGEST_MAPS, &list))
		return;

	AUTO_FREE char *link = string_format("/proc/%d/exe", pid);
	AUTO_FREE char *program = process_link_target(link), *root = process_changed_root(pid);
	text_string(&list);
	for (char *rest = list.items, *line; (line = string_next_line(&rest));) {
		const char *mapped = strchr(line, '/');

		if (!mapped)
			continue;

		u64 start = strtoull(line, &line, 16), end = strtoull(line + 1, NULL, 16);
		struct live_mapping mapping = { true, strstr(mapped, DELETED_MARK),
						program && string_equals(program, mapped), start,
						end };
		add_path(maps, pid, mapped, mapping);
		if (*root)
			add_path(maps, pid, path_without_root(mapped, root), mapping);
	}
}

struct live_mapping process_maps_find(struct process_maps *maps, const struct object *object)
{
	pthread_mutex_lock(&maps->lock);
	if (!dict_find(&maps->processes, object->pid)) {
		(void)dict_intern(&maps->processes, object->pid);
		read_process(maps, object->pid);
	}

	u32 path = interner_find(&maps->paths, object->path, strlen(object->path));
	const struct known_mapping *known = dict_find(&maps->mappings, { object->pid, path });
	struct live_mapping mapping = known ? known->mapping : (struct live_mapping){ 0 };
	pthread_mutex_unlock(&maps->lock);
	return mapping;
}
