/*
 * The DWARF of one binary. libdw is not thread-safe, even for reading, so the units are dealt out
 * among several readers, each with a handle and a lock of its own. Any thread may ask for a unit.
 * Only the units that are asked for are read.
 */
#pragma once

#include <elfutils/libdw.h>
#include <pthread.h>

#include "base/arena.h"
#include "base/cursor.h"
#include "base/dict.h"
#include "base/pool.h"
#include "binary/dwarf/dwarf_trouble.h"
#include "binary/dwarf/raw_die.h"
#include "binary/dwarf/split_units.h"
#include "binary/go/go_table.h"

struct cache_key {
	const void *subject; /* such as the bytes of a DIE */
	const void *kind;    /* any address that the user of the cache owns */
};

struct cached {
	struct cache_key key;
	void *value;
};

/* What is made from a reader's DIEs lasts as long as the debug info, and goes into its arena. */
struct dwarf_reader {
	pthread_mutex_t lock;
	bool is_open, has_met_all_units;
	struct dwarf_file *own, *shared; /* either may be NULL */
	struct split_units split;
	struct raw_units raw;
	DICT(struct cached) cache;
	struct arena arena;
	GAP_TO_NEIGHBOUR;
};

struct unit {
	struct dwarf_reader *reader; /* NULL if there is no unit */
	Dwarf_Die die;		     /* with the lines and the directory */
};

/*
 * NULL if the file has no DWARF. `shared` is the file into which dwz has moved parts of it, or
 * NULL. Both must outlive the result.
 */
struct debug_info *debug_info_create(const struct elf_file *file, const struct elf_file *shared,
				     struct pool *pool);

/* The same for a module, whose sections are at these addresses, by their numbers. */
struct debug_info *debug_info_create_for_module(const struct elf_file *file, const u64 *addresses,
						struct pool *pool);

/* For a Go program without DWARF: it has lines and inlined calls, but no units. */
struct debug_info *debug_info_create_for_go(const struct go_table *table);
void debug_info_destroy(struct debug_info *info);

/*
 * Tells a new debug info where its split DWARF is to be sought, and by which symbols its code is
 * named. The search and the symbols must outlive it.
 */
void debug_info_connect(struct debug_info *info, const struct search *search,
			const struct object *object, const struct symbols *symbols);

/* NULL unless it was created for a Go program. Takes NULL too. */
const struct go_table *debug_info_go_table(const struct debug_info *info);

/* NULL if it has not been told of any. */
const struct symbols *debug_info_symbols(const struct debug_info *info);

/* Whether it has only one unit, without a name or addresses, as `perf inject --jit` writes. */
bool debug_info_is_bare(const struct debug_info *info);

/* Whether any of its units is only the skeleton of a split unit. */
bool debug_info_is_split(const struct debug_info *info);

/* Whether it was linked by lld, mold or gold, which can fold the functions of different units. */
bool debug_info_linker_folds(const struct debug_info *info);
bool linker_may_fold(const struct elf_file *file);

/*
 * A linker leaves the ranges of code that it has dropped at address 0, or at 1 where 0 ends a list.
 * Only a module has real code there.
 */
bool is_dropped_code(const Dwarf_Die *die, u64 start);

/* To be called before any type is read, while no other thread reads. */
void debug_info_prepare_types(struct debug_info *info);

/* To be called by one thread before any location list is read. Others may read DIEs meanwhile. */
void debug_info_prepare_locations(struct debug_info *info);

/* The unit with the code at an address, locked until unit_release(). Takes NULL for `info` too. */
struct unit debug_info_unit(struct debug_info *info, u64 address);
void unit_release(const struct unit *unit);

#define AUTO_RELEASE __attribute__((cleanup(unit_release)))

/* Locks the reader that serves the address, even if no unit is there. The result has no DIE. */
struct unit debug_info_hold(struct debug_info *info, u64 address);

/* Locks a reader that no other worker uses, if there are enough. The result has no DIE. */
struct unit debug_info_hold_for(struct debug_info *info, unsigned worker);
size_t debug_info_reader_count(const struct debug_info *info);

/* The worst of what has been met so far. For a missing file of dwz, it has no path. */
struct dwarf_trouble debug_info_trouble(struct debug_info *info);

/* Whether dwz has moved parts of it to a file that is not at hand. Takes NULL too. */
bool debug_info_lacks_shared(const struct debug_info *info);

/* The same for the files that debug_info_create() would be given. */
bool lacks_shared_dwarf(const struct elf_file *file, const struct elf_file *shared);

/* The number of the reader that debug_info_unit() takes for the address. */
size_t debug_info_reader_of(const struct debug_info *info, u64 address);

/* Any unit through a reader that is held already. It is not to be released. */
struct unit debug_info_unit_in(const struct debug_info *info, struct dwarf_reader *reader,
			       u64 address);

/* Units are dealt into so many lots, whatever the number of workers. */
size_t debug_info_lot_count(const struct debug_info *info);

/* Visits the units of one lot, with or without code, as an item of a job. */
typedef void unit_function(void *data, const struct unit *unit);
void debug_info_each_unit(struct debug_info *info, size_t lot, unsigned worker,
			  unit_function *function, void *data);

/* All readers read the same bytes, so any can find a DIE by the `addr` that another gave it. */
bool reader_die_at(struct dwarf_reader *reader, const void *bytes, Dwarf_Die *die);
bool reader_raw_die_at(struct dwarf_reader *reader, const void *bytes, struct raw_die *die);

/* The root of the unit's functions and types, which split DWARF keeps in another file. */
Dwarf_Die unit_contents(const struct unit *unit);

/* A section of the file that the DIE is in, from an offset on. */
struct cursor die_section(Dwarf_Die *die, enum dwarf_section section, u64 offset);

/* As dwarf_formref_die(), but it also finds the type units of a package. Takes NULL too. */
bool attribute_follow(Dwarf_Attribute *reference, Dwarf_Die *found);

/* As dwarf_ranges(), but it marks a list that cannot be read as damaged. */
ptrdiff_t die_ranges(Dwarf_Die *die, ptrdiff_t next, Dwarf_Addr *base, Dwarf_Addr *start,
		     Dwarf_Addr *end);

/*
 * The place for what is worked out once about a subject; NULL at first. Good until the next call.
 */
static inline void **reader_cache(struct dwarf_reader *reader, const void *subject,
				  const void *kind)
{
	return &dict_add(&reader->cache, { subject, kind })->value;
}

/* A copy, in the reader's arena, of the items of a vector, which is then freed. */
#define reader_keep(reader, v)                                                                     \
	do {                                                                                       \
		void *kept_ = arena_copy(&(reader)->arena, (v)->items,                             \
					 (v)->count * sizeof(typeof(*(v)->items)));                \
		free((v)->items);                                                                  \
		(v)->items = kept_;                                                                \
	} while (0)

/* `child` names a Dwarf_Die that the loop declares. */
#define die_each_child(child, parent)                                                              \
	for (Dwarf_Die child,                                                                      \
	     *at_##child = die_step_arrived(parent, dwarf_child(parent, &(child))) ? &(child)      \
										   : NULL;         \
	     at_##child;                                                                           \
	     at_##child = die_step_arrived(parent, dwarf_siblingof(&(child), &(child))) ? &(child) \
											: NULL)

/* These look in the DIE's origin and declaration too. */
static inline u64 die_number(Dwarf_Die *die, unsigned name, u64 otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0
		       ? value
		       : otherwise;
}

static inline const char *die_string(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static inline bool die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *found)
{
	Dwarf_Attribute attribute;

	return attribute_follow(dwarf_attr_integrate(die, name, &attribute), found);
}
