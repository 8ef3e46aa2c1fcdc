#include "cli/commands/mem/mem.h"

static const struct command *const subcommands[] = { &c2c_record_command, &c2c_report_command,
						     NULL };

const struct command c2c_command = { "c2c", "SUBCOMMAND [ARGUMENT...]",
				     "find the cache lines that threads contend for",
				     command_run_subcommand, .subcommands = subcommands };
