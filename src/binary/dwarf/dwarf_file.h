/*
 * A libdw handle on debug sections that lie anywhere in memory. libdw knows no path or descriptor
 * for them, and so opens no file of its own accord. Only one thread at a time may use a handle.
 */
#pragma once

#include <elfutils/libdw.h>

#include "binary/dwarf/plain_elf.h"

struct dwarf_file {
	/* libdw reads only ELF files, so this is one, whose sections are empty. It must be first.
	 */
	struct {
		Elf64_Ehdr header;
		Elf64_Shdr sections[DWARF_SECTIONS + 2];
		char names[256];
	} shell;
	Elf *elf;
	Dwarf *dwarf;
	struct span sections[DWARF_SECTIONS];
	struct plain_elf *source;  /* which is told of any damage */
	struct split_units *split; /* for a split unit, where its type units are; otherwise NULL */
};

/* NULL if the sections hold no DWARF. They and their source must outlive the handle. */
struct dwarf_file *dwarf_file_open(struct plain_elf *source,
				   const struct span sections[DWARF_SECTIONS]);

/* Takes NULL too. */
void dwarf_file_close(struct dwarf_file *file);

struct dwarf_file *dwarf_file_of(Dwarf_CU *unit);

/* Steps through the units, from *unit == NULL on. Stops at damage, and marks it. Takes NULL too. */
bool dwarf_file_next_unit(struct dwarf_file *file, Dwarf_CU **unit, Dwarf_Die *root);

/* The same without checking the root, for which libdw would parse and keep its abbreviations. */
bool dwarf_file_next_header(struct dwarf_file *file, Dwarf_CU **unit, Dwarf_Die *root);

/* libdw finds a DIE by its address only in the units that it has met. Takes NULL too. */
void dwarf_file_meet_units(struct dwarf_file *file);

void die_mark_damaged(const Dwarf_Die *die, enum dwarf_section section);

/* Takes the result of a step from `die` to a child or sibling, and tells whether there is one. */
static inline bool die_step_arrived(const Dwarf_Die *die, int result)
{
	if (result < 0)
		die_mark_damaged(die, DEBUG_INFO);
	return result == 0;
}
