/* What the dynamic linker puts into the pointers through which a binary reaches functions and data.
 */
#pragma once

#include "binary/elf_symbols.h"

struct relocation {
	u64 slot;	  /* the address of the pointer */
	const char *name; /* raw; "" if it is not known */
};

typedef VECTOR(struct relocation) relocation_vector;

/* Adds those of one section; on x86 by slot. `symbols` names the targets that are only addresses.
 */
void relocations_read(relocation_vector *relocations, const struct elf_file *file,
		      const char *section_name, const struct symbols *symbols);

/* "" if there is none. They must be in the order of their slots. */
const char *relocations_name(const relocation_vector *relocations, u64 slot);

/* Fills an empty table with a symbol for each slot of the global offset table, named for its
 * target. */
void got_symbols_load(struct symbols *slots, const struct elf_file *file,
		      const struct symbols *symbols, bool demangle);
