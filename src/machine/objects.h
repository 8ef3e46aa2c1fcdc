/*
 * The distinct objects that were ever mapped, and the rules that turn an mmap record into an
 * object. An object's id is its index. Any number of threads may read as long as no thread adds an
 * object.
 */
#pragma once

#include "base/interner.h"
#include "binary/object.h"
#include "machine/address_space.h"
#include "perfdata/header.h"
#include "perfdata/side_band.h"

struct objects {
	VECTOR(struct object *) all; /* the objects never move */
	u32 kernel;		     /* NO_ID until it is mapped */
	struct interner identities, names;
	struct arena arena;
	struct text scratch;

	/* The header's list of build ids, by path. */
	struct interner build_paths;
	VECTOR(struct build_id) builds;
	size_t builds_taken;
	const char *kernel_path;
	bool kernel_is_x86_64;
};

void objects_init(struct objects *objects);
void objects_deinit(struct objects *objects);

/* Imports the build ids that were added to the header since the last call. */
void objects_take_builds(struct objects *objects, const struct header *header);

/* Imports an object of another recording, and returns its id in this one. */
u32 objects_adopt(struct objects *objects, const struct object *object);

/* Returns the id of the placeholder with this name, which is added if it is new. */
u32 objects_placeholder(struct objects *objects, const char *name);

/* Whether it is executable memory that the process's JIT map names. */
bool mmap_is_of_jit_code(const struct mmap_record *mmap);

/* These add the object if it is new. A record that maps nothing gives an empty mapping. */
struct mapping objects_map_user(struct objects *objects, const struct side_band *record, u64 time);
struct mapping objects_map_kernel(struct objects *objects, const struct mmap_record *mmap);
struct mapping objects_map_kernel_function(struct objects *objects, const char *name, u64 start,
					   u64 size);
