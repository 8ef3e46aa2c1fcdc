/* The header of a line table, with its lists of directories and files. */
#include <dwarf.h>

#include "binary/dwarf/line_table.h"

struct header_reader {
	struct cursor at;
	const struct span *sections; /* for the strings */
	struct arena *arena;
	unsigned damaged; /* a bit for each section that lacks a string */
	bool has_long_offsets;
	string_vector directories;
};

static const char table_of_unit;

static u64 read_offset(struct header_reader *header)
{
	return header->has_long_offsets ? cursor_u64(&header->at) : cursor_u32(&header->at);
}

static const char *string_in(struct header_reader *header, enum dwarf_section section)
{
	struct cursor strings = cursor_over(header->sections[section], false);

	cursor_take(&strings, read_offset(header));

	const char *string = cursor_string(&strings);
	if (strings.overrun)
		header->damaged |= BIT(section);
	return strings.overrun ? NULL : string;
}

struct field {
	const char *string;
	u64 number;
};

static struct field read_field(struct header_reader *header, u64 form)
{
	struct cursor *at = &header->at;

	switch (form) {
	case DW_FORM_string:
		return (struct field){ cursor_string(at) };
	case DW_FORM_line_strp:
		return (struct field){ string_in(header, DEBUG_LINE_STR) };
	case DW_FORM_strp:
		return (struct field){ string_in(header, DEBUG_STR) };
	case DW_FORM_udata:
		return (struct field){ .number = cursor_uleb(at) };
	case DW_FORM_data1:
		return (struct field){ .number = cursor_u8(at) };
	case DW_FORM_data2:
		return (struct field){ .number = cursor_u16(at) };
	case DW_FORM_data4:
		return (struct field){ .number = cursor_u32(at) };
	case DW_FORM_data8:
		return (struct field){ .number = cursor_u64(at) };
	case DW_FORM_data16:
	case DW_FORM_block:
		cursor_take(at, form == DW_FORM_block ? cursor_uleb(at) : 16);
		return (struct field){ 0 };
	default:
		cursor_fail(at);
		return (struct field){ 0 };
	}
}

static const char *join(struct header_reader *header, u64 directory, const char *name)
{
	if (!name || name[0] == '/' || directory >= header->directories.count ||
	    !header->directories.items[directory])
		return name;
	return arena_format(header->arena, "%s/%s", header->directories.items[directory], name);
}

/* Since DWARF 5, a list begins by saying which fields its entries have. */
static void read_described_list(struct header_reader *header, string_vector *paths)
{
	u8 field_count = cursor_u8(&header->at);
	const struct cursor description = header->at;

	for (int i = 0; i < 2 * field_count; i++)
		cursor_uleb(&header->at);
	for (u64 left = cursor_uleb(&header->at); left && field_count && !header->at.overrun;
	     left--) {
		struct cursor fields = description;
		const char *name = NULL;
		u64 directory = UINT64_MAX;

		for (int i = 0; i < field_count; i++) {
			u64 meaning = cursor_uleb(&fields);
			struct field field = read_field(header, cursor_uleb(&fields));

			name = meaning == DW_LNCT_path ? field.string : name;
			directory = meaning == DW_LNCT_directory_index ? field.number : directory;
		}
		vector_push(paths, join(header, directory, name));
	}
}

static void read_old_lists(struct header_reader *header, struct line_table *table)
{
	const char *name;

	vector_push(&header->directories, table->directory);
	while (*(name = cursor_string(&header->at)))
		vector_push(&header->directories, name);
	vector_push(&table->files, NULL);
	while (*(name = cursor_string(&header->at))) {
		vector_push(&table->files, join(header, cursor_uleb(&header->at), name));
		cursor_uleb(&header->at); /* its time */
		cursor_uleb(&header->at); /* its size */
	}
}

/* Reads as far as the lists. Returns what follows the table. */
static struct cursor read_parameters(struct header_reader *header, struct line_table *table)
{
	struct cursor *at = &header->at, rest = *at;
	u64 size = cursor_u32(&rest);

	header->has_long_offsets = size == UINT32_MAX;
	*at = cursor_over(cursor_take(&rest, header->has_long_offsets ? cursor_u64(&rest) : size),
			  rest.big_endian);
	table->version = cursor_u16(at);
	cursor_take(at, table->version >= 5 ? 2 : 0); /* the sizes of addresses and segments */

	u64 header_size = read_offset(header);
	table->program = *at;
	cursor_take(&table->program, header_size);
	table->address_step = cursor_u8(at);
	cursor_take(at, table->version >= 4 ? 2 : 1); /* for bundles of operations, and is_stmt */
	table->line_base = (int8_t)cursor_u8(at);
	table->line_range = cursor_u8(at);
	table->operand_counts = cursor_take(at, (u8)(cursor_u8(at) - 1));
	if (at->overrun || !table->line_range || table->version < 2 || table->version > 5)
		cursor_fail(&table->program);
	return rest;
}

static void read_header(struct header_reader *header, struct line_table *table)
{
	read_parameters(header, table);
	if (table->version >= 5) {
		read_described_list(header, &header->directories);
		read_described_list(header, &table->files);
	} else {
		read_old_lists(header, table);
	}
	if (header->at.overrun)
		cursor_fail(&table->program);
	/* `perf inject --jit` lists no file in the header, which leaves only the unused entry 0. */
	if (table->version < 5 && table->files.count == 1)
		line_table_define_files(table);
}

struct line_table line_table_skim(struct cursor *at)
{
	struct header_reader header = { *at };
	struct line_table table = { 0 };

	*at = read_parameters(&header, &table);
	return table;
}

bool line_table_read_alone(struct line_table *table, struct cursor at,
			   const struct span sections[DWARF_SECTIONS], struct arena *arena)
{
	struct header_reader header = { at, sections, arena };

	read_header(&header, table);
	table->directory = header.directories.count ? header.directories.items[0] : NULL;
	vector_deinit(&header.directories);
	return table->directory && !header.damaged && !table->program.overrun;
}

struct line_table *line_table_of(struct dwarf_reader *reader, Dwarf_Die *unit)
{
	struct line_table *known = *reader_cache(reader, unit->addr, &table_of_unit);

	if (known)
		return known;

	const struct dwarf_file *file = dwarf_file_of(unit->cu);
	struct line_table table = { die_string(unit, DW_AT_comp_dir) };
	struct header_reader header = { die_section(unit, DEBUG_LINE,
						    die_number(unit, DW_AT_stmt_list, UINT64_MAX)),
					file->sections, &reader->arena };
	read_header(&header, &table);
	table.file = file->source;
	table.file->damaged |= header.damaged;
	if (table.program.overrun && dwarf_hasattr(unit, DW_AT_stmt_list))
		die_mark_damaged(unit, DEBUG_LINE);
	vector_deinit(&header.directories);
	reader_keep(reader, &table.files);
	return *reader_cache(reader, unit->addr, &table_of_unit) =
		       arena_copy(&reader->arena, &table, sizeof(table));
}
