/* The insides of images and their cache. This header is private to its folder. */
#pragma once

#include <pthread.h>

#include "base/dict.h"
#include "base/interner.h"
#include "base/text.h"
#include "binary/dwarf/line_index.h"
#include "binary/go/go_table.h"
#include "binary/image/image.h"
#include "binary/kernel/kernel_text.h"
#include "binary/symbols/jit_lines.h"
#include "binary/symbols/relocations.h"

/* Symbols from a text file, with the text that their names point into. */
struct symbol_list {
	struct symbols symbols;
	struct text text;
	char *path;
	enum image_trouble trouble;
};

/* What has been read from a file that serves a kernel and its modules. It is one of the three. */
struct kernel_file {
	u32 key; /* the id of its path */
	struct symbol_list *kallsyms;
	struct kernel_text *text;
	struct btf *btf;
};

struct image_cache {
	pthread_mutex_t lock;
	struct interner identities, strings;
	VECTOR(struct image *) images, by_identity;

	pthread_mutex_t kernel_lock;
	struct interner kernel_paths;
	DICT(struct kernel_file) kernel_files;
};

enum image_part {
	PART_SYMBOLS,
	PART_DEBUG_INFO,
	PART_LINE_INDEX,
	PART_JIT_LINES,
	PART_SLOTS,
	PART_POINTERS,
	PART_FRAME_TABLE,
	PART_UNNAMED,
	PART_KEPT_TEXT,
	PART_RUNNING_TEXT,
	PART_BTF,
	PART_SERVED_VMLINUX,
	IMAGE_PARTS
};

struct image {
	struct image_cache *cache;
	struct search search;
	struct object object;
	pthread_mutex_t lock; /* held while loading */
	struct image *twin;   /* the same build under another path, which then does all the work */

	struct found_files files;
	const struct elf_file *dwarf_file; /* one of those, or NULL */
	struct symbol_list own;
	struct jit_dump dump;
	struct go_table go; /* of a Go program that lacks its symbols or its DWARF */
	const struct symbols *symbols;
	const struct elf_file *layout; /* turns offsets into addresses; if NULL, `shift` does */
	u64 shift;		       /* this and the next are never those of the twin */
	u64 lowest, highest;	       /* the offsets that a kernel's symbols span */
	const char *source;
	char source_letter;
	enum image_trouble trouble;

	/* Each of these is loaded at first use. */
	atomic_bool has_loaded[IMAGE_PARTS];
	struct debug_info *debug_info;
	struct line_index *line_index; /* only by image_load_lines() */
	struct elf_file *shared_dwarf;
	char *shared_dwarf_path; /* where it should be */
	struct jit_lines jit_lines;
	struct frame_table *frame_table;
	struct symbols slots; /* of the global offset table */
	pointer_vector pointers;
	struct symbols unnamed; /* the functions that only the unwind tables know */

	/* So are these, for a kernel or a module. */
	struct kernel_text *kept_text, *running_text; /* of the recorded boot */
	struct btf *btf, *own_btf;		      /* the second is freed with the image */
	struct found_files module_files;	      /* of a module that kallsyms has named */
	struct image *served;			      /* with the vmlinux from debuginfod */
};

/* Called once, with the image's lock held. PART_SYMBOLS goes first, and may just set `twin`. */
void image_load_part(struct image *image, enum image_part part);

/* These load the parts that a boot of the kernel has. */
void image_load_kept_text(struct image *image);
void image_load_running_text(struct image *image);
void image_load_btf(struct image *image);

/* The best kallsyms for the recorded kernel. It has no symbols if there is none. */
const struct symbol_list *image_read_kallsyms(const struct image *image);

/* Modules land elsewhere at every boot, so kallsyms serves only if it has this one in its place. */
bool kallsyms_has_module(const struct symbols *kallsyms, const struct object *module);

/* The image that was first offered under this identity, which may be this one. */
struct image *image_cache_share(struct image_cache *cache, const struct text *identity,
				struct image *offer);
