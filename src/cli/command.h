/* What main() gives every command, and the commands themselves. */
#pragma once

#include <sys/types.h>

#include "base/output.h"
#include "cli/options.h"

#define PERCH_VERSION "0.1.0"

struct invocation {
	char **argv;  /* the whole command line */
	char **words; /* what follows the command's name; after parsing, its operands */
	const struct command *command;
	struct config config;
	struct notices notices;
	struct notices verdicts; /* the reasons for `status`, which are told even with -q */
	struct output output;
	const char *cache; /* --buildid-dir */
	bool no_pager, quiet;
	bool stdout_is_terminal;
	option_vector *listed_options; /* if set, the command only lists its options there */
	pid_t pager;
	int status; /* to exit with, if there is no error */
};

struct command {
	const char *name, *operands, *summary;
	struct error *(*run)(struct invocation *invocation);
	void (*print_more_help)(struct text *text); /* may be NULL */
};

extern const struct command report_command, annotate_command, script_command, record_command,
	top_command, diff_command, export_command, doctor_command, evlist_command,
	buildid_list_command, config_command;

/* Applies the configuration and the command line. Sets *done if help was asked for, and printed. */
struct error *command_parse(struct invocation *invocation, const struct option_set *options,
			    bool *done);

bool command_uses_color(const struct invocation *invocation, enum switch_state choice);

/* Sends the output through a pager from here on, if it goes to a terminal. */
void pager_start(struct invocation *invocation);

/* Waits for the user to leave it. The output must have been flushed. */
struct error *pager_finish(struct invocation *invocation);
