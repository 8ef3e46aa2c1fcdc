/* Made-up programs: ELF files with nothing but symbols, and samples that name their functions. */
#pragma once

#include <elf.h>

#include "support/recording.h"

/* Where the code of a program is linked, lies in its file, and is loaded. */
#define LINK_ADDRESS UINT64_C(0x401000)
#define FILE_OFFSET UINT64_C(0x1000)
#define LOAD_ADDRESS UINT64_C(0x7f0000001000)

enum {
	CODE_SIZE = 0x4000,
	FUNCTION_SIZE = 0x100,
	PROGRAM_BUILD = 0xab
};

struct symbol_spec {
	const char *name;
	u64 offset, size; /* within the code */
	u8 binding, type;
};

struct elf_spec {
	u8 build;    /* as for add_mmap() */
	u64 address; /* 0 means LINK_ADDRESS */
	bool is_module, is_debug_file;
	const struct symbol_spec *symbols; /* ending with a NULL name; NULL makes a stripped file */
};

void write_elf(const char *path, struct elf_spec spec);

/* Functions of FUNCTION_SIZE bytes, one after the other. */
struct program {
	const char *path;
	const char *const *functions; /* ending with NULL */
};

/* Writes the file, and adds the records that name TEST_PID after it and map it. */
void start_program(struct recording *recording, const struct program *program);

/* An address within the function. */
u64 address_of(const struct program *program, const char *function);

/* A sample whose stack is written as in a flame graph: "main;outer;leaf". */
void add_stack(struct recording *recording, const struct program *program, const char *stack,
	       struct sample_spec sample);
