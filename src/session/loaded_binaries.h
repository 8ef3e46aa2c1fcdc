/*
 * All that has been read from this machine's binaries. It is shared by every reading of a recording
 * and by all the recordings of a diff, so that each build is loaded once.
 */
#pragma once

#include "base/pool.h"
#include "binary/image/image.h"
#include "tar/tarball.h"

struct loaded_binaries {
	struct debuginfod *servers;
	struct process_maps *maps;
	tarball_vector archives;
	struct image_cache *images;
	VECTOR(struct program_index *) program_indexes;
};

struct loaded_binaries *loaded_binaries_create(void);

/* Accepts NULL. All the sessions that use the binaries must have been closed. */
void loaded_binaries_destroy(struct loaded_binaries *binaries);

/*
 * Returns the image's program index. The first call builds it on all workers, so only the thread
 * that owns the pool may call this.
 */
const struct program_index *loaded_binaries_index(struct loaded_binaries *binaries,
						  struct image *image, struct pool *pool);

/*
 * Sets `archive` to the archive at an input's path, or to NULL if the input is none. Each archive
 * is unpacked once, and lasts as long as the binaries.
 */
struct error *loaded_binaries_archive(struct loaded_binaries *binaries, const char *path,
				      bool force, const struct tarball **archive);
