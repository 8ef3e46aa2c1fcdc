/*
 * What is kept from reading a type so that its members can be read later. This header is private to
 * its folder.
 */
#pragma once

#include "datatype/model/type_reader.h"

enum {
	DEEPEST_TYPE = 64
};

#define LARGEST_TYPE BIT(40)

struct type_origin {
	struct type_reader types;
	Dwarf_Die die;
	struct data_type *meaning; /* for a typedef, the type that it names */

	/* A type from BTF has these instead of a DIE. */
	struct btf_reader *btf;
	u32 btf_id;
};

typedef VECTOR(struct member) member_vector;

/* Adds the members of a struct from BTF. */
void btf_members_read(member_vector *members, const struct type_origin *origin);

/*
 * Sets the offset and the bits of a member whose `size` is that of its type. Returns false for a
 * static member, and for a virtual base, whose offset varies at run time.
 */
bool member_read_place(struct member *member, struct raw_die *die);
