/* The terminal UI's screens, as `--keys` prints them. */
#pragma once

#include "support/test.h"

/*
 * Runs a command such as "report -s sym" with the keys, at 80 by 24. Returns the screen without its
 * last line, and with white space collapsed; the selected line begins with "> ".
 */
const char *screen_after(const char *command, const char *keys);

/* Of the screen last asked for. */
const char *last_line(void);

#define assert_screen(command, keys, expected)                                                     \
	assert_string_equal(screen_after(command, keys), expected)

/* The screen has these lines, one after the other. */
#define assert_shows(command, keys, lines) assert_contains(screen_after(command, keys), lines)

#define assert_says(command, keys, message)                                                        \
	(screen_after(command, keys), assert_contains(last_line(), message))
