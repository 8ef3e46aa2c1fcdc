/*
 * The text of a page's data. Most of the data is bulk, such as packed lists and arrays of names,
 * for which jansson's trees and its encoder are too slow. So a value can be *written*: it then
 * holds its own JSON text, which is copied into the page as it is. A written value can be put into
 * an array or an object, but cannot be looked into. Any thread may make them.
 *
 * The text is ASCII, since the page may go to a terminal and names may hold any characters. It has
 * no '<', so nothing in it can end its element or begin a comment.
 */
#pragma once

#include "base/interner.h"
#include "base/output.h"
#include "view/format/json.h"

/* Appends a JSON string. The bytes are read as json_of_bytes() reads them. */
void web_write_string(const char *bytes, size_t size, struct text *json);

/* Appends the value's text, and frees the value. */
void web_write(json_t *value, struct text *json);

/* Adds the value's text to the output, which is flushed as it fills. The caller keeps the value. */
void web_output(json_t *value, struct output *output);

/* Makes a written value of JSON text, and empties the text. */
json_t *web_written(struct text *json);

/* Replaces a value by a written one, which is smaller and leaves less to do at the end. */
json_t *web_seal(json_t *value);

/* A written array of the interner's strings, in the order of their ids. */
json_t *web_strings(const struct interner *strings);

/*
 * Adds a number to a packed list, which is far smaller and quicker to write than a JSON array.
 * Digits have five bits, the lowest first. A digit from the alphabet's upper half is the last.
 */
static inline void web_pack(struct text *packed, u64 number)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	enum {
		MOST_DIGITS = 13
	};

	char *at = vector_reserve(packed, MOST_DIGITS) + packed->count;
	for (; number >= 32; number /= 32)
		*at++ = digits[number % 32];
	*at++ = digits[32 + number];
	packed->count = at - packed->items;
}

/* An index is packed as 1 more than it is, and NO_ID as 0. */
static inline void web_pack_index(struct text *packed, u32 index)
{
	web_pack(packed, (u32)(index + 1));
}

/* Makes a written string of a packed list, and empties the list. */
json_t *web_packed(struct text *packed);

/* The same for a list that has been packed in pieces, which are freed. */
json_t *web_packed_pieces(struct text *pieces, size_t count);
