/* Packing the source files that the listing of any sampled function or caller would show. */
#include "analysis/archive/packer.h"
#include "binary/find/archived_files.h"

struct seen {
	struct {
		const void *thing, *within;
	} key;
};

struct wanted_source {
	char *compiled;
	const struct source_file *file;
	u32 object; /* the first that has lines in it */
	s64 built;  /* the date of its binary, or 0 */
};

struct missing_sources {
	u32 key; /* the object */
	const char *first;
	size_t count;
};

struct gathering {
	struct source_files *sources;
	DICT(struct seen) seen; /* functions, the paths of lines, and source files */
	VECTOR(struct wanted_source) wanted;
	u32 object; /* whose lines are being noted */
};

static bool is_new(struct gathering *gathering, const void *thing, const void *within)
{
	size_t known = gathering->seen.count;

	return dict_intern(&gathering->seen, { thing, within }) == known;
}

static void note_line(struct gathering *gathering, struct image *image, struct source_line line)
{
	if (!line.path || !is_new(gathering, line.path, line.directory))
		return;

	const struct elf_file *binary = image_binary(image);
	const struct source_file *file = source_files_find(gathering->sources, &line, binary);
	if (is_new(gathering, file, NULL))
		vector_push(&gathering->wanted,
			    { source_compiled_path(&line), file, gathering->object,
			      binary ? binary->modified : 0 });
}

static void note_function(struct gathering *gathering, struct image *image, const struct site *site)
{
	const struct symbol *function = site->symbol;
	u64 offset = site_function_start(site).location.offset;
	struct source_line last = { 0 };

	note_line(gathering, image,
		  inlines_function_line(image_debug_info(image), function->start));
	for (u64 at = 0; at < MIN(function->end - function->start, LARGEST_FUNCTION); at++) {
		struct source_line line = image_line_at(image, function->start + at);

		if (line.path == last.path && line.number == last.number)
			continue;
		last = line;
		note_line(gathering, image, line);
		for (const struct inlined_call *call = image_find_inlined(image, offset + at); call;
		     call = call->outer)
			note_line(gathering, image, call->call);
	}
}

static const char *why_not(const struct packer *packer, const struct source_file *file)
{
	if (!file->lines.count)
		return "it is larger than 64 MB";
	if (!file->origin || packer->options.includes_private)
		return NULL;
	if (!path_is_of_source_code(file->origin))
		return "its name is not that of source code; --include-private packs it";
	return packer_may_take(packer, file->origin) ? NULL : PRIVATE_REASON;
}

/* A listing warns of a source that is newer than its binary, which a moved one must not seem. */
static void add_source(struct packer *packer, const struct wanted_source *source)
{
	const struct source_file *file = source->file;
	const char *reason = why_not(packer, file);
	AUTO_TEXT struct text text = { 0 };

	if (reason) {
		packer_omit(packer, "source", source->compiled, reason);
		return;
	}
	if (file->origin)
		packer_note_origin(packer, file->origin);
	vector_each (line, &file->lines)
		text_format(&text, "%s\n", *line);

	bool keeps_date = file->is_newer || (file->modified && file->modified <= source->built);
	packer_add(packer, archived_source_name(source->compiled),
		   (struct packer_item){ "source", source->compiled, packer_keep(packer, &text),
					 keeps_date ? file->modified : source->built });
}

static bool is_missing(const struct wanted_source *source)
{
	return !source->file->lines.count && !source->file->is_too_large;
}

/* A line for each binary, as the C library alone would have hundreds and bury the rest. */
static void omit_missing(struct packer *packer, const struct gathering *gathering)
{
	DICT(struct missing_sources) binaries = { 0 };

	vector_each (source, &gathering->wanted) {
		if (!is_missing(source))
			continue;

		struct missing_sources *missing = dict_add(&binaries, source->object);
		missing->first = missing->first ?: source->compiled;
		missing->count++;
	}
	vector_each (missing, &binaries) {
		const char *name = session_object(packer->session, missing->key)->name;
		AUTO_FREE char *subject =
			missing->count == 1 ? string_copy(missing->first)
					    : string_format("%s and %zu more of %s", missing->first,
							    missing->count - 1, name);

		packer_omit(packer, "source", subject, "not found; --prefix DIR looks under DIR");
	}
	dict_deinit(&binaries);
}

static int compare_sources(const void *a, const void *b, void *context)
{
	return strcmp(((const struct wanted_source *)a)->compiled,
		      ((const struct wanted_source *)b)->compiled);
}

void pack_sources(struct packer *packer, struct source_files *sources)
{
	const struct profile *profile = packer->profile;
	struct gathering gathering = { sources };

	for (u32 location = 0; location < profile_location_count(profile); location++) {
		const struct site *site = &profile->sites[location];

		if (!site->object)
			continue;

		struct image *image = session_image(packer->session, site->location.object);
		if (!image_has_lines(image))
			continue;
		gathering.object = site->location.object;
		note_line(&gathering, image, site_line(packer->session, site));
		if (site->symbol && !site_is_inlined(site) &&
		    is_new(&gathering, site->symbol, NULL))
			note_function(&gathering, image, site);
	}
	vector_sort(&gathering.wanted, compare_sources, NULL);
	omit_missing(packer, &gathering);
	vector_each (source, &gathering.wanted) {
		if (!is_missing(source))
			add_source(packer, source);
		free(source->compiled);
	}
	vector_deinit(&gathering.wanted);
	dict_deinit(&gathering.seen);
}
