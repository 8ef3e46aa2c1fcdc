#include "binary/find/split_places.h"

#include "binary/find/archived_files.h"
#include "binary/find/process_files.h"
#include "binary/find/search_folders.h"

static void add_once(string_vector *paths, const char *path)
{
	vector_each (known, paths) {
		if (string_equals(*known, path))
			return;
	}
	vector_push(paths, path);
}

static void add_beside(struct split_places *places, const char *path)
{
	const char *suffix = strrchr(path_base(path), '.');

	add_once(&places->packages, arena_format(&places->arena, "%s.dwp", path));
	if (suffix && string_equals(suffix, ".debug"))
		add_once(&places->packages,
			 arena_format(&places->arena, "%.*s.dwp", (int)(suffix - path), path));
	add_once(&places->folders, arena_copy(&places->arena, path, path_base(path) - path));
}

/* The binary may have come from a cache, so its recorded path counts too. */
void split_places_init(struct split_places *places, const struct search *search,
		       const struct object *object, const struct elf_file *dwarf)
{
	AUTO_FREE char *recorded = search_path(search, object->path);
	AUTO_FREE char *packaged = string_format("/usr/lib/debug%s", object->path);
	AUTO_FREE char *installed = search_path(search, packaged);
	AUTO_FREE char *container =
		object->kind == OBJECT_FILE && process_mapping(search, object).exists
			? process_path(object, "/")
			: NULL;
	AUTO_FREE char *archived =
		archived_path(search->archive, archived_file_name(search, object, "dwp"));

	*places = (struct split_places){ search };
	if (archived)
		vector_push(&places->packages, arena_string(&places->arena, archived));
	add_beside(places, recorded);
	add_beside(places, dwarf->path);
	add_beside(places, installed);
	vector_each (folder, search_folders_paths(search->folders))
		add_beside(places,
			   arena_format(&places->arena, "%s/%s", *folder, path_base(object->path)));
	if (container) {
		places->container = arena_string(&places->arena, container);
		add_beside(places, arena_format(&places->arena, "%s%s", container, object->path));
	}
}

void split_places_deinit(struct split_places *places)
{
	vector_deinit(&places->packages);
	vector_deinit(&places->folders);
	arena_deinit(&places->arena);
}

const struct tarball *split_places_archive(const struct split_places *places)
{
	return places->search ? places->search->archive : NULL;
}

void split_places_list(const struct split_places *places, const char *directory, const char *name,
		       string_vector *paths, struct arena *arena)
{
	const char *compiled = name[0] == '/' || !directory
				       ? arena_string(arena, name)
				       : arena_format(arena, "%s/%s", directory, name);
	AUTO_FREE char *in_root = places->search ? search_path(places->search, compiled) : NULL;

	vector_push(paths, compiled);
	if (in_root)
		add_once(paths, arena_string(arena, in_root));
	if (places->container)
		add_once(paths, arena_format(arena, "%s%s", places->container, compiled));
	/* The build tree may have moved with the binary, or the files were copied next to it. */
	vector_each (folder, &places->folders) {
		if (compiled[0] != '/')
			add_once(paths, arena_format(arena, "%s%s", *folder, compiled));
		if (name[0] != '/')
			add_once(paths, arena_format(arena, "%s%s", *folder, name));
		add_once(paths, arena_format(arena, "%s%s", *folder, path_base(name)));
	}
}
