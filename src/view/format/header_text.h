/* A recording's header as comment lines, for --header. */
#pragma once

#include "perfdata/header.h"

/* `in_full` adds the topology of CPUs, caches and memory. */
void header_print(const struct header *header, bool in_full, struct text *text);

/* The lines of one feature, which may be none. */
void header_print_feature(const struct header *header, enum feature feature, bool in_full,
			  struct text *text);

/* One "# event :" line, with every attribute that is set. */
void event_print(const struct header *header, const struct event *event, struct text *text);

/* Those attributes alone, with `equals` between each name and its value. */
void event_print_attributes(const struct header *header, const struct attr *attr,
			    const char *equals, struct text *text);

/* A line such as "name{cycles,instructions}". */
void event_print_group(const struct event *leader, struct text *text);

/* The date and time of day at which the sample clock showed `time`. Needs FEATURE_CLOCK_DATA. */
void header_print_time_of_day(const struct header *header, u64 time, bool nanoseconds,
			      struct text *text);
