/* What the periods of an export or a page count. */
#pragma once

#include "analysis/series.h"

static inline const struct series *section_lead(const struct section *section)
{
	return &section->series.items[section->lead];
}

static inline bool section_counts_nanoseconds(const struct section *section,
					      const struct header *header)
{
	return attr_is_clock(
		&header->events.all.items[section_lead(section)->events.items[0]].attr);
}
