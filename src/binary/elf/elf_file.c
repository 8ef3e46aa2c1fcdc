#include "binary/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>

#include "base/file.h"
#include "base/mapped_file.h"
#include "binary/elf/inflate.h"
#include "binary/elf/lost_sections.h"

enum {
	PAGE = 4096,
	LARGEST_MINI_DEBUG_INFO = 256 << 20
};

#define LARGEST_INFLATED_FILE BIT(30)

static void read_segments(struct elf_file *file)
{
	size_t count = 0;
	GElf_Phdr header;

	if (file->header.e_type == ET_REL) {
		/* In a module every section counts from 0, and the kernel puts .text first. */
		GElf_Shdr text = elf_file_section(file, ".text").header;

		file->module_text = (struct segment){ text.sh_offset, 0, text.sh_size };
	}
	elf_getphdrnum(file->elf, &count);
	for (int i = 0; (size_t)i < count && gelf_getphdr(file->elf, i, &header); i++) {
		if (header.p_type == PT_TLS) {
			file->thread_alignment = MAX(header.p_align, 1);
			file->thread_data =
				(struct segment){ header.p_offset, header.p_vaddr, header.p_filesz,
						  round_up(header.p_memsz,
							   file->thread_alignment) };
		}
		if (header.p_type == PT_LOAD)
			vector_push(&file->segments,
				    { header.p_offset, header.p_vaddr, header.p_filesz,
				      header.p_memsz, header.p_flags & PF_X });
	}
}

/*
 * A separate debug file keeps the addresses of the segments but not their offsets. A segment that
 * starts on a page lay as far into the binary as it lies into memory; of others nothing is known.
 */
static void restore_offsets(struct elf_file *file)
{
	struct elf_section text = elf_file_section(file, ".text");

	file->lacks_code = text.handle && text.header.sh_type == SHT_NOBITS;
	if (!file->lacks_code)
		return;
	vector_each (segment, &file->segments) {
		segment->offset = segment->address - file->segments.items[0].address;
		if (segment->address % PAGE)
			segment->memory_size = 0;
		segment->file_size = segment->memory_size;
	}
}

static struct elf_file *adopt(struct span bytes, const char *path, void *image)
{
	errno = 0;

	Elf *elf = elf_memory((char *)bytes.bytes, bytes.size);
	struct elf_file *file = NEW(struct elf_file);
	const void *id;

	*file = (struct elf_file){ .path = string_copy(path), .elf = elf, .image = image };
	if (!elf || elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &file->header)) {
		int failure = errno == ENOMEM ? ENOMEM : ENOEXEC;

		elf_file_close(file);
		errno = failure;
		return NULL;
	}

	ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);
	if (id_size > 0)
		file->build_id = build_id_from((struct span){ id, id_size });
	file->bytes = bytes;
	read_segments(file);
	restore_offsets(file);
	return file;
}

void elf_files_init(void)
{
	elf_version(EV_CURRENT);
	mapped_files_guard();
}

static struct elf_file *adopt_inflated(struct span packed, size_t limit, const char *path)
{
	struct text plain = { 0 };

	return inflate_elf(packed, limit, &plain)
		       ? adopt((struct span){ (u8 *)plain.items, plain.count }, path, plain.items)
		       : NULL;
}

/* Returns false if there is no memory for that. */
static bool restore_sections(struct elf_file *file, int fd)
{
	file->lacks_sections = true;
	file->is_cut_short = file->header.e_shoff && file->header.e_shentsize;
	file->restored = mapped_file_create_copy(fd, file->path, ROOM_FOR_SECTION_HEADERS);
	if (!file->restored)
		return false;

	struct span copy = file->restored->bytes;
	if (copy.size != file->bytes.size + ROOM_FOR_SECTION_HEADERS)
		return true; /* the file has just changed */
	lost_sections_restore(file, (u8 *)copy.bytes);
	elf_end(file->elf);
	file->elf = elf_memory((char *)copy.bytes, copy.size);
	return file->elf;
}

static struct elf_file *open_mapped(struct mapped_file *mapping, int fd, const char *path)
{
	struct span bytes = mapping->bytes;
	bool is_plain = bytes.size >= SELFMAG && memcmp(bytes.bytes, ELFMAG, SELFMAG) == 0;
	/* dwelf_elf_begin() would inflate it too, but without any limit. */
	struct elf_file *file =
		is_plain
			? adopt(bytes, path, NULL)
			: adopt_inflated(bytes,
					 MIN(bytes.size * LARGEST_INFLATION, LARGEST_INFLATED_FILE),
					 path);

	if (!file || !is_plain) {
		mapped_file_destroy(mapping);
		return file;
	}
	file->mapping = mapping;
	if (elf_nextscn(file->elf, NULL) || restore_sections(file, fd))
		return file;
	elf_file_close(file);
	errno = ENOMEM;
	return NULL;
}

/* The descriptor is not kept, as a recording can name more binaries than a process may hold open.
 */
struct elf_file *elf_file_open(const char *path)
{
	AUTO_CLOSE int fd = file_open_dense(path);

	return fd >= 0 ? elf_file_of_descriptor(fd, path) : NULL;
}

struct elf_file *elf_file_of_descriptor(int fd, const char *path)
{
	struct mapped_file *mapping = mapped_file_create(fd, path);

	if (!mapping && errno == EINVAL)
		errno = ENOEXEC; /* it is empty */

	struct elf_file *file = mapping ? open_mapped(mapping, fd, path) : NULL;
	if (file) {
		file->modified = file_modified(fd);
		file->write_date = file_write_date(fd);
		file->change_date = file_change_date(fd);
		file->identity = file_identify(fd);
	}
	return file;
}

struct elf_file *elf_file_of_bytes(struct span bytes, const char *name)
{
	struct elf_file *file = bytes.size ? adopt(bytes, name, NULL) : NULL;

	if (file && elf_nextscn(file->elf, NULL))
		return file;
	elf_file_close(file);
	return NULL;
}

struct elf_file *elf_file_of_copy(struct span bytes, const char *name)
{
	void *copy = memcpy(memory_resize(NULL, bytes.size, 1), bytes.bytes, bytes.size);

	return adopt((struct span){ copy, bytes.size }, name, copy);
}

struct elf_file *elf_file_of_own_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;

	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	return elf_file_of_copy((struct span){ (const u8 *)header, size }, "[vdso]");
}

struct elf_file *elf_file_of_mini_debug_info(const struct elf_file *binary)
{
	struct elf_section section = elf_file_section(binary, ".gnu_debugdata");

	return adopt_inflated(elf_section_bytes(&section), LARGEST_MINI_DEBUG_INFO, binary->path);
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	vector_deinit(&file->segments);
	mapped_file_destroy(file->mapping);
	mapped_file_destroy(file->restored);
	free(file->image);
	free(file->path);
	free(file);
}

static struct elf_section describe(Elf_Scn *handle)
{
	struct elf_section section = { .handle = handle };

	return handle && gelf_getshdr(handle, &section.header) ? section
							       : (struct elf_section){ 0 };
}

struct elf_section elf_file_section_at(const struct elf_file *file, size_t index)
{
	return describe(elf_getscn(file->elf, index));
}

size_t elf_file_section_count(const struct elf_file *file)
{
	size_t count;

	return elf_getshdrnum(file->elf, &count) == 0 ? count : 0;
}

const char *elf_section_name(const struct elf_file *file, const struct elf_section *section)
{
	size_t names;
	const char *name = elf_getshdrstrndx(file->elf, &names) == 0
				   ? elf_strptr(file->elf, names, section->header.sh_name)
				   : NULL;

	return name ? name : "";
}

static bool section_is(const char *own_name, const char *name)
{
	return string_equals(own_name, name) ||
	       (string_starts(own_name, ".zdebug_") && string_equals(own_name + 2, name + 1));
}

bool elf_file_next_section(const struct elf_file *file, struct elf_section *section)
{
	*section = describe(elf_nextscn(file->elf, section->handle));
	return section->handle;
}

struct elf_section elf_file_section(const struct elf_file *file, const char *name)
{
	for (struct elf_section section = { 0 }; elf_file_next_section(file, &section);) {
		if (section_is(elf_section_name(file, &section), name))
			return section;
	}
	return (struct elf_section){ 0 };
}

struct elf_section elf_file_section_of_type(const struct elf_file *file, u32 type)
{
	for (struct elf_section section = { 0 }; elf_file_next_section(file, &section);) {
		if (section.header.sh_type == type)
			return section;
	}
	return (struct elf_section){ 0 };
}

struct span elf_section_bytes(const struct elf_section *section)
{
	const Elf_Data *data = section->handle ? elf_rawdata(section->handle, NULL) : NULL;

	return data && data->d_buf ? (struct span){ data->d_buf, data->d_size }
				   : (struct span){ 0 };
}

struct span elf_file_bytes_at(const struct elf_file *file, u64 address, u64 size)
{
	const struct segment *found = &file->module_text;

	vector_each (segment, &file->segments) {
		if (address - segment->address < segment->file_size)
			found = segment;
	}

	u64 into = address - found->address, offset = saturating_add(found->offset, into);
	if (file->lacks_code || into >= found->file_size || offset >= file->bytes.size)
		return (struct span){ 0 };
	return (struct span){ file->bytes.bytes + offset,
			      MIN(size, MIN(found->file_size - into, file->bytes.size - offset)) };
}

bool elf_file_address(const struct elf_file *file, u64 offset, u64 *address)
{
	const struct segment *found = NULL;
	bool is_in_file = false;

	/*
	 * Zero-filled data has no offset of its own, so bytes that are in the file go first. lld
	 * and mold pad the segment before .data to a whole page, and that padding must not hide
	 * .bss.
	 */
	vector_each (segment, &file->segments) {
		u64 into = offset - segment->offset;
		bool may_take = !found || (!is_in_file && segment->file_size);

		if (into < segment->file_size || (may_take && into < segment->memory_size))
			found = segment;
		is_in_file |= into < segment->file_size;
	}
	*address = found ? offset - found->offset + found->address : offset;
	return found || file->header.e_type == ET_REL;
}
