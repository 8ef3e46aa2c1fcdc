/* Real programs, which a test builds with the system's tools and then samples where it likes. */
#pragma once

#include "support/recording.h"

/* Adds the records that name TEST_PID after a binary and map its code at its link-time address. */
void start_binary(struct recording *recording, const char *path);

struct extent {
	u64 start, end;
};

/* By its raw name. */
struct extent symbol_extent(const char *path, const char *symbol);

/* A sample on each instruction, as objdump reads it, of functions whose raw names hold `part`. */
void add_sweep(struct recording *recording, const char *path, const char *part);

/* Empties the recording, and saves it with just such a sweep of one program. */
void save_sweep_of(struct recording *recording, const char *path, const char *part);

/*
 * Saves a recording with a sample on each instruction of the program that passes `choice`, a
 * condition for awk. The samples have stacks, which inlined frames need.
 */
void save_sweep_with_stacks(struct recording *recording, const char *path, const char *choice);

/* Makes the program "loop", at LOOP_START, from the source in compiled.c. */
void assemble_loop(void);

enum {
	LOOP_START = 0x401000,
	LOOP_ADD = 0x401002,
	LOOP_JNE = 0x401007,
	LOOP_CALL = 0x401009,
	LOOP_RET = 0x40100e,
	HELPER_START = 0x40100f,
	HELPER_RET = 0x401015
};

struct branch_spec {
	u64 from, to;
	u16 cycles;
	u64 counters;
	bool is_mispredicted;
	u8 type;
};

/* The branches are in the order in which they were taken, and end with one that has no source. */
void add_branch_sample(struct recording *recording, struct sample_spec sample,
		       const struct branch_spec *branches, bool with_counters);

#define BRANCHES(...) ((const struct branch_spec[]){ __VA_ARGS__, { 0 } })
