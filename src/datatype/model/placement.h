/*
 * Where a compiler puts the members of a struct, by the System V ABI. Go, and Rust with repr(C),
 * follow the same rules.
 */
#pragma once

#include "datatype/model/declaration.h"

/* A struct that is being laid out. */
struct placement {
	const struct type_syntax *whole;
	u64 end; /* in bits, of the members so far */
	u64 alignment;
};

static inline bool is_alignment(u64 number)
{
	return number && !(number & (number - 1)) && number <= BIT(28);
}

/* Starts after the bases and the vtable pointer. */
struct placement placement_start(const struct type_syntax *whole);

/* Adds a data member, and returns its position in bits. */
u64 placement_add(struct placement *placement, const struct declared_member *member);

u64 placement_size(const struct placement *placement);

/* The bytes up to the end of a base's data, after which other members may lie. */
u64 placement_data_size(const struct type_syntax *class);

/* A member's alignment without any that is stated for the member itself, and with it. */
u64 placement_usual_alignment(const struct type_syntax *whole,
			      const struct declared_member *member);
u64 placement_alignment(const struct type_syntax *whole, const struct declared_member *member);

/*
 * Debug info leaves out packing and unnamed bit-fields, and BTF leaves out alignment too. This
 * finds the simplest attributes that give a struct or union its offsets and its size, and sets its
 * alignment. If there are none, it marks the type as irregular.
 */
void placement_infer_rules(struct type_syntax *whole);
