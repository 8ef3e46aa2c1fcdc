/* What to do when the kernel will not open an event. `cause` is its errno. */
#pragma once

#include "capture/plan.h"
#include "capture/scope.h"

/* Changes the event to something that may be accepted. False if there is nothing left to try. */
bool refusal_fall_back(struct planned_event *event, int cause, struct arena *arena);

/* Tells the user how the event that was opened differs from the one that was asked for. */
void refusal_note_changes(const struct attr *asked, const struct attr *opened,
			  struct notices *notices);

struct error *refusal_explain(const struct planned_event *event, int cause, enum scope_kind scope);
