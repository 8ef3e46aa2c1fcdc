#include "analysis/archive/packer.h"

#include "binary/find/archived_files.h"
#include "capture/build_cache.h"
#include "tar/tarball.h"

static bool take_name(struct packer *packer, const char *name)
{
	size_t known = interner_count(&packer->names);

	return tarball_name_is_plain(name) &&
	       interner_add(&packer->names, name, strlen(name)) == known;
}

static s64 date_of_recording(const struct packer *packer)
{
	return session_header(packer->session)->modified;
}

void packer_add(struct packer *packer, char *name, struct packer_item item)
{
	AUTO_FREE char *given = name;
	struct arena *arena = &packer->contents->arena;

	if (!take_name(packer, given))
		return;

	struct tar_entry entry = { arena_string(arena, given),
				   item.modified ?: date_of_recording(packer) };
	struct packed_bytes *copy = dict_add(&packer->copies, item.bytes.bytes);
	if (copy->name) {
		entry.hard_link = copy->name;
		vector_push(&packer->contents->files, { entry });
		return;
	}
	copy->name = entry.name;
	entry.size = item.bytes.size;
	vector_push(&packer->contents->files,
		    { entry, item.kind, arena_string(arena, item.subject), item.bytes.bytes });
}

/* The recording chooses the path, which must not clash with the cache's own hidden folders. */
static const char *add_build(struct packer *packer, const struct recorded_build *build)
{
	struct arena *arena = &packer->contents->arena;
	const char *path = build_cache_folder_name(build->path);
	const char *folder =
		arena_format(arena, "%s/%s",
			     path[0] != '.' && tarball_name_is_plain(path) ? path : UNNAMED_FOLDER,
			     build_id_format(&build->id).hex);
	AUTO_FREE char *link = build_id_cache_path(&build->id, ARCHIVED_CACHE, "");

	if (take_name(packer, link))
		vector_push(&packer->contents->files,
			    { { arena_string(arena, link), date_of_recording(packer),
				.link = arena_format(arena, "../../%s", folder) } });
	return folder;
}

void packer_add_to_build(struct packer *packer, const struct recorded_build *build,
			 const char *file, struct packer_item item)
{
	struct packed_build *known = dict_add(&packer->builds, build->id);

	known->folder = known->folder ?: add_build(packer, build);
	packer_add(packer, string_format(ARCHIVED_CACHE "/%s/%s", known->folder, file), item);
}

void packer_omit(struct packer *packer, const char *kind, const char *subject, const char *reason)
{
	struct arena *arena = &packer->contents->arena;

	vector_push(&packer->contents->omitted,
		    { kind, arena_string(arena, subject), arena_string(arena, reason) });
}

struct span packer_keep(struct packer *packer, const struct text *text)
{
	return (struct span){ arena_copy(&packer->contents->arena, text->items, text->count),
			      text->count };
}

bool packer_may_take(const struct packer *packer, const char *path)
{
	return packer->options.includes_private || !file_is_private(path, packer->visited[0]) ||
	       !file_is_private(path, packer->visited[1]);
}

bool packer_finds_kept(const struct packer *packer, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	const char *recording = packer->visited[1];

	return path_is_archived(packer->session->search.archive, path) ||
	       (real && packer->cache && path_is_within(real, packer->cache)) ||
	       (real && recording && path_is_within(real, recording));
}

void packer_note_origin(struct packer *packer, const char *path)
{
	packer->contents->is_private = packer->contents->is_private || file_is_private(path, NULL);
}
