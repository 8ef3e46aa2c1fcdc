#include "binary/find/search_folders.h"

#include <fts.h>
#include <pthread.h>

#include "base/arena.h"
#include "binary/elf/elf_file.h"

struct search_folders {
	const string_vector *paths;
	pthread_mutex_t lock;
	bool is_listed;
	VECTOR(struct folder_file) files; /* by build id */
	struct arena arena;
};

struct search_folders *search_folders_create(const string_vector *paths)
{
	struct search_folders *folders = NEW(struct search_folders);

	folders->paths = paths;
	pthread_mutex_init(&folders->lock, NULL);
	return folders;
}

void search_folders_destroy(struct search_folders *folders)
{
	if (!folders)
		return;
	vector_deinit(&folders->files);
	arena_deinit(&folders->arena);
	free(folders);
}

const string_vector *search_folders_paths(const struct search_folders *folders)
{
	static const string_vector none;

	return folders ? folders->paths : &none;
}

/* Of compressed files, only modules are worth inflating. */
static bool may_be_binary(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	char magic[SELFMAG];

	return fd >= 0 && file_read_at(fd, magic, SELFMAG, 0) &&
	       (memcmp(magic, ELFMAG, SELFMAG) == 0 || strstr(path_base(path), ".ko."));
}

static void add_file(struct search_folders *folders, const char *path)
{
	struct elf_file *file = may_be_binary(path) ? elf_file_open(path) : NULL;

	if (file && file->build_id.size)
		vector_push(&folders->files,
			    { file->build_id, folders->files.count,
			      arena_string(&folders->arena, path), file->lacks_code });
	elf_file_close(file);
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Links to files are followed. Links to folders are not, as one may lead to the whole disk. */
static void list_folder(struct search_folders *folders, const char *path)
{
	char *roots[] = { (char *)path, NULL };
	FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries);

	if (!walk)
		return;
	for (const FTSENT *entry; (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
			add_file(folders, entry->fts_path);
	}
	fts_close(walk);
}

static int compare_ids(const struct build_id *a, const struct build_id *b)
{
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

static int compare_files(const void *left, const void *right, void *context)
{
	const struct folder_file *a = left, *b = right;

	return compare_ids(&a->id, &b->id) ?: COMPARE(a->order, b->order);
}

size_t search_folders_find(struct search_folders *folders, const struct build_id *id,
			   const struct folder_file **first)
{
	pthread_mutex_lock(&folders->lock);
	if (!folders->is_listed) {
		vector_each (path, folders->paths)
			list_folder(folders, *path);
		vector_sort(&folders->files, compare_files, NULL);
		folders->is_listed = true;
	}
	pthread_mutex_unlock(&folders->lock);

	size_t start =
		vector_partition_point(&folders->files, file, compare_ids(&file->id, id) < 0);
	size_t end = vector_partition_point(&folders->files, file, compare_ids(&file->id, id) <= 0);
	*first = start < end ? &folders->files.items[start] : NULL;
	return end - start;
}
