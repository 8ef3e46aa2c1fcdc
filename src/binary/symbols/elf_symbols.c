#include "binary/symbols/elf_symbols.h"

#include "base/radix.h"

enum {
	LOOK_AHEAD = 16
};

enum section_use {
	UNUSED,
	HOLDS_SYMBOLS,
	HOLDS_LABELS_TOO
};

static enum section_use use_of(const struct elf_file *file, const struct elf_section *section)
{
	const char *name = elf_section_name(file, section);

	if (!(section->header.sh_flags & SHF_ALLOC))
		return UNUSED;
	/* In a module every section counts from 0, and the kernel puts .text first. */
	if (file->header.e_type == ET_REL)
		return string_equals(name, ".text") ? HOLDS_LABELS_TOO : UNUSED;
	return strstr(name, "text") || strstr(name, "data") ? HOLDS_LABELS_TOO : HOLDS_SYMBOLS;
}

struct section_uses {
	VECTOR(u8) by_number;
	struct cursor large_numbers; /* for each symbol, in a file with over 65,279 sections */
};

static struct section_uses section_uses(const struct elf_file *file,
					const struct elf_section *table)
{
	struct section_uses uses = { 0 };

	vector_push(&uses.by_number, UNUSED);
	for (struct elf_section section = { 0 }; elf_file_next_section(file, &section);) {
		vector_push(&uses.by_number, use_of(file, &section));
		if (section.header.sh_type == SHT_SYMTAB_SHNDX &&
		    section.header.sh_link == elf_ndxscn(table->handle))
			uses.large_numbers = cursor_over(elf_section_bytes(&section),
							 elf_file_is_big_endian(file));
	}
	return uses;
}

static enum section_use use_for_symbol(const struct elf_file *file, const struct section_uses *uses,
				       const GElf_Sym *symbol, size_t index)
{
	struct cursor large = uses->large_numbers;
	size_t number = symbol->st_shndx;

	if (number == SHN_XINDEX) {
		cursor_take_array(&large, index, sizeof(u32));
		number = cursor_u32(&large);
	} else if (number == SHN_UNDEF || number >= SHN_LORESERVE) {
		return UNUSED;
	}
	if (file->lacks_sections)
		return HOLDS_LABELS_TOO;
	return number < uses->by_number.count ? uses->by_number.items[number] : UNUSED;
}

static bool is_wanted(const GElf_Sym *symbol, enum section_use use)
{
	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return use != UNUSED;
	case STT_NOTYPE:
		return use == HOLDS_LABELS_TOO &&
		       GELF_ST_VISIBILITY(symbol->st_other) != STV_HIDDEN &&
		       GELF_ST_VISIBILITY(symbol->st_other) != STV_INTERNAL;
	default:
		return false;
	}
}

/* Such as $x and $d, which tell code from data. */
static bool is_mapping_marker(unsigned machine, const char *name)
{
	return (machine == EM_ARM || machine == EM_AARCH64 || machine == EM_RISCV) &&
	       name[0] == '$';
}

typedef VECTOR(struct tagged_key) start_vector;

/* The addresses of the wanted symbols in ascending order, each with its index in the table. */
static start_vector list_starts(const struct elf_file *file, const struct elf_section *section,
				const struct elf_symbol_table *table)
{
	struct section_uses uses = section_uses(file, section);
	unsigned machine = file->header.e_machine;
	start_vector starts = { 0 };
	const char *name;
	GElf_Sym entry;

	for (size_t i = 1; (name = elf_symbol_table_get(table, i, &entry)); i++) {
		if (!entry.st_name || !is_wanted(&entry, use_for_symbol(file, &uses, &entry, i)) ||
		    is_mapping_marker(machine, name))
			continue;
		if (machine == EM_ARM && GELF_ST_TYPE(entry.st_info) == STT_FUNC)
			entry.st_value &= ~(u64)1; /* the bit that marks Thumb code */
		*vector_add(&starts) = (struct tagged_key){ entry.st_value, i };
	}
	vector_deinit(&uses.by_number);
	radix_sort(starts.items, starts.count, NULL);
	return starts;
}

static void add_symbol(struct symbols *symbols, const struct elf_symbol_table *table,
		       const struct tagged_key *start, bool demangle)
{
	GElf_Sym entry;
	const char *name = elf_symbol_table_get(table, start->item, &entry);
	struct symbol *symbol = symbols_add(symbols, name, start->key, entry.st_size);

	symbol->is_untyped = GELF_ST_TYPE(entry.st_info) == STT_NOTYPE;
	symbol->is_data = GELF_ST_TYPE(entry.st_info) == STT_OBJECT;
	symbol->is_weak = GELF_ST_BIND(entry.st_info) == STB_WEAK;
	symbol->is_global = GELF_ST_BIND(entry.st_info) == STB_GLOBAL;
	symbol->is_sizeless = !entry.st_size;
	symbol->is_mangled = demangle;
}

bool elf_symbols_load(struct symbols *symbols, const struct elf_file *file, u32 table_type,
		      bool demangle)
{
	struct elf_section section = elf_file_section_of_type(file, table_type);
	struct elf_symbol_table table = elf_symbol_table_in(file, &section);

	if (!table.entries)
		return false;

	size_t entry_size = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? sizeof(Elf64_Sym)
									 : sizeof(Elf32_Sym);
	start_vector starts = list_starts(file, &section, &table);
	vector_reserve(&symbols->all, symbols->all.count ? 0 : starts.count + starts.count / 8);
	vector_each (start, &starts) {
		const struct tagged_key *later =
			start + MIN(LOOK_AHEAD, vector_last(&starts) - start);

		prefetch_line((const u8 *)table.entries->d_buf + later->item * entry_size);
		/* A full table has all the dynamic symbols too, and under names that win. */
		if (!symbols_start_at(symbols, start->key))
			add_symbol(symbols, &table, start, demangle);
	}
	vector_deinit(&starts);
	symbols_settle(symbols);
	return true;
}

bool elf_symbols_include_locals(const struct elf_file *file)
{
	struct elf_section section = elf_file_section_of_type(file, SHT_SYMTAB);
	struct elf_symbol_table table = elf_symbol_table_in(file, &section);
	GElf_Sym entry;

	/* The local symbols come first. Those that a linker made local are hidden. */
	for (size_t i = 1; i < section.header.sh_info && elf_symbol_table_get(&table, i, &entry);
	     i++) {
		if (GELF_ST_TYPE(entry.st_info) == STT_FUNC &&
		    GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT)
			return true;
	}
	return false;
}
