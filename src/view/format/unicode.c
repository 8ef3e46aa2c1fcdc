#include "view/format/unicode.h"

#include <unistr.h>

static size_t length_of_ascii(const char *bytes, const char *end)
{
	const char *at = bytes;

	while (at < end && (u8)*at < 0x80)
		at++;
	return at - bytes;
}

void text_unicode_bytes(struct text *text, const char *bytes, size_t size)
{
	for (const char *end = bytes + size; bytes < end;) {
		ucs4_t code = 0;
		ssize_t length = (ssize_t)length_of_ascii(bytes, end)
					 ?: u8_mbtoucr(&code, (const u8 *)bytes, end - bytes);

		/* XML has no place for the two characters at the end of the first plane. */
		if (length > 0 && code != 0xfffe && code != 0xffff) {
			text_bytes(text, bytes, length);
			bytes += length;
		} else {
			text_format(text, "\\x%02x", (u8)*bytes++);
		}
	}
}

void text_unicode(struct text *text, const char *string)
{
	AUTO_FREE char *printable = string_make_printable(string_copy(string));

	text_unicode_bytes(text, printable, strlen(printable));
}
