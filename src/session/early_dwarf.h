/*
 * Loads the DWARF of some binaries while the samples are still being counted. Inflating a large
 * section cannot be divided, so after the counting it would leave the other workers idle. A zeroed
 * struct loads nothing. Only the thread that owns the pool may change it.
 */
#pragma once

#include "base/pool.h"
#include "binary/image/image.h"

struct early_dwarf {
	bool is_wanted; /* the DWARF of every binary in a stack is sure to be read */
	VECTOR(struct image *) images;
	struct job loading;
};

bool early_dwarf_has(const struct early_dwarf *early, const struct image *image);

/* Adds an image unless it is there already. Call this only while `is_wanted` is set. */
void early_dwarf_add(struct early_dwarf *early, struct image *image);

/* Does nothing without images. Otherwise no more are wanted. */
void early_dwarf_start(struct early_dwarf *early, struct pool *pool);

/* Helps with what is left to load, and leaves the struct zeroed. */
void early_dwarf_finish(struct early_dwarf *early, struct pool *pool);
