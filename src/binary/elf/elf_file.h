/* One open ELF file. libelf is not thread-safe, so only one thread at a time may use it. */
#pragma once

#include <gelf.h>

#include "base/build_id.h"
#include "base/cursor.h"
#include "base/file.h"

/* A compressed file, or its compressed sections, may inflate to this many times its size. */
enum {
	LARGEST_INFLATION = 1024
};

struct segment {
	u64 offset, address, file_size, memory_size;
	bool is_code;
};

struct elf_file {
	char *path;
	const struct tarball *archive; /* that it is a member of, or NULL */
	char source_letter;	     /* perf's letter for the kind of place that it was found in */
	s64 modified;		     /* 0 if it is not in a file */
	s64 write_date, change_date; /* see base/file.h */
	struct file_identity identity;
	Elf *elf;
	struct span bytes;
	GElf_Ehdr header;
	bool lacks_code;     /* as a separate debug file does */
	bool lacks_sections; /* so it has only those that the program headers lead to */
	bool is_cut_short;   /* its section headers lie past its end */
	struct build_id build_id;
	VECTOR(struct segment) segments;
	struct segment module_text;
	struct segment thread_data; /* with its size rounded up to its alignment */
	u64 thread_alignment;
	void *image;				/* the bytes, if they did not come from a file */
	struct mapped_file *mapping, *restored; /* the second is a copy with section headers */
};

struct elf_section {
	Elf_Scn *handle; /* NULL if there is no such section */
	GElf_Shdr header;
};

/* Once, before any file is opened. */
void elf_files_init(void);

/*
 * NULL unless the path leads to a regular ELF file, which may be compressed, as modules are.
 * For one that is past a limit, errno is EFBIG, for one of another kind ENOEXEC, and ENOMEM
 * if there is no room for it.
 */
struct elf_file *elf_file_open(const char *path);

/* The same for an open file, which the caller still owns. `path` is only its name. */
struct elf_file *elf_file_of_descriptor(int fd, const char *path);

/* Reads bytes in place, which must outlive it. NULL unless they are plain ELF with sections. */
struct elf_file *elf_file_of_bytes(struct span bytes, const char *name);

/* Copies an ELF image that is in memory. NULL if the bytes are none. */
struct elf_file *elf_file_of_copy(struct span bytes, const char *name);

/* A copy of this process's vDSO, or NULL. */
struct elf_file *elf_file_of_own_vdso(void);

/* The compressed file with a symbol table that a stripped binary may hold, or NULL. */
struct elf_file *elf_file_of_mini_debug_info(const struct elf_file *binary);

void elf_file_close(struct elf_file *file);

/* A name such as ".debug_line" also finds ".zdebug_line". */
struct elf_section elf_file_section(const struct elf_file *file, const char *name);
struct elf_section elf_file_section_at(const struct elf_file *file, size_t index);
size_t elf_file_section_count(const struct elf_file *file);

/* Steps through the sections, starting from all zeroes. False after the last. */
bool elf_file_next_section(const struct elf_file *file, struct elf_section *section);

/* The first section of the type. */
struct elf_section elf_file_section_of_type(const struct elf_file *file, u32 type);

/* "" if it has none. */
const char *elf_section_name(const struct elf_file *file, const struct elf_section *section);

/* Empty if the section is missing or has no bytes in this file. */
struct span elf_section_bytes(const struct elf_section *section);

/* As many as `size` of the bytes that are loaded at a link-time address. Any thread may ask. */
struct span elf_file_bytes_at(const struct elf_file *file, u64 address, u64 size);

static inline bool elf_file_loads(const struct elf_file *file, u64 address)
{
	vector_each (segment, &file->segments) {
		if (address - segment->address < segment->memory_size)
			return true;
	}
	return false;
}

static inline bool elf_file_is_big_endian(const struct elf_file *file)
{
	return file->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static inline size_t elf_file_word_size(const struct elf_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS64 ? sizeof(u64) : sizeof(u32);
}

/* An address or size, in a file whose words have `size` bytes. */
static inline u64 cursor_elf_word(struct cursor *cursor, size_t size)
{
	return size == sizeof(u64) ? cursor_u64(cursor) : cursor_u32(cursor);
}

static inline bool elf_file_is_x86(const struct elf_file *file)
{
	return file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_386;
}

/* The link-time address of what lies at an offset in the file. Any thread may ask. */
bool elf_file_address(const struct elf_file *file, u64 offset, u64 *address);
