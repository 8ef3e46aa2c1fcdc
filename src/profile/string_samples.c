#include "profile/string_samples.h"

#include "datatype/flow/string_calls.h"

enum {
	ENTRIES_PER_SLICE = 8 << 10
};

enum answer {
	NOT_ASKED,
	OTHER_CALL,
	STRING_CALL
};

/* Returns the second frame that is not inlined, or NO_ID. */
static u32 caller_of(const struct profile *profile, const struct tally_part *part,
		     const struct entry *entry)
{
	if (entry->key.stack == NO_ID)
		return NO_ID;

	const u32 *frames = interner_value(&part->stacks, entry->key.stack);
	size_t depth = interner_size(&part->stacks, entry->key.stack) / sizeof(u32), real = 0;
	if (!stack_holds_location(profile, frames, depth, entry->location))
		return NO_ID;
	for (size_t i = 0; i < depth; i++) {
		if (!site_is_inlined(&profile->sites[frames[i]]) && ++real == 2)
			return frames[i];
	}
	return NO_ID;
}

/*
 * The call tells, and not the sampled function, which may have no symbol. That also guards against
 * frame pointers, whose chain passes over the caller of a function without a frame.
 */
static bool is_string_call(const struct profile *profile, u32 caller, _Atomic u8 *answers)
{
	const struct site *site = &profile->sites[caller];

	if (answers[caller] == NOT_ASKED)
		answers[caller] =
			site->symbol && string_function_called(
						session_image(profile->session,
							      site->location.object),
						site->symbol->start + site_instruction_offset(site))
				? STRING_CALL
				: OTHER_CALL;
	return answers[caller] == STRING_CALL;
}

struct caller_search {
	const struct profile *profile;
	const struct tally_part *part;
	_Atomic u8 *answers; /* by location */
	u32 *callers;	     /* by entry: its call of a string function, or NO_ID */
};

static void find_callers(void *data, size_t item, unsigned worker)
{
	const struct caller_search *search = data;
	struct slice slice = slice_at(item, search->part->entries.count, ENTRIES_PER_SLICE);

	for (size_t i = slice.start; i < slice.end; i++) {
		u32 caller =
			caller_of(search->profile, search->part, &search->part->entries.items[i]);

		search->callers[i] =
			caller != NO_ID && is_string_call(search->profile, caller, search->answers)
				? caller
				: NO_ID;
	}
}

static void move_entries(struct string_samples *samples, const struct profile *profile,
			 struct tally_part *part, _Atomic u8 *answers)
{
	AUTO_FREE u32 *callers = NEW_ARRAY(u32, part->entries.count);

	pool_run(profile->session->pool, slice_count(part->entries.count, ENTRIES_PER_SLICE),
		 find_callers, &(struct caller_search){ profile, part, answers, callers });
	for (size_t i = 0; i < part->entries.count; i++) {
		u32 *location = &part->entries.items[i].location;

		if (callers[i] != NO_ID)
			*location = samples->first +
				    dict_intern(&samples->all, { *location, callers[i] });
	}
}

void string_samples_init(struct string_samples *samples, struct profile *profile)
{
	struct tally *tally = &profile->tally;
	AUTO_FREE _Atomic u8 *answers = NEW_ARRAY(_Atomic u8, profile_location_count(profile));

	*samples = (struct string_samples){ profile_location_count(profile) };
	vector_each (part, &tally->parts) {
		if (interner_count(&part->stacks))
			move_entries(samples, profile, part, answers);
	}
	profile->sites = memory_resize(profile->sites, samples->first + samples->all.count,
				       sizeof(struct site));
	vector_each (sample, &samples->all) {
		profile->sites[tally->locations.count] = profile->sites[sample->key.sampled];
		vector_push(&tally->locations, tally->locations.items[sample->key.sampled]);
	}
}

void string_samples_deinit(struct string_samples *samples)
{
	dict_deinit(&samples->all);
}
