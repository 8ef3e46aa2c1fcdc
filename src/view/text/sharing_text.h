/* The cache lines that threads contend for, as `c2c report` describes them. */
#pragma once

#include "analysis/data/hitm_table.h"
#include "analysis/data/layout_sharing.h"

struct sharing_style {
	bool shows_all;	   /* the lines that have few samples too */
	bool verbose;	   /* every use of a line */
	bool full_symbols; /* no name is cut */
	bool hides_source;
	u64 node_detail; /* of the hardware's tables: 1 adds shares, and 2 the CPUs */
};

/* The whole report for a timer's samples. */
void sharing_print(const struct sharing *sharing, const struct sharing_style *style,
		   struct text *text);

/* Its parts: the data and the uses of one line, and the cures for some lines. Each line of text
 * begins with `margin`. */
void shared_line_print(const struct sharing *sharing, const struct shared_line *line,
		       const struct sharing_style *style, const char *margin, struct text *text);

/* A zeroed struct has no findings. */
struct sharing_findings {
	const struct data_type *split_type; /* the first whose members share a line falsely */
	bool has_neighbours; /* false sharing that is not known to be within a struct */
	bool has_true_sharing;
};

void sharing_findings_add(struct sharing_findings *findings, const struct sharing *sharing,
			  const struct shared_line *line);
void sharing_findings_print(const struct sharing_findings *findings, u32 line_size,
			    struct text *text);

/* perf's five tables, or with `only_statistics` the first three. */
void hitm_table_print(const struct hitm_table *table, const struct sharing_style *style,
		      bool only_statistics, struct text *text);
