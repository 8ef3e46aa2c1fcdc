#include "view/format/json.h"

#include <math.h>

#include "view/format/unicode.h"

enum {
	/* With ASCII alone, no name can steer a terminal. */
	DUMP_FLAGS = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY | JSON_REAL_PRECISION(10)
};

static void *allocate(size_t size)
{
	return memory_resize(NULL, size, 1);
}

void json_init(void)
{
	json_set_alloc_funcs(allocate, free);
}

json_t *json_of_bytes(const char *bytes, size_t size)
{
	AUTO_TEXT struct text valid = { 0 };

	text_unicode_bytes(&valid, bytes, size);
	return json_stringn_nocheck(text_string(&valid), valid.count);
}

json_t *json_of_string(const char *string)
{
	return json_of_bytes(string, strlen(string));
}

json_t *json_of_path(const char *path)
{
	AUTO_TEXT struct text name = { 0 };

	text_unicode(&name, path);
	return json_stringn(text_string(&name), name.count);
}

json_t *json_of_count(u64 count)
{
	return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

json_t *json_of_rounded(double number)
{
	return fabs(number) < 0x1p63 ? json_integer(llround(number)) : json_of_real(number);
}

json_t *json_of_real(double number)
{
	return isfinite(number) ? json_real(number) : json_null();
}

void json_put(json_t *object, const char *name, json_t *value)
{
	json_object_set_new(object, name, value);
}

static int append(const char *bytes, size_t size, void *text)
{
	text_bytes(text, bytes, size);
	return 0;
}

static void dump(json_t *value, size_t more_flags, struct text *text)
{
	json_dump_callback(value, append, text, DUMP_FLAGS | more_flags);
	json_decref(value);
}

void json_write(json_t *value, struct text *text)
{
	dump(value, 0, text);
}

void json_open_list(json_t *members, const char *name, struct text *text)
{
	text_char(text, '{');
	dump(members, JSON_EMBED, text);
	text_format(text, ",\"%s\":[", name);
}

void json_start_item(size_t index, struct text *text)
{
	text_add(text, index ? ",\n" : "\n");
}

void json_close_list(json_t *members, struct text *text)
{
	text_add(text, members ? "\n]," : "\n]");
	if (members)
		dump(members, JSON_EMBED, text);
	text_char(text, '}');
}

json_t *json_of_notices(const struct notices *notices)
{
	json_t *texts = json_array();
	struct notices shown = { 0 };

	notices_condense(&shown, notices);
	vector_each (notice, &shown.all) {
		AUTO_FREE char *text = notice_text(notice);

		if (notice->kind != NOTICE_REGRESSION)
			json_array_append_new(texts, json_of_string(text));
	}
	notices_deinit(&shown);
	return texts;
}
