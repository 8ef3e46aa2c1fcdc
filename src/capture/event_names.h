/* What one event of an -e list stands for on this machine. */
#pragma once

#include "capture/plan.h"

/* Times that `stat` measures itself. Their attributes have this type, and never reach the kernel.
 */
#define TYPE_TOOL (UINT32_MAX - 1)

enum tool_event {
	TOOL_DURATION,
	TOOL_USER_TIME,
	TOOL_SYSTEM_TIME,
	TOOL_EVENT_COUNT
};

extern const char *const tool_event_names[TOOL_EVENT_COUNT];

#define EVENT_MODIFIERS "ukhGHIDeSpP"

/* Adds the names of the generic cache events, with spaces between them. */
void event_names_list_caches(struct text *words);

/*
 * Adds the events that a word such as "cycles:u", "r1a8", "cpu/event=0x3c/k" or "sched:*" means:
 * several, if it is a pattern or several PMUs count it. Their modifiers are noted but not applied.
 */
struct error *event_names_resolve(struct plan *plan, const char *word, event_vector *events);
