/* The tracepoints that tracefs lists, and the description of them that a recording carries. */
#pragma once

#include "capture/plan.h"

/* Adds the tracepoints whose system and name match the shell patterns. None is an error. */
struct error *tracepoints_find(struct plan *plan, const char *systems, const char *names,
			       event_vector *events);

/* The tracing data feature for the plan's events, in `arena`. Empty if none is a tracepoint. */
struct span tracepoints_describe(const struct plan *plan, struct arena *arena);
