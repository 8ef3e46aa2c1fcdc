/* The functions that were inlined at an address. Any thread may ask. */
#pragma once

#include "base/vector.h"
#include "binary/dwarf/lines.h"
#include "binary/symbols/symbols.h"

/* It lasts as long as the debug info. */
struct inlined_call {
	const char *function; /* printable */
	struct source_line call;
	const struct inlined_call *outer; /* NULL if the caller is a real function */
};

/* The innermost, or NULL. */
const struct inlined_call *inlines_find(struct debug_info *info, u64 address, bool demangles);

/* The one symbol for all the calls of a function that are inlined into `host`. */
const struct symbol *inlines_symbol(struct debug_info *info, const struct symbol *host,
				    const char *function);

/* Where the real function at the address is defined. */
struct source_line inlines_function_line(struct debug_info *info, u64 address);

struct function_definition {
	const char *name; /* mangled where it can be, and never that of a clone; may be NULL */
	struct source_line line;
};

typedef VECTOR(struct function_definition) function_definition_vector;

/* Adds the real function at the address, and all that are inlined there. Takes NULL for `info`. */
void inlines_list_definitions(struct debug_info *info, u64 address,
			      function_definition_vector *definitions);
