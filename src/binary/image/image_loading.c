/* Where the symbols of each kind of object come from. */
#include <errno.h>

#include "base/file.h"
#include "binary/dwarf/debug_info.h"
#include "binary/find/archived_files.h"
#include "binary/find/jit_files.h"
#include "binary/image/image_private.h"
#include "binary/image/labels.h"
#include "binary/kernel/module_layout.h"
#include "binary/symbols/symbol_lists.h"
#include "binary/unwind/jit_frames.h"

static void use_list(struct image *image, const struct symbol_list *list, char letter)
{
	image->symbols = &list->symbols;
	image->source = list->path;
	image->trouble = list->trouble;
	if (list->path)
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

static const struct elf_file *dwarf_file_among(const struct found_files *files)
{
	if (files->debug && elf_file_section(files->debug, ".debug_info").handle)
		return files->debug;
	return files->binary && elf_file_section(files->binary, ".debug_info").handle
		       ? files->binary
		       : NULL;
}

static void load_go_table(struct image *image)
{
	const struct elf_file *binary = image->files.binary;

	if (!go_table_load(&image->go, binary) || !image->trouble)
		return;
	go_table_add_symbols(&image->go, &image->own.symbols);
	image->source = binary->path;
	image->source_letter = binary->source_letter;
}

static void load_elf(struct image *image, bool demangle)
{
	const struct elf_file *binary = image->files.binary, *debug = image->files.debug;

	image->layout = binary ? binary : debug;
	if (!image->layout) {
		image->trouble = image->files.saw_other_build	 ? IMAGE_OTHER_BUILD
				 : image->files.saw_changed_file ? IMAGE_CHANGED
				 : image->files.saw_too_large	 ? IMAGE_TOO_LARGE
				 : image->files.saw_other_kind	 ? IMAGE_UNREADABLE
				 : image->files.is_unverifiable	 ? IMAGE_UNVERIFIABLE
								 : IMAGE_MISSING;
		return;
	}
	if (!use_elf_table(image, debug, SHT_SYMTAB, demangle) &&
	    !use_elf_table(image, binary, SHT_SYMTAB, demangle) &&
	    !use_elf_table(image, image->files.mini, SHT_SYMTAB, demangle))
		image->trouble = image->files.saw_too_large ? IMAGE_TOO_LARGE : IMAGE_STRIPPED;
	use_elf_table(image, binary, SHT_DYNSYM, demangle);
	if (!binary)
		return;
	if (!dwarf_file_among(&image->files) || image->trouble)
		load_go_table(image);
	if (!elf_symbols_include_locals(debug ?: binary))
		labels_confine(&image->own.symbols, binary);
	plt_symbols_load(&image->own.symbols, binary, demangle);
}

static enum image_trouble parse_jit_dump(struct image *image)
{
	struct span bytes = { (u8 *)image->own.text.items, image->own.text.count };

	if (!jit_dump_parse(&image->dump, &image->own.symbols, bytes))
		return IMAGE_UNREADABLE;
	return image->dump.is_cut_short ? IMAGE_INCOMPLETE : IMAGE_FINE;
}

static void load_jit_file(struct image *image)
{
	const struct search *search = &image->search;
	bool is_of_other_process;
	AUTO_FREE char *path = search_jit_file(search, &image->object, &is_of_other_process);
	AUTO_CLOSE int fd = path ? archived_open(search->archive, path) : -1;
	struct symbol_list *list = &image->own;

	if (fd >= 0 && !search->is_forced && !file_is_trusted(fd)) {
		list->trouble = IMAGE_UNTRUSTED;
	} else if (is_of_other_process) {
		list->trouble = IMAGE_OTHER_RUN;
	} else if (fd < 0 || !file_read_all(fd, LARGEST_SYMBOL_LIST, &list->text)) {
		list->trouble = path && errno == EFBIG ? IMAGE_TOO_LARGE : IMAGE_MISSING;
	} else {
		text_string(&list->text);
		if (image->object.kind == OBJECT_JIT)
			jit_map_parse(&list->symbols, list->text.items);
		else
			list->trouble = parse_jit_dump(image);
		list->path = string_copy(path);
	}
	use_list(image, list, 'j');
}

static void describe_file(const struct elf_file *file, struct text *text)
{
	if (file)
		text_format(text, "%c%d%d%d", file->source_letter, file->archive != NULL,
			    elf_file_section_of_type(file, SHT_SYMTAB).handle != NULL,
			    elf_file_section(file, ".debug_info").handle != NULL);
	text_char(text, '/');
}

/* What shows two files to have the same contents. False if nothing does. */
static bool describe_build(const struct elf_file *file, struct text *text)
{
	if (file->build_id.size)
		text_format(text, "build %s ", build_id_format(&file->build_id).hex);
	else if (file->identity.inode)
		text_format(text, "file %" PRIx64 " %" PRIx64 " %" PRIx64 " ",
			    file->identity.device, file->identity.inode, file->modified);
	return text->count;
}

/* Each path is searched for itself, as one may lead to a stripped copy or to nothing. */
static struct image *find_twin(struct image *image)
{
	AUTO_TEXT struct text identity = { 0 };

	if (!image->files.binary || !describe_build(image->files.binary, &identity))
		return NULL;
	text_format(&identity, "%d", image->object.kind == OBJECT_KERNEL);
	describe_file(image->files.binary, &identity);
	describe_file(image->files.debug, &identity);

	struct image *first = image_cache_share(image->cache, &identity, image);
	return first == image ? NULL : first;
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
	const struct search *search = &image->search;

	if (!search->kallsyms || search->fetches_vmlinux)
		search_vmlinux(search, &image->object, &image->files);
	image->twin = image->files.saw_other_build ? NULL : find_twin(image);
	if (image->twin)
		image->symbols = image_symbols(image->twin);
	else if (use_elf_table(image, image->files.binary, SHT_SYMTAB, search->demangle_kernel))
		image->source_letter = 'v';
	else
		use_list(image, image_read_kallsyms(image), 'k');
	if (image->files.saw_other_build)
		image->trouble = IMAGE_OTHER_BUILD;
	place_kernel(image);
}

static void load_module(struct image *image)
{
	const struct search *search = &image->search;
	const struct symbol_list *kallsyms = image_read_kallsyms(image);

	if (kallsyms_has_module(&kallsyms->symbols, &image->object)) {
		use_list(image, kallsyms, 'k');
		image->shift = image->object.base;
		return;
	}
	search_module_files(search, &image->object, &image->files);
	load_elf(image, search->demangle_kernel);
}

static void load_symbols(struct image *image)
{
	const struct search *search = &image->search;

	switch (image->object.kind) {
	case OBJECT_FILE:
	case OBJECT_VDSO:
		search_files(search, &image->object, &image->files);
		image->twin = find_twin(image);
		if (!image->twin)
			load_elf(image, search->demangle);
		break;
	case OBJECT_JIT:
	case OBJECT_JIT_DUMP:
		load_jit_file(image);
		break;
	case OBJECT_KERNEL:
		load_kernel(image);
		break;
	case OBJECT_MODULE:
		load_module(image);
		break;
	case OBJECT_PLACEHOLDER:
	case OBJECT_KERNEL_FUNCTION:
		symbols_add(&image->own.symbols, image->object.path, 0, image->object.size);
		symbols_settle(&image->own.symbols);
		break;
	case OBJECT_ANONYMOUS:
		break;
	}
	image->dwarf_file = dwarf_file_among(&image->files);
	if (!image->dwarf_file && image->go.version)
		image->dwarf_file = image->files.binary;
}

static void load_frame_table(struct image *image)
{
	if (image->object.kind == OBJECT_JIT_DUMP)
		image->frame_table = jit_frames_create_table(&image->dump);
	else
		image->frame_table = frame_table_create(image->files.binary, image->files.debug);
}

static void load_jit_lines(struct image *image)
{
	jit_lines_load(&image->jit_lines, &image->dump);
}

/* The files of a module that kallsyms has named are sought only now. */
static void load_module_debug_info(struct image *image)
{
	bool is_in_kallsyms = image->symbols != &image->own.symbols;

	if (is_in_kallsyms)
		search_module_files(&image->search, &image->object, &image->module_files);

	const struct elf_file *file = image->dwarf_file ?: dwarf_file_among(&image->module_files);
	if (!file)
		return;

	AUTO_FREE u64 *addresses =
		module_layout(file, is_in_kallsyms ? image->symbols : NULL, image->object.name);
	image->debug_info = debug_info_create_for_module(file, addresses, image->search.pool);
	if (image->debug_info)
		debug_info_connect(image->debug_info, &image->search, &image->object,
				   image->symbols);
}

static const struct elf_file *shared_dwarf_of(struct image *image)
{
	if (!image->shared_dwarf_path) {
		image->shared_dwarf = search_shared_dwarf(&image->search, image->dwarf_file);
		image->shared_dwarf_path =
			search_shared_dwarf_path(&image->search, image->dwarf_file);
	}
	return image->shared_dwarf;
}

static void load_debug_info(struct image *image)
{
	const struct elf_file *file = image->dwarf_file;

	if (image->object.kind == OBJECT_MODULE) {
		load_module_debug_info(image);
		return;
	}
	if (!file)
		return;
	image->debug_info = debug_info_create(file, shared_dwarf_of(image), image->search.pool);
	if (image->debug_info)
		debug_info_connect(image->debug_info, &image->search, &image->object,
				   image->symbols);
	else if (image->go.version)
		image->debug_info = debug_info_create_for_go(&image->go);
}

/* The index saves nothing once the debug info is loaded, and would not report a missing file. */
static void load_line_index(struct image *image)
{
	const struct elf_file *file = image->dwarf_file;

	if (file && !image->has_loaded[PART_DEBUG_INFO] &&
	    !lacks_shared_dwarf(file, shared_dwarf_of(image)))
		image->line_index = line_index_create(file, image->symbols, image->search.pool);
}

static void load_slots(struct image *image)
{
	if (image->files.binary)
		got_symbols_load(&image->slots, image->files.binary, image->symbols,
				 image->search.demangle);
}

static void load_pointers(struct image *image)
{
	if (image->files.binary)
		relocated_pointers_read(&image->pointers, image->files.binary);
}

static void add_unnamed(void *data, u64 start, u64 end)
{
	struct image *image = data;
	struct symbols *unnamed = &image->unnamed;

	if (!symbols_find(image_symbols(image), start))
		symbols_add(
			unnamed,
			arena_format(&unnamed->arena, "%s+0x%" PRIx64, image->object.name, start),
			start, end - start)
			->is_unnamed = true;
}

/* Copies of a binary each have these, since they are named after the copy. */
static void load_unnamed(struct image *image)
{
	frame_table_list_functions(image_frame_table(image), add_unnamed, image);
	symbols_settle(&image->unnamed);
}

/* The vmlinux has an image of its own, as its addresses are not those of kallsyms. */
static void load_served_vmlinux(struct image *image)
{
	struct search search = image->search;

	if ((!search.servers && !search.archive) || search.ignore_vmlinux || search.fetches_vmlinux)
		return;
	search.fetches_vmlinux = true;

	struct image *served = image_cache_image(image->cache, &search, &image->object);
	image->served = image_dwarf_file(served) ? served : NULL;
}

void image_load_part(struct image *image, enum image_part part)
{
	static void (*const loaders[IMAGE_PARTS])(struct image *) = {
		[PART_SYMBOLS] = load_symbols,
		[PART_DEBUG_INFO] = load_debug_info,
		[PART_LINE_INDEX] = load_line_index,
		[PART_SLOTS] = load_slots,
		[PART_POINTERS] = load_pointers,
		[PART_FRAME_TABLE] = load_frame_table,
		[PART_UNNAMED] = load_unnamed,
		[PART_JIT_LINES] = load_jit_lines,
		[PART_KEPT_TEXT] = image_load_kept_text,
		[PART_RUNNING_TEXT] = image_load_running_text,
		[PART_BTF] = image_load_btf,
		[PART_SERVED_VMLINUX] = load_served_vmlinux,
	};

	loaders[part](image);
}
