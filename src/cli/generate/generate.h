/*
 * What the build makes from the tables of commands and options, so that it cannot drift from them:
 * man pages and shell completion. scripts/generate joins it to the fixed text in packaging/.
 */
#pragma once

#include "cli/options/help.h"
#include "cli/terminal/command.h"

struct manual_page {
	const struct command *command;
	char *title; /* such as "perch-mem-report" */
	option_vector options;
};

struct manual {
	struct manual_page program;	     /* the options before a command, whose name is "" */
	VECTOR(struct manual_page) commands; /* each is followed by its subcommands */
};

/* Whether the page is that of a subcommand of `parent`, or of a command if `parent` is perch. */
static inline bool page_is_under(const struct manual_page *page, const struct command *parent)
{
	const char *name = page->command->name, *space = strchr(name, ' ');
	size_t length = space ? (size_t)(space - name) : 0;

	return strlen(parent->name) == length && string_starts(name, parent->name);
}

/* `what` is "bash", "zsh", a man page such as "perch-top.1", or "pages" for a list of those. */
struct error *generate(const char *what, const struct option_set *program_options,
		       const struct command *const *commands, size_t count, struct text *text);

void generate_program_page(const struct manual *manual, struct text *text);
void generate_command_page(const struct manual *manual, const struct manual_page *page,
			   struct text *text);
void generate_bash(const struct manual *manual, struct text *text);
void generate_zsh(const struct manual *manual, struct text *text);
