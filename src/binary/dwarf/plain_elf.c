#include "binary/dwarf/plain_elf.h"

#include <libdeflate.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/text.h"

enum {
	COMPRESSED_BY_ZSTD = 2,
	ALIGNMENT = 8
};

#define LARGEST_INFLATED_DWARF BIT(34)

static bool is_too_large(u64 inflated, const struct elf_file *file)
{
	return inflated > MIN(LARGEST_INFLATED_DWARF, (u64)file->bytes.size * LARGEST_INFLATION);
}

static struct packed_section describe(const struct elf_file *file,
				      const struct elf_section *section)
{
	struct packed_section packed = { elf_section_name(file, section),
					 elf_section_bytes(section) };
	size_t header_size = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
	GElf_Chdr header;

	packed.size = packed.bytes.size;
	if (!(section->header.sh_flags & SHF_COMPRESSED))
		return packed;
	if (packed.bytes.size < header_size || !gelf_getchdr(section->handle, &header))
		return (struct packed_section){ packed.name };
	return (struct packed_section){
		packed.name,
		{ packed.bytes.bytes + header_size, packed.bytes.size - header_size },
		header.ch_type,
		header.ch_size,
	};
}

static bool inflate_zlib(struct span packed, void *plain, size_t size)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool done = inflater && libdeflate_zlib_decompress(inflater, packed.bytes, packed.size,
							   plain, size, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return done;
}

static bool unpack(const struct packed_section *section, void *plain)
{
	switch (section->compression) {
	case 0:
		memcpy(plain, section->bytes.bytes, MIN(section->size, section->bytes.size));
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

struct span plain_section(const struct elf_file *file, const char *name, void **block)
{
	struct elf_section found = elf_file_section(file, name);
	struct packed_section section = describe(file, &found);

	if (!section.compression)
		return section.bytes;
	if (is_too_large(section.size, file))
		return (struct span){ 0 };
	*block = memory_resize(NULL, section.size, 1);
	return unpack(&section, *block) ? (struct span){ *block, section.size }
					: (struct span){ 0 };
}

static bool is_read_by_libdw(const char *name)
{
	static const char *const stems[] = { "info", "types",  "abbrev",   "line", "str",
					     "addr", "ranges", "rnglists", "loc" };

	array_each (stem, stems) {
		if (string_starts(name, ".debug_") &&
		    string_starts(name + strlen(".debug_"), *stem))
			return true;
	}
	return false;
}

static void put_headers(void *headers, size_t size, Elf_Type type, const struct elf_file *file)
{
	Elf_Data data = { headers, type, EV_CURRENT, size };

	elf64_xlatetof(&data, &data, file->header.e_ident[EI_DATA]);
}

/* The header, the section headers, the sections, and last their names. */
static void lay_out(struct plain_elf *plain, const struct elf_file *file)
{
	size_t count = plain->sections.count + 2,
	       start = sizeof(Elf64_Ehdr) + count * sizeof(Elf64_Shdr);
	size_t size = start + 1;

	vector_each (section, &plain->sections)
		size += round_up(section->size, ALIGNMENT) + strlen(section->name) + 1;

	u8 *bytes = memset(memory_resize(NULL, size, 1), 0, start);
	Elf64_Ehdr *header = (Elf64_Ehdr *)bytes;
	Elf64_Shdr *table = (Elf64_Shdr *)(header + 1), *entry = table + 1;
	AUTO_TEXT struct text names = { 0 };

	text_char(&names, '\0');
	vector_each (section, &plain->sections) {
		section->plain = bytes + start;
		*entry++ = (Elf64_Shdr){ names.count, SHT_PROGBITS, .sh_offset = start,
					 .sh_size = section->size };
		text_bytes(&names, section->name, strlen(section->name) + 1);
		start += round_up(section->size, ALIGNMENT);
	}
	memcpy(bytes + start, names.items, names.count);
	*entry = (Elf64_Shdr){ 0, SHT_STRTAB, .sh_offset = start, .sh_size = names.count };
	*header = (Elf64_Ehdr){ .e_type = file->header.e_type,
				.e_machine = file->header.e_machine,
				.e_version = EV_CURRENT,
				.e_shoff = sizeof(*header),
				.e_ehsize = sizeof(*header),
				.e_shentsize = sizeof(*table),
				.e_shnum = count,
				.e_shstrndx = count - 1 };
	memcpy(header->e_ident, file->header.e_ident, EI_NIDENT);
	header->e_ident[EI_CLASS] = ELFCLASS64;
	put_headers(header, sizeof(*header), ELF_T_EHDR, file);
	put_headers(table, count * sizeof(*table), ELF_T_SHDR, file);
	plain->bytes = (struct span){ bytes, size };
	plain->block = bytes;
}

static void drop_pages_within(struct span bytes)
{
	uintptr_t page = getpagesize(), start = round_up((uintptr_t)bytes.bytes, page),
		  end = ((uintptr_t)bytes.bytes + bytes.size) / page * page;

	if (start < end)
		madvise((void *)start, end - start, MADV_DONTNEED);
}

static void fill(struct packed_section *section)
{
	if (!section->plain)
		return;
	if (!unpack(section, section->plain))
		memset(section->plain, 0, section->size);
	section->plain = NULL;
	/* Nothing reads the compressed bytes again. */
	if (section->compression)
		drop_pages_within(section->bytes);
}

static void fill_unless_locations(void *sections, size_t item, unsigned worker)
{
	struct packed_section *section = (struct packed_section *)sections + item;

	if (!string_starts(section->name, ".debug_loc"))
		fill(section);
}

struct plain_elf plain_elf_of(const struct elf_file *file, struct pool *pool)
{
	struct plain_elf plain = { file->bytes };
	bool any_is_compressed = false;
	struct elf_section section;
	u64 size = 0;

	for (size_t i = 1; i < SHN_LORESERVE && (section = elf_file_section_at(file, i)).handle;
	     i++) {
		if (!is_read_by_libdw(elf_section_name(file, &section)))
			continue;

		struct packed_section packed = describe(file, &section);
		if (packed.bytes.size) {
			vector_push(&plain.sections, packed);
			size = saturating_add(size, packed.size);
		}
		any_is_compressed |= section.header.sh_flags & SHF_COMPRESSED;
	}
	if (any_is_compressed && is_too_large(size, file)) {
		plain_elf_deinit(&plain);
		return (struct plain_elf){ .is_too_large = true };
	}
	if (any_is_compressed) {
		lay_out(&plain, file);
		pool_ask_favour(pool, plain.sections.count, fill_unless_locations,
				plain.sections.items);
	}
	return plain;
}

void plain_elf_fill_locations(struct plain_elf *plain)
{
	vector_each (section, &plain->sections)
		fill(section);
}

void plain_elf_deinit(struct plain_elf *plain)
{
	vector_deinit(&plain->sections);
	free(plain->block);
}
