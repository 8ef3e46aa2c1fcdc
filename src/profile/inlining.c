/* Puts the inlined functions into a profile's stacks, as locations of their own. */
#include "profile/dwarf_work.h"

/* The frames that one location stands for, innermost first. */
struct expansion {
	u32 first, count; /* 0 if nothing is inlined there */
	struct site *sites;
};

struct inlining {
	struct profile *profile;
	struct expansion *expansions; /* by location */
};

static void expand_locations(void *data, const u32 *locations, size_t count)
{
	const struct inlining *inlining = data;
	const struct profile *profile = inlining->profile;

	for (size_t i = 0; i < count; i++) {
		site_vector frames = { 0 };

		site_list_frames(profile->session, &profile->sites[locations[i]], &frames);
		inlining->expansions[locations[i]] =
			(struct expansion){ 0, frames.count, frames.items };
	}
}

/* Returns whether there were any. */
static bool adopt_sites(const struct inlining *inlining)
{
	struct profile *profile = inlining->profile;
	location_dict *locations = &profile->tally.locations;
	size_t plain = locations->count, added = 0;

	for (size_t location = 0; location < plain; location++)
		added += inlining->expansions[location].count;
	profile->sites = memory_resize(profile->sites, plain + added, sizeof(struct site));
	for (struct expansion *one = inlining->expansions; one < inlining->expansions + plain;
	     one++) {
		one->first = locations->count;
		for (u32 i = 0; i < one->count; i++) {
			profile->sites[locations->count] = one->sites[i];
			vector_push(locations, { one->sites[i].location });
		}
		free(one->sites);
	}
	return added;
}

static void rewrite_stacks(void *data, size_t item, unsigned worker)
{
	const struct inlining *inlining = data;
	struct interner *stacks = &inlining->profile->tally.parts.items[item].stacks;
	u32 expanded[MOST_FRAMES];

	vector_each (stack, &stacks->values) {
		const u32 *frames = (const u32 *)stack->bytes,
			  *end = frames + stack->size / sizeof(u32);
		size_t count = 0;

		for (; frames < end && count < MOST_FRAMES; frames++) {
			const struct expansion *expansion = &inlining->expansions[*frames];

			if (!expansion->count)
				expanded[count++] = *frames;
			for (u32 i = 0; i < expansion->count && count < MOST_FRAMES; i++)
				expanded[count++] = expansion->first + i;
		}
		if (count * sizeof(u32) != stack->size)
			*stack = (struct span){ arena_copy(&stacks->arena, expanded,
							   count * sizeof(u32)),
						count * sizeof(u32) };
	}
}

void profile_add_inlined_frames(struct profile *profile)
{
	const struct tally *tally = &profile->tally;
	AUTO_FREE struct expansion *expansions =
		NEW_ARRAY(struct expansion, tally->locations.count);
	AUTO_FREE bool *is_plain = NEW_ARRAY(bool, tally->locations.count);
	struct inlining inlining = { profile, expansions };

	progress_begin(profile->session->progress, "reading inlined functions", 0);
	for (u32 location = 0; location < tally->locations.count; location++)
		is_plain[location] = !tally_note(tally, location);
	dwarf_work_run(profile, is_plain, expand_locations, &inlining);
	if (adopt_sites(&inlining))
		pool_run(profile->session->pool, tally->parts.count, rewrite_stacks, &inlining);
}
