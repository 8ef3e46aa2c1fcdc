#include "tar/plain_reader.h"

#include <errno.h>

#include "base/decompressor.h"
#include "base/file.h"

enum {
	BLOCK_SIZE = 128 << 10
};

struct plain_reader {
	int fd;
	off_t offset;
	const struct codec *codec; /* NULL for a plain file */
	struct decompressor *decompressor;
	enum stream_state state; /* a file may hold several streams, and must end between two */
	struct span unread;
	struct text output;
	u8 input[BLOCK_SIZE];
};

struct plain_reader *plain_reader_create(int fd)
{
	struct plain_reader *reader = NEW(struct plain_reader);

	reader->fd = fd;
	return reader;
}

void plain_reader_destroy(struct plain_reader *reader)
{
	decompressor_destroy(reader->decompressor);
	text_deinit(&reader->output);
	free(reader);
}

static struct error *refill(struct plain_reader *reader)
{
	ssize_t got =
		TEMP_FAILURE_RETRY(pread(reader->fd, reader->input, BLOCK_SIZE, reader->offset));

	if (got < 0)
		return error_from_errno("cannot read");
	reader->unread = (struct span){ reader->input, got };
	if (!reader->offset && (reader->codec = codec_of(reader->unread)))
		reader->decompressor = decompressor_create(reader->codec);
	reader->offset += got;
	return NULL;
}

struct error *plain_reader_next(struct plain_reader *reader, struct span *block)
{
	for (reader->output.count = 0; !reader->output.count;) {
		if (!reader->unread.size)
			TRY(refill(reader));

		bool is_at_end = !reader->unread.size;
		if (!reader->codec || (is_at_end && reader->state == STREAM_ENDED)) {
			*block = reader->unread;
			reader->unread.size = 0;
			return NULL;
		}
		reader->state = decompressor_step(reader->decompressor, &reader->unread,
						  &reader->output, BLOCK_SIZE);
		if (reader->state == STREAM_LACKS_MEMORY)
			memory_exhausted(NULL);
		if (reader->state == STREAM_CORRUPT)
			return error_create("the archive is damaged: its %s data is corrupt",
					    codec_name(reader->codec));
		if (is_at_end && reader->state == STREAM_GOES_ON && !reader->output.count)
			return error_create("the archive is damaged: it is cut short");
	}
	*block = (struct span){ (u8 *)reader->output.items, reader->output.count };
	return NULL;
}
