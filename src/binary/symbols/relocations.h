/* What the dynamic linker puts into a binary's pointers to functions and data. */
#pragma once

#include "binary/symbols/elf_symbols.h"

struct relocation {
	u64 slot;	  /* the address of the pointer */
	const char *name; /* raw; "" if it is not known */
};

typedef VECTOR(struct relocation) relocation_vector;

/* Adds those of one section, in its order. `symbols` names targets that are only addresses. */
void relocations_read(relocation_vector *relocations, const struct elf_file *file,
		      const char *section_name, const struct symbols *symbols);

/* The relocation of a slot, or NULL. The caller must have sorted the vector by slot. */
const struct relocation *relocations_find(const relocation_vector *relocations, u64 slot);

struct relocated_pointer {
	u64 slot, target;
};

typedef VECTOR(struct relocated_pointer) pointer_vector;

/* Adds, by slot, the binary's pointers into itself that are 0 in the file, as lld leaves them. */
void relocated_pointers_read(pointer_vector *pointers, const struct elf_file *file);

/* Fills an empty table with the slots of the global offset table, each named for its target. */
void got_symbols_load(struct symbols *slots, const struct elf_file *file,
		      const struct symbols *symbols, bool demangle);
