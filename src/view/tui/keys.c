#include "view/tui/keys.h"

#include <strings.h>

static const struct {
	const char *name;
	int key;
} named_keys[] = {
	{ "Tab", PRESSED_TAB },
	{ "Enter", PRESSED_ENTER },
	{ "Esc", PRESSED_ESCAPE },
	{ "Up", PRESSED_UP },
	{ "Down", PRESSED_DOWN },
	{ "Left", PRESSED_LEFT },
	{ "Right", PRESSED_RIGHT },
	{ "PgUp", PRESSED_PAGE_UP },
	{ "PgDn", PRESSED_PAGE_DOWN },
	{ "Home", PRESSED_HOME },
	{ "End", PRESSED_END },
	{ "Shift-Tab", PRESSED_BACK_TAB },
	{ "Backspace", PRESSED_BACKSPACE },
	{ "F1", PRESSED_F1 },
	{ "Space", ' ' },
};

int keys_take(const char **list)
{
	const char *at = *list;

	array_each (named, named_keys) {
		size_t length = strlen(named->name);

		if (*at == '<' && !strncasecmp(at + 1, named->name, length) &&
		    at[1 + length] == '>') {
			*list += length + 2;
			return named->key;
		}
	}
	*list += *at != '\0';
	return (u8)*at;
}

bool keys_have(const char *list, int key)
{
	while (*list) {
		if (keys_take(&list) == key)
			return true;
	}
	return false;
}

void keys_format(const char *list, struct text *text)
{
	for (const char *start = list; keys_take(&list); start = list) {
		bool is_named = list - start > 1;

		text_bytes(text, start + is_named, list - start - 2L * is_named);
		text_add(text, *list ? ", " : "");
	}
}
