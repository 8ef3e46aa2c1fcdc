/* The stubs of a procedure linkage table have no symbols, so their names come from relocations. */
#include "binary/elf_symbols.h"

#include "base/cursor.h"
#include "base/sort.h"

struct relocation {
	u64 slot;	  /* the address of the pointer that a stub jumps through */
	const char *name; /* "" if it is not known */
};

typedef VECTOR(struct relocation) relocation_vector;

struct plt {
	const struct elf_file *file;
	struct symbols *symbols;
	bool demangle;
	relocation_vector relocations; /* for .plt, in the order of its stubs */
};

static bool is_x86(const struct elf_file *file)
{
	return file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_386;
}

static bool get_relocation(Elf_Data *data, bool has_addend, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (has_addend)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

/* An indirect function's slot has no symbol, only the address of the function that chooses. */
static const char *indirect_function_name(const struct plt *plt, const GElf_Rela *relocation)
{
	const struct symbol *chooser = symbols_find(plt->symbols, relocation->r_addend);

	return chooser && chooser->start == (u64)relocation->r_addend ? chooser->raw_name : "";
}

static void read_relocations(const struct plt *plt, const char *section_name,
			     relocation_vector *relocations)
{
	struct elf_section section = elf_file_section(plt->file, section_name);
	struct elf_section dynamic = elf_file_section_at(plt->file, section.header.sh_link);
	struct elf_symbol_table table = elf_symbol_table_in(plt->file, &dynamic);
	Elf_Data *data = section.handle ? elf_getdata(section.handle, NULL) : NULL;
	bool on_x86_64 = plt->file->header.e_machine == EM_X86_64;
	GElf_Rela entry;
	GElf_Sym symbol;

	for (int i = 0; data && get_relocation(data, section.header.sh_type == SHT_RELA, i, &entry);
	     i++) {
		const char *name = elf_symbol_table_get(&table, GELF_R_SYM(entry.r_info), &symbol);

		if (on_x86_64 && GELF_R_TYPE(entry.r_info) == R_X86_64_RELATIVE)
			continue;
		if (on_x86_64 && GELF_R_TYPE(entry.r_info) == R_X86_64_IRELATIVE)
			name = indirect_function_name(plt, &entry);
		vector_push(relocations, { entry.r_offset, name ? name : "" });
	}
	if (is_x86(plt->file))
		vector_sort_by(relocations, slot);
}

static void add_stub(const struct plt *plt, const struct elf_section *section, u64 offset, u64 size,
		     const char *name)
{
	if (!*name)
		name = arena_format(&plt->symbols->arena, "offset_%#" PRIx64,
				    section->header.sh_offset + offset);

	struct symbol *symbol =
		symbols_add(plt->symbols, name, section->header.sh_addr + offset, size);
	symbol->is_global = symbol->is_plt = true;
	symbol->is_mangled = plt->demangle;
}

static const char *name_of_slot(const relocation_vector *relocations, u64 slot)
{
	size_t at = vector_partition_point(relocations, relocation, relocation->slot < slot);

	return at < relocations->count && relocations->items[at].slot == slot
		       ? relocations->items[at].name
		       : "";
}

/* On x86-64 each stub in .plt.got is `jmp *slot(%rip)`, perhaps after endbr64 and a prefix. */
static void add_got_stubs(const struct plt *plt, const relocation_vector *relocations)
{
	struct elf_section section = elf_file_section(plt->file, ".plt.got");
	struct span code = elf_section_bytes(&section);
	size_t size = section.header.sh_entsize == 16 ? 16 : 8;

	for (size_t offset = 0; offset + size <= code.size; offset += size) {
		const u8 *jump = memmem(code.bytes + offset, size - sizeof(u32), "\xff\x25", 2);
		const char *name = "";

		if (jump) {
			u64 next = section.header.sh_addr + (jump + 2 + sizeof(u32) - code.bytes);

			name = name_of_slot(relocations, next + (s32)load_u32(jump + 2, false));
		}
		add_stub(plt, &section, offset, size, name);
	}
}

struct plt_layout {
	u64 header_size, stub_size;
};

static struct plt_layout layout_of(const struct elf_file *file, const struct elf_section *section)
{
	switch (file->header.e_machine) {
	case EM_ARM:
		return (struct plt_layout){ 20, 12 };
	case EM_AARCH64:
	case EM_RISCV:
	case EM_LOONGARCH:
		return (struct plt_layout){ 32, 16 };
	case EM_386:
	case EM_X86_64:
		/* GNU ld gives no entry size in a static binary. */
		return (section->header.sh_entsize ? section->header.sh_entsize
						   : section->header.sh_addralign) == 8
			       ? (struct plt_layout){ 8, 8 }
			       : (struct plt_layout){ 16, 16 };
	default:
		return (struct plt_layout){ section->header.sh_entsize,
					    section->header.sh_entsize };
	}
}

static void add_stubs(const struct plt *plt, const struct elf_section *first)
{
	struct elf_section second = elf_file_section(plt->file, ".plt.sec");
	struct plt_layout layout = layout_of(plt->file, first);
	const struct elf_section *named = first;
	u64 offset = layout.header_size, header_size = layout.header_size;

	if (second.handle) {
		named = &second;
		offset = 0;
		header_size = first->header.sh_size;
	} else if (plt->relocations.count * layout.stub_size == first->header.sh_size) {
		offset = header_size = 0;
	}
	if (header_size)
		symbols_add(plt->symbols, ".plt", first->header.sh_addr, header_size)->is_global =
			true;
	vector_each (relocation, &plt->relocations) {
		if (!layout.stub_size || offset + layout.stub_size > named->header.sh_size)
			break;
		add_stub(plt, named, offset, layout.stub_size, relocation->name);
		offset += layout.stub_size;
	}
}

void plt_symbols_load(struct symbols *symbols, const struct elf_file *file, bool demangle)
{
	struct plt plt = { .file = file, .symbols = symbols, .demangle = demangle };
	struct elf_section section = elf_file_section(file, ".plt");
	relocation_vector got_relocations = { 0 };

	if (!section.handle || section.header.sh_type == SHT_NOBITS)
		return;
	read_relocations(&plt, ".rela.plt", &plt.relocations);
	read_relocations(&plt, ".rel.plt", &plt.relocations);
	if (file->header.e_machine == EM_X86_64 && elf_file_section(file, ".plt.got").handle)
		read_relocations(&plt, ".rela.dyn", &got_relocations);

	/* _init has no size, so it was stretched over the stubs. */
	vector_each (symbol, &symbols->all) {
		if (symbol->start < section.header.sh_addr && symbol->end > section.header.sh_addr)
			symbol->end = section.header.sh_addr;
	}
	add_stubs(&plt, &section);
	if (file->header.e_machine == EM_X86_64)
		add_got_stubs(&plt, &got_relocations);
	symbols_settle(symbols);
	vector_deinit(&plt.relocations);
	vector_deinit(&got_relocations);
}
