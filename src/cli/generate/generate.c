#include "cli/generate/generate.h"

static const struct command program = {
	"", "COMMAND [ARGUMENT...]",
	"a profile analyser that reads perf.data and takes perf's command lines"
};

/* No table has it, and it needs no parser. */
static const struct option help_row = { 'h', "help", .help = "list the options" };

/* A command puts its tables together as it starts, so it is started, and asked only for help. */
static struct error *list_options(struct manual_page *page)
{
	char *words[] = { "--help", NULL };
	struct invocation invocation = { .argv = words,
					 .words = words,
					 .command = page->command,
					 .output.fd = -1,
					 .listed_options = &page->options };

	TRY(page->command->run(&invocation));
	vector_push(&page->options, help_row);
	return output_finish(&invocation.output);
}

/* Adds the command, and then its subcommands. */
static struct error *add_pages(struct manual *manual, const struct command *command)
{
	char *title = string_format("perch-%s", command->name), *space = strchr(title, ' ');

	if (space)
		*space = '-';
	vector_push(&manual->commands, { command, title });
	TRY(list_options(vector_last(&manual->commands)));
	for (const struct command *const *one = command->subcommands; one && *one; one++)
		TRY(add_pages(manual, *one));
	return NULL;
}

static struct error *generate_page(const struct manual *manual, const char *name, struct text *text)
{
	vector_each (page, &manual->commands) {
		AUTO_FREE char *own = string_format("%s.1", page->title);

		if (string_equals(name, own)) {
			generate_command_page(manual, page, text);
			return NULL;
		}
	}
	return error_create("--generate: '%s' is none of bash, zsh, pages and the name of a page",
			    name);
}

static void list_pages(const struct manual *manual, struct text *text)
{
	text_add(text, "perch.1\n");
	vector_each (page, &manual->commands)
		text_format(text, "%s.1\n", page->title);
}

static struct error *generate_from(const struct manual *manual, const char *what, struct text *text)
{
	static const struct {
		const char *name;
		void (*generate)(const struct manual *manual, struct text *text);
	} generators[] = {
		{ "bash", generate_bash },
		{ "zsh", generate_zsh },
		{ "pages", list_pages },
		{ "perch.1", generate_program_page },
	};

	array_each (generator, generators) {
		if (string_equals(what, generator->name)) {
			generator->generate(manual, text);
			return NULL;
		}
	}
	return generate_page(manual, what, text);
}

struct error *generate(const char *what, const struct option_set *program_options,
		       const struct command *const *commands, size_t count, struct text *text)
{
	struct manual manual = { .program = { &program, "perch" } };
	struct error *error = NULL;

	options_list(program_options, &manual.program.options);
	vector_push(&manual.program.options, help_row);
	for (size_t i = 0; i < count && !error; i++)
		error = add_pages(&manual, commands[i]);
	if (!error)
		error = generate_from(&manual, what, text);

	vector_each (page, &manual.commands) {
		free(page->title);
		vector_deinit(&page->options);
	}
	vector_deinit(&manual.commands);
	vector_deinit(&manual.program.options);
	return error;
}
