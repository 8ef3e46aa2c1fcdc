#include "support/program.h"

#include "base/arena.h"

enum {
	MOST_FUNCTIONS = CODE_SIZE / FUNCTION_SIZE
};
enum {
	SECTION_TEXT = 1,
	SECTION_NOTE,
	SECTION_STRINGS,
	SECTION_SYMBOLS,
	SECTIONS
};

struct build_note {
	Elf64_Nhdr header;
	char owner[4];
	u8 id[20];
};

/* One string table serves both sections and symbols. */
static u32 add_name(struct text *strings, const char *name)
{
	u32 offset = strings->count;

	text_bytes(strings, name, strlen(name) + 1);
	return offset;
}

static void place_section(struct text *file, Elf64_Shdr *section, const void *bytes, size_t size)
{
	text_repeat(file, '\0', (long)(round_up(file->count, 8) - file->count));
	section->sh_offset = file->count;
	section->sh_size = size;
	text_bytes(file, bytes, size);
}

static void make_symbols(struct text *table, struct text *strings,
			 const struct symbol_spec *symbols, u64 address)
{
	vector_extend(table, sizeof(Elf64_Sym));
	for (const struct symbol_spec *symbol = symbols; symbol && symbol->name; symbol++) {
		Elf64_Sym entry = {
			.st_name = add_name(strings, symbol->name),
			.st_info = ELF64_ST_INFO(symbol->binding, symbol->type),
			.st_shndx = SECTION_TEXT,
			.st_value = address + symbol->offset,
			.st_size = symbol->size,
		};

		text_bytes(table, &entry, sizeof(entry));
	}
}

static void put_headers(struct text *file, const struct elf_spec *spec, const Elf64_Shdr *sections)
{
	u64 address = sections[SECTION_TEXT].sh_addr;
	u64 file_size = spec->is_debug_file ? 0 : CODE_SIZE;
	const Elf64_Phdr segments[] = {
		{ PT_LOAD, PF_R, 0, address - FILE_OFFSET, 0, 0, FILE_OFFSET, 0x1000 },
		{ PT_LOAD, PF_R | PF_X, file_size ? FILE_OFFSET : 0, address, 0, file_size,
		  CODE_SIZE, 0x1000 },
	};
	const Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = spec->is_module ? ET_REL : ET_DYN,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(header),
		.e_shoff = round_up(file->count, 8),
		.e_ehsize = sizeof(header),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = spec->is_module ? 0 : ARRAY_SIZE(segments),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = spec->symbols ? SECTIONS : SECTION_SYMBOLS,
		.e_shstrndx = SECTION_STRINGS,
	};

	place_section(file, &(Elf64_Shdr){ 0 }, sections, SECTIONS * sizeof(*sections));
	memcpy(file->items, &header, sizeof(header));
	memcpy(file->items + sizeof(header), segments, sizeof(segments));
}

void write_elf(const char *path, struct elf_spec spec)
{
	u64 address = spec.is_module ? 0 : spec.address ? spec.address : LINK_ADDRESS;
	struct build_note note = { { 4, sizeof(note.id), NT_GNU_BUILD_ID }, "GNU" };
	AUTO_TEXT struct text file = { 0 };
	AUTO_TEXT struct text strings = { 0 };
	AUTO_TEXT struct text symbols = { 0 };
	Elf64_Shdr sections[SECTIONS] = { { add_name(&strings, "") } };

	sections[SECTION_TEXT] = (Elf64_Shdr){ add_name(&strings, ".text"),
					       spec.is_debug_file ? SHT_NOBITS : SHT_PROGBITS,
					       SHF_ALLOC | SHF_EXECINSTR,
					       address,
					       FILE_OFFSET,
					       CODE_SIZE };
	sections[SECTION_NOTE] = (Elf64_Shdr){ add_name(&strings, ".note.gnu.build-id"), SHT_NOTE,
					       .sh_addralign = 4 };
	sections[SECTION_STRINGS] = (Elf64_Shdr){ add_name(&strings, ".strtab"), SHT_STRTAB };
	sections[SECTION_SYMBOLS] =
		(Elf64_Shdr){ add_name(&strings, ".symtab"), SHT_SYMTAB, .sh_link = SECTION_STRINGS,
			      .sh_entsize = sizeof(Elf64_Sym) };
	make_symbols(&symbols, &strings, spec.symbols, address);
	memset(note.id, spec.build, sizeof(note.id));

	vector_extend(&file, FILE_OFFSET + CODE_SIZE);
	place_section(&file, &sections[SECTION_NOTE], &note, spec.build ? sizeof(note) : 0);
	place_section(&file, &sections[SECTION_STRINGS], strings.items, strings.count);
	place_section(&file, &sections[SECTION_SYMBOLS], symbols.items, symbols.count);
	put_headers(&file, &spec, sections);
	write_bytes(path, file.items, file.count);
}

void start_program(struct recording *recording, const struct program *program)
{
	struct symbol_spec symbols[MOST_FUNCTIONS + 1] = { 0 };

	for (u64 i = 0; program->functions[i]; i++)
		symbols[i] = (struct symbol_spec){ program->functions[i], i * FUNCTION_SIZE,
						   FUNCTION_SIZE, STB_GLOBAL, STT_FUNC };
	write_elf(program->path, (struct elf_spec){ PROGRAM_BUILD, .symbols = symbols });

	AUTO_FREE char *absolute = realpath(program->path, NULL);
	add_comm(recording, TEST_PID, TEST_PID, path_base(program->path));
	add_mmap(recording, TEST_PID, LOAD_ADDRESS, CODE_SIZE, FILE_OFFSET, absolute,
		 PROGRAM_BUILD);
}

u64 address_of(const struct program *program, const char *function)
{
	u64 index = 0;

	while (!string_equals(program->functions[index], function))
		index++;
	return LOAD_ADDRESS + index * FUNCTION_SIZE + 0x10;
}

void add_stack(struct recording *recording, const struct program *program, const char *stack,
	       struct sample_spec sample)
{
	struct arena arena = { 0 };
	const char **names = arena_split(&arena, stack, ";");
	size_t depth = 0;

	while (names[depth])
		depth++;

	u64 *chain = arena_alloc(&arena, (depth + 1) * sizeof(u64));
	chain[0] = CHAIN_USER;
	for (size_t i = 0; i < depth; i++)
		chain[depth - i] = address_of(program, names[i]);
	sample.ip = chain[1];
	sample.chain = chain;
	sample.chain_length = depth + 1;
	add_sample(recording, sample);
	arena_deinit(&arena);
}
