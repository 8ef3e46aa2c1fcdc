/* Formats the fields of a memory sample's data_src word, with the names that perf uses. */
#pragma once

#include "base/text.h"

void data_source_format_operation(u64 source, struct text *text); /* such as "load+store" */
void data_source_format_level(u64 source, struct text *text);
void data_source_format_snoop(u64 source, struct text *text);
void data_source_format_lock(u64 source, struct text *text);
void data_source_format_tlb(u64 source, struct text *text);
void data_source_format_block(u64 source, struct text *text);

/* What the access did. With neither a load nor a store, that is not known. */
struct data_operation {
	bool is_load, is_store, is_locked;
};

struct data_operation data_source_operation(u64 source);

/* Returns a word that has the operation, and says "not available" of everything else. */
u64 data_source_of_operation(struct data_operation operation);

/* All the parts: "|OP LOAD|LVL L1 hit|SNP None|...". */
void data_source_format(u64 source, struct text *text);

/* A classification that puts each memory access into exactly one of a few bins. */
struct breakdown {
	const char *bins[8];		   /* the last is "Other", and NULL follows it */
	const char *(*bin_of)(u64 source); /* NULL stands for "Other" */
};

extern const struct breakdown breakdown_by_operation, breakdown_by_cache, breakdown_by_memory,
	breakdown_by_snoop, breakdown_by_tlb;

unsigned breakdown_bin(const struct breakdown *breakdown, u64 source);
