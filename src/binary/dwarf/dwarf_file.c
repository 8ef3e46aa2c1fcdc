#include "binary/dwarf/dwarf_file.h"

#include <errno.h>

/*
 * libdw would open dwz's file itself, be that a FIFO or another build, and has no call to stop
 * that. This is its private mark for a search that has failed; a test shows that it still holds.
 */
#define NO_SHARED_DWARF ((Dwarf *)-1)

static void put_headers(void *headers, size_t size, Elf_Type type, const struct elf_file *model)
{
	Elf_Data data = { headers, type, EV_CURRENT, size };

	elf64_xlatetof(&data, &data, model->header.e_ident[EI_DATA]);
}

/* The sections keep their order, after the null section and before that of their names. */
static void build_shell(struct dwarf_file *file, const struct elf_file *model)
{
	typeof(file->shell) *shell = &file->shell;
	size_t used = 1;

	for (enum dwarf_section kind = 0; kind < DEBUG_CU_INDEX; kind++) {
		size_t size = strlen(dwarf_section_names[kind]) + 1;

		assert(used + size <= sizeof(shell->names));
		shell->sections[kind + 1] = (Elf64_Shdr){ used, SHT_PROGBITS };
		memcpy(shell->names + used, dwarf_section_names[kind], size);
		used += size;
	}
	shell->sections[DWARF_SECTIONS + 1] =
		(Elf64_Shdr){ 0, SHT_STRTAB, .sh_offset = offsetof(typeof(*shell), names),
			      .sh_size = used };
	shell->header = (Elf64_Ehdr){ .e_type = ET_DYN,
				      .e_machine = model->header.e_machine,
				      .e_version = EV_CURRENT,
				      .e_shoff = offsetof(typeof(*shell), sections),
				      .e_ehsize = sizeof(shell->header),
				      .e_shentsize = sizeof(*shell->sections),
				      .e_shnum = ARRAY_SIZE(shell->sections),
				      .e_shstrndx = DWARF_SECTIONS + 1 };
	memcpy(shell->header.e_ident, model->header.e_ident, EI_NIDENT);
	shell->header.e_ident[EI_CLASS] = ELFCLASS64;
	put_headers(&shell->header, sizeof(shell->header), ELF_T_EHDR, model);
	put_headers(shell->sections, sizeof(shell->sections), ELF_T_SHDR, model);
}

static __attribute__((noreturn)) void on_no_memory(void)
{
	memory_exhausted(NULL);
}

struct dwarf_file *dwarf_file_open(struct plain_elf *source,
				   const struct span sections[DWARF_SECTIONS])
{
	struct dwarf_file *file = NEW(struct dwarf_file);

	file->source = source;
	memcpy(file->sections, sections, sizeof(file->sections));
	build_shell(file, source->file);
	file->elf = elf_memory((char *)&file->shell, sizeof(file->shell));
	for (enum dwarf_section kind = 0; kind < DEBUG_CU_INDEX; kind++) {
		/* libelf lets a program give a section other contents. */
		Elf_Data *data = elf_getdata(elf_getscn(file->elf, kind + 1), NULL);

		if (!data)
			on_no_memory();
		data->d_buf = (void *)sections[kind].bytes;
		data->d_size = sections[kind].size;
	}
	errno = 0;
	file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (!file->dwarf && errno == ENOMEM)
		on_no_memory();
	if (!file->dwarf) {
		dwarf_file_close(file);
		return NULL;
	}
	dwarf_new_oom_handler(file->dwarf, on_no_memory);
	dwarf_setalt(file->dwarf, NO_SHARED_DWARF);
	return file;
}

void dwarf_file_close(struct dwarf_file *file)
{
	if (!file)
		return;
	dwarf_end(file->dwarf);
	elf_end(file->elf);
	free(file);
}

struct dwarf_file *dwarf_file_of(Dwarf_CU *unit)
{
	return (struct dwarf_file *)elf_rawfile(dwarf_getelf(dwarf_cu_getdwarf(unit)), NULL);
}

bool dwarf_file_next_header(struct dwarf_file *file, Dwarf_CU **unit, Dwarf_Die *root)
{
	if (!file || !file->sections[DEBUG_INFO].size)
		return false;

	int result;
	while ((result = dwarf_get_units(file->dwarf, *unit, unit, NULL, NULL, root, NULL)) == 0) {
		if (root->addr)
			return true;
		plain_elf_mark_damaged(file->source, DEBUG_INFO);
	}
	if (result < 0)
		plain_elf_mark_damaged(file->source, DEBUG_INFO);
	return false;
}

bool dwarf_file_next_unit(struct dwarf_file *file, Dwarf_CU **unit, Dwarf_Die *root)
{
	while (dwarf_file_next_header(file, unit, root)) {
		if (dwarf_tag(root) > 0)
			return true;
		plain_elf_mark_damaged(file->source, DEBUG_INFO);
	}
	return false;
}

void dwarf_file_meet_units(struct dwarf_file *file)
{
	Dwarf_Die root;

	for (Dwarf_CU *unit = NULL; dwarf_file_next_header(file, &unit, &root);)
		continue;
}

void die_mark_damaged(const Dwarf_Die *die, enum dwarf_section section)
{
	if (die->cu)
		plain_elf_mark_damaged(dwarf_file_of(die->cu)->source, section);
}
