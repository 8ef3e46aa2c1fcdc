#include "capture/jcmd.h"

#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/find/process_files.h"
#include "capture/system_files.h"

struct jvm_facts {
	s32 pid;
	const char *launcher; /* the path of its program */
	const char *home;     /* what precedes "bin/java" in that path */
	uid_t user;
	gid_t group;
};

/* Returns the number that is this many words after a label of /proc/PID/status, or else 0. */
static u64 status_number(const char *status, const char *label, int words, int base)
{
	char *at = strstr(status, label);
	u64 number = 0;

	for (at = at ? at + strlen(label) : NULL; at && words--;)
		number = strtoull(at, &at, base);
	return number;
}

static bool has_thread_named(struct arena *arena, s32 pid, const char *wanted)
{
	for (const char **tid = system_list(arena, "/proc/%d/task", pid); *tid; tid++) {
		const char *name = system_read(arena, "/proc/%d/task/%s/comm", pid, *tid);

		if (name && string_equals(name, wanted))
			return true;
	}
	return false;
}

/* A program that only embeds a JVM may have its own use for the signal. */
static bool find_home(struct jvm_facts *jvm, struct arena *arena, const char *maps)
{
	AUTO_FREE char *launcher =
		process_link_target(arena_format(arena, "/proc/%d/exe", jvm->pid));

	if (!launcher)
		return false;

	int length = (int)(path_base(launcher) - launcher) - (int)strlen("bin/");
	if (length < 1 || !string_starts(launcher + length - 1, "/bin/"))
		return false;
	jvm->launcher = arena_string(arena, launcher);
	jvm->home = arena_format(arena, "%.*s", length, launcher);

	const char *libraries = arena_format(arena, " %slib/", jvm->home);
	for (char *rest = arena_string(arena, maps), *line; (line = string_next_line(&rest));) {
		if (strstr(line, libraries) && string_starts(path_base(line), "libjvm.so"))
			return true;
	}
	return false;
}

static struct error *examine(struct jvm_facts *jvm, struct arena *arena)
{
	const char *status = system_read(arena, "/proc/%d/status", jvm->pid);
	const char *maps = system_read(arena, "/proc/%d/maps", jvm->pid);

	if (!status || !maps)
		return error_create("it cannot be examined");
	jvm->user = status_number(status, "\nUid:", 2, 10);
	jvm->group = status_number(status, "\nGid:", 2, 10);
	if (geteuid() && geteuid() != jvm->user)
		return error_create("it belongs to another user");
	if (!find_home(jvm, arena, maps))
		return error_create("it is embedded in another program");
	if (strcasestr(status, "\nState:\tT"))
		return error_create("it is stopped");
	if (!(status_number(status, "\nSigCgt:", 1, 16) & BIT(SIGQUIT - 1)) ||
	    !has_thread_named(arena, jvm->pid, "Signal Dispatch"))
		return error_create("it does not listen for jcmd's signal");
	/* jcmd looks there before it signals. A JVM that forbids attaching would dump its threads.
	 */
	if (!strstr(maps, "/hsperfdata_"))
		return error_create("it does not publish whether it may be attached to");
	return NULL;
}

/* In a sticky folder such as /tmp, others cannot replace what is not theirs. */
static bool is_safe_from_others(const char *path)
{
	mode_t by_others = S_IWOTH | (geteuid() ? 0 : S_IWGRP);
	struct stat status;

	return lstat(path, &status) == 0 && (!status.st_uid || status.st_uid == geteuid()) &&
	       (!(status.st_mode & by_others) ||
		(S_ISDIR(status.st_mode) && status.st_mode & S_ISVTX));
}

/* Returns the path without its links, or NULL unless it is a program that only we can change. */
static const char *trusted_program(struct arena *arena, const char *path)
{
	AUTO_FREE char *real = path[0] == '/' ? realpath(path, NULL) : NULL;

	if (!real || access(real, X_OK) != 0)
		return NULL;

	const char *program = arena_string(arena, real);
	for (char *slash; (slash = strrchr(real, '/')); *slash = '\0') {
		if (!is_safe_from_others(real))
			return NULL;
	}
	return program;
}

/* The paths of a JVM in a container mean nothing here. */
static bool has_our_files(const struct jvm_facts *jvm, struct arena *arena)
{
	struct stat running, named;

	return stat(arena_format(arena, "/proc/%d/exe", jvm->pid), &running) == 0 &&
	       stat(jvm->launcher, &named) == 0 && running.st_dev == named.st_dev &&
	       running.st_ino == named.st_ino;
}

static const char *find_program(const struct jvm_facts *jvm, struct arena *arena)
{
	const char *program = NULL;

	if (has_our_files(jvm, arena))
		program = trusted_program(arena, arena_format(arena, "%sbin/jcmd", jvm->home));
	for (const char **folder = arena_split(arena, getenv("PATH") ?: "", ":");
	     *folder && !program; folder++)
		program = trusted_program(arena, arena_format(arena, "%s/jcmd", *folder));
	return program;
}

static bool become_user_of(const struct jvm_facts *jvm)
{
	return geteuid() == jvm->user ||
	       (setgroups(0, NULL) == 0 && setresgid(jvm->group, jvm->group, jvm->group) == 0 &&
		setresuid(jvm->user, jvm->user, jvm->user) == 0);
}

/* It gets none of our files, nor the variables that would give it the options of the user's JVMs.
 */
static _Noreturn void run(const struct jvm_facts *jvm, const char *program, const char *pid)
{
	int null = open("/dev/null", O_RDWR);

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	closefrom(STDERR_FILENO + 1);
	if (null >= 0 && setsid() >= 0 && chdir("/") == 0 && become_user_of(jvm))
		execle(program, program, pid, "Compiler.perfmap", NULL,
		       (char *[]){ "PATH=/usr/bin:/bin", NULL });
	_exit(EXIT_FAILURE);
}

struct error *jcmd_start(struct jcmd *jcmd, s32 pid)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct jvm_facts jvm = { pid, .launcher = "", .home = "" };

	TRY(examine(&jvm, &arena));

	const char *program = find_program(&jvm, &arena), *word = arena_format(&arena, "%d", pid);
	if (!program)
		return error_create("there is no jcmd beside it or on the PATH that only you and "
				    "root can change");

	pid_t child = fork();
	if (child < 0)
		return error_from_errno("jcmd cannot be started");
	if (child == 0)
		run(&jvm, program, word);
	*jcmd = (struct jcmd){ child, process_inner_pid(pid),
			       open(arena_format(&arena, "/proc/%d/cwd", pid),
				    O_PATH | O_DIRECTORY | O_CLOEXEC) };
	return NULL;
}

static void release(struct jcmd *jcmd)
{
	file_close_at(&jcmd->folder);
	jcmd->pid = 0;
}

bool jcmd_has_ended(struct jcmd *jcmd, bool *has_succeeded)
{
	int status = -1;

	if (waitpid(jcmd->pid, &status, WNOHANG) == 0)
		return false;
	*has_succeeded = status == 0;
	release(jcmd);
	return true;
}

void jcmd_stop(struct jcmd *jcmd)
{
	if (!jcmd->pid)
		return;

	AUTO_FREE char *request = string_format(".attach_pid%d", jcmd->inner_pid);
	kill(-jcmd->pid, SIGKILL);
	kill(jcmd->pid, SIGKILL); /* it may not lead its group yet */
	waitpid(jcmd->pid, NULL, 0);
	unlinkat(jcmd->folder, request, 0);
	release(jcmd);
}
