/*
 * Symbol tables that come as text: kallsyms, and the maps that JIT compilers write. The text is cut
 * up in place and must outlive the table. Lines that make no sense are skipped.
 */
#pragma once

#include "base/text.h"
#include "binary/symbols/symbols.h"

enum {
	LARGEST_SYMBOL_LIST = 1 << 30
};

/* Lines of "address type name [module]". Leaves the table empty if the addresses are hidden. */
void kallsyms_parse(struct symbols *symbols, char *text, bool demangle);

/* Such as "[ext4]", for a symbol from kallsyms whose `module` is not 0. */
const char *kallsyms_module_of(const struct symbol *symbol);

/* Lines of "start size name", with the numbers in hexadecimal. */
void jit_map_parse(struct symbols *symbols, char *text);

/* Appends only the lines that jit_map_parse() would take. */
void jit_map_copy_entries(char *text, struct text *copy);

/*
 * The same for a kallsyms, with `distance` taken from all addresses from `first_moved` on. Modules
 * do not move with the kernel, so they are left out unless the distance is 0.
 */
void kallsyms_copy_entries(char *text, u64 first_moved, u64 distance, struct text *copy);
