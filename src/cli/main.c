#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/suggest.h"
#include "cli/generate/generate.h"
#include "version.h"

static const struct command *const commands[] = {
	&report_command,	&annotate_command, &advise_command, &script_command,
	&diff_command,		&export_command,   &top_command,    &record_command,
	&stat_command,		&list_command,	   &mem_command,    &c2c_command,
	&archive_command,	&doctor_command,   &evlist_command, &buildid_list_command,
	&buildid_cache_command, &config_command
};

struct main_options {
	struct invocation invocation;
	bool wants_version;
	const char *generated;
};

#define AT(member) offsetof(struct main_options, member)

static const struct option rows[] = {
	{ 0, "no-pager", FLAG(AT(invocation.no_pager)), "do not page the output" },
	{ 0, "buildid-dir", VALUE("DIR", option_string, AT(invocation.cache)),
	  "perf's cache of binaries (~/.debug)" },
	{ 'v', "version", FLAG(AT(wants_version)), "print the version" },
	{ 0, "generate", VALUE("WHAT", option_string, AT(generated)) },
	{ 0 },
};

static void print_overview(const struct option_set *options, struct text *text)
{
	text_add(text,
		 "perch: a profile analyser that reads perf.data and takes perf's command lines\n\n"
		 "Usage: perch [OPTION...] COMMAND [ARGUMENT...]\n\n");
	array_each (command, commands)
		text_format(text, "  %-13s %s\n", (*command)->name, (*command)->summary);
	text_char(text, '\n');
	options_print_help(options, text);
	text_add(text, "\n`perch COMMAND --help` lists the options of a command.\n");
}

static struct error *find_command(const char *name, const struct command **found)
{
	static const char *const only_in_perf[] = {
		"bench",    "check", "daemon", "data",	"ftrace", "iostat",
		"kallsyms", "kmem",  "kvm",    "kwork", "test",	  "timechart",
		"inject",   "lock",  "probe",  "sched", "trace",
	};
	struct suggestion suggestion = { .typed = name };

	array_each (command, commands) {
		*found = *command;
		if (string_equals(name, (*command)->name))
			return NULL;
		suggestion_offer(&suggestion, (*command)->name);
	}
	array_each (other, only_in_perf) {
		if (string_equals(name, *other))
			return error_create("perf's command '%s' is not supported; `perch --help` "
					    "lists those that are",
					    name);
	}
	return suggestion_error(&suggestion, "command", "");
}

static struct error *dispatch(struct main_options *options)
{
	const struct option_table tables[] = { { rows, options }, { 0 } };
	const struct option_set set = { tables, "p/paginate debug exec-path",
					.stops_at_operand = true };
	struct invocation *invocation = &options->invocation;
	char **words = invocation->words;
	bool wants_help = false;

	TRY(options_parse(&set, words, &wants_help));
	if (options->wants_version || (words[0] && string_equals(words[0], "version"))) {
		text_add(&invocation->output.text, "perch " PERCH_VERSION "\n");
		return NULL;
	}
	if (options->generated)
		return generate(options->generated, &set, commands, ARRAY_SIZE(commands),
				&invocation->output.text);
	if (words[0] && string_equals(words[0], "help")) {
		words[0] = words[1];
		words[1] = words[0] ? "--help" : NULL;
	}
	if (!words[0]) {
		print_overview(&set, &invocation->output.text);
		return NULL;
	}
	TRY(find_command(words[0], &invocation->command));
	invocation->words++;
	return invocation->command->run(invocation);
}

/* A message may quote a recording, so only its line breaks reach the terminal as they are. */
static void say(const char *kind, char *message)
{
	fprintf(stderr, "perch: %s", kind);
	for (char *line; (line = strsep(&message, "\n"));)
		fprintf(stderr, "%s\n", string_make_printable(line));
}

static void say_notice(const struct notice *notice)
{
	AUTO_FREE char *text = notice_text(notice);

	say("", text);
}

/* Regressions come last, where they are seen. */
static void say_notices(const struct notices *notices, bool quiet)
{
	struct notices shown = { 0 };

	notices_condense(&shown, notices);
	vector_each (notice, &shown.all) {
		if (notice->kind != NOTICE_REGRESSION && !quiet)
			say_notice(notice);
	}
	vector_each (notice, &shown.all) {
		if (notice->kind == NOTICE_REGRESSION)
			say_notice(notice);
	}
	notices_deinit(&shown);
}

static int finish(struct invocation *invocation, struct error *error)
{
	error = error_first(error, output_finish(&invocation->output));
	error = error_first(error, pager_finish(invocation));

	say_notices(&invocation->notices, invocation->quiet);
	if (error)
		say("error: ", error->message);

	int status = error ? EXIT_FAILURE : invocation->status;
	error_destroy(error);
	notices_deinit(&invocation->notices);
	config_deinit(&invocation->config);
	if (invocation->ends_by_sigint) {
		signal(SIGINT, SIG_DFL);
		raise(SIGINT);
	}
	return status;
}

int main(int argc, char **argv)
{
	AUTO_FREE char **words =
		memcpy(NEW_ARRAY(char *, argc + 1), argv + 1, MAX(argc - 1, 0) * sizeof(*argv));
	struct main_options options = {
		.invocation = { .argv = argv,
				.words = words,
				.output.fd = STDOUT_FILENO,
				.stdout_is_terminal = isatty(STDOUT_FILENO) },
	};

	memory_tune();
	signal(SIGPIPE, SIG_IGN);
	return finish(&options.invocation, dispatch(&options));
}
