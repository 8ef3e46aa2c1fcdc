/*
 * The files of a recorded process that still runs. In a container they are not those that have the
 * same paths here. Any thread may ask.
 */
#pragma once

#include "binary/search.h"

/* Whether the process that first mapped the object runs on this machine, and still has it mapped.
 */
bool process_still_maps(const struct search *search, const struct object *object);

/* For such an object: a path as the process sees it. To be freed. */
char *process_path(const struct object *object, const char *path);

/* Its /tmp/perf-PID.map, by the pid that it has in its own namespace. To be freed; NULL if it is
 * gone. */
char *process_jit_map(const struct search *search, const struct object *object);
