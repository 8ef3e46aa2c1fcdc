/*
 * Decompresses zstd, gzip and xz piece by piece, where the plain size is not known beforehand. A
 * file may hold several streams. What may follow one, and how much may come of it, is for the
 * caller to decide. A decompressor belongs to one thread at a time.
 */
#pragma once

#include "base/text.h"

/* The codec of a stream that begins with these bytes, or NULL. */
const struct codec *codec_of(struct span start);
const char *codec_name(const struct codec *codec);

struct decompressor *decompressor_create(const struct codec *codec);
void decompressor_destroy(struct decompressor *decompressor); /* accepts NULL */

enum stream_state {
	STREAM_GOES_ON,
	STREAM_ENDED,	/* its checksum was right, and a further step begins another stream */
	STREAM_CORRUPT, /* or it asks for a window of over 128 MB for zstd, or 256 MB for xz */
	STREAM_LACKS_MEMORY
};

/*
 * Takes bytes from the front of `packed`, and appends at most `room` bytes to `plain`. If the
 * stream goes on although `packed` is empty and nothing was appended, it needs more input.
 */
enum stream_state decompressor_step(struct decompressor *decompressor, struct span *packed,
				    struct text *plain, u32 room);
