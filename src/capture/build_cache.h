/*
 * Adding to the cache of binaries that perch shares with perf. A build lies in CACHE/PATH/ID/, to
 * which CACHE/.build-id/ has a link. `kind` is the file's name there: elf, vdso or kallsyms.
 * Like a recording, the files and folders that are made here can be read only by their owner.
 */
#pragma once

#include <sys/stat.h>

#include "perfdata/header.h"

#define UNNAMED_FOLDER "[unnamed]"

/* Returns the PATH in the cache for a binary's path, or UNNAMED_FOLDER if that cannot serve. */
const char *build_cache_folder_name(const char *path);

bool build_cache_has(const char *cache, const struct build_id *id, const char *kind);

struct file_contents {
	struct span bytes;
	s64 modified; /* the copy keeps this date, unless it is 0 */
};

/* Makes a copy: a hard link would change when a compiler rewrote the original in place. */
struct error *build_cache_add(const char *cache, const struct recorded_build *build,
			      const char *kind, struct file_contents contents);

/*
 * Copies a file that has no build id. All recordings share one copy for as long as the original,
 * which `status` describes, stays the same. On success, sets `copy` to a path that the caller
 * frees.
 */
struct error *build_cache_add_unidentified(const char *cache, const struct stat *status,
					   struct file_contents contents, char **copy);

/* These make a file at a path from kept_file_path(). */
struct error *build_cache_write(const char *path, struct file_contents contents);
struct error *build_cache_link(const char *copy, const char *path);

/* Like build_cache_write(), but all files with the same contents are links to one copy. */
struct error *build_cache_share(const char *cache, struct file_contents contents, const char *path);

/* Removes a recording's folder of kept files, and the copies that no other recording shares. */
void build_cache_remove_kept(const char *cache, const char *folder);
