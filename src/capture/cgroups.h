/* The hierarchy of cgroups that perf events go by. */
#pragma once

#include "perfdata/writer.h"

/* Returns where the hierarchy is mounted, or NULL if it is not. */
const char *cgroups_find_mount(struct arena *arena);

/* `name` is a path within the hierarchy, or the whole path of a cgroup's folder. */
struct error *cgroups_find_folder(const char *mount, const char *name, struct arena *arena,
				  const char **folder);

/* Writes the id and the path of every cgroup, since the kernel tells only of new ones. */
struct error *cgroups_synthesize(struct writer *writer, const char *mount);
