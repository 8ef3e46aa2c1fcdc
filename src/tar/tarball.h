/*
 * A tar file that has been read and checked as a whole. Its contents lie in temporary files that
 * have no names, so nothing in it decides where anything is written, and nothing outlasts the
 * program. Any thread may look members up and open them.
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"

/* The bytes that tarball_is_recognised() wants to see. */
enum {
	TARBALL_SIGNATURE_SIZE = 512
};

struct tarball;
typedef VECTOR(struct tarball *) tarball_vector;

/* Whether a file that begins with these bytes is a tar file, or is compressed as one may be. */
bool tarball_is_recognised(struct span start);

/* Unlike tarball_is_recognised(), this looks beneath the compression. */
bool file_is_tarball(int fd);

/* How many bytes a file of this size may unpack to. */
u64 tarball_size_limit(u64 packed_size);

/* Whether a name is relative and short enough for a path, and has no part that is empty, "." or
 * "..". */
bool tarball_name_is_plain(const char *name);

/*
 * Reads a regular file, which the caller still owns. Refuses one that is damaged or past a limit,
 * or that has a path or a link which leads outside it. Sets `result` only on success.
 */
struct error *tarball_open(int fd, const char *name, struct tarball **result);

/* Accepts NULL. */
void tarball_close(struct tarball *tarball);

const char *tarball_name(const struct tarball *tarball);

/* These take plain names, and follow links. Only regular files count. */
bool tarball_has(const struct tarball *tarball, const char *name);

/* Returns a new descriptor, with the member's date and a position of its own, or -1. */
int tarball_open_member(const struct tarball *tarball, const char *name);

/* Returns the contents of a member that can be had without opening it, or else an empty span. */
struct span tarball_member_in_memory(const struct tarball *tarball, const char *name);
s64 tarball_member_modified(const struct tarball *tarball, const char *name);

/* Appends the names that begin with `start`. They last as long as the tarball. */
void tarball_list(const struct tarball *tarball, const char *start, string_vector *names);
