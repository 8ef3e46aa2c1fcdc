/*
 * An image is what this machine has for an object: its symbols, its code and its DWARF, each
 * loaded at first use. The cache owns all images and shares the work between copies of one build.
 * Any thread may call these functions.
 */
#pragma once

#include "binary/code/instruction.h"
#include "binary/dwarf/dwarf_trouble.h"
#include "binary/dwarf/inlines.h"
#include "binary/find/search.h"
#include "binary/symbols/jit_dump.h"
#include "binary/unwind/frame_table.h"

enum {
	LARGEST_FUNCTION = 16 << 20
};

/* Why an image has no symbols, or not all of them. */
enum image_trouble {
	IMAGE_FINE,
	IMAGE_MISSING,
	IMAGE_OTHER_BUILD,
	IMAGE_CHANGED,	    /* since a recording that has no build id for it */
	IMAGE_UNVERIFIABLE, /* a module of another kernel, recorded without a build id */
	IMAGE_STRIPPED,
	IMAGE_UNTRUSTED,  /* a JIT map that another user wrote */
	IMAGE_INCOMPLETE, /* a jitdump that ends too soon */
	IMAGE_OTHER_RUN,  /* a JIT map or jitdump that the recorded process did not write */
	IMAGE_HIDDEN,	  /* kernel addresses that this user may not see */
	IMAGE_TOO_LARGE,
	IMAGE_UNREADABLE, /* a kallsyms without symbols, or a binary or jitdump that is none */
};

struct image_cache *image_cache_create(void);
void image_cache_destroy(struct image_cache *cache);

/*
 * Loads nothing yet. The searches of all calls may differ only in what they say of the recorded
 * machine, and their paths, servers and pool must outlive the cache.
 */
struct image *image_cache_image(struct image_cache *cache, const struct search *search,
				const struct object *object);

void image_load(struct image *image);

/* False if the code of a kernel or module is nowhere to be had. This loads none of its symbols. */
bool image_may_have_kernel_code(const struct image *image);

const struct object *image_object(const struct image *image);

/* The address by which symbols and DWARF know a place. False, and the offset, if it has none. */
bool image_address(struct image *image, u64 offset, u64 *address);

struct symbol_offset {
	const struct symbol *symbol; /* NULL if none is there */
	u64 offset;
};

struct symbol_offset image_find_symbol(struct image *image, u64 offset);

/* For code without a symbol: its function in the unwind tables, named like "postgres+0x1a2b0". */
struct symbol_offset image_find_unnamed(struct image *image, u64 offset);

struct source_line image_find_line(struct image *image, u64 offset);
const struct inlined_call *image_find_inlined(struct image *image, u64 offset);

/* Those below go by the addresses of image_address(). */
const struct symbols *image_symbols(struct image *image);
const struct symbols *image_unnamed_functions(struct image *image);
struct source_line image_line_at(struct image *image, u64 address);

/* As image_find_symbol(), but a slot of the global offset table has the name of its target. */
struct symbol_offset image_name_address(struct image *image, u64 address);

/* For a pointer that is 0 in the file: the address in the binary that it gets when loaded, or 0. */
u64 image_relocated_pointer(struct image *image, u64 address);

/* It has fewer bytes, or none, if the binary has fewer there or is missing. */
struct code image_code(struct image *image, u64 address, u64 size);

/* The binary, or else the headers of the kcore file that image_code() reads, or NULL. */
const struct elf_file *image_code_file(struct image *image);

/* These give NULL if there is none. */
const struct btf *image_btf(struct image *image);
const struct elf_file *image_binary(struct image *image);
const struct elf_file *image_dwarf_file(struct image *image);
const struct frame_table *image_frame_table(struct image *image);

/* The best kallsyms for an image of the kernel or a module, and its path. NULL if there is none. */
const struct symbols *image_kallsyms(struct image *image, const char **path);

/* The ELF files that an image reads, apart from split DWARF. Each may be NULL. */
struct image_files {
	const struct elf_file *binary, *debug, *shared_dwarf;
};

struct image_files image_files(struct image *image);

/* It has no bytes unless the object is a jitdump that could be read. */
const struct jit_dump *image_jit_dump(struct image *image);

/* For a jitdump that turns out to be of another run. No other thread may be using the image. */
void image_disown_jit_dump(struct image *image);

/* False for an executable that always runs at the addresses that it was linked for. */
bool image_is_relocatable(struct image *image);

/* NULL if there is none. */
struct debug_info *image_debug_info(struct image *image);

/*
 * For a command that will ask for source lines, but not for inlined calls or types. Loads an index
 * of the lines where that is quicker, and otherwise the debug info.
 */
void image_load_lines(struct image *image);

/* NULL unless image_load_lines() has made one. */
struct line_index *image_line_index(struct image *image);

/*
 * For a kernel without DWARF, asks debuginfod for its vmlinux, and returns the image of that. It
 * has addresses of its own. In any other case, returns the image itself. The download is large, so
 * only source lines, types and code that is nowhere else lead to it.
 */
struct image *image_with_dwarf(struct image *image);

/* What to add to an address of one image of a kernel, to get that of another. */
u64 image_distance(struct image *from, struct image *to);

/* Whether any of its code has source lines, from DWARF, a Go table or a jitdump. */
bool image_has_lines(struct image *image);

/* What is wrong with the DWARF that has been needed so far. Loads nothing. */
struct dwarf_trouble image_dwarf_trouble(struct image *image);

/* The path of its binary or debug file if the end of that is missing, or else NULL. */
const char *image_file_cut_short(struct image *image);

/* The run-time addresses that a kernel's symbols span. False if it has none. */
bool image_kernel_span(struct image *image, u64 *start, u64 *end);

enum image_trouble image_trouble(struct image *image);

/* Whether debuginfod answered with a file that has another build id. */
bool image_was_served_other_build(struct image *image);

/* The file that the symbols came from, or NULL. */
const char *image_source(struct image *image);

/* The letter by which `perf report -v` tells what kind of file that is. */
char image_source_letter(struct image *image);
