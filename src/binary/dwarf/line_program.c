/* All the rows of a unit's line table. */
#include "base/sort.h"
#include "binary/dwarf/line_machine.h"

/* Of the rows for one address, only the last is of an instruction. */
static void add_row(struct line_table *table, size_t first_of_sequence, struct line_row row)
{
	if (table->rows.count > first_of_sequence &&
	    vector_last(&table->rows)->address == row.address)
		table->rows.count--;
	vector_push(&table->rows, row);
}

static void end_sequence(struct line_table *table, size_t first, u64 address)
{
	bool is_module = table->file && table->file->is_relocated;

	add_row(table, first, (struct line_row){ address, 0, NO_ID });
	/* Code that the linker dropped is left at address 0, where only a module has real code. */
	if (table->rows.count == first + 1 || (!table->rows.items[first].address && !is_module))
		table->rows.count = first;
}

static __attribute__((flatten)) void run_program(struct line_table *table, string_vector *files)
{
	struct line_machine machine = line_machine_start(table);
	size_t first_of_sequence = 0;

	machine.files = files;
	while (machine.program.left) {
		enum line_event event = line_machine_step(&machine);

		if (event == LINE_ROW) {
			add_row(table, first_of_sequence, machine.row);
		} else if (event == LINE_END_OF_SEQUENCE) {
			end_sequence(table, first_of_sequence, machine.row.address);
			first_of_sequence = table->rows.count;
			machine.row = FIRST_LINE_ROW;
		}
	}
	/* A whole program ends with the end of a sequence. */
	if (table->file && table->program.left &&
	    (machine.program.overrun || table->rows.count > first_of_sequence))
		plain_elf_mark_damaged(table->file, DEBUG_LINE);
	table->rows.count = first_of_sequence;
}

void line_table_define_files(struct line_table *table)
{
	struct line_table scratch = *table;

	run_program(&scratch, &table->files);
	vector_deinit(&scratch.rows);
}

/* A copy of the table whose rows are in the order of the program. */
static const struct line_table *in_sequences(struct dwarf_reader *reader,
					     const struct line_table *table)
{
	static const char sequences_of_table;
	void **cached = reader_cache(reader, table, &sequences_of_table);
	struct line_table copy = *table;

	if (*cached)
		return *cached;
	copy.rows = (typeof(copy.rows)){ 0 };
	run_program(&copy, NULL);
	reader_keep(reader, &copy.rows);
	return *cached = arena_copy(&reader->arena, &copy, sizeof(copy));
}

struct line_table *line_table_of_function(struct dwarf_reader *reader, struct line_table *table,
					  u64 start, u32 line)
{
	const struct line_table *all = in_sequences(reader, table);
	struct line_row *first = all->rows.items;
	struct line_table own = *table;
	u64 nearest = UINT64_MAX;

	vector_each (row, &all->rows) {
		if (row->file != NO_ID)
			continue;

		u64 distance = llabs((s64)first->line - line);
		if (first->address == start && distance < nearest) {
			nearest = distance;
			own.rows = (typeof(own.rows)){ first, row + 1 - first };
		}
		first = row + 1;
	}
	own.has_rows = true;
	return nearest == UINT64_MAX ? NULL : arena_copy(&reader->arena, &own, sizeof(own));
}

static void need_rows(struct dwarf_reader *reader, struct line_table *table)
{
	if (table->has_rows)
		return;
	table->has_rows = true;
	run_program(table, NULL);
	vector_sort_by(&table->rows, address);
	reader_keep(reader, &table->rows);
}

u64 line_table_start(struct dwarf_reader *reader, struct line_table *table)
{
	need_rows(reader, table);
	return table->rows.count ? table->rows.items[0].address : 0;
}

const struct line_row *line_table_find(struct dwarf_reader *reader, struct line_table *table,
				       u64 address)
{
	need_rows(reader, table);

	size_t after = vector_partition_point(&table->rows, row, row->address <= address);
	if (!after)
		return NULL;

	/* One stretch may end where another, which comes earlier in the table, begins. */
	const struct line_row *row = &table->rows.items[after - 1];
	if (row->file == NO_ID && after > 1 && row[-1].address == row->address)
		row--;
	return row->file == NO_ID ? NULL : row;
}
