#include "base/rope.h"

#include <errno.h>
#include <limits.h>
#include <sys/uio.h>

/* Changes the parts, to go on where a write has stopped short. */
static bool write_parts(int fd, struct iovec *part, const struct iovec *end)
{
	while (part < end) {
		ssize_t written = writev(fd, part, (int)(end - part));

		if (written < 0 && errno != EINTR)
			return false;

		size_t done = MAX(written, 0);
		while (part < end && done >= part->iov_len)
			done -= part++->iov_len;
		if (part < end)
			*part = (struct iovec){ (char *)part->iov_base + done,
						part->iov_len - done };
	}
	return true;
}

static struct iovec *add_part(struct iovec *next, const struct text *text, struct slice slice)
{
	if (slice.start < slice.end)
		*next++ = (struct iovec){ text->items + slice.start, slice.end - slice.start };
	return next;
}

bool rope_write(const struct rope *rope, int fd)
{
	struct iovec parts[IOV_MAX], *next = parts;
	size_t done = 0;

	vector_each (repetition, &rope->repetitions) {
		next = add_part(next, &rope->text, (struct slice){ done, repetition->at });
		next = add_part(next, &rope->text, repetition->passage);
		done = repetition->at;
		if (next + 2 <= parts + IOV_MAX)
			continue;
		if (!write_parts(fd, parts, next))
			return false;
		next = parts;
	}
	next = add_part(next, &rope->text, (struct slice){ done, rope->text.count });
	return write_parts(fd, parts, next);
}
