/*
 * Finds the loads that begin an update, as in the three instructions of `x++`. The load waits for
 * the cache line and the store does not, so a timer samples the load and hardly ever the store.
 */
#pragma once

#include "binary/image/image.h"

/* Whether the instructions after the one at the address always store to what it has loaded. */
bool load_begins_update(struct image *image, u64 address);
