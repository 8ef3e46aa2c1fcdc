/* Finds the function that a user means by a name, which may lack its parameters and namespaces. */
#pragma once

#include "analysis/listing/costs.h"

/*
 * Sets *name to the whole name of the sampled function, which several functions may have. The error
 * tells apart a name that is ambiguous, that has no samples, and that no binary knows.
 */
struct error *function_choose(const struct costs *sections, size_t section_count, const char *typed,
			      const char **name);
