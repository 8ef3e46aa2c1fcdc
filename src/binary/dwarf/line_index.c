#include "binary/dwarf/line_index.h"

#include "base/sort.h"
#include "binary/dwarf/line_machine.h"
#include "binary/symbols/name_parts.h"
#include "binary/symbols/symbols.h"

enum {
	BYTES_PER_BOOKMARK = 128, /* of a line program */
	LEAST_SAVING = 2	  /* .debug_info must be so many times as large as .debug_line */
};

/* The state of the line machine just after it has made a row. */
struct bookmark {
	struct line_row row;
	size_t left; /* of the program */
};

/* A run of rows for contiguous code. */
struct sequence {
	u64 start, end;
	struct indexed_table *table;
	struct slice bookmarks; /* among those of the table */
};

typedef VECTOR(struct sequence) sequence_vector;

struct indexed_table {
	struct cursor header;
	struct line_table lines; /* without rows or files */
	VECTOR(struct bookmark) bookmarks;
	sequence_vector sequences; /* until the index takes them */
	bool is_damaged;
	bool needs_unit; /* for its directory, or because it has several rows for some code */

	/* A large program lists a thousand files in each table, so they are read at first use. */
	pthread_mutex_t lock;
	atomic_bool has_read_files;
	bool files_are_whole;
	struct line_table with_files;
	struct arena arena;
};

struct line_index {
	const struct symbols *symbols;
	struct span sections[DWARF_SECTIONS]; /* only .debug_line and .debug_line_str */
	void *blocks[DWARF_SECTIONS];
	VECTOR(struct indexed_table) tables;
	sequence_vector sequences; /* by their starts, and then in the order of the file */
};

/* Adds the bookmarks of the next sequence, and the sequence itself unless it has no code. */
static __attribute__((flatten)) struct cursor scan_sequence(struct indexed_table *table,
							    struct cursor program)
{
	struct line_machine machine = { &table->lines, program, FIRST_LINE_ROW };
	size_t first = table->bookmarks.count, next_bookmark = SIZE_MAX;
	enum line_event event = LINE_NOTHING;
	bool goes_back = false;
	u64 end = 0;

	while (machine.program.left && event != LINE_END_OF_SEQUENCE) {
		event = line_machine_step(&machine);
		if (event == LINE_NOTHING)
			continue;
		goes_back |= machine.row.address < end;
		end = machine.row.address;
		if (event == LINE_ROW && machine.program.left < next_bookmark) {
			vector_push(&table->bookmarks, { machine.row, machine.program.left });
			next_bookmark =
				MAX(machine.program.left, BYTES_PER_BOOKMARK) - BYTES_PER_BOOKMARK;
		}
	}

	bool has_rows = table->bookmarks.count > first;
	u64 start = has_rows ? table->bookmarks.items[first].row.address : 0;

	table->is_damaged |= has_rows && (event != LINE_END_OF_SEQUENCE || (start && goes_back));
	/* Code that the linker dropped is left at address 0. */
	if (start && start < end)
		vector_push(&table->sequences,
			    { start, end, table, { first, table->bookmarks.count } });
	else
		table->bookmarks.count = first;
	return machine.program;
}

static void scan_table(void *data, size_t item, unsigned worker)
{
	struct indexed_table *table = &((struct line_index *)data)->tables.items[item];
	struct cursor program = table->lines.program;
	u64 end = 0;

	pthread_mutex_init(&table->lock, NULL);
	while (program.left)
		program = scan_sequence(table, program);
	table->is_damaged |= program.overrun;
	table->needs_unit = table->lines.version < 5;
	vector_sort_by(&table->sequences, start);
	vector_each (sequence, &table->sequences) {
		table->needs_unit |= sequence->start < end;
		end = sequence->end;
	}
}

/* Only DWARF 5 has .debug_line_str. */
static bool is_worth_indexing(const struct elf_file *file)
{
	struct packed_section dies = packed_section_named(file, ".debug_info");

	return file->header.e_type != ET_REL && !file->is_cut_short && dies.compression &&
	       dies.size / LEAST_SAVING > packed_section_named(file, ".debug_line").size &&
	       elf_file_section(file, ".debug_line_str").handle && !linker_may_fold(file);
}

static struct span load_section(struct line_index *index, const struct elf_file *file,
				enum dwarf_section kind)
{
	return index->sections[kind] =
		       plain_section(file, dwarf_section_names[kind], &index->blocks[kind]);
}

struct line_index *line_index_create(const struct elf_file *file, const struct symbols *symbols,
				     struct pool *pool)
{
	if (!is_worth_indexing(file))
		return NULL;

	struct line_index *index = NEW(struct line_index);
	struct cursor at =
		cursor_over(load_section(index, file, DEBUG_LINE), elf_file_is_big_endian(file));
	bool is_whole = at.left && load_section(index, file, DEBUG_LINE_STR).size;

	index->symbols = symbols;
	while (at.left && is_whole) {
		struct cursor header = at;

		vector_push(&index->tables, { header, line_table_skim(&at) });
		is_whole = !vector_last(&index->tables)->lines.program.overrun;
	}
	pool_ask_favour(pool, index->tables.count, scan_table, index);
	vector_each (table, &index->tables) {
		is_whole &= !table->is_damaged;
		vector_each (sequence, &table->sequences)
			vector_push(&index->sequences, *sequence);
		vector_deinit(&table->sequences);
	}
	vector_sort_by(&index->sequences, start);
	if (is_whole)
		return index;
	line_index_destroy(index);
	return NULL;
}

void line_index_destroy(struct line_index *index)
{
	if (!index)
		return;
	vector_each (table, &index->tables) {
		vector_deinit(&table->bookmarks);
		vector_deinit(&table->with_files.files);
		arena_deinit(&table->arena);
	}
	vector_deinit(&index->tables);
	vector_deinit(&index->sequences);
	array_each (block, index->blocks)
		free(*block);
	free(index);
}

/* NULL if the table's header is damaged. */
static const struct line_table *files_of(const struct line_index *index,
					 struct indexed_table *table)
{
	if (!table->has_read_files) {
		pthread_mutex_lock(&table->lock);
		if (!table->has_read_files)
			table->files_are_whole = line_table_read_alone(
				&table->with_files, table->header, index->sections, &table->arena);
		table->has_read_files = true;
		pthread_mutex_unlock(&table->lock);
	}
	return table->files_are_whole ? &table->with_files : NULL;
}

static __attribute__((flatten)) struct line_row row_at(const struct sequence *sequence, u64 address)
{
	const struct indexed_table *table = sequence->table;
	VECTOR(struct bookmark) own = { table->bookmarks.items + sequence->bookmarks.start,
					sequence->bookmarks.end - sequence->bookmarks.start };
	const struct bookmark *nearest =
		&own.items[vector_partition_point(&own, mark, mark->row.address <= address) - 1];
	struct line_machine machine = { &table->lines, table->lines.program, nearest->row };
	struct line_row row = nearest->row;

	cursor_take(&machine.program, machine.program.left - nearest->left);
	/* The sequence ends above the address, so this loop ends within the sequence. */
	for (;;) {
		if (line_machine_step(&machine) == LINE_NOTHING)
			continue;
		if (machine.row.address > address)
			return row;
		row = machine.row;
	}
}

/*
 * A row may run on into a function without debug info, which only the unit's ranges leave out. But
 * GCC often begins the cold part of an ordinary function without a row.
 */
static bool is_surely_of_unit(const struct symbol *function, struct line_row row)
{
	return function && (row.address >= function->start ||
			    function->raw_name[name_length_without_cold_part(function->raw_name)]);
}

bool line_index_find(struct line_index *index, u64 address, struct source_line *line)
{
	if (!index)
		return false;

	/* Each unit with a copy of an inline function claims its code. As among units, the last
	 * wins. */
	size_t after = vector_partition_point(&index->sequences, each, each->start <= address);
	const struct sequence *sequence = after ? &index->sequences.items[after - 1] : NULL;

	*line = (struct source_line){ 0 };
	if (sequence && sequence->table->needs_unit)
		return false;
	if (!sequence || address >= sequence->end)
		return true;

	const struct line_table *files = files_of(index, sequence->table);
	struct line_row row = row_at(sequence, address);

	if (!files || !is_surely_of_unit(symbols_find(index->symbols, address), row))
		return false;
	*line = (struct source_line){ line_table_file(files, row.file), files->directory,
				      (int)row.line };
	return true;
}
