/*
 * The files of a recorded process that still runs. In a container they are not those that have the
 * same paths here. Any thread may ask.
 */
#pragma once

#include "binary/find/process_maps.h"
#include "binary/find/search.h"

/* What the kernel appends to the path of a file that no longer has a name. */
#define DELETED_MARK " (deleted)"

/* The mapping exists only if this machine runs the recorded kernel. */
struct live_mapping process_mapping(const struct search *search, const struct object *object);

/* A link to the mapped file that outlasts its path. A library's takes privileges. To be freed. */
char *process_mapped_file(const struct object *object, const struct live_mapping *mapping);

/* A path as the process sees it. To be freed. */
char *process_path(const struct object *object, const char *path);

/* Its /tmp/perf-PID.map, by its pid in its own namespace. To be freed; NULL if it is gone. */
char *process_jit_map(const struct search *search, const struct object *object);

/* Returns the pid by which a process knows itself in its namespace, or 0 if it is gone. */
s32 process_inner_pid(s32 pid);

/* Returns the date at which the pid's present process began, or 0 if it has none. */
s64 process_start_date(s32 pid);

/* Returns what a link in /proc points to, or NULL. The caller frees it. */
char *process_link_target(const char *link);

/* Returns the folder to which the process has changed its root, or "". The caller frees it. */
char *process_changed_root(s32 pid);

/* The kernel records a path as the process sees it, but /proc shows it with the root in front. */
const char *path_without_root(const char *path, const char *root);
