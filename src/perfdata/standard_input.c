#include "perfdata/standard_input.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"

static bool is_seekable(void)
{
	return lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0;
}

size_t standard_input_peek(void *bytes, size_t size)
{
	int ends[2];

	if (is_seekable())
		return MAX(pread(STDIN_FILENO, bytes, size, 0), 0);
	if (pipe2(ends, O_CLOEXEC) != 0)
		return 0;

	AUTO_CLOSE int reading = ends[0], writing = ends[1];
	ssize_t copied = TEMP_FAILURE_RETRY(tee(STDIN_FILENO, writing, size, 0));
	return copied > 0 ? MAX(read(reading, bytes, copied), 0) : 0;
}

struct error *standard_input_save(void)
{
	if (isatty(STDIN_FILENO) || is_seekable())
		return NULL;

	AUTO_CLOSE int copy = file_create_temporary();
	if (copy < 0 || !file_copy(STDIN_FILENO, copy) || lseek(copy, 0, SEEK_SET) < 0 ||
	    dup2(copy, STDIN_FILENO) < 0)
		return error_from_errno("cannot save standard input to a temporary file");
	return NULL;
}
