#include "cli/command.h"

struct error *command_parse(struct invocation *invocation, const struct option_set *options,
			    bool *done)
{
	const struct command *command = invocation->command;
	struct text *text = &invocation->output.text;

	if (invocation->listed_options) {
		options_list(options, invocation->listed_options);
		*done = true;
		return NULL;
	}
	config_load(&invocation->config, &invocation->notices);
	TRY(options_apply_config(options, &invocation->config, &invocation->notices));
	TRY(options_parse(options, invocation->words, done));
	if (!*done)
		return NULL;
	text_format(text, "perch %s: %s\n\nUsage: perch %s [OPTION...]%s%s\n\n", command->name,
		    command->summary, command->name, *command->operands ? " " : "",
		    command->operands);
	options_print_help(options, text);
	if (command->print_more_help)
		command->print_more_help(text);
	text_add(text, "\nDefaults are in (), keys of ~/.perfconfig in []. --no-OPTION turns a "
		       "switch off.\n");
	return NULL;
}

bool command_uses_color(const struct invocation *invocation, enum switch_state choice)
{
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (choice != SWITCH_UNSET)
		return choice == SWITCH_ON;
	return invocation->stdout_is_terminal && !(no_color && *no_color) && terminal &&
	       !string_equals(terminal, "dumb");
}
