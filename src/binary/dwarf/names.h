/* The names of functions and types, with the namespaces and classes around them. */
#pragma once

#include "base/text.h"
#include "binary/dwarf/debug_info.h"

/* Whether the DIE's unit is in C, where names have no scopes. */
bool die_is_in_c(Dwarf_Die *die);
bool language_is_c(u64 language);

/* Adds "outer::inner::" for the scopes around a declaration. The reader must be held. */
void die_format_scopes(struct dwarf_reader *reader, Dwarf_Die *die, struct text *text);

/* Printable, and as the function's symbol would be named. It goes into the reader's arena. */
const char *die_function_name(struct dwarf_reader *reader, Dwarf_Die *function, bool demangles);
