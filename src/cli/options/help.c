#include "cli/options/help.h"

enum {
	LINE_WIDTH = 80,
	HELP_COLUMN = 30,
	LIST_COLUMN = 2
};

/* Adds words, breaking lines so that each starts at column `indent`. */
static void wrap(struct text *text, const char *words, int indent)
{
	const char *line_end = text->count ? memrchr(text->items, '\n', text->count) : NULL;
	size_t line = line_end ? (size_t)(line_end + 1 - text->items) : 0;

	for (bool is_first = true; *words; is_first = false) {
		size_t length = strcspn(words, " ");

		if (is_first ? text->count - line >= (size_t)indent
			     : text->count - line + 1 + length > LINE_WIDTH) {
			text_char(text, '\n');
			line = text->count;
		}
		text_pad(text, line, indent - 1);
		text_char(text, ' ');
		text_bytes(text, words, length);
		words += length + strspn(words + length, " ");
	}
	text_char(text, '\n');
}

bool option_can_be_on(const struct option *row)
{
	return row->name && row->parse != option_only_off;
}

bool option_can_be_off(const struct option *row)
{
	return row->name && row->parse && row->parse != option_only_on &&
	       row->takes != TAKES_VALUE && !string_starts(row->name, "no-");
}

void option_format_usage(const struct option *row, struct text *text)
{
	static const char *const around_value[][2] = {
		[TAKES_VALUE] = { " ", "" },
		[TAKES_ATTACHED] = { "[=", "]" },
		[TAKES_OPTIONAL] = { " [", "]" },
	};

	if (row->letter)
		text_format(text, "-%c%s", row->letter, row->name ? ", " : "");
	if (row->name)
		text_format(text, "--%s%s", option_can_be_on(row) ? "" : "no-", row->name);
	if (row->takes != TAKES_NOTHING)
		text_format(text, "%s%s%s", around_value[row->takes][0], row->argument,
			    around_value[row->takes][1]);
}

void options_print_help(const struct option_set *set, struct text *text)
{
	option_vector rows = { 0 };

	options_list(set, &rows);
	vector_each (row, &rows) {
		AUTO_FREE char *help =
			row->config_key ? string_format("%s [%s]", row->help, row->config_key)
					: string_copy(row->help);

		text_add(text, row->letter ? "  " : "      ");
		option_format_usage(row, text);
		wrap(text, help, HELP_COLUMN);
	}
	vector_deinit(&rows);
}

void help_print_list(const char *heading, void (*list_items)(struct text *words), struct text *text)
{
	AUTO_TEXT struct text words = { 0 };

	list_items(&words);
	text_format(text, "\n%s:\n", heading);
	wrap(text, text_string(&words), LIST_COLUMN);
}
