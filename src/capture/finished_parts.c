#include "capture/finished_parts.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/date.h"
#include "binary/find/kept_files.h"
#include "capture/build_cache.h"
#include "capture/recording_folder.h"

#define DATE_STEP (10 * MILLISECOND)

struct error *finished_parts_check(const struct finished_parts *parts)
{
	struct stat status;

	if (lstat(parts->path, &status) != 0 || S_ISREG(status.st_mode) ||
	    is_recording_folder(parts->path))
		return NULL;
	return error_create("%s is not a plain file, so it cannot be given a dated name",
			    parts->path);
}

/* The local date and time, down to hundredths of a second, as in perf. */
static char *dated_path(const char *path, s64 date)
{
	time_t seconds = date / SECOND;
	char digits[sizeof("YYYYmmddHHMMSS")] = "";
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(digits, sizeof(digits), "%Y%m%d%H%M%S", &local);
	return string_format("%s.%s%02d", path, digits, (int)(date % SECOND / DATE_STEP));
}

/* Parts may follow each other faster than their names change. */
static char *unused_path(struct finished_parts *parts)
{
	struct stat status;

	for (s64 date = MAX(date_now(), parts->last_date + DATE_STEP);; date += DATE_STEP) {
		char *path = dated_path(parts->path, date);

		parts->last_date = date;
		if (lstat(path, &status) != 0)
			return path;
		free(path);
	}
}

static void forget_oldest(struct finished_parts *parts)
{
	free(parts->all.items[0].path);
	free(parts->all.items[0].kept_files);
	vector_drop_front(&parts->all, 1);
}

/* A part that the user has moved away still needs its kept files. */
static void remove_part(const struct finished_part *part, const char *cache)
{
	struct stat status;

	if (lstat(part->path, &status) != 0)
		return;
	recording_folder_remove(part->path);
	if (part->kept_files)
		build_cache_remove_kept(cache, part->kept_files);
}

struct error *finished_parts_add(struct finished_parts *parts, const struct header *header)
{
	AUTO_FREE char *path = unused_path(parts);
	struct search search = { .cache = parts->cache,
				 .first_sample_time = header->first_sample_time,
				 .last_sample_time = header->last_sample_time };

	if (rename(parts->path, path) != 0)
		return error_from_errno("cannot rename %s to %s", parts->path, path);
	vector_push(&parts->all, { string_copy(path), kept_files_folder(&search) });
	if (parts->all.count <= MAX(parts->most, 1))
		return NULL;
	if (parts->most)
		remove_part(parts->all.items, parts->cache);
	forget_oldest(parts);
	return NULL;
}

void finished_parts_deinit(struct finished_parts *parts)
{
	while (parts->all.count)
		forget_oldest(parts);
	vector_deinit(&parts->all);
}
