/*
 * Where an archive has the files that its recording needs. All but the sources lie in a cache like
 * ~/.debug. The search knows a member by the archive's name, a slash and the member's name, so
 * whatever may come from an archive is opened through archived_open(). Any thread may ask.
 */
#pragma once

#include "binary/find/search.h"

#define ARCHIVED_CACHE ".debug"
#define ARCHIVED_SOURCES "sources"

/* These return the names of members, which the caller frees. */

/*
 * `kind` is "elf", "vdso", "debug", "dwp" or "vmlinux". Without a recorded build id, the file is
 * named like the copies of kept_files.h. That also serves a JIT's file, whose kind is NULL.
 */
char *archived_file_name(const struct search *search, const struct object *object,
			 const char *kind);

/* The folder with the files of boot_files.h, unless the recording has one of its own. */
char *archived_boot_folder(const struct search *search);

/* A .dwo file, by the id of its unit. */
char *archived_split_unit_name(u64 id);

/* A source file, by the path at which it was compiled. */
char *archived_source_name(const char *compiled);

/* Frees `name`. Returns the path of that member, or NULL if there is no such file or no archive. */
char *archived_path(const struct tarball *archive, char *name);

/* Whether it has a copy of a binary that may have been found elsewhere. */
bool archive_has_binary(const struct tarball *archive, const struct elf_file *binary);

/* `archive` may be NULL here and below. */
bool path_is_archived(const struct tarball *archive, const char *path);

/* As file_open_dense(), for a path that may be of a member. */
int archived_open(const struct tarball *archive, const char *path);

/* As elf_file_open(), in the same way. */
struct elf_file *archived_open_elf(const struct tarball *archive, const char *path);

/* For code that opens files itself: a path that this process can open, until the end of the scope.
 */
struct local_path {
	char *path;
	int fd;
};

struct local_path local_path_of(const struct tarball *archive, const char *path);
void local_path_deinit(struct local_path *local);

#define AUTO_LOCAL __attribute__((cleanup(local_path_deinit)))

/*
 * Whether the object's files must not be sought on this machine. Without a build id, nothing could
 * show that a file here is the one that an archive lacks, unless --symfs vouches for it.
 */
bool search_is_confined(const struct search *search, const struct build_id *id);
