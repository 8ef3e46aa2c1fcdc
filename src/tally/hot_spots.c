/*
 * A sample's address finds a cached region of its address space, which turns the address into a key
 * of 64 bits. The key's hash picks a pair of slots. If both belong to other keys, the sample is
 * counted in `others`.
 */
#include "tally/hot_spots.h"

enum {
	FIRST_BITS = 10,
	BITS_PER_GROWTH = 2,
	MOST_BITS = 16, /* 4 MB */
	FEW_WORKERS = 4,
	CACHED_REGIONS = 512,
	REGION_BITS = 16 /* addresses that differ only in so many low bits share a slot */
};

/* An instruction's key has the id of its block plus 1, above the low 32 bits of its offset. */
struct spot {
	u64 key; /* 0 in a free slot */
	u64 samples, period, first;
};

/* Up to 4 GB of an object, as sampled in one context and mode. */
struct block {
	struct {
		u32 context, object, mode;
		u32 high_bits; /* of its offsets */
	} key;
};

/* What the samples of a run have in common. */
struct setting {
	struct {
		u32 context, user_space, kernel_space;
	} key;
};

/* Addresses that lie in one block, for samples of one setting and mode. */
struct region {
	u64 start, size;
	u64 tag;    /* see tag_of() */
	u64 to_key; /* an address plus this is its key */
};

struct pair {
	_Alignas(CACHE_LINE_SIZE) struct spot spots[2];
};

struct spot_table {
	struct pair *pairs;
	void *memory;
	unsigned bits; /* of an index into `pairs` */
	size_t used;   /* slots */
};

struct hot_spots {
	struct spot_table table;
	unsigned most_bits;
	DICT(struct setting) settings;
	DICT(struct block) blocks;
	struct region regions[CACHED_REGIONS];

	/* Spots without a slot wait here, so that the cache misses of their lookups overlap. */
	size_t waiting_count;
	struct spot waiting[HASH_BATCH];
	DICT(struct spot) others;
};

static struct spot_table table_create(unsigned bits)
{
	u8 *memory = memory_zeroed(BIT(bits) + 1, sizeof(struct pair));

	return (struct spot_table){ (struct pair *)(memory + -(uintptr_t)memory % CACHE_LINE_SIZE),
				    memory, bits };
}

static inline struct spot *table_pair(const struct spot_table *table, u64 key)
{
	return table->pairs[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - table->bits)].spots;
}

static struct spot *table_end(const struct spot_table *table)
{
	return table->pairs[BIT(table->bits)].spots;
}

struct hot_spots *hot_spots_create(unsigned workers)
{
	struct hot_spots *hot = NEW(struct hot_spots);

	hot->table = table_create(FIRST_BITS);
	hot->most_bits = workers <= FEW_WORKERS ? MOST_BITS : MOST_BITS - BITS_PER_GROWTH;
	return hot;
}

static void add_waiting_to_others(struct hot_spots *hot)
{
	u64 keys[HASH_BATCH];
	u32 ids[HASH_BATCH] = { 0 };

	for (size_t i = 0; i < hot->waiting_count; i++)
		keys[i] = hot->waiting[i].key;
	dict_intern_many(&hot->others, keys, hot->waiting_count, ids);
	for (size_t i = 0; i < hot->waiting_count; i++) {
		struct spot *sum = &hot->others.items[ids[i]], *spot = &hot->waiting[i];

		sum->first = sum->samples ? MIN(sum->first, spot->first) : spot->first;
		sum->samples += spot->samples;
		sum->period += spot->period;
	}
	hot->waiting_count = 0;
}

static void add_to_others(struct hot_spots *hot, const struct spot *spot)
{
	hot->waiting[hot->waiting_count] = *spot;
	if (++hot->waiting_count == HASH_BATCH)
		add_waiting_to_others(hot);
}

/* The spot's key must not have a slot yet. */
static __attribute__((noinline)) void add_spot(struct hot_spots *hot, const struct spot *spot)
{
	struct spot *pair = table_pair(&hot->table, spot->key);

	if (pair[1].key) {
		add_to_others(hot, spot);
		return;
	}
	pair[pair[0].key != 0] = *spot;
	hot->table.used++;
}

/* A half full table grows. The largest is emptied when it is crowded, to take newer keys. */
static void make_room(struct hot_spots *hot)
{
	const struct spot_table old = hot->table;
	bool can_grow = old.bits < hot->most_bits;

	if (old.used < (can_grow ? BIT(old.bits) : BIT(old.bits) * 3 / 2))
		return;
	hot->table = table_create(can_grow ? old.bits + BITS_PER_GROWTH : old.bits);
	for (const struct spot *spot = old.pairs->spots; spot < table_end(&old); spot++) {
		if (spot->key)
			(can_grow ? add_spot : add_to_others)(hot, spot);
	}
	free(old.memory);
}

static inline u64 tag_of(u32 setting, enum cpu_mode mode)
{
	return (u64)setting * (MISC_CPU_MODE + 1) + mode;
}

static __attribute__((noinline)) struct region find_region(struct hot_spots *hot, u32 setting,
							   const struct locator *locator,
							   enum cpu_mode mode, u64 address)
{
	struct mapping mapping = address_space_range(&locator->machine->spaces,
						     locator_space(locator, mode), address);
	u64 offset = address + mapping.bias;
	u64 before = MIN(address - mapping.start, (u32)offset);
	u64 after = MIN(mapping.end - address, BIT(32) - (u32)offset);
	u64 block = dict_intern(&hot->blocks, { hot->settings.items[setting].key.context,
						mapping.object, mode, offset >> 32 });

	return (struct region){ address - before, before + after, tag_of(setting, mode),
				((block + 1) << 32 | (u32)offset) - address };
}

/* Also starts to fetch the slots of the keys. */
static void find_keys(struct hot_spots *hot, const struct sample_run run,
		      const struct locator *locator, u32 setting, u64 *keys)
{
	const struct spot_table table = hot->table;
	const u64 first_slot = hash_mix(setting, 0);

	for (size_t i = 0; i < run.count; i++) {
		u64 address = sample_run_ip(&run, i);
		enum cpu_mode mode = sample_run_mode(&run, i);
		struct region *region =
			&hot->regions[(first_slot + (address >> REGION_BITS)) % CACHED_REGIONS];

		records_prefetch(sample_run_at(&run, i));
		if (__builtin_expect(region->tag != tag_of(setting, mode) ||
					     address - region->start >= region->size,
				     false))
			*region = find_region(hot, setting, locator, mode, address);
		keys[i] = address + region->to_key;
		prefetch_line(table_pair(&table, keys[i]));
	}
}

static void count_keys(struct hot_spots *hot, const struct sample_run run, const u64 *keys)
{
	const struct spot_table table = hot->table;

	for (size_t i = 0; i < run.count; i++) {
		u64 time = sample_run_time(&run, i), period = sample_run_period(&run, i);
		struct spot *spot = table_pair(&table, keys[i]);

		spot += spot[1].key == keys[i];
		if (__builtin_expect(spot->key != keys[i], false)) {
			add_spot(hot, &(struct spot){ keys[i], 1, period, time });
			continue;
		}
		spot->samples++;
		spot->period += period;
		if (time < spot->first)
			spot->first = time;
	}
}

/* Nearly every sample of a flat profile comes through here. */
void hot_spots_count(struct hot_spots *hot, const struct sample_run *run,
		     const struct locator *locator, u32 context)
{
	u32 setting = dict_intern(&hot->settings,
				  { context, locator->thread.space, locator->kernel_space });
	struct sample_run part = *run;
	u64 keys[HASH_BATCH];

	for (size_t done = 0; done < run->count; done += HASH_BATCH) {
		part.first = sample_run_at(run, done);
		part.count = MIN(run->count - done, HASH_BATCH);
		make_room(hot);
		find_keys(hot, part, locator, setting, keys);
		count_keys(hot, part, keys);
	}
}

size_t hot_spots_size(const struct hot_spots *hot)
{
	return hot->others.count * sizeof(struct spot) + hot->blocks.count * sizeof(struct block) +
	       hot->settings.count * sizeof(struct setting);
}

static void make_entries(const struct hot_spots *hot, const struct spot *spots, size_t count,
			 struct tally_part *part)
{
	struct location locations[HASH_BATCH];
	u32 ids[HASH_BATCH] = { 0 };

	for (struct slice batch = { 0 }; batch.end < count;) {
		struct entry *entries = part->entries.items + part->entries.count;

		batch = (struct slice){ batch.end, MIN(batch.end + HASH_BATCH, count) };
		for (size_t i = 0; i < batch.end - batch.start; i++) {
			const struct spot *spot = &spots[batch.start + i];
			const struct block *block = &hot->blocks.items[(spot->key >> 32) - 1];

			locations[i] =
				(struct location){ (u64)block->key.high_bits << 32 | (u32)spot->key,
						   block->key.object, block->key.mode };
			*vector_add(&part->entries) = (struct entry){ { .stack = NO_ID },
								      spot->samples,
								      spot->period,
								      spot->first,
								      block->key.context };
		}
		dict_intern_many(&part->locations, locations, batch.end - batch.start, ids);
		for (size_t i = 0; i < batch.end - batch.start; i++)
			entries[i].location = ids[i];
	}
}

/* Moves the slots in use to the front, without a branch that could not be predicted. */
static void table_compact(const struct spot_table *table)
{
	struct spot *kept = table->pairs->spots;

	for (const struct spot *spot = kept; spot < table_end(table); spot++) {
		*kept = *spot;
		kept += spot->key != 0;
	}
}

void hot_spots_finish(struct hot_spots *hot, struct tally_part *part)
{
	add_waiting_to_others(hot);
	table_compact(&hot->table);
	vector_reserve(&part->entries, hot->table.used + hot->others.count);
	dict_reserve(&part->locations, MAX(hot->table.used, hot->others.count));
	make_entries(hot, hot->table.pairs->spots, hot->table.used, part);
	make_entries(hot, hot->others.items, hot->others.count, part);
	free(hot->table.memory);
	dict_deinit(&hot->settings);
	dict_deinit(&hot->blocks);
	dict_deinit(&hot->others);
	free(hot);
}
