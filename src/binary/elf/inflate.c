#include "binary/elf/inflate.h"

#include <elf.h>
#include <errno.h>

#include "base/decompressor.h"

enum {
	STEP = 64 << 10
};

static bool may_be_elf(const struct text *plain)
{
	return plain->count < SELFMAG || memcmp(plain->items, ELFMAG, SELFMAG) == 0;
}

/* Gives up as soon as the bytes so far are too many, or no ELF file. */
static enum stream_state inflate_stream(struct span *packed, size_t limit, struct text *plain)
{
	struct decompressor *decompressor = decompressor_create(codec_of(*packed));
	enum stream_state state = STREAM_GOES_ON;

	for (bool has_more = true;
	     has_more && state == STREAM_GOES_ON && plain->count <= limit && may_be_elf(plain);) {
		size_t before = plain->count;

		state = decompressor_step(decompressor, packed, plain, STEP);
		has_more = packed->size || plain->count > before;
	}
	decompressor_destroy(decompressor);
	return state;
}

/* A file may hold several streams, and after them padding or a signature. */
bool inflate_elf(struct span packed, size_t limit, struct text *plain)
{
	enum stream_state state = STREAM_ENDED;

	while (state == STREAM_ENDED && codec_of(packed))
		state = inflate_stream(&packed, limit, plain);

	bool is_too_large = plain->count > limit;
	if (state == STREAM_ENDED && !is_too_large && plain->count >= SELFMAG && may_be_elf(plain))
		return true;
	text_deinit(plain);
	errno = is_too_large ? EFBIG : state == STREAM_LACKS_MEMORY ? ENOMEM : ENOEXEC;
	return false;
}
