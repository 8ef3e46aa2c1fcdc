/*
 * A query describes a table: its columns, their order, and which samples and call graphs it shows.
 * Fill in the options, then call query_compile(). Any number of threads may read a compiled query.
 */
#pragma once

#include "analysis/query/keys/key.h"
#include "analysis/query/keys/metric.h"
#include "analysis/select/selection.h"

enum graph_style {
	GRAPH_NONE,
	GRAPH_ABSOLUTE,
	GRAPH_FRACTAL,
	GRAPH_FLAT,
	GRAPH_FOLDED
};
enum graph_order {
	ORDER_USUAL,
	ORDER_CALLER,
	ORDER_CALLEE
};
enum graph_key {
	GRAPH_BY_FUNCTION,
	GRAPH_BY_ADDRESS,
	GRAPH_BY_LINE
};
enum graph_value {
	GRAPH_PERCENT,
	GRAPH_PERIOD,
	GRAPH_COUNT
};

struct graph_options {
	enum graph_style style;
	enum graph_order order;
	enum graph_key key;
	enum graph_value value;
	double threshold; /* in percent */
	u64 print_limit;  /* 0 for none */
	bool shows_branches;
};

/* When the latency columns are shown without being named in -s or -F. */
enum latency_use {
	LATENCY_NEVER,
	LATENCY_IF_PARALLEL,
	LATENCY_FIRST
};

struct query_options {
	struct selection_options selection;
	const char *sort, *fields; /* as for -s and -F */
	bool children, hierarchy;
	enum latency_use latency;
	bool show_samples, show_period, show_cpu_utilization;
	struct key_style style;
	struct graph_options graph;
	u64 time_quantum;
	double percent_limit;
	struct filter rows; /* hides rows, but their samples still count in callers' Children */
};

/* A column: either a key or a metric. */
struct field {
	const struct key *key;
	const struct metric *metric;
	const char *heading;
	struct trace_field trace;
	unsigned bin;		/* the column's bin in its metric's breakdown */
	unsigned index;		/* a key's index in query->keys, or a metric's among the sums */
	unsigned level;		/* a key's level in a hierarchy */
	const char *only_value; /* the one value that a filter allows; the column is then hidden */
	bool only_if_parallel;	/* implied latency, which is hidden if the profile is serial */
};

struct query {
	/* The options, with the features that the recording cannot support turned off. */
	struct query_options options;
	VECTOR(struct field) fields; /* from left to right */
	id_vector order;	     /* the fields that rows are sorted by */
	id_vector keys;		     /* the fields that are keys, by level */
	unsigned levels, sums;
	unsigned history_sum; /* the index of a struct history_sums among the sums, or 0 */
	/* The index of the latency sum, or 0; latency with children follows. */
	unsigned latency_sum;
	const char *sort_text;	 /* the sort keys in force */
	bool starts_with_symbol; /* a call graph then need not repeat its first frame */
	bool uses_types, uses_parent;
	struct arena arena;
};

/* The options' strings and filters must outlive the query. Call query_deinit() even on failure. */
struct error *query_compile(struct query *query, const struct query_options *options,
			    const struct header *header);
void query_deinit(struct query *query);

/* Whether the user has asked for latency or parallelism, which need context switch records. */
bool query_asks_for_parallelism(const struct query *query);

/* Whether a key or the call graphs need the source line of every location. */
bool query_uses_lines(const struct query *query);

/* What a profile must hold to answer the query. */
struct profile_needs query_needs(const struct query *query, const struct header *header);

static inline const struct field *query_key(const struct query *query, size_t index)
{
	return &query->fields.items[query->keys.items[index]];
}
