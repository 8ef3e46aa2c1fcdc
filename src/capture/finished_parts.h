/* The files of a recording that are finished: their dated names, and the removal of old ones. */
#pragma once

#include "perfdata/header.h"

struct finished_part {
	char *path;
	char *kept_files; /* its folder in the cache, or NULL */
};

/* Set the first three members, and leave the others zero. */
struct finished_parts {
	const char *path;  /* of the part that is being written */
	const char *cache; /* or NULL */
	u64 most;	   /* how many stay; 0 for all */

	VECTOR(struct finished_part) all; /* from the oldest; only the newest if all stay */
	s64 last_date;
};

/* Fails if the path leads to something that must not be renamed, such as a device. */
struct error *finished_parts_check(const struct finished_parts *parts);

/* Renames the part, which has this header, to PATH.DATE. It becomes the last of `all`. */
struct error *finished_parts_add(struct finished_parts *parts, const struct header *header);

void finished_parts_deinit(struct finished_parts *parts);
