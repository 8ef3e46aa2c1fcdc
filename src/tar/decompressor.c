#include "tar/decompressor.h"

#include <errno.h>
#include <lzma.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/file.h"

enum {
	BLOCK_SIZE = 128 << 10,
	GZIP_WINDOW = 16 + MAX_WBITS,
	LARGEST_XZ_MEMORY = 256 << 20
};

struct decompressor {
	int fd;
	off_t offset;
	const struct codec *codec; /* NULL for a plain file */
	ZSTD_DCtx *zstd;
	z_stream gzip;
	lzma_stream xz;
	bool is_in_stream; /* a file may hold several, and must end between two */
	struct span unread;
	size_t produced;
	u8 input[BLOCK_SIZE], output[BLOCK_SIZE];
};

static void advance(struct decompressor *state, size_t unread, size_t room, bool has_ended)
{
	state->unread =
		(struct span){ state->unread.bytes + (state->unread.size - unread), unread };
	state->produced = BLOCK_SIZE - room;
	state->is_in_stream = !has_ended;
}

static bool step_zstd(struct decompressor *state)
{
	ZSTD_inBuffer input = { state->unread.bytes, state->unread.size };
	ZSTD_outBuffer output = { state->output, BLOCK_SIZE };

	if (!state->zstd && !(state->zstd = ZSTD_createDCtx()))
		memory_exhausted(NULL);

	size_t status = ZSTD_decompressStream(state->zstd, &output, &input);
	advance(state, input.size - input.pos, output.size - output.pos, !status);
	return !ZSTD_isError(status);
}

static bool step_gzip(struct decompressor *state)
{
	z_stream *gzip = &state->gzip;

	if (!state->is_in_stream &&
	    (gzip->state ? inflateReset(gzip) : inflateInit2(gzip, GZIP_WINDOW)) != Z_OK)
		memory_exhausted(NULL);
	gzip->next_in = state->unread.bytes;
	gzip->avail_in = state->unread.size;
	gzip->next_out = state->output;
	gzip->avail_out = BLOCK_SIZE;

	int status = inflate(gzip, Z_NO_FLUSH);
	advance(state, gzip->avail_in, gzip->avail_out, status == Z_STREAM_END);
	return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
}

static bool step_xz(struct decompressor *state)
{
	lzma_stream *xz = &state->xz;

	if (!state->is_in_stream && lzma_stream_decoder(xz, LARGEST_XZ_MEMORY, 0) != LZMA_OK)
		memory_exhausted(NULL);
	xz->next_in = state->unread.bytes;
	xz->avail_in = state->unread.size;
	xz->next_out = state->output;
	xz->avail_out = BLOCK_SIZE;

	lzma_ret status = lzma_code(xz, LZMA_RUN);
	advance(state, xz->avail_in, xz->avail_out, status == LZMA_STREAM_END);
	return status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR;
}

static const struct codec {
	const char *name, *magic;
	bool (*step)(struct decompressor *state); /* returns false at damage */
} codecs[] = {
	{ "zstd", "\x28\xb5\x2f\xfd", step_zstd },
	{ "gzip", "\x1f\x8b", step_gzip },
	{ "xz", "\3757zXZ", step_xz },
};

static const struct codec *codec_of(struct span start)
{
	array_each (codec, codecs) {
		size_t size = strlen(codec->magic);

		if (start.size >= size && memcmp(start.bytes, codec->magic, size) == 0)
			return codec;
	}
	return NULL;
}

bool decompressor_knows(struct span start)
{
	return codec_of(start);
}

struct decompressor *decompressor_create(int fd)
{
	struct decompressor *state = NEW(struct decompressor);

	state->fd = fd;
	return state;
}

void decompressor_destroy(struct decompressor *state)
{
	ZSTD_freeDCtx(state->zstd);
	inflateEnd(&state->gzip);
	lzma_end(&state->xz);
	free(state);
}

static struct error *refill(struct decompressor *state)
{
	ssize_t got = TEMP_FAILURE_RETRY(pread(state->fd, state->input, BLOCK_SIZE, state->offset));

	if (got < 0)
		return error_from_errno("cannot read");
	state->unread = (struct span){ state->input, got };
	if (!state->offset)
		state->codec = codec_of(state->unread);
	state->offset += got;
	return NULL;
}

struct error *decompressor_next(struct decompressor *state, struct span *block)
{
	do {
		if (!state->unread.size)
			TRY(refill(state));

		bool is_at_end = !state->unread.size;
		if (!state->codec || (is_at_end && !state->is_in_stream)) {
			*block = state->unread;
			state->unread.size = 0;
			return NULL;
		}
		if (!state->codec->step(state))
			return error_create("the archive is damaged: its %s data is corrupt",
					    state->codec->name);
		if (is_at_end && state->is_in_stream && !state->produced)
			return error_create("the archive is damaged: it is cut short");
	} while (!state->produced);
	*block = (struct span){ state->output, state->produced };
	return NULL;
}
