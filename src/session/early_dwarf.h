/*
 * Loads the DWARF of some binaries while the samples are still being counted. Inflating a large
 * section cannot be divided, so after the counting it would leave the other workers idle. A zeroed
 * struct loads nothing. Only the thread that owns the pool may change it.
 */
#pragma once

#include "base/pool.h"
#include "binary/image/image.h"

struct early_dwarf {
	/* Set this if the DWARF of every binary in a stack will be read. Loading clears it. */
	bool takes_images;
	VECTOR(struct image *) images;
	struct job loading;
};

bool early_dwarf_has(const struct early_dwarf *early, const struct image *image);

/* Adds an image unless it is there already. Call this only while `takes_images` is set. */
void early_dwarf_add(struct early_dwarf *early, struct image *image);

/* Starts to load the images, if there are any yet. After that, no more can be added. */
void early_dwarf_start(struct early_dwarf *early, struct pool *pool);

/* Helps with what is left to load, and leaves the struct zeroed. */
void early_dwarf_finish(struct early_dwarf *early, struct pool *pool);
