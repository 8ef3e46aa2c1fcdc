/*
 * An ELF file in memory whose debug sections are not compressed. libdw inflates them anew for each
 * handle, slowly, and the older releases know no zstd; so that is done here, once.
 */
#pragma once

#include "binary/elf_file.h"

struct plain_elf {
	struct span bytes; /* the file's own, if it has nothing compressed */
	void *block;
};

/* A section that cannot be inflated is left out. The file must outlive the result. */
struct plain_elf plain_elf_of(const struct elf_file *file);

/* The bytes of one section, inflated if need be into *block, which the caller frees. */
struct span plain_section(const struct elf_file *file, const char *name, void **block);
