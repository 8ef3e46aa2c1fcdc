#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <unistr.h>

enum {
	NUMBER_SIZE = 24
};

void text_format(struct text *text, const char *format, ...)
{
	enum {
		USUAL_ROOM = 128
	};
	va_list arguments;

	vector_reserve(text, USUAL_ROOM);
	va_start(arguments, format);
	int length = vsnprintf(text->items + text->count, USUAL_ROOM, format, arguments);
	va_end(arguments);
	if (length >= 0 && length < USUAL_ROOM) {
		text->count += length;
		return;
	}

	va_start(arguments, format);
	AUTO_FREE char *long_text = string_vformat(format, arguments);
	va_end(arguments);
	text_add(text, long_text);
}

static const char digit_pairs[] = "00010203040506070809101112131415161718192021222324"
				  "25262728293031323334353637383940414243444546474849"
				  "50515253545556575859606162636465666768697071727374"
				  "75767778798081828384858687888990919293949596979899";

static inline int count_digits(u64 value, unsigned base)
{
	int count = 1;

	if (base == 16)
		return (int)(bit_length(value) + 3) / 4;
	for (; value >= 10000; value /= 10000)
		count += 4;
	return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

/* The digits are written in place. A padding of one fixed size needs no call of memset(). */
static inline __attribute__((always_inline)) void add_number(struct text *text, u64 value,
							     unsigned base, int width, char fill)
{
	int digits = count_digits(value, base);

	if (width > NUMBER_SIZE) {
		text_repeat(text, fill, width - NUMBER_SIZE);
		width = NUMBER_SIZE;
	}
	vector_reserve(text, NUMBER_SIZE);
	memset(text->items + text->count, fill, NUMBER_SIZE);
	text->count += MAX(digits, width);

	char *at = text->items + text->count;
	for (; base == 10 && digits > 1; digits -= 2, value /= 100)
		memcpy(at -= 2, &digit_pairs[value % 100 * 2], 2);
	for (; digits--; value /= base)
		*--at = "0123456789abcdef"[value % base];
}

void text_right(struct text *text, const char *string, int width)
{
	size_t length = strlen(string);

	text_repeat(text, ' ', width - (long)length);
	text_bytes(text, string, length);
}

void text_signed(struct text *text, s64 value, int width)
{
	if (value >= 0)
		text_unsigned(text, value, width);
	else
		text_format(text, "%*" PRId64, MAX(width, 0), value);
}

void text_unsigned(struct text *text, u64 value, int width)
{
	add_number(text, value, 10, width, ' ');
}

void text_hex(struct text *text, u64 value, int width)
{
	add_number(text, value, 16, width, ' ');
}

void text_unsigned_zeroes(struct text *text, u64 value, int width)
{
	add_number(text, value, 10, width, '0');
}

void text_hex_zeroes(struct text *text, u64 value, int width)
{
	add_number(text, value, 16, width, '0');
}

void text_hundredths(struct text *text, double value, int width)
{
	double scaled = value * 100;

	/* Close to a half, the multiplication may have changed which way the value rounds. */
	if (!(scaled >= 0 && scaled < 1e9) || fabs(scaled - (double)(u64)scaled - 0.5) < 1e-4) {
		text_format(text, "%*.2f", width, value);
		return;
	}

	u64 hundredths = (u64)scaled + (scaled - (double)(u64)scaled > 0.5);
	text_unsigned(text, hundredths / 100, width - 3);
	text_char(text, '.');
	text_char(text, (char)('0' + hundredths / 10 % 10));
	text_char(text, (char)('0' + hundredths % 10));
}

void text_pad(struct text *text, size_t start, int width)
{
	text_repeat(text, ' ', width - (long)(text->count - start));
}

void text_seconds(struct text *text, u64 nanoseconds, int width, bool nine_decimals)
{
	u64 fraction = nanoseconds % NS_PER_SECOND;

	text_unsigned(text, nanoseconds / NS_PER_SECOND, width);
	text_char(text, '.');
	text_unsigned_zeroes(text, nine_decimals ? fraction : fraction / 1000,
			     nine_decimals ? 9 : 6);
}

/*
 * Returns the length in bytes of the character at `at`. A byte that is not valid UTF-8 is read as
 * Latin-1, where 0x80 to 0x9f are control characters that terminals obey.
 */
static inline size_t read_character(const char *at, bool *is_control)
{
	ucs4_t code = (u8)*at;
	int length = code < 0x80 ? 1 : u8_strmbtouc(&code, (const u8 *)at);

	code = length > 0 ? code : (u8)*at;
	*is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
	return MAX(length, 1);
}

char *string_make_printable(char *string)
{
	for (char *at = string; *at;) {
		bool is_control;
		size_t length = read_character(at, &is_control);

		if (is_control)
			memset(at, '?', length);
		at += length;
	}
	return string;
}

bool string_is_printable(const char *string)
{
	bool is_control = false;

	while (*string && !is_control)
		string += read_character(string, &is_control);
	return !is_control;
}

size_t string_whole_characters(const char *string, size_t length)
{
	while (length && ((u8)string[length] & 0xc0) == 0x80)
		length--;
	return length;
}

void text_printable(struct text *text, const char *string)
{
	size_t start = text->count;

	text_add(text, string);
	text_string(text);
	string_make_printable(text->items + start);
}

char *string_next_line(char **rest)
{
	char *line = *rest;

	if (!*line)
		return NULL;

	char *end = strchrnul(line, '\n');
	*rest = *end ? end + 1 : end;
	if (end > line && end[-1] == '\r')
		end--;
	*end = '\0';
	return line;
}
