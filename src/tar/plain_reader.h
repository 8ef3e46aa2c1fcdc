/*
 * Reads the plain bytes of a file that may be compressed with zstd, gzip or xz. libarchive could do
 * that, but it does not check gzip's checksum, and it follows nested compression without any limit.
 * This header is private to its folder.
 */
#pragma once

#include "base/error.h"

/* Reads from the start of the file. The caller still owns `fd`. */
struct plain_reader *plain_reader_create(int fd);
void plain_reader_destroy(struct plain_reader *reader);

/*
 * The block is valid until the next call. An empty one means that the file has ended, and that its
 * checksums were right.
 */
struct error *plain_reader_next(struct plain_reader *reader, struct span *block);
