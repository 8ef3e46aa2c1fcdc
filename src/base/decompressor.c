#include "base/decompressor.h"

#include <limits.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
	GZIP_WINDOW = 16 + MAX_WBITS,
	LARGEST_XZ_MEMORY = 256 << 20
};

struct decompressor {
	const struct codec *codec;
	bool is_in_stream;
	ZSTD_DCtx *zstd;
	z_stream gzip;
	lzma_stream xz;
};

/* A step lowers both sizes by what it has used. */
struct buffers {
	const u8 *packed;
	size_t unread;
	u8 *plain;
	size_t room;
};

static enum stream_state step_zstd(struct decompressor *state, struct buffers *buffers)
{
	ZSTD_inBuffer input = { buffers->packed, buffers->unread };
	ZSTD_outBuffer output = { buffers->plain, buffers->room };

	if (!state->zstd && !(state->zstd = ZSTD_createDCtx()))
		return STREAM_LACKS_MEMORY;

	size_t status = ZSTD_decompressStream(state->zstd, &output, &input);
	buffers->unread -= input.pos;
	buffers->room -= output.pos;
	if (!ZSTD_isError(status))
		return status ? STREAM_GOES_ON : STREAM_ENDED;
	return ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation ? STREAM_LACKS_MEMORY
									 : STREAM_CORRUPT;
}

/* libdeflate would have to be told the plain size. */
static enum stream_state step_gzip(struct decompressor *state, struct buffers *buffers)
{
	z_stream *gzip = &state->gzip;

	if (!state->is_in_stream &&
	    (gzip->state ? inflateReset(gzip) : inflateInit2(gzip, GZIP_WINDOW)) != Z_OK)
		return STREAM_LACKS_MEMORY;
	gzip->next_in = buffers->packed;
	gzip->avail_in = MIN(buffers->unread, UINT_MAX);
	gzip->next_out = buffers->plain;
	gzip->avail_out = buffers->room;

	int status = inflate(gzip, Z_NO_FLUSH);
	buffers->unread -= gzip->next_in - buffers->packed;
	buffers->room = gzip->avail_out;
	if (status == Z_OK || status == Z_BUF_ERROR)
		return STREAM_GOES_ON;
	if (status == Z_STREAM_END)
		return STREAM_ENDED;
	return status == Z_MEM_ERROR ? STREAM_LACKS_MEMORY : STREAM_CORRUPT;
}

static enum stream_state step_xz(struct decompressor *state, struct buffers *buffers)
{
	lzma_stream *xz = &state->xz;

	if (!state->is_in_stream && lzma_stream_decoder(xz, LARGEST_XZ_MEMORY, 0) != LZMA_OK)
		return STREAM_LACKS_MEMORY;
	xz->next_in = buffers->packed;
	xz->avail_in = buffers->unread;
	xz->next_out = buffers->plain;
	xz->avail_out = buffers->room;

	lzma_ret status = lzma_code(xz, LZMA_RUN);
	buffers->unread = xz->avail_in;
	buffers->room = xz->avail_out;
	if (status == LZMA_OK || status == LZMA_BUF_ERROR)
		return STREAM_GOES_ON;
	if (status == LZMA_STREAM_END)
		return STREAM_ENDED;
	return status == LZMA_MEM_ERROR ? STREAM_LACKS_MEMORY : STREAM_CORRUPT;
}

static const struct codec {
	const char *name, *magic;
	enum stream_state (*step)(struct decompressor *state, struct buffers *buffers);
} codecs[] = {
	{ "zstd", "\x28\xb5\x2f\xfd", step_zstd },
	{ "gzip", "\x1f\x8b", step_gzip },
	{ "xz", "\3757zXZ", step_xz },
};

const struct codec *codec_of(struct span start)
{
	array_each (codec, codecs) {
		size_t size = strlen(codec->magic);

		if (start.size >= size && memcmp(start.bytes, codec->magic, size) == 0)
			return codec;
	}
	return NULL;
}

const char *codec_name(const struct codec *codec)
{
	return codec->name;
}

struct decompressor *decompressor_create(const struct codec *codec)
{
	struct decompressor *decompressor = NEW(struct decompressor);

	decompressor->codec = codec;
	return decompressor;
}

void decompressor_destroy(struct decompressor *decompressor)
{
	if (!decompressor)
		return;
	ZSTD_freeDCtx(decompressor->zstd);
	inflateEnd(&decompressor->gzip);
	lzma_end(&decompressor->xz);
	free(decompressor);
}

enum stream_state decompressor_step(struct decompressor *decompressor, struct span *packed,
				    struct text *plain, u32 room)
{
	vector_reserve(plain, room);

	struct buffers buffers = { packed->bytes, packed->size, (u8 *)plain->items + plain->count,
				   room };
	enum stream_state state = decompressor->codec->step(decompressor, &buffers);

	*packed = (struct span){ packed->bytes + (packed->size - buffers.unread), buffers.unread };
	plain->count += room - buffers.room;
	decompressor->is_in_stream = state != STREAM_ENDED;
	return state;
}
