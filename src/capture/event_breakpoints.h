/* Hardware breakpoints as events, which are written "mem:ADDRESS[/LENGTH][:ACCESS]". */
#pragma once

#include "base/error.h"
#include "perfdata/attr.h"

/* Whether a list of events begins with a breakpoint. */
bool breakpoint_is_named(const char *list);

/* Sets *length to the number of bytes that were understood. Terms or modifiers may follow them. */
struct error *breakpoint_parse(struct attr *attr, const char *word, size_t *length);
