/* How many samples of each object have a symbol. */
#pragma once

#include "profile/profile.h"

/* A zeroed struct is ready for use. It is not thread-safe. */
struct coverage {
	u64 samples;
	u64 in_guests;
	u64 unmapped, unmapped_in_user, unmapped_in_kernel; /* `unmapped` includes the other two */
	VECTOR(struct object_coverage) objects;
};

struct object_coverage {
	u64 samples, unnamed;
};

/* `object` is NO_ID for samples where nothing was mapped. */
void coverage_add_at(struct coverage *coverage, u32 object, enum cpu_mode mode, bool is_resolved,
		     u64 samples);

/* `site` is where the samples were taken, looked up with DETAIL_SYMBOL. */
static inline void coverage_add(struct coverage *coverage, const struct site *site, u64 samples)
{
	coverage_add_at(coverage, site->location.object, site->location.mode,
			site_is_resolved(site), samples);
}

void coverage_add_profile(struct coverage *coverage, const struct profile *profile);

/* Adds the counts of `from` to `into`, and frees `from`. */
void coverage_merge(struct coverage *into, struct coverage *from);
void coverage_deinit(struct coverage *coverage);
