#include "profile/tally.h"

#include "profile/stack.h"

/* Each of these returns an array that gives the new id for an old one. */

static u32 *merge_locations(struct tally *into, const struct tally *from)
{
	u32 *ids = NEW_ARRAY(u32, from->locations.count);

	for (size_t i = 0; i < from->locations.count; i++)
		ids[i] = dict_intern(&into->locations, from->locations.items[i].key);
	return ids;
}

static u32 *merge_contexts(struct tally *into, const struct tally *from)
{
	u32 *ids = NEW_ARRAY(u32, interner_count(&from->contexts));

	for (size_t i = 0; i < interner_count(&from->contexts); i++)
		ids[i] = interner_add(&into->contexts, interner_value(&from->contexts, i),
				      interner_size(&from->contexts, i));
	return ids;
}

static u32 *merge_stacks(struct tally *into, const struct tally *from, const u32 *locations)
{
	u32 *ids = NEW_ARRAY(u32, interner_count(&from->stacks));
	u32 frames[MOST_FRAMES];

	for (size_t i = 0; i < interner_count(&from->stacks); i++) {
		const u32 *old = interner_value(&from->stacks, i);
		size_t size = interner_size(&from->stacks, i);

		for (size_t frame = 0; frame < size / sizeof(u32); frame++)
			frames[frame] = locations[old[frame]];
		ids[i] = interner_add(&into->stacks, frames, size);
	}
	return ids;
}

void tally_merge(struct tally *into, struct tally *from)
{
	if (from->entries.count > into->entries.count) {
		struct tally larger = *from;

		*from = *into;
		*into = larger;
	}

	AUTO_FREE u32 *locations = merge_locations(into, from);
	AUTO_FREE u32 *contexts = merge_contexts(into, from);
	AUTO_FREE u32 *stacks = merge_stacks(into, from, locations);
	vector_each (entry, &from->entries) {
		struct entry_key old = entry->key;

		entry->key = (struct entry_key){ contexts[old.context], locations[old.location],
						 old.stack == NO_ID ? NO_ID : stacks[old.stack] };
		tally_add(into, entry);
	}
	tally_deinit(from);
}

void tally_deinit(struct tally *tally)
{
	dict_deinit(&tally->locations);
	interner_deinit(&tally->stacks);
	interner_deinit(&tally->contexts);
	dict_deinit(&tally->entries);
}
