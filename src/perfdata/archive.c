#include "perfdata/archive.h"

#include "base/cursor.h"
#include "base/file.h"
#include "perfdata/format.h"
#include "perfdata/standard_input.h"

/* A recording can have tar's magic in it by chance, such as in the path of a binary. */
static bool is_archive(const u8 *start, ssize_t size)
{
	return size >= (ssize_t)sizeof(u64) && load_u64(start, false) != FILE_MAGIC &&
	       load_u64(start, true) != FILE_MAGIC &&
	       tarball_is_recognised((struct span){ start, size });
}

static struct error *open_standard_input(const char *name, struct tarball **archive)
{
	u8 start[TARBALL_SIGNATURE_SIZE];

	if (!is_archive(start, (ssize_t)standard_input_peek(start, sizeof(start))))
		return NULL;
	TRY(standard_input_save());
	return tarball_open(STDIN_FILENO, name, archive);
}

/* The reader reports a file that cannot be opened. */
static struct error *open_file(const char *path, bool force, struct tarball **archive)
{
	AUTO_CLOSE int fd = file_open_dense(path);
	u8 start[TARBALL_SIGNATURE_SIZE];

	if (fd < 0 || !is_archive(start, pread(fd, start, sizeof(start), 0)))
		return NULL;
	if (!force && !file_is_trusted(fd))
		return error_create("it belongs to neither you nor root; -f reads it anyway");
	return tarball_open(fd, path, archive);
}

const char *archive_name(const char *path)
{
	return string_equals(path, "-") ? "standard input" : path;
}

struct error *archive_open_if_any(const char *path, bool force, struct tarball **archive)
{
	const char *name = archive_name(path);

	*archive = NULL;
	return error_within(string_equals(path, "-") ? open_standard_input(name, archive)
						     : open_file(path, force, archive),
			    "%s", name);
}
