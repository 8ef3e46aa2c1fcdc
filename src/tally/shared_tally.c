#include "tally/shared_tally.h"

#include <pthread.h>

#include "base/radix.h"

enum {
	FEW_WORKERS = 4,
	ROOM_FOR_SHARDS = 64 << 20,
	LEAST_SHARD_LIMIT = 1 << 20,
	NEIGHBOURHOOD_BITS = 11
};

/* With these facets, few entries are met by more than one worker. */
#define SELDOM_REPEATED                                                                            \
	(FACET_TIME | FACET_WEIGHT | FACET_LATENCIES | FACET_DATA_ADDRESS |                        \
	 FACET_PHYSICAL_ADDRESS | FACET_PAYLOAD)

/* The entries with some of the stacks. Its part has the shared ids of locations and contexts. */
struct stripe {
	pthread_mutex_t lock;
	struct tally_part part;
};

struct shared_tally {
	pthread_rwlock_t lock; /* guards the locations, contexts and namesakes */
	location_dict locations;
	struct interner contexts;
	namesake_dict namesakes;

	VECTOR(struct stripe) stripes; /* as many as there are workers */
	atomic_uint handover_count;
	bool has_logs;
};

struct shared_tally *shared_tally_create(unsigned workers, const struct tally_options *options)
{
	if (workers <= FEW_WORKERS || options->branches ||
	    options->facets & (FACET_BRANCHES | SELDOM_REPEATED) || options->longest_waits)
		return NULL;

	struct shared_tally *shared = NEW(struct shared_tally);
	shared->has_logs = options->log_step;
	pthread_rwlock_init(&shared->lock, NULL);
	vector_extend(&shared->stripes, workers);
	vector_each (stripe, &shared->stripes)
		pthread_mutex_init(&stripe->lock, NULL);
	return shared;
}

size_t shared_tally_shard_limit(const struct shared_tally *shared)
{
	return MAX(ROOM_FOR_SHARDS / shared->stripes.count, LEAST_SHARD_LIMIT);
}

/* The shared ids of a part's locations and contexts, as far as they are known, or else NO_ID. */
struct translation {
	const struct tally_part *part;
	const namesake_dict *namesakes;
	struct renumbering ids;
};

/* Returns whether all ids were found. */
static bool find_ids(const struct shared_tally *shared, const struct translation *translation)
{
	const struct tally_part *part = translation->part;
	bool are_found = true;

	for (size_t i = 0; i < part->locations.count; i++) {
		const struct known_location *known =
			dict_find(&shared->locations, part->locations.items[i].key);

		translation->ids.locations[i] = known ? known - shared->locations.items : NO_ID;
		are_found &= known != NULL;
	}
	for (u32 i = 0; i < interner_count(&part->contexts); i++) {
		translation->ids.contexts[i] =
			interner_find(&shared->contexts, interner_value(&part->contexts, i),
				      interner_size(&part->contexts, i));
		are_found &= translation->ids.contexts[i] != NO_ID;
	}
	vector_each (namesake, translation->namesakes)
		are_found &= dict_find(&shared->namesakes, namesake->key) != NULL;
	return are_found;
}

static void add_missing_ids(struct shared_tally *shared, const struct translation *translation)
{
	const struct tally_part *part = translation->part;
	const struct renumbering *ids = &translation->ids;

	for (size_t i = 0; i < part->locations.count; i++) {
		if (ids->locations[i] == NO_ID)
			ids->locations[i] =
				dict_intern(&shared->locations, part->locations.items[i].key);
	}
	for (u32 i = 0; i < interner_count(&part->contexts); i++) {
		if (ids->contexts[i] == NO_ID)
			ids->contexts[i] =
				interner_add(&shared->contexts, interner_value(&part->contexts, i),
					     interner_size(&part->contexts, i));
	}
	vector_each (namesake, translation->namesakes) {
		if (!dict_find(&shared->namesakes, namesake->key))
			dict_add(&shared->namesakes, namesake->key)->context =
				ids->contexts[namesake->context];
	}
}

/* Most of what a part has is known by now, so the lock is seldom taken for writing. */
static void translate(struct shared_tally *shared, struct tally_part *part,
		      const namesake_dict *namesakes)
{
	AUTO_FREE u32 *locations = NEW_ARRAY(u32, part->locations.count);
	AUTO_FREE u32 *contexts = NEW_ARRAY(u32, interner_count(&part->contexts));
	const struct translation translation = { part, namesakes, { locations, contexts } };

	pthread_rwlock_rdlock(&shared->lock);
	if (!find_ids(shared, &translation)) {
		pthread_rwlock_unlock(&shared->lock);
		pthread_rwlock_wrlock(&shared->lock);
		add_missing_ids(shared, &translation);
	}
	vector_each (namesake, namesakes) {
		const struct namesake *first = dict_find(&shared->namesakes, namesake->key);

		assert(first);
		contexts[namesake->context] = first->context;
	}
	pthread_rwlock_unlock(&shared->lock);
	tally_part_renumber(part, &translation.ids);
}

static struct span stack_of_entry(const struct tally_part *part, const struct entry *entry)
{
	return entry->key.stack == NO_ID ? (struct span){ 0 }
					 : part->stacks.values.items[entry->key.stack];
}

/*
 * Equal stacks begin at one location, and so have the same stripe. Neighbouring code mostly has it
 * too, so the workers that later divide the entries seldom make the same paths and rows.
 */
static size_t stripe_of(const struct shared_tally *shared, const struct location *location)
{
	return hash_mix(location->offset >> NEIGHBOURHOOD_BITS, location->object) %
	       shared->stripes.count;
}

/* Adds up to HASH_BATCH entries, whose ids are the items of `by_stripe`, and their times. */
static void add_entries(struct tally_part *into, const struct tally_part *from,
			const struct tagged_key *by_stripe, size_t count)
{
	struct span stacks[HASH_BATCH] = { 0 };
	struct entry_key keys[HASH_BATCH];
	u32 ids[HASH_BATCH] = { 0 };

	for (size_t i = 0; i < count; i++)
		stacks[i] = stack_of_entry(from, &from->entries.items[by_stripe[i].item]);
	interner_add_many(&into->stacks, stacks, count, ids);
	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = &from->entries.items[by_stripe[i].item];

		keys[i] = (struct entry_key){ entry->location, entry->context,
					      stacks[i].size ? ids[i] : NO_ID };
	}
	dict_intern_many(&into->entries, keys, count, ids);
	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = &from->entries.items[by_stripe[i].item];
		struct entry *sum = &into->entries.items[ids[i]];

		entry_add(sum, entry->samples, entry->period, entry->first);
		sum->context = entry->context;
		sum->location = entry->location;
		time_log_copy(&into->log, ids[i], &from->log, by_stripe[i].item);
	}
}

void shared_tally_take(struct shared_tally *shared, struct tally_part *part,
		       const namesake_dict *namesakes)
{
	const size_t count = part->entries.count, stripes = shared->stripes.count;
	AUTO_FREE struct tagged_key *by_stripe = memory_resize(NULL, count, sizeof(*by_stripe));
	/* Each worker begins at another stripe, so that they do not queue behind each other. */
	const size_t first = shared->handover_count++ % stripes;

	for (size_t i = 0; i < count; i++) {
		size_t stripe = stripe_of(
			shared, &part->locations.items[part->entries.items[i].location].key);

		by_stripe[i] = (struct tagged_key){ (stripe + stripes - first) % stripes, i };
	}
	translate(shared, part, namesakes);
	radix_sort(by_stripe, count, NULL);
	for (size_t start = 0, end = 0; start < count; start = end) {
		struct stripe *stripe =
			&shared->stripes.items[(first + by_stripe[start].key) % stripes];

		while (end < MIN(count, start + HASH_BATCH) &&
		       by_stripe[end].key == by_stripe[start].key)
			end++;
		pthread_mutex_lock(&stripe->lock);
		add_entries(&stripe->part, part, by_stripe + start, end - start);
		pthread_mutex_unlock(&stripe->lock);
	}
	tally_part_deinit(part);
}

static void finish_stripe(void *data, size_t item, unsigned worker)
{
	const struct shared_tally *shared = data;
	struct tally_part *part = &shared->stripes.items[item].part;

	hash_index_deinit(&part->entries.index);
	hash_index_deinit(&part->stacks.index);
	if (shared->has_logs)
		time_log_finish(&part->log, part->entries.count);
	part->is_united = true;
}

void shared_tally_finish(struct shared_tally *shared, struct tally *tally, struct pool *pool)
{
	if (!shared)
		return;
	if (shared->handover_count) {
		pool_run(pool, shared->stripes.count, finish_stripe, shared);
		vector_each (stripe, &shared->stripes)
			vector_push(&tally->parts, stripe->part);
		assert(!tally->locations.items && !interner_count(&tally->contexts));
		tally->locations = shared->locations;
		tally->contexts = shared->contexts;
	}
	dict_deinit(&shared->namesakes);
	vector_deinit(&shared->stripes);
	free(shared);
}
