#include "analysis/diff/line_shifts.h"

#include <limits.h>

#include "base/file.h"

/* Names are made printable, so none has this character in it. */
#define FILE_MARK '\t'

static u64 file_of(const struct object *object, struct source_line line)
{
	const char *directory = line.directory && *line.path != '/' ? line.directory : "";

	return hash_string(hash_string(hash_string(0, object->name), directory), line.path);
}

static void set_line(struct definition *definition, int line)
{
	definition->line = definition->line && definition->line != line ? -1 : line;
}

static void add_definition(struct definitions *definitions, const struct object *object,
			   const struct function_definition *function)
{
	struct source_line line = function->line;

	if (!function->name || !line.path || line.number <= 0)
		return;

	struct definition *known = dict_add(
		&definitions->all, { file_of(object, line), hash_string(0, function->name) });
	known->file_name = hash_string(0, path_base(line.path));
	set_line(known, line.number);
}

/*
 * The real function is also listed under its symbol, because GCC gives local C++ functions only
 * their short names, which need not differ. Go's tables, jitdumps and GCC's lambdas have lines but
 * no definitions, so there the first instruction stands in.
 */
static void list_functions(const struct session *session, const struct site *site,
			   function_definition_vector *functions)
{
	struct image *image = session_image(session, site->location.object);
	struct site start = site_function_start(site);
	u64 address;

	functions->count = 0;
	if (image_address(image, site->location.offset - site->location.is_return, &address))
		inlines_list_definitions(image_debug_info(image), address, functions);
	if (site_is_inlined(site))
		return;

	bool is_defined = functions->count && functions->items[0].line.number > 0;
	struct source_line line =
		is_defined ? functions->items[0].line : site_line(session, &start);
	vector_push(functions, { site->symbol->raw_name, line });
}

void definitions_add(struct definitions *definitions, const struct profile *profile,
		     const bool *is_rebuilt)
{
	function_definition_vector functions = { 0 };

	for (u32 id = 0; id < profile->tally.locations.count; id++) {
		const struct site *site = &profile->sites[id];

		if (!site->symbol || !is_rebuilt[site->location.object])
			continue;
		list_functions(profile->session, site, &functions);
		vector_each (function, &functions)
			add_definition(definitions, site->object, function);
	}
	vector_deinit(&functions);
}

void definitions_deinit(struct definitions *definitions)
{
	dict_deinit(&definitions->all);
}

static int compare_old_lines(const void *left, const void *right, void *context)
{
	const struct line_shift *a = left, *b = right;

	return COMPARE(a->file, b->file) ?: COMPARE(a->old_line, b->old_line);
}

static int compare_lines(const void *left, const void *right, void *context)
{
	const struct line_shift *a = left, *b = right;

	return COMPARE(a->file, b->file) ?: COMPARE(a->line, b->line) ?: COMPARE(a->old_line, b->old_line);
}

/* Functions may have changed places, so each ends where the next began in the old file. */
static void find_old_ends(struct line_shifts *shifts)
{
	vector_sort(&shifts->all, compare_old_lines, NULL);
	for (size_t i = shifts->all.count; i-- > 1;) {
		struct line_shift *next = &shifts->all.items[i], *shift = next - 1;

		if (shift->file == next->file)
			shift->old_end =
				shift->old_line < next->old_line ? next->old_line : next->old_end;
	}
}

void line_shifts_init(struct line_shifts *shifts, const struct definitions *before,
		      const struct definitions *after)
{
	struct definitions by_name = { 0 };

	*shifts = (struct line_shifts){ 0 };
	vector_each (old, &before->all)
		set_line(dict_add(&by_name.all, { old->file_name, old->key.function }), old->line);
	vector_each (new, &after->all) {
		const struct definition *old =
			dict_find(&by_name.all, { new->file_name, new->key.function });

		if (!old || old->line < 0 || new->line < 0)
			continue;
		vector_push(&shifts->all, { new->key.file, new->line, old->line, INT_MAX });
		/* What precedes the first of a file's functions stays in place. */
		vector_push(&shifts->all, { new->key.file, 0, 0, INT_MAX });
	}
	definitions_deinit(&by_name);
	find_old_ends(shifts);
	vector_sort(&shifts->all, compare_lines, NULL);
}

void line_shifts_deinit(struct line_shifts *shifts)
{
	vector_deinit(&shifts->all);
}

void line_label_add_file(const struct session *session, const struct site *site, struct text *text)
{
	struct source_line line = site_line(session, site);

	if (!line.path)
		return;
	text_char(text, FILE_MARK);
	text_hex(text, file_of(site->object, line), 0);
}

static const struct line_shift *find_shift(const struct line_shifts *shifts, u64 file, long line)
{
	size_t end = vector_partition_point(&shifts->all, shift,
					    shift->file < file ||
						    (shift->file == file && shift->line <= line));

	return end && shifts->all.items[end - 1].file == file ? &shifts->all.items[end - 1] : NULL;
}

void line_shifts_add_old_label(const struct line_shifts *shifts, const char *label,
			       struct text *text)
{
	const char *mark = strrchr(label, FILE_MARK), *colon = mark ? strrchr(label, ':') : NULL;

	if (!colon) {
		text_add(text, label);
		return;
	}

	long line = strtol(colon + 1, NULL, 10);
	const struct line_shift *shift = find_shift(shifts, strtoull(mark + 1, NULL, 16), line);
	s64 old_line = shift ? (s64)line - shift->line + shift->old_line : line;
	bool is_added = shift && old_line >= shift->old_end;

	text_bytes(text, label, colon + 1 - label);
	text_signed(text, is_added ? line : old_line, 0);
	text_add(text, is_added ? " (added)" : "");
}
