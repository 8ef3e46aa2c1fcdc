#include "capture/cache_entries.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include "base/file.h"
#include "binary/find/kept_files.h"
#include "tar/tarball.h"

#define LINKS ".build-id"
#define LINK_START "../../"

enum {
	SHORTEST_ID = 8,
	DEEPEST_FOLDER = 256
};

static bool is_hexadecimal(const char *name)
{
	return !name[strspn(name, "0123456789abcdef")];
}

static bool is_id(const char *name)
{
	return strlen(name) >= SHORTEST_ID && is_hexadecimal(name);
}

static bool is_file_of_build(const char *name)
{
	static const char *const files[] = { "debug",  "dwp",  "elf",	 "kallsyms",
					     "probes", "vdso", "vmlinux" };

	array_each (file, files) {
		if (string_equals(name, *file))
			return true;
	}
	return false;
}

static int open_folder(int parent, const char *name)
{
	return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* The cache itself may be a link, as the user has named it. Nothing in it may be. */
static int open_within(const char *cache, const char *path)
{
	AUTO_FREE char *parts = string_copy(path);
	int fd = open(cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (char *rest = *path ? parts : NULL, *part; fd >= 0 && (part = strsep(&rest, "/"));) {
		AUTO_CLOSE int parent = fd;

		fd = open_folder(parent, part);
	}
	return fd;
}

static void list_names(int folder, string_vector *names, struct arena *arena)
{
	AUTO_FREE struct dirent **entries = NULL;
	int count = folder >= 0 ? scandirat(folder, ".", &entries, NULL, alphasort) : 0;

	for (int i = 0; i < count; i++) {
		if (tarball_name_is_plain(entries[i]->d_name))
			vector_push(names, arena_string(arena, entries[i]->d_name));
		free(entries[i]);
	}
}

static const char *folder_of(const struct cache_entry *entry)
{
	return entry->path + (entry->path[0] == '/');
}

/* A link reads ../../PATH/ID, where perf may put further slashes before the path. */
static const char *path_in_link(const char *target, const char *id, struct arena *arena)
{
	if (!string_starts(target, LINK_START))
		return NULL;
	target += strlen(LINK_START);
	target += strspn(target, "/");

	const char *last = strrchr(target, '/');
	if (!last || !string_equals(last + 1, id) || !tarball_name_is_plain(target))
		return NULL;
	return arena_format(arena, "%s%.*s", target[0] == '[' ? "" : "/", (int)(last - target),
			    target);
}

struct cache_entry cache_entry_find(const char *cache, const char *id, struct arena *arena)
{
	AUTO_FREE char *links = string_format(LINKS "/%.2s", id);
	AUTO_CLOSE int folder = open_within(cache, links);
	char target[PATH_MAX] = "";

	if (folder < 0 || readlinkat(folder, id + 2, target, sizeof(target) - 1) < 0)
		return (struct cache_entry){ 0 };
	return (struct cache_entry){ arena_string(arena, id), path_in_link(target, id, arena) };
}

static void add_links(struct cache_entries *entries, const char *cache, int links,
		      const char *start)
{
	AUTO_CLOSE int folder = open_folder(links, start);
	string_vector names = { 0 };

	list_names(folder, &names, &entries->arena);
	vector_each (name, &names) {
		AUTO_FREE char *id = string_format("%s%s", start, *name);
		struct cache_entry entry = cache_entry_find(cache, id, &entries->arena);

		if (entry.id && is_hexadecimal(id))
			vector_push(&entries->all, entry);
	}
	vector_deinit(&names);
}

void cache_entries_init(struct cache_entries *entries, const char *cache)
{
	AUTO_CLOSE int links = open_within(cache, LINKS);
	string_vector starts = { 0 };

	*entries = (struct cache_entries){ 0 };
	list_names(links, &starts, &entries->arena);
	vector_each (start, &starts) {
		if (strlen(*start) == 2)
			add_links(entries, cache, links, *start);
	}
	vector_deinit(&starts);
}

/* A folder of binaries can be named like an id too, as for a date or a commit. It holds folders. */
static bool is_build(int parent, const char *name, struct arena *arena)
{
	AUTO_CLOSE int folder = open_folder(parent, name);
	string_vector names = { 0 };
	bool has_folders = false;

	list_names(folder, &names, arena);
	vector_each (inner, &names) {
		AUTO_CLOSE int below = open_folder(folder, *inner);

		has_folders |= below >= 0;
	}
	vector_deinit(&names);
	return is_id(name) && !has_folders;
}

void cache_entries_init_of_path(struct cache_entries *entries, const char *cache, const char *path)
{
	const char *relative = path + (path[0] == '/');
	AUTO_CLOSE int folder = tarball_name_is_plain(relative) ? open_within(cache, relative) : -1;
	string_vector names = { 0 };

	*entries = (struct cache_entries){ 0 };
	list_names(folder, &names, &entries->arena);
	vector_each (name, &names) {
		if (is_build(folder, *name, &entries->arena))
			vector_push(&entries->all, { *name, arena_string(&entries->arena, path) });
	}
	vector_deinit(&names);
}

void cache_entries_deinit(struct cache_entries *entries)
{
	vector_deinit(&entries->all);
	arena_deinit(&entries->arena);
}

/* Returns 0 or an errno. What is not there counts as removed. */
static int remove_tree(int parent, const char *name, unsigned depth)
{
	if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
		return 0;
	if (errno != EISDIR || depth == DEEPEST_FOLDER)
		return errno;

	AUTO_CLOSE int folder = open_folder(parent, name);
	AUTO_ARENA struct arena arena = { 0 };
	string_vector names = { 0 };
	int failure = 0;

	list_names(folder, &names, &arena);
	vector_each (inner, &names)
		failure = remove_tree(folder, *inner, depth + 1) ?: failure;
	vector_deinit(&names);
	return failure || unlinkat(parent, name, AT_REMOVEDIR) == 0 ? failure : errno;
}

static void remove_empty_folders(const char *cache, const char *path)
{
	AUTO_FREE char *above = string_copy(path);
	char *slash = strrchr(above, '/');

	*(slash ?: above) = '\0';

	AUTO_CLOSE int parent = open_within(cache, above);
	if (parent >= 0 && unlinkat(parent, path_base(path), AT_REMOVEDIR) == 0 && slash)
		remove_empty_folders(cache, above);
}

/* `path` is "" for the top of the cache. */
static struct error *remove_within(const char *cache, const char *path, const char *name)
{
	AUTO_CLOSE int folder = open_within(cache, path);

	errno = folder >= 0 ? remove_tree(folder, name, 0) : errno == EACCES ? EACCES : 0;
	if (errno)
		return error_from_errno("cannot remove %s/%s%s%s", cache, path, *path ? "/" : "",
					name);
	if (*path)
		remove_empty_folders(cache, path);
	return NULL;
}

struct error *cache_entry_remove(const char *cache, const struct cache_entry *entry)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct cache_entry linked = cache_entry_find(cache, entry->id, &arena);

	if (entry->path)
		TRY(remove_within(cache, folder_of(entry), entry->id));
	if (!linked.id || (linked.path && entry->path && !string_equals(linked.path, entry->path)))
		return NULL;
	return remove_within(cache, arena_format(&arena, LINKS "/%.2s", entry->id), entry->id + 2);
}

/* If the cache is a folder with other things in it too, those stay. */
static void remove_stray_builds(int parent, const char *name, unsigned depth)
{
	AUTO_CLOSE int folder = depth < DEEPEST_FOLDER ? open_folder(parent, name) : -1;
	AUTO_ARENA struct arena arena = { 0 };
	string_vector names = { 0 };

	list_names(folder, &names, &arena);
	vector_each (inner, &names) {
		if (!is_id(name) || !is_file_of_build(*inner) || unlinkat(folder, *inner, 0) != 0)
			remove_stray_builds(folder, *inner, depth + 1);
	}
	if (names.count && depth)
		unlinkat(parent, name, AT_REMOVEDIR);
	vector_deinit(&names);
}

struct error *cache_remove_unlinked(const char *cache)
{
	static const char *const folders[] = { KEPT_FILES_FOLDER, ".dwo", "[kernel.kcore]" };
	AUTO_CLOSE int top = open_within(cache, "");

	array_each (folder, folders)
		TRY(remove_within(cache, "", *folder));
	remove_stray_builds(top, ".", 0);
	return NULL;
}
