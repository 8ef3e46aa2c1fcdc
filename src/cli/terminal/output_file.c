#include "cli/terminal/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "perfdata/format.h"
#include "tar/tarball.h"

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ };

/* The draft that a fatal signal removes, or NULL. */
static const char *_Atomic open_draft;

static void remove_draft_and_die(int number)
{
	const char *draft = open_draft;

	if (draft)
		unlink(draft);
	raise(number); /* SA_RESETHAND has restored the default action */
}

/* A signal that is ignored, as under nohup, stays ignored. */
static void guard_draft(const char *draft)
{
	const struct sigaction guard = { .sa_handler = remove_draft_and_die,
					 .sa_flags = SA_RESETHAND };

	open_draft = draft;
	array_each (number, fatal_signals) {
		struct sigaction present;

		if (sigaction(*number, NULL, &present) == 0 && present.sa_handler == SIG_DFL)
			sigaction(*number, &guard, NULL);
	}
}

static void forget_draft(struct output_file *file)
{
	open_draft = NULL;
	free(file->draft);
}

static struct error *refuse_recording(const char *path, bool replaces_archive)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	u64 magic;

	if (fd < 0 || !file_read_at(fd, &magic, sizeof(magic), 0))
		return NULL;
	if (magic == FILE_MAGIC || __builtin_bswap64(magic) == FILE_MAGIC)
		return error_create("%s is a recording, so it is not replaced", path);
	return !replaces_archive && file_is_tarball(fd)
		       ? error_create("%s is an archive, so it is not replaced", path)
		       : NULL;
}

static mode_t mode_of_new_files(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

/* Beside the file, as only there can it be renamed. */
static int create_draft(struct output_file *file, mode_t mode)
{
	const char *slash = strrchr(file->path, '/');

	file->draft = string_format("%.*s.perch-XXXXXX", slash ? (int)(slash + 1 - file->path) : 0,
				    file->path);
	guard_draft(file->draft);

	int fd = mkostemp(file->draft, O_CLOEXEC);
	if (fd >= 0)
		fchmod(fd, mode); /* some file systems have no modes */
	return fd;
}

static int open_in_place(const char *path, mode_t allowed)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY,
		      DEFFILEMODE & allowed);
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		fchmod(fd, status.st_mode & allowed);
	return fd;
}

static bool is_open_as(const char *path, int fd)
{
	struct stat named, opened;

	return stat(path, &named) == 0 && fstat(fd, &opened) == 0 &&
	       named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/*
 * A path such as /dev/stdout may lead to a file that the shell appends to, which must keep its text
 * and its mode. Returns -1 for any other path.
 */
static int duplicate_standard_stream(const char *path)
{
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (is_open_as(path, fd))
			return fcntl(fd, F_DUPFD_CLOEXEC, 0);
	}
	return -1;
}

/* A link, a device or a pipe must stay what it is, so those are written in place. */
static int open_target(struct output_file *file, mode_t allowed)
{
	int stream = duplicate_standard_stream(file->path);
	struct stat status;

	if (stream >= 0)
		return stream;
	if (lstat(file->path, &status) != 0)
		return errno == ENOENT ? create_draft(file, mode_of_new_files() & allowed) : -1;
	if (!S_ISREG(status.st_mode))
		return open_in_place(file->path, allowed);
	return access(file->path, W_OK) == 0 ? create_draft(file, status.st_mode & allowed) : -1;
}

static struct error *open_whole(struct output_file *file, const char *path, bool is_private)
{
	assert(!open_draft);
	*file = (struct output_file){ .path = path };
	file->output.fd = open_target(file, is_private ? S_IRWXU : ACCESSPERMS);
	if (file->output.fd >= 0)
		return NULL;

	struct error *error = error_from_errno("cannot create %s", path);
	forget_draft(file);
	return error;
}

struct error *output_file_open(struct output_file *file, const char *path, bool is_private)
{
	return refuse_recording(path, false) ?: open_whole(file, path, is_private);
}

struct error *output_file_open_archive(struct output_file *file, const char *path, bool is_private)
{
	return refuse_recording(path, true) ?: open_whole(file, path, is_private);
}

struct error *output_file_close(struct output_file *file, struct error *outcome)
{
	struct error *error =
		error_first(outcome, error_within(output_finish(&file->output), "%s", file->path));

	if (close(file->output.fd) != 0 && !error)
		error = error_from_errno("cannot write %s", file->path);
	if (file->draft && !error && rename(file->draft, file->path) != 0)
		error = error_from_errno("cannot create %s", file->path);
	if (file->draft && error)
		unlink(file->draft);
	forget_draft(file);
	return error;
}

struct error *output_file_open_log(const char *path, bool appends, int *fd)
{
	TRY(refuse_recording(path, false));
	*fd = duplicate_standard_stream(path);
	if (*fd < 0)
		*fd = open(path,
			   O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY |
				   (appends ? O_APPEND : O_TRUNC),
			   DEFFILEMODE);
	return *fd < 0 ? error_from_errno("cannot write %s", path) : NULL;
}
