#include "view/tui/terminal.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/mapped_file.h"
#include "view/tui/keys.h"

enum {
	ESCAPE_DELAY_MS = 25,
	RICH_MARK_COLOR = 53
};

static const int fatal_signals[] = { SIGINT,  SIGTERM, SIGHUP, SIGQUIT, SIGABRT,
				     SIGSEGV, SIGBUS,  SIGFPE, SIGILL };

struct terminal {
	SCREEN *curses;
	FILE *keyboard;
	bool in_color, takes_mouse;
	VECTOR(int) mouse_keys; /* that are still to be given out, the earliest last */
	struct sigaction earlier_actions[ARRAY_SIZE(fatal_signals)];
};

static const struct {
	short color, richer_color; /* for terminals with 8 and with 256 colours */
	attr_t attributes;
} looks[INKS] = {
	[INK_PLAIN] = { -1, -1 },
	[INK_HOT] = { COLOR_RED, COLOR_RED },
	[INK_WARM] = { COLOR_GREEN, COLOR_GREEN },
	[INK_FAINT] = { COLOR_CYAN, 244 },
	[INK_STRONG] = { -1, -1, A_BOLD },
	[INK_NOTICE] = { COLOR_YELLOW, 172, A_BOLD },
	[INK_BOX] = { COLOR_YELLOW, 215, A_REVERSE },
	[INK_BOX_DARKER] = { COLOR_YELLOW, 209, A_REVERSE },
	[INK_BOX_LIGHTER] = { COLOR_YELLOW, 222, A_REVERSE },
	[INK_BOX_KERNEL] = { COLOR_CYAN, 110, A_REVERSE },
	[INK_BOX_THREAD] = { COLOR_GREEN, 151, A_REVERSE },
	[INK_BOX_FOUND] = { COLOR_MAGENTA, 213, A_REVERSE | A_BOLD | A_UNDERLINE },
	[INK_BOX_CHOSEN] = { -1, -1, A_BOLD | A_UNDERLINE },
	[INK_BOX_OFF_CPU] = { COLOR_BLUE, 75, A_REVERSE },
	[INK_BOX_OFF_CPU_DARKER] = { COLOR_BLUE, 69, A_REVERSE },
	[INK_BOX_OFF_CPU_LIGHTER] = { COLOR_BLUE, 111, A_REVERSE },
	[INK_CURSOR] = { -1, -1, A_REVERSE },
	[INK_RUNNING] = { COLOR_GREEN, 71 },
	[INK_SECOND_CORE] = { COLOR_CYAN, 38 },
	[INK_THIRD_CORE] = { COLOR_YELLOW, 178 },
	[INK_RUNNABLE] = { COLOR_RED, 202 },
	[INK_BLOCKED] = { COLOR_BLUE, 69 },
	[INK_HEAT] = { COLOR_YELLOW, 179 },
	[INK_HEAT + 1] = { COLOR_YELLOW, 214 },
	[INK_HEAT + 2] = { COLOR_RED, 202 },
	[INK_HEAT_HOTTEST] = { COLOR_RED, 160 },
};

static volatile sig_atomic_t is_waiting, was_interrupted;

static void on_fatal_signal(int number, siginfo_t *cause, void *context)
{
	if (is_waiting && number == SIGINT) {
		was_interrupted = true;
		return;
	}
	endwin(); /* NOLINT(*-signal-handler,cert-sig30-c): curses does the same in its own */
	if (number == SIGBUS || number == SIGSEGV)
		mapped_files_explain(cause);
	signal(number, SIG_DFL);
	raise(number);
}

static void catch_fatal_signals(struct sigaction *earlier_actions)
{
	const struct sigaction action = { .sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO };

	mapped_files_guard(); /* so that it does not replace these handlers later */
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &action, &earlier_actions[i]);
}

static void restore_fatal_signals(const struct sigaction *earlier_actions)
{
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &earlier_actions[i], NULL);
}

/* A box is black on its colour, whatever the terminal's own background is. */
static void mix_colors(void)
{
	bool is_rich = COLORS >= 256;

	for (int ink = INK_PLAIN + 1; ink < INKS; ink++) {
		bool is_marked = ink >= INK_MARKED && ink <= INK_MARKED_BLOCKED;
		int plain = is_marked ? ink - INK_MARKED + INK_RUNNING : ink;
		int color = is_rich ? looks[plain].richer_color : looks[plain].color,
		    background = -1;

		if (is_marked)
			background = is_rich ? RICH_MARK_COLOR : COLOR_MAGENTA;
		else if (looks[ink].attributes & A_REVERSE && color >= 0)
			background = COLOR_BLACK;
		init_pair((short)ink, (short)color, (short)background);
	}
}

struct error *terminal_open(struct terminal **terminal, bool in_color)
{
	FILE *keyboard = fopen("/dev/tty", "re");

	if (!keyboard)
		return error_from_errno("cannot read keys from /dev/tty");

	/* This comes first, because curses installs handlers of its own where it finds none. */
	struct terminal opened = { .keyboard = keyboard };
	catch_fatal_signals(opened.earlier_actions);
	opened.curses = newterm(NULL, stdout, keyboard);
	if (!opened.curses) {
		restore_fatal_signals(opened.earlier_actions);
		fclose(keyboard);
		return error_create("the terminal that TERM names is not known");
	}
	cbreak();
	noecho();
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	mouseinterval(0);
	opened.in_color =
		in_color && has_colors() && start_color() == OK && use_default_colors() == OK;
	if (opened.in_color)
		mix_colors();
	*terminal = NEW(struct terminal);
	**terminal = opened;
	return NULL;
}

void terminal_close(struct terminal *terminal)
{
	endwin();
	restore_fatal_signals(terminal->earlier_actions);
	delscreen(terminal->curses);
	fclose(terminal->keyboard);
	vector_deinit(&terminal->mouse_keys);
	free(terminal);
}

bool terminal_has_color(const struct terminal *terminal)
{
	return terminal->in_color;
}

/*
 * Asks for the size each time, because no SIGWINCH reports a resize while the program is stopped.
 */
void terminal_measure(struct terminal *terminal, int *width, int *height)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 &&
	    is_term_resized(size.ws_row, size.ws_col))
		resizeterm(size.ws_row, size.ws_col);
	*width = COLS;
	*height = LINES;
}

static void show_cell(const struct terminal *terminal, struct cell cell, enum row_look look)
{
	attr_t of_row = (attr_t[]){ A_NORMAL, A_REVERSE | A_BOLD, A_REVERSE, A_NORMAL }[look];
	enum ink ink = of_row == A_NORMAL ? cell.ink : INK_PLAIN;

	attr_set(looks[ink].attributes | of_row, (short)(terminal->in_color ? ink : 0), NULL);
	if (cell.character)
		addnwstr(&cell.character, 1);
}

void terminal_show(struct terminal *terminal, const struct screen *screen)
{
	const mmask_t buttons = BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON3_PRESSED |
				BUTTON3_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED;

	if (screen->takes_mouse != terminal->takes_mouse)
		mousemask(screen->takes_mouse ? buttons : 0, NULL);
	terminal->takes_mouse = screen->takes_mouse;
	for (int row = 0; row < screen->height; row++) {
		move(row, 0);
		for (int column = 0; column < screen->width; column++)
			show_cell(terminal, screen->cells.items[row * screen->width + column],
				  screen->looks.items[row]);
	}
	wredrawln(stdscr, screen->height - 1, 1);
	move(screen->height - 1, screen->caret);
	curs_set(screen->caret > 0);
	refresh();
}

static int translate_mouse(MEVENT event)
{
	if (event.bstate & (BUTTON1_PRESSED | BUTTON1_RELEASED))
		return key_of_mouse(
			(struct mouse){ event.bstate & BUTTON1_RELEASED, event.x, event.y });
	if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
		return event.bstate & BUTTON4_PRESSED ? PRESSED_UP : PRESSED_DOWN;
	return event.bstate & BUTTON3_PRESSED ? 'u' : PRESSED_NOTHING;
}

/* For events that arrive together curses gives one key, and then the latest event first. */
static void gather_mouse_keys(struct terminal *terminal)
{
	for (MEVENT event; getmouse(&event) == OK;) {
		if (translate_mouse(event))
			vector_push(&terminal->mouse_keys, translate_mouse(event));
	}
}

static int translate(int code)
{
	static const struct {
		int code, key;
	} translations[] = {
		{ KEY_UP, PRESSED_UP },		{ KEY_DOWN, PRESSED_DOWN },
		{ KEY_LEFT, PRESSED_LEFT },	{ KEY_RIGHT, PRESSED_RIGHT },
		{ KEY_PPAGE, PRESSED_PAGE_UP }, { KEY_NPAGE, PRESSED_PAGE_DOWN },
		{ KEY_HOME, PRESSED_HOME },	{ KEY_END, PRESSED_END },
		{ KEY_BTAB, PRESSED_BACK_TAB }, { KEY_F(1), PRESSED_F1 },
		{ KEY_ENTER, PRESSED_ENTER },	{ KEY_BACKSPACE, PRESSED_BACKSPACE },
		{ '\b', PRESSED_BACKSPACE },	{ '\177', PRESSED_BACKSPACE },
	};

	array_each (translation, translations) {
		if (translation->code == code)
			return translation->key;
	}
	return code > 0 && code <= UINT8_MAX ? code : PRESSED_NOTHING;
}

static bool has_hung_up(const struct terminal *terminal)
{
	struct pollfd keyboard = { fileno(terminal->keyboard) };

	return poll(&keyboard, 1, 0) > 0;
}

int terminal_read_key(struct terminal *terminal, int milliseconds)
{
	int code = KEY_MOUSE;

	if (!terminal->mouse_keys.count) {
		timeout(milliseconds);
		is_waiting = true;
		code = getch();
		is_waiting = false;
		if (code == KEY_MOUSE)
			gather_mouse_keys(terminal);
	}
	if (was_interrupted || has_hung_up(terminal))
		return PRESSED_INTERRUPT;
	return terminal->mouse_keys.count ? terminal->mouse_keys.items[--terminal->mouse_keys.count]
					  : translate(code);
}
