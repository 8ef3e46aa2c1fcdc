#include "view/web/written.h"

/* A written value is a string that ends with this byte, which no UTF-8 text has. */
#define WRITTEN_MARK '\xff'

enum {
	OUTPUT_PIECE = 256 << 10
};

static int add_escaped(const char *bytes, size_t size, void *text)
{
	const char *end = bytes + size;

	for (const char *found; (found = memchr(bytes, '<', end - bytes)); bytes = found + 1) {
		text_bytes(text, bytes, found - bytes);
		text_add(text, "\\u003c");
	}
	text_bytes(text, bytes, end - bytes);
	return 0;
}

static void write_with_jansson(const json_t *value, struct text *json)
{
	json_dump_callback(value, add_escaped, json, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
}

/* Returns false, and adds nothing, unless the bytes are printable ASCII without a quote or a
 * backslash. */
static bool write_plain_string(const char *bytes, size_t size, struct text *json)
{
	for (const u8 *at = (const u8 *)bytes; at < (const u8 *)bytes + size; at++) {
		if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
			return false;
	}
	text_char(json, '"');
	add_escaped(bytes, size, json);
	text_char(json, '"');
	return true;
}

void web_write_string(const char *bytes, size_t size, struct text *json)
{
	if (write_plain_string(bytes, size, json))
		return;

	json_t *string = json_of_bytes(bytes, size);
	write_with_jansson(string, json);
	json_decref(string);
}

/* If there is an output, `json` is its buffer. */
struct writer {
	struct text *json;
	struct output *output;
};

static void copy_written(const char *text, size_t size, struct writer writer)
{
	for (size_t done = 0; done < size; done += OUTPUT_PIECE) {
		text_bytes(writer.json, text + done, MIN(size - done, OUTPUT_PIECE));
		if (writer.output && writer.json->count >= OUTPUT_PIECE)
			output_flush(writer.output);
	}
}

static void write_string(const json_t *string, struct writer writer)
{
	const char *bytes = json_string_value(string);
	size_t size = json_string_length(string);

	if (size && bytes[size - 1] == WRITTEN_MARK)
		copy_written(bytes, size - 1, writer);
	else if (!write_plain_string(bytes, size, writer.json))
		write_with_jansson(string, writer.json);
}

static void write_value(json_t *value, struct writer writer);

static void write_array(json_t *array, struct writer writer)
{
	text_char(writer.json, '[');
	for (size_t i = 0; i < json_array_size(array); i++) {
		if (i)
			text_char(writer.json, ',');
		write_value(json_array_get(array, i), writer);
	}
	text_char(writer.json, ']');
}

static void write_object(json_t *object, struct writer writer)
{
	void *first = json_object_iter(object);

	text_char(writer.json, '{');
	for (void *member = first; member; member = json_object_iter_next(object, member)) {
		const char *name = json_object_iter_key(member);

		if (member != first)
			text_char(writer.json, ',');
		web_write_string(name, strlen(name), writer.json);
		text_char(writer.json, ':');
		write_value(json_object_iter_value(member), writer);
	}
	text_char(writer.json, '}');
}

static void write_value(json_t *value, struct writer writer)
{
	if (json_is_object(value))
		write_object(value, writer);
	else if (json_is_array(value))
		write_array(value, writer);
	else if (json_is_string(value))
		write_string(value, writer);
	else if (json_is_integer(value))
		text_signed(writer.json, json_integer_value(value), 0);
	else
		write_with_jansson(value, writer.json);
}

void web_write(json_t *value, struct text *json)
{
	write_value(value, (struct writer){ json });
	json_decref(value);
}

void web_output(json_t *value, struct output *output)
{
	write_value(value, (struct writer){ &output->text, output });
}

json_t *web_written(struct text *json)
{
	text_char(json, WRITTEN_MARK);

	json_t *value = json_stringn_nocheck(json->items, json->count);
	json->count = 0;
	return value;
}

json_t *web_seal(json_t *value)
{
	AUTO_TEXT struct text json = { 0 };

	web_write(value, &json);
	return web_written(&json);
}

json_t *web_strings(const struct interner *strings)
{
	AUTO_TEXT struct text json = { 0 };

	text_char(&json, '[');
	for (u32 id = 0; id < interner_count(strings); id++) {
		if (id)
			text_char(&json, ',');
		web_write_string(interner_value(strings, id), interner_size(strings, id), &json);
	}
	text_char(&json, ']');
	return web_written(&json);
}

json_t *web_packed(struct text *packed)
{
	text_add(packed, "\"\"");
	memmove(packed->items + 1, packed->items, packed->count - 2);
	packed->items[0] = '"';
	return web_written(packed);
}

json_t *web_packed_pieces(struct text *pieces, size_t count)
{
	AUTO_TEXT struct text json = { 0 };
	size_t size = sizeof("\"\""); /* with a byte for the mark */

	for (size_t i = 0; i < count; i++)
		size += pieces[i].count;
	vector_reserve(&json, size);
	text_char(&json, '"');
	for (size_t i = 0; i < count; i++) {
		text_bytes(&json, pieces[i].items, pieces[i].count);
		text_deinit(&pieces[i]);
	}
	text_char(&json, '"');
	return web_written(&json);
}
