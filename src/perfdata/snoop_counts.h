/* Sorts memory samples by where their data came from, into the counters that `perf c2c` shows. */
#pragma once

#include "base/types.h"

/* A HITM is a load that found its line modified in another core's cache. */
enum snoop_counter {
	SNOOP_RECORDS,
	SNOOP_LOCKED,
	SNOOP_BLOCKED_BY_DATA,
	SNOOP_BLOCKED_BY_ADDRESS,
	SNOOP_UNPARSED, /* neither a load nor a store */
	SNOOP_UNMAPPED, /* left to the caller, who knows the mappings */

	SNOOP_LOADS,
	SNOOP_LOADS_WITHOUT_ADDRESS,
	SNOOP_UNCACHED_LOADS,
	SNOOP_IO_LOADS,
	SNOOP_MISSES,
	SNOOP_FILL_BUFFER_HITS,
	SNOOP_L1_HITS,
	SNOOP_L2_HITS,
	SNOOP_LLC_HITS,
	SNOOP_REMOTE_HITS,
	SNOOP_LOCAL_HITMS,
	SNOOP_REMOTE_HITMS,
	SNOOP_LOCAL_PEERS,
	SNOOP_REMOTE_PEERS,
	SNOOP_LOCAL_DRAM,
	SNOOP_REMOTE_DRAM,
	SNOOP_EXCLUSIVE,
	SNOOP_SHARED,

	SNOOP_STORES,
	SNOOP_STORES_WITHOUT_ADDRESS,
	SNOOP_UNCACHED_STORES,
	SNOOP_STORE_L1_HITS,
	SNOOP_STORE_L1_MISSES,
	SNOOP_STORES_WITHOUT_LEVEL,
	SNOOP_COUNTERS
};

/* Sets of counters, with a bit for each. */
#define SNOOP_HITMS (BIT(SNOOP_LOCAL_HITMS) | BIT(SNOOP_REMOTE_HITMS))
#define SNOOP_PEERS (BIT(SNOOP_LOCAL_PEERS) | BIT(SNOOP_REMOTE_PEERS))
#define SNOOP_LLC_MISSES                                                                           \
	(BIT(SNOOP_LOCAL_DRAM) | BIT(SNOOP_REMOTE_DRAM) | BIT(SNOOP_REMOTE_HITMS) |                \
	 BIT(SNOOP_REMOTE_HITS))
#define SNOOP_PLACED_LOADS                                                                         \
	(SNOOP_LLC_MISSES | BIT(SNOOP_FILL_BUFFER_HITS) | BIT(SNOOP_L1_HITS) |                     \
	 BIT(SNOOP_L2_HITS) | BIT(SNOOP_LLC_HITS) | BIT(SNOOP_LOCAL_HITMS))
#define SNOOP_PLACED_STORES                                                                        \
	(BIT(SNOOP_STORE_L1_HITS) | BIT(SNOOP_STORE_L1_MISSES) | BIT(SNOOP_STORES_WITHOUT_LEVEL))

struct snoop_counts {
	u64 of[SNOOP_COUNTERS];
};

/* Returns the set of counters that a sample with this data_src word adds to. */
u64 snoop_counters_of(u64 word, bool has_address);

void snoop_counts_add(struct snoop_counts *counts, u64 counters, u64 samples);
u64 snoop_counts_sum(const struct snoop_counts *counts, u64 counters);
