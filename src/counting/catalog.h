/* What this machine can count: the events that -e takes, and the metrics that -M takes. */
#pragma once

#include "capture/event_calls.h"
#include "capture/plan.h"

/* In the order in which they are listed. */
enum entry_kind {
	ENTRY_HARDWARE,
	ENTRY_CACHE,
	ENTRY_SOFTWARE,
	ENTRY_TOOL,
	ENTRY_VENDOR,
	ENTRY_SYSFS,
	ENTRY_SYNTAX, /* no name, but a way to write raw events or breakpoints */
	ENTRY_TRACEPOINT,
	ENTRY_METRIC_GROUP,
	ENTRY_METRIC,
	ENTRY_KIND_COUNT
};

struct catalog_entry {
	enum entry_kind kind;
	const char *name;
	const char *pmu, *description; /* either may be NULL */
	const char *encoding;	       /* its terms, or a metric's events; may be NULL */
};

struct catalog {
	/* Set these, and leave the rest zero. */
	const char *sysfs;
	const struct event_calls *calls;
	struct notices *notices;
	const char *only_pmu; /* or NULL */

	VECTOR(struct catalog_entry) entries;
	struct plan plan; /* which owns their strings */
};

/*
 * Lists what fits any of the words, or everything if there are none. A word is a category such as
 * "hw", a pattern for tracepoints such as "sched:*", or a pattern for a part of a name.
 */
struct error *catalog_fill(struct catalog *catalog, char *const *words);
void catalog_deinit(struct catalog *catalog);
