#include "binary/dwarf/plain_elf.h"

#include <errno.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <zstd.h>

#include "binary/dwarf/relocate.h"

enum {
	COMPRESSED_BY_ZSTD = 2,
	UNKNOWN_COMPRESSION = 255
};

#define LARGEST_INFLATED_DWARF BIT(34)

const char *const dwarf_section_names[DWARF_SECTIONS] = {
	".debug_info",	   ".debug_types",    ".debug_abbrev",	    ".debug_line",
	".debug_line_str", ".debug_str",      ".debug_str_offsets", ".debug_addr",
	".debug_ranges",   ".debug_rnglists", ".debug_loc",	    ".debug_loclists",
	".debug_cu_index", ".debug_tu_index",
};

static bool is_too_large(u64 inflated, const struct elf_file *file)
{
	return inflated > MIN(LARGEST_INFLATED_DWARF, (u64)file->bytes.size * LARGEST_INFLATION);
}

/* A section that cannot be read at all gets UNKNOWN_COMPRESSION. */
static struct packed_section describe(const struct elf_file *file,
				      const struct elf_section *section)
{
	struct span bytes = elf_section_bytes(section);
	struct packed_section packed = { .size = bytes.size };
	struct cursor at = cursor_over(bytes, elf_file_is_big_endian(file));
	size_t word_size = elf_file_word_size(file);

	if (section->header.sh_flags & SHF_COMPRESSED) {
		packed.compression = cursor_u32(&at) ?: UNKNOWN_COMPRESSION;
		cursor_take(&at, word_size - sizeof(u32));
		packed.size = cursor_elf_word(&at, word_size);
		cursor_take(&at, word_size); /* its alignment */
	} else if (string_starts(elf_section_name(file, section), ".zdebug_") && bytes.size >= 4 &&
		   memcmp(bytes.bytes, "ZLIB", 4) == 0) {
		at.big_endian = true;
		cursor_take(&at, 4);
		packed.compression = ELFCOMPRESS_ZLIB;
		packed.size = cursor_u64(&at);
	}
	if (at.overrun ||
	    (section->header.sh_type != SHT_NOBITS && bytes.size != section->header.sh_size))
		return (struct packed_section){ .compression = UNKNOWN_COMPRESSION };
	packed.bytes = cursor_take(&at, at.left);
	return packed;
}

static bool inflate_zlib(struct span packed, void *plain, size_t size)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool done = inflater && libdeflate_zlib_decompress(inflater, packed.bytes, packed.size,
							   plain, size, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return done;
}

static bool try_to_unpack(const struct packed_section *section, void *plain)
{
	switch (section->compression) {
	case 0:
		memcpy(plain, section->bytes.bytes, section->size);
		return true;
	case ELFCOMPRESS_ZLIB:
		return inflate_zlib(section->bytes, plain, section->size);
	case COMPRESSED_BY_ZSTD:
		return ZSTD_decompress(plain, section->size, section->bytes.bytes,
				       section->bytes.size) == section->size;
	default:
		return false;
	}
}

static bool unpack(const struct packed_section *section, void *plain)
{
	errno = 0;
	if (try_to_unpack(section, plain))
		return true;
	if (errno == ENOMEM)
		memory_exhausted(NULL);
	return false;
}

struct packed_section packed_section_named(const struct elf_file *file, const char *name)
{
	struct elf_section found = elf_file_section(file, name);

	return describe(file, &found);
}

struct span plain_section(const struct elf_file *file, const char *name, void **block)
{
	struct packed_section section = packed_section_named(file, name);

	if (!section.compression)
		return section.bytes;
	if (is_too_large(section.size, file))
		return (struct span){ 0 };
	*block = memory_resize(NULL, section.size, 1);
	return unpack(&section, *block) ? (struct span){ *block, section.size }
					: (struct span){ 0 };
}

/* DWARF_SECTIONS for any other section. The indexes of a package do not end in ".dwo". */
static enum dwarf_section kind_of(const char *name, bool is_split)
{
	const char *stem = name + (string_starts(name, ".zdebug_") ? 2 : 1);

	for (enum dwarf_section kind = 0; name[0] == '.' && kind < DWARF_SECTIONS; kind++) {
		const char *known = dwarf_section_names[kind] + 1;

		if (string_starts(stem, known) &&
		    string_equals(stem + strlen(known),
				  is_split && kind < DEBUG_CU_INDEX ? ".dwo" : ""))
			return kind;
	}
	return DWARF_SECTIONS;
}

/* A .dwo file has a section for each type unit. Those of one name are put one after the other. */
static void make_room(struct plain_elf *plain, enum dwarf_section kind)
{
	struct span *whole = &plain->sections[kind];
	bool needs_block = false;

	vector_each (part, &plain->parts) {
		if (part->kind == kind) {
			needs_block |= part->compression || whole->size || plain->is_relocated;
			*whole = (struct span){ part->bytes.bytes, whole->size + part->size };
		}
	}
	if (!needs_block)
		return;

	u8 *room = plain->blocks[kind] = memory_resize(NULL, whole->size, 1);
	whole->bytes = room;
	vector_each (part, &plain->parts) {
		if (part->kind == kind) {
			part->plain = room;
			room += part->size;
		}
	}
}

static void drop_pages_within(struct span bytes)
{
	uintptr_t page = getpagesize(), start = round_up((uintptr_t)bytes.bytes, page),
		  end = ((uintptr_t)bytes.bytes + bytes.size) / page * page;

	if (start < end)
		madvise((void *)start, end - start, MADV_DONTNEED);
}

static void fill(struct plain_elf *plain, struct packed_section *part)
{
	if (!part->plain)
		return;
	if (!unpack(part, part->plain)) {
		memset(part->plain, 0, part->size);
		plain_elf_mark_damaged(plain, part->kind);
	}
	part->plain = NULL;
	/* Nothing reads the compressed bytes again. */
	if (part->compression)
		drop_pages_within(part->bytes);
}

static void fill_unless_locations(void *data, size_t item, unsigned worker)
{
	struct plain_elf *plain = data;
	struct packed_section *part = &plain->parts.items[item];

	if (part->kind != DEBUG_LOC && part->kind != DEBUG_LOCLISTS)
		fill(plain, part);
}

/* libdw takes for granted that every string ends, and would read zeroes as empty names. */
static void check_strings(struct plain_elf *plain, enum dwarf_section kind)
{
	struct span *strings = &plain->sections[kind];

	if (plain->damaged & BIT(kind))
		strings->size = 0;
	for (; strings->size && strings->bytes[strings->size - 1]; strings->size--)
		plain_elf_mark_damaged(plain, kind);
}

void plain_elf_init(struct plain_elf *plain, const struct elf_file *file, bool is_split,
		    struct pool *pool)
{
	bool any_is_compressed = false;
	u64 size = 0;

	*plain = (struct plain_elf){ file,
				     .is_relocated = file->header.e_type == ET_REL && !is_split };
	for (struct elf_section section = { 0 }; elf_file_next_section(file, &section);) {
		enum dwarf_section kind = kind_of(elf_section_name(file, &section), is_split);

		if (kind == DWARF_SECTIONS)
			continue;

		struct packed_section part = describe(file, &section);
		part.kind = kind;
		part.number = elf_ndxscn(section.handle);
		if (part.size)
			vector_push(&plain->parts, part);
		else if (part.compression == UNKNOWN_COMPRESSION)
			plain_elf_mark_damaged(plain, kind);
		size = saturating_add(size, part.size);
		any_is_compressed |= part.compression != 0;
	}
	plain->is_too_large =
		(any_is_compressed || size > file->bytes.size) && is_too_large(size, file);
	if (plain->is_too_large)
		plain->parts.count = 0;
	for (enum dwarf_section kind = 0; kind < DWARF_SECTIONS; kind++)
		make_room(plain, kind);
	if (pool && any_is_compressed)
		pool_ask_favour(pool, plain->parts.count, fill_unless_locations, plain);
	for (size_t i = 0; i < plain->parts.count; i++)
		fill_unless_locations(plain, i, 0);
	check_strings(plain, DEBUG_STR);
	check_strings(plain, DEBUG_LINE_STR);
}

void plain_elf_fill_locations(struct plain_elf *plain)
{
	vector_each (part, &plain->parts)
		fill(plain, part);
}

void plain_elf_relocate(struct plain_elf *plain, const u64 *addresses)
{
	u64 offsets[DWARF_SECTIONS] = { 0 };

	plain_elf_fill_locations(plain);
	vector_each (part, &plain->parts) {
		u8 *bytes = (u8 *)plain->blocks[part->kind] + offsets[part->kind];

		offsets[part->kind] += part->size;
		if (!dwarf_relocate(plain->file, part->number, bytes, part->size, addresses))
			plain_elf_mark_damaged(plain, part->kind);
	}
	check_strings(plain, DEBUG_STR);
	check_strings(plain, DEBUG_LINE_STR);
}

void plain_elf_deinit(struct plain_elf *plain)
{
	vector_deinit(&plain->parts);
	array_each (block, plain->blocks)
		free(*block);
}
