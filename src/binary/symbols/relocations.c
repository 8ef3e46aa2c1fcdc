#include "binary/symbols/relocations.h"

#include "base/sort.h"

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

static const char *name_starting_at(const struct symbols *symbols, u64 address)
{
	const struct symbol *symbol = symbols_find(symbols, address);

	return symbol && symbol->start == address ? symbol->raw_name : "";
}

static bool is_indirect(const struct elf_file *file, u64 type)
{
	switch (file->header.e_machine) {
	case EM_X86_64:
		return type == R_X86_64_IRELATIVE;
	case EM_386:
		return type == R_386_IRELATIVE;
	case EM_AARCH64:
		return type == R_AARCH64_IRELATIVE;
	default:
		return false;
	}
}

/* A relocation without an addend finds that in its slot. */
static u64 target_of(const struct elf_file *file, const struct elf_section *section,
		     const GElf_Rela *entry)
{
	if (section->header.sh_type == SHT_RELA)
		return entry->r_addend;

	struct cursor slot = cursor_over(elf_file_bytes_at(file, entry->r_offset, sizeof(u64)),
					 elf_file_is_big_endian(file));
	return cursor_elf_word(&slot, elf_file_word_size(file));
}

static bool is_within(const struct elf_section *section, u64 address)
{
	return address - section->header.sh_addr < section->header.sh_size;
}

void relocations_read(relocation_vector *relocations, const struct elf_file *file,
		      const char *section_name, const struct symbols *symbols)
{
	struct elf_section section = elf_file_section(file, section_name);
	struct elf_section dynamic = elf_file_section_at(file, section.header.sh_link);
	struct elf_section got = elf_file_section(file, ".got");
	struct elf_symbol_table table = elf_symbol_table_in(file, &dynamic);
	Elf_Data *data = section.handle ? elf_getdata(section.handle, NULL) : NULL;
	GElf_Rela entry;
	GElf_Sym symbol;

	for (int i = 0; data && get_relocation(data, section.header.sh_type == SHT_RELA, i, &entry);
	     i++) {
		const char *name = elf_symbol_table_get(&table, GELF_R_SYM(entry.r_info), &symbol);
		u64 type = GELF_R_TYPE(entry.r_info);
		bool is_relative = file->header.e_machine == EM_X86_64 && type == R_X86_64_RELATIVE;

		if (is_relative && !is_within(&got, entry.r_offset))
			continue;
		/* An indirect function's slot has only the address of the function that chooses. */
		if (is_relative || is_indirect(file, type))
			name = name_starting_at(symbols, target_of(file, &section, &entry));
		vector_push(relocations, { entry.r_offset, name ? name : "" });
	}
}

const struct relocation *relocations_find(const relocation_vector *relocations, u64 slot)
{
	size_t at = vector_partition_point(relocations, relocation, relocation->slot < slot);

	return at < relocations->count && relocations->items[at].slot == slot
		       ? &relocations->items[at]
		       : NULL;
}

void relocated_pointers_read(pointer_vector *pointers, const struct elf_file *file)
{
	struct elf_section section = elf_file_section(file, ".rela.dyn");
	Elf_Data *data = section.handle ? elf_getdata(section.handle, NULL) : NULL;
	u64 relative = elf_file_is_x86(file) ? R_X86_64_RELATIVE : R_AARCH64_RELATIVE;
	GElf_Rela entry;

	for (int i = 0; data && gelf_getrela(data, i, &entry); i++) {
		struct cursor slot =
			cursor_over(elf_file_bytes_at(file, entry.r_offset, sizeof(u64)), false);

		if (GELF_R_TYPE(entry.r_info) == relative && !cursor_u64(&slot))
			vector_push(pointers, { entry.r_offset, entry.r_addend });
	}
	vector_sort_by(pointers, slot);
}

void got_symbols_load(struct symbols *slots, const struct elf_file *file,
		      const struct symbols *symbols, bool demangle)
{
	struct elf_section got = elf_file_section(file, ".got");
	struct elf_section got_of_plt = elf_file_section(file, ".got.plt");
	relocation_vector relocations = { 0 };

	relocations_read(&relocations, file, ".rela.dyn", symbols);
	relocations_read(&relocations, file, ".rela.plt", symbols);
	vector_each (relocation, &relocations) {
		if (*relocation->name && (is_within(&got, relocation->slot) ||
					  is_within(&got_of_plt, relocation->slot))) {
			struct symbol *slot =
				symbols_add(slots, relocation->name, relocation->slot, sizeof(u64));

			slot->is_mangled = demangle;
			slot->is_slot = true;
		}
	}
	vector_deinit(&relocations);
	symbols_settle(slots);
}
