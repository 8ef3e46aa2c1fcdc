/* The names by which the rows of different recordings are matched. */
#pragma once

#include "analysis/diff/renames.h"
#include "analysis/query/keys/key.h"

static inline bool key_is_line(const struct key *key)
{
	return string_equals(key->name, "srcline");
}

/* Appends the name that a key's value has in the baseline, after undoing renames. */
void name_in_baseline(const struct key *key, const char *label, const rename_vector *renames,
		      struct text *text);

/* Appends the loose name: `name` without what a rebuild or another compiler may change. */
void name_loosely(const struct key *key, const char *name, struct text *text);
void name_without_clone(const char *name, struct text *text);

/* Extends a set of function names with the profile's compiler-made clones of those functions. */
void names_admit_clones(struct name_set *symbols, const struct profile *profile);
