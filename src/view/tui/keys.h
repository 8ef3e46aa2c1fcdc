/* Keys as numbers, and as they are written in tables and by users: "a", "<Enter>". */
#pragma once

#include "base/text.h"

/* Any other key is its byte. */
enum {
	PRESSED_NOTHING = 0,
	PRESSED_TAB = '\t',
	PRESSED_ENTER = '\n',
	PRESSED_ESCAPE = '\033',
	PRESSED_UP = 256,
	PRESSED_DOWN,
	PRESSED_LEFT,
	PRESSED_RIGHT,
	PRESSED_PAGE_UP,
	PRESSED_PAGE_DOWN,
	PRESSED_HOME,
	PRESSED_END,
	PRESSED_BACK_TAB,
	PRESSED_BACKSPACE,
	PRESSED_F1,
	PRESSED_INTERRUPT,
};

/* Takes the next key off a list; PRESSED_NOTHING at its end. */
int keys_take(const char **list);

bool keys_have(const char *list, int key);

/* Such as "Enter, m". */
void keys_format(const char *list, struct text *text);
