/* A file that a command writes on request. It appears whole or not at all. */
#pragma once

#include "base/output.h"

struct output_file {
	struct output output; /* write to this */
	const char *path;
	char *draft; /* the name that it has until it is whole, or NULL if it is written in place */
};

/*
 * Refuses to replace a recording or an archive. Only its owner can read a private file, even one
 * that existed before. After a success, call output_file_close(). Only one may be open at a time.
 */
struct error *output_file_open(struct output_file *file, const char *path, bool is_private);

/* The same for an archive, which may replace another. */
struct error *output_file_open_archive(struct output_file *file, const char *path, bool is_private);

/* Takes the outcome of making the contents, and returns the first failure of all. */
struct error *output_file_close(struct output_file *file, struct error *outcome);

/* For output that must appear as it is made. This too refuses to write over a recording. */
struct error *output_file_open_log(const char *path, bool appends, int *fd);
