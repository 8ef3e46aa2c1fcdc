/*
 * The user's terminal, through curses. Keys come from /dev/tty, as standard input may hold the
 * recording. A signal that ends the program first gives the terminal back. One thread only.
 */
#pragma once

#include "base/error.h"
#include "view/tui/screen.h"

struct terminal;

struct error *terminal_open(struct terminal **terminal, bool in_color);
void terminal_close(struct terminal *terminal);

void terminal_measure(struct terminal *terminal, int *width, int *height);

/* Leaves the cursor in the last row, which others may write to until the next call. */
void terminal_show(struct terminal *terminal, const struct screen *screen);

/*
 * PRESSED_NOTHING means that the time is up or that the size has changed. Ctrl-C is a key during
 * the wait; at other times it ends the program.
 */
int terminal_read_key(struct terminal *terminal, int milliseconds);
