/*
 * The debug sections of an ELF file, without compression. libdw inflates them anew for each
 * handle, slowly, and its older releases know no zstd. So that is done here, once.
 */
#pragma once

#include <stdatomic.h>

#include "base/pool.h"
#include "base/vector.h"
#include "binary/elf/elf_file.h"

enum dwarf_section {
	DEBUG_INFO,
	DEBUG_TYPES,
	DEBUG_ABBREV,
	DEBUG_LINE,
	DEBUG_LINE_STR,
	DEBUG_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_ADDR,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_LOC,
	DEBUG_LOCLISTS,
	DEBUG_CU_INDEX,
	DEBUG_TU_INDEX,
	DWARF_SECTIONS
};

extern const char *const dwarf_section_names[DWARF_SECTIONS];

struct packed_section {
	enum dwarf_section kind;
	size_t number; /* in the file */
	struct span bytes;
	u32 compression; /* 0 for none */
	u64 size;	 /* once inflated */
	u8 *plain;	 /* where it is still to be inflated to, or NULL */
};

struct plain_elf {
	const struct elf_file *file;
	struct span sections[DWARF_SECTIONS];
	void *blocks[DWARF_SECTIONS]; /* for those that are not simply a part of the file */
	VECTOR(struct packed_section) parts;
	bool is_relocated;   /* it is of a module, so each section has a block */
	bool is_too_large;   /* to inflate, and so it is empty */
	atomic_uint damaged; /* a bit for each section in which a fault has been met so far */
};

/*
 * `is_split` chooses the sections of a .dwo file or a package. A section that cannot be inflated
 * is marked as damaged. The file must outlive the result. Without a pool, this thread does it all.
 */
void plain_elf_init(struct plain_elf *plain, const struct elf_file *file, bool is_split,
		    struct pool *pool);
void plain_elf_deinit(struct plain_elf *plain);

/* Links the DWARF of a module, whose sections are at these addresses, by their numbers. */
void plain_elf_relocate(struct plain_elf *plain, const u64 *addresses);

/* Location lists are a quarter of the bytes and seldom needed, so only this inflates them. */
void plain_elf_fill_locations(struct plain_elf *plain);

/* Any thread may call this. */
static inline void plain_elf_mark_damaged(struct plain_elf *plain, enum dwarf_section section)
{
	plain->damaged |= BIT(section);
}

/* Tells how a section is stored, without inflating it. A missing section has the size 0. */
struct packed_section packed_section_named(const struct elf_file *file, const char *name);

/* The bytes of one section, inflated if need be into *block, which the caller frees. */
struct span plain_section(const struct elf_file *file, const char *name, void **block);
