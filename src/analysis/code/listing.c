#include "analysis/code/listing.h"

enum {
	MOST_CONTEXT_LINES = 5,
	WIDEST_MNEMONIC = 12
};

u32 listing_row_at(const struct listing *listing, u64 offset)
{
	u64 start = listing->function->start.symbol->start;

	return vector_partition_point(&listing->instructions, one, one->address - start <= offset) -
	       1;
}

static void add_rows(struct listing *listing)
{
	const struct costs *costs = listing->annotator->costs;
	struct cost *cells = costs_allocate(costs, listing->instructions.count, &listing->arena);

	vector_each (instruction, &listing->instructions) {
		int width = (int)instruction_mnemonic_length(instruction);

		vector_push(&listing->rows, { instruction, cells, .jumps_to = NO_ID });
		cells += costs_series_count(costs);
		if (width <= WIDEST_MNEMONIC)
			listing->mnemonic_width = MAX(listing->mnemonic_width, width);
	}
	for (size_t i = listing->function->places.start; i < listing->function->places.end; i++) {
		u32 location = costs->places.items[i].location;
		u32 row = listing_row_at(listing,
					 site_instruction_offset(&costs->profile->sites[location]));

		costs_add(listing->rows.items[row].costs, costs_at(costs, location),
			  costs_series_count(costs));
	}
}

static void find_target(struct listing *listing, struct listing_row *row)
{
	const struct instruction *instruction = row->instruction;
	const struct symbol *function = listing->function->start.symbol;
	bool is_inside =
		instruction->target >= function->start && instruction->target < function->end;

	if (!instruction->is_direct && !instruction->refers_to_data)
		return;
	row->target = is_inside ? (struct symbol_offset){ function,
							  instruction->target - function->start }
				: image_name_address(listing->image, instruction->target);
	if (is_inside && instruction->is_direct && instruction->flow != FLOW_CALL) {
		row->jumps_to = listing_row_at(listing, row->target.offset);
		listing->rows.items[row->jumps_to].arrivals++;
	}
}

struct shown_line {
	struct {
		const struct source_file *file;
		s64 number;
	} key;
};

struct known_file {
	struct {
		const char *path, *directory;
	} key;
	const struct source_file *file;
};

typedef DICT(struct known_file) file_dict;

/* Inlined code changes files all the time, and a search takes a lock that all workers share. */
static const struct source_file *find_file(const struct listing *listing,
					   const struct source_line *line, file_dict *files)
{
	struct known_file *known = dict_add(files, { line->path, line->directory });

	if (!known->file)
		known->file = source_files_find(listing->annotator->sources, line,
						image_binary(listing->image));
	return known->file;
}

/*
 * A source line is shown each time that its code appears. The few lines of context before it, such
 * as a signature, are shown only once.
 */
static void find_lines(struct listing *listing)
{
	const struct listing_row *last = &(struct listing_row){ 0 };
	DICT(struct shown_line) shown = { 0 };
	file_dict files = { 0 };

	vector_each (row, &listing->rows) {
		row->line = image_line_at(listing->image, row->instruction->address);
		if (!row->line.path || row->line.number < 1)
			continue;
		row->source = row->line.path == last->line.path
				      ? last->source
				      : find_file(listing, &row->line, &files);
		dict_intern(&shown, { row->source, row->line.number });
		if (row->source != last->source || row->line.number != last->line.number)
			row->first_new_line = row->line.number;
		last = row;
	}
	vector_each (row, &listing->rows) {
		while (row->first_new_line > MAX(row->line.number - MOST_CONTEXT_LINES, 1) &&
		       !dict_find(&shown, { row->source, row->first_new_line - 1 }))
			dict_intern(&shown, { row->source, --row->first_new_line });
	}
	dict_deinit(&shown);
	dict_deinit(&files);
}

static void find_blocks(struct listing *listing)
{
	const struct blocks *blocks = listing->annotator->blocks;
	const struct symbol *function = listing->function->start.symbol;
	struct slice own = blocks_of_function(blocks, function);

	for (size_t i = own.start; i < own.end; i++) {
		const struct block *block = &blocks->all.items[i];
		struct listing_row *row =
			&listing->rows.items[listing_row_at(listing, block->end->symbol_offset)];

		row->block = block;
		row->ipc = block_ipc(block, &listing->instructions);
	}
	listing->has_blocks = own.start < own.end;
	listing->ipc = blocks_function_ipc(blocks, function, &listing->instructions);
}

static void find_traffic(struct listing *listing)
{
	const struct blocks *blocks = listing->annotator->blocks;
	struct slice own = stretches_of_function(blocks, listing->function->start.symbol);
	AUTO_FREE struct {
		u64 entered, left, predicted;
	} *runs = memory_zeroed(listing->rows.count, sizeof(*runs));
	u64 passing = 0, at_branch = 0;

	for (size_t i = own.start; i < own.end; i++) {
		const struct stretch *stretch = &blocks->stretches.items[i];
		u32 end = listing_row_at(listing, stretch->end);

		runs[listing_row_at(listing, stretch->start)].entered += stretch->runs;
		runs[end].left += stretch->runs;
		runs[end].predicted += stretch->predicted;
	}
	for (size_t i = listing->rows.count; i-- > 0; passing -= runs[i].entered) {
		passing += runs[i].left;
		at_branch = runs[i].left ? passing : at_branch;
		listing->rows.items[i].traffic =
			(struct traffic){ percent_of(runs[i].entered, at_branch),
					  percent_of(runs[i].left, passing),
					  percent_of(runs[i].predicted, runs[i].left) };
	}
}

static void find_accesses(struct listing *listing)
{
	const struct site *start = &listing->function->start;
	const struct function_accesses *accesses =
		typing_analyse(listing->annotator->typing, start, &listing->accesses);

	for (size_t i = 0; i < accesses->all.count; i++) {
		u64 address = accesses->all.items[i].address;
		struct listing_row *row =
			&listing->rows
				 .items[listing_row_at(listing, address - start->symbol->start)];

		if (row->instruction->address == address)
			row->access = function_access(accesses, i);
	}
}

struct error *listing_init(struct listing *listing, const struct annotator *annotator,
			   const struct hot_function *function)
{
	const struct session *session = annotator->costs->profile->session;

	*listing = (struct listing){ annotator, function,
				     session_image(session, function->start.location.object) };
	TRY(site_disassemble(session, &function->start, &annotator->disassembler,
			     &listing->instructions, &listing->arena));
	add_rows(listing);
	vector_each (row, &listing->rows)
		find_target(listing, row);
	if (annotator->sources)
		find_lines(listing);
	if (annotator->typing)
		find_accesses(listing);
	find_blocks(listing);
	find_traffic(listing);
	return NULL;
}

void listing_deinit(struct listing *listing)
{
	vector_deinit(&listing->instructions);
	vector_deinit(&listing->rows);
	function_accesses_deinit(&listing->accesses);
	arena_deinit(&listing->arena);
}
