/* The text of source files, each read once. Any thread may ask. */
#pragma once

#include <pthread.h>

#include "base/interner.h"
#include "base/notice.h"
#include "base/text.h"
#include "binary/dwarf/lines.h"
#include "binary/elf/elf_file.h"
#include "binary/find/debuginfod.h"
#include "tar/tarball.h"

/* Where to look for a file that has moved since it was compiled. */
struct source_search {
	const char *prefix; /* replaces the first `stripped` directories of its path */
	u64 stripped;
	const char *root; /* --symfs */
	struct debuginfod *servers;
	const struct tarball *archive;	/* that the recording came in, or NULL */
	const tarball_vector *archives; /* of all the recordings if several are added up, or NULL */
};

struct source_file {
	char *path;	     /* that was looked for */
	char *origin;	     /* where it was read, unless it came from a server or an archive */
	string_vector lines; /* none if it was not found */
	struct text text;
	s64 modified;
	bool is_too_large;
	bool is_newer; /* than a binary that was built from it */
};

struct source_files {
	struct source_search search;
	pthread_mutex_t lock;
	struct interner paths;
	VECTOR(struct source_file *) all;
};

void source_files_init(struct source_files *files, const struct source_search *search);
void source_files_deinit(struct source_files *files);

/* The whole path at which a line's file was compiled. The caller frees it. */
char *source_compiled_path(const struct source_line *line);

/*
 * Whether the path leads to a file with the name of source code, or to a header that all may read.
 * DWARF can name any file, such as a private key.
 */
bool path_is_of_source_code(const char *path);

/* The file that a line is in, whose path must be known. JIT code has NULL for its binary. */
const struct source_file *source_files_find(struct source_files *files,
					    const struct source_line *line,
					    const struct elf_file *binary);

/* Adds a line, printable and with its tabs expanded. False if the file has no such line. */
bool source_file_format_line(const struct source_file *file, int number, bool keeps_indent,
			     struct text *text);

/* Names the files that were not found, are too large, or may have changed. */
void source_files_add_notices(const struct source_files *files, struct notices *notices);
