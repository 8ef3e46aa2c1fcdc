#include "binary/dwarf/debug_info.h"
#include "binary/image/image_private.h"

static inline struct image *with_part(struct image *image, enum image_part part)
{
	if (!atomic_load_explicit(&image->has_loaded[part], memory_order_acquire)) {
		pthread_mutex_lock(&image->lock);
		if (!image->has_loaded[part])
			image_load_part(image, part);
		image->has_loaded[part] = true;
		pthread_mutex_unlock(&image->lock);
	}
	return image;
}

/* Returns the image that has the symbols. */
static struct image *loaded(struct image *image)
{
	return with_part(image, PART_SYMBOLS)->twin ? loaded(image->twin) : image;
}

void image_load(struct image *image)
{
	loaded(image);
}

const struct object *image_object(const struct image *image)
{
	return &image->object;
}

bool image_address(struct image *image, u64 offset, u64 *address)
{
	const struct elf_file *layout = loaded(image)->layout;

	*address = offset + image->shift;
	return !layout || elf_file_address(layout, offset, address);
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

const struct symbols *image_unnamed_functions(struct image *image)
{
	/* The image's own lock is held while its functions are listed, so the table comes first. */
	image_frame_table(image);
	return &with_part(image, PART_UNNAMED)->unnamed;
}

struct symbol_offset image_find_unnamed(struct image *image, u64 offset)
{
	u64 address;
	if (!image_address(image, offset, &address))
		return (struct symbol_offset){ 0 };

	const struct symbol *symbol = symbols_find(image_unnamed_functions(image), address);
	return (struct symbol_offset){ symbol, symbol ? address - symbol->start : 0 };
}

const struct symbols *image_symbols(struct image *image)
{
	return loaded(image)->symbols;
}

struct symbol_offset image_name_address(struct image *image, u64 address)
{
	const struct symbol *symbol =
		symbols_find(&with_part(loaded(image), PART_SLOTS)->slots, address);

	if (!symbol)
		symbol = symbols_find(image_symbols(image), address);
	return (struct symbol_offset){ symbol, symbol ? address - symbol->start : 0 };
}

u64 image_relocated_pointer(struct image *image, u64 address)
{
	const pointer_vector *pointers = &with_part(loaded(image), PART_POINTERS)->pointers;
	size_t at = vector_partition_point(pointers, pointer, pointer->slot < address);

	return at < pointers->count && pointers->items[at].slot == address
		       ? pointers->items[at].target
		       : 0;
}

struct debug_info *image_debug_info(struct image *image)
{
	return with_part(loaded(image), PART_DEBUG_INFO)->debug_info;
}

void image_load_lines(struct image *image)
{
	if (!with_part(loaded(image), PART_LINE_INDEX)->line_index)
		image_debug_info(image);
}

struct line_index *image_line_index(struct image *image)
{
	image = loaded(image);
	return image->has_loaded[PART_LINE_INDEX] ? image->line_index : NULL;
}

struct dwarf_trouble image_dwarf_trouble(struct image *image)
{
	if (image->has_loaded[PART_SYMBOLS] && image->twin)
		return image_dwarf_trouble(image->twin);
	if (!image->has_loaded[PART_DEBUG_INFO])
		return (struct dwarf_trouble){ 0 };
	if (!image->debug_info)
		return (struct dwarf_trouble){ image->files.cut_short ? DWARF_CUT_SHORT
								      : DWARF_FINE,
					       image->files.cut_short };

	struct dwarf_trouble trouble = debug_info_trouble(image->debug_info);
	if (trouble.kind == DWARF_LACKS_SHARED)
		trouble.path = image->shared_dwarf_path ?: "the file that dwz made for it";
	return trouble;
}

const char *image_file_cut_short(struct image *image)
{
	return loaded(image)->files.cut_short;
}

static const struct jit_lines *jit_lines_of(struct image *image)
{
	return &with_part(loaded(image), PART_JIT_LINES)->jit_lines;
}

struct image *image_with_dwarf(struct image *image)
{
	if (image->object.kind != OBJECT_KERNEL || loaded(image)->dwarf_file)
		return image;
	return with_part(image, PART_SERVED_VMLINUX)->served ?: image;
}

u64 image_distance(struct image *from, struct image *to)
{
	image_load(from);
	image_load(to);
	return to->shift - from->shift;
}

bool image_has_lines(struct image *image)
{
	if (image->object.kind == OBJECT_JIT_DUMP)
		return jit_lines_of(image)->rows.count;
	return image_line_index(image) || image_debug_info(image_with_dwarf(image));
}

struct source_line image_line_at(struct image *image, u64 address)
{
	if (image->object.kind == OBJECT_JIT_DUMP)
		return jit_lines_find(jit_lines_of(image), address);

	struct image *source = image_with_dwarf(image);
	struct source_line line;

	address += image_distance(image, source);
	return line_index_find(image_line_index(source), address, &line)
		       ? line
		       : lines_find(image_debug_info(source), address);
}

struct source_line image_find_line(struct image *image, u64 offset)
{
	u64 address;

	return image_address(image, offset, &address) ? image_line_at(image, address)
						      : (struct source_line){ 0 };
}

const struct inlined_call *image_find_inlined(struct image *image, u64 offset)
{
	u64 address;

	if (!image_address(image, offset, &address))
		return NULL;
	return inlines_find(image_debug_info(image), address, image->search.demangle);
}

static bool is_loaded_by_kernel(const struct image *image)
{
	return image->object.kind == OBJECT_KERNEL || image->object.kind == OBJECT_MODULE;
}

static struct code code_in(struct kernel_text *text, u64 address, u64 size)
{
	if (!text)
		return (struct code){ 0 };
	return (struct code){ kernel_text_at(text, address, size), address,
			      kernel_text_headers(text)->header.e_machine };
}

/* The cache has only the sampled functions, so the running kernel may still have more. */
static struct code code_without_binary(struct image *image, u64 address, u64 size)
{
	struct code code = code_in(with_part(image, PART_KEPT_TEXT)->kept_text, address, size);

	if (!code.bytes.size)
		code = code_in(with_part(image, PART_RUNNING_TEXT)->running_text, address, size);

	struct image *served = code.bytes.size ? image : image_with_dwarf(image);
	if (served == image)
		return code;
	code = image_code(served, address + image_distance(image, served), size);
	return (struct code){ code.bytes, address, code.machine };
}

struct code image_code(struct image *image, u64 address, u64 size)
{
	const struct elf_file *file = loaded(image)->files.binary;
	const struct jit_dump *dump = &image->dump;

	if (address < dump->bytes.size)
		return (struct code){ { dump->bytes.bytes + address,
					MIN(size, dump->bytes.size - address) },
				      address,
				      dump->machine,
				      image->source,
				      image->search.archive ? dump->bytes : (struct span){ 0 } };
	if (!file)
		return is_loaded_by_kernel(image) ? code_without_binary(image, address, size)
						  : (struct code){ 0 };
	return (struct code){ elf_file_bytes_at(file, address, size), address,
			      file->header.e_machine, file->path,
			      file->archive ? file->bytes : (struct span){ 0 } };
}

const struct elf_file *image_code_file(struct image *image)
{
	if (image_binary(image) || !is_loaded_by_kernel(image))
		return image_binary(image);

	const struct kernel_text *text =
		with_part(image, PART_KEPT_TEXT)->kept_text
			?: with_part(image, PART_RUNNING_TEXT)->running_text;
	return text ? kernel_text_headers(text) : NULL;
}

const struct btf *image_btf(struct image *image)
{
	return is_loaded_by_kernel(image) ? with_part(loaded(image), PART_BTF)->btf : NULL;
}

const struct elf_file *image_binary(struct image *image)
{
	return loaded(image)->files.binary;
}

const struct elf_file *image_dwarf_file(struct image *image)
{
	return loaded(image)->dwarf_file;
}

struct image_files image_files(struct image *image)
{
	const struct image *owner = with_part(loaded(image), PART_DEBUG_INFO);

	return (struct image_files){ owner->files.binary ?: owner->module_files.binary,
				     owner->files.debug ?: owner->module_files.debug,
				     owner->shared_dwarf };
}

const struct frame_table *image_frame_table(struct image *image)
{
	return with_part(loaded(image), PART_FRAME_TABLE)->frame_table;
}

const struct jit_dump *image_jit_dump(struct image *image)
{
	return &loaded(image)->dump;
}

void image_disown_jit_dump(struct image *image)
{
	loaded(image)->trouble = IMAGE_OTHER_RUN;
}

bool image_is_relocatable(struct image *image)
{
	return !loaded(image)->layout || loaded(image)->layout->header.e_type != ET_EXEC;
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

bool image_was_served_other_build(struct image *image)
{
	return loaded(image)->files.was_served_other_build;
}

const char *image_source(struct image *image)
{
	return loaded(image)->source;
}

char image_source_letter(struct image *image)
{
	return loaded(image)->source_letter;
}
