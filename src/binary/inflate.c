#include "binary/inflate.h"

#include <errno.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include "base/cursor.h"

enum {
	STEP = 64 << 10,
	LARGEST_DICTIONARY = 256 << 20
};

/* Each of these returns 0 or an errno value. */
static int inflate_xz(struct span packed, size_t limit, struct text *plain)
{
	lzma_stream stream = { .next_in = packed.bytes, .avail_in = packed.size };
	lzma_ret status = lzma_stream_decoder(&stream, LARGEST_DICTIONARY, 0);

	while (status == LZMA_OK && plain->count <= limit) {
		vector_reserve(plain, STEP);
		stream.next_out = (u8 *)plain->items + plain->count;
		stream.avail_out = STEP;
		status = lzma_code(&stream, LZMA_FINISH);
		plain->count = stream.total_out;
	}
	lzma_end(&stream);
	return plain->count > limit ? EFBIG : status == LZMA_STREAM_END ? 0 : EINVAL;
}

static int inflate_zstd(struct span packed, size_t limit, struct text *plain)
{
	ZSTD_DCtx *zstd = ZSTD_createDCtx();
	ZSTD_inBuffer from = { packed.bytes, packed.size };
	size_t left = 1;

	for (bool goes_on = zstd; goes_on && plain->count <= limit;) {
		vector_reserve(plain, STEP);

		ZSTD_outBuffer to = { plain->items + plain->count, STEP };
		left = ZSTD_decompressStream(zstd, &to, &from);
		plain->count += to.pos;
		goes_on = left && !ZSTD_isError(left) && (to.pos || from.pos < from.size);
	}
	ZSTD_freeDCtx(zstd);
	return plain->count > limit ? EFBIG : left ? EINVAL : 0;
}

/* The file ends with its plain size. */
static int inflate_gzip(struct span packed, size_t limit, struct text *plain)
{
	size_t size = load_u32(packed.bytes + packed.size - sizeof(u32), false);

	if (size > limit)
		return EFBIG;
	vector_reserve(plain, size);

	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool is_whole = inflater && libdeflate_gzip_decompress(inflater, packed.bytes, packed.size,
							       plain->items, size,
							       &plain->count) == LIBDEFLATE_SUCCESS;
	libdeflate_free_decompressor(inflater);
	return is_whole ? 0 : EINVAL;
}

static const struct format {
	const char *magic;
	int (*inflate)(struct span packed, size_t limit, struct text *plain);
} formats[] = {
	{ "\3757zX", inflate_xz },
	{ "\x28\xb5\x2f\xfd", inflate_zstd },
	{ "\x1f\x8b", inflate_gzip },
};

bool inflate_file(struct span packed, size_t limit, struct text *plain)
{
	int failure = EINVAL;

	array_each (format, formats) {
		if (packed.size >= sizeof(u32) &&
		    memcmp(packed.bytes, format->magic, strlen(format->magic)) == 0)
			failure = format->inflate(packed, limit, plain);
	}
	if (failure)
		text_deinit(plain);
	errno = failure;
	return !failure;
}
