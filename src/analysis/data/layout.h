/*
 * Layouts: data types with the cost of each member, as plain data for views. Any thread may build a
 * layout.
 */
#pragma once

#include "analysis/code/costs.h"
#include "profile/typing.h"

struct hot_type {
	const struct data_type *type;
	const struct object *object;
	struct cost *costs; /* by series */
	id_vector locations;
};

struct hot_types {
	const struct typing *typing;
	const struct costs *costs;
	VECTOR(struct hot_type) all; /* hottest first */
	struct arena arena;
};

void hot_types_init(struct hot_types *types, const struct typing *typing,
		    const struct costs *costs);

/* Like that, for the types with the name, whose samples include those of the types that embed them.
 */
void hot_types_init_named(struct hot_types *types, const struct typing *typing,
			  const struct costs *costs, const char *name);
void hot_types_deinit(struct hot_types *types);

/*
 * Whether the type has the name that the user typed, which may omit "struct", namespaces and
 * template arguments.
 */
bool type_is_called(const struct data_type *type, const char *typed);

/* An access's own type, or that of a member on its path. */
struct accessed_part {
	const struct data_type *type; /* never an array; NULL after the last */
	u8 depth;
	s64 offset; /* of the access, within the part */
};

struct accessed_part accessed_part_first(const struct access *access);

/* Moves on to the member that holds the access. After the innermost, the type becomes NULL. */
void accessed_part_descend(struct accessed_part *part, const struct access *access);

/* Returns the access's own type or the outermost struct on its path with the name, or else NULL. */
const struct data_type *accessed_type_called(const struct access *access, const char *name);

/* The instructions of one source line, or one instruction without a line, that touch a member. */
struct toucher {
	struct site site; /* the costliest of the instructions */
	struct source_line line;
	u64 period; /* of the lead series */
	bool reads, writes;
};

enum layout_row_kind {
	LAYOUT_MEMBER,
	LAYOUT_OPENING, /* the start of a type whose members follow */
	LAYOUT_CLOSING,
	LAYOUT_HOLE,
	LAYOUT_CACHE_LINE, /* marks the cache line in which the next row starts */
};

struct layout_row {
	enum layout_row_kind kind;
	u32 depth;
	u64 offset, size;
	const struct data_type *type;
	const struct member *member; /* NULL for the whole type */
	struct cost *costs;	     /* by series */
	u64 read, written;	     /* periods of the lead series; an instruction may do both */
	struct slice touchers;	     /* costliest first; excludes those shown at its members */
	struct slice locations;	     /* of all the samples in `costs` */
	bool is_touched;	     /* it has touchers, even if the layout does not list them */
};

#define UNNAMED_VARIABLE "(unnamed)" /* the row of a scalar's accesses that have no name */

struct layout {
	const struct hot_types *types;
	const struct hot_type *hot;
	VECTOR(struct layout_row) rows;
	VECTOR(struct toucher) touchers;
	id_vector locations;
	u64 line;	       /* the cache line that the rows have reached */
	struct interner names; /* of a scalar's variables */
	struct arena arena;
	bool has_variables; /* which take the place of a scalar's members */
	bool skips_touchers, skips_unsampled;
};

void layout_init(struct layout *layout, const struct hot_types *types, const struct hot_type *hot);

/* Lists no touchers, whose source lines take most of the time. */
void layout_init_without_touchers(struct layout *layout, const struct hot_types *types,
				  const struct hot_type *hot);

/* The layout of the same type with only the samples at one of its locations, and only the members
 * that they reach. It lists no touchers. */
void layout_init_for_access(struct layout *layout, const struct layout *whole, u32 location);
void layout_deinit(struct layout *layout);

/* Appends the type's name with its array lengths, such as "char[4][16]". */
void type_format_with_lengths(const struct data_type *type, struct text *text);
