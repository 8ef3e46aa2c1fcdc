/*
 * Finds the site of each location of a finished tally. The kernel has a step of its own, because
 * it is slow to list its symbols. This header is private to its folder.
 */
#pragma once

#include "profile/profile.h"

/* Allocates the profile's sites, and fills in those outside the kernel. */
void profile_name_programs(struct profile *profile, const struct forecast *forecast);

/* Fills in the others. If nothing can show their symbols, sets `skips_kernel` and loads none. */
void profile_name_kernel(struct profile *profile, const struct forecast *forecast);
