/*
 * Which binaries a recording's samples fell in. Records come in no useful order, so this only
 * gathers the sampled pages and the mappings, and matches them at the end without regard to
 * process or time. That may take a binary too many, but never misses one.
 */
#pragma once

#include "base/interner.h"
#include "perfdata/header.h"
#include "perfdata/side_band.h"

struct mapped_binary {
	struct {
		u32 path; /* in `paths` */
		struct build_id id;
	} key;
	s32 pid; /* of a process that had it */
	bool in_kernel, is_sampled;
};

struct mapped_range {
	struct {
		u64 first_page, last_page, binary;
	} key;
};

struct sampled_page {
	u64 key;
};

/* All zeroes is an empty set. */
struct binaries {
	struct interner paths;
	DICT(struct mapped_binary) all;
	DICT(struct mapped_range) ranges;
	DICT(struct sampled_page) pages;
};

/* Takes any record of the kernel's. */
void binaries_note(struct binaries *binaries, const struct events *events,
		   const struct record *record);

/* Lists the sampled binaries in the header and, unless `cache` is NULL, copies them there. */
void binaries_keep(struct binaries *binaries, struct header *header, const char *cache,
		   struct notices *notices);

void binaries_deinit(struct binaries *binaries);
