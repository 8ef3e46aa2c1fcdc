#include "cli/commands/input.h"
#include "cli/commands/recorded_builds.h"

struct build_list {
	struct input input;
	bool only_sampled, of_running_kernel;
	build_vector builds;
};

#define AT(member) offsetof(struct build_list, member)

static const struct option rows[] = {
	{ 'H', "with-hits", FLAG(AT(only_sampled)), "list only the binaries that samples touch" },
	{ 'k', "kernel", FLAG(AT(of_running_kernel)), "print the build id of the running kernel" },
	{ 0 },
};

static struct error *print_one(struct build_id id, const char *owner, struct text *text)
{
	if (!id.size)
		return error_create("%s has no build id", owner);
	text_format(text, "%s\n", build_id_format(&id).hex);
	return NULL;
}

static struct error *parse_and_list(struct invocation *invocation, struct build_list *list)
{
	const struct option_table tables[] = { { rows, list },
					       { input_options, &list->input, "input force jobs" },
					       { 0 } };
	struct text *text = &invocation->output.text;
	bool done = false;

	TRY(command_parse(invocation, &(struct option_set){ tables, "m/kernel-maps v/verbose" },
			  &done));
	if (done)
		return NULL;
	if (list->of_running_kernel)
		return print_one(running_kernel_id(), "the running kernel", text);

	elf_files_init();

	struct elf_file *binary =
		list->input.paths.count ? elf_file_open(*vector_last(&list->input.paths)) : NULL;
	if (binary) {
		struct error *error = print_one(binary->build_id, binary->path, text);

		elf_file_close(binary);
		return error;
	}
	TRY(input_open(&list->input, invocation));
	TRY(recorded_builds_list(&list->input.workspace, list->only_sampled, &list->builds));
	vector_each (build, &list->builds)
		recorded_build_print(build, text);
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	struct build_list list = { input_defaults() };
	struct error *error = parse_and_list(invocation, &list);

	vector_deinit(&list.builds);
	input_close(&list.input);
	return error;
}

const struct command buildid_list_command = {
	"buildid-list",
	"",
	"list the build ids of a recording's binaries",
	run,
	.instead_of_operands = "the recording or binary is named with -i",
};
