/* The syntax of -e: names of the kernel's generic events, with modifiers, as in "cycles:up,faults".
 */
#pragma once

#include "perfdata/header.h"

/* Adds the events to the header, with their type, config, modifiers and name. */
struct error *event_list_parse(struct header *header, const char *list);
