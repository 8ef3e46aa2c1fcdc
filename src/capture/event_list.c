#include "capture/event_list.h"

#include <strings.h>

#include "base/suggest.h"

enum {
	MOST_PRECISE = 3
};

static struct error *parse_name(struct attr *attr, const char *name)
{
	struct suggestion suggestion = { .typed = name };

	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (strcasecmp(name, event->name) == 0 ||
		    (event->alias && strcasecmp(name, event->alias) == 0)) {
			*attr = (struct attr){ .type = event->type, .config = event->config };
			return NULL;
		}
		suggestion_offer(&suggestion, event->name);
	}
	if (suggestion.best)
		return suggestion_error(&suggestion, "event", "");
	return error_create("cannot record '%s': only generic events such as cycles, cpu-clock and "
			    "page-faults are supported",
			    name);
}

static struct error *parse_modifiers(struct attr *attr, const char *modifiers)
{
	u64 precision = 0;

	for (const char *at = modifiers; *at; at++) {
		precision += *at == 'p';
		if (!strchr("ukp", *at) || precision > MOST_PRECISE)
			return error_create(
				"cannot record with ':%s': the modifiers are u, k, p, pp and ppp",
				modifiers);
	}
	attr->flags |= precision << ATTR_PRECISE_SHIFT;
	if (strpbrk(modifiers, "uk"))
		attr->flags |= ATTR_EXCLUDE_HV | (strchr(modifiers, 'u') ? 0 : ATTR_EXCLUDE_USER) |
			       (strchr(modifiers, 'k') ? 0 : ATTR_EXCLUDE_KERNEL);
	return NULL;
}

struct error *event_list_parse(struct header *header, const char *list)
{
	const char **items = arena_split(&header->arena, list, ",");

	if (!*items)
		return error_create("no event was named");
	if (strchr(list, '{'))
		return error_create("groups cannot be recorded; list the events without braces");
	for (; *items; items++) {
		AUTO_FREE char *name = string_copy(*items);
		char *modifiers = name;
		struct attr attr = { 0 };

		strsep(&modifiers, ":");
		TRY(parse_name(&attr, name));
		TRY(parse_modifiers(&attr, modifiers ? modifiers : ""));
		TRY(events_add(&header->events, &attr));
		vector_last(&header->events.all)->name = *items;
	}
	return NULL;
}
