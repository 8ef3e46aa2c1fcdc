/* The events that are to be opened, as they pass from the user's words to the kernel. */
#pragma once

#include "capture/pmu.h"

#define ATTR_PRECISION (UINT64_C(3) << ATTR_PRECISE_SHIFT)

struct planned_event {
	struct attr attr;      /* its period is 0 until a term or the options give one */
	const char *name;      /* without its modifiers */
	const char *modifiers; /* "" if it has none */
	bool has_given_name;   /* by a name= term, which is shown as it is */
	const struct pmu *pmu; /* on whose CPUs it runs; NULL for all */
	u32 position;	       /* in its group, where the leader's is 0 */
	u32 group_size;	       /* in a leader */
	const char *group_name;
	bool wants_most_precision; /* :P */
	bool reads_counts;	   /* :S */
	bool is_only_for_tracking; /* of names and mappings; it is never paused */
};

typedef VECTOR(struct planned_event) event_vector;

/* The strings of the events are in the arena. */
struct plan {
	event_vector events;
	struct pmus pmus;
	struct arena arena;
};

static inline void plan_deinit(struct plan *plan)
{
	vector_deinit(&plan->events);
	pmus_deinit(&plan->pmus);
	arena_deinit(&plan->arena);
}
