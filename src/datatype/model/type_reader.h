/*
 * Builds data types from DIEs, and caches them in the DWARF reader. The caller holds that reader's
 * lock.
 */
#pragma once

#include "binary/dwarf/debug_info.h"
#include "datatype/model/data_type.h"

struct type_reader {
	struct dwarf_reader *reader;
	const struct program_index *index; /* defines the structs that a unit only declares */
};

/* The type that a variable, member or function has. NULL for void. */
struct data_type *type_of_die(const struct type_reader *types, struct raw_die *typed);

struct data_type *type_defined_by(const struct type_reader *types, struct raw_die *die);
