/* The notices that tell where an answer is partial, how much of it is, and what would mend it. */
#pragma once

#include "profile/profile.h"

/* How many samples got no symbol, by object. All zeroes is ready for use. One thread at a time. */
struct coverage {
	u64 samples;
	u64 in_guests;
	VECTOR(u64) unnamed;
};

/* `site` is where the samples were taken, looked up with DETAIL_SYMBOL. */
void coverage_add(struct coverage *coverage, const struct site *site, u64 samples);

/* Moves the counts from one to the other. */
void coverage_merge(struct coverage *into, struct coverage *from);
void coverage_deinit(struct coverage *coverage);

/* Tells of binaries that are missing, stripped or of another build. */
void caveats_of_coverage(const struct session *session, const struct coverage *coverage);

/* Tells of lost and unreadable samples and the like, once all records have been read. */
void caveats_of_recording(const struct session *session, bool shows_stacks);

/* Tells of both, and of a profile that is empty. */
void caveats_of_profile(const struct profile *profile, bool shows_stacks);
