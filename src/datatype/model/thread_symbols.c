#include "datatype/model/thread_symbols.h"

#include <ctype.h>
#include <dwarf.h>

#include "binary/elf/symbol_table.h"
#include "binary/symbols/demangle.h"

/* A function's static variable is "name.0" for GCC, "function.name" for Clang, or "f()::name". */
static u64 key_of(const char *symbol)
{
	AUTO_FREE char *name = demangle(symbol) ?: string_copy(symbol);
	char *last = strrchr(name, '.');

	if (last && isdigit((u8)last[1]))
		*last = '\0';
	last = name + strlen(name);
	while (last > name && !strchr(".:", last[-1]))
		last--;
	last[strcspn(last, "[@")] = '\0'; /* an ABI tag or a version */
	return hash_string(0, last);
}

static bool read_table(thread_symbol_dict *symbols, const struct elf_file *file)
{
	struct elf_section section = elf_file_section_of_type(file, SHT_SYMTAB);
	struct elf_symbol_table table = elf_symbol_table_in(file, &section);
	const char *name;
	GElf_Sym entry;

	for (size_t i = 1; (name = elf_symbol_table_get(&table, i, &entry)); i++) {
		if (GELF_ST_TYPE(entry.st_info) != STT_TLS || !entry.st_size)
			continue;

		struct thread_symbol *symbol = dict_add(symbols, key_of(name));
		symbol->is_ambiguous |= symbol->size && symbol->offset != entry.st_value;
		symbol->offset = entry.st_value;
		symbol->size = entry.st_size;
	}
	return symbols->count;
}

void thread_symbols_read(thread_symbol_dict *symbols, struct image *image)
{
	const struct elf_file *binary = image_binary(image);

	if (binary && binary->thread_data.memory_size && !read_table(symbols, binary))
		read_table(symbols, image_dwarf_file(image));
}

const struct thread_symbol *thread_symbols_match(const thread_symbol_dict *symbols,
						 struct raw_die *variable)
{
	const char *name = symbols->count ? raw_die_name(variable) : NULL;
	const struct thread_symbol *symbol = name ? dict_find(symbols, hash_string(0, name)) : NULL;
	Dwarf_Word size;
	struct raw_die type;

	if (!symbol || symbol->is_ambiguous || raw_die_has(variable, DW_AT_declaration) ||
	    !raw_die_follow(variable, DW_AT_type, &type))
		return NULL;

	Dwarf_Die handle = raw_die_handle(&type);
	return dwarf_aggregate_size(&handle, &size) == 0 && size == symbol->size ? symbol : NULL;
}
