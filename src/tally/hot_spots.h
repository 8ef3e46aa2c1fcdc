/*
 * Counts the runs of a flat profile by instruction. An instruction is known by its offset in an
 * object, so all processes of one program share its count. Adding a sample usually touches one
 * cache line, and takes no search and hardly a branch. This header is private to its folder.
 */
#pragma once

#include "perfdata/sample_run.h"
#include "tally/tally.h"

/* The table grows as it fills, up to a size that is smaller if many workers have one each. */
struct hot_spots *hot_spots_create(unsigned workers);

/* The locator must be valid for all samples of the run, and `context` is theirs. */
void hot_spots_count(struct hot_spots *hot, const struct sample_run *run,
		     const struct locator *locator, u32 context);

/* The bytes that grow without a limit. */
size_t hot_spots_size(const struct hot_spots *hot);

/* Appends the counts to the part's entries, though not to their index, and destroys `hot`. */
void hot_spots_finish(struct hot_spots *hot, struct tally_part *part);
