/* The events that are to be opened, as they pass from the user's words to the kernel. */
#pragma once

#include "capture/capture.h"
#include "capture/pmu.h"

#define ATTR_PRECISION (UINT64_C(3) << ATTR_PRECISE_SHIFT)

/* The flags that belong to a group as a whole, and so to its leader alone. */
#define ATTR_GROUP_FLAGS (ATTR_DISABLED | ATTR_ENABLE_ON_EXEC | ATTR_PINNED | ATTR_EXCLUSIVE)

enum {
	PMU_TYPE_SHIFT = 32 /* where the config of a generic event says which PMU is to count it */
};

/* What the terms of one event put into its samples, in place of what the options say. */
struct own_contents {
	bool has_stacks, has_branches;
	enum stack_method stacks;
	u32 stack_size; /* 0 if no term gives one */
	u64 branches;
};

struct planned_event {
	struct attr attr;	/* its period is 0 until a term or the options give one */
	const char *name;	/* without its modifiers */
	const char *modifiers;	/* "" if it has none */
	const char *tracepoint; /* "system:name", if tracefs has the event's format */
	bool has_given_name;	/* by a name= term, which is shown as it is */
	u32 word;	       /* the same for all the events that one name or pattern stands for */
	const struct pmu *pmu; /* on whose CPUs it runs; NULL for all */
	u32 position;	       /* in its group, where the leader's is 0 */
	u32 group_size;	       /* in a leader */
	const char *group_name;
	const char *common_name; /* if perch chose its PMU: the name that the user gave for all */
	const char *unit;	 /* of its counts; NULL if they are plain numbers */
	double scale;		 /* from a count to that unit; 0 if there is none */
	const char *filter;	 /* of a tracepoint's records, or NULL */
	const char *cgroup; /* the folder of the cgroup that its group is limited to, or NULL */
	const char *cgroup_name; /* as the user gave it */
	struct own_contents own;
	bool wants_most_precision; /* :P */
	bool reads_counts;	   /* :S */
	bool only_counts;	   /* it takes no samples, whatever the options say */
	bool was_evicted;	   /* it is pinned, and has been reported as stopped on some CPU */
	bool is_only_for_tracking; /* of names and mappings; it is never paused */
	bool is_unlisted;	   /* in the header, because no record will mention it */
};

typedef VECTOR(struct planned_event) event_vector;

/* The strings of the events are in the arena. */
struct plan {
	event_vector events;
	u32 word_count;
	bool takes_tool_events; /* see event_names.h */
	struct pmus pmus;
	struct arena arena;
};

/* Puts `added` into the group of the event at `index`, before that event. It may become leader. */
void plan_insert(struct plan *plan, u32 index, struct planned_event added);

/* If the event leads a group, the next member takes its place. */
void plan_remove(struct plan *plan, u32 index);

/* Limits the event to user space or else to the kernel, whatever its modifiers say. */
void planned_event_confine(struct planned_event *event, bool is_to_user, struct arena *arena);

void plan_deinit(struct plan *plan);

/* These change only the modifiers in the event's name. A level is 'u' or 'k'. */
void planned_event_drop_modifiers(struct planned_event *event, const char *letters,
				  struct arena *arena);
void planned_event_set_level(struct planned_event *event, char level, struct arena *arena);

/* The event must be in a plan. */
#define planned_leader(event) ((event) - (event)->position)

/* What follows the last event of the group that an event of a plan is in. */
#define planned_group_end(event) (planned_leader(event) + planned_leader(event)->group_size)

/* A group runs on the CPUs of its leader's PMU. The event must be in a plan. */
static inline bool planned_event_runs_on(const struct planned_event *event, u32 cpu)
{
	const struct pmu *pmu = planned_leader(event)->pmu;

	return !pmu || number_set_admits(&pmu->cpus, cpu);
}
