#include "capture/cgroups.h"

#include <fts.h>
#include <mntent.h>
#include <sys/stat.h>

/* The controller belongs to version 2 only if no hierarchy of version 1 has taken it. */
const char *cgroups_find_mount(struct arena *arena)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const char *first = NULL, *second = NULL;

	if (!mounts)
		return NULL;
	for (const struct mntent *mount; !first && (mount = getmntent(mounts));) {
		if (string_equals(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event"))
			first = arena_string(arena, mount->mnt_dir);
		else if (string_equals(mount->mnt_type, "cgroup2") && !second)
			second = arena_string(arena, mount->mnt_dir);
	}
	endmntent(mounts);
	return first ? first : second;
}

struct error *cgroups_find_folder(const char *mount, const char *name, struct arena *arena,
				  const char **folder)
{
	bool is_whole = string_starts(name, mount) && strchr("/", name[strlen(mount)]);
	struct stat status;

	*folder = is_whole ? name : arena_format(arena, "%s/%s", mount, name + strspn(name, "/"));
	if (stat(*folder, &status) != 0 || !S_ISDIR(status.st_mode))
		return error_create("there is no cgroup '%s' in %s", name, mount);
	return NULL;
}

/* The id of a cgroup is the inode of its folder. */
struct error *cgroups_synthesize(struct writer *writer, const char *mount)
{
	FTS *tree = fts_open((char *[]){ (char *)mount, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);
	struct error *error = NULL;
	struct stat status;

	if (!tree)
		return error_from_errno("cannot list the cgroups in %s", mount);
	for (const FTSENT *entry; !error && (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_D && stat(entry->fts_path, &status) == 0)
			error = writer_add_cgroup(writer, status.st_ino,
						  entry->fts_level ? entry->fts_path + strlen(mount)
								   : "/");
	}
	fts_close(tree);
	return error;
}
