/* Where a kernel and its modules get their kallsyms, and the code and types of a boot. */
#include <bpf/btf.h>
#include <errno.h>

#include "binary/find/archived_files.h"
#include "binary/find/boot_files.h"
#include "binary/image/image_private.h"
#include "binary/kernel/btf_file.h"
#include "binary/symbols/symbol_lists.h"

enum {
	SHORT_KALLSYMS_SIZE = 4 << 20
};

static struct symbol_list *read_kallsyms(const struct search *search, const char *path)
{
	struct symbol_list *list = NEW(struct symbol_list);
	AUTO_LOCAL struct local_path local = local_path_of(search->archive, path);

	/* The kernel does not tell the size. Too much room would cost a fault at its far end. */
	vector_reserve(&list->text, SHORT_KALLSYMS_SIZE);
	if (!file_read_path(local.path, LARGEST_SYMBOL_LIST, &list->text)) {
		list->trouble = errno == EFBIG ? IMAGE_TOO_LARGE : IMAGE_MISSING;
		return list;
	}
	/* The rest of the last huge page is in memory already, so others may as well use it. */
	list->text.capacity = list->text.count + 1;
	list->text.items = memory_resize(list->text.items, list->text.capacity, 1);
	text_string(&list->text);

	bool has_zeroes = string_starts(list->text.items, "00000000");
	kallsyms_parse(&list->symbols, list->text.items, search->demangle_kernel);
	list->trouble = list->symbols.all.count ? IMAGE_FINE
			: has_zeroes		? IMAGE_HIDDEN
						: IMAGE_UNREADABLE;
	if (list->symbols.all.count)
		list->path = string_copy(path);
	return list;
}

/* The caller has the lock of the kernel's files, and the result is valid until it asks again. */
static struct kernel_file *kernel_file_at(struct image_cache *cache, const char *path)
{
	return dict_add(&cache->kernel_files,
			interner_add(&cache->kernel_paths, path, strlen(path)));
}

static const struct symbol_list *kallsyms_at(const struct image *image, const char *path)
{
	pthread_mutex_lock(&image->cache->kernel_lock);
	struct kernel_file *file = kernel_file_at(image->cache, path);
	const struct symbol_list *list = file->kallsyms =
		file->kallsyms ?: read_kallsyms(&image->search, path);
	pthread_mutex_unlock(&image->cache->kernel_lock);
	return list;
}

const struct symbol_list *image_read_kallsyms(const struct image *image)
{
	static const struct symbol_list missing = { .trouble = IMAGE_MISSING };
	const struct search *search = &image->search;
	const struct symbol_list *best = &missing;

	if (search->kallsyms)
		return kallsyms_at(image, search->kallsyms);

	AUTO_FREE char *folder = search_boot_folder(search);
	char *paths[] = { folder ? boot_kallsyms_path(folder) : NULL,
			  search_kernel_is_running(search) ? boot_kallsyms_path(NULL) : NULL,
			  search_cached_kallsyms(search) };
	array_each (path, paths) {
		const struct symbol_list *list =
			*path && best->trouble ? kallsyms_at(image, *path) : &missing;

		best = list->trouble == IMAGE_MISSING ? best : list;
		free(*path);
	}
	return best;
}

const struct symbols *image_kallsyms(struct image *image, const char **path)
{
	const struct symbol_list *list = image_read_kallsyms(image);

	*path = list->path;
	return list->path ? &list->symbols : NULL;
}

bool kallsyms_has_module(const struct symbols *kallsyms, const struct object *module)
{
	size_t first = vector_partition_point(&kallsyms->all, symbol, symbol->start < module->base);

	if (first == kallsyms->all.count)
		return false;

	const struct symbol *symbol = &kallsyms->all.items[first];
	return symbol->module && symbol->start - module->base < module->size &&
	       string_equals(kallsyms_module_of(symbol), module->name);
}

/* Whether the image's addresses, those of the recording and those of a boot are all the same. */
static bool boot_fits(const struct image *image, const struct symbols *kallsyms)
{
	const struct object *object = &image->object;

	if (object->kind == OBJECT_MODULE)
		return image->shift == object->base && kallsyms_has_module(kallsyms, object);

	const struct symbol *anchor =
		object->anchor ? symbols_find_named(kallsyms, object->anchor) : NULL;
	return anchor && anchor->start == object->base && !image->shift;
}

static bool has_kcore(const struct search *search, const char *folder)
{
	AUTO_FREE char *path = boot_kcore_path(folder);
	AUTO_LOCAL struct local_path local = local_path_of(search->archive, path);

	return access(local.path, R_OK) == 0;
}

static struct kernel_text *text_of_boot(const struct image *image, const char *folder)
{
	AUTO_FREE char *path = boot_kcore_path(folder);
	AUTO_FREE char *symbols_path = boot_kallsyms_path(folder);
	AUTO_LOCAL struct local_path local = local_path_of(image->search.archive, path);

	if (!has_kcore(&image->search, folder))
		return NULL;

	const struct symbols *kallsyms = &kallsyms_at(image, symbols_path)->symbols;
	if (!boot_fits(image, kallsyms))
		return NULL;
	pthread_mutex_lock(&image->cache->kernel_lock);
	struct kernel_file *file = kernel_file_at(image->cache, path);
	struct kernel_text *text = file->text =
		file->text ?: kernel_text_create(local.path, kallsyms);
	pthread_mutex_unlock(&image->cache->kernel_lock);
	return text;
}

bool image_may_have_kernel_code(const struct image *image)
{
	const struct search *search = &image->search;
	AUTO_FREE char *folder = search_boot_folder(search);
	struct found_files files = { 0 };

	if (search->servers || search->archive || search->vmlinux ||
	    (search_boot_is_running(search, &image->object) && has_kcore(search, NULL)) ||
	    (folder && has_kcore(search, folder)))
		return true;
	if (image->object.kind == OBJECT_KERNEL)
		search_vmlinux(search, &image->object, &files);
	else if (image->object.kind == OBJECT_MODULE)
		search_module_files(search, &image->object, &files);

	bool has_binary = files.binary;
	found_files_deinit(&files);
	return has_binary;
}

void image_load_kept_text(struct image *image)
{
	AUTO_FREE char *folder = search_boot_folder(&image->search);

	image->kept_text = folder ? text_of_boot(image, folder) : NULL;
}

void image_load_running_text(struct image *image)
{
	if (search_boot_is_running(&image->search, &image->object))
		image->running_text = text_of_boot(image, NULL);
}

static struct btf *btf_at(const struct image *image, const char *path, struct btf *base)
{
	AUTO_LOCAL struct local_path local = local_path_of(image->search.archive, path);
	struct image_cache *cache = image->cache;

	pthread_mutex_lock(&cache->kernel_lock);
	struct kernel_file *file = kernel_file_at(cache, path);
	struct btf *btf = file->btf = file->btf ?: btf_of_path(local.path, base);
	pthread_mutex_unlock(&cache->kernel_lock);
	return btf;
}

static struct btf *btf_of_boot(const struct image *image, const char *folder)
{
	AUTO_FREE char *kernel_path = boot_btf_path(folder, NULL);
	struct btf *kernel = btf_at(image, kernel_path, NULL);

	if (!kernel || image->object.kind != OBJECT_MODULE)
		return kernel;

	AUTO_FREE char *path = boot_btf_path(folder, image->object.name);
	return path ? btf_at(image, path, kernel) : NULL;
}

void image_load_btf(struct image *image)
{
	AUTO_FREE char *folder = search_boot_folder(&image->search);

	if (image->object.kind == OBJECT_KERNEL && image->files.binary)
		image->btf = image->own_btf = btf_of_elf(image->files.binary);
	if (!image->btf && folder)
		image->btf = btf_of_boot(image, folder);
	if (!image->btf && search_boot_is_running(&image->search, &image->object))
		image->btf = btf_of_boot(image, NULL);
}
