/*
 * Compilers for arm64 give thread-local variables no location in DWARF. Their offsets come from the
 * symbol table instead, and a symbol is paired with the one variable that has its name and its
 * size.
 */
#pragma once

#include "binary/dwarf/debug_info.h"
#include "binary/image/image.h"

struct thread_symbol {
	u64 key; /* a hash of the variable's unqualified name */
	u64 offset, size;
	bool is_ambiguous;
};

typedef DICT(struct thread_symbol) thread_symbol_dict;

void thread_symbols_read(thread_symbol_dict *symbols, struct image *image);

/* Returns the symbol that may belong to a variable without a location, or NULL. */
const struct thread_symbol *thread_symbols_match(const thread_symbol_dict *symbols,
						 struct raw_die *variable);
