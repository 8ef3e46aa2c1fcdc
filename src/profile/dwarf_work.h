/* Shares out work on the DWARF of many locations, so that no worker waits for another's reader. */
#pragma once

#include "profile/profile.h"

/* Gets locations of one binary, by ascending address. */
typedef void dwarf_work_function(void *data, const u32 *locations, size_t count);

/* Visits those of the chosen locations that have a symbol, in a binary with debug info. */
void dwarf_work_run(const struct profile *profile, const bool *is_chosen,
		    dwarf_work_function *function, void *data);
