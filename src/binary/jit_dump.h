/* The file in which a JIT compiler logs each function that it makes, with the time and the code. */
#pragma once

#include "binary/symbols.h"

/* Code that was put at an address. It lies at `offset` in the file, which is its symbol's address.
 */
struct jit_load {
	u64 time;
	u64 address, size, offset;
};

struct jit_dump {
	struct span bytes;
	u16 machine;
	bool has_cpu_times; /* rather than those of CLOCK_MONOTONIC */
	bool is_cut_short;  /* within its header or a record */
	u32 pid;	    /* in the process's own namespace */
	u64 created;	    /* on the clock of the loads, or in microseconds since the epoch */
	VECTOR(struct jit_load) loads;
};

/* Takes all the whole records. The bytes must outlive the dump and the table. False if it is no
 * dump. */
bool jit_dump_parse(struct jit_dump *dump, struct symbols *symbols, struct span bytes);

/* Such as "/tmp/jit-1234.dump". */
bool path_is_jit_dump(const char *path);
