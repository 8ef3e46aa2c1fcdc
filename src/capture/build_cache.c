#include "capture/build_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <libdeflate.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "binary/find/kept_files.h"
#include "capture/system_files.h"

bool build_cache_has(const char *cache, const struct build_id *id, const char *kind)
{
	AUTO_FREE char *link = build_id_cache_path(id, cache, "");
	AUTO_FREE char *path = string_format("%s/%s", link, kind);

	return access(path, R_OK) == 0;
}

static struct error *make_folders_for(const char *file)
{
	AUTO_FREE char *path = string_copy(file);

	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (mkdir(path, 0700) != 0 && errno != EEXIST)
			return error_from_errno("cannot create %s", path);
	}
	return NULL;
}

/* The date of a binary tells whether its source has been edited since it was built. */
static bool set_date(int fd, s64 modified)
{
	return !modified || file_set_modified(fd, modified);
}

/* Others never see half a file. It is private, as kallsyms and some binaries are not for all. */
static struct error *write_through_draft(const char *path, struct file_contents contents)
{
	AUTO_FREE char *temporary = string_format("%s.XXXXXX", path);
	AUTO_CLOSE int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd >= 0 && file_write(fd, contents.bytes.bytes, contents.bytes.size) &&
	    set_date(fd, contents.modified) && rename(temporary, path) == 0)
		return NULL;

	struct error *error = error_from_errno("cannot write %s", path);
	if (fd >= 0)
		unlink(temporary);
	return error;
}

/* A signal that would end the program waits until the draft has been renamed or removed. */
static struct error *write_whole(const char *path, struct file_contents contents)
{
	sigset_t all, earlier;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &earlier);

	struct error *error = write_through_draft(path, contents);
	pthread_sigmask(SIG_SETMASK, &earlier, NULL);
	return error;
}

/* A memfd can have any name, and a container any path, but the copy must stay in the cache. */
const char *build_cache_folder_name(const char *path)
{
	if (strstr(path, "/../") || string_equals(path_base(path), "..") ||
	    strlen(path_base(path)) > NAME_MAX || strlen(path) > PATH_MAX / 2)
		return UNNAMED_FOLDER;
	return path + (path[0] == '/');
}

struct error *build_cache_add(const char *cache, const struct recorded_build *build,
			      const char *kind, struct file_contents contents)
{
	if (build_cache_has(cache, &build->id, kind))
		return NULL;

	struct build_id_text id = build_id_format(&build->id);
	const char *name = build_cache_folder_name(build->path);
	AUTO_FREE char *path = string_format("%s/%s/%s/%s", cache, name, id.hex, kind);
	AUTO_FREE char *target = string_format("../../%s/%s", name, id.hex);
	AUTO_FREE char *link = build_id_cache_path(&build->id, cache, "");

	TRY(make_folders_for(path));
	TRY(make_folders_for(link));
	TRY(write_whole(path, contents));
	if (access(link, F_OK) != 0)
		unlink(link); /* it may lead to a folder that has been removed */
	if (symlink(target, link) != 0 && errno != EEXIST)
		return error_from_errno("cannot create %s", link);
	return NULL;
}

struct error *build_cache_write(const char *path, struct file_contents contents)
{
	TRY(make_folders_for(path));
	return write_whole(path, contents);
}

struct error *build_cache_add_unidentified(const char *cache, const struct stat *status,
					   struct file_contents contents, char **copy)
{
	AUTO_FREE char *path = string_format(
		"%s/" KEPT_FILES_FOLDER "/shared/%jx-%jx-%jx-%jx.%lx", cache,
		(uintmax_t)status->st_dev, (uintmax_t)status->st_ino, (uintmax_t)status->st_size,
		(uintmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);

	if (access(path, R_OK) != 0)
		TRY(build_cache_write(path, contents));
	*copy = string_copy(path);
	return NULL;
}

struct error *build_cache_link(const char *copy, const char *path)
{
	TRY(make_folders_for(path));
	if (link(copy, path) != 0 && errno != EEXIST)
		return error_from_errno("cannot create %s", path);
	return NULL;
}

struct error *build_cache_share(const char *cache, struct file_contents contents, const char *path)
{
	struct span bytes = contents.bytes;
	AUTO_FREE char *copy =
		string_format("%s/" KEPT_FILES_FOLDER "/shared/%zx-%08x%08x", cache, bytes.size,
			      libdeflate_crc32(0, bytes.bytes, bytes.size),
			      libdeflate_adler32(1, bytes.bytes, bytes.size));

	if (access(copy, R_OK) != 0)
		TRY(build_cache_write(copy, contents));
	return build_cache_link(copy, path);
}

void build_cache_remove_kept(const char *cache, const char *folder)
{
	FTS *tree = fts_open((char *[]){ (char *)folder, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	DICT(struct { u64 key; }) inodes = { 0 };
	AUTO_ARENA struct arena arena = { 0 };
	const char *shared = arena_format(&arena, "%s/" KEPT_FILES_FOLDER "/shared", cache);

	if (!tree)
		return;
	for (const FTSENT *entry; (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_F)
			(void)dict_intern(&inodes, entry->fts_statp->st_ino);
		if (entry->fts_info != FTS_D)
			(void)remove(entry->fts_path);
	}
	fts_close(tree);
	for (const char **name = system_list(&arena, "%s", shared); *name; name++) {
		const char *path = arena_format(&arena, "%s/%s", shared, *name);
		struct stat status;

		if (lstat(path, &status) == 0 && status.st_nlink == 1 &&
		    dict_find(&inodes, status.st_ino))
			unlink(path);
	}
	dict_deinit(&inodes);
}
