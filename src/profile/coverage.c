#include "profile/coverage.h"

static struct object_coverage *coverage_of(struct coverage *coverage, u32 object)
{
	if (object >= coverage->objects.count)
		vector_extend(&coverage->objects, object + 1 - coverage->objects.count);
	return &coverage->objects.items[object];
}

void coverage_add_at(struct coverage *coverage, u32 object, enum cpu_mode mode, bool is_resolved,
		     u64 samples)
{
	coverage->samples += samples;
	if (mode_is_guest(mode)) {
		coverage->in_guests += samples;
	} else if (object == NO_ID) {
		coverage->unmapped += samples;
		coverage->unmapped_in_user += mode == MODE_USER ? samples : 0;
		coverage->unmapped_in_kernel += mode == MODE_KERNEL ? samples : 0;
	} else {
		struct object_coverage *of_object = coverage_of(coverage, object);

		of_object->samples += samples;
		of_object->unnamed += is_resolved ? 0 : samples;
	}
}

/* Sums the samples by location first, because visiting each entry's site would miss the cache. */
void coverage_add_profile(struct coverage *coverage, const struct profile *profile)
{
	AUTO_FREE u64 *samples = profile_samples_by_location(profile);

	for (size_t location = 0; location < profile->tally.locations.count; location++) {
		const struct site *site = &profile->sites[location];

		if (profile->skips_kernel && site->location.mode == MODE_KERNEL)
			coverage->samples += samples[location];
		else
			coverage_add(coverage, site, samples[location]);
	}
}

void coverage_merge(struct coverage *into, struct coverage *from)
{
	into->samples += from->samples;
	into->in_guests += from->in_guests;
	into->unmapped += from->unmapped;
	into->unmapped_in_user += from->unmapped_in_user;
	into->unmapped_in_kernel += from->unmapped_in_kernel;
	for (u32 object = 0; object < from->objects.count; object++) {
		coverage_of(into, object)->samples += from->objects.items[object].samples;
		coverage_of(into, object)->unnamed += from->objects.items[object].unnamed;
	}
	coverage_deinit(from);
}

void coverage_deinit(struct coverage *coverage)
{
	vector_deinit(&coverage->objects);
}
