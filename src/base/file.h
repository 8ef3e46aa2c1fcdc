/* Whole reads and writes, and opening paths that come from a recording. Failures set errno. */
#pragma once

#include <unistd.h>

#include "base/text.h"

/* Opens a regular file for reading, or returns -1. Never waits on a FIFO or opens a device. */
int file_open_regular(const char *path);

/* The same for a path that is not the user's own: fails with EFBIG past 1 GB of holes. */
int file_open_dense(const char *path);

/* For mkostemps(): a path in $TMPDIR, or else /tmp, which the caller frees. */
char *file_temporary_template(const char *suffix);

/* An empty file there, without a name; -1 on failure. */
int file_create_temporary(void);

/* Whether the file belongs to this user or to root, and so was not planted by somebody else. */
bool file_is_trusted(int fd);

/* In seconds since the epoch; 0 if it cannot be told. */
s64 file_modified(int fd);

/* Which file it is on its machine, whatever its path. What is not known is 0. */
struct file_identity {
	u64 device, inode, generation;
};

/* Unknown on file systems whose numbers do not last, or are not those that mappings show. */
struct file_identity file_identify(int fd);

/* True only if that is certain. One file can show under several devices, so they prove nothing. */
bool file_identities_differ(const struct file_identity *a, const struct file_identity *b);

/* Adds all of a file to `text`. Fails with EFBIG past `limit` bytes. */
bool file_read_all(int fd, size_t limit, struct text *text);
bool file_read_path(const char *path, size_t limit, struct text *text);

/* Fails with ENODATA if the file ends first. */
bool file_read_at(int fd, void *bytes, size_t size, u64 offset);
bool file_write(int fd, const void *bytes, size_t size);

/* Copies all that is left to be read. */
bool file_copy(int from, int to);

static inline void file_close_at(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

#define AUTO_CLOSE __attribute__((cleanup(file_close_at)))
