/* What one event of an -e list stands for on this machine. */
#pragma once

#include "capture/plan.h"

/*
 * Adds the events that a word such as "cycles:u", "r1a8", "cpu/event=0x3c/k" or "sched:*" means:
 * several, if it is a pattern or several PMUs count it. Their modifiers are noted but not applied.
 */
struct error *event_names_resolve(struct plan *plan, const char *word, event_vector *events);
