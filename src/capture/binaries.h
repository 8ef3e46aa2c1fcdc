/*
 * Which binaries a recording's samples fell in. Records come in no useful order, so this only
 * gathers the sampled pages and the mappings, and matches them without regard to process or time.
 * That may take a binary too many, but never misses one. JIT maps and jitdumps count as binaries.
 *
 * A file may be gone by the end of the recording, so it is opened in the round in which it was
 * mapped. A small binary is also copied as soon as it has a sample, in case it is overwritten.
 */
#pragma once

#include "base/interner.h"
#include "capture/mapped_binary.h"

struct mapped_range {
	struct {
		u64 first_page, last_page, binary;
	} key;
};

struct sampled_page {
	u64 key;
};

typedef DICT(struct mapped_binary) mapped_binary_dict;

/* All zeroes is an empty set. */
struct binaries {
	const char *cache;	 /* set it beforehand if the binaries are to be copied */
	bool copies_only_builds; /* since a reader of a pipe could not find the other copies */
	struct interner paths;
	mapped_binary_dict all;
	mapped_binary_dict earlier; /* from a restart until the end of that round */
	DICT(struct mapped_range) ranges;
	DICT(struct sampled_page) pages, pages_of_round;
	struct recorded_processes processes;
	bool needs_all;	     /* the samples lead to code that only the analysis will find */
	struct error *error; /* the first failure to copy */
};

/* Takes any record of the kernel's. */
void binaries_note(struct binaries *binaries, const struct events *events,
		   const struct record *record);

/* Call this after noting the records that the kernel had ready. */
void binaries_finish_round(struct binaries *binaries);

/* Lists the sampled binaries in the header, and copies those that are not in the cache yet. */
void binaries_keep(struct binaries *binaries, struct header *header, struct notices *notices);

/*
 * Forgets all samples and mappings, for another part of the recording. A binary that is mapped
 * again before this round is finished keeps its open file or its copy.
 */
void binaries_restart(struct binaries *binaries);

void binaries_deinit(struct binaries *binaries);
