/* Where the split DWARF of a binary may be. Its files are told apart by the ids of their units. */
#pragma once

#include "base/arena.h"
#include "binary/find/search.h"

/* All zeroes means that .dwo files are sought only where they were compiled. */
struct split_places {
	const struct search *search;
	string_vector packages; /* the paths that a .dwp file may have */
	string_vector folders;	/* of the binary and its debug file, each ending with a slash */
	const char *container;	/* the root directory of its process, or NULL */
	struct arena arena;
};

/* `dwarf` is the file with the skeleton units. The search must outlive the places. */
void split_places_init(struct split_places *places, const struct search *search,
		       const struct object *object, const struct elf_file *dwarf);
void split_places_deinit(struct split_places *places);

/* The archive that the files may be in, or NULL. */
const struct tarball *split_places_archive(const struct split_places *places);

/*
 * Lists the paths that a .dwo file may have, given its name and the directory of the compiler,
 * which may be NULL. The first path is where it was written. The strings go into the arena.
 */
void split_places_list(const struct split_places *places, const char *directory, const char *name,
		       string_vector *paths, struct arena *arena);
