#include "tally/tally.h"

#include "tally/line_tally.h"

struct merging {
	struct tally *tally;
	struct renumbering *renumberings;
};

static u32 *merge_locations(struct tally *tally, struct tally_part *part)
{
	const struct location *locations =
		part->locations.count ? &part->locations.items->key : NULL;
	u32 *ids = NEW_ARRAY(u32, part->locations.count);

	for (size_t done = 0; done < part->locations.count; done += HASH_BATCH)
		dict_intern_many(&tally->locations, locations + done,
				 MIN(HASH_BATCH, part->locations.count - done), ids + done);
	dict_deinit(&part->locations);
	return ids;
}

static u32 *merge_contexts(struct tally *tally, struct tally_part *part)
{
	u32 *ids = NEW_ARRAY(u32, interner_count(&part->contexts));

	interner_add_many(&tally->contexts, part->contexts.values.items,
			  interner_count(&part->contexts), ids);
	interner_deinit(&part->contexts);
	return ids;
}

void tally_part_renumber(struct tally_part *part, const struct renumbering *ids)
{
	vector_each (stack, &part->stacks.values) {
		u32 *frames = (u32 *)stack->bytes;

		for (size_t i = 0; i < stack->size / sizeof(u32); i++)
			frames[i] = frames[i] & NOTED_FRAME ? frames[i] : ids->locations[frames[i]];
	}
	vector_each (entry, &part->entries) {
		entry->context = ids->contexts[entry->context];
		entry->location = ids->locations[entry->location];
	}
	vector_each (branch, &part->branches) {
		branch->context = ids->contexts[branch->context];
		branch->from = ids->locations[branch->from];
		branch->start = branch->start == NO_ID ? NO_ID : ids->locations[branch->start];
	}
	vector_each (noted, &part->noted_frames)
		noted->key.location = ids->locations[noted->key.location];
}

static void unite_part(void *data, size_t item, unsigned worker)
{
	const struct merging *merging = data;
	struct tally_part *part = &merging->tally->parts.items[item];
	const struct renumbering *ids = &merging->renumberings[item];

	if (!part->is_united)
		tally_part_renumber(part, ids);
	part->is_united = true;
	free(ids->locations);
	free(ids->contexts);
}

/* Each noted frame becomes a location of its own, so that stacks hold nothing but locations. */
static void adopt_notes(struct tally *tally, struct tally_part *part)
{
	u32 first = tally->locations.count;

	if (!part->noted_frames.count)
		return;
	vector_each (noted, &part->noted_frames) {
		vector_push(&tally->locations, tally->locations.items[noted->key.location]);
		vector_push(&tally->notes, noted->key.note);
	}
	vector_each (stack, &part->stacks.values) {
		u32 *frames = (u32 *)stack->bytes;

		for (size_t i = 0; i < stack->size / sizeof(u32); i++)
			frames[i] += frames[i] & NOTED_FRAME ? first - NOTED_FRAME : 0;
	}
	dict_deinit(&part->noted_frames);
}

static int compare_largest_first(const void *a, const void *b, void *context)
{
	const struct tally_part *left = a, *right = b;

	return COMPARE(right->locations.count, left->locations.count);
}

void tally_unite(struct tally *tally, struct pool *pool)
{
	AUTO_FREE struct renumbering *renumberings =
		NEW_ARRAY(struct renumbering, tally->parts.count);
	struct tally_part *parts = tally->parts.items;

	/* The largest part keeps its ids, unless the tally has some already. */
	vector_sort(&tally->parts, compare_largest_first, NULL);
	if (!interner_count(&tally->contexts)) {
		tally->locations = parts[0].locations;
		tally->contexts = parts[0].contexts;
		parts[0].locations = (location_dict){ 0 };
		parts[0].contexts = (struct interner){ 0 };
		parts[0].is_united = true;
	}
	for (size_t i = 0; i < tally->parts.count; i++)
		renumberings[i] = (struct renumbering){ merge_locations(tally, &parts[i]),
							merge_contexts(tally, &parts[i]) };
	hash_index_deinit(&tally->locations.index);
	pool_run(pool, tally->parts.count, unite_part, &(struct merging){ tally, renumberings });
	tally->first_noted = tally->locations.count;
	vector_each (part, &tally->parts)
		adopt_notes(tally, part);
}

void tally_part_deinit(struct tally_part *part)
{
	interner_deinit(&part->stacks);
	dict_deinit(&part->entries);
	vector_deinit(&part->branches);
	time_log_deinit(&part->log);
	dict_deinit(&part->locations);
	dict_deinit(&part->noted_frames);
	interner_deinit(&part->contexts);
}

void tally_deinit(struct tally *tally)
{
	vector_each (part, &tally->parts)
		tally_part_deinit(part);
	vector_deinit(&tally->parts);
	vector_deinit(&tally->notes);
	run_log_deinit(&tally->runs);
	line_tally_destroy(tally->lines);
	stack_health_deinit(&tally->health);
	dict_deinit(&tally->links.all);
	dict_deinit(&tally->locations);
	interner_deinit(&tally->contexts);
}
