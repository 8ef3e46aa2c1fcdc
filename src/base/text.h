/* A growing buffer of text, with number formatting that is fast enough for gigabytes of it. */
#pragma once

#include "base/vector.h"

/* A zeroed struct is an empty text. It is not NUL-terminated until text_string() is called. */
struct text {
	char *items;
	size_t count, capacity;
};

static inline void text_deinit(struct text *text)
{
	vector_deinit(text);
}

#define AUTO_TEXT __attribute__((cleanup(text_deinit)))

static inline void text_bytes(struct text *text, const void *bytes, size_t size)
{
	vector_reserve(text, size);
	if (size)
		memcpy(text->items + text->count, bytes, size);
	text->count += size;
}

/* Appends a part of the text itself. */
static inline void text_copy_own(struct text *text, size_t start, size_t size)
{
	vector_reserve(text, size); /* so that the part does not move */
	text_bytes(text, text->items + start, size);
}

static inline void text_add(struct text *text, const char *string)
{
	text_bytes(text, string, strlen(string));
}

static inline void text_char(struct text *text, char character)
{
	vector_push(text, character);
}

/* Adds nothing if `count` is negative, so that padding needs no check. */
static inline void text_repeat(struct text *text, char character, long count)
{
	if (count <= 0)
		return;
	vector_reserve(text, count);
	memset(text->items + text->count, character, count);
	text->count += count;
}

/* Returns the text as a NUL-terminated string, valid until the text next changes. */
static inline const char *text_string(struct text *text)
{
	vector_reserve(text, 1);
	text->items[text->count] = '\0';
	return text->items;
}

PRINTF_LIKE(2, 3) void text_format(struct text *text, const char *format, ...);

/* These pad with spaces on the left to `width`, as printf's %*s, %*ld, %*lu, %*lx and %*.2f do. */
void text_right(struct text *text, const char *string, int width);
void text_signed(struct text *text, s64 value, int width);
void text_unsigned(struct text *text, u64 value, int width);
void text_hex(struct text *text, u64 value, int width);
void text_hundredths(struct text *text, double value, int width);

/* These pad with zeroes on the left to `width`, as printf's %0*lu and %0*lx do. */
void text_unsigned_zeroes(struct text *text, u64 value, int width);
void text_hex_zeroes(struct text *text, u64 value, int width);

/* Appends spaces until the text from offset `start` on is `width` bytes long. */
void text_pad(struct text *text, size_t start, int width);

/* Appends a time in seconds, with 9 or 6 decimals. `width` applies to the integer part. */
void text_seconds(struct text *text, u64 nanoseconds, int width, bool nine_decimals);

/* Cuts the next line, without its LF or CRLF, from a string; NULL at the end. */
char *string_next_line(char **rest);

/* Replaces each control character with '?', so that a name cannot inject terminal escapes. */
char *string_make_printable(char *string);
bool string_is_printable(const char *string);

/* Returns `length`, reduced if cutting the string there would split a UTF-8 character. */
size_t string_whole_characters(const char *string, size_t length);

/* As text_add(), with control characters replaced. */
void text_printable(struct text *text, const char *string);
