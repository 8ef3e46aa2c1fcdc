/*
 * The tables of `perf c2c report`, for hardware samples: the cache lines that loads found in other
 * cores' caches, and for each line its accesses by offset. Every sample counts 1.
 */
#pragma once

#include "analysis/data/sharing.h"
#include "perfdata/snoop_counts.h"

enum hitm_metric {
	METRIC_ALL_HITMS,
	METRIC_LOCAL_HITMS,
	METRIC_REMOTE_HITMS,
	METRIC_PEERS
};

/* The set of enum snoop_counter whose sum is the metric. */
u64 hitm_metric_counters(enum hitm_metric metric);

/* What splits the rows of a line, beside the offset. */
enum hitm_grouping {
	GROUP_BY_PID = 1 << 0,
	GROUP_BY_TID = 1 << 1,
	GROUP_BY_INSTRUCTION = 1 << 2,
	GROUP_BY_OBJECT = 1 << 3
};

struct hitm_options {
	enum hitm_metric metric;
	unsigned grouping;
	bool shows_all;
};

/* A load's latency counts for the first of these that it is. */
enum latency_class {
	LATENCY_REMOTE_HITM,
	LATENCY_LOCAL_HITM,
	LATENCY_REMOTE_PEER,
	LATENCY_LOCAL_PEER,
	LATENCY_OTHER_LOAD,
	LATENCY_CLASSES
};

/* The samples of a row that were taken on the CPUs of one node. */
struct node_share {
	u32 node; /* NO_ID if the recording does not say */
	struct number_set cpus;
	u64 cpu_count, metric, stores;
};

struct hitm_row {
	const struct line_access *first; /* gives the offset, the thread and the code's address */
	struct site code;
	struct snoop_counts counts;
	struct {
		u64 samples, cycles;
	} latencies[LATENCY_CLASSES];
	struct number_set memory_nodes; /* of its physical addresses */
	u64 physical_count, cpu_count;
	VECTOR(struct node_share) nodes; /* in rising order */
};

static inline double hitm_row_mean_latency(const struct hitm_row *row, enum latency_class class)
{
	return (double)row->latencies[class].cycles / (double)MAX(row->latencies[class].samples, 1);
}

struct hitm_line {
	const struct cache_line *line;
	const struct shared_line *shared; /* NULL if the model of sharing does not have it */
	struct snoop_counts counts;
	struct number_set memory_nodes;
	VECTOR(struct hitm_row) rows; /* by offset, and then by falling metric */
};

struct hitm_table {
	const struct sharing *sharing;
	struct hitm_options options;
	struct snoop_counts all;
	struct snoop_counts shared; /* of the lines with any HITM or peer hit, hidden ones too */
	u64 shared_count;
	VECTOR(struct hitm_line) lines; /* by falling metric */
	struct number_set *node_cpus;	/* by node of the header */
};

/* The sharing must have a tally, and must outlive the table. */
void hitm_table_init(struct hitm_table *table, const struct sharing *sharing,
		     const struct hitm_options *options);
void hitm_table_deinit(struct hitm_table *table);

static inline u64 hitm_table_metric(const struct hitm_table *table,
				    const struct snoop_counts *counts)
{
	return snoop_counts_sum(counts, hitm_metric_counters(table->options.metric));
}
