#include "binary/code/objdump.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/file.h"
#include "binary/code/architecture.h"
#include "binary/elf/kcore.h"

/* Lines can be long, as each may name a C++ symbol. */
enum {
	OUTPUT_ALLOWANCE = 16 << 20,
	OUTPUT_PER_BYTE = 256,
	MESSAGE_SIZE = 256,
};

struct child {
	const char *program;
	const char *arguments[10];
	string_vector environment;
	struct arena arena;
	struct text output;
	char message[MESSAGE_SIZE]; /* the first line of its standard error */
};

static void child_deinit(struct child *child)
{
	vector_deinit(&child->environment);
	arena_deinit(&child->arena);
	text_deinit(&child->output);
}

#define AUTO_CHILD __attribute__((cleanup(child_deinit)))

static void child_prepare(struct child *child, const struct code *code, const char *style)
{
	struct arena *arena = &child->arena;
	const char **next = child->arguments + 1;

	*next++ = "-d";
	*next++ = "-z";
	*next++ = "--no-show-raw-insn";
	*next++ = arena_format(arena, "--start-address=0x%" PRIx64, code->address);
	*next++ = arena_format(arena, "--stop-address=0x%" PRIx64,
			       saturating_add(code->address, code->bytes.size));
	if (style) {
		*next++ = "-M";
		*next++ = style;
	}
	/* "--" would not do: a name that starts with '@' is a file of more options even then. */
	*next = arena_format(arena, "%s%s", *code->path == '/' ? "" : "./", code->path);

	for (char **variable = environ; *variable; variable++) {
		if (!string_starts(*variable, "LC_ALL="))
			vector_push(&child->environment, *variable);
	}
	vector_push(&child->environment, "LC_ALL=C");
	vector_push(&child->environment, NULL);
}

/* Returns 0 or an errno. */
static int child_spawn(struct child *child, int output, int errors, pid_t *pid)
{
	posix_spawn_file_actions_t actions;

	child->arguments[0] = child->program;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

	int failure = posix_spawnp(pid, child->program, &actions, NULL, (char **)child->arguments,
				   (char **)child->environment.items);
	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

static void child_read_message(struct child *child, int errors)
{
	char *line = child->message;

	if (pread(errors, line, sizeof(child->message) - 1, 0) > 0) {
		line[strcspn(line, "\n")] = '\0';
		string_make_printable(line);
	}
}

static struct error *child_finish(struct child *child, pid_t pid, int output, size_t limit)
{
	struct error *error = NULL;
	int status = 0;

	if (!file_read_all(output, limit, &child->output)) {
		error = error_from_errno("cannot read its output");
		kill(pid, SIGKILL);
	}
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	if (!error && WIFSIGNALED(status))
		return error_create("it was killed by signal %d", WTERMSIG(status));
	if (!error && WEXITSTATUS(status))
		return error_create("it exited with status %d", WEXITSTATUS(status));
	return error;
}

/* Runs `fallback` instead, if there is one and the program does not exist. */
static struct error *child_run(struct child *child, const char *fallback, size_t limit)
{
	AUTO_CLOSE int errors = file_create_temporary();
	int ends[2];
	pid_t pid;

	if (errors < 0)
		return error_from_errno("cannot create a temporary file");
	if (pipe2(ends, O_CLOEXEC) != 0)
		return error_from_errno("cannot create a pipe");

	AUTO_CLOSE int output = ends[0];
	int failure = child_spawn(child, ends[1], errors, &pid);
	if (failure == ENOENT && fallback) {
		child->program = fallback;
		failure = child_spawn(child, ends[1], errors, &pid);
	}
	close(ends[1]);
	if (failure) {
		errno = failure;
		return error_from_errno("cannot run it");
	}

	struct error *error = child_finish(child, pid, output, limit);
	child_read_message(child, errors);
	return error;
}

/* Returns a temporary file with these contents, or -1. */
static int write_temporary(struct span contents)
{
	int fd = file_create_temporary();

	if (fd < 0 || file_write(fd, contents.bytes, contents.size))
		return fd;
	close(fd);
	return -1;
}

/* Puts code that is in no file, as the kernel's may be, into a core file. Returns -1 on failure. */
static int write_core(const struct code *code)
{
	GElf_Ehdr model = { { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			      BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB, EV_CURRENT },
			    .e_machine = code->machine };
	AUTO_TEXT struct text core = { 0 };

	kcore_format(&model, &(struct kcore_piece){ code->address, code->bytes }, 1, &core);
	return write_temporary((struct span){ (u8 *)core.items, core.count });
}

struct error *objdump_list(const struct disassembler *disassembler, struct disassembly *disassembly)
{
	struct code in_file = *disassembly->code, *code = &in_file;
	bool needs_copy = !code->path || code->file.size;
	AUTO_CLOSE int copy = !needs_copy  ? -1
			      : code->path ? write_temporary(code->file)
					   : write_core(code);
	const char *usual = architecture_find(code->machine)->objdump ?: "objdump";
	AUTO_CHILD struct child child = { .program = disassembler->objdump ?: usual };

	if (needs_copy && copy < 0)
		return error_from_errno("cannot write a temporary file for %s", child.program);
	if (needs_copy)
		code->path = arena_format(&child.arena, "/proc/%d/fd/%d", getpid(), copy);
	child_prepare(&child, code, disassembler->style);

	struct error *cause = child_run(&child, disassembler->objdump ? NULL : "objdump",
					OUTPUT_ALLOWANCE + code->bytes.size * OUTPUT_PER_BYTE);
	text_string(&child.output);
	if (!cause && objdump_parse(child.output.items, disassembly))
		return NULL;

	const char *reason = cause ? cause->message : "it printed no instructions";
	struct error *error = error_create(
		"cannot disassemble %s with %s (%s); name a program such as %s with --objdump",
		disassembly->code->path ?: code->path, child.program,
		*child.message ? child.message : reason, usual);
	error_destroy(cause);
	return error;
}
