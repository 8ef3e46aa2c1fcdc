/*
 * Command-line options as perf takes them: bundled letters, abbreviations and --no- forms. One row
 * of a table gives an option its parsing, its help, its configuration key, its part of a man page
 * and its completion.
 */
#pragma once

#include "base/text.h"
#include "cli/config/config.h"

struct option_value {
	const char *text; /* NULL if none was given */
	bool negated;	  /* by --no-, or by a false setting */
	bool from_config;
	const char *choices; /* those of the row */
};

/* `target` is the member that the row points to. */
typedef struct error *option_parser(void *target, const struct option_value *value);

enum option_takes {
	TAKES_NOTHING,
	TAKES_VALUE,
	TAKES_ATTACHED, /* only as in --name=value */
	TAKES_OPTIONAL, /* the next word too, unless it begins with a dash */
};

struct option {
	char letter;	  /* or 0 */
	const char *name; /* NULL for a row that is only a letter or a configuration key */
	enum option_takes takes;
	const char *argument; /* what the help calls the value */
	option_parser *parse;
	size_t offset;
	const char *help; /* NULL leaves it out of the help */
	const char *config_key;
	bool yields; /* an abbreviation that also fits a row without this means that row */
	bool config_is_strict; /* a bad value there is an error, not ignored with a notice */
	bool takes_more;       /* each word up to the next option is a further value */

	/*
	 * What a shell offers for the value, with spaces between: one of `choices`, or a list of
	 * the words that `list_items` adds. Without either, it goes by `argument`, such as FILE.
	 * A parser that calls option_pick() takes just those choices.
	 */
	const char *choices;
	void (*list_items)(struct text *words);
};

typedef VECTOR(struct option) option_vector;

/* The middle of a row. */
#define FLAG(offset) TAKES_NOTHING, NULL, option_flag, offset
#define SWITCH(parse, offset) TAKES_NOTHING, NULL, parse, offset
#define VALUE(argument, parse, offset) TAKES_VALUE, argument, parse, offset

/* For a switch whose default depends on something else. */
enum switch_state {
	SWITCH_UNSET,
	SWITCH_ON,
	SWITCH_OFF
};

/* The choices are in the order of enum switch_state. */
#define COLOR_ROW(offset)                                                                          \
	{                                                                                          \
		0, "stdio-color", TAKES_OPTIONAL, "WHEN", option_color, offset,                    \
			"always, never or auto (auto)", "color.ui", .choices = "auto always never" \
	}

#define SHORT_NAMES_ROW(offset)                                                                    \
	{                                                                                          \
		0, "short-names", FLAG(offset), "in text, shorten long C++ and Rust names"         \
	}

option_parser option_switch;	/* enum switch_state */
option_parser option_color;	/* enum switch_state; see COLOR_ROW */
option_parser option_is_second; /* bool: whether it is the second of two choices */
option_parser option_percent;	/* double */
option_parser option_flag;	/* bool */
option_parser option_string;	/* const char * */
option_parser option_strings;	/* string_vector, for an option that may come again */
option_parser option_unsigned;	/* u64 */
option_parser option_numbers;	/* struct number_set */
option_parser option_names;	/* struct name_set */
option_parser option_accepted;	/* for what makes no difference here */
option_parser option_only_on;	/* for what is always so: the --no- form is refused */
option_parser option_only_off;	/* for what is never so: only the --no- form is taken */

/* The position of the first choice that begins with the word, or -1. NULL ends the choices. */
int option_choose(const char *word, const char *const *choices);

/* The same among the choices of the option's row. On failure *position is left alone. */
struct error *option_pick(const struct option_value *value, int *position);

/* Fails if the option was negated, which only a switch can be. */
struct error *option_needs_text(const struct option_value *value);

/* Rows, ending with one that has no parser, and the struct that their offsets are into. */
struct option_table {
	const struct option *rows;
	void *target;
	const char *only; /* the rows to take, by name or else configuration key; NULL for all */
};

struct option_set {
	const struct option_table *tables; /* ending with one that has no rows */
	const char *unsupported; /* perf's options that are refused, such as "b/branch-stack tui" */
	bool stops_at_operand;	 /* what follows the first operand is a command of its own */
};

struct error *options_apply_config(const struct option_set *set, const struct config *config,
				   struct notices *notices);

/* Moves the operands to the front of `words`, with NULL after them. Stops at -h or --help. */
struct error *options_parse(const struct option_set *set, char **words, bool *wants_help);

/* Adds copies of the rows that have help. A letter stays only with the row that it leads to. */
void options_list(const struct option_set *set, option_vector *listed);
