/* Finds the source lines of many locations at once, on all workers. */
#pragma once

#include "profile/profile.h"

/* Returns an array by location, which the caller frees. Only the given locations are filled in. */
struct source_line *profile_find_lines(const struct profile *profile, const id_vector *locations);
