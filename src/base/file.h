/*
 * File helpers: reads and writes that retry until they are complete, and safe opening of paths that
 * come from a recording. Failures set errno.
 */
#pragma once

#include <unistd.h>

#include "base/text.h"

/* Opens a regular file for reading, or returns -1. Never waits on a FIFO or opens a device. */
int file_open_regular(const char *path);

/*
 * Like file_open_regular(), for an untrusted path. Fails with EFBIG if the file is sparse and has
 * more than 1 GB of holes.
 */
int file_open_dense(const char *path);

/* Returns a template for mkostemps() in $TMPDIR, or else in /tmp. The caller frees it. */
char *file_temporary_template(const char *suffix);

/* Creates an empty, unlinked temporary file and returns its descriptor, or -1. */
int file_create_temporary(void);

/* Returns a path that opens the same file as the descriptor. The caller frees it. */
char *file_descriptor_path(int fd);

/* Whether `path` is `folder` or lies beneath it, going by the text alone. */
bool path_is_within(const char *path, const char *folder);

/* Follows links. False if either file does not exist. */
bool paths_are_same_file(const char *a, const char *b);

/*
 * Whether some users may not read the file, by its own permissions or those of a folder above it.
 * The folders that hold `visited`, which is a resolved path or NULL, count as open to all.
 */
bool file_is_private(const char *path, const char *visited);

/* Whether the file belongs to this user or to root, and so was not planted by somebody else. */
bool file_is_trusted(int fd);

/* Returns the modification time in seconds since the epoch, or 0 if it is unknown. */
s64 file_modified(int fd);

/* Returns the same as a date of date.h. */
s64 file_write_date(int fd);

bool file_set_modified(int fd, s64 seconds);

/*
 * Returns the date of the last change to the file or its inode. Unlike the
 * modification time, it cannot be set back, as `cp -p` and package managers do.
 */
s64 file_change_date(int fd);

/* Identifies a file on one machine, whatever its path. Unknown members are 0. */
struct file_identity {
	u64 device, inode, generation;
};

/*
 * Returns an unknown identity on file systems whose inode numbers are not stable, or differ from
 * the numbers that the kernel reports for mappings.
 */
struct file_identity file_identify(int fd);

/*
 * Returns true only if a file from file_identify() is certainly not the one of a mapping. A file on
 * a disk can appear under several device numbers, so those prove nothing there.
 */
bool file_identities_differ(const struct file_identity *mapped, const struct file_identity *found);

/* Adds all of a file to `text`. Fails with EFBIG past `limit` bytes. */
bool file_read_all(int fd, size_t limit, struct text *text);
bool file_read_path(const char *path, size_t limit, struct text *text);

/* Fails with ENODATA if the file ends first. */
bool file_read_at(int fd, void *bytes, size_t size, u64 offset);
bool file_write(int fd, const void *bytes, size_t size);

/* Copies everything from the current position of `from` to its end. */
bool file_copy(int from, int to);

static inline void file_close_at(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

#define AUTO_CLOSE __attribute__((cleanup(file_close_at)))
