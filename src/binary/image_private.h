/* What image.c and image_loading.c share. */
#pragma once

#include <pthread.h>

#include "base/interner.h"
#include "base/text.h"
#include "binary/image.h"

/* Symbols from a text file, with the text that their names point into. */
struct listing {
	struct symbols symbols;
	struct text text;
	char *path;
	enum image_trouble trouble;
};

struct library {
	const struct search *search;
	pthread_mutex_t lock;
	struct interner identities;
	VECTOR(struct image *) images, by_identity;

	pthread_mutex_t kallsyms_lock;
	bool kallsyms_loaded;
	struct listing kallsyms; /* serves the kernel and its modules */
};

struct image {
	struct library *library;
	struct object object;
	pthread_mutex_t lock; /* held while loading, and while reading lines */
	atomic_bool loaded;
	struct image *twin; /* the same build under another path, which then does all the work */

	struct found_files files;
	struct listing own;
	const struct symbols *symbols;
	const struct elf_file *layout; /* turns offsets into addresses; if NULL, `shift` does */
	u64 shift;
	u64 lowest, highest; /* the offsets that a kernel's symbols span */
	const char *source;
	char source_letter;
	enum image_trouble trouble;

	bool lines_loaded;
	struct lines *lines;
};

/* Finds the image's files and fills its symbols, or else its `twin`. Called once, with its lock
 * held. */
void image_load_symbols(struct image *image);

/* The image that was first offered under this identity, which may be this one. */
struct image *library_share(struct library *library, const struct text *identity,
			    struct image *offer);
