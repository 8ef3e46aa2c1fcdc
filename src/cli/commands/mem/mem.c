#include "cli/commands/mem/mem.h"

#include "capture/memory_events.h"

struct error *option_memory_operations(void *target, const struct option_value *value)
{
	static const char *const names[] = { "loads", "stores", NULL };
	AUTO_ARENA struct arena arena = { 0 };
	unsigned *operations = target;

	TRY(option_needs_text(value));
	*operations = 0;
	for (const char **word = arena_split(&arena, value->text, ", "); *word; word++) {
		int choice = option_choose(*word, names);

		if (choice < 0)
			return error_create("'%s' is neither load nor store", *word);
		*operations |= choice ? MEMORY_STORES : MEMORY_LOADS;
	}
	return NULL;
}

static const struct command *const subcommands[] = { &mem_record_command, &mem_report_command,
						     NULL };

const struct command mem_command = { "mem", "SUBCOMMAND [ARGUMENT...]",
				     "profile the accesses to memory", command_run_subcommand,
				     .subcommands = subcommands };
