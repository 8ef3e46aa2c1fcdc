#include "binary/find/archived_files.h"

#include <libdeflate.h>

#include "binary/find/boot_files.h"
#include "binary/find/kept_files.h"
#include "tar/tarball.h"

/* An archive has only one recording, so that one needs no times to tell it from others. */
static struct search search_of_archive(const struct search *search)
{
	return (struct search){ .cache = ARCHIVED_CACHE,
				.first_sample_time = search->first_sample_time,
				.last_sample_time = search->last_sample_time ?: 1 };
}

char *archived_file_name(const struct search *search, const struct object *object, const char *kind)
{
	if (kind && object->build_id.size) {
		AUTO_FREE char *rest = string_format("/%s", kind);

		return build_id_cache_path(&object->build_id, ARCHIVED_CACHE, rest);
	}

	struct search inside = search_of_archive(search);
	AUTO_FREE char *kept = kept_file_path(&inside, object);
	bool is_mapped_file = !kind || string_equals(kind, "elf") || string_equals(kind, "vdso");
	return is_mapped_file ? string_copy(kept) : string_format("%s.%s", kept, kind);
}

char *archived_boot_folder(const struct search *search)
{
	struct search inside = search_of_archive(search);

	return boot_cached_folder(&inside);
}

char *archived_split_unit_name(u64 id)
{
	return string_format(ARCHIVED_CACHE "/.dwo/%016" PRIx64 ".dwo", id);
}

char *archived_source_name(const char *compiled)
{
	AUTO_FREE char *parts = string_copy(compiled);
	struct text name = { 0 };

	text_add(&name, ARCHIVED_SOURCES);
	for (char *rest = parts, *part; (part = strsep(&rest, "/"));) {
		const char *slash = memrchr(name.items, '/', name.count);

		if (string_equals(part, ".."))
			name.count = slash ? (size_t)(slash - name.items) : name.count;
		else if (*part && !string_equals(part, "."))
			text_format(&name, "/%s", part);
	}
	text_string(&name);
	return name.items;
}

char *archived_path(const struct tarball *archive, char *name)
{
	char *path = archive && tarball_has(archive, name)
			     ? string_format("%s/%s", tarball_name(archive), name)
			     : NULL;

	free(name);
	return path;
}

static const char *member_name(const struct tarball *archive, const char *path)
{
	if (!archive || !path_is_within(path, tarball_name(archive)))
		return NULL;
	path += strlen(tarball_name(archive));
	return path + (*path == '/');
}

bool path_is_archived(const struct tarball *archive, const char *path)
{
	return member_name(archive, path);
}

int archived_open(const struct tarball *archive, const char *path)
{
	const char *name = member_name(archive, path);

	return name ? tarball_open_member(archive, name) : file_open_dense(path);
}

struct local_path local_path_of(const struct tarball *archive, const char *path)
{
	int fd = member_name(archive, path) ? archived_open(archive, path) : -1;

	return (struct local_path){ fd >= 0 ? file_descriptor_path(fd) : string_copy(path), fd };
}

void local_path_deinit(struct local_path *local)
{
	file_close_at(&local->fd);
	free(local->path);
}

/* The inode of a temporary file says nothing, but equal members are the same file. */
static struct file_identity identity_of_contents(struct span bytes)
{
	return (struct file_identity){ libdeflate_adler32(1, bytes.bytes, bytes.size),
				       (u64)libdeflate_crc32(0, bytes.bytes, bytes.size) << 32 |
					       1 };
}

static struct elf_file *open_member(const struct tarball *archive, const char *path)
{
	AUTO_CLOSE int fd = archived_open(archive, path);

	return fd >= 0 ? elf_file_of_descriptor(fd, path) : NULL;
}

struct elf_file *archived_open_elf(const struct tarball *archive, const char *path)
{
	const char *name = member_name(archive, path);

	if (!name)
		return elf_file_open(path);

	struct elf_file *file = elf_file_of_bytes(tarball_member_in_memory(archive, name), path)
					?: open_member(archive, path);
	if (!file)
		return NULL;
	file->archive = archive;
	file->modified = tarball_member_modified(archive, name);
	if (!file->build_id.size)
		file->identity = identity_of_contents(file->bytes);
	return file;
}

/* Where the recording has no build id, a member's base name holds the inode that was mapped. */
bool archive_has_binary(const struct tarball *archive, const struct elf_file *binary)
{
	AUTO_FREE char *by_id = build_id_cache_path(&binary->build_id, ARCHIVED_CACHE, "/elf");
	bool is_found = binary->build_id.size && tarball_has(archive, by_id);
	string_vector names = { 0 };

	if (!is_found)
		tarball_list(archive, ARCHIVED_CACHE "/" KEPT_FILES_FOLDER "/", &names);
	vector_each (name, &names)
		is_found |= string_equals(path_base(*name), path_base(binary->path)) &&
			    tarball_member_modified(archive, *name) == binary->modified;
	vector_deinit(&names);
	return is_found;
}

bool search_is_confined(const struct search *search, const struct build_id *id)
{
	return search->archive && !id->size && !search->root;
}
