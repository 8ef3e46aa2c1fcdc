#include "binary/dwarf/split_units.h"

#include <dwarf.h>
#include <errno.h>

#include "base/sort.h"
#include "binary/find/archived_files.h"

static void read_index(struct split_file *file, enum dwarf_section kind,
		       struct package_index *index)
{
	struct span bytes = file->plain.sections[kind];

	if (bytes.size &&
	    !package_index_read(index, cursor_over(bytes, elf_file_is_big_endian(file->elf))))
		plain_elf_mark_damaged(&file->plain, kind);
}

static struct split_file *split_file_open(const struct split_sources *sources, const char *path,
					  struct pool *pool)
{
	struct elf_file *elf = archived_open_elf(split_places_archive(&sources->places), path);

	if (!elf && errno == ENOMEM)
		memory_exhausted(string_make_printable(string_copy(path)));
	if (!elf)
		return NULL;

	struct split_file *file = NEW(struct split_file);
	file->elf = elf;
	plain_elf_init(&file->plain, elf, true, pool);
	plain_elf_fill_locations(&file->plain);
	read_index(file, DEBUG_CU_INDEX, &file->units);
	read_index(file, DEBUG_TU_INDEX, &file->types);
	if (elf->is_cut_short)
		plain_elf_mark_damaged(&file->plain, DEBUG_INFO);
	return file;
}

static void split_file_close(struct split_file *file)
{
	plain_elf_deinit(&file->plain);
	elf_file_close(file->elf);
	free(file);
}

static void close_all(split_file_vector *files)
{
	vector_each (file, files)
		split_file_close(*file);
	vector_deinit(files);
}

void split_sources_open(struct split_sources *sources, struct pool *pool)
{
	vector_each (path, &sources->places.packages) {
		struct split_file *package = split_file_open(sources, *path, pool);

		if (package)
			vector_push(&sources->packages, package);
	}
}

void split_sources_deinit(struct split_sources *sources)
{
	close_all(&sources->packages);
	split_places_deinit(&sources->places);
}

void split_units_deinit(struct split_units *split)
{
	vector_each (handle, &split->handles)
		dwarf_file_close(*handle);
	vector_deinit(&split->extents);
	vector_deinit(&split->handles);
	close_all(&split->files);
	dict_deinit(&split->units);
	dict_deinit(&split->types);
	arena_deinit(&split->arena);
}

/* Takes NULL too, and then returns false. */
static bool keep_handle(struct split_units *split, struct dwarf_file *file)
{
	if (!file)
		return false;
	file->split = split;
	vector_push(&split->handles, file);
	for (enum dwarf_section kind = DEBUG_INFO; kind <= DEBUG_TYPES; kind++) {
		if (file->sections[kind].size)
			vector_push(&split->extents,
				    { (uintptr_t)file->sections[kind].bytes, file });
	}
	dwarf_file_meet_units(file);
	return true;
}

static bool join_from_packages(struct split_units *split, Dwarf_Die *skeleton, Dwarf_Die *root)
{
	vector_each (package, &split->sources->packages) {
		struct plain_elf *plain = &(*package)->plain;
		struct span sections[DWARF_SECTIONS];

		memcpy(sections, plain->sections, sizeof(sections));
		if (package_index_narrow(&(*package)->units, skeleton_id(skeleton), sections) &&
		    keep_handle(split,
				skeleton_join(skeleton, plain, sections, &split->arena, root)))
			return true;
	}
	return false;
}

static bool join_from_file(struct split_units *split, const char *path, Dwarf_Die *skeleton,
			   Dwarf_Die *root)
{
	struct split_file *file = split_file_open(split->sources, path, NULL);

	if (!file)
		return false;

	bool is_joined =
		keep_handle(split, skeleton_join(skeleton, &file->plain, file->plain.sections,
						 &split->arena, root));
	/* A damaged file is kept to be named in a notice. */
	if (is_joined || file->plain.damaged || file->plain.is_too_large)
		vector_push(&split->files, file);
	else
		split_file_close(file);
	return is_joined;
}

static bool join_from_files(struct split_units *split, Dwarf_Die *skeleton, Dwarf_Die *root)
{
	AUTO_ARENA struct arena arena = { 0 };
	string_vector paths = { 0 };
	Dwarf_Attribute directory;
	AUTO_FREE char *archived = archived_path(split_places_archive(&split->sources->places),
						 archived_split_unit_name(skeleton_id(skeleton)));
	bool is_joined = archived && join_from_file(split, archived, skeleton, root);

	split_places_list(&split->sources->places,
			  dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &directory)),
			  skeleton_file_name(skeleton), &paths, &arena);
	vector_each (path, &paths)
		is_joined = is_joined || join_from_file(split, *path, skeleton, root);
	if (!is_joined && (!split->missing || strcmp(paths.items[0], split->missing) < 0))
		split->missing = arena_string(&split->arena, paths.items[0]);
	vector_deinit(&paths);
	return is_joined;
}

bool split_units_root(struct split_units *split, Dwarf_Die *skeleton, Dwarf_Die *root)
{
	if (!skeleton_file_name(skeleton))
		return false;

	size_t known = split->units.count;
	struct split_unit *unit = dict_add(&split->units, (uintptr_t)skeleton->addr);
	if (split->units.count > known &&
	    (join_from_packages(split, skeleton, root) || join_from_files(split, skeleton, root)))
		unit->root = *root;
	*root = unit->root;
	return root->addr;
}

/* Before DWARF 5, type units had a section of their own. */
static bool first_root(const struct dwarf_file *file, Dwarf_Die *root)
{
	bool is_apart = file->sections[DEBUG_TYPES].size;
	Dwarf_Off next;
	size_t header_size;
	u64 signature;

	return dwarf_next_unit(file->dwarf, 0, &next, &header_size, NULL, NULL, NULL, NULL,
			       is_apart ? &signature : NULL, NULL) == 0 &&
	       (is_apart ? dwarf_offdie_types : dwarf_offdie)(file->dwarf, header_size, root);
}

static bool open_type_unit(struct split_units *split, u64 signature, Dwarf_Die *root)
{
	vector_each (package, &split->sources->packages) {
		struct plain_elf *plain = &(*package)->plain;
		struct span sections[DWARF_SECTIONS];

		memcpy(sections, plain->sections, sizeof(sections));
		if (!package_index_narrow(&(*package)->types, signature, sections))
			continue;

		struct dwarf_file *file = dwarf_file_open(plain, sections);
		if (keep_handle(split, file) && first_root(file, root) &&
		    dwarf_tag(root) == DW_TAG_type_unit)
			return true;
		plain_elf_mark_damaged(plain, DEBUG_INFO);
	}
	return false;
}

bool split_units_type_root(struct split_units *split, u64 signature, Dwarf_Die *root)
{
	size_t known = split->types.count;
	struct split_unit *unit = dict_add(&split->types, signature);

	if (split->types.count > known && open_type_unit(split, signature, root))
		unit->root = *root;
	*root = unit->root;
	return root->addr;
}

bool split_units_die_at(struct split_units *split, const void *bytes, Dwarf_Die *die)
{
	if (split->sorted_extents != split->extents.count)
		vector_sort_by(&split->extents, start);
	split->sorted_extents = split->extents.count;

	size_t after = vector_partition_point(&split->extents, one, one->start <= (uintptr_t)bytes);
	return after &&
	       dwarf_die_addr_die(split->extents.items[after - 1].file->dwarf, (void *)bytes, die);
}
