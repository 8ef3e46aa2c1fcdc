/* Which objects share an image, and the lifetime of all images. */
#include <bpf/btf.h>

#include "base/mapped_file.h"
#include "binary/dwarf/debug_info.h"
#include "binary/image/image_private.h"

struct image_cache *image_cache_create(void)
{
	struct image_cache *cache = NEW(struct image_cache);

	pthread_mutex_init(&cache->lock, NULL);
	pthread_mutex_init(&cache->kernel_lock, NULL);
	return cache;
}

static void symbol_list_deinit(struct symbol_list *list)
{
	symbols_deinit(&list->symbols);
	text_deinit(&list->text);
	free(list->path);
}

static void kernel_file_deinit(struct kernel_file *file)
{
	if (file->kallsyms)
		symbol_list_deinit(file->kallsyms);
	free(file->kallsyms);
	kernel_text_destroy(file->text);
	btf__free(file->btf);
}

static void image_destroy(struct image *image)
{
	debug_info_destroy(image->debug_info);
	line_index_destroy(image->line_index);
	elf_file_close(image->shared_dwarf);
	free(image->shared_dwarf_path);
	symbols_deinit(&image->slots);
	vector_deinit(&image->pointers);
	symbols_deinit(&image->unnamed);
	symbol_list_deinit(&image->own);
	found_files_deinit(&image->files);
	found_files_deinit(&image->module_files);
	btf__free(image->own_btf);
	frame_table_destroy(image->frame_table);
	jit_lines_deinit(&image->jit_lines);
	jit_dump_deinit(&image->dump);
	free(image);
}

void image_cache_destroy(struct image_cache *cache)
{
	/* A file that was overwritten without getting shorter has caused no fault. */
	mapped_files_check();
	vector_each (image, &cache->images)
		image_destroy(*image);
	vector_each (file, &cache->kernel_files)
		kernel_file_deinit(file);
	dict_deinit(&cache->kernel_files);
	interner_deinit(&cache->kernel_paths);
	vector_deinit(&cache->images);
	vector_deinit(&cache->by_identity);
	interner_deinit(&cache->identities);
	interner_deinit(&cache->strings);
	free(cache);
}

/* Where the image with this identity is kept, which holds NULL at first. The caller has the lock.
 */
static struct image **place_of(struct image_cache *cache, const struct text *identity)
{
	u32 id = interner_add(&cache->identities, identity->items, identity->count);

	return id < cache->by_identity.count ? &cache->by_identity.items[id]
					     : vector_extend(&cache->by_identity, 1);
}

/* An image outlives its recording, so it has copies of the recording's strings. */
static struct image *add_image(struct image_cache *cache, const struct search *search,
			       const struct object *object)
{
	struct image *image = NEW(struct image);
	const char **strings[] = { &image->object.path,		  &image->object.name,
				   &image->object.long_name,	  &image->object.anchor,
				   &image->search.kernel_release, &image->search.hostname,
				   &image->search.recording };

	*image = (struct image){ cache, *search, *object, .symbols = &image->own.symbols,
				 .source_letter = '!' };
	array_each (string, strings)
		**string = **string ? interner_string(&cache->strings, **string) : NULL;
	pthread_mutex_init(&image->lock, NULL);
	vector_push(&cache->images, image);
	return image;
}

/*
 * A file with a build id is the same in any recording, though an archive may be the only place that
 * has it. Which file another object has depends on the machine that it was recorded on, and on
 * when.
 */
static void describe_object(const struct search *search, const struct object *object,
			    struct text *identity)
{
	text_format(identity, "%d %s %s", object->kind, build_id_format(&object->build_id).hex,
		    object->path);
	text_char(identity, '\0');
	text_format(identity, "%p ", (const void *)search->archive);
	if (object->kind == OBJECT_FILE && object->build_id.size)
		return;

	/* Files are judged by their dates only on the recorded host. */
	s64 date = search_is_on_recorded_host(search) ? search->last_sample_date : 0;
	text_char(identity, search->fetches_vmlinux);
	text_bytes(identity, &object->identity, sizeof(object->identity));
	text_format(identity, "%d %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %s %s %s",
		    object->kind == OBJECT_JIT_DUMP ? object->pid : 0,
		    object->kind == OBJECT_FILE ? 0 : object->base, object->time,
		    search->last_sample_time, date, build_id_format(&search->kernel_id).hex,
		    search->kernel_release ?: "", search->hostname ?: "");
}

struct image *image_cache_image(struct image_cache *cache, const struct search *search,
				const struct object *object)
{
	AUTO_TEXT struct text identity = { 0 };

	describe_object(search, object, &identity);
	pthread_mutex_lock(&cache->lock);
	struct image **place = place_of(cache, &identity);
	struct image *image = *place = *place ? *place : add_image(cache, search, object);
	pthread_mutex_unlock(&cache->lock);
	return image;
}

struct image *image_cache_share(struct image_cache *cache, const struct text *identity,
				struct image *offer)
{
	pthread_mutex_lock(&cache->lock);
	struct image **place = place_of(cache, identity);
	struct image *image = *place = *place ? *place : offer;
	pthread_mutex_unlock(&cache->lock);
	return image;
}
