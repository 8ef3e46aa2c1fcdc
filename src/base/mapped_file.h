/*
 * Files that are mapped into memory. Another process may overwrite or shorten such a file at any
 * time, and nothing that was read from it can then be trusted. Since that shows as a fault in the
 * middle of any function, it ends the program with an error. Any thread may call these functions.
 */
#pragma once

#include <signal.h>
#include <sys/stat.h>

#include "base/types.h"

struct mapped_file {
	struct span bytes;
	char *path;
	struct stat status; /* when it was mapped */
	unsigned users;	    /* counted, because any worker may be the last to need the bytes */
	struct mapped_file *next, **link;
};

/*
 * Installs signal handlers that report a fault caused by a changed file as an error. Call it before
 * the first file is mapped.
 */
void mapped_files_guard(void);

/*
 * For a handler of SIGBUS or SIGSEGV that has replaced the guard's. Ends the program with an error
 * if a changed file explains the fault, and otherwise returns.
 */
void mapped_files_explain(const siginfo_t *fault);

/* Maps the whole file for reading. Returns NULL and sets errno on failure. */
struct mapped_file *mapped_file_create(int fd, const char *path);

/* Makes a writable, copy-on-write mapping of the file, followed by `extra` zero bytes. */
struct mapped_file *mapped_file_create_copy(int fd, const char *path, size_t extra);

/*
 * Makes a writable, copy-on-write mapping of `size` bytes, or of fewer at the end of the file. The
 * offset must be a multiple of the page size.
 */
struct mapped_file *mapped_file_create_part(int fd, const char *path, u64 offset, size_t size);

/* Adds a user, who must call mapped_file_destroy() too. Returns `file`. */
struct mapped_file *mapped_file_share(struct mapped_file *file);

/* Unmaps the file when its last user lets go. Does nothing if `file` is NULL. */
void mapped_file_destroy(struct mapped_file *file);

/* Ends the program if any mapped file has been modified. A fault handler may call this. */
void mapped_files_check(void);
