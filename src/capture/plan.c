#include "capture/plan.h"

#include <assert.h>

static void pass_leadership(struct planned_event *from, struct planned_event *to)
{
	to->attr.flags =
		(to->attr.flags & ~ATTR_GROUP_FLAGS) | (from->attr.flags & ATTR_GROUP_FLAGS);
	from->attr.flags &= ~ATTR_GROUP_FLAGS;
	to->pmu = from->pmu ? from->pmu : to->pmu;
	to->group_name = from->group_name;
	to->cgroup = from->cgroup ? from->cgroup : to->cgroup;
}

static void number_group(struct planned_event *leader, u32 size)
{
	for (u32 i = 0; i < size; i++) {
		leader[i].position = i;
		leader[i].group_size = i ? 1 : size;
	}
}

void plan_insert(struct plan *plan, u32 index, struct planned_event added)
{
	assert(index < plan->events.count);
	vector_extend(&plan->events, 1);

	struct planned_event *event = &plan->events.items[index], *leader = planned_leader(event);
	u32 size = leader->group_size;

	if (event == leader)
		pass_leadership(event, &added);
	memmove(event + 1, event, (plan->events.count - 1 - index) * sizeof(*event));
	*event = added;
	number_group(leader, size + 1);
}

void plan_remove(struct plan *plan, u32 index)
{
	assert(index < plan->events.count);

	struct planned_event *event = &plan->events.items[index], *leader = planned_leader(event);
	u32 size = leader->group_size;

	if (event == leader && size > 1)
		pass_leadership(event, event + 1);
	memmove(event, event + 1, (--plan->events.count - index) * sizeof(*event));
	number_group(leader, size - 1);
}

void planned_event_drop_modifiers(struct planned_event *event, const char *letters,
				  struct arena *arena)
{
	char *kept = arena_string(arena, event->modifiers), *end = kept;

	for (const char *at = event->modifiers; *at; at++) {
		if (!strchr(letters, *at))
			*end++ = *at;
	}
	*end = '\0';
	event->modifiers = kept;
}

void planned_event_set_level(struct planned_event *event, char level, struct arena *arena)
{
	planned_event_drop_modifiers(event, "ukh", arena);
	event->modifiers = arena_format(arena, "%s%c", event->modifiers, level);
}

void planned_event_confine(struct planned_event *event, bool is_to_user, struct arena *arena)
{
	event->attr.flags &= ~(ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL);
	event->attr.flags |= is_to_user ? ATTR_EXCLUDE_KERNEL : ATTR_EXCLUDE_USER;
	if (strchr(event->modifiers, is_to_user ? 'k' : 'u'))
		planned_event_set_level(event, is_to_user ? 'u' : 'k', arena);
}

void plan_deinit(struct plan *plan)
{
	vector_deinit(&plan->events);
	pmus_deinit(&plan->pmus);
	arena_deinit(&plan->arena);
}
