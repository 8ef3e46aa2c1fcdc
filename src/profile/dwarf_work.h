/*
 * Runs DWARF work for many locations in parallel, grouped by DWARF reader so that no worker waits
 * for another's lock.
 */
#pragma once

#include "profile/profile.h"

/* Is called with locations of one binary, in ascending order of address. */
typedef void dwarf_work_function(void *data, const u32 *locations, size_t count);

/*
 * Calls `function` for the chosen locations that have a symbol in a binary with debug info, or in
 * the kernel, which has other sources too.
 */
void dwarf_work_run(const struct profile *profile, const bool *is_chosen,
		    dwarf_work_function *function, void *data);

/* The same for a function that asks only for source lines, which can be much cheaper to load. */
void dwarf_work_run_for_lines(const struct profile *profile, const bool *is_chosen,
			      dwarf_work_function *function, void *data);
