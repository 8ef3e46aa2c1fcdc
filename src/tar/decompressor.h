/*
 * Reads a file that is plain, or compressed with zstd, gzip or xz. libarchive could do that, but it
 * does not check gzip's checksum, and it follows nested compression without any limit. This header
 * is private to its folder.
 */
#pragma once

#include "base/error.h"

/* Whether a file that begins with these bytes is compressed in one of those ways. */
bool decompressor_knows(struct span start);

/* Reads from the start of the file. The caller still owns `fd`. */
struct decompressor *decompressor_create(int fd);
void decompressor_destroy(struct decompressor *state);

/*
 * The block is valid until the next call. An empty one means that the file has ended, and that its
 * checksums were right.
 */
struct error *decompressor_next(struct decompressor *state, struct span *block);
