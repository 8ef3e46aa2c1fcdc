/* The source and instructions of the chosen functions. All workers list them. */
#include "view/format/instruction_text.h"
#include "view/format/short_name.h"
#include "view/web/parts.h"

enum {
	CONTEXT_LINES = 3,
	LONGEST_GAP = 40 /* of lines without code that are shown */
};

struct web_code {
	struct job job;
	const struct web_models *models;
	struct annotator annotator;
	json_t **listings;
};

struct written_line {
	struct {
		const struct source_file *file;
		s64 number;
	} key;
};

struct known_access {
	uintptr_t key; /* the access, which the instructions that are alike share */
	u32 index;
};

typedef VECTOR(struct source_line) source_line_vector;

struct listing_writer {
	const struct web_models *models;
	struct listing listing;
	DICT(struct written_line) lines; /* number 0 is the heading of a file */
	struct interner texts, accesses; /* many instructions share one */
	DICT(struct known_access) known_accesses;
	struct text instructions; /* packed */
	struct text line_list;	  /* a JSON array that is still open */
	struct text text;
	json_t *data;
};

static const char *why_no_text(const struct source_file *file)
{
	if (file->lines.count)
		return NULL;
	return file->is_too_large ? "This file is larger than 64 MB."
				  : "This file was not found. --prefix DIR looks under DIR.";
}

/* Takes the line's text from the writer. Lines are too many to make an object of each. */
static void write_line(struct listing_writer *writer, s64 number, const char *problem)
{
	struct text *json = &writer->line_list;
	const char *text = text_string(&writer->text);

	text_add(json, writer->lines.count > 1 ? ",{\"number\":" : "{\"number\":");
	text_signed(json, number, 0);
	text_add(json, ",\"text\":");
	web_write_string(text, strlen(text), json);
	if (problem) {
		text_add(json, ",\"problem\":");
		web_write_string(problem, strlen(problem), json);
	}
	text_char(json, '}');
	writer->text.count = 0;
}

/* Adds a line unless it is there already, or has neither code nor text. */
static void add_line(struct listing_writer *writer, const struct source_file *file, s64 number,
		     bool has_code)
{
	if (dict_find(&writer->lines, { file, number }))
		return;
	if (!number)
		text_printable(&writer->text, file->path);
	else if (!source_file_format_line(file, (int)number, true, &writer->text) && !has_code)
		return;
	dict_intern(&writer->lines, { file, number });
	write_line(writer, number, number ? NULL : why_no_text(file));
}

/* The function's own file comes first. */
static int compare_lines(const void *left, const void *right, void *own_file)
{
	const struct source_line *a = left, *b = right;
	int order =
		COMPARE(source_lines_share_file(b, own_file), source_lines_share_file(a, own_file));

	if (!order)
		order = strcmp(a->path, b->path);
	return order ? order : COMPARE(a->number, b->number);
}

static const struct source_file *file_of(const struct listing *listing,
					 const struct source_line *line)
{
	return source_files_find(listing->annotator->sources, line, image_binary(listing->image));
}

static u32 index_of_line(const struct listing_writer *writer, const struct source_file *file,
			 s64 number)
{
	const struct written_line *line = dict_find(&writer->lines, { file, number });

	return line ? (u32)(line - writer->lines.items) : NO_ID;
}

/* The lines that can have a cost are those of instructions, and those that call inlined code. */
static void find_costly_lines(const struct listing *listing, const struct listed_function *listed,
			      source_line_vector *lines)
{
	vector_each (row, &listing->rows) {
		if (row->first_new_line)
			vector_push(lines, row->line);
	}
	vector_each (call, &listed->call_lines)
		vector_push(lines, call->line);
	if (!listing->rows.count)
		return;

	struct source_line first = listing_calling_line(listing, listing->rows.items);
	vector_sort(lines, compare_lines, &first);
}

static void add_source(struct listing_writer *writer, const struct listed_function *listed)
{
	const struct listing *listing = &writer->listing;
	const struct source_file *file = NULL;
	source_line_vector lines = { 0 };

	find_costly_lines(listing, listed, &lines);
	vector_each (line, &lines) {
		s64 number = line->number, end = number + 1 + CONTEXT_LINES;

		if (!file || line->path != line[-1].path || line->directory != line[-1].directory)
			file = file_of(listing, line);
		if (line != vector_last(&lines) && source_lines_share_file(line, &line[1]) &&
		    line[1].number - number <= LONGEST_GAP)
			end = line[1].number;
		add_line(writer, file, 0, false);
		for (s64 at = MAX(number - CONTEXT_LINES, 1); at < end; at++)
			add_line(writer, file, at, at == number);
	}
	vector_each (call, &listed->call_lines)
		web_append(writer->data, "callLines",
			   web_index(index_of_line(writer, file_of(listing, &call->line),
						   call->line.number)));
	vector_deinit(&lines);
}

/* Returns the index of the block that the row ends, or NO_ID. */
static u32 add_block(const struct listing_writer *writer, const struct listing_row *row)
{
	const struct block *block = row->block;

	if (!block)
		return NO_ID;

	json_t *data = json_pack("{so so sf sf sf s[]}", "runs", json_of_count(block->counts.count),
				 "cycles", json_of_count(block_average_cycles(block)), "ipc",
				 row->ipc, "taken", row->traffic.leaving, "predicted",
				 row->traffic.predicted, "counters");

	for (size_t i = 0; i < writer->listing.annotator->blocks->counters.columns.count; i++)
		web_append(data, "counters",
			   json_pack("{so sb}", "count", json_of_count(block->counters[i].count),
				     "isSaturated", block->counters[i].is_saturated));
	web_append(writer->data, "blocks", data);
	return json_array_size(json_object_get(writer->data, "blocks")) - 1;
}

/* The page finds the member by the path, if it has the type. */
static json_t *describe_access(const struct access *access, const char *text, u32 type)
{
	json_t *data = json_pack("{so so* s[]}", "text", web_string(text), "type", web_index(type),
				 "path");

	for (size_t i = 0; i < access->path.depth; i++)
		web_append(data, "path", web_index(access->path.steps[i]));
	return data;
}

/* Accesses that read the same get one index among those of the listing. */
static u32 intern_access(struct listing_writer *writer, const struct access *access)
{
	const struct web_models *models = writer->models;
	const struct listed_type *listed =
		dict_find(&models->types, { access->type->layout,
					    writer->listing.function->start.object->long_name });
	u32 type = listed ? (u32)(listed - models->types.items) : NO_ID;
	size_t known = interner_count(&writer->accesses);
	AUTO_TEXT struct text identity = { 0 }; /* begins with the text */

	access_format(access, models->workspace->typing.options.hex_offsets, false, &identity);
	name_shorten(&identity, 0);
	access_format_origin(access, &identity);
	text_char(&identity, '\0');
	text_bytes(&identity, &type, sizeof(type));
	text_bytes(&identity, access->path.steps, access->path.depth * sizeof(*access->path.steps));

	u32 id = interner_add(&writer->accesses, identity.items, identity.count);
	if (id == known)
		web_append(writer->data, "accesses", describe_access(access, identity.items, type));
	return id;
}

/* Returns NO_ID for an access without a type. */
static u32 index_of_access(struct listing_writer *writer, const struct access *access)
{
	if (!access || access->outcome != ACCESS_TYPED)
		return NO_ID;

	size_t count = writer->known_accesses.count;
	struct known_access *known = dict_add(&writer->known_accesses, (uintptr_t)access);
	if (writer->known_accesses.count > count)
		known->index = intern_access(writer, access);
	return known->index;
}

static u32 intern_text(struct listing_writer *writer, const struct listing_row *row)
{
	listing_format_symbolic(&writer->listing, row, true, &writer->text);

	const char *text = text_string(&writer->text);
	u32 id = interner_add(&writer->texts, text, writer->text.count);

	writer->text.count = 0;
	return id;
}

static u32 find_callee(const struct listing_writer *writer, const struct listing_row *row)
{
	const struct symbol *callee = row->target.symbol;

	if (!callee || !row->instruction->is_direct || row->jumps_to != NO_ID)
		return NO_ID;
	return web_functions_find(writer->models->functions, callee,
				  writer->listing.function->start.object);
}

/* Instructions make up most of a page, so they are packed. page/code_sums.js unpacks them. */
static void add_instruction(struct listing_writer *writer, const struct listing_row *row)
{
	struct text *packed = &writer->instructions;

	web_pack(packed, listing_offset(&writer->listing, row));
	web_pack(packed, intern_text(writer, row));
	web_pack_index(packed, index_of_line(writer, row->source, row->line.number));
	web_pack_index(packed, row->jumps_to);
	web_pack_index(packed, find_callee(writer, row));
	web_pack_index(packed, add_block(writer, row));
	web_pack_index(packed, index_of_access(writer, row->access));
}

static struct error *add_code(struct listing_writer *writer, const struct annotator *annotator,
			      const struct listed_function *listed)
{
	if (!listed->fits)
		return error_create("the page has no room left for this function; `perch annotate` "
				    "lists it");
	TRY(listing_init(&writer->listing, annotator, &listed->function));
	add_source(writer, listed);
	vector_each (row, &writer->listing.rows)
		add_instruction(writer, row);
	json_put(writer->data, "texts", web_strings(&writer->texts));
	if (writer->listing.has_blocks)
		json_put(writer->data, "ipc", json_real(writer->listing.ipc.average));
	return NULL;
}

static void list_function(void *data, size_t item, unsigned worker)
{
	const struct web_code *code = data;
	const struct listed_function *listed = &code->models->listings.items[item];
	const struct site *start = &listed->function.start;
	struct listing_writer writer = { code->models };

	writer.data = json_pack("{so so s[] s[] s[] s[]}", "function",
				web_index(web_functions_find(code->models->functions, start->symbol,
							     start->object)),
				"object", web_string(start->object->long_name), "callLines",
				"texts", "accesses", "blocks");
	text_char(&writer.line_list, '[');

	struct error *error = add_code(&writer, &code->annotator, listed);
	text_char(&writer.line_list, ']');
	json_put(writer.data, "lines", web_written(&writer.line_list));
	json_put(writer.data, "instructions", web_packed(&writer.instructions));
	if (error)
		json_put(writer.data, "error", web_string(error->message));
	code->listings[item] = web_seal(writer.data);
	error_destroy(error);
	listing_deinit(&writer.listing);
	dict_deinit(&writer.lines);
	dict_deinit(&writer.known_accesses);
	interner_deinit(&writer.texts);
	interner_deinit(&writer.accesses);
	text_deinit(&writer.instructions);
	text_deinit(&writer.line_list);
	text_deinit(&writer.text);
}

static void add_limits(const struct web_models *models, json_t *event_set)
{
	if (models->query->options.selection.branches == BRANCHES_AS_SAMPLES)
		web_add_limit(event_set, "code",
			      "Shares are of the branches that arrive at an instruction; "
			      "--no-branch-stack shows samples.");
	else if (typing_skids(&models->workspace->typing, models->event_set->events.items[0]))
		web_add_limit(event_set, "code",
			      "The event is imprecise: a cost shows on the instruction after the "
			      "slow one.");
}

struct web_code *web_start_code(const struct web_models *models)
{
	struct web_code *code = NEW(struct web_code);

	code->models = models;
	code->annotator = workspace_annotator(models->workspace, models->event_set,
					      models->query->options.style.disassembler,
					      LISTING_LINES | LISTING_TYPES);
	code->listings = NEW_ARRAY(json_t *, models->listings.count);
	pool_start(models->profile->session->pool, &code->job, models->listings.count,
		   list_function, code);
	return code;
}

void web_finish_code(struct web_code *code, json_t *event_set)
{
	const struct web_models *models = code->models;
	json_t *data = json_pack("{s[] s[]}", "listings", "counters");

	pool_finish(models->profile->session->pool, &code->job);
	for (size_t i = 0; i < models->listings.count; i++)
		web_append(data, "listings", code->listings[i]);
	vector_each (column, &code->annotator.blocks->counters.columns)
		web_append(data, "counters", web_string(column->event));
	add_limits(models, event_set);
	json_put(event_set, "code", data);
	free(code->listings);
	free(code);
}
