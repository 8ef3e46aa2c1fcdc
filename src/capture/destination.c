#include "capture/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "capture/recording_folder.h"

enum {
	PRIVATE_MODE = S_IRUSR | S_IWUSR,
	READER_POLL_MILLISECONDS = 10
};

/* Moves a file, or a recording that is a directory, out of the way, to a temporary name. Failure
 * sets errno. */
static bool displace(struct destination *destination, const char *path)
{
	bool is_folder = is_recording_folder(path);
	AUTO_CLOSE int placeholder = is_folder ? -1 : mkostemp(destination->parking, O_CLOEXEC);

	if (is_folder ? !mkdtemp(destination->parking) : placeholder < 0)
		return false;
	if (rename(path, destination->parking) == 0) {
		destination->displaced = path;
		return true;
	}

	int cause = errno;
	(void)remove(destination->parking);
	errno = cause;
	return false;
}

static struct error *make_way(struct destination *destination)
{
	const char *path = destination->path, *old_path = destination->old_path;
	struct stat status;

	if (stat(path, &status) != 0 || (!S_ISREG(status.st_mode) && !is_recording_folder(path)))
		return NULL;
	/* Others may have an empty file open already, so it is replaced where that is possible. */
	if (S_ISREG(status.st_mode) && !status.st_size) {
		if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
			displace(destination, path);
		return NULL;
	}
	/* The name may be /dev/stdout, which must not be moved. */
	if (destination_is_stdout(path))
		return error_create("%s is standard output and is not empty; name another file",
				    path);
	if ((!displace(destination, old_path) && errno != ENOENT) || rename(path, old_path) != 0)
		return error_from_errno("cannot rename %s to %s", path, old_path);
	destination->was_rotated = true;
	return NULL;
}

static struct error *make_private(int fd, const char *path)
{
	struct stat status;

	if (fstat(fd, &status) != 0)
		return error_from_errno("cannot create %s", path);
	if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
		return NULL;
	if (status.st_uid != geteuid())
		return error_create("%s belongs to another user, who could read the recording",
				    path);
	return S_ISFIFO(status.st_mode) || fchmod(fd, PRIVATE_MODE) == 0
		       ? NULL
		       : error_from_errno("cannot make %s private", path);
}

/* For what cannot be replaced: a device, the target of a link, or a file that is mounted. */
static struct error *open_existing(struct destination *destination)
{
	const char *path = destination->path;
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, PRIVATE_MODE);

	if (fd < 0)
		return error_from_errno("cannot create %s", path);

	struct error *error = make_private(fd, path);
	if (error)
		close(fd);
	else
		destination->fd = fd;
	return error;
}

struct error *destination_open(struct destination *destination, const char *path)
{
	sigset_t all;

	*destination = (struct destination){
		.path = path,
		.fd = -1,
		.old_path = string_format("%s.old", path),
		.parking = string_format("%s.XXXXXX", path),
	};
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &destination->earlier_mask);
	TRY(make_way(destination));
	destination->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
	destination->was_created = destination->fd >= 0;
	if (destination->was_created)
		return NULL;
	return errno == EEXIST ? open_existing(destination)
			       : error_from_errno("cannot create %s", path);
}

/* If a step fails, the later ones are left undone, as they would overwrite a recording. */
static void restore(const struct destination *destination)
{
	if (destination->was_created)
		unlink(destination->path);
	else if (destination->fd >= 0 && ftruncate(destination->fd, 0) != 0)
		return; /* it is a device, so nothing was moved */
	if (destination->was_rotated && rename(destination->old_path, destination->path) != 0)
		return;
	if (destination->displaced)
		(void)rename(destination->parking, destination->displaced);
}

void destination_settle(struct destination *destination, bool has_begun)
{
	if (!has_begun)
		restore(destination);
	else if (destination->displaced)
		recording_folder_remove(destination->parking);
	free(destination->old_path);
	free(destination->parking);
	pthread_sigmask(SIG_SETMASK, &destination->earlier_mask, NULL);
}

bool destination_is_pipe(const char *path)
{
	struct stat status;

	return string_equals(path, "-") || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

bool destination_is_stdout(const char *path)
{
	struct stat named, own;

	return string_equals(path, "-") ||
	       (stat(path, &named) == 0 && !S_ISCHR(named.st_mode) &&
		fstat(STDOUT_FILENO, &own) == 0 && named.st_dev == own.st_dev &&
		named.st_ino == own.st_ino);
}

/* An open() that waits would be restarted after an interrupt. */
static struct error *open_fifo(const char *path, const volatile sig_atomic_t *interrupted, int *fd)
{
	while ((*fd = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK)) < 0 && errno == ENXIO) {
		if (*interrupted)
			return error_create("interrupted before %s had a reader", path);
		poll(NULL, 0, READER_POLL_MILLISECONDS);
	}
	if (*fd < 0 || fcntl(*fd, F_SETFL, 0) != 0)
		return error_from_errno("cannot open %s", path);
	return make_private(*fd, path);
}

struct error *destination_open_pipe(const char *path, const volatile sig_atomic_t *interrupted,
				    int *fd)
{
	if (!destination_is_stdout(path))
		return open_fifo(path, interrupted, fd);
	if (isatty(STDOUT_FILENO))
		return error_create(
			"standard output is a terminal; send the recording to a pipe or "
			"a file");
	*fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return *fd < 0 ? error_from_errno("cannot write standard output") : NULL;
}
