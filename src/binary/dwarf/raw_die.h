/*
 * DIEs, read straight from their bytes. libdw takes a lock to find each DIE's abbreviation and
 * parses that again for each attribute, which is most of the cost of a walk over many DIEs. Here
 * each table of abbreviations is parsed once. libdw still finds the units and interprets the
 * values, so the caller holds the lock of the reader that the DIEs come from.
 */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/dict.h"
#include "binary/dwarf/abbreviations.h"

/* The units that have been met. A zeroed struct has none. */
struct raw_units {
	DICT(struct known_unit) all;
	DICT(struct known_table) tables;
	const struct raw_unit **recent; /* by a few bits of the address of any of their DIEs */
	u64 table_bytes, unit_bytes;	/* that have been met */
	struct arena arena;
};

struct raw_unit {
	struct raw_units *units;
	Dwarf_CU *handle;
	const u8 *start, *end; /* with its header */
	struct span info;      /* the section that references between units lead into */
	struct unit_format format;
	bool is_big_endian;
	bool is_in_c;
	struct abbreviations abbreviations;
};

/* A DIE that cannot be read has the tag 0, and neither attributes nor children. */
struct raw_die {
	const u8 *bytes; /* as `addr` in a Dwarf_Die */
	const u8 *values;
	const u8 *end; /* of its descendants; NULL until they have been walked */
	const struct abbreviation *abbreviation;
	const struct raw_unit *unit;
};

/* Ends the life of their DIEs too. */
void raw_units_deinit(struct raw_units *units);

struct raw_die raw_die_of(struct raw_units *units, const Dwarf_Die *die);

/* Finds a DIE by its bytes. May fail for any DIE, and always does if its unit has not been met. */
bool raw_die_recall(struct raw_units *units, const void *bytes, struct raw_die *die);

/* Returns the same DIE for the functions of libdw. */
static inline Dwarf_Die raw_die_handle(const struct raw_die *die)
{
	return (Dwarf_Die){ .addr = (void *)die->bytes, .cu = die->unit->handle };
}

static inline int raw_die_tag(const struct raw_die *die)
{
	return die->abbreviation->tag;
}

/* Returns NULL if the DIE lacks the attribute. */
static inline const struct attribute_spec *raw_die_spec(const struct raw_die *die, unsigned name)
{
	const struct abbreviation *abbreviation = die->abbreviation;

	for (u8 i = 0; abbreviation->names & BIT(name % 64) && i < abbreviation->count; i++) {
		if (abbreviation->specs[i].name == name)
			return &abbreviation->specs[i];
	}
	return NULL;
}

static inline bool raw_die_has(const struct raw_die *die, unsigned name)
{
	return raw_die_spec(die, name);
}

/* As dwarf_attr(). */
Dwarf_Attribute *raw_die_attribute(const struct raw_die *die, unsigned name,
				   Dwarf_Attribute *found);

/* Returns 0 if the DIE lacks the attribute. */
u64 raw_die_own_number(const struct raw_die *die, unsigned name);
bool raw_die_follow_own(const struct raw_die *die, unsigned name, struct raw_die *found);

/* These look in the DIE's origin and declaration too. `found` may be the DIE itself. */
bool raw_die_inherits(const struct raw_die *die, unsigned name);
u64 raw_die_number(const struct raw_die *die, unsigned name, u64 otherwise);
const char *raw_die_string(const struct raw_die *die, unsigned name);
bool raw_die_follow(const struct raw_die *die, unsigned name, struct raw_die *found);

static inline const char *raw_die_name(const struct raw_die *die)
{
	return raw_die_string(die, DW_AT_name);
}

/* Each returns whether there is such a child. Damage ends the children, and is marked in the file.
 */
bool raw_die_first_child(struct raw_die *parent, struct raw_die *child);
bool raw_die_next_child(struct raw_die *parent, struct raw_die *child);

/* `child` names a `struct raw_die` that the loop declares. */
#define raw_die_each_child(child, parent)                                                          \
	for (struct raw_die child,                                                                 \
	     *at_##child = raw_die_first_child(parent, &(child)) ? &(child) : NULL;                \
	     at_##child; at_##child = raw_die_next_child(parent, &(child)) ? &(child) : NULL)
