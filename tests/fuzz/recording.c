/*
 * A perf.data file, through a whole command. The file's last byte chooses which, so add new
 * commands at the end of the list, where they leave the corpus its meaning. A byte beyond the list
 * runs nothing, since wrapping around would choose another command whenever the list grows.
 */
#include <fcntl.h>
#include <sys/mman.h>

#include "base/file.h"
#include "cli/commands/mem/mem.h"
#include "fuzz/fuzz.h"

/* No file that the recording names is looked at. */
#define SEALED " --jobs 1 --symfs /proc/self/fdinfo --kallsyms /dev/null -i /proc/self/fd/%d"

static const struct {
	const struct command *command;
	const char *options;
} runs[] = {
	{ &report_command, "--header -I --hybrid-merge" },
	{ &script_command, "--show-task-events --show-mmap-events --show-lost-events" },
	{ &report_command, "-H -s comm,cpu,time,dso,srcline --group" },
	{ &report_command, "--mem-mode --format json" },
	{ &report_command, "--total-cycles" },
	{ &report_command, "--branch-history" },
	{ &report_command, "--keys <Enter>EgGq<Down>cqi" },
	{ &report_command, "--html -" },
	{ &export_command, "--format pprof" },
	{ &script_command, "-F +brstacksym,+srcline" },
	{ &doctor_command, "" },
	{ &report_command, "--stdio --wall -s state,waker,sym" },
	{ &report_command, "--waits --format json" },
	{ &report_command, "--timeline" },
	{ &report_command, "--timeline=heat" },
	{ &export_command, "--format firefox --wall" },
	{ &export_command, "--format chrome" },
	{ &report_command, "-D" },
	{ &script_command, "-D" },
	{ &c2c_report_command, "--show-all -NN -c pid,tid,iaddr" },
};

/* libtraceevent leaks a few bytes of each format that it cannot parse. */
const char *leaks_of_others(void) __asm__("__lsan_default_suppressions");
const char *leaks_of_others(void)
{
	return "leak:libtraceevent.so";
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	size_t choice = size ? bytes[size - 1] : 0;

	if (choice >= ARRAY_SIZE(runs))
		return 0;

	AUTO_CLOSE int file = memfd_create("recording", MFD_CLOEXEC);
	AUTO_CLOSE int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct arena arena = { 0 };
	const char *line = arena_format(&arena, "%s" SEALED, runs[choice].options, file);
	struct invocation invocation = { .words = (char **)arena_split(&arena, line, " "),
					 .command = runs[choice].command,
					 .output.fd = nowhere };

	if (nowhere < 0 || !file_write(file, bytes, size))
		abort();
	setenv("PERF_CONFIG", "/dev/null", true);
	error_destroy(invocation.command->run(&invocation));
	error_destroy(output_finish(&invocation.output));
	notices_deinit(&invocation.notices);
	config_deinit(&invocation.config);
	arena_deinit(&arena);
	return 0;
}
