#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/date.h"

enum {
	READ_SIZE = 64 << 10,
	LARGEST_HOLES = 1 << 30
};

/* A huge sparse file costs nothing to create, but its holes take as long to process as data. */
static bool has_large_holes(int fd, off_t size)
{
	off_t holes = size;

	for (off_t data, end = 0; holes > LARGEST_HOLES; holes -= end - data) {
		data = lseek(fd, end, SEEK_DATA);
		if (data < 0)
			return errno == ENXIO;
		end = lseek(fd, data, SEEK_HOLE);
		if (end <= data)
			break;
	}
	lseek(fd, 0, SEEK_SET);
	return false;
}

int file_open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
		return -1;
	}
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

int file_open_dense(const char *path)
{
	int fd = file_open_regular(path);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0 || !has_large_holes(fd, status.st_size))
		return fd;
	close(fd);
	errno = EFBIG;
	return -1;
}

static const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

char *file_temporary_template(const char *suffix)
{
	return string_format("%s/perch-XXXXXX%s", temporary_folder(), suffix);
}

/* A file that never has a name cannot be left behind by a signal, but NFS has no such files. */
int file_create_temporary(void)
{
	int fd = open(temporary_folder(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	if (fd >= 0 || errno != EOPNOTSUPP)
		return fd;

	AUTO_FREE char *path = file_temporary_template("");
	fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0)
		unlink(path);
	return fd;
}

char *file_descriptor_path(int fd)
{
	return string_format("/proc/self/fd/%d", fd);
}

bool paths_are_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

bool path_is_within(const char *path, const char *folder)
{
	return string_starts(path, folder) &&
	       (!path[strlen(folder)] || path[strlen(folder)] == '/');
}

static bool grants(const char *path, mode_t permissions)
{
	struct stat status;

	return stat(path, &status) == 0 && (status.st_mode & permissions) == permissions;
}

/* A group's permission is not enough, since a new file may belong to another group. */
bool file_is_private(const char *path, const char *visited)
{
	AUTO_FREE char *real = realpath(path, NULL);

	if (!real || !grants(real, S_IRGRP | S_IROTH))
		return true;
	for (char *slash; (slash = strrchr(real, '/')) > real;) {
		*slash = '\0';
		if (!grants(real, S_IXGRP | S_IXOTH) && !(visited && path_is_within(visited, real)))
			return true;
	}
	return false;
}

bool file_is_trusted(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && (status.st_uid == 0 || status.st_uid == geteuid());
}

s64 file_modified(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 ? status.st_mtime : 0;
}

s64 file_write_date(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 ? date_of(status.st_mtim) : 0;
}

bool file_set_modified(int fd, s64 seconds)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = seconds } };

	return futimens(fd, times) == 0;
}

s64 file_change_date(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 ? date_of(status.st_ctim) : 0;
}

struct file_identity file_identify(int fd)
{
	u32 generation[2] = { 0 }; /* the request is declared for a long, but gives an int */
	struct statfs system;
	struct stat status;

	if (fstat(fd, &status) != 0 || fstatfs(fd, &system) != 0 ||
	    (system.f_type != TMPFS_MAGIC && ioctl(fd, FS_IOC_GETVERSION, generation) != 0))
		return (struct file_identity){ 0 };
	return (struct file_identity){ status.st_dev, status.st_ino, generation[0] };
}

bool file_identities_differ(const struct file_identity *mapped, const struct file_identity *found)
{
	if (!mapped->inode || !found->inode)
		return false;
	if (mapped->inode != found->inode)
		return true;
	if (found->generation)
		return mapped->generation && mapped->generation != found->generation;
	/* Every tmpfs counts its inodes from 1, and does not tell their generations. */
	return major(found->device) == 0 && mapped->device != found->device;
}

bool file_read_all(int fd, size_t limit, struct text *text)
{
	struct stat status;

	if (fstat(fd, &status) != 0)
		return false;
	for (size_t total = 0; MAX(total, (size_t)status.st_size) <= limit;) {
		vector_reserve(text, READ_SIZE);
		ssize_t got = read(fd, text->items + text->count, text->capacity - text->count);

		if (got < 0 && errno == EINTR)
			continue;
		if (got <= 0)
			return got == 0;
		text->count += got;
		total += got;
	}
	errno = EFBIG;
	return false;
}

bool file_read_path(const char *path, size_t limit, struct text *text)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && file_read_all(fd, limit, text);
}

bool file_read_at(int fd, void *bytes, size_t size, u64 offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(fd, (u8 *)bytes + done, size - done, (off_t)(offset + done));

		if (got == 0)
			errno = ENODATA;
		if (got <= 0 && errno != EINTR)
			return false;
		done += MAX(got, 0);
	}
	return true;
}

bool file_write(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const u8 *)bytes + done, size - done);

		if (written < 0 && errno != EINTR)
			return false;
		done += MAX(written, 0);
	}
	return true;
}

bool file_copy(int from, int to)
{
	u8 block[1 << 16];

	for (ssize_t got; (got = read(from, block, sizeof(block))) != 0;) {
		if (got < 0 ? errno != EINTR : !file_write(to, block, got))
			return false;
	}
	return true;
}
