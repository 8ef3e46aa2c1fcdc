#include "view/export/csv.h"

static bool starts_formula(const char *string)
{
	static const char *const signs[] = { "=", "+", "-", "@", "＝", "＋", "－", "＠" };

	string += strspn(string, " \"");
	array_each (sign, signs) {
		if (string_starts(string, *sign))
			return true;
	}
	return false;
}

/*
 * An apostrophe makes a cell text. One is also due after a semicolon, where the spreadsheets of
 * many countries start a new cell, and before an apostrophe, so that a program can undo this.
 */
static void write_string(const char *string, struct text *text)
{
	AUTO_FREE char *printable = string_make_printable(string_copy(string));
	const char *quote = strpbrk(printable, ",;\"") ? "\"" : "";

	text_add(text, quote);
	for (const char *at = printable; *at; at++) {
		if ((at == printable || at[-1] == ';') && (*at == '\'' || starts_formula(at)))
			text_char(text, '\'');
		if (*at == '"')
			text_char(text, '"');
		text_char(text, *at);
	}
	text_add(text, quote);
}

void csv_write_header(json_t *columns, struct text *text)
{
	const char *name, *before = "";
	json_t *unused;

	json_object_foreach(columns, name, unused)
	{
		text_add(text, before);
		write_string(name, text);
		before = ",";
	}
	text_char(text, '\n');
}

static void write_cell(const char *name, json_t *const *objects, struct text *text)
{
	json_t *value = NULL;

	while (*objects && !value)
		value = json_object_get(*objects++, name);
	if (json_is_string(value))
		write_string(json_string_value(value), text);
	else if (value && !json_is_null(value))
		json_write(json_incref(value), text);
}

void csv_write_line(json_t *columns, json_t *const *objects, struct text *text)
{
	const char *name, *before = "";
	json_t *unused;

	json_object_foreach(columns, name, unused)
	{
		text_add(text, before);
		write_cell(name, objects, text);
		before = ",";
	}
	text_char(text, '\n');
}
