/* Whether a file is the one that is sought. search.c says where to look, and in which order. */
#pragma once

#include "binary/find/search.h"

/* The search for one file. Once it is found, the remaining places are passed over. */
struct finder {
	const struct search *search;
	struct build_id wanted;
	bool needs_symbols;
	const GElf_Word *checksum;    /* of the whole file, to go by if there is no build id */
	const char *anchor;	      /* a symbol that a kernel must have */
	const struct object *running; /* whose process has the files, or NULL */
	const struct object *mapped;  /* if it is the mapped file that is sought */
	char **cut_short; /* if not NULL, gets the path of the first file that is cut short */
	struct elf_file *file;
	bool saw_other_build, saw_changed_file, saw_too_large, saw_other_kind,
		was_served_other_build;
};

/*
 * `letter` is perf's for the kind of place: B and D for a cached binary and debug file, d for the
 * recorded path, b for a build id, l for a link, f and u for /usr/lib/debug, and v for a vmlinux.
 */
void finder_try_path(struct finder *finder, char letter, const char *path);

/* A path of the recorded machine: under --symfs, and as its process sees it. */
PRINTF_LIKE(3, 4)
void finder_try_recorded_path(struct finder *finder, char letter, const char *format, ...);

/* `kind` is as for archived_file_name(). */
void finder_try_archive(struct finder *finder, const struct object *object, const char *kind);

/* The folders of --search-dir. */
void finder_try_folders(struct finder *finder, bool needs_code);

void finder_try_servers(struct finder *finder, enum served_file kind);

/* Keeps the file or closes it. Takes NULL too. */
void finder_try_file(struct finder *finder, char letter, struct elf_file *file);

bool elf_has_symbols_or_lines(const struct elf_file *file);
