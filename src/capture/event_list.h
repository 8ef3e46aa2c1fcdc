/* The syntax of -e: events and groups, with modifiers, as in "{cycles,branches}:Su,faults". */
#pragma once

#include "capture/plan.h"

/* Adds to the plan's events. On a hybrid CPU, a group becomes one group for each core PMU. */
struct error *event_list_parse(struct plan *plan, const char *list);

/* The name with its modifiers, as perf writes it. */
const char *event_full_name(const struct planned_event *event, struct arena *arena);
