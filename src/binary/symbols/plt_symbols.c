/*
 * The stubs of a procedure linkage table have no symbols. Each is named by the relocation of the
 * slot that it jumps through, or, where its code cannot be decoded, by its position.
 */
#include "base/sort.h"
#include "binary/symbols/relocations.h"
#include "binary/symbols/stub_jumps.h"

enum {
	USUAL_STUB = 16,
	LARGEST_STUB = 32 /* a longer distance between two stubs holds other code too */
};

struct plt {
	const struct elf_file *file;
	struct symbols *symbols;
	bool demangle;
	relocation_vector relocations;
	u64 ebx; /* what i386's position-independent stubs expect in that register */
};

/* A section of stubs. */
struct stub_table {
	struct elf_section section;
	stub_jump_vector jumps;
};

static void add_named_stub(const struct plt *plt, u64 address, u64 size, const char *name)
{
	struct symbol *symbol = symbols_add(plt->symbols, name, address, size);

	symbol->is_global = symbol->is_plt = true;
	symbol->is_mangled = plt->demangle;
}

/* A stub whose name is "" goes by its offset in the file. */
static void add_stub(const struct plt *plt, const GElf_Shdr *section, u64 address, u64 size,
		     const char *name)
{
	u64 offset = section->sh_offset + (address - section->sh_addr);

	add_named_stub(plt, address, size,
		       *name ? name
			     : arena_format(&plt->symbols->arena, "offset_%#" PRIx64, offset));
}

/* Names the start of .plt, which is the code that calls the dynamic linker. */
static void add_header(const struct plt *plt, const GElf_Shdr *section, u64 size)
{
	if (size)
		symbols_add(plt->symbols, ".plt", section->sh_addr, size)->is_global = true;
}

static const struct relocation *relocation_of(const struct plt *plt, const struct stub_jump *jump)
{
	return relocations_find(&plt->relocations,
				jump->is_from_ebx ? (u32)(plt->ebx + jump->slot) : jump->slot);
}

/* If the address of an indirect function is taken, lld moves its symbol to its stub. */
static const char *name_of_stub(const struct plt *plt, const struct stub_jump *jump)
{
	const struct symbol *moved = symbols_find(plt->symbols, jump->address);
	const struct relocation *relocation = relocation_of(plt, jump);

	if (moved && moved->start == jump->address && moved->is_sizeless &&
	    !strchr(moved->raw_name, '$'))
		return moved->raw_name;
	return relocation ? relocation->name : "";
}

static struct stub_table table_read(const struct elf_file *file, const char *name)
{
	struct stub_table table = { elf_file_section(file, name) };

	stub_jumps_find(&table.jumps, file, elf_section_bytes(&table.section),
			table.section.header.sh_addr);
	return table;
}

/*
 * A stub ends where the next begins. If the last one has room for two, code for thread-local data
 * may follow it, so it keeps the size of the stub before it.
 */
static void add_table(const struct plt *plt, const struct stub_table *table)
{
	const GElf_Shdr *section = &table->section.header;
	const u64 end = section->sh_addr + section->sh_size;
	u64 size = USUAL_STUB;

	vector_each (jump, &table->jumps) {
		bool is_last = jump == vector_last(&table->jumps);
		u64 room = (is_last ? end : jump[1].address) - jump->address;

		if (is_last ? room < 2 * (u64)USUAL_STUB : room <= LARGEST_STUB)
			size = room;
		add_stub(plt, section, jump->address, size, name_of_stub(plt, jump));
	}
}

static size_t count_relocated(const struct plt *plt, const struct stub_table *tables, size_t count)
{
	size_t relocated = 0;

	for (size_t i = 0; i < count; i++) {
		vector_each (jump, &tables[i].jumps)
			relocated += jump->is_from_ebx && relocation_of(plt, jump);
	}
	return relocated;
}

/* Linkers point %ebx at .got.plt or at .got. The right one leads more stubs to a relocation. */
static void choose_ebx(struct plt *plt, const struct stub_table *tables, size_t count)
{
	struct plt other = *plt;

	plt->ebx = elf_file_section(plt->file, ".got.plt").header.sh_addr;
	other.ebx = elf_file_section(plt->file, ".got").header.sh_addr;
	if (count_relocated(&other, tables, count) > count_relocated(plt, tables, count))
		plt->ebx = other.ebx;
}

static void add_decoded_stubs(struct plt *plt)
{
	enum {
		LAZY,	  /* whose slots the dynamic linker may fill at the first call */
		SECOND,	  /* where Intel's CET moves the jumps of the lazy stubs */
		EAGER,	  /* for functions whose addresses are taken too */
		INDIRECT, /* where lld keeps the stubs of indirect functions */
		TABLE_COUNT
	};
	struct stub_table tables[TABLE_COUNT] = {
		[LAZY] = table_read(plt->file, ".plt"),
		[SECOND] = table_read(plt->file, ".plt.sec"),
		[EAGER] = table_read(plt->file, ".plt.got"),
		[INDIRECT] = table_read(plt->file, ".iplt"),
	};
	const GElf_Shdr *lazy = &tables[LAZY].section.header;
	stub_jump_vector *lazy_jumps = &tables[LAZY].jumps;

	if (tables[EAGER].jumps.count || tables[INDIRECT].jumps.count) {
		relocations_read(&plt->relocations, plt->file, ".rela.dyn", plt->symbols);
		relocations_read(&plt->relocations, plt->file, ".rel.dyn", plt->symbols);
	}
	vector_sort_by(&plt->relocations, slot);
	choose_ebx(plt, tables, TABLE_COUNT);

	/* The header jumps through a slot too, but one without a relocation. */
	if (lazy_jumps->count && !relocation_of(plt, lazy_jumps->items))
		vector_drop_front(lazy_jumps, 1);
	add_header(plt, lazy,
		   lazy_jumps->count ? lazy_jumps->items[0].address - lazy->sh_addr
				     : lazy->sh_size);
	array_each (table, tables) {
		add_table(plt, table);
		vector_deinit(&table->jumps);
	}
}

/* Without section headers, the stubs are whatever jumps through a slot that is meant for one. */
static void add_stubs_of_segments(struct plt *plt)
{
	stub_jump_vector jumps = { 0 };

	vector_sort_by(&plt->relocations, slot);
	vector_each (segment, &plt->file->segments) {
		u64 start = round_up(segment->address, USUAL_STUB);

		if (segment->is_code && plt->relocations.count)
			stub_jumps_find(&jumps, plt->file,
					elf_file_bytes_at(plt->file, start, segment->file_size),
					start);
	}
	vector_each (jump, &jumps) {
		const struct relocation *relocation = relocation_of(plt, jump);

		if (relocation && *relocation->name &&
		    !symbols_start_at(plt->symbols, jump->address))
			add_named_stub(plt, jump->address, USUAL_STUB, relocation->name);
	}
	vector_deinit(&jumps);
}

/*
 * The stubs are in the order of their relocations. They get names only if a known layout fills the
 * section exactly, because any other guess would give them the names of their neighbours.
 */
static void add_stubs_by_position(const struct plt *plt, const GElf_Shdr *section)
{
	const struct layout {
		u64 header_size, stub_size;
		u16 only_for; /* a machine, or EM_NONE */
	} layouts[] = {
		{ 32, 16 },	    /* RISC-V, LoongArch, and 32-bit Arm from lld or mold */
		{ 20, 12, EM_ARM }, /* from GNU's linkers */
		{ 20, 16, EM_ARM }, /* the same with --long-plt */
		{ 0, 16 },	    /* a static program */
		{ section->sh_entsize, section->sh_entsize },
	};

	array_each (layout, layouts) {
		u64 address = section->sh_addr + layout->header_size;
		u64 size = layout->header_size + plt->relocations.count * layout->stub_size;

		if (size != section->sh_size ||
		    (layout->only_for && layout->only_for != plt->file->header.e_machine))
			continue;
		add_header(plt, section, layout->header_size);
		vector_each (relocation, &plt->relocations) {
			add_stub(plt, section, address, layout->stub_size, relocation->name);
			address += layout->stub_size;
		}
		return;
	}
	add_header(plt, section, section->sh_size);
}

/* lld keeps the stubs of indirect functions apart, and only their code tells which is which. */
static void add_undecoded_stubs(const struct plt *plt, const GElf_Shdr *lazy)
{
	const GElf_Shdr indirect = elf_file_section(plt->file, ".iplt").header;

	add_stubs_by_position(plt, lazy);
	if (indirect.sh_size)
		add_stub(plt, &indirect, indirect.sh_addr, indirect.sh_size, "");
}

/* _init has no size, so it was stretched over the stubs. */
static void end_symbols_at(struct symbols *symbols, u64 address)
{
	vector_each (symbol, &symbols->all) {
		if (symbol->start < address && symbol->end > address)
			symbol->end = address;
	}
}

void plt_symbols_load(struct symbols *symbols, const struct elf_file *file, bool demangle)
{
	struct plt plt = { .file = file, .symbols = symbols, .demangle = demangle };
	struct elf_section section = elf_file_section(file, ".plt");
	size_t known = symbols->all.count;

	if (file->lacks_code)
		return;
	relocations_read(&plt.relocations, file, ".rela.plt", symbols);
	relocations_read(&plt.relocations, file, ".rel.plt", symbols);
	if (section.handle)
		end_symbols_at(symbols, section.header.sh_addr);
	if (file->lacks_sections)
		add_stubs_of_segments(&plt);
	else if (stub_jumps_are_known(file))
		add_decoded_stubs(&plt);
	else
		add_undecoded_stubs(&plt, &section.header);
	if (symbols->all.count > known)
		symbols_settle(symbols);
	vector_deinit(&plt.relocations);
}
