#include "binary/image.h"

#include <pthread.h>

#include "base/file.h"
#include "base/interner.h"
#include "binary/elf_symbols.h"
#include "binary/symbol_lists.h"

/* Symbols from a text file, with the text that their names point into. */
struct listing {
	struct symbols symbols;
	struct text text;
	char *path;
	enum image_trouble trouble;
};

struct library {
	const struct search *search;
	pthread_mutex_t lock;
	struct interner identities;
	VECTOR(struct image *) images, by_identity;

	pthread_mutex_t kallsyms_lock;
	bool kallsyms_loaded;
	struct listing kallsyms; /* serves the kernel and its modules */
};

struct image {
	struct library *library;
	struct object object;
	pthread_mutex_t lock; /* held while loading, and while reading lines */
	atomic_bool loaded;
	struct image *twin; /* the same build under another path, which then does all the work */

	struct found_files files;
	struct listing own;
	const struct symbols *symbols;
	const struct elf_file *layout; /* turns offsets into addresses; if NULL, `shift` does */
	u64 shift;
	u64 lowest, highest; /* the offsets that a kernel's symbols span */
	const char *source;
	char source_letter;
	enum image_trouble trouble;

	bool lines_loaded;
	struct lines *lines;
};

struct library *library_create(const struct search *search)
{
	struct library *library = NEW(struct library);

	library->search = search;
	pthread_mutex_init(&library->lock, NULL);
	pthread_mutex_init(&library->kallsyms_lock, NULL);
	return library;
}

static void listing_deinit(struct listing *listing)
{
	symbols_deinit(&listing->symbols);
	text_deinit(&listing->text);
	free(listing->path);
	*listing = (struct listing){ 0 };
}

void library_destroy(struct library *library)
{
	if (!library)
		return;
	vector_each (image, &library->images) {
		lines_destroy((*image)->lines);
		listing_deinit(&(*image)->own);
		elf_file_close((*image)->files.binary);
		elf_file_close((*image)->files.debug);
		free(*image);
	}
	vector_deinit(&library->images);
	vector_deinit(&library->by_identity);
	interner_deinit(&library->identities);
	listing_deinit(&library->kallsyms);
	free(library);
}

/* The image with this identity. If there is none, that is `offer` or else a new one for the object.
 */
static struct image *intern_image(struct library *library, const struct text *identity,
				  const struct object *object, struct image *offer)
{
	pthread_mutex_lock(&library->lock);
	u32 id = interner_add(&library->identities, identity->items, identity->count);
	if (id == library->by_identity.count && !offer) {
		offer = NEW(struct image);
		*offer = (struct image){ .library = library,
					 .object = *object,
					 .symbols = &offer->own.symbols,
					 .source_letter = '!' };
		pthread_mutex_init(&offer->lock, NULL);
		vector_push(&library->images, offer);
	}
	if (id == library->by_identity.count)
		vector_push(&library->by_identity, offer);

	struct image *image = library->by_identity.items[id];
	pthread_mutex_unlock(&library->lock);
	return image;
}

struct image *library_image(struct library *library, const struct object *object)
{
	AUTO_TEXT struct text identity = { 0 };

	text_format(&identity, "%d %s %" PRIx64 " %s", object->kind,
		    build_id_format(&object->build_id).hex,
		    object->kind == OBJECT_FILE ? 0 : object->base, object->path);
	return intern_image(library, &identity, object, NULL);
}

static void describe_file(const struct elf_file *file, struct text *text)
{
	if (file)
		text_format(text, "%c%d%d", file->source_letter,
			    elf_file_section_of_type(file, SHT_SYMTAB).handle != NULL,
			    elf_file_section(file, ".debug_info").handle != NULL);
	text_char(text, '/');
}

/* Each path is searched for itself, as one may lead to a stripped copy or to nothing. */
static struct image *find_twin(struct image *image)
{
	AUTO_TEXT struct text identity = { 0 };

	if (!image->files.binary || !image->files.binary->build_id.size)
		return NULL;
	text_format(&identity, "build %s ", build_id_format(&image->files.binary->build_id).hex);
	describe_file(image->files.binary, &identity);
	describe_file(image->files.debug, &identity);

	struct image *first = intern_image(image->library, &identity, NULL, image);
	return first == image ? NULL : first;
}

static void read_kallsyms(struct listing *listing, const char *path, bool demangle)
{
	if (!path || listing->symbols.all.count)
		return;
	listing->text.count = 0;
	if (!file_read_path(path, LARGEST_SYMBOL_LIST, &listing->text))
		return;
	text_string(&listing->text);

	bool has_zeroes = string_starts(listing->text.items, "00000000");
	kallsyms_parse(&listing->symbols, listing->text.items, demangle);
	listing->trouble = listing->symbols.all.count ? IMAGE_FINE
			   : has_zeroes		      ? IMAGE_HIDDEN
						      : IMAGE_UNREADABLE;
	if (listing->symbols.all.count)
		listing->path = string_copy(path);
}

static const struct listing *library_kallsyms(struct library *library)
{
	const struct search *search = library->search;
	struct listing *listing = &library->kallsyms;

	pthread_mutex_lock(&library->kallsyms_lock);
	if (!library->kallsyms_loaded) {
		AUTO_FREE char *cached = search_cached_kallsyms(search);

		listing->trouble = IMAGE_MISSING;
		read_kallsyms(listing, search->kallsyms, search->demangle_kernel);
		if (!search->kallsyms && search_kernel_is_running(search))
			read_kallsyms(listing, "/proc/kallsyms", search->demangle_kernel);
		if (!search->kallsyms)
			read_kallsyms(listing, cached, search->demangle_kernel);
		library->kallsyms_loaded = true;
	}
	pthread_mutex_unlock(&library->kallsyms_lock);
	return listing;
}

static void use_listing(struct image *image, const struct listing *listing, char letter)
{
	image->symbols = &listing->symbols;
	image->source = listing->path;
	image->trouble = listing->trouble;
	if (listing->path)
		image->source_letter = letter;
}

static bool use_elf_table(struct image *image, const struct elf_file *file, u32 table_type,
			  bool demangle)
{
	if (!file || !elf_symbols_load(&image->own.symbols, file, table_type, demangle))
		return false;
	if (!image->source) {
		image->source = file->path;
		image->source_letter = file->source_letter;
	}
	return true;
}

static void load_elf(struct image *image, bool demangle)
{
	const struct elf_file *binary = image->files.binary, *debug = image->files.debug;

	image->layout = binary ? binary : debug;
	if (!image->layout) {
		image->trouble = image->files.saw_other_build	? IMAGE_OTHER_BUILD
				 : image->files.is_unverifiable ? IMAGE_UNVERIFIABLE
								: IMAGE_MISSING;
		return;
	}
	if (!use_elf_table(image, debug, SHT_SYMTAB, demangle) &&
	    !use_elf_table(image, binary, SHT_SYMTAB, demangle))
		image->trouble = IMAGE_STRIPPED;
	use_elf_table(image, binary, SHT_DYNSYM, demangle);
	if (binary)
		plt_symbols_load(&image->own.symbols, binary, demangle);
}

static void load_jit_map(struct image *image)
{
	const struct search *search = image->library->search;
	AUTO_FREE char *moved = search_path(search, image->object.path);
	const char *path = access(moved, F_OK) == 0 ? moved : image->object.path;
	AUTO_CLOSE int fd = file_open_regular(path);
	struct listing *map = &image->own;

	if (fd >= 0 && !search->trust_any_owner && !file_is_trusted(fd)) {
		map->trouble = IMAGE_UNTRUSTED;
	} else if (fd < 0 || !file_read_all(fd, LARGEST_SYMBOL_LIST, &map->text)) {
		map->trouble = IMAGE_MISSING;
	} else {
		text_string(&map->text);
		jit_map_parse(&map->symbols, map->text.items);
		map->path = string_copy(path);
	}
	use_listing(image, map, 'j');
}

/* The kernel may have been loaded at another address than its symbols say. */
static void place_kernel(struct image *image)
{
	const struct object *kernel = &image->object;
	const struct symbol *anchor =
		kernel->anchor ? symbols_find_named(image->symbols, kernel->anchor) : NULL;

	image->layout = NULL;
	image->shift = anchor ? anchor->start - kernel->base : 0;
	image->lowest = UINT64_MAX;
	vector_each (symbol, &image->symbols->all) {
		/* Per-CPU data in a vmlinux has small offsets rather than addresses. */
		if (symbol->module || (anchor && symbol->start < anchor->start / 2))
			continue;
		image->lowest = MIN(image->lowest, symbol->start - image->shift);
		image->highest = MAX(image->highest, symbol->end - image->shift);
	}
}

static void load_kernel(struct image *image)
{
	const struct search *search = image->library->search;

	if (!search->kallsyms)
		search_vmlinux(search, &image->object, &image->files);
	if (use_elf_table(image, image->files.binary, SHT_SYMTAB, search->demangle_kernel))
		image->source_letter = 'v';
	else
		use_listing(image, library_kallsyms(image->library), 'k');
	if (image->files.saw_other_build)
		image->trouble = IMAGE_OTHER_BUILD;
	place_kernel(image);
}

/* Modules land elsewhere at every boot, so kallsyms serves only if it has this one in its place. */
static bool kallsyms_has_module(const struct listing *kallsyms, const struct object *module)
{
	const struct symbols *symbols = &kallsyms->symbols;
	size_t first = vector_partition_point(&symbols->all, symbol, symbol->start < module->base);

	if (first == symbols->all.count)
		return false;

	const struct symbol *symbol = &symbols->all.items[first];
	return symbol->module && symbol->start - module->base < module->size &&
	       string_equals(kallsyms_module_of(symbol), module->name);
}

static void load_module(struct image *image)
{
	const struct search *search = image->library->search;
	const struct listing *kallsyms = library_kallsyms(image->library);

	if (kallsyms_has_module(kallsyms, &image->object)) {
		use_listing(image, kallsyms, 'k');
		image->shift = image->object.base;
		return;
	}
	search_files(search, &image->object, &image->files);
	load_elf(image, search->demangle_kernel);
}

static void load(struct image *image)
{
	const struct search *search = image->library->search;

	switch (image->object.kind) {
	case OBJECT_FILE:
	case OBJECT_VDSO:
		search_files(search, &image->object, &image->files);
		image->twin = find_twin(image);
		if (!image->twin)
			load_elf(image, search->demangle);
		break;
	case OBJECT_JIT:
		load_jit_map(image);
		break;
	case OBJECT_KERNEL:
		load_kernel(image);
		break;
	case OBJECT_MODULE:
		load_module(image);
		break;
	case OBJECT_KERNEL_FUNCTION:
		symbols_add(&image->own.symbols, image->object.path, 0, image->object.size);
		symbols_settle(&image->own.symbols);
		break;
	case OBJECT_ANONYMOUS:
		break;
	}
}

/* Returns the image that has the symbols. */
static struct image *loaded(struct image *image)
{
	if (!atomic_load_explicit(&image->loaded, memory_order_acquire)) {
		pthread_mutex_lock(&image->lock);
		if (!image->loaded)
			load(image);
		image->loaded = true;
		pthread_mutex_unlock(&image->lock);
	}
	return image->twin ? loaded(image->twin) : image;
}

void image_load(struct image *image)
{
	loaded(image);
}

bool image_address(struct image *image, u64 offset, u64 *address)
{
	image = loaded(image);
	*address = offset + image->shift;
	return !image->layout || elf_file_address(image->layout, offset, address);
}

struct symbol_offset image_find_symbol(struct image *image, u64 offset)
{
	u64 address;
	const struct symbol *symbol = image_address(image, offset, &address)
					      ? symbols_find(loaded(image)->symbols, address)
					      : NULL;

	if (!symbol || (symbol->module && image->object.kind == OBJECT_KERNEL))
		return (struct symbol_offset){ 0 };
	return (struct symbol_offset){ symbol, address - symbol->start };
}

struct source_line image_find_line(struct image *image, u64 offset)
{
	struct source_line line = { 0 };
	u64 address;

	image = loaded(image);
	if (!image_address(image, offset, &address) ||
	    (!image->files.binary && !image->files.debug))
		return line;
	pthread_mutex_lock(&image->lock);
	if (!image->lines_loaded && image->files.debug)
		image->lines = lines_create(image->files.debug);
	if (!image->lines_loaded && !image->lines && image->files.binary)
		image->lines = lines_create(image->files.binary);
	image->lines_loaded = true;
	if (image->lines)
		line = lines_find(image->lines, address);
	pthread_mutex_unlock(&image->lock);
	return line;
}

bool image_kernel_span(struct image *image, u64 *start, u64 *end)
{
	image_load(image);
	*start = image->lowest;
	*end = image->highest;
	return *start < *end;
}

enum image_trouble image_trouble(struct image *image)
{
	return loaded(image)->trouble;
}

const char *image_source(struct image *image)
{
	return loaded(image)->source;
}

char image_source_letter(struct image *image)
{
	return loaded(image)->source_letter;
}
