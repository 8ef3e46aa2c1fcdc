/* What main() gives every command, and the commands themselves. */
#pragma once

#include <sys/types.h>

#include "base/output.h"
#include "cli/options/options.h"

struct invocation {
	char **argv;  /* the whole command line */
	char **words; /* what follows the command's name; after parsing, its operands */
	const struct command *command;
	struct config config;
	struct notices notices;
	struct output output;
	const char *cache; /* --buildid-dir */
	bool no_pager, quiet;
	bool stdout_is_terminal;
	option_vector *listed_options; /* if set, the command only lists its options there */
	pid_t pager;
	int status; /* to exit with, if there is no error */

	/* After Ctrl-C, a shell leaves its loop or script only if the signal has killed its child.
	 */
	bool ends_by_sigint;
};

struct command {
	const char *name, *operands, *summary;
	struct error *(*run)(struct invocation *invocation);
	void (*print_more_help)(struct text *text); /* may be NULL */
	const char *instead_of_operands; /* if it takes none: what to tell a user who gives one */

	/* NULL ends them. Their names begin with this one's, as in "mem report". */
	const struct command *const *subcommands;
};

extern const struct command report_command, annotate_command, advise_command, script_command,
	record_command, top_command, diff_command, export_command, doctor_command, evlist_command,
	buildid_list_command, buildid_cache_command, archive_command, config_command;

extern const struct command stat_command, list_command, mem_command, c2c_command;

/*
 * The `run` of a command that has subcommands. As in perf, three letters of a subcommand's name are
 * enough, and its options may come before it.
 */
struct error *command_run_subcommand(struct invocation *invocation);

/* The word that names a subcommand, such as "report". */
static inline const char *subcommand_word(const struct command *subcommand)
{
	return strchr(subcommand->name, ' ') + 1;
}

/* `script report gecko`, which is an export under the name that it has in perf. */
extern const struct command gecko_command;

/*
 * Applies the configuration and the command line. Sets *done if nothing more is to be done, because
 * help was asked for.
 */
struct error *command_parse(struct invocation *invocation, const struct option_set *options,
			    bool *done);

/* Applies only the command line, which may be the operands that an earlier call has left. */
struct error *command_parse_more(struct invocation *invocation, const struct option_set *options,
				 bool *done);

/* Whether standard output is a terminal that can do more than print lines. */
bool command_has_terminal(const struct invocation *invocation);
bool command_uses_color(const struct invocation *invocation, enum switch_state choice);

/* The folder of the cache of binaries, or NULL. `configured` is buildid.dir, or NULL. */
const char *command_find_cache(const struct invocation *invocation, const char *configured,
			       struct arena *arena);

/* Sends the output through a pager from here on, if it goes to a terminal. */
void pager_start(struct invocation *invocation);

/* Waits for the user to leave it. The output must have been flushed. */
struct error *pager_finish(struct invocation *invocation);
