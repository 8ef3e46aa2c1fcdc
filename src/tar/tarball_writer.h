/* Writes a compressed tar file that tarball.h will accept. Names must be plain. One thread only. */
#pragma once

#include "base/error.h"

enum tar_compression {
	TAR_ZSTD,
	TAR_GZIP,
	TAR_XZ,
	TAR_PLAIN
};

struct tar_options {
	enum tar_compression compression;
	unsigned threads;
	bool is_private; /* so only their owner can read the files once they are unpacked */
};

struct tar_entry {
	const char *name;
	s64 modified;
	u64 size;		      /* of the contents that tarball_writer_append() will add */
	const char *link, *hard_link; /* one of these may be a target, instead of contents */
};

struct tarball_writer;

/* Chooses by the ending of a file's name, and takes zstd for an unknown one. */
struct error *tar_compression_of(const char *path, enum tar_compression *compression);

/* The caller still owns `fd`. Call tarball_writer_close() even after a failure. */
struct error *tarball_writer_open(struct tarball_writer **result, int fd,
				  const struct tar_options *options);

struct error *tarball_writer_add(struct tarball_writer *writer, const struct tar_entry *entry);
struct error *tarball_writer_append(struct tarball_writer *writer, struct span contents);

/*
 * Takes the outcome of adding the entries, and returns the first failure of all. After a failure
 * the file gets no proper end. Sets `size` to the bytes that were written.
 */
struct error *tarball_writer_close(struct tarball_writer *writer, struct error *outcome, u64 *size);
