/*
 * The formats of tracepoints, which turn a sample's raw bytes into text. Any thread may call these
 * functions: they take turns, because libtraceevent has static state. All accept a NULL `tracing`.
 */
#pragma once

#include "perfdata/attr.h"

/* NULL if the section is damaged. */
struct tracing *tracing_create(struct span section);
void tracing_destroy(struct tracing *tracing);

/* Returns the kernel function around *address and moves *address to its start, or returns NULL. */
typedef const char *kernel_function_finder(void *data, u64 *address);

void tracing_set_function_finder(struct tracing *tracing, kernel_function_finder *finder,
				 void *data);

/* Adds "system:name". False if the event is not a tracepoint of known format. */
bool tracing_format_name(struct tracing *tracing, const struct attr *attr, struct text *text);

/* Adds the text that the tracepoint prints, or with `raw` its plain fields. False as above. */
bool tracing_format(struct tracing *tracing, const struct attr *attr, struct span payload, bool raw,
		    struct text *text);

struct trace_field {
	const char *name; /* NULL if there is no such field */
	unsigned width;	  /* the columns that its values usually need */
	u64 event_config; /* of the tracepoint that has it */
	bool is_raw;	  /* shown as a plain value whatever the caller says */
	bool is_string;
	struct tep_format_field *format;
};

/* The event's own fields, by position. */
struct trace_field tracing_field_at(struct tracing *tracing, const struct attr *attr, size_t index);

/* Also finds the fields that all tracepoints have, such as common_pid. */
struct trace_field tracing_field_named(struct tracing *tracing, const struct attr *attr,
				       const char *name);

/* Adds one field as the tracepoint prints it, or with `raw` as a plain value. */
void tracing_format_field(struct tracing *tracing, const struct trace_field *field,
			  struct span payload, bool raw, struct text *text);
