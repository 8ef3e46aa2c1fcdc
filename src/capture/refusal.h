/* What it means when the kernel will not open an event. `cause` is its errno. */
#pragma once

#include "capture/plan.h"
#include "capture/scope.h"

/* Whether the machine lacks the event, or something that the event asks for. */
bool refusal_means_unsupported(int cause);

/* Whether descriptors or memory ran out, which says nothing about the event. */
bool refusal_is_shortage(int cause);

struct error *refusal_explain(const struct planned_event *event, int cause, enum scope_kind scope);

/* The error for EMFILE. */
struct error *refusal_of_more_files(void);

/* For a tracepoint whose filter the kernel has refused. */
struct error *refusal_of_filter(const struct planned_event *event, int cause);
