#include "perfdata/snoop_counts.h"

#include <linux/perf_event.h>

/* The fields of the word that matter here. */
struct source {
	unsigned operation, levels, level_number, snoop, block;
	bool is_locked, is_remote, is_from_peer;
};

static struct source decode(u64 word)
{
	return (struct source){
		.operation = word >> PERF_MEM_OP_SHIFT & 0x1f,
		.levels = word >> PERF_MEM_LVL_SHIFT & 0x3fff,
		.level_number = word >> PERF_MEM_LVLNUM_SHIFT & 0xf,
		.snoop = word >> PERF_MEM_SNOOP_SHIFT & 0x1f,
		.block = word >> PERF_MEM_BLK_SHIFT & 7,
		.is_locked = word >> PERF_MEM_LOCK_SHIFT & PERF_MEM_LOCK_LOCKED,
		.is_remote = word >> PERF_MEM_REMOTE_SHIFT & 1,
		.is_from_peer = word >> PERF_MEM_SNOOPX_SHIFT & PERF_MEM_SNOOPX_PEER,
	};
}

static u64 only_if(bool condition, enum snoop_counter counter)
{
	return condition ? BIT(counter) : 0;
}

static u64 from_dram(const struct source *source, enum snoop_counter which)
{
	return BIT(which) |
	       BIT(source->snoop & PERF_MEM_SNOOP_HIT ? SNOOP_SHARED : SNOOP_EXCLUSIVE);
}

static u64 from_local_cache(const struct source *source, enum snoop_counter which)
{
	return BIT(source->snoop & PERF_MEM_SNOOP_HITM ? SNOOP_LOCAL_HITMS : which) |
	       only_if(source->is_from_peer, SNOOP_LOCAL_PEERS);
}

static u64 from_remote_cache(const struct source *source)
{
	if (source->snoop & PERF_MEM_SNOOP_HIT)
		return BIT(SNOOP_REMOTE_HITS);
	if (source->snoop & PERF_MEM_SNOOP_HITM)
		return BIT(SNOOP_REMOTE_HITMS);
	return source->is_from_peer ? BIT(SNOOP_REMOTE_HITS) | BIT(SNOOP_REMOTE_PEERS) : 0;
}

/* Newer drivers say "remote" and give the level a number, and leave the older bits for it clear. */
static u64 from_remote(const struct source *source)
{
	bool is_hit = source->levels & PERF_MEM_LVL_HIT;
	bool is_snooped = source->snoop & PERF_MEM_SNOOP_HITM || source->is_from_peer;
	bool is_cache = source->levels & (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2) ||
			(source->level_number >= PERF_MEM_LVLNUM_L1 &&
			 source->level_number <= PERF_MEM_LVLNUM_L4) ||
			source->level_number == PERF_MEM_LVLNUM_ANY_CACHE;

	if (is_cache || is_snooped)
		return from_remote_cache(source);
	return is_hit ? from_dram(source, SNOOP_REMOTE_DRAM) : 0;
}

/* A load comes from one place. Before Zen 4, IBS sets the bits of L3 and of a remote cache at once.
 */
static u64 origin_of_load(const struct source *source)
{
	const unsigned remote_levels = PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2 |
				       PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2;
	unsigned hit = source->levels & PERF_MEM_LVL_HIT ? source->levels : 0;

	if (hit & (PERF_MEM_LVL_UNC | PERF_MEM_LVL_IO))
		return BIT(hit & PERF_MEM_LVL_UNC ? SNOOP_UNCACHED_LOADS : SNOOP_IO_LOADS);
	if (source->is_remote)
		return from_remote(source);
	if (hit & (PERF_MEM_LVL_LFB | PERF_MEM_LVL_L1))
		return BIT(hit & PERF_MEM_LVL_LFB ? SNOOP_FILL_BUFFER_HITS : SNOOP_L1_HITS);
	if (hit & (PERF_MEM_LVL_L2 | PERF_MEM_LVL_L3))
		return from_local_cache(source,
					hit & PERF_MEM_LVL_L2 ? SNOOP_L2_HITS : SNOOP_LLC_HITS);
	if (hit & PERF_MEM_LVL_LOC_RAM)
		return from_dram(source, SNOOP_LOCAL_DRAM);
	return source->levels & remote_levels ? from_remote(source) : 0;
}

static u64 outcome_of_store(const struct source *source)
{
	unsigned hit = source->levels & PERF_MEM_LVL_HIT ? source->levels : 0;
	unsigned missed = source->levels & PERF_MEM_LVL_MISS ? source->levels : 0;

	return only_if(hit & PERF_MEM_LVL_UNC, SNOOP_UNCACHED_STORES) |
	       only_if(hit & PERF_MEM_LVL_L1, SNOOP_STORE_L1_HITS) |
	       only_if(missed & PERF_MEM_LVL_L1, SNOOP_STORE_L1_MISSES) |
	       only_if(source->levels & PERF_MEM_LVL_NA, SNOOP_STORES_WITHOUT_LEVEL);
}

u64 snoop_counters_of(u64 word, bool has_address)
{
	struct source source = decode(word);
	u64 common = BIT(SNOOP_RECORDS) | only_if(source.is_locked, SNOOP_LOCKED) |
		     only_if(source.block & PERF_MEM_BLK_DATA, SNOOP_BLOCKED_BY_DATA) |
		     only_if(source.block & PERF_MEM_BLK_ADDR, SNOOP_BLOCKED_BY_ADDRESS);

	if (source.operation & PERF_MEM_OP_LOAD)
		return common | BIT(SNOOP_LOADS) |
		       (has_address
				? origin_of_load(&source) |
					  only_if(source.levels & PERF_MEM_LVL_MISS, SNOOP_MISSES)
				: BIT(SNOOP_LOADS_WITHOUT_ADDRESS));
	if (source.operation & PERF_MEM_OP_STORE)
		return common | BIT(SNOOP_STORES) |
		       (has_address ? outcome_of_store(&source)
				    : BIT(SNOOP_STORES_WITHOUT_ADDRESS));
	return common | BIT(SNOOP_UNPARSED);
}

void snoop_counts_add(struct snoop_counts *counts, u64 counters, u64 samples)
{
	for (; counters; counters &= counters - 1)
		counts->of[__builtin_ctzll(counters)] += samples;
}

u64 snoop_counts_sum(const struct snoop_counts *counts, u64 counters)
{
	u64 sum = 0;

	for (; counters; counters &= counters - 1)
		sum += counts->of[__builtin_ctzll(counters)];
	return sum;
}
