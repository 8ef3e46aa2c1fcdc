#include "fuzz/binary.h"

#include <sys/mman.h>

#include "base/file.h"
#include "base/pool.h"
#include "datatype/flow/outline.h"
#include "datatype/model/program_index.h"
#include "view/format/source_text.h"

static void fuzz_object(enum object_kind kind, const u8 *bytes, size_t size,
			void (*probe)(const struct fuzzed_binary *binary))
{
	AUTO_CLOSE int fd = memfd_create("binary", MFD_CLOEXEC);
	AUTO_FREE char *path = string_format("/proc/self/fd/%d", fd);

	if (!file_write(fd, bytes, size))
		abort();
	elf_files_init();

	struct search search = { .root = kind == OBJECT_MODULE ? "/" : NULL,
				 .vmlinux = path,
				 .ignore_vmlinux = true,
				 .demangle = true,
				 .is_forced = true,
				 .pool = pool_create(1) };
	struct object object = { kind, path, "binary", "binary" };
	struct image_cache *cache = image_cache_create();
	struct image *image = image_cache_image(cache, &search, &object);
	const struct elf_file *file = image_binary(image);

	if (file) {
		GElf_Shdr text = elf_file_section(file, ".text").header;

		probe(&(struct fuzzed_binary){ image, search.pool, text.sh_addr,
					       MIN(text.sh_size, PROBED_CODE) });
	}
	image_cache_destroy(cache);
	pool_destroy(search.pool);
}

void fuzz_binary(const u8 *bytes, size_t size, void (*probe)(const struct fuzzed_binary *binary))
{
	bool is_module = size > EI_NIDENT && bytes[EI_NIDENT] == ET_REL;

	fuzz_object(is_module ? OBJECT_MODULE : OBJECT_FILE, bytes, size, probe);
}

void fuzz_kernel(const u8 *bytes, size_t size, void (*probe)(const struct fuzzed_binary *binary))
{
	fuzz_object(OBJECT_KERNEL, bytes, size, probe);
}

static void check_access(const struct access *access)
{
	AUTO_TEXT struct text name = { 0 };

	if (access->outcome != ACCESS_TYPED)
		return;
	text_add(&name, access->type->name);
	access_format_member(access, &name);
	if (!string_is_printable(text_string(&name)))
		abort();
}

static void write_source(const struct data_type *type)
{
	struct advice advice = { type, .usage.line_size = 64 };
	AUTO_TEXT struct text source = { 0 };

	declaration_init(&advice.declaration, type);
	arrangement_init(&advice.proposed, advice.declaration.whole);
	if (advice.declaration.whole->form == SYNTAX_STRUCT)
		source_print_proposal(&advice, &source);
	arrangement_deinit(&advice.proposed);
	declaration_deinit(&advice.declaration);
}

static void check_outline(const struct function_outline *outline)
{
	if (outline->uses.count) {
		write_source(outline->uses.items[0].access.type);
		write_source(vector_last(&outline->uses)->access.type);
	}
}

void fuzz_type_tracking(const struct fuzzed_binary *binary)
{
	if (!program_can_be_indexed(binary->image))
		return;

	struct program_index *index = program_index_create(binary->image, binary->pool);
	vector_each (symbol, &image_symbols(binary->image)->all) {
		struct function_accesses accesses;
		struct function_outline outline = { 0 };

		if (symbol->start - binary->code_start >= binary->code_size)
			continue;
		function_accesses_init(&accesses, &(struct tracking){ index, symbol->start,
								      &(address_count_vector){ 0 },
								      .outline = &outline });
		vector_each (access, &accesses.details)
			check_access(access);
		check_outline(&outline);
		function_accesses_deinit(&accesses);
		function_outline_deinit(&outline);
	}
	program_index_destroy(index);
}
