/*
 * The tables that completion in bash and zsh reads. Both say what to offer in the same words: a
 * kind, and for the kinds "choice" and "list" the candidates. packaging/ has the code that acts on
 * them.
 */
#include "cli/generate/generate.h"

/* `placeholder` is what the help calls a value, or the operands. */
static const char *kind_of(const char *placeholder)
{
	static const struct {
		const char *part, *kind;
	} kinds[] = {
		{ "FILE", "file" },	{ "FILE...", "file" },	  { "RECORDING", "file" },
		{ "DIR", "directory" }, { "PROGRAM", "program" }, { "COMMAND", "command" },
		{ "USER", "user" },
	};

	array_each (entry, kinds) {
		if (strstr(placeholder, entry->part))
			return entry->kind;
	}
	return "none";
}

static void add_offer(const struct option *row, struct text *text)
{
	if (row->list_items) {
		text_add(text, "list ");
		row->list_items(text);
	} else if (row->choices) {
		text_format(text, "choice %s", row->choices);
	} else if (strspn(row->argument, "abcdefghijklmnopqrstuvwxyz")) {
		text_format(text, "choice %s", row->argument);
	} else {
		text_add(text, kind_of(row->argument));
	}
}

typedef void page_writer(const struct manual_page *page, struct text *text);

/* A shell function that does what `write` writes for the command that is its argument. */
static void add_function(const struct manual *manual, const char *name, page_writer *write,
			 struct text *text)
{
	text_format(text, "\n%s() {\n\tcase $1 in\n\t'')\n", name);
	write(&manual->program, text);
	vector_each (page, &manual->commands) {
		text_format(text, "\t\t;;\n\t'%s')\n", page->command->name);
		write(page, text);
	}
	text_add(text, "\t\t;;\n\tesac\n}\n");
}

/* Sets `operands` to what is offered for them. */
static void add_operands(const struct command *command, struct text *text)
{
	text_format(text, "\t\toperands='%s",
		    command->subcommands ? "subcommand" : kind_of(command->operands));
	for (const struct command *const *one = command->subcommands; one && *one; one++)
		text_format(text, " %s", subcommand_word(*one));
	text_add(text, "'\n");
}

static void add_bash_value(const struct option *row, const char *spelling, struct text *text)
{
	text_format(text, "\t\t\t[%s]='%s ", spelling,
		    row->takes == TAKES_ATTACHED ? "attached"
		    : row->takes == TAKES_VALUE	 ? "needed"
						 : "optional");
	add_offer(row, text);
	text_add(text, "'\n");
}

static void add_bash_page(const struct manual_page *page, struct text *text)
{
	add_operands(page->command, text);
	text_add(text, "\t\toptions='");
	vector_each (row, &page->options) {
		if (row->letter)
			text_format(text, "-%c ", row->letter);
		if (option_can_be_on(row))
			text_format(text, "--%s ", row->name);
		if (option_can_be_off(row))
			text_format(text, "--no-%s ", row->name);
	}
	text_add(text, "'\n\t\tvalues=(\n");
	vector_each (row, &page->options) {
		AUTO_FREE char *name = row->name ? string_format("--%s", row->name) : NULL;

		if (row->takes != TAKES_NOTHING && row->letter)
			add_bash_value(row, (char[]){ '-', row->letter, '\0' }, text);
		if (row->takes != TAKES_NOTHING && name)
			add_bash_value(row, name, text);
	}
	text_add(text, "\t\t)\n");
}

void generate_bash(const struct manual *manual, struct text *text)
{
	text_add(text, "# Completion of perch for bash, generated from its tables of options.\n\n"
		       "_perch_commands='");
	vector_each (page, &manual->commands) {
		if (page_is_under(page, manual->program.command))
			text_format(text, "%s ", page->command->name);
	}
	text_add(text, "'\n");
	add_function(manual, "_perch_table", add_bash_page, text);
}

/* For a place between single quotes, in a specification of _arguments or _describe. */
static void add_zsh_escaped(struct text *text, const char *string)
{
	for (; *string; string++) {
		if (*string == '\'')
			text_add(text, "'\\''");
		else
			text_format(text, "%s%c", strchr("[]:\\", *string) ? "\\" : "", *string);
	}
}

/* `joint` tells zsh how a value may follow. The star lets an option come again. */
static void add_zsh_option(const struct option *row, const char *spelling, const char *joint,
			   struct text *text)
{
	text_format(text, "\t\t\t'*%s%s[", spelling, row->takes == TAKES_NOTHING ? "" : joint);
	add_zsh_escaped(text, row->help);
	text_char(text, ']');
	if (row->takes != TAKES_NOTHING) {
		text_add(text, row->takes == TAKES_VALUE ? ":" : "::");
		add_zsh_escaped(text, row->argument);
		text_add(text, ":{_perch_offer ");
		add_offer(row, text);
		text_char(text, '}');
	}
	text_add(text, "'\n");
}

static void add_zsh_page(const struct manual_page *page, struct text *text)
{
	add_operands(page->command, text);
	text_add(text, "\t\tspecs=(\n");
	vector_each (row, &page->options) {
		AUTO_FREE char *name = row->name ? string_format("--%s", row->name) : NULL;
		bool is_attached = row->takes == TAKES_ATTACHED;

		if (row->letter)
			add_zsh_option(row, (char[]){ '-', row->letter, '\0' },
				       is_attached ? "-" : "+", text);
		if (option_can_be_on(row))
			add_zsh_option(row, name, is_attached ? "=-" : "=", text);
		if (option_can_be_off(row))
			text_format(text, "\t\t\t'*--no-%s[turn off %s]'\n", row->name, name);
	}
	text_add(text, "\t\t)\n");
}

void generate_zsh(const struct manual *manual, struct text *text)
{
	text_add(text, "#compdef perch\n"
		       "# Completion of perch for zsh, generated from its tables of options.\n\n"
		       "local -a commands_of_perch=(\n");
	vector_each (page, &manual->commands) {
		if (!page_is_under(page, manual->program.command))
			continue;
		text_format(text, "\t'%s:", page->command->name);
		add_zsh_escaped(text, page->command->summary);
		text_add(text, "'\n");
	}
	text_add(text, ")\n");
	add_function(manual, "_perch_table", add_zsh_page, text);
}
