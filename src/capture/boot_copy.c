#include "capture/boot_copy.h"

#include "base/dict.h"
#include "base/interner.h"
#include "binary/find/boot_files.h"
#include "binary/kernel/btf_file.h"
#include "binary/kernel/kernel_text.h"
#include "binary/symbols/symbol_lists.h"
#include "capture/build_cache.h"

struct function_name {
	u64 key;
};

typedef DICT(struct function_name) function_set;

struct error *boot_copy_check(void)
{
	AUTO_FREE char *path = boot_kcore_path(NULL);
	AUTO_CLOSE int fd = file_open_regular(path);

	return fd < 0 ? error_from_errno("cannot read the kernel's code from %s", path) : NULL;
}

static struct file_contents contents_of(const struct text *text)
{
	return (struct file_contents){ { (const u8 *)text->items, text->count } };
}

/* Frees `path`. */
static struct error *write_shared(const struct boot_copy *copy, char *path, const struct text *text)
{
	struct error *error = copy->cache ? build_cache_share(copy->cache, contents_of(text), path)
					  : build_cache_write(path, contents_of(text));

	free(path);
	return error;
}

/* BPF programs and trampolines come and go, and would make each copy differ from the last. */
static struct error *read_kallsyms(const struct boot_copy *copy, struct text *kept)
{
	AUTO_FREE char *path = boot_kallsyms_path(copy->from);
	AUTO_TEXT struct text all = { 0 };

	if (!file_read_path(path, LARGEST_SYMBOL_LIST, &all))
		return error_from_errno("cannot read %s", path);
	text_string(&all);
	for (char *rest = all.items, *line; (line = string_next_line(&rest));) {
		const char *owner = strchr(line, '[');

		if (owner &&
		    (string_equals(owner, "[bpf]") || string_starts(owner, "[__builtin__")))
			continue;
		text_add(kept, line);
		text_char(kept, '\n');
	}
	return NULL;
}

/* A function is analysed as a whole, so its cold part has the same key. */
static u64 key_of(const struct symbol *symbol)
{
	return (u64)symbol->module << 32 |
	       hash_bytes(symbol->raw_name, strchrnul(symbol->raw_name, '.') - symbol->raw_name);
}

void boot_copy_format_code(const struct boot_copy *copy, const struct symbols *kallsyms,
			   struct kernel_text *text, struct text *file, struct interner *modules)
{
	VECTOR(struct kcore_piece) pieces = { 0 };
	function_set chosen = { 0 };

	vector_each (symbol, &kallsyms->all) {
		if (!symbol->is_data && symbol->start < symbol->end &&
		    (!copy->is_sampled || copy->is_sampled(copy->data, symbol->start, symbol->end)))
			(void)dict_intern(&chosen, key_of(symbol));
	}
	vector_each (symbol, &kallsyms->all) {
		struct span code =
			dict_find(&chosen, key_of(symbol))
				? kernel_text_at(text, symbol->start, symbol->end - symbol->start)
				: (struct span){ 0 };

		if (code.size)
			vector_push(&pieces, { symbol->start, code });
		if (code.size && symbol->module)
			interner_string(modules, kallsyms_module_of(symbol));
	}
	kcore_format(&kernel_text_headers(text)->header, pieces.items, pieces.count, file);
	vector_deinit(&pieces);
	dict_deinit(&chosen);
}

/* A kernel may have been built without BTF. */
static struct error *copy_btf(const struct boot_copy *copy, const char *module)
{
	AUTO_FREE char *path = boot_btf_path(copy->from, module);
	AUTO_TEXT struct text btf = { 0 };

	if (!path || !file_read_path(path, LARGEST_BTF, &btf))
		return NULL;
	return write_shared(copy, boot_btf_path(copy->to, module), &btf);
}

static struct error *copy_code_and_types(const struct boot_copy *copy,
					 const struct symbols *kallsyms)
{
	AUTO_FREE char *from = boot_kcore_path(copy->from), *to = boot_kcore_path(copy->to);
	struct kernel_text *text = kernel_text_create(from, kallsyms);
	AUTO_TEXT struct text file = { 0 };
	struct interner modules = { 0 };

	if (!text)
		return error_from_errno("cannot read %s", from);
	boot_copy_format_code(copy, kallsyms, text, &file, &modules);
	kernel_text_destroy(text);

	struct error *error = build_cache_write(to, contents_of(&file)) ?: copy_btf(copy, NULL);
	for (u32 i = 0; i < interner_count(&modules) && !error; i++)
		error = copy_btf(copy, interner_value(&modules, i));
	interner_deinit(&modules);
	return error;
}

/* perf compares this list with the recording before it uses a folder. */
static struct error *copy_module_list(const struct boot_copy *copy)
{
	AUTO_FREE char *from = string_format("%s/modules", copy->from ?: "/proc");
	AUTO_FREE char *to = string_format("%s/modules", copy->to);
	AUTO_TEXT struct text list = { 0 };

	file_read_path(from, LARGEST_SYMBOL_LIST, &list); /* there may be none */
	return build_cache_write(to, contents_of(&list));
}

/* A folder counts once it has a kallsyms, so that is written last. */
struct error *boot_copy_run(const struct boot_copy *copy)
{
	AUTO_TEXT struct text kallsyms = { 0 };
	struct symbols symbols = { 0 };

	TRY(read_kallsyms(copy, &kallsyms));

	AUTO_FREE char *parsed = string_copy(text_string(&kallsyms));
	kallsyms_parse(&symbols, parsed, false);

	struct error *error = symbols.all.count
				      ? copy_code_and_types(copy, &symbols)
				      : error_create("the kernel's addresses are hidden from you");
	symbols_deinit(&symbols);
	TRY(error);
	if (!copy->cache)
		TRY(copy_module_list(copy));
	return write_shared(copy, boot_kallsyms_path(copy->to), &kallsyms);
}
