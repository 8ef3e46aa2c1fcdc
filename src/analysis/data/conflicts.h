/*
 * Decides which pairs of uses of one cache line are false or true sharing. This header is private
 * to its folder.
 */
#pragma once

#include "analysis/data/interleaving.h"
#include "analysis/data/reuse.h"

typedef VECTOR(struct conflict) conflict_vector;

/* Pairs each use that got the line from another core with the writes of other threads. */
void conflicts_suspect_by_transfers(const struct sharing *sharing, const struct shared_line *line,
				    conflict_vector *suspects);

/* Adds the suspects that hold up to the model, and marks the line and its uses with their kinds. */
void conflicts_judge(struct sharing *sharing, struct shared_line *line, const struct reuse *reuse,
		     const struct interleaving *interleaving, conflict_vector *suspects);
