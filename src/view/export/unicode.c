#include "view/export/unicode.h"

/* Of the character that starts here, or 0 if it is ill-formed or one that XML forbids. */
static size_t character_length(const u8 *at)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };

	if (*at < 0x80)
		return 1;
	if (*at < 0xc0 || *at >= 0xf8)
		return 0;

	size_t length = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
	u32 code = *at & 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (at[i] & 0x3f);
	}

	bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
	bool is_reserved = code == 0xfffe || code == 0xffff || code > 0x10ffff;
	return code < least[length] || is_surrogate || is_reserved ? 0 : length;
}

void text_unicode(struct text *text, const char *string)
{
	size_t at = text->count;

	text_printable(text, string);
	while (at < text->count) {
		size_t length = character_length((const u8 *)text->items + at);

		if (!length)
			text->items[at] = '?';
		at += MAX(length, 1);
	}
}
