#include "capture/event_list.h"

#include <ctype.h>

#include "capture/event_breakpoints.h"
#include "capture/event_names.h"

#define BLANKS " \t\r\n"

enum {
	MOST_PRECISE = 3
};

struct modifier {
	char letter;
	u64 flag;
};

/* Naming some of a family excludes the others. */
static const struct modifier levels[] = {
	{ 'u', ATTR_EXCLUDE_USER }, { 'k', ATTR_EXCLUDE_KERNEL }, { 'h', ATTR_EXCLUDE_HV }, { 0 }
};
static const struct modifier machines[] = { { 'G', ATTR_EXCLUDE_GUEST },
					    { 'H', ATTR_EXCLUDE_HOST },
					    { 0 } };

static const struct modifier switches[] = {
	{ 'I', ATTR_EXCLUDE_IDLE }, { 'D', ATTR_PINNED }, { 'e', ATTR_EXCLUSIVE }, { 0 }
};

static u64 flags_named(const struct modifier *family, const char *letters)
{
	u64 flags = 0;

	for (; family->letter; family++)
		flags |= strchr(letters, family->letter) ? family->flag : 0;
	return flags;
}

static u64 flags_left_out(const struct modifier *family, const char *letters)
{
	u64 named = flags_named(family, letters);

	return named ? flags_named(family, EVENT_MODIFIERS) & ~named : 0;
}

static struct error *apply_modifiers(struct planned_event *event, const char *letters)
{
	u64 precision = 0;

	for (const char *at = letters; *at; at++) {
		precision += *at == 'p';
		if (!strchr(EVENT_MODIFIERS, *at) || precision > MOST_PRECISE)
			return error_create("cannot use ':%s': the modifiers are u, k, h, G, "
					    "H, I, D, e, S, P, p, pp and ppp",
					    letters);
	}
	event->wants_most_precision = strchr(letters, 'P');
	event->reads_counts = strchr(letters, 'S');
	event->attr.flags |=
		flags_left_out(levels, letters) | flags_left_out(machines, letters) |
		flags_named(switches, letters) |
		(event->wants_most_precision ? ATTR_PRECISION : precision << ATTR_PRECISE_SHIFT);
	return NULL;
}

static char *without_blanks(char *item)
{
	for (size_t length = strlen(item); length && strchr(BLANKS, item[length - 1]);)
		item[--length] = '\0';
	return item + strspn(item, BLANKS);
}

/* Cuts off what precedes the first comma outside braces and slashes. NULL at the end. */
static char *next_item(char **rest)
{
	char *item = *rest;
	bool in_terms = false, in_group = false;

	if (!item)
		return NULL;
	for (char *at = item, *word = item; *at; at++) {
		if (!in_terms && strchr("{," BLANKS, *at))
			word = at + 1;
		/* The slash before a breakpoint's length has no partner. */
		in_terms ^= *at == '/' && !(breakpoint_is_named(word) && isdigit((u8)at[1]));
		in_group = *at == '{' || (in_group && *at != '}');
		if (*at == ',' && !in_terms && !in_group) {
			*at = '\0';
			*rest = at + 1;
			return without_blanks(item);
		}
	}
	*rest = NULL;
	return without_blanks(item);
}

static struct error *resolve(struct plan *plan, const char *word, const char *group_modifiers,
			     event_vector *events)
{
	size_t first = events->count;
	u32 number = plan->word_count++;

	if (!*word)
		return error_create("an event's name is missing");
	TRY(event_names_resolve(plan, word, events));
	for (size_t i = first; i < events->count; i++) {
		struct planned_event *event = &events->items[i];

		event->word = number;
		event->group_size = 1;
		TRY(apply_modifiers(event, arena_format(&plan->arena, "%s%s", event->modifiers,
							group_modifiers)));
	}
	return NULL;
}

static bool is_on_core(const struct planned_event *event)
{
	return event->pmu && event->pmu->is_core;
}

/* Adds as a group the members that can run with those of `core`, or all if that is NULL. */
static void add_group(struct plan *plan, const event_vector *members, const char *name,
		      const struct pmu *core)
{
	size_t leader = plan->events.count;

	vector_each (member, members) {
		if (core && is_on_core(member) && member->pmu != core)
			continue;

		struct planned_event event = *member;
		event.pmu = core ? core : event.pmu;
		event.position = plan->events.count - leader;
		if (event.position)
			event.attr.flags &= ~ATTR_GROUP_FLAGS;
		event.group_name = *name ? name : NULL;
		vector_push(&plan->events, event);
		plan->events.items[leader].group_size = event.position + 1;
	}
}

static bool any_is_on(const event_vector *events, const struct pmu *pmu)
{
	vector_each (event, events) {
		if (event->pmu == pmu)
			return true;
	}
	return false;
}

/* The kernel cannot schedule the events of two core PMUs together. */
static void add_groups(struct plan *plan, const event_vector *members, const char *name)
{
	size_t count = plan->events.count;

	vector_each (pmu, &plan->pmus.all) {
		if (pmu->is_core && any_is_on(members, pmu))
			add_group(plan, members, name, pmu);
	}
	if (plan->events.count == count)
		add_group(plan, members, name, NULL);
}

/* "name{events}:modifiers", where the name and the modifiers may be missing. */
static struct error *parse_group(struct plan *plan, char *rest)
{
	const char *name = strsep(&rest, "{");
	char *list = strsep(&rest, "}");
	event_vector members = { 0 };
	struct error *error = NULL;

	if (!rest || strchr(list, '{') || (*rest && *rest != ':'))
		return error_create("a group is written as in {cycles,instructions}:u");
	for (char *word; !error && (word = next_item(&list));)
		error = resolve(plan, word, rest + (*rest == ':'), &members);
	if (!error)
		add_groups(plan, &members, name);
	vector_deinit(&members);
	return error;
}

struct error *event_list_parse(struct plan *plan, const char *list)
{
	char *rest = arena_string(&plan->arena, list);

	for (char *item; (item = next_item(&rest));)
		TRY(strchr(item, '{') ? parse_group(plan, item)
				      : resolve(plan, item, "", &plan->events));
	return NULL;
}

const char *event_full_name(const struct planned_event *event, struct arena *arena)
{
	const char *modifiers = event->has_given_name ? "" : event->modifiers;
	bool needs_colon =
		*modifiers && *event->name && event->name[strlen(event->name) - 1] != '/';

	return string_make_printable(
		arena_format(arena, "%s%s%s", event->name, needs_colon ? ":" : "", modifiers));
}
