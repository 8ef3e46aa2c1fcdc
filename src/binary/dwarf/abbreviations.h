/* A table of .debug_abbrev, parsed so that an attribute can be found without reading the others. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"

enum {
	SIZE_VARIES = UINT8_MAX
};

/* What the sizes of a unit's forms depend on. */
struct unit_format {
	u8 address_size, offset_size;
	u16 version;
};

struct attribute_spec {
	u16 name, form;

	/*
	 * The distance of its value from the DIE's first, if no size before it varies. For an
	 * implicit constant, that from the abbreviation's `bytes`.
	 */
	u16 place;
	u8 size; /* or SIZE_VARIES */
};

struct abbreviation {
	u64 code;
	u64 names; /* a bit for the name of each attribute, modulo 64 */
	const u8 *bytes;
	const struct attribute_spec *specs;
	u16 tag;
	u16 fixed_size;	       /* of the first `fixed_count` values */
	u8 count, fixed_count; /* of all specs, and of those before the first whose size varies */
	bool has_children;
	bool ends_with_sibling; /* its last value is a DW_AT_sibling of four bytes */
};

struct abbreviations {
	const struct abbreviation *items; /* by code */
	size_t count;
};

/* Reads the table at the cursor into the arena. A damaged table keeps what precedes the damage. */
struct abbreviations abbreviations_read(struct cursor *at, struct unit_format format,
					struct arena *arena);

/* Returns NULL if there is none with the code. */
const struct abbreviation *abbreviations_search(const struct abbreviations *table, u64 code);

/* Compilers number their abbreviations from 1 without gaps. */
static inline const struct abbreviation *abbreviations_find(const struct abbreviations *table,
							    u64 code)
{
	return code - 1 < table->count && table->items[code - 1].code == code
		       ? &table->items[code - 1]
		       : abbreviations_search(table, code);
}

/* Moves the cursor past a value. An unknown form makes the cursor fail. */
void form_skip(struct cursor *at, u64 form, struct unit_format format);
