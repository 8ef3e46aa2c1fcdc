#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum {
	READ_SIZE = 64 << 10
};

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

int file_create_temporary(void)
{
	const char *folder = getenv("TMPDIR");
	AUTO_FREE char *path =
		string_format("%s/perch-XXXXXX", folder && *folder ? folder : "/tmp");
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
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

char *string_next_line(char **rest)
{
	char *line = *rest;

	if (!*line)
		return NULL;

	char *end = strchrnul(line, '\n');
	*rest = *end ? end + 1 : end;
	if (end > line && end[-1] == '\r')
		end--;
	*end = '\0';
	return line;
}
