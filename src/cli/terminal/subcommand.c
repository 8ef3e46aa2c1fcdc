/* Commands such as `perch mem`, whose work is done by subcommands. */
#include "base/suggest.h"
#include "cli/terminal/command.h"

enum {
	SHORTEST_ABBREVIATION = 3
};

static const struct command *subcommand_named(const struct command *command, const char *word)
{
	for (const struct command *const *one = command->subcommands; *one; one++) {
		if (strlen(word) >= SHORTEST_ABBREVIATION &&
		    string_starts(subcommand_word(*one), word))
			return *one;
	}
	return NULL;
}

static bool takes_file(const char *option)
{
	static const char *const options[] = { "-i", "--input", "-o", "--output" };

	array_each (known, options) {
		if (string_equals(option, *known))
			return true;
	}
	return false;
}

static void print_subcommands(const struct command *command, struct text *text)
{
	text_format(text, "perch %s: %s\n\nUsage: perch %s %s\n\n", command->name, command->summary,
		    command->name, command->operands);
	for (const struct command *const *one = command->subcommands; *one; one++)
		text_format(text, "  %-12s %s\n", subcommand_word(*one), (*one)->summary);
	text_format(text, "\n`perch %s SUBCOMMAND --help` lists the options of a subcommand.\n",
		    command->name);
}

static struct error *refuse(const struct command *command, const char *word)
{
	struct suggestion suggestion = { .typed = word };

	if (*word == '-')
		return error_create("name a subcommand; `perch %s --help` lists them",
				    command->name);
	for (const struct command *const *one = command->subcommands; *one; one++)
		suggestion_offer(&suggestion, subcommand_word(*one));
	return suggestion_error(&suggestion, "subcommand", "");
}

struct error *command_run_subcommand(struct invocation *invocation)
{
	const struct command *command = invocation->command;
	char **words = invocation->words;

	if (invocation->listed_options)
		return NULL;
	if (*words && **words != '-' && !subcommand_named(command, *words))
		return refuse(command, *words);
	for (char **word = words; *word; word++) {
		const struct command *subcommand = subcommand_named(command, *word);

		if (!subcommand || (word > words && takes_file(word[-1])))
			continue;
		memmove(words + 1, words, (word - words) * sizeof(*words));
		invocation->words++;
		invocation->command = subcommand;
		return subcommand->run(invocation);
	}
	if (*words && !string_equals(*words, "-h") && !string_equals(*words, "--help"))
		return refuse(command, *words);
	print_subcommands(command, &invocation->output.text);
	return NULL;
}
