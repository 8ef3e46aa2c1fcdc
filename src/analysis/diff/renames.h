/* Finds the binaries that two recordings know by different names. */
#pragma once

#include "profile/profile.h"

struct rename {
	const struct object *before, *after;
};

typedef VECTOR(struct rename) rename_vector;

/*
 * Two binaries are one if neither recording has the other's name, and they have the same build id,
 * or spend most of their samples in functions that both have.
 */
void renames_find(rename_vector *renames, const struct profile *before,
		  const struct profile *after);

/* What the baseline calls a binary, or a thread; for most, the name that was passed. */
const char *renames_old_object(const rename_vector *renames, const char *name);
void renames_add_old_comm(const rename_vector *renames, const char *comm, struct text *text);

/* Makes a filter that names a binary or its threads by one name admit the other too. */
void renames_widen_filter(const rename_vector *renames, struct filter *filter);
