#include "cli/terminal/command.h"

#include "cli/options/help.h"

static void print_help(const struct command *command, const struct option_set *options,
		       struct text *text)
{
	text_format(text, "perch %s: %s\n\nUsage: perch %s [OPTION...]%s%s\n\n", command->name,
		    command->summary, command->name, *command->operands ? " " : "",
		    command->operands);
	options_print_help(options, text);
	if (command->print_more_help)
		command->print_more_help(text);
	text_add(text, "\nDefaults are in (), keys of ~/.perfconfig in []. --no-OPTION turns a "
		       "switch off.\n");
}

struct error *command_parse(struct invocation *invocation, const struct option_set *options,
			    bool *done)
{
	if (invocation->listed_options) {
		options_list(options, invocation->listed_options);
		*done = true;
		return NULL;
	}
	config_load(&invocation->config, &invocation->notices);
	TRY(options_apply_config(options, &invocation->config, &invocation->notices));
	return command_parse_more(invocation, options, done);
}

struct error *command_parse_more(struct invocation *invocation, const struct option_set *options,
				 bool *done)
{
	const struct command *command = invocation->command;

	TRY(options_parse(options, invocation->words, done));
	if (*done)
		print_help(command, options, &invocation->output.text);
	else if (invocation->words[0] && command->instead_of_operands)
		return error_create("unexpected '%s': %s", invocation->words[0],
				    command->instead_of_operands);
	return NULL;
}

bool command_has_terminal(const struct invocation *invocation)
{
	const char *name = getenv("TERM");

	return invocation->stdout_is_terminal && name && *name && !string_equals(name, "dumb");
}

bool command_uses_color(const struct invocation *invocation, enum switch_state choice)
{
	const char *no_color = getenv("NO_COLOR");

	if (choice != SWITCH_UNSET)
		return choice == SWITCH_ON;
	return command_has_terminal(invocation) && !(no_color && *no_color);
}

const char *command_find_cache(const struct invocation *invocation, const char *configured,
			       struct arena *arena)
{
	const char *home = getenv("HOME"), *from_environment = getenv("PERF_BUILDID_DIR");

	if (invocation->cache)
		return invocation->cache;
	if (configured)
		return configured;
	if (from_environment)
		return from_environment;
	return home ? arena_format(arena, "%s/.debug", home) : NULL;
}
