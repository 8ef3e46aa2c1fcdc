/*
 * The tracker learns about a program only through a source, which is the program's DWARF or a
 * kernel's BTF. An *entry* is a source's own handle for a variable or a struct, as the program
 * index stores it. This header is private to its folder.
 */
#pragma once

#include "base/vector.h"
#include "datatype/model/data_type.h"

struct tracker;

struct code_range {
	u64 start, end;
};

typedef VECTOR(struct code_range) code_range_vector;

struct callee {
	bool is_known, never_returns;
	struct data_type *returned;
	const void *entry; /* for parameter_of(), or NULL */
};

struct source {
	/* Takes the lock that guards the types. The hooks below may be called only in between. */
	void (*lock)(struct tracker *tracker);
	void (*unlock)(struct tracker *tracker);

	/* Lists the code of the tracker's function, starting with the part that is entered. */
	void (*find_parts)(const struct tracker *tracker, code_range_vector *parts);

	/* Fills in the tracker's variables, once its steps have been decoded. */
	void (*read_variables)(struct tracker *tracker);

	struct callee (*callee_at)(const struct tracker *tracker, u64 address);

	/* The result has no address. Both of these take NULL too. */
	struct variable (*variable_of)(const struct tracker *tracker, const void *entry);
	struct data_type *(*struct_of)(const struct tracker *tracker, const void *entry);

	/* Returns the type of a callee's parameter, or NULL after the last or if it is unknown. */
	struct data_type *(*parameter_of)(const struct tracker *tracker, const void *callee,
					  size_t position);
};

extern const struct source dwarf_source, btf_source;
