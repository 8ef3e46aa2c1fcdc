/* An archive is a tar file with a recording, and with the files that its analysis needs. */
#pragma once

#include "tar/tarball.h"

/* The name of the recording in it, which is a file or a directory. */
#define ARCHIVED_RECORDING "perf.data"

/* What tarball_name() is for the archive that is opened by this path. */
const char *archive_name(const char *path);

/*
 * Unpacks the file at `path`, or standard input for "-", if it is an archive. Otherwise sets
 * `archive` to NULL and consumes nothing. `force` is as for reader_open(). Errors name the file.
 */
struct error *archive_open_if_any(const char *path, bool force, struct tarball **archive);
