/*
 * The file that a recording goes to. An earlier recording there becomes PATH.old, but all can be
 * put back until it is certain that the new one has begun. The new file is for its owner alone.
 */
#pragma once

#include <signal.h>

#include "base/error.h"

struct destination {
	const char *path;
	int fd; /* for the caller to write to and close */

	char *old_path;
	const char *displaced; /* the one of the two paths whose file is to go, or NULL */
	char *parking;	       /* the temporary name of that file */
	bool was_rotated, was_created;
	sigset_t earlier_mask;
};

/*
 * Call destination_settle() soon afterwards, even after a failure. Signals are blocked until then,
 * so that an interrupt leaves no file under a temporary name.
 */
struct error *destination_open(struct destination *destination, const char *path);

/* Keeps the new file if the recording `has_begun`, and otherwise restores the earlier files. */
void destination_settle(struct destination *destination, bool has_begun);

/* Whether the path is "-" or a FIFO. Those take a recording in the form of a pipe. */
bool destination_is_pipe(const char *path);

/* Whether the command's standard output would end up in the recording. */
bool destination_is_stdout(const char *path);

/*
 * Waits until a FIFO has a reader, or `*interrupted` is set. The caller closes `*fd` if it was set,
 * even after a failure.
 */
struct error *destination_open_pipe(const char *path, const volatile sig_atomic_t *interrupted,
				    int *fd);
