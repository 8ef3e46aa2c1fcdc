/* The steps that choose an archive's contents. This header is private to its folder. */
#pragma once

#include "analysis/archive/contents.h"
#include "base/dict.h"
#include "base/interner.h"

#define PRIVATE_REASON                                                                             \
	"it is private, and nothing shows that it belongs to the recording; --include-private "    \
	"packs it"

struct packed_bytes {
	const void *key;
	const char *name;
};

struct packed_build {
	struct build_id key;
	const char *folder;
};

struct packer {
	struct archive_contents *contents;
	const struct profile *profile;
	const struct session *session;
	struct archive_options options;
	char *visited[2]; /* the resolved paths of the current directory and the recording */
	char *cache;	  /* resolved too, or NULL */
	bool *is_sampled; /* by object */
	struct interner names;
	DICT(struct packed_bytes) copies;
	DICT(struct packed_build) builds;
};

struct packer_item {
	const char *kind, *subject;
	struct span bytes; /* which must outlive the contents */
	s64 modified;	   /* 0 gives it the date of the recording */
};

/*
 * Frees `name`. A name that is taken is passed over, and bytes that are there already get only a
 * further name.
 */
void packer_add(struct packer *packer, char *name, struct packer_item item);

/* Adds CACHE/PATH/ID/FILE, and the link by which perf and perch find that folder. */
void packer_add_to_build(struct packer *packer, const struct recorded_build *build,
			 const char *file, struct packer_item item);

void packer_omit(struct packer *packer, const char *kind, const char *subject, const char *reason);

/* Returns a copy that lasts as long as the contents. */
struct span packer_keep(struct packer *packer, const struct text *text);

/* Whether a file may be packed for no better reason than that the recording leads to its path. */
bool packer_may_take(const struct packer *packer, const char *path);

/*
 * Whether the file really lies in the cache, in the recording's directory or in its archive. A
 * cache may have come with the recording, and have links to anywhere.
 */
bool packer_finds_kept(const struct packer *packer, const char *path);

/* Makes the archive private if the file is. */
void packer_note_origin(struct packer *packer, const char *path);

/* For a binary, the vDSO, the kernel or a module. */
void pack_elf_files(struct packer *packer, u32 id);
void pack_jit_file(struct packer *packer, u32 id);

/* The symbols, code and BTF of the boot, for these images of the kernel and its modules. */
void pack_boot_files(struct packer *packer, const id_vector *objects);

void pack_sources(struct packer *packer, struct source_files *sources);
